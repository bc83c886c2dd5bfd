//! Segments of absolute copy number, and the summaries that follow from them.
//!
//! Only a `detected` sample has tumour events. A `not_detected` one has a healthy cell's copy numbers, and an
//! `unreliable` one has none.

mod arms;
mod calling;
mod parts;
mod solution;
mod states;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use serde::Serialize;

pub use arms::Arm;
pub(super) use parts::LARGE_STEP;
pub use solution::Solution;

use super::{Call, Estimate};
use crate::genome::Sex;
use crate::genome::{Bin, Chrom, Grid};
use crate::numeric::{MAD_TO_SD, median};
use crate::profile::{Piece, Profile, View};

/// A sample's copy numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CopyNumber {
    /// The fraction and ploidy that they are counted with, if a tumour was detected.
    pub solution: Option<Solution>,
    /// The commonest autosomal copy number, against which the others are gains or losses.
    pub baseline: u32,
    /// The share of the measured autosomal bins that are gained or lost. `None` if the sample is unreliable.
    pub altered_share: Option<f64>,
    /// Chromosomes 1-22 and X, in order. Germline events are in no segment.
    pub segments: Vec<Segment>,
    /// The arms that have calls.
    pub arms: Vec<Arm>,
}

/// A region of one copy number. Neighbours may share theirs, where a subclone sets their levels apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Segment {
    /// Its chromosome.
    pub chrom: Chrom,
    /// Its first base, from 0.
    pub start: u32,
    /// One past its last base.
    pub end: u32,
    /// Its bins on the profile's grid, masked ones included.
    #[serde(skip)]
    pub bins: Range<usize>,
    /// How many of them are measured.
    pub measured_bins: usize,
    /// Their median [`relative_log2`].
    pub log2: f32,
    /// `None` in an unreliable sample, and on X if the sex is unknown or the reads are off target.
    #[serde(flatten)]
    pub call: Option<CopyCall>,
}

/// A segment's state in the tumour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CopyCall {
    /// The absolute copy number.
    pub copies: u32,
    /// How that compares with the baseline.
    pub direction: Direction,
    /// The probability that the direction is right, given the solution. `None` if no tumour was detected.
    pub confidence: Option<f64>,
    /// Whether it very likely has [`amplification_threshold`] copies or more.
    pub amplified: bool,
    /// Whether only a subclone has the change.
    pub subclonal: bool,
    /// The share of the tumour's cells that have `copies`, if only a subclone does. The others are a copy nearer the
    /// baseline.
    pub cell_share: Option<f64>,
}

/// A copy number against the tumour's commonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Fewer copies.
    Loss,
    /// As many.
    Neutral,
    /// More.
    Gain,
    /// No tumour was detected, so none of its changes could be seen.
    Undetermined,
}

