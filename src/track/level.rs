//! From a measured amount to a posterior, and from two posteriors to a change.

use std::fmt;

use rand::seq::SliceRandom;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::estimate::Interval;
use crate::random::stream;

/// The equally likely values that stand for a posterior.
pub(super) const SAMPLES: usize = 2000;
/// The prior share of a patient's other draws that hold no tumour.
const CLEARED: f64 = 0.25;
/// The prior of the others is even in the logarithm of the DNA share plus this.
const KNEE: f64 = 0.002;
/// The cells that the posterior is summed over, and the SDs that they reach to each side.
const CELLS: usize = 400;
const REACH: f64 = 6.0;

/// The inverse of [`dna_share`](crate::estimate::dna_share).
pub(super) fn fraction(share: f64, ploidy: f64) -> f64 {
    2.0 * share / (2.0 * share + ploidy * (1.0 - share))
}

/// The probability of any tumour, and samples of an amount measured as `value` with `sd`, in an order
/// fixed by `seed`.
/// `scale` is the DNA share at an amount of 1.
pub(super) fn posterior(value: f64, sd: f64, scale: f64, seed: u64) -> (f64, Vec<f64>) {
    let low = (value - REACH * sd).max(0.0);
    let width = (value.max(0.0) + REACH * sd - low) / CELLS as f64;
    // Relative to the likeliest allowed amount, so that nothing underflows.
    let likelihood = |amount: f64| (0.5 * (value.min(0.0).powi(2) - (amount - value).powi(2)) / (sd * sd)).exp();
    let prior_below = |amount: f64| (1.0 - CLEARED) * (amount * scale / KNEE).ln_1p() / KNEE.recip().ln_1p();
    let mut below = vec![CLEARED * likelihood(0.0)];
    for cell in 0..CELLS {
        let from = low + cell as f64 * width;
        below.push(below[cell] + likelihood(from + width / 2.0) * (prior_below(from + width) - prior_below(from)));
    }
    let sample = |index: usize| {
        let mass = (index as f64 + 0.5) / SAMPLES as f64 * below[CELLS];
        let Some(cell) = below.partition_point(|&other| other < mass).checked_sub(1) else { return 0.0 };
        low + width * (cell as f64 + (mass - below[cell]) / (below[cell + 1] - below[cell]))
    };
    let mut samples: Vec<f64> = (0..SAMPLES).map(sample).collect();
    // A draw that falls below 0 by chance would otherwise rule out amounts too slight to be seen at all.
    // So the top twentieth, whose middle is the interval's top, is never below the bound under a flat prior.
    let (normal, score) = (Normal::standard(), (value / sd).max(-REACH));
    let bound = sd * (score - normal.inverse_cdf(0.025 * normal.cdf(score)));
    samples[SAMPLES - SAMPLES / 20..].iter_mut().for_each(|sample| *sample = sample.max(bound));
    samples.shuffle(&mut stream(seed, 0));
    (1.0 - below[0] / below[CELLS], samples)
}

/// The median and 95% interval of some samples.
pub(super) fn interval(samples: impl Iterator<Item = f64>) -> Interval {
    let mut sorted: Vec<f64> = samples.collect();
    sorted.sort_unstable_by(f64::total_cmp);
    Interval::from_quantiles(|share| sorted[(share * sorted.len() as f64) as usize])
}

/// Which way the tumour went since the previous draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    /// The whole interval of the change is above 1.
    Rise,
    /// It is all below 1.
    Fall,
    /// It holds 1.
    Unclear,
}

impl fmt::Display for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Trend::Rise => "rise",
            Trend::Fall => "fall",
            Trend::Unclear => "unclear",
        })
    }
}

/// The change since an earlier draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// That draw's name.
    pub since: String,
    /// The ratio of the tumour's share of the DNA, now over then. It is infinite where there may have been none.
    pub ratio: Interval,
}

impl Change {
    pub(super) fn between(since: String, earlier: &[f64], later: &[f64]) -> Change {
        let ratios = earlier.iter().zip(later).map(|(then, now)| if now == then { 1.0 } else { now / then });
        Change { since, ratio: interval(ratios) }
    }

    /// The direction, if it is clear.
    pub fn trend(&self) -> Trend {
        match self.ratio {
            Interval { low, .. } if low > 1.0 => Trend::Rise,
            Interval { high, .. } if high < 1.0 => Trend::Fall,
            _ => Trend::Unclear,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sharp_measurement_has_its_normal_interval() {
        let (probability, samples) = posterior(0.5, 0.005, 0.3, 1);
        let found = interval(samples.into_iter());
        assert!(probability > 0.9999 && (found.low - 0.4902).abs() < 2e-4 && (found.high - 0.5098).abs() < 2e-4);
    }

    #[test]
    fn a_measurement_far_below_zero_is_cleared_but_keeps_an_upper_bound() {
        let (probability, samples) = posterior(-0.5, 0.005, 0.3, 1);
        let found = interval(samples.into_iter());
        assert!(probability < 0.05 && found.median == 0.0 && found.high > 0.002, "{found:?}");
    }
}
