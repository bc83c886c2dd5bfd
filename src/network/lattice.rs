//! Features that show the size of a copy-number step, which separates fraction from ploidy.
//!
//! Whole copy numbers put the pieces' ratios on a lattice, one step apart. The step shows as a peak in the ratios'
//! empirical characteristic function, which is evaluated here at periods that scale with the profile's
//! [level](super::features).

use multiversion::multiversion;

use crate::genome::Grid;
use crate::numeric::{dot, exp2, sin_cos_turns, soft_log};
use crate::profile::{Piece, Profile};

/// The number of periods, which run from 0.3 to about 25 times the level, each 8% longer than the last.
const PERIODS: usize = 56;
const FIRST_PERIOD: f32 = 0.3;
const PERIODS_PER_OCTAVE: f32 = 8.6;
const HISTOGRAM: usize = 48;
pub(super) const FEATURES: usize = 6 * PERIODS + HISTOGRAM;

/// The SD of a piece's ratio that more bins would not reduce.
const DRIFT: f32 = 0.002;

/// The commonest ratio: the peak of a kernel density over the pieces.
pub(super) fn mode(profile: &Profile, pieces: &[Piece], level: f32) -> Option<f32> {
    let width = 0.25 * level + DRIFT.hypot(profile.noise_at_500_kb() / 10.0);
    let (ratios, sizes): (Vec<f32>, Vec<f32>) = pieces.iter().map(|piece| (piece.ratio, piece.measured as f32)).unzip();
    let mut weights = sizes.clone();
    let mut around = |at: f32| {
        weigh(&mut weights, &ratios, at, width);
        let mass = dot(&weights, &sizes);
        weights.iter_mut().zip(&sizes).for_each(|(weight, size)| *weight *= size);
        (mass, dot(&weights, &ratios))
    };
    let mut longest: Vec<_> = pieces.iter().collect();
    longest.sort_unstable_by_key(|piece| (std::cmp::Reverse(piece.measured), piece.bins.start));
    let (mass, sum) = longest.iter().take(24).map(|piece| around(piece.ratio)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (mass, sum) = around(sum / mass);
    Some(sum / mass)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn weigh(weights: &mut [f32], ratios: &[f32], centre: f32, width: f32) {
    // The floor keeps the weights out of the slow subnormal range.
    for (weight, ratio) in weights.iter_mut().zip(ratios) {
        *weight = exp2((-0.72 * ((ratio - centre) / width).powi(2)).max(-60.0));
    }
}

/// Appends [`FEATURES`] values.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn describe(pieces: &[Piece], grid: Grid, mode: f32, level: f32, out: &mut Vec<f32>) {
    let frequencies: [f32; PERIODS] =
        std::array::from_fn(|index| exp2(-(index as f32) / PERIODS_PER_OCTAVE) / (FIRST_PERIOD * level));
    let total = pieces.iter().map(|piece| piece.measured).sum::<usize>().max(1) as f32;
    // Two sums over the pieces. Weighted by length, they give the share of the genome on the lattice. Weighted by
    // precision, they give the evidence for it.
    let (mut length_cos, mut length_sin) = ([0.0; PERIODS], [0.0; PERIODS]);
    let (mut evidence_cos, mut evidence_sin, mut evidence_spread) = ([0.0; PERIODS], [0.0; PERIODS], [0.5; PERIODS]);
    let (mut step_cos, mut step_spread) = ([0.0; PERIODS], [0.5; PERIODS]);
    let (mut last_cos, mut last_sin, mut last_trust) = ([0.0; PERIODS], [0.0; PERIODS], [0.0; PERIODS]);
    let mut histogram = [0.0f32; HISTOGRAM];
    let mut last = (0, mode);
    for piece in pieces {
        let (offset, share, variance) =
            (piece.ratio - mode, piece.measured as f32 / total, piece.variance + DRIFT * DRIFT);
        // Drift cancels in the difference between neighbouring pieces. Only clear differences count, since equal
        // neighbours fit every period.
        let is_step = piece.bins.start <= last.0 + 8 && (piece.ratio - last.1).powi(2) > 9.0 * variance;
        let (step, size) = (f32::from(is_step), (piece.measured * grid.coarseness()) as f32);
        let weight = (size / 30.0).min(1.0).sqrt();
        for at in 0..PERIODS {
            let (sin, cos) = sin_cos_turns(offset * frequencies[at]);
            // Noise shrinks the characteristic function by exp(-2 pi² variance / period²), so that is the piece's
            // weight.
            let trust = weight * exp2((-28.48 * variance * frequencies[at] * frequencies[at]).max(-20.0));
            length_cos[at] += share * cos;
            length_sin[at] += share * sin;
            evidence_cos[at] += trust * cos;
            evidence_sin[at] += trust * sin;
            evidence_spread[at] += trust;
            let both = step * trust * last_trust[at];
            step_cos[at] += both * (cos * last_cos[at] + sin * last_sin[at]);
            step_spread[at] += both;
            (last_cos[at], last_sin[at], last_trust[at]) = (cos, sin, trust);
        }
        last = (piece.bins.end, piece.ratio);
        let place = (20.0 + 8.0 * soft_log(offset / level)).clamp(0.0, HISTOGRAM as f32 - 1.001);
        histogram[place as usize] += share * (1.0 - place.fract());
        histogram[place as usize + 1] += share * place.fract();
    }
    for at in 0..PERIODS {
        let (cos, sin) = (length_cos[at], length_sin[at]);
        let evidence = 2.0 / (evidence_spread[at] + 2.0);
        let steps = 2.0 * step_cos[at] / (step_spread[at] + 2.0);
        out.extend([2.0 * cos - 0.7, 2.0 * sin, 2.0 * (cos * cos + sin * sin).sqrt() - 0.8]);
        out.extend([evidence * evidence_cos[at] - 0.7, evidence * evidence_sin[at], steps]);
    }
    out.extend(histogram.map(|share| 4.0 * share.sqrt() - 0.3));
}
