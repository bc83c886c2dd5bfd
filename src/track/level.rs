//! From a measured amount to its posterior, and a call.

use rand::seq::SliceRandom;
use statrs::distribution::{ContinuousCDF, Normal};

use super::parameters::{CLEARED, FALSE_CALLS, KNEE};
use crate::estimate::Interval;
use crate::random::stream;

/// The equally likely values that stand for a posterior.
pub(super) const SAMPLES: usize = 2000;
/// The cells that the posterior is summed over, and the SDs that they reach to each side.
const CELLS: usize = 400;
const REACH: f64 = 6.0;

/// A draw's tumour DNA share over that of the pattern's source, as measured: noise can make it negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Amount {
    pub value: f64,
    pub sd: f64,
    /// The RMS of what it may lack, because the draws that served as its background held a little tumour too.
    pub hidden: f64,
}

impl Amount {
    pub fn z_score(self) -> f64 {
        self.value / self.sd
    }
}

/// The posterior of an amount: a mass at 0, and a histogram above it.
pub(super) struct Posterior {
    amount: Amount,
    /// The amount's SD with every error in it.
    sd: f64,
    /// Where the cells start, and their width.
    low: f64,
    width: f64,
    /// The probability up to each cell's start, and last 1.
    below: Vec<f64>,
}

impl Posterior {
    /// `scale` is the DNA share at an amount of 1, and `relative_error` is the pattern's.
    pub fn new(amount: Amount, scale: f64, relative_error: f64) -> Posterior {
        let value = amount.value;
        let sd = amount.sd.hypot(amount.hidden).hypot(value.max(0.0) * relative_error);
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
        let total = below[CELLS];
        below.iter_mut().for_each(|mass| *mass /= total);
        Posterior { amount, sd, low, width, below }
    }

    /// The probability of any tumour.
    pub fn tumor_probability(&self) -> f64 {
        1.0 - self.below[0]
    }

    /// Whether tumour is called, if this pattern was the best of `tried`.
    pub fn is_detected(&self, tried: usize) -> bool {
        self.tumor_probability() > 0.5 && Normal::standard().sf(self.amount.z_score()) * (tried as f64) < FALSE_CALLS
    }

    /// The root of the amount's mean square.
    pub fn rms(&self) -> f64 {
        let middle = |cell: usize| self.low + (cell as f64 + 0.5) * self.width;
        let cells = self.below.array_windows().enumerate();
        cells.map(|(cell, [from, to])| (to - from) * middle(cell).powi(2)).sum::<f64>().sqrt()
    }

    /// Equally likely amounts, in an order fixed by `seed`.
    pub fn samples(&self, seed: u64) -> Vec<f64> {
        let Posterior { amount: Amount { value, .. }, sd, low, width, ref below } = *self;
        let sample = |index: usize| {
            let mass = (index as f64 + 0.5) / SAMPLES as f64;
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
        samples
    }
}

/// The inverse of [`dna_share`](crate::estimate::dna_share).
pub(super) fn fraction(share: f64, ploidy: f64) -> f64 {
    2.0 * share / (2.0 * share + ploidy * (1.0 - share))
}

/// The median and 95% interval of some samples.
pub(super) fn interval(samples: impl Iterator<Item = f64>) -> Interval {
    let mut sorted: Vec<f64> = samples.collect();
    sorted.sort_unstable_by(f64::total_cmp);
    Interval::from_quantiles(|share| sorted[(share * sorted.len() as f64) as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn posterior(value: f64) -> Posterior {
        Posterior::new(Amount { value, sd: 0.005, hidden: 0.0 }, 0.3, 0.0)
    }

    #[test]
    fn a_sharp_measurement_has_its_normal_interval() {
        let posterior = posterior(0.5);
        let (probability, found) = (posterior.tumor_probability(), interval(posterior.samples(1).into_iter()));
        assert!(probability > 0.9999 && (found.low - 0.4902).abs() < 2e-4 && (found.high - 0.5098).abs() < 2e-4);
        assert!((posterior.rms() - 0.5).abs() < 2e-4);
    }

    #[test]
    fn a_measurement_far_below_zero_is_cleared_but_keeps_an_upper_bound() {
        let posterior = posterior(-0.5);
        let (probability, found) = (posterior.tumor_probability(), interval(posterior.samples(1).into_iter()));
        assert!(probability < 0.05 && found.median == 0.0 && found.high > 0.002, "{found:?}");
    }
}
