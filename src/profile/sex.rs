//! The donor's sex, from X and Y. Neither enters the tumour fraction.

use std::fmt;

use serde::Serialize;

use super::Mask;
use crate::genome::Chrom;
use crate::input::{Coverage, Unit};
use crate::numeric::median;

/// The chromosomal sex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sex {
    /// Two X and no Y.
    Female,
    /// A Y, or one X where the input leaves Y out.
    Male,
    /// X is missing, or X and Y disagree.
    #[default]
    Unknown,
}

impl fmt::Display for Sex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Sex::Female => "female",
            Sex::Male => "male",
            Sex::Unknown => "unknown",
        })
    }
}

/// The call and what it rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SexEvidence {
    /// The call.
    pub call: Sex,
    /// X's median log2 ratio, if the input has X.
    pub x_log2: Option<f32>,
    /// Y's share of all reads, if the input counts Y.
    pub y_share: Option<f32>,
}

/// A male's typical Y bin has up to half an autosomal bin's reads, and a female's almost none.
const MALE_Y_RATIO: f32 = 0.1;

pub(super) fn call(coverage: &Coverage, log2: &[f32], masks: &[Option<Mask>]) -> SexEvidence {
    let (grid, values) = (coverage.grid, &coverage.values);
    let x_log2 = median(grid.range(Chrom::X).filter(|&bin| masks[bin].is_none()).map(|bin| log2[bin]));
    if x_log2.is_nan() {
        return SexEvidence::default();
    }
    // Ratio files are left out here: a panel of normals may have rescaled Y.
    let mappable = |&bin: &usize| coverage.unit != Unit::Log2Ratio && matches!(masks[bin], None | Some(Mask::NoData));
    let level = |bins: std::ops::Range<usize>| median(bins.filter(mappable).map(|bin| values[bin]));
    let y_ratio = level(grid.range(Chrom::Y)) / level(0..grid.autosomal_bins());
    let total = |values: &[f32]| values.iter().filter(|value| !value.is_nan()).sum::<f32>();
    let y_share = (!y_ratio.is_nan()).then(|| total(&values[grid.range(Chrom::Y)]) / total(values));
    let call = if y_ratio > MALE_Y_RATIO {
        Sex::Male
    } else if x_log2 > -0.45 {
        Sex::Female
    } else if x_log2 < -0.6 && y_share.is_none_or(|share| share == 0.0) {
        Sex::Male
    } else {
        // One X and a Y that was sequenced but is absent: a tumour's loss of either, or Turner syndrome.
        Sex::Unknown
    };
    SexEvidence { call, x_log2: Some(x_log2), y_share }
}
