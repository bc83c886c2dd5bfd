//! The regression that finds one sample's background.
//!
//! A tumour is constant over long stretches and the background is not. So the fit gives each
//! stretch its own free level, and learns the coefficients only from the wiggles inside them.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::design::Design;
use crate::numeric::{Matrix, add_scaled, dot, mean, multiply};

/// The regression, restricted to the autosomal bins that a sample has.
pub(super) struct Regression<'a> {
    design: &'a Design,
    /// Positions in `design.kept`, rising.
    observed: &'a [u32],
    /// The other autosomal positions, and the regressors at each.
    missing: Vec<u32>,
    missing_rows: Vec<f32>,
    gram: Vec<f32>,
}

impl<'a> Regression<'a> {
    pub fn new(design: &'a Design, observed: &'a [u32]) -> Self {
        let mut seen = observed.iter().peekable();
        let missing: Vec<u32> =
            (0..design.autosomal as u32).filter(|position| seen.next_if_eq(&position).is_none()).collect();
        let mut missing_rows = Vec::with_capacity(missing.len() * design.terms);
        for &position in &missing {
            missing_rows.extend(design.columns().map(|column| column[position as usize]));
        }
        let mut gram = design.gram.clone();
        subtract_products(&mut gram, &missing_rows, design.terms);
        Regression { design, observed, missing, missing_rows, gram }
    }

    /// The background at every kept bin. `log2` and `stretches` are over the observed bins, and
    /// `noise` sets how far the coefficients' prior pulls them to 0.
    pub fn fit(&self, log2: &[f32], stretches: &[Range<usize>], noise: f32) -> Vec<f32> {
        let (design, terms) = (self.design, self.design.terms);
        let mut wiggles = vec![0.0; design.autosomal];
        let mut levels = Vec::with_capacity(stretches.len() * terms);
        for stretch in stretches {
            let centre = mean(&log2[stretch.clone()]);
            for (&position, value) in self.observed[stretch.clone()].iter().zip(&log2[stretch.clone()]) {
                wiggles[position as usize] = value - centre;
            }
            self.push_level(stretch, &mut levels);
        }
        let mut gram = self.gram.clone();
        subtract_products(&mut gram, &levels, terms);

        // The floor stays above the rounding of the Gram matrix when a profile has almost no noise.
        let ridge = f64::from(noise * noise).max(1e-4);
        let normal = DMatrix::from_iterator(terms, terms, gram.into_iter().map(f64::from))
            + DMatrix::identity(terms, terms) * ridge;
        let products = DVector::from_iterator(terms, design.columns().map(|column| f64::from(dot(column, &wiggles))));
        let mut background = vec![0.0; design.kept.len()];
        if let Some(coefficients) = normal.lu().solve(&products) {
            for (column, &coefficient) in design.columns().zip(&coefficients) {
                add_scaled(&mut background, coefficient as f32, column);
            }
        }
        background
    }

    /// Appends the regressors' sums over a stretch, divided by the root of its size.
    fn push_level(&self, stretch: &Range<usize>, levels: &mut Vec<f32>) {
        let terms = self.design.terms;
        let (first, end) = (self.observed[stretch.start], self.observed[stretch.end - 1] + 1);
        let running = |position: u32| &self.design.running_sums[position as usize * terms..][..terms];
        let weight = (stretch.len() as f32).sqrt().recip();
        let start = levels.len();
        levels.extend(running(end).iter().zip(running(first)).map(|(after, before)| weight * (after - before)));
        let missing_before = |position: u32| self.missing.partition_point(|&other| other < position) * terms;
        for row in self.missing_rows[missing_before(first)..missing_before(end)].chunks_exact(terms) {
            add_scaled(&mut levels[start..], -weight, row);
        }
    }
}

fn subtract_products(gram: &mut [f32], rows: &[f32], terms: usize) {
    let rows = Matrix::new(rows, terms);
    multiply(gram, 1.0, -1.0, rows.transposed(), rows);
}
