//! Scoring a network on the fixed validation set.

use std::fmt;

use rayon::prelude::*;

use crate::estimate::{Diagnostics, Placement, Posterior};
use crate::network::{CpuGraph, Example, Network};
use crate::numeric::{average, percent};

/// The weight of each calibration term in the checkpoint score.
const CALIBRATION_WEIGHT: f64 = 0.2;
/// The largest absolute z-score, so that one outlier cannot decide which checkpoint is kept.
const MOST_Z: f64 = 10.0;

/// How a network does on held-out tumours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Validation {
    /// The mean negative log likelihood.
    pub loss: f64,
    /// The mean gap between nominal and actual coverage, over the nominal values and over fraction and ploidy.
    pub coverage_error: f64,
    /// |mean z| + |SD z - 1|, averaged over fraction and ploidy.
    pub z_error: f64,
    /// The fraction's mean absolute error at 0.5-15%.
    pub low_error: f64,
    /// The fraction's mean absolute error at 15-90%.
    pub high_error: f64,
    /// The ploidy's mean absolute error at 15-90%.
    pub ploidy_error: f64,
}

/// One example that holds a tumour. Each pair is of its fraction and its ploidy.
struct Outcome {
    fraction: f64,
    errors: [f64; 2],
    placements: [Placement; 2],
}

impl Outcome {
    fn new(network: &Network, example: &Example) -> Outcome {
        let (fraction, ploidy) = (f64::from(example.fraction), f64::from(example.ploidy));
        let posterior = Posterior::of(network, &example.features);
        let placements = [posterior.place_positive_fraction(fraction), posterior.place_ploidy(ploidy)];
        Outcome {
            fraction,
            errors: [posterior.fraction_quantile(0.5) - fraction, posterior.ploidy_quantile(0.5) - ploidy]
                .map(f64::abs),
            placements: placements.map(|one| Placement { z: one.z.clamp(-MOST_Z, MOST_Z), ..one }),
        }
    }
}

impl Validation {
    /// Scores `count` examples, which `example` makes from their number.
    pub(crate) fn measure(network: &Network, count: usize, example: impl Fn(u64) -> Example + Sync) -> Validation {
        let score = |index: usize| {
            let example = example(index as u64);
            let outcome = (example.fraction > 0.0).then(|| Outcome::new(network, &example));
            (network.loss(CpuGraph::new(&network.parameters), &[example], None), outcome)
        };
        let (losses, outcomes): (Vec<f64>, Vec<_>) = (0..count).into_par_iter().map(score).unzip();
        let positives: Vec<Outcome> = outcomes.into_iter().flatten().collect();
        let both = [0, 1]
            .map(|quantity| Diagnostics::of(&positives.iter().map(|one| one.placements[quantity]).collect::<Vec<_>>()));
        let error = |quantity: usize, range: std::ops::Range<f64>| {
            average(positives.iter().filter(|one| range.contains(&one.fraction)).map(|one| one.errors[quantity]))
        };
        Validation {
            loss: average(losses),
            coverage_error: average(both.iter().map(|of| of.coverage_error)),
            z_error: average(both.iter().map(|of| of.z_mean.abs() + (of.z_sd - 1.0).abs())),
            low_error: error(0, 0.005..0.15),
            high_error: error(0, 0.15..0.9),
            ploidy_error: error(1, 0.15..0.9),
        }
    }

    /// The paper's score J, given the smoothed loss. The checkpoint with the lowest is kept.
    pub(crate) fn checkpoint_score(&self, smoothed_loss: f64) -> f64 {
        smoothed_loss + CALIBRATION_WEIGHT * (self.coverage_error + self.z_error)
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = (percent(self.low_error, 3), percent(self.high_error, 2));
        write!(f, "loss {:.4}, fraction error {low} at 0.5-15% and {high} at 15-90%, ", self.loss)?;
        write!(f, "ploidy error {:.3}, coverage error {:.3}", self.ploidy_error, self.coverage_error)
    }
}
