//! The mask and the regressors of the background fit, on one grid.

use super::regressors::Regressors;
use super::{Mask, Templates};
use crate::genome::{Chrom, Grid, Projection, Tracks, centromere};
use crate::numeric::mean;

/// A coarse bin survives this share of unstable parts, which it dilutes.
const MAX_UNSTABLE_SHARE: f32 = 0.25;

/// GC content in SDs from the genome's mean. The few bins beyond the limits would bend a polynomial.
pub fn gc_score(gc: f32) -> f32 {
    (gc.clamp(0.33, 0.6) - 0.41) / 0.05
}

/// Everything about the fit that does not depend on the sample.
#[derive(Debug)]
pub(super) struct Design {
    grid: Grid,
    /// 1 for each 500 kb bin that a template masks.
    unstable: Vec<f32>,
    pub masks: Vec<Option<Mask>>,
    /// The unmasked bins in order, X and Y last.
    pub kept: Vec<u32>,
    /// How many of `kept` are autosomal. Only they enter the fit.
    pub autosomal: usize,
    /// Where each autosomal arm ends in `kept`.
    pub arm_ends: Vec<usize>,
    /// The regressors over `kept`, scaled so that each coefficient's prior SD is 1.
    pub regressors: Regressors,
    /// The regressors' inner products over the autosomes.
    pub gram: Vec<f32>,
}

impl Design {
    pub fn new(templates: &Templates, grid: Grid) -> Design {
        let unstable = vec![0.0; Grid::finest(grid.build()).bin_count()];
        let sequence = sequence_terms(Tracks::of(grid.build())).map(|fine| coarsened(fine, grid));
        Design::assemble(grid, unstable, sequence.into(), templates, |kept| Regressors::new(kept.len()))
    }

    /// The design with `more` templates, which saves carrying the others to this grid again.
    pub fn extended(&self, more: &Templates) -> Design {
        Design::assemble(self.grid, self.unstable.clone(), Vec::new(), more, |kept| {
            let mut still_kept = kept.iter().peekable();
            let stays = |&position: &usize| still_kept.next_if_eq(&&self.kept[position]).is_some();
            self.regressors.on(&(0..self.kept.len()).filter(stays).collect::<Vec<_>>())
        })
    }

    /// The regressors are those that `earlier` gives for the kept bins, then `columns`, then the templates.
    fn assemble(
        grid: Grid,
        mut unstable: Vec<f32>,
        mut columns: Vec<Vec<f32>>,
        templates: &Templates,
        earlier: impl FnOnce(&[u32]) -> Regressors,
    ) -> Design {
        let finest = Grid::finest(grid.build());
        for template in &templates.0 {
            let fine = Projection { from: template.grid, to: finest }.blend(&template.values);
            for (flag, value) in unstable.iter_mut().zip(&fine[..finest.autosomal_bins()]) {
                *flag = if value.is_nan() { 1.0 } else { *flag };
            }
            columns.push(coarsened(fine, grid));
        }
        let masks = masks(grid, &unstable);
        let kept: Vec<u32> = (0..).zip(&masks).filter(|(_, mask)| mask.is_none()).map(|(bin, _)| bin).collect();
        let position = |bin: usize| kept.partition_point(|&other| (other as usize) < bin);
        let autosomal = position(grid.autosomal_bins());
        let arm_ends = Chrom::autosomes().flat_map(|chrom| {
            let range = grid.range(chrom);
            [grid.index(chrom, centromere(grid.build(), chrom)).unwrap_or(range.start), range.end].map(position)
        });

        let mut regressors = earlier(&kept);
        for values in columns {
            let mut column: Vec<f32> = kept.iter().map(|&bin| values[bin as usize]).collect();
            let centre = mean(&column[..autosomal]);
            column.iter_mut().for_each(|value| *value -= centre);
            regressors.push(&column);
        }
        let mut gram = vec![0.0; regressors.width().pow(2)];
        regressors.add_gram(&mut gram, 1.0, &Vec::from_iter(0..autosomal));
        Design { arm_ends: arm_ends.collect(), grid, unstable, masks, kept, autosomal, regressors, gram }
    }
}

/// The means of 500 kb values over the bins of `grid`, with NaN as 0.
fn coarsened(mut fine: Vec<f32>, grid: Grid) -> Vec<f32> {
    fine.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
    Projection { from: Grid::finest(grid.build()), to: grid }.apply(&fine)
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

fn masks(grid: Grid, unstable: &[f32]) -> Vec<Option<Mask>> {
    let tracks = Tracks::of(grid.build());
    let mask = |parts: std::ops::Range<usize>| {
        // Over a whole bin's width, so that a chromosome's short last bin counts as unmappable.
        let share = |track: &[f32]| track[parts.clone()].iter().sum::<f32>() / grid.coarseness() as f32;
        if share(&tracks.centromere) > 0.0 {
            Some(Mask::Centromere)
        } else if share(&tracks.usable) < 0.9 || parts.len() < grid.coarseness() {
            Some(Mask::Unmappable)
        } else {
            (share(unstable) > MAX_UNSTABLE_SHARE).then_some(Mask::Unstable)
        }
    };
    grid.finest_parts().map(mask).collect()
}
