//! Seeded random streams, and the distributions that simulations draw from.
//!
//! Noise is simulated in `f32` and tumour histories in `f64`. The two precisions turn a stream into different numbers,
//! so exchanging one for the other changes every simulation, and the shipped weights could no longer be reproduced.

use std::f32::consts::LN_2;

use multiversion::multiversion;
use rand::distr::StandardUniform;
use rand::{RngExt, SeedableRng};
use rand_distr::num_traits::{Float, FloatConst};
use rand_distr::{Distribution, Exp1, Poisson, StandardNormal};

use crate::numeric::{log2, sin_cos_turns};

/// The generator behind every simulation. Its output is fixed by its algorithm, on any platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Stream `index` of `seed`. Giving each task its own stream makes results independent of the number of threads.
pub fn stream(seed: u64, index: u64) -> Rng {
    Rng::seed_from_u64(seed.wrapping_mul(0xD134_2543_DE82_EF95).rotate_left(32) ^ index)
}

/// A standard normal draw.
#[inline]
#[doc(hidden)]
pub fn normal(rng: &mut Rng) -> f32 {
    rng.sample(StandardNormal)
}

/// A normal draw with this mean and SD.
pub(crate) fn normal_f64(rng: &mut Rng, [mean, sd]: [f64; 2]) -> f64 {
    mean + sd * rng.sample::<f64, _>(StandardNormal)
}

/// `count` standard normal draws, by the Box-Muller transform, which runs on vector instructions.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn normals(rng: &mut Rng, count: usize) -> Vec<f32> {
    let bits: Vec<u64> = (0..count.div_ceil(2)).map(|_| rng.random()).collect();
    let mut draws = vec![0.0; 2 * bits.len()];
    let (sines, cosines) = draws.split_at_mut(bits.len());
    for ((sine, cosine), bits) in sines.iter_mut().zip(cosines).zip(bits) {
        let [size, turn] = [bits >> 33, bits & 0x7FFF_FFFF].map(|bits| (bits as i32 as f32 + 0.5) / 2f32.powi(31));
        let (radius, (sin, cos)) = ((-2.0 * LN_2 * log2(size)).abs().sqrt(), sin_cos_turns(turn));
        (*sine, *cosine) = (radius * sin, radius * cos);
    }
    draws.truncate(count);
    draws
}

/// A draw with median 1, whose natural logarithm has SD `spread`.
#[doc(hidden)]
pub fn log_normal(rng: &mut Rng, spread: f32) -> f32 {
    (spread * normal(rng)).exp()
}

/// A draw whose logarithm is uniform between those of `low` and `high`.
pub(crate) fn log_uniform(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(rng.random())
}

/// The distribution of [`log_uniform`], by a formula that rounds differently.
pub(crate) fn log_uniform_f64(rng: &mut Rng, bounds: [f64; 2]) -> f64 {
    uniform_f64(rng, bounds.map(f64::ln)).exp()
}

/// A uniform draw between `low` and `high`, which may be equal.
pub(crate) fn uniform_f64(rng: &mut Rng, [low, high]: [f64; 2]) -> f64 {
    low + (high - low) * rng.random::<f64>()
}

/// True with probability `share`.
pub(crate) fn chance(rng: &mut Rng, share: f32) -> bool {
    rng.random::<f32>() < share
}

/// A Poisson count, or 0 unless `mean` is positive. It is drawn in the precision of `mean`, so give a literal its type.
pub(crate) fn poisson<F: Float + FloatConst>(rng: &mut Rng, mean: F) -> usize
where
    StandardUniform: Distribution<F>,
    StandardNormal: Distribution<F>,
    Exp1: Distribution<F>,
{
    Poisson::new(mean).ok().and_then(|counts| rng.sample::<F, _>(counts).to_usize()).unwrap_or(0)
}

/// One of `items`, which must not be empty, in proportion to its `weight`.
pub(crate) fn weighted<'a, T>(rng: &mut Rng, items: &'a [T], weight: impl Fn(&T) -> f32) -> &'a T {
    let mut left = rng.random::<f32>() * items.iter().map(&weight).sum::<f32>();
    let reached = items.iter().find(|item| {
        left -= weight(item);
        left < 0.0
    });
    reached.unwrap_or(&items[items.len() - 1])
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;
    use crate::numeric::dot;

    #[test]
    fn normals_have_the_normal_distribution_and_independent_halves() {
        let draws = normals(&mut stream(1, 0), 400_001);
        assert_eq!(draws.len(), 400_001);
        for limit in [-3.5, -2.0, -0.5, 0.0, 1.0, 3.0] {
            let found = draws.iter().filter(|&&draw| draw < limit).count() as f64 / draws.len() as f64;
            let exact = Normal::standard().cdf(limit.into());
            assert!((found - exact).abs() < 4.0 * (exact * (1.0 - exact) / 4e5).sqrt(), "{found} below {limit}");
        }
        assert!(dot(&draws[..200_000], &draws[200_001..]).abs() < 4.0 * 2e5f32.sqrt());
    }
}
