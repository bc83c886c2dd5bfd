//! Finds the narrow events that the pieces smooth over, by circular binary segmentation of each piece's detail.

use std::ops::Range;

use super::{Detail, Measurement, Profile};
use crate::genome::{Bin, common_variant_bases};

/// A window is an event if it stands this many SDs from its piece. Noise gives that once in some tens of genomes.
pub const FOCAL_SDS: f32 = 5.0;
/// The widest window, in bases. The pieces show wider events.
const WIDEST: u32 = 2_500_000;
/// The relative SD that the background leaves in a window of 1 Mb or less, however many reads it has.
const LOCAL_DRIFT: f32 = 0.025;

/// Some bins of a [`Detail`] at one level.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    /// Its indices in the detail.
    pub bins: Range<usize>,
    /// Where it lies.
    pub place: Bin,
    /// Its linear ratio.
    pub ratio: f32,
    /// That ratio's SD.
    pub sd: f32,
    /// The index of the profile's piece that it is part of.
    pub piece: usize,
    /// Whether it stands out from that piece.
    pub is_focal: bool,
}

/// The SD of the mean of bins with this total `weight` and `width` in bases, about a true ratio of `level`.
pub fn level_sd(level: f32, weight: f32, width: u32) -> f32 {
    // Counting noise grows with the root of the level, and a background's errors with the level itself.
    let counting = level.max(0.3) * level.max(1.0).sqrt() / weight;
    (counting + (LOCAL_DRIFT * level).powi(2) * (1e6 / width as f32).min(1.0)).sqrt()
}

impl Stretch {
    /// Whether it is focal, and a common inherited variant, or what the matched normal has there, would move it this
    /// far from `level`.
    pub fn may_be_inherited(&self, profile: &Profile, level: f32) -> bool {
        // Some common duplications have several extra copies.
        let (shift, most) = (self.ratio / level - 1.0, if self.ratio > level { 3.0 } else { 1.0 });
        let covered =
            || common_variant_bases(profile.grid.build(), self.place, shift > 0.0) as f32 / self.place.width() as f32;
        let in_normal = profile.narrow_in_normal.iter().map(|&(place, own)| own * place.overlap(self.place) as f32);
        let in_normal = || in_normal.sum::<f32>() / self.place.width() as f32 * shift.signum();
        self.is_focal && (most * covered() > 0.7 * shift.abs() || in_normal() > 0.5 * shift.abs())
    }
}

impl Detail {
    /// Every bin, in stretches of one level.
    pub(crate) fn stretches(&self, profile: &Profile) -> Vec<Stretch> {
        let piece_of = |bin: &Measurement| {
            let index = profile.grid.index(bin.place.chrom, bin.place.start.midpoint(bin.place.end));
            index.and_then(|index| profile.piece_near(index)).expect("a measurement has a piece near it")
        };
        let pieces: Vec<usize> = self.0.iter().map(piece_of).collect();
        let (mut stretches, mut start) = (Vec::new(), 0);
        for run in pieces.chunk_by(|a, b| a == b) {
            let (bins, piece) = (start..start + run.len(), run[0]);
            start = bins.end;
            self.split(bins, piece, profile.pieces[piece].ratio, false, &mut stretches);
        }
        stretches
    }

    fn split(&self, bins: Range<usize>, piece: usize, level: f32, is_focal: bool, found: &mut Vec<Stretch>) {
        if bins.is_empty() {
            return;
        }
        let place = Bin { end: self.0[bins.end - 1].place.end, ..self.0[bins.start].place };
        let Some(window) = self.furthest_window(bins.clone(), level).filter(|window| *window != bins || !is_focal)
        else {
            // A short stretch takes its own mean, since a neighbouring amplicon may have raised its piece's.
            let (own, weight) = self.mean(bins.clone());
            let ratio = if place.width() <= 2 * WIDEST { own } else { level };
            return found.push(Stretch {
                sd: level_sd(ratio, weight, place.width()),
                bins,
                place,
                ratio,
                piece,
                is_focal,
            });
        };
        for (part, is_window) in
            [(bins.start..window.start, false), (window.clone(), true), (window.end..bins.end, false)]
        {
            let is_own = is_window || is_focal;
            self.split(part.clone(), piece, if is_own { self.mean(part).0 } else { level }, is_own, found);
        }
    }

    /// The weighted mean of some bins, and their weight.
    pub(crate) fn mean(&self, bins: Range<usize>) -> (f32, f32) {
        let (sum, weight) = self.0[bins]
            .iter()
            .fold((0.0, 0.0), |(sum, weight), bin| (sum + bin.weight * bin.ratio, weight + bin.weight));
        (sum / weight, weight)
    }

    /// The window that stands furthest from `level`, if any stands far enough.
    fn furthest_window(&self, bins: Range<usize>, level: f32) -> Option<Range<usize>> {
        let counting = level_sd(level, 1.0, u32::MAX).powi(2);
        let (mut best, mut furthest) = (0.0, None);
        // Only a bin over one SD from the level can start a window, which rules out most starts at once.
        for first in bins.clone().filter(|&at| (self.0[at].ratio - level).powi(2) * self.0[at].weight > counting) {
            let (start, mut sum, mut weight) = (self.0[first].place.start, 0.0, 0.0);
            for (last, bin) in (first..).zip(&self.0[first..bins.end]) {
                let width = bin.place.end - start;
                if width > WIDEST && last > first {
                    break;
                }
                (sum, weight) = (sum + bin.weight * (bin.ratio - level), weight + bin.weight);
                // Ranked by counting noise alone, which places the ends best.
                let score = sum * sum / (weight * counting);
                if score > FOCAL_SDS.powi(2).max(best)
                    && (sum / weight).abs() > FOCAL_SDS * level_sd(level, weight, width)
                {
                    (best, furthest) = (score, Some(first..last + 1));
                }
            }
        }
        furthest
    }
}
