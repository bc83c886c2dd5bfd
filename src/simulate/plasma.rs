//! From copy numbers to read counts.

use multiversion::multiversion;
use rand::RngExt;

use super::Case;
use crate::genome::{Build, Chrom, Grid, Mapping, Projection};
use crate::input::{Coverage, Unit};
use crate::numeric::{exp2, sum_by};
use crate::random::{Rng, normals};
use crate::tumor::Bulk;

/// Fragments of 167 bp that cover the genome once.
pub const READS_AT_1X: f32 = 18e6;

/// The plasma's relative DNA per autosomal bin of `grid`: (f c + 2 (1 - f)) / 2.
pub fn mix(tumor: &Bulk, fraction: f32, grid: Grid) -> Vec<f32> {
    let mut signal = Projection { from: Grid::model(), to: grid }.apply(&tumor.copies);
    signal.truncate(grid.autosomal_bins());
    for value in &mut signal {
        let copies = if value.is_nan() { tumor.ploidy } else { *value };
        *value = 1.0 - fraction + fraction * copies / 2.0;
    }
    signal
}

/// Divides the case's reads among its bins, with noise of `white` times the Poisson SD. A bin that is NaN in
/// `log2_bias` stays NaN.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn count(mut signal: Vec<f32>, log2_bias: &[f32], case: &Case, white: f32, rng: &mut Rng) -> Coverage {
    let grid = case.grid;
    signal.iter_mut().zip(log2_bias).for_each(|(value, &bias)| *value *= exp2(bias));
    let mut values = Projection { from: Grid::finest(grid.build()), to: grid }.apply(&signal);
    let autosomes = &mut values[..grid.autosomal_bins()];
    let scale = case.reads / sum_by(autosomes, |value| if value.is_nan() { 0.0 } else { value });
    let shocks = normals(rng, autosomes.len());
    for (value, shock) in autosomes.iter_mut().zip(shocks) {
        // The root of a Poisson count is nearly normal with SD 1/2, from a few reads up.
        let root = (*value * scale).sqrt() + 0.5 * white * shock;
        *value = (root * root).round_ties_even();
    }
    Coverage { grid, unit: Unit::Count, values }
}

/// Imitates the interpolation of a liftover: mixes each bin with the next, by a share that differs between chromosomes.
pub(super) fn resample(coverage: &mut Coverage, rng: &mut Rng) {
    for chrom in Chrom::autosomes() {
        let (values, offset) = (&mut coverage.values[coverage.grid.range(chrom)], rng.random_range(0.0..0.5));
        for bin in 1..values.len() {
            if !values[bin].is_nan() {
                values[bin - 1] += offset * (values[bin] - values[bin - 1]);
            }
        }
    }
}

/// Gives a bias of 0 to the bins that the controls have no data for, and NaN to those with no sequence.
pub(super) fn cover_the_sequence(log2_bias: &mut [f32], build: Build) {
    for (bias, &known) in log2_bias.iter_mut().zip(&Mapping::of(build).known) {
        *bias = if known < 0.05 {
            f32::NAN
        } else if bias.is_nan() {
            0.0
        } else {
            *bias
        };
    }
}
