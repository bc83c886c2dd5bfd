//! The statistics of a validation. Each is NaN, which JSON shows as `null`, where the data do not define it.

mod detection;
mod paired;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use detection::{auc, limit_of_blank, limit_of_detection, roc};
pub use paired::{BlandAltman, SignedRank, correlation_p, pearson, signed_rank, spearman};

use crate::numeric::average;
use crate::random::{Rng, stream};

const RESAMPLES: u64 = 1000;
/// Keeps the bootstrap's random streams apart from the cases'.
const STREAMS: u64 = 1 << 61;

/// The share of `flags` that are true.
pub fn share(flags: impl IntoIterator<Item = bool>) -> f64 {
    average(flags.into_iter().map(f64::from))
}

/// The mean absolute value.
pub fn mae(errors: &[f64]) -> f64 {
    average(errors.iter().map(|error| error.abs()))
}

/// The root mean square.
pub fn rmse(errors: &[f64]) -> f64 {
    average(errors.iter().map(|error| error * error)).sqrt()
}

/// The sample SD, with n - 1.
pub fn sd(values: &[f64]) -> f64 {
    (squares(values) / values.len().saturating_sub(1) as f64).sqrt()
}

/// The sum of squares about the mean.
fn squares(values: &[f64]) -> f64 {
    let centre = average(values.iter().copied());
    values.iter().map(|value| (value - centre).powi(2)).sum()
}

/// Values in rising order, less any NaN.
#[derive(Clone, Debug)]
pub struct Sorted(Vec<f64>);

impl FromIterator<f64> for Sorted {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Sorted {
        let mut known: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
        known.sort_unstable_by(f64::total_cmp);
        Sorted(known)
    }
}

impl Sorted {
    /// The linearly interpolated quantile. Unlike the `f32` one in `numeric`, it keeps the figures in double precision,
    /// and shares one sort with the ranks.
    pub fn quantile(&self, share: f64) -> f64 {
        self.at_rank(1.0 + share * (self.0.len() as f64 - 1.0))
    }

    /// The share of the values at or below `limit`.
    pub fn share_up_to(&self, limit: f64) -> f64 {
        self.0.partition_point(|&value| value <= limit) as f64 / self.0.len() as f64
    }

    /// The value at a rank from 1, interpolated, and held within the ends.
    fn at_rank(&self, rank: f64) -> f64 {
        let Some(last) = self.0.len().checked_sub(1) else { return f64::NAN };
        let place = (rank - 1.0).clamp(0.0, last as f64);
        let (below, above) = (self.0[place as usize], self.0[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    /// The number of values below `value`, with half of those that equal it.
    fn below(&self, value: f64) -> f64 {
        let ends = [self.0.partition_point(|&other| other < value), self.0.partition_point(|&other| other <= value)];
        (ends[0] + ends[1]) as f64 / 2.0
    }
}

/// The percentile bootstrap's 95% interval. `resampled` gives the statistic of one resample.
pub fn bootstrap(seed: u64, resampled: impl Fn(&mut Rng) -> f64 + Sync) -> [f64; 2] {
    let each: Vec<f64> =
        (0..RESAMPLES).into_par_iter().map(|index| resampled(&mut stream(seed, STREAMS + index))).collect();
    let sorted = Sorted::from_iter(each);
    [0.025, 0.975].map(|share| sorted.quantile(share))
}
