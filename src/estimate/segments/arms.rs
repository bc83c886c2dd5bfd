//! A call for each chromosome arm.

use serde::Serialize;

use super::{CopyCall, Direction, Segment};
use crate::genome::Chrom;
use crate::profile::Profile;

/// An arm with fewer measured bases than this gets no call, as the short arms of 13-15, 21 and 22 do not.
const MIN_BASES: usize = 10_000_000;

/// What most of an arm shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Arm {
    /// Its name, such as `8q`.
    pub arm: String,
    /// A gain or a loss if that covers over half of its measured bins.
    pub direction: Direction,
    /// The median copy number of its bins.
    pub copies: u32,
    /// The share of its bins that are gained.
    pub gained: f64,
    /// The share that are lost.
    pub lost: f64,
    /// The mean confidence of its bins' calls.
    pub confidence: Option<f64>,
}

pub(super) fn arms(profile: &Profile, segments: &[Segment]) -> Vec<Arm> {
    let (grid, mut arms) = (profile.grid, Vec::new());
    for on_chrom in segments.chunk_by(|a, b| a.chrom == b.chrom) {
        let chrom = on_chrom[0].chrom;
        let long_arm = grid.long_arm(chrom);
        for (letter, is_long) in [('p', false), ('q', true)] {
            let calls_in = |segment: &Segment| {
                let bins =
                    segment.bins.clone().filter(|&bin| (bin >= long_arm) == is_long && profile.masks[bin].is_none());
                segment.call.into_iter().cycle().take(bins.count())
            };
            let calls: Vec<CopyCall> = on_chrom.iter().flat_map(calls_in).collect();
            if calls.len() * grid.bin_size() as usize >= MIN_BASES {
                arms.push(summarise(chrom, letter, calls));
            }
        }
    }
    arms
}

fn summarise(chrom: Chrom, letter: char, mut calls: Vec<CopyCall>) -> Arm {
    calls.sort_by_key(|call| call.copies);
    let bins = calls.len() as f64;
    let share = |direction| calls.iter().filter(|call| call.direction == direction).count() as f64 / bins;
    let (gained, lost) = (share(Direction::Gain), share(Direction::Loss));
    // The median bin is altered just when over half are. At exactly half, take the middle bin that is not.
    let middle = calls[if gained > 0.5 || lost >= 0.5 { calls.len() / 2 } else { (calls.len() - 1) / 2 }];
    let confidence = calls.iter().map(|call| call.confidence).sum::<Option<f64>>().map(|total| total / bins);
    Arm {
        arm: format!("{chrom}{letter}"),
        direction: middle.direction,
        copies: middle.copies,
        gained,
        lost,
        confidence,
    }
}
