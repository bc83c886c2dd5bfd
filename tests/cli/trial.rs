//! A trial's sheets and folders are read in the right order or refused, and each patient gets a response.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::{Row, ctfrac, rows};
use crate::synthetic::{ARMS, END, mixed, save};

/// A folder `p` with a falling tumour.
fn falling() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("p")).unwrap();
    for (seed, (name, fraction)) in (1..).zip([("day7", 0.25), ("day30", 0.08), ("day120", 0.0)]) {
        save(&folder.path().join("p"), name, seed, mixed(&ARMS, fraction));
    }
    folder
}

fn track(folder: &Path, args: &str) -> Result<Vec<Row>, String> {
    let run = ctfrac("track").current_dir(folder).args(["--format", "tsv"]).args(args.split(' ')).output().unwrap();
    if run.status.success() { Ok(rows(&run.stdout)) } else { Err(String::from_utf8_lossy(&run.stderr).into_owned()) }
}

fn trends(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.text("trend")).collect()
}

#[test]
fn a_folder_goes_by_its_numbers_and_a_shells_order_is_refused() {
    let folder = falling();
    let found = track(folder.path(), "p --out out").unwrap();
    assert_eq!(trends(&found), ["", "fall", "fall"]);
    assert!(found[1].number("change_from_first_low") < 0.33 && 0.31 < found[1].number("change_from_first_high"));
    assert!(
        found[2].text("change_from_first").is_empty()
            && (0.001..0.1).contains(&found[2].number("change_from_first_high"))
    );
    let patient = &rows(&fs::read(folder.path().join("out/response.tsv")).unwrap())[0];
    assert_eq!(
        ["response", "clearance_sample", "lowest_level"].map(|name| patient.text(name)),
        ["cleared", "day120", ""]
    );

    assert!(track(folder.path(), "p/day120.wig p/day30.wig p/day7.wig").unwrap_err().contains("order of the alphabet"));
    assert!(track(folder.path(), "p --landmark-day 30").unwrap_err().contains("needs each draw's day"));
    fs::rename(folder.path().join("p/day7.wig"), folder.path().join("p/screening.wig")).unwrap();
    assert!(track(folder.path(), "p").unwrap_err().contains("do not show their order"));
}

#[test]
fn a_sheet_is_understood_or_refused_by_its_column() {
    let folder = falling();
    let with = |header: &str, [later, earlier]: [&str; 2], flags: &str| {
        fs::write(folder.path().join("s.csv"), format!("file,{header}\np/day30.wig,{later}\np/day7.wig,{earlier}\n"))
            .unwrap();
        track(folder.path(), &format!("--sheet s.csv{flags}"))
    };
    for (header, cells, day) in [
        ("date_of_draw", ["2024-03-11", "2024-03-01"], "10.0"),
        ("Days since baseline", ["90", "-3"], "90.0"),
        ("week", ["W12", "W0"], "84.0"),
        ("Cycle", ["C10", "C2"], ""),
        ("Patient No,day", ["P1,30", "p1,0"], "30.0"),
    ] {
        let found = with(header, cells, "").unwrap();
        assert_eq!((trends(&found), found[1].text("day")), (vec!["", "fall"], day), "{header}");
    }
    assert_eq!(trends(&with("PID,day", ["A,30", "B,0"], "").unwrap()), ["", ""]);
    for (header, cells, cause) in [
        ("stage", ["2", "1"], "'stage' might"),
        ("who,day", ["A,30", "B,0"], "'who' might; give --patient-column"),
        ("patient,subject,day", ["A,A,30", "A,A,0"], "could both be meant"),
        ("timepoint", ["week 6", "baseline"], "'baseline' is not a time"),
    ] {
        assert!(with(header, cells, "").unwrap_err().contains(cause), "{header}");
    }
    assert_eq!(trends(&with("stage", ["2", "1"], " --time-column Stage").unwrap()), ["", "fall"]);
    assert_eq!(trends(&with("who,day", ["A,30", "B,0"], " --patient-column none").unwrap()), ["", "fall"]);
}

#[test]
fn a_sample_fits_its_own_segments_subclones_and_all() {
    let folder = tempfile::tempdir().unwrap();
    let subclone = [2, 3, 5, 6, 10, 11].map(|chrom| (chrom, 0, END, if chrom % 2 == 0 { 2.35 } else { 1.65 }));
    save(folder.path(), "p", 1, mixed(&[&ARMS[..], &subclone].concat(), 0.5));
    ctfrac("estimate")
        .current_dir(&folder)
        .args(["p.wig", "--fixed-fraction", "0.5", "--out", "out"])
        .assert()
        .success();
    assert!(fs::read_to_string(folder.path().join("out/p.seg.txt")).unwrap().contains("TRUE"));
    let found = &track(folder.path(), "p.wig --tumor-segments out/p.seg.txt --genome hg19").unwrap()[0];
    assert!(found.text("flag").is_empty() && (found.number("tumor_fraction") - 0.5).abs() < 0.03, "{found:?}");
}
