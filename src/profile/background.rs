//! The regression that finds one sample's background.
//!
//! A tumour is constant over long stretches and the background is not. So the fit gives each
//! stretch its own free level, and learns the coefficients only from the wiggles inside them.

use std::ops::Range;

use memchr::memchr_iter;
use nalgebra::{DMatrix, DVector};

use super::design::Design;
use crate::numeric::{Matrix, mean, multiply_gram};

/// The regression, restricted to the autosomal bins that a sample has.
pub(super) struct Regression<'a> {
    design: &'a Design,
    /// Positions in `design.kept`, rising.
    observed: &'a [u32],
    gram: Vec<f32>,
}

impl<'a> Regression<'a> {
    pub fn new(design: &'a Design, observed: &'a [u32]) -> Self {
        let mut is_seen = vec![0; design.autosomal];
        observed.iter().for_each(|&position| is_seen[position as usize] = 1);
        let mut gram = design.gram.clone();
        design.regressors.add_gram(&mut gram, -1.0, &memchr_iter(0, &is_seen).collect::<Vec<_>>());
        Regression { design, observed, gram }
    }

    /// The background at every kept bin. `log2` and `stretches` are over the observed bins, and
    /// `noise` sets how far the coefficients' prior pulls them to 0.
    pub fn fit(&self, log2: &[f32], stretches: &[Range<usize>], noise: f32) -> Vec<f32> {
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
        for (term, solved) in normal.lu().solve(&products).iter().flatten().enumerate() {
            coefficients[term] = (solved * unit(term)) as f32;
        }
        regressors.combined(&coefficients)
    }
}
