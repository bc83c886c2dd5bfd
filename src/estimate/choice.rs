//! A user's choice of another peak, or of a fraction or ploidy that they know.

use super::{Call, Estimate, GRID_CELLS, Interval};
use crate::input::Choice;

/// A sample has no such peak.
#[derive(Debug, thiserror::Error)]
#[error("{sample}: solution {asked} was chosen, but its posterior has {found}; its report lists them")]
pub struct NoSuchSolution {
    sample: String,
    asked: usize,
    found: usize,
}

impl Estimate {
    /// The result with the fraction and ploidy that `choice` says. The call stays that of the data.
    pub fn choosing(mut self, choice: Choice) -> Result<Estimate, NoSuchSolution> {
        let given = |value: f64| Interval::from_quantiles(|_| value);
        // The interval stays the whole posterior's, since the data still allow the other peaks.
        let moved =
            |old: Interval, median: f64| Interval { median, low: old.low.min(median), high: old.high.max(median) };
        match choice {
            Choice { solution: Some(asked), .. } => {
                let modes =
                    if self.call == Call::Detected { self.posterior.grid(GRID_CELLS).modes() } else { Vec::new() };
                let missing = || NoSuchSolution { sample: self.sample.clone(), asked, found: modes.len() };
                let mode = modes.get(asked.wrapping_sub(1)).ok_or_else(missing)?;
                self.tumor_fraction = moved(self.tumor_fraction, mode.tumor_fraction);
                self.ploidy = moved(self.ploidy, mode.ploidy);
            }
            Choice { fraction: Some(fraction), ploidy, .. } => {
                self.tumor_fraction = given(fraction);
                self.ploidy = ploidy.map_or_else(|| self.posterior.ploidy_at(fraction), given);
            }
            Choice { ploidy: Some(ploidy), .. } => {
                self.ploidy = given(ploidy);
                if self.call == Call::Detected {
                    self.tumor_fraction = self.posterior.fraction_at(ploidy);
                }
            }
            _ => {}
        }
        self.ploidy_informative |= choice.ploidy.is_some();
        Ok(Estimate { choice, ..self })
    }

    /// Whether copy numbers can be counted: tumour is detected, or its fraction is given for a sample that is reliable.
    pub(crate) fn has_solution(&self) -> bool {
        self.call == Call::Detected || (self.call == Call::NotDetected && self.choice.fraction.is_some())
    }

    /// `count` equally likely pairs of a fraction above 0 and a ploidy, given what the user fixed.
    pub(super) fn plausible_solutions(&self, count: usize) -> Vec<(f64, f64)> {
        // Roberts' low-discrepancy sequence covers the unit square evenly, with no random numbers.
        let pair = |index: usize| {
            let [first, second] = [0.754_877_666, 0.569_840_291].map(|step| (0.5 + step * index as f64).fract());
            let fraction = match self.choice {
                Choice { fraction: Some(fraction), .. } => fraction,
                Choice { ploidy: Some(ploidy), .. } => self.posterior.fraction_quantile_at(ploidy, first),
                _ => self.posterior.0.fraction.quantile(first),
            };
            (fraction, self.choice.ploidy.unwrap_or_else(|| self.posterior.slice_at(fraction).quantile(second)))
        };
        (0..count).map(pair).collect()
    }
}
