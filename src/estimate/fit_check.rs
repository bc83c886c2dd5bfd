//! Whether a sample is the kind of data that the model was trained on.
//!
//! A network gives a confident answer even to input unlike any that it was trained on. So each check looks for
//! something that no tumour can cause.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::signature::Signature;
use super::undeclared::{has_capture_noise, is_enriched};
use crate::genome::{Build, Tracks};
use crate::input::{Coverage, Unit};
use crate::network::Model;
use crate::numeric::median;
use crate::profile::{EventKind, Mask, Profile};

/// Counting both mates doubles the Poisson variance, and unmarked duplicates can double it again.
const COUNTING_VARIANCE: f32 = 4.0;
/// No training lab has this much bin-to-bin noise beyond counting, even without its own templates.
const MAX_EXCESS_NOISE: f32 = 0.1;
/// The multiples of the Poisson variance that counting alone gives: 1, or 2 where both mates are counted. Each has a
/// margin below and above for 500 kb bins. The margins widen with the bins, since fewer bins measure a variance less
/// well.
const PLAIN_DISPERSIONS: [(f32, Range<f32>); 2] = [(1.0, -1.0..0.2), (2.0, -0.2..0.3)];
/// The counting noise of five billion fragments, in 500 kb bins.
const LEAST_NOISE: f32 = 0.001;
/// A match to a build's signature that chance reaches less than once in a thousand samples.
const CHANCE_MATCH: f32 = 25.0;

/// A way in which a sample is unlike shallow whole-genome sequencing of plasma.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Misfit {
    /// More noise than the shallowest training samples.
    Noisy,
    /// Less noise than any sequencing has.
    Noiseless,
    /// Far more noise than its number of reads explains.
    Overdispersed,
    /// Many lone bins far from their neighbours.
    Spiky,
    /// A GC bias or background stronger than any in training.
    Biased,
    /// More changes of level than any training tumour has.
    Wavy,
    /// Reads where the reference has no sequence, or variation unrelated to the sequence.
    Scrambled,
    /// Over half of the genome has next to no reads.
    Partial,
    /// Its reads pile up as a capture library's do, in bins too wide to leave the baits out of.
    Enriched,
    /// It passes for tumour, but has the noise and the waves of a capture library.
    LikeCapture,
    /// It is off-target coverage with no control, and shows no more than its background might.
    OffTarget,
    /// It is off-target coverage and the model is for whole genomes, or the reverse.
    OtherModel,
    /// It follows the other build's sequence better than its own.
    WrongBuild(Build),
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Misfit::Noisy => "the profile is noisier than any the model was trained on: a failed library, or capture data, which needs --targets",
            Misfit::Noiseless => "the values have no counting noise: segment means, smoothed values or a reference track, and not a sample's bins",
            Misfit::Overdispersed => "bins vary far more than their read counts explain: a failed library, or capture data, which needs --targets",
            Misfit::Spiky => "many single bins stand far from their neighbours: a failed library, or capture data, which needs --targets",
            Misfit::Biased => "the GC bias is stronger than any the model was trained on: a failed library, or capture data, which needs --targets",
            Misfit::Wavy => "coverage changes level more often than in any tumour the model was trained on: a failed or amplified library",
            Misfit::Scrambled => "the bins do not follow the genome's sequence: they are out of order, or of another build",
            Misfit::Partial => "over half of the genome has next to no reads: the file was cut to regions, or is capture data",
            Misfit::OffTarget => "these are a capture library's off-target reads, whose background can pass for this much tumour: give a --panel of libraries with the same --targets",
            Misfit::Enriched => "the reads pile up as a capture panel's or an exome's do: give the reads themselves, with their own --targets",
            Misfit::LikeCapture => "it has the short waves or the noise of a capture library, which can pass for this much tumour: if it is one, give --targets, and if not, give a --panel or raw counts",
            Misfit::OtherModel => "one model cannot serve both whole genomes and capture libraries: leave out --model, or train one for this kind",
            Misfit::WrongBuild(build) => return write!(f, "coverage follows the sequence of {build}: the file or --genome gives the wrong build"),
        })
    }
}

/// The measures of a profile that training sets limits on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FitStatistics {
    /// The SD of the linear ratio in 500 kb bins.
    pub noise: f32,
    /// The RMS of the log2 background.
    pub background: f32,
    /// The share of bins that are lone spikes.
    pub spike_share: f32,
    /// Constant stretches per measured 500 kb.
    pub piece_share: f32,
}

impl FitStatistics {
    /// Measures a profile.
    pub fn of(profile: &Profile) -> FitStatistics {
        let pieces = profile.autosomal_pieces();
        let measured = pieces.iter().map(|piece| piece.measured).sum::<usize>() * profile.grid.coarseness();
        FitStatistics {
            noise: profile.noise_at_500_kb(),
            background: profile.background_rms(),
            spike_share: profile.spike_share(),
            piece_share: pieces.len() as f32 / measured as f32,
        }
    }
}

