//! Long regions with next to no reads, as in a BAM that was cut to regions and kept stray mates.
//!
//! They are found before the background fit, since they would bend it and the profile's centre.

use super::pieces::arms;
use super::{Event, EventKind};
use crate::genome::Grid;
use crate::numeric::{exp2, gather, mean, weighted_median};

/// No tumour takes a long region this far under the usual level, in log2: that is one copy among twelve.
const EMPTY_LOG2: f32 = -3.0;
/// A tumour's cells do not survive losing this many bases of both copies.
const MIN_BASES: usize = 15_000_000;

/// The dropouts among the sorted bins `observed`.
pub(super) fn find(log2: &[f32], observed: &[usize], grid: Grid) -> Vec<Event> {
    let (values, least) = (gather(log2, observed), MIN_BASES.div_ceil(grid.bin_size() as usize));
    // A median weighted by reads, which finds the usual level even when most of the genome is empty.
    let levels: Vec<f32> = values.chunks(2 * least).map(mean).collect();
    let top = levels.iter().copied().fold(f32::MIN, f32::max);
    let usual = weighted_median(levels.iter().map(|&level| (level, exp2(level - top))));
    let is_empty = |&bin: &usize| log2[bin] < usual + EMPTY_LOG2;
    if values.iter().filter(|&&value| value < usual + EMPTY_LOG2).count() < least {
        return Vec::new();
    }
    let runs = arms(observed, grid).into_iter().flat_map(|arm| {
        // A short arm, or one of few reads, may have too few bins to reach the length.
        let runs = observed[arm.clone()].split(|bin| !is_empty(bin));
        runs.filter(move |run| run.len() >= least.min(arm.len().max(3)))
    });
    let event = |run: &[usize]| {
        let ratio = exp2(mean(&gather(log2, run)) - usual);
        Event::new(EventKind::Dropout, grid, run[0]..run[run.len() - 1] + 1, [ratio, 1.0, ratio])
    };
    runs.map(event).collect()
}
