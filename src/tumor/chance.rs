//! Shorthand for draws whose parameters are known to be valid.

use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};

use crate::random::Rng;

pub(super) fn poisson(mean: f64, rng: &mut Rng) -> usize {
    // The distribution refuses a mean of 0.
    Poisson::new(mean).map_or(0, |counts| rng.sample(counts) as usize)
}

pub(super) fn normal([mean, sd]: [f64; 2], rng: &mut Rng) -> f64 {
    mean + sd * rng.sample::<f64, _>(StandardNormal)
}

pub(super) fn uniform([low, high]: [f64; 2], rng: &mut Rng) -> f64 {
    low + (high - low) * rng.random::<f64>()
}

pub(super) fn log_uniform(bounds: [f64; 2], rng: &mut Rng) -> f64 {
    uniform(bounds.map(f64::ln), rng).exp()
}
