//! One tumour's copy-number pattern, from a draw, a tissue sample or a table of segments.

use super::level::{Amount, Posterior, SAMPLES};
use super::parameters::{AMPLIFIED, NOISE_SDS, RELATIVE_ERROR, TISSUE_SPREAD, piece_drift_variance};
use crate::estimate::{Estimate, Interval, dna_share};
use crate::genome::{Grid, Projection, Sex};
use crate::numeric::{known, mean, median};
use crate::profile::{Event, EventKind, Piece, Profile, Ratios, Variant, View};
use crate::random::{log_normal, stream};
use crate::tumor::{Bulk, RealTumor};

/// What a patient's draws are tested against.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The sample that it comes from.
    pub name: String,
    /// The tumour's ploidy.
    pub ploidy: Interval,
    /// False where that is little more than the prior's.
    pub ploidy_informative: bool,
    pub(super) sex: Sex,
    pub(super) bins: PatternBins,
    /// The relative error that the source's noise gives every amount.
    pub(super) relative_error: f64,
    /// Equally likely values of the tumour's share of the source's DNA, each with its ploidy.
    pub(super) scales: Vec<(f64, f64)>,
}

/// A pattern's values on the bins of one grid. NaN where it has none.
#[derive(Clone, Debug)]
pub(super) struct PatternBins {
    grid: Grid,
    /// The tumour's part of the source's linear ratio, constant over each piece.
    pub shift: Vec<f32>,
    /// The source's linear ratio less 1, noise and all.
    pub raw: Vec<f32>,
    /// How much of its piece's noise `shift` holds: 0 for given copy numbers.
    pub gain: Vec<f32>,
}

impl Pattern {
    /// The pieces of a sample's profile, each shrunk for its noise.
    pub fn from_estimate(estimate: &Estimate) -> Pattern {
        let Estimate { profile, posterior, .. } = estimate;
        let present = posterior.draws(SAMPLES, 1).into_iter().filter(|&(fraction, _)| fraction > 0.0);
        Pattern {
            name: estimate.sample.clone(),
            ploidy: estimate.ploidy,
            ploidy_informative: estimate.ploidy_informative,
            sex: profile.sex.shown,
            bins: PatternBins::of(profile),
            relative_error: 0.0,
            scales: present.map(|(fraction, ploidy)| (dna_share(fraction, ploidy), ploidy)).collect(),
        }
    }

    /// Absolute copy numbers, which are the pattern of pure tumour DNA.
    pub fn from_copies(RealTumor { name, copies }: RealTumor) -> Pattern {
        let Bulk { copies, ploidy } = Bulk::new(copies);
        let shift: Vec<f32> = copies.iter().map(|copies| copies / ploidy - 1.0).collect();
        let (rng, ploidy) = (&mut stream(1, 0), f64::from(ploidy));
        Pattern {
            name,
            ploidy: Interval::from_quantiles(|_| ploidy),
            ploidy_informative: true,
            sex: Sex::Unknown,
            relative_error: 0.0,
            bins: PatternBins { grid: Grid::model(), raw: shift.clone(), gain: vec![0.0; shift.len()], shift },
            scales: (0..SAMPLES).map(|_| (log_normal(rng, TISSUE_SPREAD).into(), ploidy)).collect(),
        }
    }

    /// The posterior of a measured `amount` of it.
    pub(super) fn posterior(&self, amount: Amount) -> Posterior {
        let scale = median(self.scales.iter().map(|scale| scale.0 as f32));
        Posterior::new(amount, scale.into(), self.relative_error.hypot(RELATIVE_ERROR))
    }

    /// Withdraws the draw's likely germline events where this tumour has an amplicon, which explains them.
    pub(super) fn claim_amplicons(&self, Profile { grid, events, .. }: &mut Profile) {
        let duplication = EventKind::Inherited(Variant::Duplication);
        events.retain(|event| event.kind != duplication || !self.bins.on(*grid).is_amplified_at(event));
    }
}

impl PatternBins {
    /// The profile's pieces, each shrunk for its noise, and its narrow peaks.
    pub fn of(profile: &Profile) -> PatternBins {
        let View { ratio, pieces } = profile.damped();
        let centre = profile.damped_mean();
        let mut raw = relative(&ratio, centre);
        let shift_of = |piece: &Piece| mean(&known(&raw[piece.bins.clone()]));
        let error = |piece: &Piece| piece.variance + piece_drift_variance(profile);
        let (power, measured) = pieces.iter().fold((0.0, 0.0), |(power, measured), piece| {
            let excess = shift_of(piece).powi(2) - error(piece);
            (power + excess * piece.measured as f32, measured + piece.measured as f32)
        });
        let signal = (power / measured).max(0.0);
        let (mut shift, mut gain) = (vec![f32::NAN; raw.len()], vec![f32::NAN; raw.len()]);
        for piece in &pieces {
            // Wiener's factor, with the piece's own excess as the signal where it stands far out, as an amplicon does.
            let level = shift_of(piece);
            let signal = signal.max(level * level - NOISE_SDS.powi(2) * error(piece));
            let factor = signal / (signal + error(piece));
            shift[piece.bins.clone()].fill(factor * level);
            gain[piece.bins.clone()].fill(factor);
        }
        // One sample cannot tell a narrow peak from an artefact. Two samples mostly can.
        let is_peak =
            |event: &&Event| event.kind == EventKind::Focal && event.ratio - event.around > AMPLIFIED * centre;
        for event in profile.events.iter().filter(|event| event.chrom.is_autosome()).filter(is_peak) {
            let (bin, peak) = (event.bins.start, event.ratio / centre - 1.0);
            (shift[bin], raw[bin], gain[bin]) = (peak, peak, 1.0);
        }
        PatternBins { grid: profile.grid, shift, raw, gain }
    }

    /// Whether this tumour has an amplicon where a draw on the same grid has `event`.
    pub fn is_amplified_at(&self, event: &Event) -> bool {
        self.shift[event.bins.start.midpoint(event.bins.end)] > AMPLIFIED
    }

    /// The same pattern on other bins.
    pub fn on(&self, grid: Grid) -> PatternBins {
        let carry = |values: &[f32]| Projection { from: self.grid, to: grid }.apply(values);
        PatternBins { grid, shift: carry(&self.shift), raw: carry(&self.raw), gain: carry(&self.gain) }
    }
}

/// Each bin's ratio to `centre`, less 1. About the mean, that is the tumour's share of the DNA times (copies / ploidy - 1).
pub(super) fn relative(ratio: &Ratios, centre: f32) -> Vec<f32> {
    ratio.iter().map(|ratio| ratio / centre - 1.0).collect()
}
