//! Seeded random streams.

use rand::SeedableRng;

/// The generator behind every simulation. Its output is fixed by its algorithm, on any platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Stream `index` of `seed`. Giving each piece of work its own makes results independent of threads.
pub fn stream(seed: u64, index: u64) -> Rng {
    Rng::seed_from_u64(seed.wrapping_mul(0xD134_2543_DE82_EF95).rotate_left(32) ^ index)
}
