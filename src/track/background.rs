//! The patient's own background: the mean of the draws with no tumour detected. Only draws in the same bins are pooled.

use std::collections::HashMap;

use super::pattern::relative;
use crate::genome::Grid;
use crate::profile::Profile;

/// The mean of some negative draws.
#[derive(Debug)]
pub(super) struct Background {
    /// Their ratio less 1, per bin. 0 where none has data.
    pub values: Vec<f32>,
    /// The RMS amount of the pattern that they may still hold.
    pub hidden: f64,
}

/// A patient's negative draws.
#[derive(Default)]
pub(super) struct Negatives {
    /// What each may still hold, by its place among the draws.
    hidden: HashMap<usize, f64>,
    totals: HashMap<Grid, Totals>,
}

/// Sums over the draws on one grid.
#[derive(Clone, Default)]
struct Totals {
    /// Each bin's sum, and the number of draws that have it.
    bins: Vec<[f32; 2]>,
    hidden: f64,
    draws: f64,
}

impl Totals {
    /// Adds a draw, or with a `sign` of -1 takes it back.
    fn tally(&mut self, profile: &Profile, hidden: f64, sign: f32) {
        let values = relative(&profile.ratios_keeping(|_| false), profile.damped_mean());
        self.bins.resize(values.len(), [0.0; 2]);
        for ([sum, count], value) in self.bins.iter_mut().zip(values).filter(|(_, value)| value.is_finite()) {
            (*sum, *count) = (*sum + sign * value, *count + sign);
        }
        self.hidden += f64::from(sign) * hidden;
        self.draws += f64::from(sign);
    }
}

impl Negatives {
    /// Adds the draw at `index`, which may still hold an RMS amount of `hidden`.
    pub fn add(&mut self, index: usize, profile: &Profile, hidden: f64) {
        self.hidden.insert(index, hidden);
        self.totals.entry(profile.grid).or_default().tally(profile, hidden, 1.0);
    }

    /// The background for the draw at `index`, from all but itself.
    pub fn background(&self, index: usize, profile: &Profile) -> Option<Background> {
        let mut totals = self.totals.get(&profile.grid)?.clone();
        if let Some(&hidden) = self.hidden.get(&index) {
            totals.tally(profile, hidden, -1.0);
        }
        let values = totals.bins.into_iter().map(|[sum, count]| if count > 0.0 { sum / count } else { 0.0 });
        (totals.draws > 0.0).then(|| Background { values: values.collect(), hidden: totals.hidden / totals.draws })
    }
}
