//! A matched normal.

use std::fs;
use std::path::{Path, PathBuf};

use ctfrac::genome::{Bin, Chrom};
use ctfrac::internal::normal;
use ctfrac::random::stream;

use crate::support::{Output, Row, ctfrac, estimate};
use crate::synthetic::{ARMS, Change, END, mixed, save};

fn against(normal: &Path, sample: &Path) -> Row {
    estimate(["--normal".as_ref(), normal, sample]).remove(0)
}

fn numbers(row: &Row) -> [f64; 3] {
    ["tumor_fraction", "tumor_fraction_high", "noise"].map(|column| row.number(column))
}

/// What a lab's libraries share and the model lacks: waves, and noise from bin to bin.
fn lab(index: usize) -> f32 {
    1.0 + 0.02 * (index as f32 / 40.0).sin() + 0.04 * normal(&mut stream(index as u64, 0))
}

#[test]
fn a_blood_clone_of_any_kind_is_not_tumour_and_the_tumour_beside_it_still_is() {
    let folder = tempfile::tempdir().unwrap();
    let clone: [Change; 2] = [(5, 80, 160, 1.0), (8, 0, END, 3.0)];
    let [blood, plasma] =
        [("blood", 1), ("plasma", 2)].map(|(name, seed)| save(folder.path(), name, seed, mixed(&clone, 0.25)));
    assert_eq!(estimate([&plasma])[0].text("call"), "detected");
    let row = against(&blood, &plasma);
    assert!(
        row.text("call") == "not_detected" && row.text("notes").contains("loss at chr5:80-160 Mb in the normal"),
        "{row:?}"
    );

    let both = save(folder.path(), "both", 3, |index, bin| {
        mixed(&clone, 0.22)(index, bin) + mixed(&ARMS, 0.1)(index, bin) - mixed(&[], 0.0)(index, bin)
    });
    let row = against(&blood, &both);
    assert!(row.text("call") == "detected" && !row.text("notes").contains("holds tumour"), "{row:?}");
    assert!((row.number("tumor_fraction") - 0.1).abs() < 0.02, "{row:?}");
}

#[test]
fn a_shared_background_is_removed_and_a_noisy_normal_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let with = |name: &str, seed: u64, cells: f32, noise: &dyn Fn(usize) -> f32| {
        save(folder.path(), name, seed, |index, bin| mixed(&ARMS, cells)(index, bin) * noise(index))
    };
    let (plasma, alike) = (with("plasma", 1, 0.06, &lab), with("alike", 2, 0.0, &lab));
    let (alone, helped) = (&estimate([&plasma])[0], against(&alike, &plasma));
    assert!(helped.number("noise") < 0.7 * alone.number("noise"), "{helped:?} {alone:?}");
    assert!(helped.text("call") == "detected" && (helped.number("tumor_fraction") - 0.06).abs() < 0.015, "{helped:?}");

    let unlike = with("unlike", 3, 0.0, &|index| {
        1.0 + 0.01 * (index as f32 / 9.0).sin() + 0.06 * normal(&mut stream(9000 + index as u64, 0))
    });
    assert_eq!(numbers(&against(&unlike, &plasma)), numbers(alone));
}

#[test]
fn a_normal_with_tumour_another_sex_or_the_same_data_is_flagged_and_hides_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let plasma = save(folder.path(), "plasma", 1, mixed(&ARMS, 0.2));
    let man = |_, bin: Bin| if bin.chrom == Chrom::X || bin.chrom == Chrom::Y { 0.5 } else { 1.0 };
    let normals: [(PathBuf, &str); 5] = [
        (save(folder.path(), "trace", 2, mixed(&ARMS, 0.06)), "the normal trace holds tumour"),
        (save(folder.path(), "swapped", 3, mixed(&ARMS, 0.5)), "the normal swapped holds tumour"),
        (save(folder.path(), "man", 4, man), "the normal man is of the other sex"),
        (save(folder.path(), "thin", 5, |_, _| 0.002), "the normal thin has too little data"),
        (plasma.clone(), "the same data"),
    ];
    let alone = numbers(&estimate([&plasma])[0]);
    for (normal, note) in normals {
        let row = against(&normal, &plasma);
        assert!(row.text("notes").contains(note) && row.text("call") == "detected", "{row:?}");
        assert_eq!(numbers(&row), alone);
    }
}

#[test]
fn a_sheet_gives_each_patient_their_own_normal() {
    let folder = tempfile::tempdir().unwrap();
    let variant: [Change; 1] = [(3, 30, 36, 1.0)];
    for (name, seed, cells) in [("a", 1, 1.0), ("a_blood", 2, 1.0), ("b", 3, 0.0)] {
        save(folder.path(), name, seed, mixed(&variant, cells));
    }
    let sheet = folder.path().join("sheet.csv");
    fs::write(&sheet, "file,patient,Matched normal\na.wig,P1,a_blood.wig\nb.wig,P2,\n").unwrap();
    let out = Output::of(["--sheet".as_ref(), &*sheet]);
    assert_eq!(
        out.table("summary.tsv")[0].text("notes"),
        "germline deletion at chr3:30-36 Mb in the normal, not counted as tumour"
    );
    assert_eq!(
        (&out.json("a.json")["normal"]["sample"], &out.json("b.json")["normal"]),
        (&"a_blood".into(), &().into())
    );

    fs::write(&sheet, "file,patient\na.wig,P1\nb.wig,P2\n").unwrap();
    let refusal = |normal: &str| {
        let output = ctfrac("estimate")
            .arg("--sheet")
            .arg(&sheet)
            .arg("--normal")
            .arg(folder.path().join(normal))
            .output()
            .unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal("a_blood.wig").contains("one normal cannot serve several patients"));
    fs::write(&sheet, "file\na.wig\n").unwrap();
    assert!(
        refusal("absent.wig").contains("a.wig: its normal, ")
            && refusal("absent.wig").contains("absent.wig: no such file")
    );
}
