//! One draw against one pattern: how much of it the draw holds, and whether that is all it holds.

use super::drift::{SHAPES, Shapes};
use super::fit::{Amount, Regression};
use super::pairing::Pairing;
use super::pool::Background;
use super::{Flag, Pattern, Reading};
use crate::estimate::{Call, Estimate};
use crate::numeric::dot;
use crate::profile::Profile;

/// A draw no longer fits when the structure that the pattern leaves is over this share of what it explains,
const UNEXPLAINED_SHARE: f32 = 0.5;
/// and over this RMS in linear ratio, which drift rarely reaches.
const UNEXPLAINED_RMS: f32 = 0.009;
/// The lower limit where the pattern would clear a draw that is detected alone, since a miss costs more than a flag.
const UNEXPLAINED_RMS_TO_CLEAR: f32 = 0.005;
/// A narrow amplicon would outweigh the rest of the genome, and may be a pile-up of artefacts that varies between
/// libraries. So amplicons move the amount by at most this many SDs, which at worst turns 2% false calls into 5%.
const AMPLICON_SDS: f64 = 0.4;

pub(super) struct Comparison {
    pub amount: Amount,
    pub flag: Option<Flag>,
}

impl Comparison {
    /// `None` if the pattern is flat on the draw's bins.
    pub fn new(
        pattern: &Pattern,
        estimate: &Estimate,
        shapes: &Shapes,
        own: Option<&Background>,
    ) -> Option<Comparison> {
        let Profile { grid, noise, .. } = estimate.profile;
        let (pairing, shapes) = (Pairing::new(pattern, &estimate.profile), shapes.on(grid));
        let fit = |pairing: &Pairing| Regression::new(pairing, &shapes, own, grid, noise).fit();
        let agreeing = pairing.without_outliers(grid, noise);
        let (mut amount, coefficients) = fit(&agreeing)?;
        if let Some((rest, _)) = agreeing.without_amplicons(grid).and_then(|rest| fit(&rest)) {
            let reach = AMPLICON_SDS * rest.sd;
            amount = Amount { value: amount.value.clamp(rest.value - reach, rest.value + reach), ..rest };
        }
        let holds_more = || {
            let drift = |bin: usize| dot(&shapes[bin * SHAPES..], &coefficients);
            let (explained, unexplained) = pairing.explained_and_not(amount.value as f32, drift, grid);
            let tracked = Reading::against(pattern, 0, amount, 1, 0);
            let floor = if tracked.call == Call::Detected { UNEXPLAINED_RMS } else { UNEXPLAINED_RMS_TO_CLEAR };
            unexplained > floor.max(UNEXPLAINED_SHARE * explained)
                || estimate.tumor_fraction.low > tracked.tumor_fraction.high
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
}
