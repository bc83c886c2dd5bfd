use super::background::Negatives;
use super::comparison::Comparison;
use super::pairing::Pairing;
use super::pool::Pool;
use super::strays::tumor_probabilities;
use super::*;
use crate::estimate::{Call, Estimator};
use crate::fixtures::{plasma, tumor};
use crate::genome::{Bin, Grid, Sex};
use crate::input::{Sample, Source};
use crate::network::Model;
use crate::tumor::RealTumor;

fn draw(sample: Sample) -> Draw {
    Draw {
        source: Source::from_path(sample.name.as_ref()),
        estimate: Estimator::new(Model::shipped()).estimate(&sample),
    }
}

fn track(samples: impl IntoIterator<Item = Sample>, tissue: Option<Pattern>) -> Vec<Tracked> {
    Tracker::new(Model::shipped()).track(samples.into_iter().map(draw).collect(), tissue)
}

fn course(fractions: &[f32]) -> impl Iterator<Item = Sample> {
    (1..).zip(fractions).map(|(seed, &fraction)| plasma(seed, 0.0, tumor(fraction, 5)))
}

fn against(name: &str) -> Basis {
    Basis::Pattern(name.to_owned())
}

#[test]
fn a_later_source_sharpens_an_earlier_draw() {
    let results = track(course(&[0.008, 0.25, 0.0]), None);
    let [slight, source, cleared] = &results[..] else { panic!("three draws") };
    assert_eq!(slight.reading.call, Call::Detected);
    assert!(slight.reading.tumor_fraction.high < slight.draw.estimate.tumor_fraction.high);
    assert!(slight.reading.tumor_fraction.contains(0.008) && slight.reading.basis == against("donor2"));
    assert_eq!(source.reading.basis, Basis::Baseline);
    assert_eq!(source.reading.tumor_fraction, source.draw.estimate.tumor_fraction);
    assert!(cleared.reading.call == Call::NotDetected && cleared.reading.tumor_fraction.high < 0.006);
    let trends = results.iter().map(|result| result.change.as_ref().map(Change::trend));
    assert_eq!(trends.collect::<Vec<_>>(), [None, Some(Trend::Rise), Some(Trend::Fall)]);
}

#[test]
fn a_change_is_known_better_than_either_level() {
    let later = &track(course(&[0.2, 0.1]), None)[1];
    let (ratio, level) = (later.change.as_ref().unwrap().ratio, later.reading.tumor_fraction);
    assert!(ratio.contains(0.5) && ratio.high / ratio.low < 1.2, "{ratio:?}");
    assert!(level.high / level.low > ratio.high / ratio.low, "{level:?}");
}

#[test]
fn shared_germline_variants_and_background_are_not_tumour() {
    // Too many and too slight for the correction's own rule to mask them.
    let inherited =
        |bin: Bin| if bin.chrom.index() < 6 && (30..34).contains(&(bin.start / 1_000_000)) { 1.18 } else { 1.0 };
    let patient = |seed| plasma(seed, 0.015, |bin| inherited(bin) * tumor(if seed == 1 { 0.1 } else { 0.0 }, 5)(bin));
    let scores: Vec<f64> =
        track((1..=21).map(patient), None).iter().filter_map(|result| result.reading.z_score).collect();
    assert!(scores.len() >= 19 && scores.iter().sum::<f64>() < 0.8 * scores.len() as f64, "{scores:?}");
}

#[test]
fn pieces_that_keep_their_height_as_the_tumour_falls_are_strays() {
    let lasting = |bin: Bin| match (bin.chrom.index(), bin.start / 1_000_000) {
        (0, 30..33) => 1.2,
        (2, 120..160) => 0.9,
        _ => 1.0,
    };
    let [source, later] = [(1, 0.2), (2, 0.02)]
        .map(|(seed, fraction)| draw(plasma(seed, 0.0, |bin| lasting(bin) * tumor(fraction, 5)(bin))).estimate);
    let (pairing, mut strays) = (Pairing::new(&Pattern::from_estimate(&source), &later.profile), 0);
    for (piece, probability) in pairing.pieces.iter().zip(tumor_probabilities(&pairing)) {
        let middle = later.profile.grid.bin(pairing.bins[piece.bins.start.midpoint(piece.bins.end)]);
        if lasting(middle) != 1.0 {
            assert!(probability < 0.01, "{middle}: {probability}");
            strays += 1;
        } else if pairing.is_long(piece) {
            assert!(probability > 0.5, "{middle}: {probability}");
        }
    }
    assert!(strays >= 2);
}

