//! The regression that finds one sample's background.
//!
//! A tumour's ratio is constant over long runs of bins, and the background is not. So each run has an intercept of its
//! own, and only the deviations inside the runs decide the coefficients.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::correct::MIN_NOISE;
use super::design::Design;
use super::despike;
use super::pieces::{arms, partition};
use crate::numeric::{Matrix, mean, multiply_gram, neighbour_noise};

/// The first fit, before any breakpoint is known, takes the tumour as constant over this many 500 kb bins.
const FIRST_RUN: usize = 20;
/// No background moves a bin further than this from the mean of its run, in log2.
const MAX_DEVIATION: f32 = 0.6;

/// The log2 background at every bin of the grid, from the `log2` of the autosomal bins `observed`, in order.
///
/// Fits twice: on short runs, then on the longer ones between the breakpoints that this reveals.
pub(super) fn fit(design: &Design, observed: &[usize], log2: &[f32]) -> Vec<f32> {
    let (regression, grid) = (Regression::new(design, observed), design.grid);
    let (arms, length) = (arms(observed, grid), (FIRST_RUN / grid.coarseness()).max(4));
    let split = |arm: Range<usize>| arm.clone().step_by(length).map(move |start| start..arm.end.min(start + length));
    let runs: Vec<_> = arms.iter().cloned().flat_map(split).collect();
    let mut target = log2.to_vec();
    clip_to_runs(&mut target, &runs, MAX_DEVIATION);
    let first = regression.fit(&target, &runs, neighbour_noise(log2));

    let mut residual: Vec<f32> = log2.iter().zip(observed).map(|(value, &bin)| value - first[bin]).collect();
    let noise = neighbour_noise(&residual).max(MIN_NOISE);
    despike(&mut residual, noise, grid);
    let runs = partition(&residual, &arms, noise);
    // One step of Huber's robust regression: outliers are pulled in to the first fit.
    clip_to_runs(&mut residual, &runs, 3.0 * noise);
    residual.iter_mut().zip(observed).for_each(|(value, &bin)| *value += first[bin]);
    regression.fit(&residual, &runs, noise)
}

fn clip_to_runs(values: &mut [f32], runs: &[Range<usize>], limit: f32) {
    for run in runs {
        let centre = mean(&values[run.clone()]);
        values[run.clone()].iter_mut().for_each(|value| *value = (*value - centre).clamp(-limit, limit));
    }
}

/// The regression, restricted to the autosomal bins that a sample has.
struct Regression<'a> {
    design: &'a Design,
    observed: &'a [usize],
    gram: Vec<f32>,
}

impl<'a> Regression<'a> {
    fn new(design: &'a Design, observed: &'a [usize]) -> Self {
        let mut seen = observed.iter().peekable();
        let missing: Vec<usize> = design.fitted.iter().copied().filter(|bin| seen.next_if_eq(&bin).is_none()).collect();
        let mut gram = design.gram.clone();
        design.regressors.add_gram(&mut gram, -1.0, &missing);
        Regression { design, observed, gram }
    }

    /// The background at every bin. `log2` and `runs` are over the observed bins, and
    /// `noise` sets how far the coefficients' prior pulls them to 0.
    fn fit(&self, log2: &[f32], runs: &[Range<usize>], noise: f32) -> Vec<f32> {
        let regressors = &self.design.regressors;
        let (terms, width, unit) = (regressors.units.len(), regressors.width(), |at| f64::from(regressors.units[at]));
        let mut deviations = log2.to_vec();
        for run in runs {
            let centre = mean(&log2[run.clone()]);
            deviations[run.clone()].iter_mut().for_each(|value| *value -= centre);
        }
        let (products, levels) = regressors.sums(self.observed, &deviations, runs);
        let mut gram = self.gram.clone();
        multiply_gram(&mut gram, 1.0, -1.0, Matrix::new(&levels, width));

        // The floor stays above the rounding of the Gram matrix when a profile has almost no noise.
        let ridge = f64::from(noise * noise).max(1e-4);
        let normal = DMatrix::from_fn(terms, terms, |row, column| {
            f64::from(gram[column * width + row]) * unit(row) * unit(column) + if row == column { ridge } else { 0.0 }
        });
        let products = DVector::from_fn(terms, |term, _| f64::from(products[term]) * unit(term));
        let mut coefficients = vec![0.0; width];
        for (term, solved) in normal.cholesky().map(|factor| factor.solve(&products)).iter().flatten().enumerate() {
            coefficients[term] = (solved * unit(term)) as f32;
        }
        regressors.combined(&coefficients)
    }
}
