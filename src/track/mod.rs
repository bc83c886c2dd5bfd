//! A patient's draws, each tested against the copy-number pattern of the one with most tumour.
//!
//! Looking for one known pattern is several times more sensitive than looking for any tumour.

mod cohort;
mod comparison;
mod drift;
mod fit;
mod level;
mod pairing;
mod patients;
mod pattern;
mod pool;
mod reading;
mod response;
#[cfg(test)]
mod tests;
mod tissue;

use std::path::PathBuf;

use rayon::prelude::*;

pub use level::{Change, Trend};
pub use patients::{by_patient, check_landmark};
pub use pattern::Pattern;
pub use reading::{Basis, Flag, Reading};
pub use response::{Response, ResponseClass, ResponseRule};
pub use tissue::Tissue;

use crate::estimate::{Call, Estimate};
use crate::input::{InputError, Source};
use crate::network::Model;
use crate::profile::Profile;
use crate::tumor::TumorError;
use comparison::Comparison;
use drift::Shapes;
use fit::Regression;
use pairing::Pairing;
use pool::Pool;

/// A baseline's long pieces must stand this many SDs above its noise. Below it, the lab's background is too much of the pattern.
const MIN_STRENGTH: f64 = 15.0;
/// The most patterns that a patient's draws are tested against.
const MAX_PATTERNS: usize = 3;

/// Why draws cannot be tracked.
#[derive(Debug, thiserror::Error)]
pub enum TrackError {
    /// The sheet does not say whose a draw is or when it was taken, or lists too many.
    #[error("{0}")]
    Sheet(String),
    /// The tissue sample cannot be read.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The tissue's segments cannot be read.
    #[error(transparent)]
    Segments(#[from] TumorError),
    /// The tissue profile cannot serve as a pattern.
    #[error("cannot track against {}: {cause}", path.display())]
    Tissue {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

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
    fn compares_with(&self, other: &Tracked) -> bool {
        let selection = |one: &Tracked| one.draw.estimate.reads.as_ref().and_then(|reads| reads.size_selection.clone());
        ![self.reading.call, other.reading.call].contains(&Call::Unreliable) && selection(self) == selection(other)
    }

    fn change_since(&self, earlier: &Tracked) -> Option<Change> {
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
            (None, Basis::Alone) => {
                "no draw has enough tumour to give a pattern, so the result is as in estimate".to_owned()
            }
        })
    }
}

/// A pattern, the draw that it is from, and how each other draw compares with it.
struct Reference {
    pattern: Pattern,
    origin: Option<usize>,
    comparisons: Vec<Option<Comparison>>,
}

/// Tracks patients. Share one between threads: it caches work per bin size and build.
#[derive(Debug)]
pub struct Tracker<'m> {
    model: &'m Model,
    shapes: Shapes<'m>,
}

impl<'m> Tracker<'m> {
    /// For draws that `model` estimated.
    pub fn new(model: &'m Model) -> Self {
        Tracker { model, shapes: Shapes::new(&model.templates) }
    }

    /// The results for one patient's `draws`, which are in order of time.
    pub fn track(&self, mut draws: Vec<Draw>, tissue: Option<Pattern>) -> Vec<Tracked> {
        let references = self.references(&draws, tissue);
        let readings =
            draws.par_iter().enumerate().map(|(index, draw)| read(index, &draw.estimate, &references)).collect();
        for Reference { pattern, .. } in &references {
            draws.iter_mut().for_each(|draw| pattern.claim_amplicons(&mut draw.estimate.profile));
        }
        with_changes(draws, readings)
    }

