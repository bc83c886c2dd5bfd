//! The shipped model on samples that could draw a confident wrong answer.

use std::sync::LazyLock;

use ctfrac::estimate::{Call, Estimate, Estimator, Misfit};
use ctfrac::genome::{Build, Chrom, Grid};
use ctfrac::input::{Coverage, Sample, Unit};
use ctfrac::internal::{Projection, log_normal};
use ctfrac::network::Model;
use ctfrac::random::stream;
use ctfrac::simulate::Case;
use ctfrac::train::{Recipe, World};
use ctfrac::tumor::Bulk;
use rand::seq::SliceRandom;

static WORLD: LazyLock<World> = LazyLock::new(|| {
    Recipe::parse("tumors.histories = 300\nsamples = { germline = 0.0, blood_clone = 0.0 }").unwrap().world().unwrap()
});
static ESTIMATOR: LazyLock<Estimator> = LazyLock::new(|| Estimator::new(Model::shipped()));

const SAMPLES: u64 = 40;

fn simulate(seed: u64, fraction: f32, edit: impl Fn(&mut Case)) -> Coverage {
    let rng = &mut stream(77, seed);
    let mut case =
        Case { fraction, reads: 1e7, grid: Grid::model(), ..WORLD.simulator.draw_case(&WORLD.tumors.test, rng) };
    edit(&mut case);
    WORLD.simulator.coverage(&case, rng)
}

fn estimate(coverage: Coverage) -> Estimate {
    ESTIMATOR.estimate(&Sample::from(coverage))
}

fn scale(coverage: &mut Coverage, chrom: usize, bins: std::ops::Range<usize>, factor: f32) {
    let range = coverage.grid.range(Chrom::numbered(chrom).unwrap());
    coverage.values[range].iter_mut().take(bins.end).skip(bins.start).for_each(|count| *count *= factor);
}

/// The mean change of a 10% sample's estimate.
fn shift(change: impl Fn(Coverage) -> Coverage) -> f64 {
    let one = |seed| {
        let coverage = simulate(seed, 0.1, |_| ());
        (estimate(change(coverage.clone())).tumor_fraction.median - estimate(coverage).tumor_fraction.median).abs()
    };
    (0..SAMPLES).map(one).sum::<f64>() / SAMPLES as f64
}

#[test]
fn the_answer_survives_other_bins_builds_totals_and_a_missing_chromosome() {
    let onto = |to: Grid| {
        move |old: Coverage| Coverage {
            values: Projection { from: old.grid, to }.apply(&old.values),
            grid: to,
            unit: Unit::Depth,
        }
    };
    assert!(shift(onto(Grid::new(Build::Hg19, 1_000_000).unwrap())) < 0.008);
    assert!(shift(onto(Grid::finest(Build::Hg38))) < 0.008);
    assert!(shift(|old| Coverage { values: old.values.iter().map(|count| 2.0 * count).collect(), ..old }) < 0.001);
    let without_chr8 = |mut coverage| {
        scale(&mut coverage, 8, 0..999, 0.0);
        coverage
    };
    assert!(shift(without_chr8) < 0.012);
}

#[test]
fn at_200_000_reads_the_interval_widens_and_holds_the_truth() {
    let intervals =
        |reads| (0..SAMPLES).map(move |seed| estimate(simulate(seed, 0.1, |case| case.reads = reads)).tumor_fraction);
    let width = |reads| intervals(reads).map(|interval| interval.high - interval.low).sum::<f64>();
    assert!(width(2e5) > 1.3 * width(1e7));
    assert!(intervals(2e5).filter(|interval| interval.contains(0.1)).count() >= 35);
}

#[test]
fn inherited_events_are_named_and_not_called() {
    let false_calls =
        (0..SAMPLES).filter(|&seed| estimate(simulate(seed, 0.0, |_| ())).call != Call::NotDetected).count();
    assert!(false_calls <= 4);
    for (chrom, bins, factor, name) in [
        (4, 140..148, 0.5, "deletion at chr4"),
        (11, 160..166, 1.5, "duplication at chr11"),
        (21, 0..999, 1.5, "trisomy 21"),
    ] {
        let carrier = |seed| {
            let mut coverage = simulate(seed, 0.0, |_| ());
            scale(&mut coverage, chrom, bins.clone(), factor);
            estimate(coverage)
        };
        let results: Vec<Estimate> = (0..SAMPLES).map(carrier).collect();
        // The worst simulated labs have so many dips that no event is put down to inheritance.
        assert!(results.iter().filter(|result| result.notes().join(" ").contains(name)).count() >= 37, "{name}");
        assert!(results.iter().filter(|result| result.call != Call::NotDetected).count() <= false_calls + 1, "{name}");
    }
}

#[test]
fn extreme_amplification_does_not_pass_for_a_high_fraction() {
    let amplify = |case: &mut Case| {
        let (mut copies, start) = (case.tumor.copies.clone(), Grid::model().range(Chrom::numbered(12).unwrap()).start);
        copies[start + 114..start + 118].fill(60.0);
        copies[start + 136..start + 144].fill(100.0);
        case.tumor = Bulk::new(copies);
    };
    let results: Vec<_> = (0..200).map(|seed| estimate(simulate(seed, 0.02, amplify)).tumor_fraction).collect();
    let missed: Vec<_> = results.iter().filter(|interval| !interval.contains(0.02)).collect();
    // Amplicons this large push the estimate up a little, so coverage is about 90%: see the model card.
    assert!(missed.len() <= 26, "{} of 200: {missed:.4?}", missed.len());
    assert!(results.iter().all(|interval| interval.low < 0.04), "one is confidently far too high");
}

#[test]
fn data_unlike_shallow_genomes_is_unreliable() {
    for seed in 0..10 {
        let (sample, rng) = (simulate(seed, 0.2, |_| ()), &mut stream(78, seed));
        assert_eq!(estimate(sample.clone()).misfits, []);

        let mut captured = sample.clone();
        captured.values.iter_mut().for_each(|count| *count *= log_normal(rng, 0.8));
        assert!(estimate(captured).misfits.contains(&Misfit::Overdispersed));

        let mut scrambled = sample.clone();
        scrambled.values[..Grid::model().autosomal_bins()].shuffle(rng);
        assert_eq!(estimate(scrambled).call, Call::Unreliable);

        let grid = Grid::finest(Build::Hg38);
        let relabelled = Chrom::all().flat_map(|chrom| {
            sample.values[sample.grid.range(chrom)]
                .iter()
                .copied()
                .chain(std::iter::repeat(f32::NAN))
                .take(grid.range(chrom).len())
        });
        assert_eq!(
            estimate(Coverage { grid, unit: Unit::Count, values: relabelled.collect() }).call,
            Call::Unreliable,
            "seed {seed}"
        );
    }
}
