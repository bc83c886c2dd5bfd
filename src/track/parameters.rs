//! Every parameter of the model and of the decisions that rest on it. `docs/track.md` says where each value comes from.
//!
//! A draw is an amount of the pattern, plus counting noise, plus drift. Some of the pattern's pieces are strays, which
//! are not the tumour's and so have an amount of their own.

use crate::profile::Profile;

/// The prior median of the size of each kind of drift, waves and shapes, as an RMS in linear ratio. A capture
/// library's panel measures both kinds together.
pub(super) fn typical_drift(profile: &Profile) -> f64 {
    profile.sequencing.measured_drift().map_or(0.002, |both| f64::from(both) / std::f64::consts::SQRT_2)
}

/// The variance that both kinds of drift, at their typical size, give a piece's mean.
pub(super) fn piece_drift_variance(profile: &Profile) -> f32 {
    2.0 * typical_drift(profile).powi(2) as f32
}

/// The scale of the prior on the logarithm of a drift's size, which is Student's t with 4 degrees of freedom.
pub(super) const DRIFT_SPREAD: f64 = 0.7;
/// The distance over which a wave's correlation falls to 1/e, in bases.
pub(super) const WAVE_LENGTH: f64 = 12e6;
/// Noise reaches no further than this many SDs.
pub(super) const NOISE_SDS: f32 = 4.0;
/// The share of a draw's drift that the pattern's source is expected to have too.
pub(super) const SHARED_DRIFT: f32 = 0.85;
/// Breakpoints are placed to fit the source's white noise, so pieces hold this many times as much of it as fixed ones.
pub(super) const CHOSEN_BREAKS: f32 = 2.0;

/// The prior odds that a piece is a stray are this many bases over its length.
pub(super) const STRAY_LENGTH: usize = 500_000;
/// Pieces longer than this, in bases with data, judge the others, since inherited variants are rarely so long.
pub(super) const LONG_PIECE: usize = 10_000_000;
/// A shift above any inherited duplication's, which marks an amplicon.
pub(super) const AMPLIFIED: f32 = 0.6;
/// An amplicon this narrow, in bases, is a peak: a pile-up of artefacts looks the same.
pub(super) const PEAK_WIDTH: usize = 3_000_000;
/// Peaks move the amount by at most this many SDs, so pile-ups at worst turn 2% false calls into 5%.
pub(super) const PEAK_SDS: f64 = 0.4;

/// The prior share of a patient's other draws that hold no tumour.
pub(super) const CLEARED: f64 = 0.25;
/// The prior of the others is even in the logarithm of the DNA share plus this.
pub(super) const KNEE: f64 = 0.002;
/// The relative error of an amount that neither sample's noise explains, such as from breakpoints inside bins.
pub(super) const RELATIVE_ERROR: f64 = 0.02;
/// The log-normal spread of the pattern's amplitude in plasma, around that of the tissue's copy numbers.
pub(super) const TISSUE_SPREAD: f32 = 0.1;

/// The share of cleared draws that may be called, as for a sample taken alone.
pub(super) const FALSE_CALLS: f64 = 0.02;
/// A source's long pieces must stand this many SDs above its noise, or the lab's background is too much of the pattern.
pub(super) const SOURCE_SDS: f64 = 15.0;
/// A draw joins the pattern if it holds this many SDs of it. Its chance likeness to the pattern is then a small part.
pub(super) const POOLED_SDS: f64 = 6.0;
/// A draw holds another pattern if its waves exceed this many times the typical drift,
pub(super) const OTHER_PATTERN_DRIFTS: f64 = 2.5;
/// plus this share of what the pattern explains, which allows for subclones and the source's own noise.
pub(super) const OTHER_PATTERN_SHARE: f64 = 0.4;
/// The most patterns that a patient's draws are tested against.
pub(super) const MAX_PATTERNS: usize = 3;
