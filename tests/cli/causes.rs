//! What stands out in a profile is put down to its likeliest cause, and the donor's sex is not guessed.

use std::fs;

use ctfrac::estimate::{Call, Estimate, Estimator, Misfit};
use ctfrac::genome::{Bin, Build, Sex};
use ctfrac::input::{self, Coverage, Sample};
use ctfrac::internal::{Mapping, Tracks};
use ctfrac::network::Model;

use crate::support::{ctfrac, estimate};
use crate::synthetic::{END, counts, mixed};

fn read(coverage: Coverage) -> Estimate {
    Estimator::new(Model::shipped()).estimate(&Sample::from(coverage))
}

fn each_build(signal: impl Fn(usize, Bin) -> f32) -> impl Iterator<Item = Estimate> {
    (1..).zip(Build::ALL).map(move |(seed, build)| read(counts(build, seed, &signal)))
}

#[test]
fn a_tumour_with_few_events_is_not_erased() {
    let focal = [(2, 100, 120, 1.0), (7, 100, 118, 3.0), (11, 80, 97, 1.0)];
    let quiet = [(21, 0, END, 3.0), (8, 0, 30, 1.0), (9, 0, 25, 1.0)];
    let monosomy = [(14, 0, END, 1.0)];
    for (changes, fraction) in [(&focal[..], 0.45), (&quiet, 0.75), (&quiet, 0.88), (&monosomy, 0.55)] {
        for result in each_build(mixed(changes, fraction)) {
            assert_eq!((result.call, result.notes()), (Call::Detected, vec![]), "{changes:?}");
            assert!(result.tumor_fraction.contains(fraction.into()), "{changes:?}: {:?}", result.tumor_fraction);
        }
    }
}

#[test]
fn large_or_several_inherited_events_are_not_tumour() {
    let several = [(1, 60, 69, 3.0), (3, 130, 142, 1.0), (6, 80, 88, 1.0), (10, 80, 91, 3.0)];
    for changes in [&[(5, 90, 120, 1.0)][..], &several] {
        for result in each_build(mixed(changes, 1.0)) {
            assert_eq!(result.call, Call::NotDetected, "{changes:?}");
            assert_eq!(result.notes().iter().filter(|note| note.contains("germline")).count(), changes.len());
        }
    }
}

#[test]
fn an_amplicon_near_an_inherited_height_is_not_called_inherited() {
    let changes = [(12, 66, 71, 30.0), (8, 46, END, 4.0), (4, 0, END, 1.0), (13, 0, END, 1.0), (1, 145, END, 3.0)];
    for result in each_build(mixed(&changes, 0.028)) {
        assert_eq!((result.call, result.notes()), (Call::Detected, vec![]));
    }
}

#[test]
fn a_lone_change_typical_of_blood_is_named_but_not_beside_a_tumours_others() {
    for (change, name) in [((20, 36, 52, 1.0), "del(20q)"), ((13, 42, 62, 1.0), "del(13q)"), ((12, 0, END, 3.0), "+12")]
    {
        for result in each_build(mixed(&[change], 0.3)) {
            let notes = result.notes().join("; ");
            assert!(notes.contains("clonal haematopoiesis") && notes.contains(name), "{notes}");
        }
        for result in each_build(mixed(&[change, (3, 0, 90, 1.0), (7, 0, END, 3.0)], 0.3)) {
            assert_eq!((result.call, result.notes()), (Call::Detected, vec![]), "{name}");
        }
    }
}

#[test]
fn chromosomes_with_few_reads_or_none_are_named_and_are_no_tumour() {
    let cases = [
        (&[(7, 0, END, 0.02)][..], "of chr7 have too few reads"),
        (&[(2, 0, 60, 0.1), (3, 0, END, 0.1)], "of chr2-3 have too few reads"),
        (&[(9, 0, END, 0.6)], "of chr9 have too few reads"),
        (&[(5, 0, END, 0.0), (20, 0, END, 0.0), (21, 0, END, 0.0), (22, 0, END, 0.0)], "no data on chr5, 20-22"),
    ];
    for (changes, note) in cases {
        for result in each_build(mixed(changes, 1.0)) {
            assert!(
                result.call == Call::NotDetected && result.notes().join("; ").contains(note),
                "{:?}",
                result.notes()
            );
        }
    }
    let one_chromosome = read(counts(Build::Hg19, 1, |_, bin| if bin.chrom.index() == 1 { 1.0 } else { 0.01 }));
    assert!(one_chromosome.misfits.contains(&Misfit::Partial));
}

