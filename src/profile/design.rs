//! The mask and the regressors of the background fit, on one grid.

use super::{Mask, Templates};
use crate::genome::{Chrom, Grid, Projection, Tracks, centromere};
use crate::numeric::{Matrix, mean, multiply};

/// A coarse bin survives this share of unstable parts, which it dilutes.
const MAX_UNSTABLE_SHARE: f32 = 0.25;

/// GC content in SDs from the genome's mean. The few bins beyond the limits would bend a polynomial.
pub fn gc_score(gc: f32) -> f32 {
    (gc.clamp(0.33, 0.6) - 0.41) / 0.05
}

/// Everything about the fit that does not depend on the sample.
#[derive(Debug)]
pub(super) struct Design {
    pub masks: Vec<Option<Mask>>,
    /// The unmasked bins in order, X and Y last.
    pub kept: Vec<u32>,
    /// How many of `kept` are autosomal. Only they enter the fit.
    pub autosomal: usize,
    /// Where each autosomal arm ends in `kept`.
    pub arm_ends: Vec<usize>,
    /// The number of regressors.
    pub terms: usize,
    /// Each regressor over `kept`, scaled so that its coefficient's prior SD is 1.
    pub columns: Vec<f32>,
    /// For each autosomal position and the end, the regressors summed over the positions before it.
    pub running_sums: Vec<f32>,
    /// The regressors' inner products over the autosomes.
    pub gram: Vec<f32>,
}

impl Design {
    pub fn new(templates: &Templates, grid: Grid) -> Design {
        let finest = Grid::finest(grid.build());
        let patterns: Vec<Vec<f32>> = templates
            .0
            .iter()
            .map(|template| Projection { from: template.grid, to: finest }.blend(&template.values))
            .collect();
        let masks = masks(grid, &patterns);
        let kept: Vec<u32> = (0..).zip(&masks).filter(|(_, mask)| mask.is_none()).map(|(bin, _)| bin).collect();
        let position = |bin: usize| kept.partition_point(|&other| (other as usize) < bin);
        let autosomal = position(grid.autosomal_bins());
        let arm_ends = Chrom::autosomes().flat_map(|chrom| {
            let range = grid.range(chrom);
            [grid.index(chrom, centromere(grid.build(), chrom)).unwrap_or(range.start), range.end].map(position)
        });

        let parts: Vec<_> =
            grid.finest_parts().zip(&masks).filter(|(_, mask)| mask.is_none()).map(|(parts, _)| parts).collect();
        let regressors = sequence_terms(Tracks::of(grid.build())).into_iter().chain(patterns);
        let mut columns = Vec::with_capacity(kept.len() * (SEQUENCE_TERMS + templates.0.len()));
        for mut fine in regressors {
            fine.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
            let start = columns.len();
            columns.extend(parts.iter().map(|parts| fine[parts.clone()].iter().sum::<f32>() / parts.len() as f32));
            let centre = mean(&columns[start..start + autosomal]);
            columns[start..].iter_mut().for_each(|value| *value -= centre);
        }

        let terms = SEQUENCE_TERMS + templates.0.len();
        let mut running_sums = vec![0.0; (autosomal + 1) * terms];
        for position in 0..autosomal {
            for term in 0..terms {
                running_sums[(position + 1) * terms + term] =
                    running_sums[position * terms + term] + columns[term * kept.len() + position];
            }
        }
        let mut gram = vec![0.0; terms * terms];
        if autosomal > 0 {
            let by_term = Matrix::windows(&columns, autosomal, kept.len());
            multiply(&mut gram, 0.0, 1.0, by_term, by_term.transposed());
        }
        Design { arm_ends: arm_ends.collect(), masks, autosomal, terms, columns, running_sums, gram, kept }
    }

    /// Each regressor over `kept`.
    pub fn columns(&self) -> impl Iterator<Item = &[f32]> {
        self.columns.chunks_exact(self.kept.len().max(1))
    }
}

const SEQUENCE_TERMS: usize = 10;

/// A quartic in GC, three stand-ins for mappability, and their products with GC, which tell
/// Alu-rich bins from other GC-rich ones. Each factor is a generous log2 effect size.
fn sequence_terms(tracks: &Tracks) -> [Vec<f32>; SEQUENCE_TERMS] {
    let gc_power = |power, size: f32| tracks.gc.iter().map(|&gc| size * gc_score(gc).powi(power)).collect();
    let scaled = |track: &[f32], size: f32| track.iter().map(|share| size * share).collect();
    let by_gc = |track: &[f32], typical: f32, power, size: f32| {
        track.iter().zip(&tracks.gc).map(|(share, &gc)| size * (share - typical) * gc_score(gc).powi(power)).collect()
    };
    [
        by_gc(&tracks.repeat, 0.5, 1, 0.2),
        by_gc(&tracks.repeat, 0.5, 2, 0.06),
        by_gc(&tracks.long_repeat, 0.05, 1, 0.3),
        gc_power(1, 0.2),
        gc_power(2, 0.05),
        gc_power(3, 0.01),
        gc_power(4, 0.002),
        scaled(&tracks.long_repeat, 0.7),
        scaled(&tracks.repeat, 0.3),
        scaled(&tracks.usable, 1.0),
    ]
}

fn masks(grid: Grid, patterns: &[Vec<f32>]) -> Vec<Option<Mask>> {
    let tracks = Tracks::of(grid.build());
    let mut unstable = vec![0.0; tracks.gc.len()];
    for pattern in patterns {
        for (flag, value) in unstable.iter_mut().zip(&pattern[..Grid::finest(grid.build()).autosomal_bins()]) {
            *flag = if value.is_nan() { 1.0 } else { *flag };
        }
    }
    let mask = |parts: std::ops::Range<usize>| {
        // Over a whole bin's width, so that a chromosome's short last bin counts as unmappable.
        let share = |track: &[f32]| track[parts.clone()].iter().sum::<f32>() / grid.coarseness() as f32;
        if share(&tracks.centromere) > 0.0 {
            Some(Mask::Centromere)
        } else if share(&tracks.usable) < 0.9 || parts.len() < grid.coarseness() {
            Some(Mask::Unmappable)
        } else {
            (share(&unstable) > MAX_UNSTABLE_SHARE).then_some(Mask::Unstable)
        }
    };
    grid.finest_parts().map(mask).collect()
}
