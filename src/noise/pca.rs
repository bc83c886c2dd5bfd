//! Principal components of long profiles, through their Gram matrix.

use nalgebra::DMatrix;

use crate::numeric::{Matrix, add_scaled, multiply, multiply_gram};
use crate::random::{normals, stream};

/// More rows than this are first reduced to this many linear combinations, which keeps the time linear in their number.
const MIXTURES: usize = 128;
const POWER_ITERATIONS: usize = 3;

pub(crate) struct Component {
    /// The pattern at a score of 1.
    pub pattern: Vec<f32>,
    /// Each row's score. They have mean 0 and variance 1.
    pub scores: Vec<f32>,
}

/// The leading components of the centred `rows` that together explain `share` of the variance, up to `most`.
pub(crate) fn components(rows: &[f32], columns: usize, share: f64, most: usize) -> Vec<Component> {
    let count = rows.len() / columns;
    let basis = leading_subspace(rows, columns);
    let (size, mixed) = (basis.ncols(), mix(&basis, rows, columns));
    let mut gram = vec![0.0; size * size];
    multiply_gram(&mut gram, 0.0, 1.0, Matrix::new(&mixed, columns).transposed());
    let eigen = DMatrix::from_iterator(size, size, gram.into_iter().map(f64::from)).symmetric_eigen();
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));

    let mut unexplained = share * rows.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>();
    let needed = order.into_iter().take(most).take_while(|&index| {
        let wanted = unexplained > 0.0;
        unexplained -= eigen.eigenvalues[index];
        wanted
    });
    let component = |index: usize| {
        let direction = eigen.eigenvectors.column(index).map(|weight| (weight * (count as f64).sqrt()) as f32);
        let scores: Vec<f32> = (&basis * direction).data.into();
        let mut pattern = vec![0.0; columns];
        for (row, score) in rows.chunks_exact(columns).zip(&scores) {
            add_scaled(&mut pattern, score / count as f32, row);
        }
        Component { pattern, scores }
    };
    needed.map(component).collect()
}

/// Orthonormal columns of weights on the rows, which span the leading components' scores (Halko et al. 2011).
fn leading_subspace(rows: &[f32], columns: usize) -> DMatrix<f32> {
    let count = rows.len() / columns;
    if count <= MIXTURES {
        return DMatrix::identity(count, count);
    }
    let mut basis = DMatrix::from_vec(count, MIXTURES, normals(&mut stream(1, 0), count * MIXTURES));
    for _ in 0..POWER_ITERATIONS {
        let (mixed, all) = (mix(&basis, rows, columns), Matrix::new(rows, columns));
        multiply(basis.as_mut_slice(), 0.0, 1.0, Matrix::new(&mixed, columns), all.transposed());
        basis = basis.qr().q();
    }
    basis
}

/// Linear combinations of `rows`, one for each column of `weights`.
fn mix(weights: &DMatrix<f32>, rows: &[f32], columns: usize) -> Vec<f32> {
    let mut mixed = vec![0.0; weights.ncols() * columns];
    multiply(&mut mixed, 0.0, 1.0, Matrix::new(weights.as_slice(), weights.nrows()), Matrix::new(rows, columns));
    mixed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::dot;

    #[test]
    fn one_direction_of_variation_is_one_component() {
        let found = components(&[1.0, 2.0, -1.0, -2.0], 2, 0.95, 9);
        assert_eq!(found.len(), 1);
        let rebuilt: Vec<f32> = found[0].pattern.iter().map(|value| value * found[0].scores[0]).collect();
        assert!((rebuilt[0] - 1.0).abs() < 1e-5 && (rebuilt[1] - 2.0).abs() < 1e-5);
    }

    #[test]
    fn a_pattern_is_found_among_many_noisy_rows() {
        let (rng, columns) = (&mut stream(3, 0), 400);
        let (pattern, scores) = (normals(rng, columns), normals(rng, 4 * MIXTURES));
        let mut rows = normals(rng, columns * scores.len());
        rows.chunks_exact_mut(columns).zip(&scores).for_each(|(row, score)| add_scaled(row, 0.5 * score, &pattern));
        let found = components(&rows, columns, 0.95, 9);
        let cosine = |a: &[f32], b: &[f32]| dot(a, b).abs() / (dot(a, a) * dot(b, b)).sqrt();
        assert!(found.len() == 9 && cosine(&found[0].pattern, &pattern) > 0.99);
        assert!((dot(&found[0].scores, &found[0].scores) / scores.len() as f32 - 1.0).abs() < 1e-3);
        assert!(cosine(&found[0].scores, &scores) > 0.99 && cosine(&found[0].scores, &found[1].scores) < 1e-3);
    }
}