    /// The first pattern is the `tissue`'s, or else the strongest draw's. A strong draw that fits no
    /// pattern gives another, so one swapped sample or a new clone does not hide the tumour in the rest.
    fn references(&self, draws: &[Draw], tissue: Option<Pattern>) -> Vec<Reference> {
        let candidate = |(index, draw): (usize, &Draw)| Some((index, self.as_baseline(&draw.estimate)?));
        let mut candidates: Vec<_> = draws.par_iter().enumerate().filter_map(candidate).collect();
        candidates.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
        let candidates = candidates.into_iter().map(|(index, (_, pattern))| (Some(index), pattern));
        let mut references: Vec<Reference> = Vec::new();
        for (origin, pattern) in tissue.map(|pattern| (None, pattern)).into_iter().chain(candidates) {
            let mut earlier = references.iter().filter_map(|reference| reference.comparisons[origin?].as_ref());
            if references.len() == MAX_PATTERNS || earlier.any(|found| found.flag != Some(Flag::OtherPattern)) {
                continue;
            }
            let compare = |(index, draw): (usize, &Draw)| {
                let wanted = Some(index) != origin && draw.estimate.call != Call::Unreliable;
                wanted.then(|| Comparison::new(&pattern, &draw.estimate, &self.shapes, None))?
            };
            let comparisons = draws.par_iter().enumerate().map(compare).collect();
            references.push(self.pooled(Reference { comparisons, origin, pattern }, draws));
        }
        references
    }

    /// Measures the faint draws again, with what the patient's other draws add.
    fn pooled(&self, mut reference: Reference, draws: &[Draw]) -> Reference {
        let Reference { pattern, origin, comparisons } = &mut reference;
        let pool = Pool::new(pattern, origin.map(|index| &draws[index]), draws, comparisons);
        comparisons.par_iter_mut().zip(draws).enumerate().for_each(|(index, (found, Draw { estimate, .. }))| {
            let Some(found) = found.as_mut().filter(|found| found.is_usable() && !pool::is_clear(found)) else {
                return;
            };
            let own = pool.background(index, &estimate.profile);
            if pool.sharper.is_some() || own.is_some() {
                let again =
                    Comparison::new(pool.sharper.as_ref().unwrap_or(pattern), estimate, &self.shapes, own.as_ref());
                found.amount = again.map_or(found.amount, |again| again.amount);
            }
        });
        reference
    }

    /// The draw's pattern and its strength, if it surely holds enough tumour to give one.
    fn as_baseline(&self, estimate: &Estimate) -> Option<(f64, Pattern)> {
        let pattern = holds_tumor(estimate).then(|| Pattern::from_estimate(estimate))?;
        let Profile { grid, noise, .. } = estimate.profile;
        let long = Pairing::new(&pattern, &estimate.profile).long_pieces(grid);
        let strength = Regression::new(&long, &self.shapes.on(grid), None, grid, noise).strength();
        (strength >= MIN_STRENGTH).then(|| (strength, Pattern { relative_error: strength.recip(), ..pattern }))
    }
}

/// Reads the draw at `index` against the pattern that it shows most clearly, among those that it fits.
fn read(index: usize, estimate: &Estimate, references: &[Reference]) -> Reading {
    let compared = || {
        let numbered = references.iter().enumerate();
        numbered.filter_map(|(number, one)| Some((number, &one.pattern, one.comparisons[index].as_ref()?)))
    };
    let flag_of = |(_, pattern, found): (usize, &Pattern, &Comparison)| Some((found.flag?, pattern.name.clone()));
    let (flag, seed) = (compared().find_map(flag_of), index as u64);
    if let Some(own) = references.iter().position(|reference| reference.origin == Some(index)) {
        return Reading::baseline(estimate, own, flag.filter(|_| own > 0), seed);
    }
    let evidence = |found: &Comparison| found.amount.value / found.amount.sd;
    let fitting = compared().filter(|(.., found)| found.is_usable());
    let Some(best @ (number, pattern, found)) = fitting.max_by(|a, b| evidence(a.2).total_cmp(&evidence(b.2))) else {
        return Reading::alone(estimate, flag, seed);
    };
    let mut reading = Reading::against(pattern, number, found.amount, references.len(), seed);
    reading.flag = flag_of(best);
    reading.no_wider_than(estimate, seed)
}

fn holds_tumor(estimate: &Estimate) -> bool {
    estimate.call == Call::Detected && estimate.tumor_fraction.low > 0.0
}

fn with_changes(draws: Vec<Draw>, readings: Vec<Reading>) -> Vec<Tracked> {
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
