//! The one fraction and ploidy that copy numbers are counted with.

use serde::Serialize;

use crate::estimate::Estimate;
use crate::genome::Chrom;
use crate::profile::{Piece, Profile};

/// The ploidies that are tried.
const PLOIDIES: usize = 48;
/// The fit uses this many of the longest pieces.
const FITTED_PIECES: usize = 80;
/// A genome's pieces count as this many independent ones: neighbours share their errors.
const INDEPENDENT_PIECES: f64 = 20.0;
/// The share of a genome that is taken to lie between whole numbers.
const SUBCLONAL: f64 = 0.2;
/// The SD, in copies, of the rest about theirs.
const CLONAL_SD: f64 = 0.08;
/// Breakpoints are put where they make a piece stand out most, which adds to the variance of its mean.
const SELECTION_FACTOR: f64 = 1.3;
/// The relative SD that the background fit leaves, which does not average away.
const DRIFT: f64 = 0.004;
/// The same on X, which takes no part in that fit and has no mask of unstable bins.
const X_DRIFT: f64 = 0.03;

/// The sample's fraction, and the ploidy that goes with it.
///
/// That is not the ploidy's median, which can belong to another peak of the posterior than the fraction's does. The
/// pieces would then miss every whole copy number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Solution {
    /// The tumour fraction.
    pub tumor_fraction: f64,
    /// The ploidy.
    pub ploidy: f64,
    /// The autosomes' mean linear ratio, which is the level of `ploidy` copies.
    #[serde(skip)]
    mean_ratio: f64,
}

impl Solution {
    /// The ploidy with the best product of its probability at that fraction and the fit to whole numbers, unless it is
    /// given.
    pub(super) fn choose(estimate: &Estimate) -> Solution {
        let profile = &estimate.profile;
        let pieces = profile.tumor_pieces();
        let weighted = |piece: &Piece| f64::from(piece.ratio) * piece.measured as f64;
        let bins = pieces.iter().map(|piece| piece.measured).sum::<usize>() as f64;
        let mean_ratio = pieces.iter().map(weighted).sum::<f64>() / bins;

        let mut longest: Vec<&Piece> = pieces.iter().collect();
        longest.sort_by_key(|piece| std::cmp::Reverse(piece.measured));
        let level = |piece: &&Piece| Level {
            ratio: piece.ratio.into(),
            variance: ratio_variance(profile, piece),
            weight: INDEPENDENT_PIECES * piece.measured as f64 / bins,
        };
        let levels: Vec<Level> = longest.iter().take(FITTED_PIECES).map(level).collect();

        let medians =
            Solution { tumor_fraction: estimate.tumor_fraction.median, ploidy: estimate.ploidy.median, mean_ratio };
        if estimate.choice.ploidy.is_some() {
            return medians;
        }
        // A chosen peak keeps its own ploidy, to within half a copy.
        let allowed = |ploidy: &f64| match estimate.choice.solution {
            Some(_) => (ploidy - medians.ploidy).abs() <= 0.5,
            None => estimate.ploidy.contains(*ploidy),
        };
        let slice = estimate.posterior.slice_at(medians.tumor_fraction);
        let ploidies = (0..PLOIDIES).map(|index| slice.quantile((index as f64 + 0.5) / PLOIDIES as f64));
        let score = |ploidy: f64| {
            let (solution, mass) =
                (Solution { ploidy, ..medians }, slice.cdf(ploidy + 0.03) - slice.cdf(ploidy - 0.03));
            (mass.ln() + solution.fit(&levels), solution)
        };
        let best = ploidies
            .map(|ploidy| (1000.0 * ploidy).round() / 1000.0)
            .filter(allowed)
            .map(score)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(medians, |best| best.1)
    }

    /// The same profile under another fraction and ploidy.
    pub(crate) fn moved_to(self, tumor_fraction: f64, ploidy: f64) -> Solution {
        Solution { tumor_fraction, ploidy, ..self }
    }

    /// The linear ratio that one copy in the tumour adds.
    pub fn step(&self) -> f64 {
        let fraction = self.tumor_fraction;
        self.mean_ratio * fraction / (fraction * self.ploidy + 2.0 * (1.0 - fraction))
    }

    /// The linear ratio where the tumour has `copies`, and healthy cells `normal`.
    pub fn ratio(&self, copies: f64, normal: u32) -> f64 {
        self.step() * (copies + f64::from(normal) * (1.0 / self.tumor_fraction - 1.0))
    }

    /// The inverse of [`Solution::ratio`]: unrounded, and negative where noise makes it so.
    pub fn copies(&self, ratio: f64, normal: u32) -> f64 {
        (ratio - self.ratio(0.0, normal)) / self.step()
    }

    /// The log likelihood ratio of the levels lying on whole copy numbers, against lying anywhere.
    /// As a ratio it does not favour a smaller step, whose whole numbers are closer together.
    fn fit(&self, levels: &[Level]) -> f64 {
        let (step, zero) = (self.step(), self.ratio(0.0, 2));
        let fit = |level: &Level| {
            let copies = (level.ratio - zero) / step;
            let variance = level.variance / (step * step) + CLONAL_SD.powi(2);
            // A long piece with no copies at all is lethal, so 1 is the least that fits.
            let miss = (copies - copies.round().max(1.0)).abs();
            let near = |miss: f64| (-0.5 * miss * miss / variance).exp();
            let scale = (std::f64::consts::TAU * variance).sqrt();
            let density = match (copies < 1.0, variance < 0.2) {
                (true, _) => near(miss) / scale,
                (false, true) => (near(miss) + near(1.0 - miss)) / scale,
                // Normal densities this wide, one on each whole number, add up to a flat one.
                (false, false) => 1.0,
            };
            level.weight * (SUBCLONAL + (1.0 - SUBCLONAL) * density).ln()
        };
        levels.iter().map(fit).sum()
    }
}

struct Level {
    ratio: f64,
    variance: f64,
    weight: f64,
}

/// The variance of a piece's ratio about its true level.
pub(super) fn ratio_variance(profile: &Profile, piece: &Piece) -> f64 {
    let counting = SELECTION_FACTOR * f64::from(piece.variance * piece.ratio.max(0.3));
    let on_x = profile.grid.range(Chrom::X).contains(&piece.bins.start);
    let drift = f64::from(profile.sequencing.drift()).max(if on_x { X_DRIFT } else { DRIFT });
    counting + (drift * f64::from(piece.ratio)).powi(2)
}
