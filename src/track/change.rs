//! From two draws' posteriors to a change.

use std::fmt;

use serde::Serialize;

use super::level::interval;
use crate::estimate::Interval;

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
