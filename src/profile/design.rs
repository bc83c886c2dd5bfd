//! The mask and the regressors of the background fit, on one grid.

use super::regressors::Regressors;
use super::{Mask, Preprocessing, Templates};
use crate::genome::{Grid, Projection, Tracks};
use crate::numeric::{gather, mean};

/// A coarse bin is masked only if more than this share of it is unstable, since the rest dilutes a small part.
const MAX_UNSTABLE_SHARE: f32 = 0.25;

/// Everything about the fit that does not depend on the sample.
#[derive(Debug)]
pub(super) struct Design {
    pub grid: Grid,
    /// 1 for each 500 kb bin that a template masks.
    unstable: Vec<f32>,
    pub masks: Vec<Option<Mask>>,
    /// The unmasked autosomal bins. Only they enter the fit.
    pub fitted: Vec<usize>,
    /// The regressors over every bin, scaled so that each coefficient's prior SD is 1.
    pub regressors: Regressors,
    /// The regressors' inner products over `fitted`.
    pub gram: Vec<f32>,
}

impl Design {
    pub fn new(preprocessing: Preprocessing, templates: &Templates, grid: Grid) -> Design {
        let unstable = vec![0.0; Grid::finest(grid.build()).bin_count()];
        let sequence = preprocessing.terms(grid.build()).into_iter().map(|fine| coarsened(fine, grid));
        Design::assemble(grid, unstable, Regressors::new(grid.bin_count()), sequence.collect(), templates)
    }

    /// The design with `more` templates, which saves carrying the others to this grid again.
    pub fn extended(&self, more: &Templates) -> Design {
        Design::assemble(self.grid, self.unstable.clone(), self.regressors.clone(), Vec::new(), more)
    }

    /// Adds `columns`, then the templates, to `regressors`.
    fn assemble(
        grid: Grid,
        mut unstable: Vec<f32>,
        mut regressors: Regressors,
        mut columns: Vec<Vec<f32>>,
        templates: &Templates,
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
        let fitted: Vec<usize> = (0..grid.autosomal_bins()).filter(|&bin| masks[bin].is_none()).collect();
        for mut column in columns {
            let centre = mean(&gather(&column, &fitted));
            column.iter_mut().for_each(|value| *value -= centre);
            regressors.push(&column);
        }
        let mut gram = vec![0.0; regressors.width().pow(2)];
        regressors.add_gram(&mut gram, 1.0, &fitted);
        Design { grid, unstable, masks, fitted, regressors, gram }
    }
}

/// The means of 500 kb values over the bins of `grid`, with NaN as 0.
fn coarsened(mut fine: Vec<f32>, grid: Grid) -> Vec<f32> {
    fine.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
    Projection { from: Grid::finest(grid.build()), to: grid }.apply(&fine)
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