#[test]
fn a_draw_is_never_its_own_background() {
    let profiles: Vec<_> = course(&[0.0; 2]).map(|sample| draw(sample).estimate.profile).collect();
    let mut negatives = Negatives::default();
    negatives.add(0, &profiles[0], 0.25);
    assert!(negatives.background(0, &profiles[0]).is_none());
    let before = negatives.background(1, &profiles[1]).unwrap();
    negatives.add(1, &profiles[1], 0.5);
    let after = negatives.background(1, &profiles[1]).unwrap();
    assert!(after.hidden == 0.25 && after.values.iter().zip(&before.values).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn a_trace_of_an_amplicon_is_tumour_and_not_a_germline_duplication() {
    let amplified = |bin: Bin| bin.chrom.index() == 11 && (66..70).contains(&(bin.start / 1_000_000));
    let patient = |(seed, fraction): (u64, f32)| {
        plasma(seed, 0.0, |bin| if amplified(bin) { 1.0 + 100.0 * fraction } else { tumor(fraction, 5)(bin) })
    };
    let samples = [(1, 0.2), (2, 0.005)].map(patient);
    assert_eq!(draw(samples[1].clone()).estimate.profile.other_causes().count(), 1);
    let trace = &track(samples, None)[1];
    assert_eq!((trace.reading.call, trace.draw.estimate.notes().len()), (Call::Detected, 0));
}

#[test]
fn pile_ups_that_vary_between_libraries_neither_make_nor_hide_tumour() {
    for megabases in [&[120][..], &[60, 120], &[120, 121, 122]] {
        let piled = |bin: Bin| bin.chrom.index() == 4 && megabases.contains(&(bin.start / 1_000_000));
        let patient = |(seed, fraction, height): (u64, f32, f32)| {
            plasma(seed, 0.0, |bin| if piled(bin) { height } else { tumor(fraction, 5)(bin) })
        };
        let results = track([(1, 0.1, 80.0), (3, 0.0, 2.0), (4, 0.004, 1.0)].map(patient), None);
        let [_, cleared, slight] = [0, 1, 2].map(|index| &results[index].reading);
        assert!(cleared.call == Call::NotDetected && cleared.z_score.is_some(), "{megabases:?}: {:?}", cleared.z_score);
        assert!(slight.tumor_fraction.contains(0.004), "{megabases:?}: {:?}", slight.tumor_fraction);
    }
}

#[test]
fn without_a_source_each_draw_is_read_alone() {
    for Tracked { draw, reading, change, .. } in track(course(&[0.0, 0.005, 0.0]), None) {
        assert_eq!((reading.basis, reading.tumor_fraction, change), (Basis::Alone, draw.estimate.tumor_fraction, None));
    }
}

#[test]
fn another_tumour_is_flagged_and_becomes_a_second_source() {
    let other = [(2, 0.15), (3, 0.015)].map(|(seed, fraction)| plasma(seed, 0.0, tumor(fraction, 4)));
    let results = track(course(&[0.4]).chain(other), None);
    assert_eq!(results[1].reading.flag, Some((Flag::OtherPattern, "donor1".to_owned())));
    assert!(results[1].reading.tumor_fraction.contains(0.15));
    assert_eq!((&results[2].reading.basis, results[2].reading.call), (&against("donor2"), Call::Detected));
}

#[test]
fn a_draw_of_the_other_sex_is_flagged() {
    let mut draws: Vec<Draw> = course(&[0.15, 0.0]).map(draw).collect();
    (draws[0].estimate.profile.sex.shown, draws[1].estimate.profile.sex.shown) = (Sex::Female, Sex::Male);
    let swapped = &Tracker::new(Model::shipped()).track(draws, None)[1].reading;
    assert_eq!((&swapped.basis, swapped.flag.as_ref().map(|flag| flag.0)), (&against("donor1"), Some(Flag::OtherSex)));
}

#[test]
fn a_copy_of_the_source_is_not_its_own_evidence() {
    let copy = &track(course(&[0.2]).chain(course(&[0.2])), None)[1].reading;
    assert_eq!((&copy.basis, copy.flag.as_ref().map(|flag| flag.0)), (&Basis::Alone, Some(Flag::SameData)));
}

#[test]
fn copy_numbers_from_tissue_serve_as_the_source() {
    let grid = Grid::model();
    let copies = grid.bins().take(grid.autosomal_bins()).map(|bin| 2.0 * tumor(1.0, 5)(bin)).collect();
    let tissue = Pattern::from_copies(RealTumor { name: "biopsy".to_owned(), copies });
    let reading = &track(course(&[0.01]), Some(tissue))[0].reading;
    assert_eq!((&reading.basis, reading.call), (&against("biopsy"), Call::Detected));
    assert!(
        reading.tumor_fraction.contains(0.01) && reading.tumor_fraction.high < 0.018,
        "{:?}",
        reading.tumor_fraction
    );
}

#[test]
fn the_pattern_never_widens_the_interval_of_a_draw_that_is_read_well_alone() {
    let shallow = |bin: Bin| 1.0 + 0.3 * (tumor(1.0, 5)(bin) - 1.0);
    let results = track([plasma(1, 0.0, shallow), plasma(2, 0.0, tumor(0.2, 5)), plasma(3, 0.0, tumor(0.1, 5))], None);
    for Tracked { draw, reading, .. } in &results[1..] {
        let (tracked, alone) = (reading.tumor_fraction, draw.estimate.tumor_fraction);
        assert!(tracked.high - tracked.low <= alone.high - alone.low, "{tracked:?} {alone:?}");
    }
}

#[test]
fn a_course_gives_its_response() {
    let (rule, names) =
        (ResponseRule::default(), |draw: Option<&Tracked>| draw.map(|draw| draw.draw.source.name.clone()));
    let mut relapse = track(course(&[0.2, 0.13, 0.0, 0.03, 0.1]), None);
    let found = Response::of(&relapse, rule);
    assert_eq!(found.class, ResponseClass::Cleared);
    assert_eq!([found.lowest, found.best, found.clearance].map(names), [3; 3].map(|seed| Some(format!("donor{seed}"))));
    assert_eq!(names(found.confirmed_rise).unwrap(), "donor4");
    assert!(Response::of(&relapse[..4], rule).confirmed_rise.is_none());

    (0..).zip(&mut relapse).for_each(|(number, draw)| draw.draw.source.day = Some(30.0 * f64::from(number)));
    let at = |cut, day| Response::of(&relapse, ResponseRule { cut, landmark_day: Some(day) }).class;
    use ResponseClass as Is;
    assert_eq!(
        [at(0.5, 45.0), at(0.25, 45.0), at(0.5, 100.0), at(0.5, 120.0), at(0.5, 10.0)],
        [Is::NoResponse, Is::Response, Is::Response, Is::Indeterminate, Is::NotEvaluable]
    );
    for (fractions, class) in [([0.05, 0.2], Is::Rise), ([0.0, 0.2], Is::NotEvaluable)] {
        assert_eq!(Response::of(&track(course(&fractions), None), rule).class, class);
    }
}

#[test]
fn negative_draws_remove_the_patients_own_background() {
    // An even spread of bins that run high or low in this patient, in stretches too short to be pieces.
    let own = |bin: Bin| 1.0 + 0.04 * ((bin.start / 1_000_000 * 7 + bin.chrom.index() as u32) as f32).sin();
    let patient = |(seed, &fraction): (u64, &f32)| plasma(seed, 0.0, |bin| own(bin) * tumor(fraction, 5)(bin));
    let score = |fractions: &[f32]| track((1..).zip(fractions).map(patient), None)[1].reading.z_score.unwrap();
    let (alone, helped) = (score(&[0.25, 0.008]), score(&[0.25, 0.008, 0.0, 0.0, 0.0]));
    assert!(helped > 1.2 * alone, "{helped} against {alone}");
}

#[test]
fn positive_draws_sharpen_the_pattern() {
    let signal =
        |fraction: f32| move |bin: Bin| 1.0 + fraction / 2.0 * [1.0, 0.0, -1.0][(bin.start / 20_000_000) as usize % 3];
    let draws: Vec<Draw> = (1..=6).map(|seed| draw(plasma(seed, 0.0, signal(0.04)))).collect();
    let (tracker, grid) = (Tracker::new(Model::shipped()), draws[0].estimate.profile.grid);
    let pattern = Pattern::from_estimate(&draws[0].estimate);
    let found: Vec<_> = draws.iter().map(|draw| Comparison::new(&pattern, &draw.estimate, &tracker.shapes)).collect();
    let sharper = Pool::new(&pattern, Some(&draws[0]), &draws, &found).sharper.unwrap();
    let error = |pattern: &Pattern| {
        let errors =
            grid.bins().zip(&pattern.bins.shift).map(|(bin, shift)| f64::from(1.0 + shift - signal(0.04)(bin)).powi(2));
        crate::numeric::average(errors.filter(|error| error.is_finite()))
    };
    assert!(error(&sharper) < 0.6 * error(&pattern), "{} against {}", error(&sharper), error(&pattern));
}
