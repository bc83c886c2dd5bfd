//! A draw laid beside a pattern, bin by bin.

use std::ops::Range;

use super::parameters::{AMPLIFIED, LONG_PIECE, PEAK_WIDTH, piece_drift_variance};
use super::pattern::{Pattern, relative};
use crate::numeric::{dot, mean};
use crate::profile::Profile;

/// The bins that a draw and a pattern share.
#[derive(Debug)]
pub(super) struct Pairing<'p> {
    /// The draw.
    pub profile: &'p Profile,
    /// Their indices in its grid.
    pub bins: Vec<usize>,
    /// Its ratio to its mean, less 1.
    pub draw: Vec<f32>,
    /// The pattern's shift.
    pub shift: Vec<f32>,
    /// The ratio that the pattern was made from.
    raw: Vec<f32>,
    pub pieces: Vec<Stretch>,
}

/// One of the pattern's pieces, on the shared bins.
#[derive(Debug)]
pub(super) struct Stretch {
    /// Its places in the [`Pairing`].
    pub bins: Range<usize>,
    /// How much of the source's noise its shift holds.
    pub gain: f32,
}

impl<'p> Pairing<'p> {
    /// Pairs the bins that both have.
    pub fn new(pattern: &Pattern, profile: &'p Profile) -> Self {
        let (grid, pattern) = (profile.grid, pattern.bins.on(profile.grid));
        // A little of an amplicon looks like a spike or a germline duplication.
        let draw = relative(&profile.ratios_keeping(|event| pattern.is_amplified_at(event)), profile.damped_mean());
        let shared = |&bin: &usize| (draw[bin] + pattern.shift[bin] + pattern.raw[bin]).is_finite();
        let bins: Vec<usize> = (0..grid.autosomal_bins()).filter(shared).collect();
        let alike = |&a: &usize, &b: &usize| {
            (pattern.shift[a] - pattern.shift[b]).abs() < 1e-6 && grid.bin(a).chrom == grid.bin(b).chrom
        };
        let mut end = 0;
        let piece = |run: &[usize]| {
            end += run.len();
            Stretch { bins: end - run.len()..end, gain: pattern.gain[run[0]] }
        };
        let pick = |values: &[f32]| bins.iter().map(|&bin| values[bin]).collect();
        let pieces = bins.chunk_by(alike).map(piece).collect();
        Pairing { profile, draw: pick(&draw), shift: pick(&pattern.shift), raw: pick(&pattern.raw), pieces, bins }
    }

    /// Its bases with data.
    pub fn length(&self, piece: &Stretch) -> usize {
        piece.bins.len() * self.profile.grid.bin_size() as usize
    }

    /// Whether it is too long to be inherited.
    pub fn is_long(&self, piece: &Stretch) -> bool {
        self.length(piece) > LONG_PIECE
    }

    /// Whether it is a narrow amplicon, or a pile-up of artefacts, which looks the same and may straddle two bins.
    pub fn is_peak(&self, piece: &Stretch) -> bool {
        self.shift[piece.bins.start] > AMPLIFIED && (piece.bins.len() <= 2 || self.length(piece) <= PEAK_WIDTH)
    }

    /// The variance of the draw's mean over it, with typical drift.
    pub fn variance_of(&self, piece: &Stretch) -> f32 {
        let weight: f32 = self.bins[piece.bins.clone()].iter().map(|&bin| self.profile.weights[bin]).sum();
        weight.recip() + piece_drift_variance(self.profile)
    }

    /// The share of the bin-to-bin variance of `draw` that the pattern's source has too, as samples of one lab do.
    pub fn shared_white(&self, draw: &[f32]) -> f32 {
        let deviations = |values: &[f32]| {
            let mut deviations = values.to_vec();
            for piece in &self.pieces {
                let level = mean(&values[piece.bins.clone()]);
                deviations[piece.bins.clone()].iter_mut().for_each(|value| *value -= level);
            }
            deviations
        };
        let draw = deviations(draw);
        (dot(&draw, &deviations(&self.raw)) / dot(&draw, &draw).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// Whether the draw is the pattern's source over again.
    pub fn is_copy(&self) -> bool {
        let same = self.draw.iter().zip(&self.raw).filter(|(draw, raw)| (*draw - *raw).abs() < 1e-6);
        2 * same.count() > self.bins.len()
    }
}
