//! The donor's sex, from X and Y. Neither enters the tumour fraction.

use serde::Serialize;

use super::{Mask, Profile};
use crate::genome::{Build, Chrom, Mapping, Sex};
use crate::input::{Coverage, Unit};
use crate::numeric::{mean, median};

/// Y is read where it is this mappable. Elsewhere a woman's reads from X and from repeats land on it.
const UNIQUE_Y: f32 = 0.7;
/// A woman's Y, with a male fetus, stays under this many copies.
const MOST_Y_IN_A_WOMAN: f32 = 0.5;
/// A healthy man's Y reads as at least this many copies, after filters and the loss of Y from ageing blood.
const LEAST_Y_IN_A_MAN: f32 = 0.35;
/// Stray reads, in copies of Y.
const STRAY_Y: f32 = 0.03;
/// X's level is known to this many copies.
const X_MARGIN: f32 = 0.35;
/// A man's tumour has at most this many copies of X for two of an autosome.
const MOST_X_IN_A_TUMOR: f32 = 4.0;
/// In a table of ratios, X or Y above this many copies may have been scaled to the donor's own sex.
const RESCALED: f32 = 1.4;

/// The call and what it rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SexEvidence {
    /// The sex that was given, or else the one shown.
    pub call: Sex,
    /// The sex that X and Y show.
    pub shown: Sex,
    /// X's median log2 ratio, if the input has X.
    pub x_log2: Option<f32>,
    /// Y's share of all reads, if the input counts Y.
    pub y_share: Option<f32>,
    /// The same without the bins within 100 kb of its centromere, as ichorCNA defines it.
    #[serde(skip)]
    pub y_arms_share: Option<f32>,
    /// The copies of Y's unique part, if the input measures it.
    #[serde(skip)]
    y_copies: Option<f32>,
    /// Whether a pipeline may have put a man's X at the autosomes' level.
    #[serde(skip)]
    may_be_rescaled: bool,
}

impl SexEvidence {
    /// The evidence, read as if the sample held no tumour.
    pub(super) fn measure(coverage: &Coverage, log2: &[f32], masks: &[Option<Mask>]) -> SexEvidence {
        let (grid, values) = (coverage.grid, &coverage.values);
        let unmasked = |bin: &usize| masks[*bin].is_none();
        let x_log2 = median(grid.range(Chrom::X).filter(unmasked).map(|bin| log2[bin]));
        if x_log2.is_nan() {
            return SexEvidence::default();
        }
        let linear = |bin: usize| if coverage.unit == Unit::Log2Ratio { values[bin].exp2() } else { values[bin] };
        let mappability = &Mapping::of(grid.build()).mappability;
        let parts = grid.finest_parts().enumerate().skip(grid.range(Chrom::Y).start);
        let unique =
            parts.filter(|(_, parts)| mean(&mappability[parts.clone()]) > UNIQUE_Y).map(|(bin, _)| linear(bin));
        let y_copies = 2.0 * median(unique) / median((0..grid.autosomal_bins()).filter(unmasked).map(linear));

        let is_counts = coverage.unit == Unit::Count;
        let total = |values: &[f32]| values.iter().filter(|value| !value.is_nan()).sum::<f32>();
        let y_share = total(&values[grid.range(Chrom::Y)]) / total(values);
        let centromere = match grid.build() {
            Build::Hg19 => 10_004_553..13_204_553,
            Build::Hg38 => 10_200_000..10_700_000,
        };
        let is_on_arm = |&bin: &usize| grid.bin(bin).end <= centromere.start || centromere.end <= grid.bin(bin).start;
        let on_arms: Vec<f32> = grid.range(Chrom::Y).filter(is_on_arm).map(|bin| values[bin]).collect();
        let counts_y = coverage.unit != Unit::Log2Ratio && !y_copies.is_nan();
        // A Y with no reads at all was more likely left out than absent.
        let has_y = grid.range(Chrom::Y).any(|bin| coverage.has_data(bin));
        let evidence = SexEvidence {
            x_log2: Some(x_log2),
            y_share: counts_y.then_some(y_share),
            y_arms_share: counts_y.then(|| total(&on_arms) / total(values)),
            y_copies: (has_y && y_copies < if is_counts { f32::INFINITY } else { RESCALED }).then_some(y_copies),
            may_be_rescaled: !is_counts && 2.0 * x_log2.exp2() > RESCALED,
            ..SexEvidence::default()
        };
        let shown = evidence.shown_with(1.0);
        SexEvidence { call: shown, shown, ..evidence }
    }

    /// The sex that X and Y show, given that at least a share `healthy` of the DNA is from cells with normal X and Y.
    /// It is unknown if both sexes fit, or neither.
    fn shown_with(&self, healthy: f32) -> Sex {
        let Some(x) = self.x_log2.map(|log2| 2.0 * log2.exp2()) else { return Sex::Unknown };
        let fits_woman = self.y_copies.is_none_or(|y| y < MOST_Y_IN_A_WOMAN) && x > 2.0 * healthy - X_MARGIN;
        let x_fits_man = self.may_be_rescaled || x < healthy + MOST_X_IN_A_TUMOR * (1.0 - healthy) + X_MARGIN;
        let fits_man = match self.y_copies {
            Some(y) => y >= MOST_Y_IN_A_WOMAN || (x_fits_man && y > LEAST_Y_IN_A_MAN * healthy - STRAY_Y),
            None => x_fits_man,
        };
        match (fits_woman, fits_man) {
            (true, false) => Sex::Female,
            (false, true) => Sex::Male,
            _ => Sex::Unknown,
        }
    }
}

impl Profile {
    /// Calls the sex, now that a share `healthy` of the DNA, or more, is known not to be the tumour's.
    pub(crate) fn settle_sex(&mut self, healthy: f32, given: Sex) {
        self.sex.shown = self.sex.shown_with(healthy);
        self.sex.call = if given == Sex::Unknown { self.sex.shown } else { given };
        // Every consumer takes X as a ratio to the autosomes.
        if given == Sex::Male && self.sex.shown == Sex::Unknown && self.sex.may_be_rescaled {
            let (first, pieces) = (self.grid.autosomal_bins(), self.autosomal_pieces().len());
            self.log2.0[first..].iter_mut().for_each(|log2| *log2 -= 1.0);
            self.pieces[pieces..].iter_mut().for_each(|piece| piece.ratio /= 2.0);
            for event in self.events.iter_mut().filter(|event| !event.chrom.is_autosome()) {
                (event.ratio, event.around) = (event.ratio / 2.0, event.around / 2.0);
            }
        }
    }
}
