//! The parts that copy numbers are given to: the profile's pieces, split at the focal events that are the tumour's.

use super::Solution;
use crate::genome::Gene;
use crate::profile::{Detail, Piece, Profile, Stretch};

/// A focal rise by this share is more than an inherited duplication makes.
const AMPLICON_RISE: f32 = 0.75;
/// With a step of this size, most focal changes are the tumour's. With less, most are the donor's or the lab's.
pub const LARGE_STEP: f64 = 0.08;

pub(super) fn parts(profile: &Profile, solution: &Solution) -> Vec<Piece> {
    let (grid, detail) = (profile.grid, Detail::of(profile, None));
    let is_tumors = |stretch: &Stretch| {
        let level = profile.pieces[stretch.piece].ratio;
        let bin = grid.index(stretch.place.chrom, stretch.place.start).unwrap_or_default();
        let is_plain = (bin..bin + stretch.bins.len()).any(|bin| profile.masks[bin].is_none());
        let holds_gene = || {
            Gene::shipped()
                .iter()
                .filter_map(|gene| gene.place(grid.build()))
                .any(|gene| gene.overlap(stretch.place) > 0)
        };
        let is_large = solution.step() >= LARGE_STEP || stretch.ratio - level > AMPLICON_RISE * level.max(1.0);
        stretch.is_focal
            && (is_plain && is_large || (is_large || stretch.ratio > level) && holds_gene())
            && !stretch.may_be_inherited(profile, level)
    };
    let stretches = detail.stretches(profile);
    let mut parts = Vec::with_capacity(profile.pieces.len());
    for of_piece in stretches.chunk_by(|a, b| a.piece == b.piece) {
        let piece = &profile.pieces[of_piece[0].piece];
        if profile.other_cause_at(piece.bins.start).is_some() {
            continue;
        }
        let rest = |bins: std::ops::Range<usize>| {
            let measured: Vec<usize> = bins.filter(|&bin| profile.weights[bin] > 0.0).collect();
            (!measured.is_empty()).then(|| Piece::over(measured.into_iter(), piece.ratio, &profile.weights))
        };
        let mut from = piece.bins.start;
        for Stretch { place, ratio, sd, bins, .. } in of_piece.iter().filter(|stretch| is_tumors(stretch)) {
            let [first, last] =
                [place.start, place.end - 1].map(|at| grid.index(place.chrom, at).expect("it is on the grid"));
            parts.extend(rest(from..first.min(piece.bins.end)));
            parts.push(Piece {
                bins: first..last + 1,
                measured: bins.len(),
                ratio: *ratio,
                variance: sd * sd / ratio.max(0.3),
            });
            from = from.max(last + 1);
        }
        parts.extend(rest(from..piece.bins.end));
    }
    parts
}
