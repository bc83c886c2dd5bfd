//! Tests of whole libraries.

use std::collections::BTreeSet;
use std::path::Path;

use super::layout::LAYOUT;
use super::*;
use crate::genome::Build;
use crate::random::stream;

fn draws(library: &Library, count: u64) -> Vec<Bulk> {
    (0..count).map(|index| library.draw(&mut stream(7, index))).collect()
}

fn share(bulks: &[Bulk], test: impl Fn(&Bulk) -> bool) -> f32 {
    bulks.iter().filter(|bulk| test(bulk)).count() as f32 / bulks.len() as f32
}

fn only_real(path: &Path) -> TumorSettings {
    let real = vec![RealTable { path: path.into(), weight: 1.0, genome: None }];
    TumorSettings { simulated_weight: 0.0, real, ..TumorSettings::default() }
}

/// Two samples each of 20 patients. Every chromosome has the patient's own copy number, 1000 + their number.
fn write_patients(path: &Path) {
    let mut text = String::from("sample\tchrom\tstart\tend\tcopies\n");
    for (patient, sample) in (0..20).flat_map(|patient| [(patient, 'a'), (patient, 'b')]) {
        for chrom in crate::genome::Chrom::autosomes() {
            text += &format!("PD{patient}{sample}\t{chrom}\t0\t{}\t{}\n", Build::Hg19.length(chrom), 1000 + patient);
        }
    }
    std::fs::write(path, text).unwrap();
}

#[test]
fn a_library_depends_on_its_seed_and_not_on_threads() {
    let settings = TumorSettings { histories: 30, cells: 50, ..TumorSettings::default() };
    let drawn = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        draws(&pool.install(|| Library::build(&settings, seed)).unwrap().split(1).train, 20)
    };
    assert!(drawn(1, 1) == drawn(3, 1) && drawn(1, 1) != drawn(1, 2));
}

#[test]
fn default_draws_are_viable_visible_and_a_third_doubled() {
    let settings = TumorSettings { histories: 400, cells: 50, ..TumorSettings::default() };
    let bulks = draws(&Library::build(&settings, 1).unwrap(), 1500);
    for bulk in &bulks {
        assert!(bulk.copies.len() == LAYOUT.bins && bulk.copies.iter().all(|&copies| copies >= 0.0));
        assert!(bulk.altered_share() >= 0.03 && LAYOUT.share(&bulk.copies, |copies| copies < 0.5) < 0.015);
    }
    let doubled = share(&bulks, |bulk| bulk.ploidy > 2.6);
    let extreme = share(&bulks, |bulk| bulk.copies.iter().filter(|&&copies| copies > 40.0).count() >= 6);
    assert!((0.28..0.45).contains(&doubled) && (0.015..0.08).contains(&extreme), "{doubled} {extreme}");
}

#[test]
fn archetype_weights_decide_the_papers_ploidies() {
    let archetypes = ArchetypeWeights { doubled_stable: 0.0, doubled_unstable: 0.0, ..ArchetypeWeights::default() };
    let paper = TumorSettings { histories: 100, cells: 20, ..TumorSettings::paper() };
    let doubled = |settings| share(&draws(&Library::build(settings, 1).unwrap(), 500), |bulk| bulk.ploidy > 3.2);
    assert!((0.2..0.5).contains(&doubled(&paper)));
    assert_eq!(doubled(&TumorSettings { archetypes, ..paper.clone() }), 0.0);
}

#[test]
fn no_patient_crosses_the_split_even_by_swapping() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("patients.tsv");
    write_patients(&path);
    let settings =
        TumorSettings { swapping: 1.0, simulated_weight: 0.0, real: only_real(&path).real, ..TumorSettings::paper() };
    let Splits { train, validation, test } = Library::build(&settings, 1).unwrap().split(3);
    assert_eq!(train.sources(), ["patients.tsv: 28 tumours, weight 1"]);
    assert!(share(&draws(&train, 100), |bulk| bulk.altered_share() > 0.1) > 0.7);
    let patients = [train, validation, test].map(|part| {
        BTreeSet::from_iter(draws(&part, 150).iter().flat_map(|bulk| bulk.copies.iter().step_by(50)).map(|&c| c as u32))
    });
    assert_eq!(patients.each_ref().map(BTreeSet::len), [14, 4, 2]);
    assert_eq!(BTreeSet::from_iter(patients.iter().flatten()).len(), 20);
}

#[test]
fn the_held_out_histories_are_the_same_with_and_without_real_tumours() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("patients.tsv");
    write_patients(&path);
    let alone = TumorSettings { histories: 30, cells: 20, ..TumorSettings::paper() };
    // So light that no draw comes from it.
    let real = vec![RealTable { path, weight: 1e-12, genome: None }];
    let held_out = |settings| draws(&Library::build(settings, 1).unwrap().split(1).test, 20);
    assert!(held_out(&alone) == held_out(&TumorSettings { real, ..alone.clone() }));
}

#[test]
fn real_tumours_are_drawn_as_they_are() {
    let copies: Vec<f32> = (0..LAYOUT.bins).map(|bin| if bin < 40 { 0.0 } else { 2.1 }).collect();
    let library = Library::from_real(vec![RealTumor { name: "quiet".into(), copies: copies.clone() }]);
    assert!(draws(&library, 50).iter().all(|bulk| bulk.copies == copies));
}

#[test]
fn a_missing_table_and_a_library_of_flat_genomes_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flat.tsv");
    let settings = TumorSettings { swapping: 0.0, subclones: 0.0, extreme_amplicons: 0.0, ..only_real(&path) };
    let message = || Library::build(&settings, 1).unwrap_err().to_string();
    assert!(message().contains("flat.tsv does not exist"));
    write_patients(&path);
    assert!(message().contains("min_altered"));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn published_tumours_agree_between_builds_and_gain_subclones() {
    let table = |build| {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../shared/data/tumors/train/prostate.{build}.tsv.gz"))
    };
    let [hg19, hg38] = Build::ALL.map(|build| read_segments(&table(build), None).unwrap());
    let gaps = hg19.iter().zip(&hg38).map(|(a, b)| {
        let gap: Vec<f32> = a.copies.iter().zip(&b.copies).map(|(a, b)| (a - b).abs()).collect();
        LAYOUT.share(&gap, |gap| gap > 0.5)
    });
    assert!(hg19.len() == hg38.len() && gaps.sum::<f32>() / (hg19.len() as f32) < 0.01);
    let bulks = draws(&Library::build(&only_real(&table(Build::Hg19)), 1).unwrap(), 500);
    let subclonal =
        share(&bulks, |bulk| LAYOUT.share(&bulk.copies, |copies| (copies - copies.round()).abs() > 0.15) > 0.04);
    assert!((0.15..0.6).contains(&subclonal), "{subclonal}");
}
