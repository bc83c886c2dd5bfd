//! One draw against one pattern: how much of it the draw holds, and whether that is all it holds.

use super::background::Background;
use super::drift::Shapes;
use super::fit::{Fit, Regression};
use super::level::Amount;
use super::pairing::Pairing;
use super::parameters::{OTHER_PATTERN_DRIFTS, OTHER_PATTERN_SHARE, PEAK_SDS, POOLED_SDS, typical_drift};
use super::pattern::Pattern;
use super::reading::{Flag, Reading};
use super::strays::tumor_probabilities;
use crate::estimate::{Call, Estimate};
use crate::numeric::mean;

/// How much of a pattern a draw holds, and what is amiss between them.
pub(super) struct Comparison {
    pub amount: Amount,
    pub flag: Option<Flag>,
}

impl Comparison {
    /// `None` if the pattern is flat on the draw's bins.
    pub fn new(pattern: &Pattern, estimate: &Estimate, shapes: &Shapes) -> Option<Comparison> {
        let pairing = Pairing::new(pattern, &estimate.profile);
        let Fit { amount, waves, explained, .. } = measure(&pairing, shapes, None)?;
        let holds_more = || {
            waves > OTHER_PATTERN_DRIFTS * typical_drift(&estimate.profile) + OTHER_PATTERN_SHARE * explained
                || estimate.tumor_fraction.low > Reading::against(pattern, 0, amount, 1, 0).tumor_fraction.high
        };
        let flag = match estimate.profile.sex.shown {
            _ if pairing.is_copy() => Some(Flag::SameData),
            _ if estimate.call == Call::Detected && holds_more() => Some(Flag::OtherPattern),
            sex if sex.contradicts(pattern.sex) => Some(Flag::OtherSex),
            _ => None,
        };
        Some(Comparison { amount, flag })
    }

    /// Whether the amount describes the draw. Sex alone does not void it, since X and Y never enter a fraction.
    pub fn is_usable(&self) -> bool {
        matches!(self.flag, None | Some(Flag::OtherSex))
    }

    /// Whether the draw joins the pattern, and so cannot be tested against the sharper one.
    pub fn is_clear(&self) -> bool {
        self.flag.is_none() && self.amount.value > POOLED_SDS * self.amount.sd
    }
}

/// The regression in which each piece counts by its probability of being the tumour's. The peaks then adjust the amount.
pub(super) fn measure(pairing: &Pairing, shapes: &Shapes, own: Option<&Background>) -> Option<Fit> {
    let mut weights = tumor_probabilities(pairing);
    let peaks = pairing.pieces.iter().zip(&mut weights).filter(|(piece, _)| pairing.is_peak(piece));
    let peaks: Vec<_> = peaks.map(|(piece, weight)| (piece, std::mem::take(weight))).collect();
    let mut fit = Regression::new(pairing, &weights, &shapes.on(pairing.profile.grid), own).fit()?;
    // A peak would outweigh the rest of the genome, and a pile-up's height varies between libraries.
    let Amount { value, sd, .. } = fit.amount;
    let (mut score, mut information) = (0.0, sd.powi(-2));
    for (piece, weight) in peaks {
        let [x, y] = [&pairing.shift, &pairing.draw].map(|values| f64::from(mean(&values[piece.bins.clone()])));
        let weight = f64::from(weight / pairing.variance_of(piece));
        score += weight * x * (y - fit.constant - value * x);
        information += weight * x * x;
    }
    fit.amount.value += (score / information).clamp(-PEAK_SDS * sd, PEAK_SDS * sd);
    Some(fit)
}
