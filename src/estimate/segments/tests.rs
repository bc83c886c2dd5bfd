use super::*;
use crate::estimate::{Estimator, Interval};
use crate::genome::{Build, Grid};
use crate::input::{Choice, Coverage, Unit};
use crate::network::Model;
use crate::profile::{Corrector, Templates};
use crate::random::{normal, stream};

/// A tumour with gains, losses, a 1 Mb amplicon and two copies of X, by chromosome and megabase.
fn tumor(chrom: usize, megabase: u32) -> f32 {
    match (chrom, megabase) {
        (17, 38) => 30.0,
        (8, 46..) | (1, 125..) | (20, _) => 3.0,
        (11, 70..100) => 4.0,
        (8, _) | (13, _) | (17, ..24) | (4, 100..) => 1.0,
        (24, _) => 1.0,
        _ => 2.0,
    }
}

fn ploidy() -> f64 {
    let grid = Grid::model();
    let copies =
        grid.bins().take(grid.autosomal_bins()).map(|bin| tumor(bin.chrom.index() + 1, bin.start / 1_000_000).min(4.0));
    crate::tumor::Bulk::new(copies.collect()).ploidy.into()
}

/// Segments a man's plasma at its true fraction and ploidy, so that the network plays no part.
fn segment(fraction: f32, call: Call, germline: impl Fn(usize, u32) -> f32) -> CopyNumber {
    let (grid, rng) = (Grid::finest(Build::Hg19), &mut stream(2, 0));
    let values = grid.bins().map(|bin| {
        let (chrom, megabase) = (bin.chrom.index() + 1, bin.start / 1_000_000);
        let healthy = if bin.chrom.is_autosome() { 2.0 } else { 1.0 };
        let copies = fraction * tumor(chrom, megabase) + (1.0 - fraction) * healthy;
        1000.0 * copies * germline(chrom, megabase) * (1.0 + 0.025 * normal(rng))
    });
    let coverage = Coverage { grid, unit: Unit::Count, values: values.collect() };
    let profile = Corrector::new(Templates::default()).correct(&coverage);
    let around = |median: f64| Interval { median, low: 0.8 * median, high: 1.25 * median };
    let (tumor_fraction, ploidy) = (around(fraction.into()), around(ploidy()));
    let estimate = Estimator::new(Model::shipped()).estimate_profile(String::new(), profile);
    let choice = Choice { ploidy: Some(ploidy.median), ..Choice::default() };
    CopyNumber::of(&Estimate { choice, call, tumor_fraction, ploidy, ..estimate })
}

fn arms_with(found: &CopyNumber, direction: Direction) -> Vec<&str> {
    found.arms.iter().filter(|arm| arm.direction == direction).map(|arm| arm.arm.as_str()).collect()
}

#[test]
fn a_known_tumour_is_recovered() {
    let found = segment(0.3, Call::Detected, |_, _| 1.0);
    assert!((found.solution.unwrap().tumor_fraction - 0.3).abs() < 0.015, "{:?}", found.solution);
    assert_eq!(found.baseline, 2);
    assert_eq!(arms_with(&found, Direction::Gain), ["1q", "8q", "20p", "20q", "Xp", "Xq"]);
    assert_eq!(arms_with(&found, Direction::Loss), ["4q", "8p", "13q", "17p"]);
    for segment in found.segments.iter().filter(|segment| segment.measured_bins > 10) {
        let (call, middle) = (segment.call.unwrap(), segment.start.midpoint(segment.end) / 1_000_000);
        assert_eq!(call.copies as f32, tumor(segment.chrom.index() + 1, middle), "{segment:?}");
        assert!(call.confidence.unwrap() > 0.9, "{segment:?}");
    }
    let amplified: Vec<_> = found.amplifications().map(|s| (s.chrom.to_string(), s.start, s.end)).collect();
    assert_eq!(amplified, [("17".to_owned(), 38_000_000, 39_000_000)]);
    assert!((0.16..0.21).contains(&found.altered_share.unwrap()), "{:?}", found.altered_share);
}

#[test]
fn confidence_falls_with_the_fraction() {
    let least = |fraction| {
        let arms = segment(fraction, Call::Detected, |_, _| 1.0).arms;
        arms.iter().find(|arm| arm.arm == "20p").unwrap().confidence.unwrap()
    };
    assert!(least(0.01) < 0.8 && least(0.2) > 0.95, "{} and {}", least(0.01), least(0.2));
}

#[test]
fn only_a_detected_sample_has_events() {
    let quiet = segment(0.3, Call::NotDetected, |_, _| 1.0);
    let copies: Vec<_> = quiet.segments.iter().map(|segment| segment.call.unwrap().copies).collect();
    assert_eq!((copies, quiet.altered_share), ([vec![2; 22], vec![1]].concat(), Some(0.0)));

    let doubtful = segment(0.3, Call::Unreliable, |_, _| 1.0);
    assert!(doubtful.segments.len() == 23 && doubtful.segments.iter().all(|segment| segment.call.is_none()));
    assert_eq!((doubtful.arms.len(), doubtful.altered_share), (0, None));
}

#[test]
fn a_germline_deletion_is_in_no_segment() {
    for call in [Call::Detected, Call::NotDetected] {
        let found = segment(0.02, call, |chrom, megabase| if (chrom, megabase / 5) == (3, 6) { 0.5 } else { 1.0 });
        let bin = |position| Grid::model().index(Chrom::numbered(3).unwrap(), position).unwrap();
        assert!(found.segment_at(bin(32_000_000)).is_none() && found.segment_at(bin(40_000_000)).is_some());
    }
}
