//! The slow noise of a corrected profile: waves along each chromosome, and shapes that follow the sequence.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use nalgebra::DMatrix;

use super::parameters::WAVE_LENGTH;
use crate::genome::{Grid, Projection};
use crate::noise::Artefacts;
use crate::numeric::{Matrix, multiply, multiply_gram};
use crate::profile::Templates;

/// The principal components of the shapes that are kept.
pub(super) const SHAPES: usize = 21;

/// The shapes that a lab's background leaves, worked out once per grid.
#[derive(Debug)]
pub(super) struct Shapes<'m> {
    templates: &'m Templates,
    by_grid: Mutex<HashMap<Grid, Arc<[f32]>>>,
}

impl<'m> Shapes<'m> {
    pub fn new(templates: &'m Templates) -> Self {
        Shapes { templates, by_grid: Mutex::default() }
    }

    /// [`SHAPES`] values per autosomal bin. Standard normal coefficients give a drift with an RMS near 1.
    pub fn on(&self, grid: Grid) -> Arc<[f32]> {
        let mut by_grid = self.by_grid.lock().unwrap_or_else(PoisonError::into_inner);
        by_grid.entry(grid).or_insert_with(|| self.components(grid).into()).clone()
    }

    fn components(&self, grid: Grid) -> Vec<f32> {
        let (artefacts, bins) = (Artefacts::new(grid.build(), self.templates), grid.autosomal_bins());
        let projection = Projection { from: Grid::finest(grid.build()), to: grid };
        let count = artefacts.shapes().len();
        let rows: Vec<f32> =
            artefacts.shapes().iter().flat_map(|shape| projection.apply(shape).into_iter().take(bins)).collect();
        let (matrix, mut gram) = (Matrix::new(&rows, bins), vec![0.0; count * count]);
        multiply_gram(&mut gram, 0.0, 1.0, matrix.transposed());
        let eigen = DMatrix::from_iterator(count, count, gram.into_iter().map(f64::from)).symmetric_eigen();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let weight = |at: usize| eigen.eigenvectors[(at / SHAPES, order[at % SHAPES])] as f32;
        let weights: Vec<f32> = (0..count * SHAPES).map(weight).collect();
        let mut components = vec![0.0; bins * SHAPES];
        multiply(
            &mut components,
            0.0,
            (count as f32).sqrt().recip(),
            matrix.transposed(),
            Matrix::new(&weights, SHAPES),
        );
        components
    }
}

/// The correlation of a wave between each of the rising `bins` and the one before: 0 at a chromosome's first.
pub(super) fn wave_links(bins: &[usize], grid: Grid) -> Vec<f64> {
    let step = (-f64::from(grid.bin_size()) / WAVE_LENGTH).exp();
    let link = |pair: &[usize]| {
        if grid.bin(pair[0]).chrom == grid.bin(pair[1]).chrom { step.powi((pair[1] - pair[0]) as i32) } else { 0.0 }
    };
    std::iter::once(0.0).chain(bins.windows(2).map(link)).collect()
}

/// The Kalman filter of white noise plus waves (an Ornstein-Uhlenbeck process).
/// It applies the inverse Cholesky factor of their covariance in time linear in the bins.
pub(super) struct Whitener {
    /// Per bin: the link from the last, the filter's gain, and 1 over the innovation's SD.
    steps: Vec<[f32; 3]>,
    /// The log determinant of the covariance.
    pub log_determinant: f64,
}

impl Whitener {
    /// For noise with the variances `white`, and waves of SD `wave`.
    pub fn new(links: &[f64], white: &[f32], wave: f64) -> Whitener {
        let (mut variance, mut log_determinant) = (0.0, 0.0);
        let step = |(&link, &white): (&f64, &f32)| {
            let white = f64::from(white);
            let predicted = link * link * variance + (1.0 - link * link) * wave * wave;
            let total = predicted + white;
            variance = predicted * white / total;
            log_determinant += total.ln();
            [link, predicted / total, total.sqrt().recip()].map(|value| value as f32)
        };
        Whitener { steps: links.iter().zip(white).map(step).collect(), log_determinant }
    }

    /// Whitens each of `N` columns in place.
    pub fn apply<const N: usize>(&self, rows: &mut [[f32; N]]) {
        let mut state = [0.0; N];
        for (row, &[link, gain, scale]) in rows.iter_mut().zip(&self.steps) {
            for (value, state) in row.iter_mut().zip(&mut state) {
                let innovation = *value - link * *state;
                *state = link * *state + gain * innovation;
                *value = innovation * scale;
            }
        }
    }

    /// The transpose of [`Whitener::apply`]. After it, that is the inverse of the covariance.
    pub fn apply_transposed(&self, values: &mut [f32]) {
        let mut carried = 0.0;
        for (value, &[link, gain, scale]) in values.iter_mut().zip(&self.steps).rev() {
            *value = *value * scale + gain * carried;
            carried = link * (carried - *value);
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;

    #[test]
    fn the_filter_inverts_the_dense_covariance() {
        let (links, values) = ([0.0, 0.9, 0.5, 0.0, 0.8], [1.0, -2.0, 0.5, 3.0, 1.0]);
        let white = [0.25, 0.5, 0.25, 1.0, 4.0];
        let covariance = DMatrix::from_fn(5, 5, |a, b| {
            4.0 * links[a.min(b) + 1..=a.max(b)].iter().product::<f64>()
                + if a == b { f64::from(white[a]) } else { 0.0 }
        });
        let whitener = Whitener::new(&links, &white, 2.0);
        assert!((whitener.log_determinant - covariance.determinant().ln()).abs() < 1e-9);
        let mut rows = values.map(|value| [value as f32]);
        whitener.apply(&mut rows);
        whitener.apply_transposed(rows.as_flattened_mut());
        let exact = covariance.lu().solve(&DVector::from_row_slice(&values)).unwrap();
        assert!(rows.iter().zip(&exact).all(|([found], exact)| (f64::from(*found) - exact).abs() < 1e-4));
    }
}
