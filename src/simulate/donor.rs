//! What a donor's healthy cells add: inherited variants and blood clones.
//!
//! Each is far commoner here than in life, so that training sees enough of them.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::genome::{Chrom, Grid};
use crate::random::{Rng, chance, log_normal, log_uniform};

/// Gives the donor one inherited event, or sometimes up to five. `signal` is on the 500 kb bins of `grid`.
pub(super) fn add_inherited(signal: &mut [f32], grid: Grid, rng: &mut Rng) {
    // One inherited copy shifts the ratio by a little under a half, since mismapped reads and other tools' corrections
    // flatten it. They flatten all of a sample's events equally.
    let full = 0.5 * (1.0 - 0.015 * log_normal(rng, 1.0)).max(0.6) + 0.004;
    let longest = if chance(rng, 0.25) { 70.0 } else { 16.0 };
    for _ in 0..if chance(rng, 0.15) { rng.random_range(2..=5) } else { 1 } {
        if chance(rng, 0.04) {
            let number = *[13, 18, 21, 21, 21].choose(rng).expect("there are five");
            change(signal, place(grid, number, 0.0..f32::MAX), full);
            continue;
        }
        let chrom = grid.range(grid.bin(rng.random_range(0..signal.len())).chrom);
        let length = log_uniform(rng, longest / 32.0, longest);
        let start = rng.random_range(chrom.start as f32..chrom.end as f32 - length);
        change(signal, start..start + length, if chance(rng, 0.5) { full } else { -full });
    }
}

/// Adds a del(20q), a del(13q) or +12 to 3-70% of the healthy cells. `healthy` is those cells' share of the sample.
pub(super) fn add_blood_clone(signal: &mut [f32], grid: Grid, healthy: f32, rng: &mut Rng) {
    let shift = 0.5 * healthy * log_uniform(rng, 0.03, 0.7);
    let (bins, shift) = match rng.random_range(0..3) {
        0 => (place(grid, 20, rng.random_range(30.0..40.0)..rng.random_range(43.0..58.0)), -shift),
        1 => (place(grid, 13, 50.0 - log_uniform(rng, 0.5, 20.0)..51.0 + log_uniform(rng, 0.5, 30.0)), -shift),
        _ => (place(grid, 12, 0.0..f32::MAX), shift),
    };
    change(signal, bins, shift);
}

/// A range of `megabases` on chromosome `number`, as fractional bin indices.
fn place(grid: Grid, number: usize, megabases: Range<f32>) -> Range<f32> {
    let bins = grid.range(Chrom::numbered(number).expect("an autosome"));
    let bin = |megabase: f32| (bins.start as f32 + megabase * 1e6 / grid.bin_size() as f32).min(bins.end as f32);
    bin(megabases.start)..bin(megabases.end)
}

fn change(signal: &mut [f32], bins: Range<f32>, shift: f32) {
    for (bin, value) in signal.iter_mut().enumerate().take(bins.end.ceil() as usize).skip(bins.start as usize) {
        *value *= 1.0 + shift * (bins.end.min(bin as f32 + 1.0) - bins.start.max(bin as f32));
    }
}
