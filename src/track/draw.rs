//! A draw before and after tracking.

use super::change::Change;
use super::reading::{Basis, Flag, Reading};
use crate::estimate::{Call, Estimate};
use crate::input::Source;

/// One draw, and its result when taken alone.
#[derive(Clone, Debug)]
pub struct Draw {
    /// Whose it is, and when it was taken.
    pub source: Source,
    /// What `estimate` says of it.
    pub estimate: Estimate,
}

/// One draw's result in the light of the patient's others.
#[derive(Clone, Debug)]
pub struct Tracked {
    /// The draw.
    pub draw: Draw,
    /// Its fraction and call.
    pub reading: Reading,
    /// The change since the last comparable draw, unless tumour is detected in neither.
    pub change: Option<Change>,
    /// The change since the first reliable draw, likewise.
    pub change_from_first: Option<Change>,
}

impl Tracked {
    /// Size selection enriches tumour DNA, so across it a ratio would measure the method.
    pub(super) fn compares_with(&self, other: &Tracked) -> bool {
        let selection = |one: &Tracked| one.draw.estimate.reads.as_ref().and_then(|reads| reads.size_selection.clone());
        ![self.reading.call, other.reading.call].contains(&Call::Unreliable) && selection(self) == selection(other)
    }

    pub(super) fn change_since(&self, earlier: &Tracked) -> Option<Change> {
        self.compares_with(earlier).then(|| self.reading.change_since(&earlier.reading, &earlier.draw.source.name))?
    }

    /// What the numbers rest on, in words.
    pub fn note(&self) -> Option<String> {
        let (reading, alone) = (&self.reading, self.draw.estimate.call);
        Some(match (&reading.flag, &reading.basis) {
            (Some((Flag::OtherPattern, name)), _) => {
                format!("does not fit the pattern of {name} (a new clone, or a swapped sample), so it is read alone")
            }
            (Some((Flag::OtherSex, name)), _) => {
                format!("against {name}, which is of the other sex: one of them may be a swapped sample")
            }
            (Some((Flag::SameData, name)), _) => format!("the same data as {name}, so it is read alone"),
            (None, Basis::Baseline) => "the pattern's source, read alone".to_owned(),
            (None, Basis::Pattern(name)) if alone == Call::Detected && reading.call != alone => {
                format!(
                    "against {name}; read alone it is detected, from the lab's background or a little of a new clone"
                )
            }
            (None, Basis::Pattern(name)) => format!("against {name}"),
            (None, Basis::Alone) if alone == Call::Unreliable => return None,
            (None, Basis::Alone) if self.draw.estimate.profile.sequencing.is_uncontrolled() => {
                "off-target draws need a --panel to give a pattern, so the result is as in estimate".to_owned()
            }
            (None, Basis::Alone) => {
                "no draw has enough tumour to give a pattern, so the result is as in estimate".to_owned()
            }
        })
    }
}

/// Joins each of a patient's `draws` to its reading, and to its changes since the earlier ones.
pub(super) fn with_changes(draws: Vec<Draw>, readings: Vec<Reading>) -> Vec<Tracked> {
    let mut tracked: Vec<Tracked> = Vec::with_capacity(draws.len());
    for (draw, reading) in draws.into_iter().zip(readings) {
        let mut next = Tracked { draw, reading, change: None, change_from_first: None };
        next.change =
            tracked.iter().rfind(|earlier| next.compares_with(earlier)).and_then(|earlier| next.change_since(earlier));
        let first = tracked.iter().find(|earlier| earlier.reading.call != Call::Unreliable);
        next.change_from_first = first.and_then(|first| next.change_since(first));
        tracked.push(next);
    }
    tracked
}