#[test]
fn mappability_and_sharp_gc_dropouts_are_not_tumour_at_any_bin_size() {
    for build in Build::ALL {
        let (gc, mapping) = (&Tracks::of(build).gc, Mapping::of(build));
        let sigmoid = |distance: f32| 1.0 - 0.45 / (1.0 + (-distance / 0.01).exp());
        let biases: [&dyn Fn(usize) -> f32; 3] = [
            &|bin| mapping.mappability[bin] / mapping.known[bin].max(0.01) * (1.0 + mapping.residual[bin]),
            &|bin| sigmoid(gc[bin] - 0.49),
            &|bin| sigmoid(0.365 - gc[bin]),
        ];
        for (number, bias) in biases.into_iter().enumerate() {
            let coverage = counts(build, 3, |index, _| bias(index));
            for bin_size in [500_000, 1_000_000, 5_000_000] {
                let result = read(coverage.coarsened(bin_size).unwrap());
                let (call, top) = (result.call, result.tumor_fraction.high);
                assert!(call == Call::NotDetected && top < 0.04, "{build}, bias {number}, {bin_size}: {call} {top}");
            }
        }
    }
}

#[test]
fn the_sex_is_unknown_where_a_fetus_or_the_tumour_could_have_changed_x_and_y() {
    let tumor = [(8, 46, END, 4.0), (4, 0, END, 1.0), (13, 0, END, 1.0), (1, 145, END, 3.0), (7, 0, END, 3.0)];
    for (x, y, fraction, sex) in [
        (2.0, 0.02, 0.0, Sex::Female),
        (1.0, 0.9, 0.0, Sex::Male),
        (1.8, 0.22, 0.0, Sex::Female),
        (1.0, 0.02, 0.0, Sex::Unknown),
        (1.2, 0.02, 0.7, Sex::Female),
        (2.6, 0.2, 0.8, Sex::Unknown),
        (2.0, 0.8, 0.4, Sex::Male),
    ] {
        let copies = [(23, 0, END, x), (24, 0, END, y)];
        let signal = |index, bin: Bin| {
            if bin.chrom.is_autosome() { mixed(&tumor, fraction)(index, bin) } else { mixed(&copies, 1.0)(index, bin) }
        };
        assert!(each_build(signal).all(|result| result.profile.sex.call == sex), "X {x}, Y {y}");
    }
}

#[test]
fn a_mans_centred_x_is_unknown_until_a_flag_or_a_sheet_gives_his_sex() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let man = counts(Build::Hg19, 1, mixed(&[(23, 0, END, 1.0), (24, 0, END, 1.0)], 1.0));
    input::write_wig(&man, &mut fs::File::create(path("man.wig")).unwrap()).unwrap();
    assert_eq!(estimate([path("man.wig"), "--out".into(), path("first")])[0].text("sex"), "male");

    let centred = path("first/man.correctedDepth.txt");
    assert_eq!(estimate([&centred])[0].text("sex"), "unknown");
    assert_eq!(estimate([&centred, "--sex", "M", "--out", &path("second")])[0].text("sex"), "male");
    let segments = crate::support::rows(&fs::read(path("second/man.segments.tsv")).unwrap());
    assert!(segments.last().is_some_and(|x| x.text("chrom") == "X" && x.number("log2").abs() < 0.05));

    fs::write(path("sheet.csv"), "File,Gender\nman.wig,F\n").unwrap();
    let row = &estimate(["--sheet", &path("sheet.csv"), "--sex", "male"])[0];
    assert!(row.text("sex") == "female" && row.text("notes").contains("swapped"), "{row:?}");
    fs::write(path("sheet.csv"), "file,sex\nman.wig,1\n").unwrap();
    let refusal = ctfrac("estimate").args(["--sheet", &path("sheet.csv")]).assert().code(1);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("unknown sex '1'"));
}

#[test]
fn off_target_coverage_is_named_and_segment_means_get_no_call() {
    let (folder, donor) = (tempfile::tempdir().unwrap(), counts(Build::Hg19, 1, mixed(&[], 0.0)));
    let notes = |gene: &str, value: &dyn Fn(Bin, f32) -> f32| {
        let bins = donor.grid.bins().zip(&donor.values).filter(|(_, count)| **count > 0.0);
        let row = |(bin, &count): (Bin, &f32)| {
            format!("{}\t{}\t{}\t{gene}\t{}\n", bin.chrom, bin.start, bin.end, value(bin, count))
        };
        let path = folder.path().join("sample.cnr");
        fs::write(&path, format!("chromosome\tstart\tend\tgene\tlog2\n{}", bins.map(row).collect::<String>())).unwrap();
        let row = &estimate([path.to_str().unwrap(), "--genome", "hg19"])[0];
        format!("{}: {}", row.text("call"), row.text("notes"))
    };
    assert_eq!(notes("-", &|_, count| count.log2()), "not_detected: ");
    assert!(notes("Antitarget", &|_, count| count.log2()).starts_with("not_detected: from off-target reads"));
    assert!(notes("-", &|bin, _| (bin.chrom.index() % 3) as f32 / 20.0).starts_with("unreliable: the values have no"));
}