impl Direction {
    /// Its name in output files.
    pub fn name(self) -> &'static str {
        match self {
            Direction::Loss => "loss",
            Direction::Neutral => "neutral",
            Direction::Gain => "gain",
            Direction::Undetermined => "undetermined",
        }
    }

    /// Whether it is a gain or a loss.
    pub fn is_change(self) -> bool {
        matches!(self, Direction::Gain | Direction::Loss)
    }

    /// Where healthy cells have `normal` copies. On a man's X, both neighbours of half an odd baseline are neutral.
    fn of(copies: u32, normal: u32, baseline: u32) -> Direction {
        match 2 * i64::from(copies) - i64::from(baseline * normal) {
            ..=-2 => Direction::Loss,
            1 | 0 => Direction::Neutral,
            -1 if copies > 0 => Direction::Neutral,
            -1 => Direction::Loss,
            _ => Direction::Gain,
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl CopyNumber {
    /// Segments a sample. The result is deterministic.
    pub fn of(estimate: &Estimate) -> CopyNumber {
        let profile = &estimate.profile;
        let solution = estimate.has_solution().then(|| Solution::choose(estimate));
        let (mut segments, baseline) = solution.map_or((Vec::new(), 2), |solution| calling::call(profile, &solution));
        let uncalled = Chrom::all().filter(|&chrom| chrom != Chrom::Y && segments.iter().all(|s| s.chrom != chrom));
        for chrom in uncalled.collect::<Vec<_>>() {
            let normal = |copies| CopyCall {
                copies,
                direction: Direction::Undetermined,
                confidence: None,
                amplified: false,
                subclonal: false,
                cell_share: None,
            };
            let call = normal_copies(profile, chrom).filter(|_| estimate.call == Call::NotDetected).map(normal);
            let measured: Vec<usize> = profile.grid.range(chrom).filter(|&bin| profile.masks[bin].is_none()).collect();
            let runs = measured.split(|&bin| profile.other_cause_at(bin).is_some()).filter(|run| !run.is_empty());
            segments.extend(runs.map(|run| Segment::new(profile, run[0]..run[run.len() - 1] + 1, call)));
        }
        segments.sort_by_key(|segment| segment.bins.start);

        let bins = |counts: fn(&CopyCall) -> bool| {
            let counted = segments.iter().filter(|s| s.chrom.is_autosome() && s.call.as_ref().is_some_and(counts));
            counted.map(|segment| segment.measured_bins).sum::<usize>() as f64
        };
        let altered_share = (bins(|_| true) > 0.0).then(|| bins(|call| call.direction.is_change()) / bins(|_| true));
        CopyNumber { solution, baseline, altered_share, arms: arms::arms(profile, &segments), segments }
    }

    /// What ichorCNA reports of subclones: their mean share of the tumour's cells, and their shares of the autosomes
    /// and of the altered autosomes. `None` with no solution; the first is `None` with no subclone.
    pub(crate) fn subclones(&self) -> Option<(Option<f64>, f64, f64)> {
        let called = || {
            self.segments
                .iter()
                .filter(|s| s.chrom.is_autosome())
                .filter_map(|s| Some((s.measured_bins as f64, s.call?)))
        };
        let total = |of: fn(&CopyCall) -> f64| called().map(|(bins, call)| bins * of(&call)).sum::<f64>();
        let subclonal = total(|call| f64::from(call.subclonal));
        let cells = (subclonal > 0.0).then(|| total(|call| call.cell_share.unwrap_or(0.0)) / subclonal);
        self.solution.map(|_| {
            (
                cells,
                subclonal / total(|_| 1.0).max(1.0),
                subclonal / total(|call| f64::from(call.direction.is_change())).max(1.0),
            )
        })
    }

    /// The segment that holds `bin`, or else the nearer one beside it on its chromosome.
    pub(crate) fn segment_near(&self, grid: Grid, bin: usize) -> Option<&Segment> {
        let (next, chrom) = (self.segments.partition_point(|segment| segment.bins.end <= bin), grid.bin(bin).chrom);
        let beside = self.segments.iter().skip(next.saturating_sub(1)).take(2).filter(|segment| segment.chrom == chrom);
        beside.min_by_key(|segment| segment.bins.start.saturating_sub(bin) + (bin + 1).saturating_sub(segment.bins.end))
    }

    /// The high-level amplifications.
    pub fn amplifications(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(|segment| segment.call.is_some_and(|call| call.amplified))
    }

    /// The segment that holds a bin of the profile's grid.
    pub fn segment_at(&self, bin: usize) -> Option<&Segment> {
        let next = self.segments.get(self.segments.partition_point(|segment| segment.bins.end <= bin));
        next.filter(|segment| segment.bins.contains(&bin))
    }
}

impl Segment {
    /// Where it lies.
    pub fn place(&self) -> Bin {
        Bin { chrom: self.chrom, start: self.start, end: self.end }
    }

    fn new(profile: &Profile, bins: Range<usize>, call: Option<CopyCall>) -> Segment {
        let (first, last) = (profile.grid.bin(bins.start), profile.grid.bin(bins.end - 1));
        // An amplicon may lie wholly in masked bins.
        let any_unmasked = bins.clone().any(|bin| profile.masks[bin].is_none());
        let used =
            bins.clone().filter(|&bin| !profile.log2[bin].is_nan() && (profile.masks[bin].is_none() || !any_unmasked));
        let values = used.map(|bin| profile.log2[bin] + single_copy_shift(profile, first.chrom));
        let (measured_bins, log2) = (values.clone().count(), median(values));
        Segment { chrom: first.chrom, start: first.start, end: last.end, bins, measured_bins, log2, call }
    }
}

/// The least copy number of a high-level amplification: 5 in a diploid tumour, and 9 in a doubled one.
pub(crate) fn amplification_threshold(baseline: u32) -> u32 {
    2 * baseline.max(2) + 1
}

/// A healthy cell's copies of a chromosome. `None` for Y, which is never called, and for X if the sex is unknown.
pub(crate) fn normal_copies(profile: &Profile, chrom: Chrom) -> Option<u32> {
    match (chrom, profile.sex.call) {
        (Chrom::Y, _) | (Chrom::X, Sex::Unknown) => None,
        // A panel corrects the autosomes alone, and off target the background of X would pass for its gains.
        (Chrom::X, _) if profile.sequencing.is_off_target() => None,
        (Chrom::X, Sex::Male) => Some(1),
        _ => Some(2),
    }
}

/// A bin's log2 ratio, with a man's X and Y against one copy, so that 0 is normal everywhere. NaN where masked.
pub fn relative_log2(profile: &Profile, bin: usize) -> f32 {
    profile.unmasked_log2(bin) + f32::from(profile.sex.call == Sex::Male && bin >= profile.grid.autosomal_bins())
}

/// What [`relative_log2`] adds on `chrom`.
pub(crate) fn single_copy_shift(profile: &Profile, chrom: Chrom) -> f32 {
    f32::from(profile.sex.call == Sex::Male && !chrom.is_autosome())
}

/// A score like t-MAD: 1.4826 times the median distance, in log2, of a bin's piece from the median bin.
/// It rests on neither the model's network nor the call.
pub(crate) fn t_mad(profile: &Profile) -> f32 {
    let View { ratio, pieces } = profile.damped();
    let centre = median(ratio.iter().copied());
    let distances = |piece: &Piece| std::iter::repeat_n((piece.ratio / centre).log2().abs(), piece.measured);
    MAD_TO_SD * median(pieces.iter().flat_map(distances))
}
