//! What a patient's other draws add to the source: the clearly positive ones a sharper pattern, and the negative ones
//! the patient's own background. Only draws in the same bins are pooled.

use super::background::Negatives;
use super::comparison::Comparison;
use super::draw::Draw;
use super::level::Amount;
use super::pattern::{Pattern, PatternBins, relative};
use crate::estimate::Call;
use crate::profile::Profile;

/// The sums over one pattern's draws.
pub(super) struct Pool {
    /// The pattern of the source and the clearly positive draws, if there are any.
    pub sharper: Option<Pattern>,
    pub negatives: Negatives,
}

impl Pool {
    /// From each draw's comparison with `pattern`, which is the draw `source`'s if it is any.
    pub fn new(pattern: &Pattern, source: Option<&Draw>, draws: &[Draw], found: &[Option<Comparison>]) -> Pool {
        let compared = || {
            let each = draws.iter().zip(found).enumerate();
            each.filter_map(|(index, (draw, found))| Some((index, &draw.estimate, found.as_ref()?)))
        };
        let sharper = source.map(|source| &source.estimate.profile).and_then(|source| {
            let clear = compared().filter(|(_, draw, found)| found.is_clear() && draw.profile.grid == source.grid);
            sharpened(source, clear.map(|(_, draw, found)| (&draw.profile, found.amount)))
        });
        let mut negatives = Negatives::default();
        for (index, draw, found) in compared() {
            if found.flag.is_none() && draw.call == Call::NotDetected {
                let posterior = pattern.posterior(found.amount);
                if !posterior.is_detected(1) {
                    negatives.add(index, &draw.profile, posterior.rms());
                }
            }
        }
        Pool { sharper: sharper.map(|bins| Pattern { bins, ..pattern.clone() }), negatives }
    }
}

/// The least-squares pattern, on the source's scale, of the `source` and `others` that hold known amounts of it.
fn sharpened<'a>(source: &Profile, others: impl Iterator<Item = (&'a Profile, Amount)>) -> Option<PatternBins> {
    let whole = |profile: &Profile| relative(&profile.ratios_keeping(|_| true), profile.damped_mean());
    let own = whole(source);
    let (mut sums, mut information, mut shared) = (own.clone(), 1.0, 1.0);
    for (profile, amount) in others {
        let amount = amount.value as f32;
        let weight = amount * (source.noise / profile.noise).powi(2);
        for ((sum, own), value) in sums.iter_mut().zip(&own).zip(whole(profile)) {
            *sum += weight * if value.is_finite() { value } else { amount * own };
        }
        (information, shared) = (information + weight * amount, shared + weight);
    }
    (information > 1.0).then(|| {
        let ratios = sums.iter().map(|sum| 1.0 + sum / information);
        let mut bins = PatternBins::of(&source.remeasured(ratios, information));
        // Noise that all of the draws share does not average away, and is scaled up with the weaker ones.
        bins.gain.iter_mut().for_each(|gain| *gain *= shared / information);
        bins
    })
}
