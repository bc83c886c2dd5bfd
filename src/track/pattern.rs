//! One tumour's copy-number pattern, from a draw, a tissue sample or a table of segments.

use super::level::{SAMPLES, dna_share};
use crate::estimate::{Estimate, Interval};
use crate::genome::{Grid, Projection};
use crate::numeric::{exp2, known, mean};
use crate::profile::{Piece, Profile, Sex};
use crate::random::{log_normal, stream};
use crate::tumor::{Bulk, RealTumor};

/// The SD by which drift moves a piece's linear ratio in a typical lab.
pub(super) const PIECE_DRIFT: f32 = 0.003;
/// A shift above any inherited duplication's, which marks an amplicon.
pub(super) const AMPLIFIED: f32 = 0.6;
/// The log-normal spread of the pattern's amplitude in plasma, around that of the tissue's copy numbers.
const TISSUE_SPREAD: f32 = 0.1;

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
            sex: sure_sex(estimate),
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

    /// Withdraws the draw's likely germline events where this tumour has an amplicon, which explains them.
    pub(super) fn claim_amplicons(&self, Profile { grid, germline, .. }: &mut Profile) {
        germline.retain(|event| {
            let middle = grid.index(event.chrom, event.start.midpoint(event.end));
            !middle.is_some_and(|bin| event.ratio > 1.0 && self.bins.on(*grid).shift[bin] > AMPLIFIED)
        });
    }
}

impl PatternBins {
    fn of(profile: &Profile) -> PatternBins {
        let (mut raw, untouched) = relative(profile);
        let shift_of = |piece: &Piece| mean(&known(&raw[piece.bins.clone()]));
        let error = |piece: &Piece| profile.noise.powi(2) / piece.measured as f32 + PIECE_DRIFT.powi(2);
        let (power, measured) = profile.pieces.iter().fold((0.0, 0.0), |(power, measured), piece| {
            let excess = shift_of(piece).powi(2) - error(piece);
            (power + excess * piece.measured as f32, measured + piece.measured as f32)
        });
        let signal = (power / measured).max(0.0);
        let (mut shift, mut gain) = (vec![f32::NAN; raw.len()], vec![f32::NAN; raw.len()]);
        for piece in &profile.pieces {
            // Wiener's factor, with the piece's own excess as the signal where it stands far out, as an amplicon does.
            let level = shift_of(piece);
            let signal = signal.max(level * level - 16.0 * error(piece));
            let factor = signal / (signal + error(piece));
            shift[piece.bins.clone()].fill(factor * level);
            gain[piece.bins.clone()].fill(factor);
        }
        // The correction flattens narrow peaks, which one sample cannot tell from artefacts. Two samples mostly can.
        for (bin, &peak) in untouched.iter().enumerate() {
            if peak - raw[bin] > AMPLIFIED {
                (shift[bin], raw[bin], gain[bin]) = (peak, peak, 1.0);
            }
        }
        PatternBins { grid: profile.grid, shift, raw, gain }
    }

    /// The same pattern on other bins.
    pub fn on(&self, grid: Grid) -> PatternBins {
        let carry = |values: &[f32]| Projection { from: self.grid, to: grid }.apply(values);
        PatternBins { grid, shift: carry(&self.shift), raw: carry(&self.raw), gain: carry(&self.gain) }
    }
}

/// The sample's sex, unless it has so much tumour that a gain of X or loss of Y could have changed the call.
pub(super) fn sure_sex(estimate: &Estimate) -> Sex {
    let sex = estimate.profile.sex;
    let has_y = sex.call == Sex::Male && sex.y_share.is_some_and(|share| share > 0.0);
    let mostly_normal = estimate.dna_share() < if sex.y_share.is_some() { 0.5 } else { 0.25 };
    if has_y || mostly_normal { sex.call } else { Sex::Unknown }
}

/// Each bin's ratio to the mean, less 1. That is the tumour's share of the DNA times (copies / ploidy - 1).
/// The second list is the same with lone spikes and likely germline events left in.
pub(super) fn relative(profile: &Profile) -> (Vec<f32>, Vec<f32>) {
    let centre = mean(&known(&profile.ratio));
    profile
        .ratio
        .iter()
        .zip(&profile.log2)
        .map(|(ratio, &log2)| (ratio / centre - 1.0, exp2(log2) / centre - 1.0))
        .unzip()
}
