//! The reads that a library and its aligner lose: to repeats, to a MAPQ filter, and at the ends of the GC range.
//!
//! The training controls mostly had these removed before they were published, so they are simulated at every strength.

use multiversion::multiversion;
use rand::RngExt;

use crate::genome::{Build, Grid, Mapping, Projection, Tracks};
use crate::numeric::{add_combination, exp2, log2};
use crate::random::{Rng, chance, log_normal, log_uniform, normal, normals};

/// A generator of log2 biases on the autosomal 500 kb bins of one build.
#[derive(Debug)]
pub struct Losses {
    tracks: &'static Tracks,
    mapping: &'static Mapping,
    /// The other build's residual, lifted to this one. It stands in for a lab's own, which is like the reference's but
    /// not equal to it.
    other_residual: Vec<f32>,
}

impl Losses {
    /// For the bins of `build`.
    pub fn new(build: Build) -> Losses {
        let lift = Projection { from: Grid::finest(build.other()), to: Grid::finest(build) };
        let (mapping, lifted) = (Mapping::of(build), lift.blend(&Mapping::of(build.other()).residual));
        let or_own = |(&other, &own): (&f32, &f32)| if other.is_nan() { own } else { other };
        Losses {
            tracks: Tracks::of(build),
            other_residual: lifted.iter().zip(&mapping.residual).map(or_own).collect(),
            mapping,
        }
    }

    /// Adds one pipeline's losses to gaps and repeats, from none up to those of 50 bp reads with a MAPQ filter.
    pub fn add_mapping(&self, log2: &mut [f32], rng: &mut Rng) {
        let (mapping, bins) = (self.mapping, log2.len());
        // Short reads are lost in every repeat, and long reads only in the least mappable ones.
        let (strength, short_reads) = (rng.random_range(0.0..1.3), rng.random::<f32>());
        let worst = strength * (1.0 - short_reads);
        let mut lost = vec![0.0; bins];
        let terms = [
            (strength * short_reads, &mapping.known),
            (-strength * short_reads, &mapping.mappability),
            (worst * rng.random_range(0.0..0.6), &mapping.under_85),
            (worst * rng.random_range(0.3..1.3), &mapping.under_60),
            (worst * rng.random_range(0.0..0.15), &mapping.unrated),
        ];
        add_combination(&mut lost, &terms.map(|(scale, track)| (scale, &track[..])));
        // Random per bin, since no track says exactly which repeats another read length and aligner resolve.
        let doubt = worst * log_uniform(rng, 0.1, 0.8);
        for ((lost, shock), repeats) in lost.iter_mut().zip(normals(rng, bins)).zip(&mapping.under_60) {
            *lost += doubt * shock * repeats;
        }
        let present = if chance(rng, 0.2) { &self.tracks.usable } else { &mapping.known };
        add_remainder(log2, present, &lost);

        // The residual's weight can be negative, since a pipeline's own correction can remove more than its samples
        // have.
        let (residual, other) = (rng.random_range(-0.3..1.6), rng.random_range(0.0..0.6));
        add_combination(
            log2,
            &[(residual * (1.0 - other), &mapping.residual), (residual * other, &self.other_residual)],
        );
    }

    /// Adds a library's dropout at one end of the GC range, of the kind that overheating or too many PCR cycles cause.
    pub fn add_gc_dropout(&self, log2: &mut [f32], rng: &mut Rng) {
        let (depth, at_high_gc) = (log_uniform(rng, 0.05, 0.7), chance(rng, 0.6));
        let edge = if at_high_gc { rng.random_range(0.44..0.54) } else { rng.random_range(0.345..0.385) };
        let steepness = if at_high_gc { 1.44 } else { -1.44 } / (0.012 * log_normal(rng, 0.4)).max(0.006);
        let mut lost: Vec<f32> =
            self.tracks.gc.iter().map(|gc| depth / (1.0 + exp2(steepness * (edge - gc)))).collect();
        // Fragments drop out by their own GC, which a bin's mean only partly shows.
        if chance(rng, 0.5) {
            let tail = &self.mapping.gc_tails[if at_high_gc { rng.random_range(2..5) } else { rng.random_range(0..2) }];
            let slope = depth * if at_high_gc { 9.0 } else { 25.0 } * (1.0 + 0.2 * normal(rng));
            lost.iter_mut().zip(tail).for_each(|(lost, tail)| *lost = 0.25 * *lost + 0.75 * (slope * tail).min(0.9));
        }
        add_remainder(log2, &vec![1.0; log2.len()], &lost);
    }
}

/// Adds the log2 of what is `present` and not `lost`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_remainder(bias: &mut [f32], present: &[f32], lost: &[f32]) {
    for ((bias, present), lost) in bias.iter_mut().zip(present).zip(lost) {
        *bias += log2((present - lost).max(0.01));
    }
}
