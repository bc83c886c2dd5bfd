//! The probability of each whole copy number, for each piece of a chromosome.

/// The chance that a breakpoint is false, or subclonal, and leaves the copy number as it was.
const STAY: f64 = 0.3;
/// The SD, in copies, that subclones and an inexact solution add to every reading.
const SCATTER: f64 = 0.15;

/// A piece's unrounded copy number and its variance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub copies: f64,
    pub variance: f64,
}

/// Above this many copies a piece's unrounded reading is its call.
pub(super) const MAX_STATE: usize = 40;

/// A probability for each of 0 to [`MAX_STATE`] copies.
pub(super) type States = [f64; MAX_STATE + 1];

/// How common each copy number is taken to be, in a tumour whose commonest is `baseline`.
/// The tail is heavy because of amplicons, and losing every copy is rare.
pub(super) fn prior(baseline: f64) -> States {
    normalised(std::array::from_fn(|copies| {
        let rarity = if copies == 0 && baseline > 1.0 { 0.05 } else { 1.0 };
        rarity * (1.0 + (copies as f64 - baseline).abs() / 1.5).powi(-2)
    }))
}

/// The forward-backward algorithm, over pieces rather than bins: a level between two whole
/// numbers then gets one doubtful call, not confident ones that alternate.
pub(super) fn posteriors(readings: &[Reading], prior: &States) -> Vec<States> {
    let likelihoods: Vec<States> = readings.iter().map(likelihood).collect();
    let mut before = *prior;
    let mut states = Vec::with_capacity(readings.len());
    for likelihood in &likelihoods {
        let here = normalised(product(&before, likelihood));
        before = std::array::from_fn(|copies| STAY * here[copies] + (1.0 - STAY) * prior[copies]);
        states.push(here);
    }
    let mut after = [1.0; MAX_STATE + 1];
    for (here, likelihood) in states.iter_mut().zip(&likelihoods).rev() {
        *here = normalised(product(here, &after));
        let onward = normalised(product(likelihood, &after));
        let fresh: f64 = product(&onward, prior).iter().sum();
        after = onward.map(|share| STAY * share + (1.0 - STAY) * fresh);
    }
    states
}

/// Student's t with 5 degrees of freedom, whose tails allow for artefacts.
fn likelihood(reading: &Reading) -> States {
    let (copies, variance) = (reading.copies.min(MAX_STATE as f64), reading.variance + SCATTER.powi(2));
    std::array::from_fn(|state| (1.0 + (copies - state as f64).powi(2) / (5.0 * variance)).powi(-3))
}

fn product(left: &States, right: &States) -> States {
    std::array::from_fn(|copies| left[copies] * right[copies])
}

fn normalised(states: States) -> States {
    let total: f64 = states.iter().sum();
    states.map(|share| share / total)
}

/// The likeliest of `states`.
pub(super) fn likeliest(states: impl IntoIterator<Item = (usize, f64)>) -> usize {
    states.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
}
