//! Scoring a network on the fixed validation set.

use std::fmt;

use rayon::prelude::*;

use crate::estimate::Posterior;
use crate::network::{CpuGraph, Example, Network};

/// The weight of each calibration term in the checkpoint score.
const CALIBRATION_WEIGHT: f64 = 0.2;

/// How a network does on held-out tumours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Validation {
    /// The mean negative log likelihood.
    pub loss: f64,
    /// The mean gap between nominal and actual coverage, over levels and both quantities.
    pub coverage_error: f64,
    /// |mean z| + |SD z - 1|, averaged over both quantities.
    pub z_error: f64,
    /// The fraction's mean absolute error at 0.5-15%.
    pub low_error: f64,
    /// The fraction's mean absolute error at 15-90%.
    pub high_error: f64,
    /// The ploidy's mean absolute error at 15-90%.
    pub ploidy_error: f64,
}

/// One quantity of one example.
struct Outcome {
    error: f64,
    /// The posterior probability below the truth.
    rank: f64,
    z: f64,
}

impl Outcome {
    fn new(truth: f64, rank: f64, quantile: impl Fn(f64) -> f64) -> Outcome {
        const POINTS: usize = 9;
        let points: [f64; POINTS] = std::array::from_fn(|point| quantile((point as f64 + 0.5) / POINTS as f64));
        let mean = average(points);
        // Nine quantiles of a normal distribution have 0.93 of its SD.
        let sd = average(points.map(|point| (point - mean).powi(2))).sqrt() / 0.93;
        Outcome {
            error: (points[POINTS / 2] - truth).abs(),
            rank,
            z: ((mean - truth) / sd.max(1e-4)).clamp(-10.0, 10.0),
        }
    }
}

fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

impl Validation {
    /// Scores `count` examples, which `example` makes from their number.
    pub fn measure(network: &Network, count: usize, example: impl Fn(u64) -> Example + Sync) -> Validation {
        let score = |index: usize| {
            let example = example(index as u64);
            let (fraction, ploidy) = (f64::from(example.fraction), f64::from(example.ploidy));
            let outcomes = (fraction > 0.0).then(|| {
                let posterior = Posterior::of(network, &example.features);
                let rank = 1.0 - (1.0 - posterior.fraction_cdf(fraction)) / posterior.tumor_probability();
                let of_fraction = Outcome::new(fraction, rank, |share| posterior.fraction_quantile(share));
                (
                    fraction,
                    [
                        of_fraction,
                        Outcome::new(ploidy, posterior.ploidy_cdf(ploidy), |share| posterior.ploidy_quantile(share)),
                    ],
                )
            });
            (network.loss(CpuGraph::new(&network.parameters), &[example], None), outcomes)
        };
        let (losses, outcomes): (Vec<f64>, Vec<_>) = (0..count).into_par_iter().map(score).unzip();
        let positives: Vec<_> = outcomes.into_iter().flatten().collect();
        let of = |quantity: usize| positives.iter().map(move |(_, outcomes)| &outcomes[quantity]);
        let coverage_gap = |quantity, level: f64| {
            (average(of(quantity).map(|one| f64::from((one.rank - 0.5).abs() <= level / 2.0))) - level).abs()
        };
        let z_gap = |quantity| {
            let mean = average(of(quantity).map(|one| one.z));
            mean.abs() + (average(of(quantity).map(|one| (one.z - mean).powi(2))).sqrt() - 1.0).abs()
        };
        let error = |quantity: usize, range: std::ops::Range<f64>| {
            average(
                positives
                    .iter()
                    .filter(|(fraction, _)| range.contains(fraction))
                    .map(|(_, outcomes)| outcomes[quantity].error),
            )
        };
        Validation {
            loss: average(losses),
            coverage_error: average(
                (1..20).flat_map(|level| [0, 1].map(|quantity| coverage_gap(quantity, f64::from(level) / 20.0))),
            ),
            z_error: average([0, 1].map(z_gap)),
            low_error: error(0, 0.005..0.15),
            high_error: error(0, 0.15..0.9),
            ploidy_error: error(1, 0.15..0.9),
        }
    }

    /// The paper's score J, given the smoothed loss. The checkpoint with the lowest is kept.
    pub fn checkpoint_score(&self, smoothed_loss: f64) -> f64 {
        smoothed_loss + CALIBRATION_WEIGHT * (self.coverage_error + self.z_error)
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = (100.0 * self.low_error, 100.0 * self.high_error);
        write!(f, "loss {:.4}, fraction error {low:.3}% at 0.5-15% and {high:.2}% at 15-90%, ", self.loss)?;
        write!(f, "ploidy error {:.3}, coverage error {:.3}", self.ploidy_error, self.coverage_error)
    }
}
