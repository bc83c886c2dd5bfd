//! Choosing a patient's patterns, and reading each draw against them.

use rayon::prelude::*;

use super::comparison::{Comparison, measure};
use super::draw::{Draw, Tracked, with_changes};
use super::drift::Shapes;
use super::fit::Regression;
use super::pairing::Pairing;
use super::parameters::{MAX_PATTERNS, SOURCE_SDS};
use super::pattern::Pattern;
use super::pool::Pool;
use super::reading::{Flag, Reading};
use crate::estimate::{Call, Estimate};
use crate::network::Model;

/// A pattern, the draw that it is from, and how each other draw compares with it.
struct Reference {
    pattern: Pattern,
    origin: Option<usize>,
    comparisons: Vec<Option<Comparison>>,
}

/// Tracks patients. Share one between threads: it caches work per bin size and build.
#[derive(Debug)]
pub struct Tracker<'m> {
    pub(super) model: &'m Model,
    pub(super) shapes: Shapes<'m>,
}

impl<'m> Tracker<'m> {
    /// For draws that `model` estimated.
    pub fn new(model: &'m Model) -> Self {
        Tracker { model, shapes: Shapes::new(&model.templates) }
    }

    /// The results for one patient's `draws`, which are in order of time.
    pub fn track(&self, mut draws: Vec<Draw>, tissue: Option<Pattern>) -> Vec<Tracked> {
        // With no panel, off-target draws share a background that would pass for the source's pattern.
        let is_uncontrolled = |draw: &Draw| draw.estimate.profile.sequencing.is_uncontrolled();
        let references = if draws.iter().any(is_uncontrolled) { Vec::new() } else { self.references(&draws, tissue) };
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
                wanted.then(|| Comparison::new(&pattern, &draw.estimate, &self.shapes))?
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
            let Some(found) = found.as_mut().filter(|found| found.is_usable() && !found.is_clear()) else {
                return;
            };
            let own = pool.negatives.background(index, &estimate.profile);
            if pool.sharper.is_some() || own.is_some() {
                let pairing = Pairing::new(pool.sharper.as_ref().unwrap_or(pattern), &estimate.profile);
                found.amount = measure(&pairing, &self.shapes, own.as_ref()).map_or(found.amount, |fit| fit.amount);
            }
        });
        reference
    }

    /// The draw's pattern and its strength, if it surely holds enough tumour to give one.
    pub(super) fn as_baseline(&self, estimate: &Estimate) -> Option<(f64, Pattern)> {
        let pattern = holds_tumor(estimate).then(|| Pattern::from_estimate(estimate))?;
        let pairing = Pairing::new(&pattern, &estimate.profile);
        let long: Vec<f32> = pairing.pieces.iter().map(|piece| f32::from(pairing.is_long(piece))).collect();
        let strength = Regression::new(&pairing, &long, &self.shapes.on(estimate.profile.grid), None).strength();
        (strength >= SOURCE_SDS).then(|| (strength, Pattern { relative_error: strength.recip(), ..pattern }))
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
    let evidence = |found: &Comparison| found.amount.z_score();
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
