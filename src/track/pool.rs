//! What a patient's other draws add to the source: the clearly positive ones a sharper pattern, and the negative ones
//! the patient's own background. Only draws in the same bins are pooled.

use super::comparison::Comparison;
use super::fit::Amount;
use super::pattern::{Pattern, PatternBins, relative};
use super::{Draw, Reading};
use crate::estimate::Call;
use crate::genome::Grid;
use crate::numeric::{known, mean};
use crate::profile::Profile;

/// A draw joins the pattern if it holds this many SDs of it. Its chance likeness to the pattern is then a small part.
const CLEAR_SDS: f64 = 6.0;

/// The mean of a patient's negative draws.
#[derive(Debug)]
pub(super) struct Background {
    /// Their ratio less 1, per bin. 0 where none has data.
    pub values: Vec<f32>,
    /// The RMS amount of the pattern that they may still hold.
    pub hidden: f64,
}

/// The sums over one pattern's draws.
pub(super) struct Pool {
    /// The pattern of the source and the clearly positive draws, if there are any.
    pub sharper: Option<Pattern>,
    negatives: Vec<Negative>,
    /// Per grid, each bin's sum over the negative draws, and their number.
    totals: Vec<(Grid, Vec<[f32; 2]>)>,
}

struct Negative {
    index: usize,
    grid: Grid,
    hidden: f64,
}

/// Whether a draw joins the pattern, and so cannot be tested against the sharper one.
pub(super) fn is_clear(found: &Comparison) -> bool {
    found.flag.is_none() && found.amount.value > CLEAR_SDS * found.amount.sd
}

impl Pool {
    /// From each draw's comparison with `pattern`, which is the draw `source`'s if it is any.
    pub fn new(pattern: &Pattern, source: Option<&Draw>, draws: &[Draw], found: &[Option<Comparison>]) -> Pool {
        let compared = || {
            let each = draws.iter().zip(found).enumerate();
            each.filter_map(|(index, (draw, found))| Some((index, &draw.estimate, found.as_ref()?)))
        };
        let sharper = source.map(|source| &source.estimate.profile).and_then(|source| {
            let clear = compared().filter(|(_, draw, found)| is_clear(found) && draw.profile.grid == source.grid);
            sharpened(source, clear.map(|(_, draw, found)| (&draw.profile, found.amount)))
        });
        let sharper = sharper.map(|bins| Pattern { bins, ..pattern.clone() });
        let mut pool = Pool { sharper, negatives: Vec::new(), totals: Vec::new() };
        for (index, draw, found) in
            compared().filter(|(_, draw, found)| found.flag.is_none() && draw.call == Call::NotDetected)
        {
            let reading = Reading::against(pattern, 0, found.amount, 1, 0);
            if reading.call == Call::NotDetected {
                pool.add(Negative { index, grid: draw.profile.grid, hidden: reading.rms_amount() }, &draw.profile);
            }
        }
        pool
    }

    fn add(&mut self, negative: Negative, profile: &Profile) {
        let (grid, values) = (negative.grid, centred(profile));
        if self.totals.iter().all(|total| total.0 != grid) {
            self.totals.push((grid, vec![[0.0; 2]; values.len()]));
        }
        self.totals.iter_mut().filter(|total| total.0 == grid).for_each(|total| tally(&mut total.1, &values, 1.0));
        self.negatives.push(negative);
    }

    /// The background for the draw at `index`, from the negative draws but itself.
    pub fn background(&self, index: usize, profile: &Profile) -> Option<Background> {
        let others = self.negatives.iter().filter(|other| other.grid == profile.grid && other.index != index);
        let hidden: Vec<f32> = others.map(|other| other.hidden as f32).collect();
        let mut totals = self.totals.iter().find(|total| total.0 == profile.grid && !hidden.is_empty())?.1.clone();
        if self.negatives.iter().any(|negative| negative.index == index) {
            tally(&mut totals, &centred(profile), -1.0);
        }
        let values = totals.into_iter().map(|[sum, count]| if count > 0.0 { sum / count } else { 0.0 });
        Some(Background { values: values.collect(), hidden: mean(&hidden).into() })
    }
}

fn centred(profile: &Profile) -> Vec<f32> {
    let ratio = profile.damped().ratio;
    relative(&ratio, mean(&known(&ratio)))
}

fn tally(totals: &mut [[f32; 2]], values: &[f32], sign: f32) {
    for ([sum, count], value) in totals.iter_mut().zip(values).filter(|(_, value)| value.is_finite()) {
        (*sum, *count) = (*sum + sign * value, *count + sign);
    }
}

/// The least-squares pattern, on the source's scale, of the `source` and `others` that hold known amounts of it.
fn sharpened<'a>(source: &Profile, others: impl Iterator<Item = (&'a Profile, Amount)>) -> Option<PatternBins> {
    let whole = |profile: &Profile| relative(&profile.ratios_keeping(|_| true), mean(&known(&profile.damped().ratio)));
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
