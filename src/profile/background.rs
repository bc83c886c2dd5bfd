//! The regression that finds one sample's background.
//!
//! A tumour is constant over long stretches and the background is not. So the fit gives each
//! stretch its own free level, and learns the coefficients only from the wiggles inside them.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::correct::MIN_NOISE;
use super::design::Design;
use super::despike;
use super::pieces::{arms, partition};
use crate::numeric::{Matrix, mean, multiply_gram, neighbour_noise};

/// The first fit, before any breakpoint is known, takes the tumour as constant over this many 500 kb bins.
const FIRST_STRETCH: usize = 20;
/// No background moves a bin further than this from its stretch, in log2.
const MAX_WIGGLE: f32 = 0.6;

/// The log2 background at every bin of the grid, from the `log2` of the rising autosomal bins `observed`.
///
/// Fits twice: on short stretches, then on the longer ones between the breakpoints that this reveals.
pub(super) fn fit(design: &Design, observed: &[usize], log2: &[f32]) -> Vec<f32> {
    let (regression, grid) = (Regression::new(design, observed), design.grid);
    let (arms, length) = (arms(observed, grid), (FIRST_STRETCH / grid.coarseness()).max(4));
    let split = |arm: Range<usize>| arm.clone().step_by(length).map(move |start| start..arm.end.min(start + length));
    let stretches: Vec<_> = arms.iter().cloned().flat_map(split).collect();
    let mut target = log2.to_vec();
    clip_to_stretches(&mut target, &stretches, MAX_WIGGLE);
    let first = regression.fit(&target, &stretches, neighbour_noise(log2));

    let mut residual: Vec<f32> = log2.iter().zip(observed).map(|(value, &bin)| value - first[bin]).collect();
    let noise = neighbour_noise(&residual).max(MIN_NOISE);
    despike(&mut residual, noise, grid);
    let stretches = partition(&residual, &arms, noise);
    // One step of Huber's robust regression: outliers are pulled in to the first fit.
    clip_to_stretches(&mut residual, &stretches, 3.0 * noise);
    residual.iter_mut().zip(observed).for_each(|(value, &bin)| *value += first[bin]);
    regression.fit(&residual, &stretches, noise)
}

fn clip_to_stretches(values: &mut [f32], stretches: &[Range<usize>], limit: f32) {
    for stretch in stretches {
        let centre = mean(&values[stretch.clone()]);
        values[stretch.clone()].iter_mut().for_each(|value| *value = (*value - centre).clamp(-limit, limit));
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

    /// The background at every bin. `log2` and `stretches` are over the observed bins, and
    /// `noise` sets how far the coefficients' prior pulls them to 0.
    fn fit(&self, log2: &[f32], stretches: &[Range<usize>], noise: f32) -> Vec<f32> {
        let regressors = &self.design.regressors;
        let (terms, width, unit) = (regressors.units.len(), regressors.width(), |at| f64::from(regressors.units[at]));
        let mut wiggles = log2.to_vec();
        for stretch in stretches {
            let centre = mean(&log2[stretch.clone()]);
            wiggles[stretch.clone()].iter_mut().for_each(|value| *value -= centre);
        }
        let (products, levels) = regressors.sums(self.observed, &wiggles, stretches);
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
