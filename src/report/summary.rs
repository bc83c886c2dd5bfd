//! One sample's row of results.

use std::borrow::Cow;

use serde::Serialize;

use crate::estimate::{Call, Estimate};
use crate::genome::{Build, Sex};
use crate::numeric::percent;

/// The columns of the TSV, and the keys of the JSON. Numbers are rounded as they are printed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The sample's name.
    pub sample: String,
    /// The posterior median of the tumour's share of genome equivalents.
    pub tumor_fraction: f64,
    /// The bottom of its 95% interval.
    pub tumor_fraction_low: f64,
    /// The top of its 95% interval.
    pub tumor_fraction_high: f64,
    /// The posterior median of the tumour's mean copy number.
    pub ploidy: f64,
    /// The bottom of its 95% interval.
    pub ploidy_low: f64,
    /// The top of its 95% interval.
    pub ploidy_high: f64,
    /// The call.
    pub call: Call,
    /// The posterior probability of any tumour.
    pub tumor_probability: f64,
    /// False where the data say next to nothing about ploidy.
    pub ploidy_informative: bool,
    /// The tumour's share of the DNA.
    pub tumor_dna_share: f64,
    /// The sex, from X and Y.
    pub sex: Sex,
    /// The build.
    pub genome: Build,
    /// The SD of the linear ratio in 500 kb bins.
    pub noise: f64,
    /// [`Estimate::notes`], joined by semicolons.
    pub notes: String,
    /// Whether it is from a capture library's off-target reads. This is not a column.
    #[serde(skip)]
    pub is_off_target: bool,
}

pub(super) fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

impl From<&Estimate> for Summary {
    fn from(estimate: &Estimate) -> Summary {
        let Estimate { tumor_fraction, ploidy, profile, .. } = estimate;
        Summary {
            sample: estimate.sample.clone(),
            tumor_fraction: rounded(tumor_fraction.median, 4),
            tumor_fraction_low: rounded(tumor_fraction.low, 4),
            tumor_fraction_high: rounded(tumor_fraction.high, 4),
            ploidy: rounded(ploidy.median, 3),
            ploidy_low: rounded(ploidy.low, 3),
            ploidy_high: rounded(ploidy.high, 3),
            call: estimate.call,
            tumor_probability: rounded(estimate.posterior.tumor_probability(), 4),
            ploidy_informative: estimate.ploidy_informative,
            tumor_dna_share: rounded(estimate.dna_share(), 4),
            sex: profile.sex.call,
            genome: profile.grid.build(),
            noise: rounded(profile.noise_at_500_kb().into(), 4),
            notes: estimate.notes().join("; "),
            is_off_target: profile.sequencing.is_off_target(),
        }
    }
}

const UNDETERMINED: &str = "undetermined";

impl Summary {
    /// The fraction as a person should read it: `4.8% (2.3-7.1%)`, or `below 1.2%` if nothing was detected.
    pub fn fraction_in_words(&self) -> String {
        match self.call {
            Call::Detected | Call::NotDetected if self.is_fraction_given() => {
                format!("{}, as given", percent(self.tumor_fraction, 1))
            }
            // Rounded up, so that the statement stays true.
            Call::NotDetected => {
                format!("below {}", percent((self.tumor_fraction_high * 1000.0 - 1e-9).ceil().max(1.0) / 1000.0, 1))
            }
            Call::Unreliable => UNDETERMINED.to_owned(),
            Call::Detected => format!("{} ({})", percent(self.tumor_fraction, 1), self.interval_in_words('-')),
        }
    }

    /// The fraction's interval with one percent sign, such as `2.3-7.1%`.
    pub(super) fn interval_in_words(&self, dash: char) -> String {
        let [low, high] = [self.tumor_fraction_low, self.tumor_fraction_high].map(|end| percent(end, 1));
        format!("{}{dash}{high}", low.trim_end_matches('%'))
    }

    pub(super) fn is_fraction_given(&self) -> bool {
        self.tumor_fraction_low > 0.0 && self.tumor_fraction_low == self.tumor_fraction_high
    }

    pub(super) fn for_spreadsheets(&self) -> Summary {
        let guard = |text| spreadsheet_text(text).into_owned();
        Summary { sample: guard(&self.sample), notes: guard(&self.notes), ..self.clone() }
    }

    /// The ploidy as a person should read it.
    pub fn ploidy_in_words(&self) -> String {
        if !self.ploidy_informative || self.call == Call::Unreliable {
            UNDETERMINED.to_owned()
        } else if self.ploidy_low == self.ploidy_high {
            format!("{:.2}, as given", self.ploidy)
        } else {
            format!("{:.2} ({:.2}-{:.2})", self.ploidy, self.ploidy_low, self.ploidy_high)
        }
    }
}

/// A `snake_case` name as words that stay on one line.
pub(super) fn in_words(name: impl ToString) -> String {
    name.to_string().replace('_', "\u{a0}")
}

/// With a capital first letter.
pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A user's text for a table cell, on one line. An apostrophe is put before what a spreadsheet would run as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if guard.is_empty() && !text.contains(char::is_control) {
        return text.into();
    }
    format!("{guard}{}", text.replace(char::is_control, " ")).into()
}
