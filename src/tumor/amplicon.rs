//! High-level amplification. Amplicons are taken to lie on ring chromosomes and double minutes, so later events do not
//! change them.

use rand::RngExt;

use super::layout::{BINS_PER_MB, LAYOUT};
use super::propensities::Propensities;
use crate::random::{Rng, log_uniform_f64, normal_f64, poisson, uniform_f64};

/// Adds an amplicon of 4 to 40 extra copies, as at ERBB2 or MYC.
pub(super) fn add_ordinary(copies: &mut [f32], at_hotspots: bool, rng: &mut Rng) {
    let (centre, peak) = (centre(at_hotspots, rng), log_uniform_f64(rng, [4.0, 40.0]));
    add_cluster(copies, centre, peak, 1 + poisson(rng, 1.5_f64), 4.0, rng);
}

/// Adds clusters of 15 to 120 extra copies over several megabases, as on a liposarcoma's ring chromosomes.
pub(super) fn add_extreme(copies: &mut [f32], at_hotspots: bool, rng: &mut Rng) {
    let peak = log_uniform_f64(rng, [15.0, 120.0]);
    for _ in 0..1 + poisson(rng, 1.0_f64) {
        let (centre, spread_mb) = (centre(at_hotspots, rng), log_uniform_f64(rng, [3.0, 20.0]));
        add_cluster(copies, centre, peak, log_uniform_f64(rng, [3.0, 25.0]) as usize, spread_mb, rng);
    }
}

fn centre(at_hotspots: bool, rng: &mut Rng) -> usize {
    // The hotspots come from only a few cancer types, so even a fitted history places 40% of its amplicons anywhere.
    if at_hotspots && rng.random_bool(0.6) {
        Propensities::embedded().draw_hotspot(rng)
    } else {
        rng.random_range(0..LAYOUT.bins)
    }
}

/// Adds `parts` amplified regions. The first has `peak` extra copies and lies on `centre`; the others are lower, and
/// scattered around it.
fn add_cluster(copies: &mut [f32], centre: usize, peak: f64, parts: usize, spread_mb: f64, rng: &mut Rng) {
    let bounds = &LAYOUT.autosome_of(centre).bins;
    let (mut middle, mut extra) = (centre as f64 + 0.5, peak);
    for _ in 0..parts {
        let half = log_uniform_f64(rng, [0.5, 3.0]) * BINS_PER_MB / 2.0;
        let [start, end] = [-half, half].map(|side| ((middle + side).round() as usize).clamp(bounds.start, bounds.end));
        copies[start..end]
            .iter_mut()
            .filter(|copies| **copies > 0.0)
            .for_each(|copies| *copies += extra.round() as f32);
        middle = normal_f64(rng, [centre as f64, spread_mb * BINS_PER_MB]);
        extra = peak * uniform_f64(rng, [0.05, 0.7]);
    }
}