pub(super) fn check(coverage: &Coverage, profile: &Profile, signature: &Signature, model: &Model) -> Vec<Misfit> {
    let (limits, is_capture) = (&model.calibration, profile.sequencing.is_off_target());
    if is_capture != model.network.architecture.capture {
        return vec![Misfit::OtherModel];
    }
    let (own, other) = (coverage.grid.build(), coverage.grid.build().other());
    let [own_match, other_match] = signature.matches(coverage, profile, [own, other]);
    if other_match > 1.3 * own_match + CHANCE_MATCH {
        return vec![Misfit::WrongBuild(other)];
    }
    let measured = FitStatistics::of(profile);
    let poisson = poisson_variance(coverage, profile);
    let excess = (profile.noise.powi(2) - COUNTING_VARIANCE * poisson).max(0.0).sqrt();
    // In a real sample, variance beyond counting follows GC or the plasma background. In shuffled bins it does not.
    let (dispersion, doubt) = (profile.noise.powi(2) / poisson, (profile.grid.coarseness() as f32).sqrt());
    let plain =
        PLAIN_DISPERSIONS.iter().any(|(multiple, margins)| margins.contains(&((dispersion - multiple) / doubt)));
    let unexplained = own_match < CHANCE_MATCH && !plain && is_featureless(profile);
    let findings = [
        (is_enriched(profile), Misfit::Enriched),
        (measured.noise > limits.max_noise || profile.autosomal_pieces().is_empty(), Misfit::Noisy),
        (measured.noise < LEAST_NOISE && !profile.autosomal_pieces().is_empty(), Misfit::Noiseless),
        (is_mostly_empty(profile), Misfit::Partial),
        (excess > MAX_EXCESS_NOISE && !is_capture, Misfit::Overdispersed),
        (measured.spike_share > limits.max_spike_share, Misfit::Spiky),
        (measured.background > limits.max_background, Misfit::Biased),
        (measured.piece_share > limits.max_piece_share, Misfit::Wavy),
        (fills_gaps(coverage) || (unexplained && excess <= MAX_EXCESS_NOISE), Misfit::Scrambled),
    ];
    findings.into_iter().filter_map(|(found, misfit)| found.then_some(misfit)).collect()
}

/// Whether a sample that would be detected may be a capture library that nothing marks as one.
pub(super) fn is_like_capture(coverage: &Coverage, profile: &Profile) -> bool {
    let counting = COUNTING_VARIANCE * poisson_variance(coverage, profile);
    !profile.sequencing.is_off_target() && has_capture_noise(profile, if counting.is_finite() { counting } else { 0.0 })
}

/// The variance of a bin's ratio if reads were independent. Unbounded if the input is not counts.
fn poisson_variance(coverage: &Coverage, profile: &Profile) -> f32 {
    if coverage.unit != Unit::Count {
        return f32::INFINITY;
    }
    let measured = coverage.values[..coverage.grid.autosomal_bins()]
        .iter()
        .zip(&profile.weights)
        .filter(|(_, weight)| **weight > 0.0);
    let (inverses, bins) = measured.fold((0.0, 0.0), |(sum, bins), (count, _)| (sum + count.recip(), bins + 1.0));
    inverses / bins
}

/// Whether there are dropouts, and they leave under half of the mappable bins.
fn is_mostly_empty(profile: &Profile) -> bool {
    let bins = 0..profile.grid.autosomal_bins();
    let mappable = bins.clone().filter(|&bin| matches!(profile.masks[bin], None | Some(Mask::NoData))).count();
    profile.other_causes().any(|event| event.kind == EventKind::Dropout)
        && 2 * bins.filter(|&bin| profile.weights[bin] > 0.0).count() < mappable
}

/// Whether the pieces differ little more than white noise would make them, as after shuffling.
fn is_featureless(profile: &Profile) -> bool {
    median(profile.autosomal_pieces().iter().map(|piece| piece.ratio.ln().powi(2) / piece.variance)) < 4.0
}

/// Whether most bins with no reference sequence have ordinary counts.
fn fills_gaps(coverage: &Coverage) -> bool {
    let (grid, tracks) = (coverage.grid, Tracks::of(coverage.grid.build()));
    let values = &coverage.values[..grid.autosomal_bins()];
    let in_gaps = values
        .iter()
        .zip(grid.finest_parts())
        .filter(|(_, parts)| tracks.gc[parts.clone()].iter().all(|&gc| gc == 0.0));
    let in_gaps: Vec<f32> = in_gaps.map(|(&value, _)| if value.is_nan() { 0.0 } else { value }).collect();
    let in_gap = median(in_gaps.iter().copied());
    coverage.unit != Unit::Log2Ratio
        && in_gaps.len() >= 5
        && in_gap > 0.0
        && in_gap > 0.3 * median(values.iter().copied())
}
