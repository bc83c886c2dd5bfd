//! The separate solutions that a joint posterior holds.

use serde::Serialize;

use super::JointGrid;

/// Two peaks are one solution unless the pass between them is under this share of the lower one.
const MAX_PASS: f64 = 0.5;
/// Less likely solutions are not listed.
const MIN_PROBABILITY: f64 = 0.05;

/// A peak of the joint posterior.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mode {
    /// The fraction at the peak.
    pub tumor_fraction: f64,
    /// The ploidy at the peak.
    pub ploidy: f64,
    /// The probability of the peak's whole hill, given that there is a tumour.
    pub probability: f64,
}

impl JointGrid {
    /// The fraction and ploidy in the middle of a cell.
    pub(crate) fn centre(&self, row: usize, column: usize) -> (f64, f64) {
        let middle = |edges: &[f64], cell: usize| (edges[cell] + edges[cell + 1]) / 2.0;
        (middle(&self.fraction_edges, row), middle(&self.ploidy_edges, column))
    }

    /// `mass`, blurred by about a cell. This hides the steps between the slices that the grid is summed from.
    pub(crate) fn smoothed(&self) -> Vec<Vec<f64>> {
        // Blurs along the rows and transposes, so that two passes blur both ways.
        let pass = |rows: &[Vec<f64>]| -> Vec<Vec<f64>> {
            let blurred = |row: &Vec<f64>, at: usize| {
                let near = |shift: isize| row[at.saturating_add_signed(shift).min(row.len() - 1)];
                (near(-2) + 4.0 * near(-1) + 6.0 * near(0) + 4.0 * near(1) + near(2)) / 16.0
            };
            (0..rows[0].len()).map(|at| rows.iter().map(|row| blurred(row, at)).collect()).collect()
        };
        pass(&pass(&self.mass))
    }

    /// The solutions of 5% or more, the likeliest first.
    pub fn modes(&self) -> Vec<Mode> {
        let (height, columns) = (self.smoothed().concat(), self.ploidy_edges.len() - 1);
        let mut order: Vec<usize> = (0..height.len()).collect();
        order.sort_by(|&a, &b| height[b].total_cmp(&height[a]));

        // Going down from the top, each cell points to the peak of a hill that it touches.
        let mut peak_of: Vec<Option<usize>> = vec![None; height.len()];
        for &cell in &order {
            let (row, column) = (cell / columns, cell % columns);
            let around = |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
            let touching =
                around(row, self.mass.len()).flat_map(|row| around(column, columns).map(move |c| row * columns + c));
            let hills: Vec<usize> = touching.filter_map(|other| summit(&peak_of, other)).collect();
            let top = hills.iter().copied().max_by(|&a, &b| height[a].total_cmp(&height[b])).unwrap_or(cell);
            peak_of[cell] = Some(top);
            for hill in hills.into_iter().filter(|&hill| height[cell] > MAX_PASS * height[hill]) {
                peak_of[hill] = Some(top);
            }
        }

        let mut mass = vec![0.0; height.len()];
        for (cell, share) in self.mass.iter().flatten().enumerate() {
            mass[summit(&peak_of, cell).unwrap_or(cell)] += share;
        }
        let mode = |(cell, probability): (usize, f64)| {
            let (tumor_fraction, ploidy) = self.centre(cell / columns, cell % columns);
            (probability >= MIN_PROBABILITY).then_some(Mode { tumor_fraction, ploidy, probability })
        };
        let mut modes: Vec<Mode> = mass.into_iter().enumerate().filter_map(mode).collect();
        modes.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        modes
    }
}

/// Follows merged hills to their highest peak. `None` for a cell that is not yet reached.
fn summit(peak_of: &[Option<usize>], mut cell: usize) -> Option<usize> {
    while peak_of[cell]? != cell {
        cell = peak_of[cell]?;
    }
    Some(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A mixture of round normal hills, each a weight and a centre in cells.
    fn grid(hills: &[(f64, f64, f64)]) -> JointGrid {
        let edges: Vec<f64> = (0..=60).map(|edge| f64::from(edge) - 0.5).collect();
        let density = |row: i32, column: i32| -> f64 {
            let squares = |y: f64, x: f64| (f64::from(row) - y).powi(2) + (f64::from(column) - x).powi(2);
            hills
                .iter()
                .map(|&(weight, y, x)| weight * (-squares(y, x) / 18.0).exp() / (18.0 * std::f64::consts::PI))
                .sum()
        };
        let mass = (0..60).map(|row| (0..60).map(|column| density(row, column)).collect()).collect();
        JointGrid { fraction_edges: edges.clone(), ploidy_edges: edges, mass }
    }

    #[test]
    fn separate_hills_are_solutions_with_their_weights() {
        let modes = grid(&[(0.28, 15.0, 45.0), (0.7, 40.0, 12.0), (0.02, 45.0, 45.0)]).modes();
        let found: Vec<_> =
            modes.iter().map(|m| (m.tumor_fraction, m.ploidy, (100.0 * m.probability).round())).collect();
        assert_eq!(found, [(40.0, 12.0, 70.0), (15.0, 45.0, 28.0)]);
    }

    #[test]
    fn a_shallow_dip_does_not_split_a_solution() {
        let modes = grid(&[(0.5, 30.0, 26.0), (0.5, 30.0, 34.0)]).modes();
        assert_eq!(modes.len(), 1);
        assert!(modes[0].probability > 0.99);
    }
}
