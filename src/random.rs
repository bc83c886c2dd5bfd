//! Seeded random streams.

use rand::{RngExt, SeedableRng};

/// The generator behind every simulation. Its output is fixed by its algorithm, on any platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Stream `index` of `seed`. Giving each piece of work its own makes results independent of threads.
pub fn stream(seed: u64, index: u64) -> Rng {
    Rng::seed_from_u64(seed.wrapping_mul(0xD134_2543_DE82_EF95).rotate_left(32) ^ index)
}

/// A standard normal draw.
#[inline]
pub fn normal(rng: &mut Rng) -> f32 {
    rng.sample(rand_distr::StandardNormal)
}

/// A draw with median 1, whose natural logarithm has SD `spread`.
pub fn log_normal(rng: &mut Rng, spread: f32) -> f32 {
    (spread * normal(rng)).exp()
}

/// A draw whose logarithm is uniform between those of `low` and `high`.
pub fn log_uniform(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(rng.random())
}

/// True with probability `share`.
pub fn chance(rng: &mut Rng, share: f32) -> bool {
    rng.random::<f32>() < share
}

/// A Poisson count; 0 unless `mean` is positive.
pub fn poisson(rng: &mut Rng, mean: f32) -> usize {
    rand_distr::Poisson::new(mean).map_or(0, |counts| rng.sample(counts) as usize)
}

/// One of `items`, which must not be empty, in proportion to its `weight`.
pub fn weighted<'a, T>(rng: &mut Rng, items: &'a [T], weight: impl Fn(&T) -> f32) -> &'a T {
    let mut left = rng.random::<f32>() * items.iter().map(&weight).sum::<f32>();
    let reached = items.iter().find(|item| {
        left -= weight(item);
        left < 0.0
    });
    reached.unwrap_or(&items[items.len() - 1])
}
