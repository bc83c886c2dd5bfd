//! One draw's fraction and call, and what they rest on.

use serde::Serialize;

use super::change::Change;
use super::level::{self, Amount, SAMPLES};
use super::pattern::Pattern;
use crate::estimate::{Call, Estimate, Interval, dna_share};

/// Where a draw's numbers come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The draw alone: no pattern exists or fits.
    Alone,
    /// The draw alone, which gives other draws their pattern and so cannot be tested against it.
    Baseline,
    /// The pattern of the sample named.
    Pattern(String),
}

/// What is amiss between a draw and a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    /// It holds tumour DNA with other gains and losses: a new clone, or a swapped sample.
    OtherPattern,
    /// Its sex is not that of the pattern's source.
    OtherSex,
    /// It is the pattern's source under another name.
    SameData,
}

/// What is concluded of one draw.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Where the numbers come from.
    pub basis: Basis,
    /// What is amiss between the draw and a pattern, and that pattern's name.
    pub flag: Option<(Flag, String)>,
    /// The call.
    pub call: Call,
    /// The tumour's share of genome equivalents.
    pub tumor_fraction: Interval,
    /// The posterior probability of any tumour.
    pub tumor_probability: f64,
    /// The median of the tumour's share of the DNA.
    pub dna_share: f64,
    /// The tumour's ploidy, from the pattern's source if there is one.
    pub ploidy: Interval,
    /// False where that is little more than the prior's.
    pub ploidy_informative: bool,
    /// How many SDs the amount of the pattern lies above 0.
    pub z_score: Option<f64>,
    /// Equally likely values of the DNA share.
    shares: Vec<f64>,
    /// The number of the pattern, and equally likely amounts of it.
    amounts: Option<(usize, Vec<f64>)>,
}

impl Reading {
    pub(super) fn alone(estimate: &Estimate, flag: Option<(Flag, String)>, seed: u64) -> Reading {
        // Seeds apart from a pattern's, so that two draws' samples are independent.
        let draws = estimate.posterior.draws(SAMPLES, seed + 2);
        Reading {
            basis: Basis::Alone,
            call: estimate.call,
            tumor_fraction: estimate.tumor_fraction,
            tumor_probability: estimate.posterior.tumor_probability(),
            dna_share: estimate.dna_share(),
            ploidy: estimate.ploidy,
            ploidy_informative: estimate.ploidy_informative,
            z_score: None,
            shares: draws.into_iter().map(|(fraction, ploidy)| dna_share(fraction, ploidy)).collect(),
            amounts: None,
            flag,
        }
    }

    pub(super) fn baseline(estimate: &Estimate, number: usize, flag: Option<(Flag, String)>, seed: u64) -> Reading {
        let amounts = Some((number, vec![1.0; SAMPLES]));
        Reading { basis: Basis::Baseline, amounts, ..Reading::alone(estimate, flag, seed) }
    }

    /// From the `amount` of the pattern `number`, which was the best of `tried`.
    pub(super) fn against(pattern: &Pattern, number: usize, amount: Amount, tried: usize, seed: u64) -> Reading {
        let posterior = pattern.posterior(amount);
        let (amounts, detected) = (posterior.samples(seed), posterior.is_detected(tried));
        let scales = || pattern.scales.iter().cycle();
        let shares: Vec<f64> =
            amounts.iter().zip(scales()).map(|(amount, scale)| (amount * scale.0).min(1.0)).collect();
        let fractions = shares.iter().zip(scales()).map(|(&share, scale)| level::fraction(share, scale.1));
        Reading {
            basis: Basis::Pattern(pattern.name.clone()),
            flag: None,
            call: if detected { Call::Detected } else { Call::NotDetected },
            tumor_fraction: level::interval(fractions),
            dna_share: level::interval(shares.iter().copied()).median,
            ploidy: pattern.ploidy,
            ploidy_informative: pattern.ploidy_informative && detected,
            z_score: Some(amount.z_score()),
            amounts: Some((number, amounts)),
            tumor_probability: posterior.tumor_probability(),
            shares,
        }
    }

    /// A level from the pattern has all of its source's doubt about fraction and ploidy. Where the draw alone shows
    /// its level better, and agrees, that level stands. Changes still come from the pattern.
    pub(super) fn no_wider_than(self, estimate: &Estimate, seed: u64) -> Reading {
        let (ours, own) = (self.tumor_fraction, estimate.tumor_fraction);
        let are_detected = self.call == Call::Detected && estimate.call == Call::Detected;
        if are_detected && own.high - own.low < ours.high - ours.low && ours.contains(own.median) {
            Reading {
                basis: self.basis,
                z_score: self.z_score,
                amounts: self.amounts,
                ..Reading::alone(estimate, self.flag, seed)
            }
        } else {
            self
        }
    }

    pub(super) fn change_since(&self, earlier: &Reading, name: &str) -> Option<Change> {
        let (then, now) = match (&earlier.amounts, &self.amounts) {
            // The pattern's own fraction and ploidy, which are most of a level's doubt, cancel.
            (Some((first, then)), Some((second, now))) if first == second => (then, now),
            _ => (&earlier.shares, &self.shares),
        };
        let measurable = self.call != Call::Unreliable && [self.call, earlier.call].contains(&Call::Detected);
        measurable.then(|| Change::between(name.to_owned(), then, now))
    }
}
