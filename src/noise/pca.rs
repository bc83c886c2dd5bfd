//! Principal components of a few long profiles, through their Gram matrix.

use nalgebra::DMatrix;

use crate::numeric::{Matrix, add_scaled, multiply_gram};

pub(super) struct Component {
    /// The pattern at a score of 1.
    pub pattern: Vec<f32>,
    /// Each row's score. They have mean 0 and variance 1.
    pub scores: Vec<f32>,
}

/// The leading components of the centred `rows` that together explain `share` of the variance, up to `most`.
pub(super) fn components(rows: &[f32], columns: usize, share: f64, most: usize) -> Vec<Component> {
    let count = rows.len() / columns;
    let matrix = Matrix::new(rows, columns);
    let mut gram = vec![0.0; count * count];
    multiply_gram(&mut gram, 0.0, 1.0, matrix.transposed());
    let eigen = DMatrix::from_iterator(count, count, gram.into_iter().map(f64::from)).symmetric_eigen();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));

    let mut unexplained = share * eigen.eigenvalues.sum();
    let needed = order.into_iter().take(most).take_while(|&index| {
        let wanted = unexplained > 0.0;
        unexplained -= eigen.eigenvalues[index];
        wanted
    });
    let component = |index: usize| {
        let scores: Vec<f32> =
            eigen.eigenvectors.column(index).iter().map(|score| (score * (count as f64).sqrt()) as f32).collect();
        let mut pattern = vec![0.0; columns];
        for (row, score) in rows.chunks_exact(columns).zip(&scores) {
            add_scaled(&mut pattern, score / count as f32, row);
        }
        Component { pattern, scores }
    };
    needed.map(component).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_direction_of_variation_is_one_component() {
        let found = components(&[1.0, 2.0, -1.0, -2.0], 2, 0.95, 9);
        assert_eq!(found.len(), 1);
        let rebuilt: Vec<f32> = found[0].pattern.iter().map(|value| value * found[0].scores[0]).collect();
        assert!((rebuilt[0] - 1.0).abs() < 1e-5 && (rebuilt[1] - 2.0).abs() < 1e-5);
    }
}
