//! The stretches of constant level that copy numbers are given to.

use std::f32::consts::LN_2;
use std::ops::Range;

use super::normal_copies;
use crate::genome::{Chrom, centromere};
use crate::profile::{Piece, Profile, despike, partition};

/// Where X shares its sequence with Y, in either build: the first pseudoautosomal region and the
/// X-transposed region. Their coverage follows the donor's sex and the aligner's settings.
const SHARED_WITH_Y: [Range<u32>; 2] = [0..2_800_000, 88_000_000..93_500_000];
/// A lone bin this far above its neighbours, as a linear ratio, is more than an inherited duplication.
const FOCAL_RISE: f32 = 0.75;
/// It must also be this many SDs above them.
const FOCAL_SDS: f32 = 8.0;

/// The profile's pieces, those of X if the sex is known, and the focal amplifications that it smoothed away.
pub(super) fn stretches(profile: &Profile) -> Vec<Piece> {
    let (mut smooth, mut pieces) = (profile.ratio.clone(), profile.pieces.clone());
    if normal_copies(profile, Chrom::X).is_some() {
        pieces.extend(partition_x(profile, &mut smooth));
    }
    let rise = FOCAL_RISE.max(FOCAL_SDS * profile.noise);
    let is_focal = |bin: usize| profile.log2[bin].exp2() - smooth[bin] > rise * smooth[bin].max(1.0);
    let mut stretches = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let measured: Vec<_> =
            piece.bins.filter(|&bin| !smooth[bin].is_nan()).map(|bin| (bin, is_focal(bin))).collect();
        stretches.extend(measured.chunk_by(|a, b| a.1 == b.1).map(|run| Piece {
            bins: run[0].0..run[run.len() - 1].0 + 1,
            measured: run.len(),
            ratio: match run[0].1 {
                true => run.iter().map(|&(bin, _)| profile.log2[bin].exp2()).sum::<f32>() / run.len() as f32,
                false => piece.ratio,
            },
        }));
    }
    stretches
}

/// Splits X as the autosomes were split, and fills in its part of `smooth`.
fn partition_x(profile: &Profile, smooth: &mut [f32]) -> Vec<Piece> {
    let grid = profile.grid;
    let usable = |&index: &usize| {
        let bin = grid.bin(index);
        !profile.log2[index].is_nan() && SHARED_WITH_Y.iter().all(|part| bin.end <= part.start || part.end <= bin.start)
    };
    let bins: Vec<usize> = grid.range(Chrom::X).filter(usable).collect();
    let mut values: Vec<f32> = bins.iter().map(|&bin| profile.log2[bin]).collect();
    // X has no mask of unstable bins and, in a man, half the reads.
    let noise = crate::numeric::neighbour_noise(&values).max(profile.noise / LN_2);
    despike(&mut values, noise, grid);
    bins.iter().zip(&values).for_each(|(&bin, value)| smooth[bin] = value.exp2());

    let long_arm = centromere(grid.build(), Chrom::X);
    let split = bins.partition_point(|&bin| grid.bin(bin).start < long_arm);
    let arms: Vec<_> = [0..split, split..bins.len()].into_iter().filter(|arm| !arm.is_empty()).collect();
    let piece = |part: Range<usize>| Piece {
        bins: bins[part.start]..bins[part.end - 1] + 1,
        measured: part.len(),
        ratio: bins[part.clone()].iter().map(|&bin| smooth[bin]).sum::<f32>() / part.len() as f32,
    };
    partition(&values, &arms, noise).into_iter().map(piece).collect()
}
