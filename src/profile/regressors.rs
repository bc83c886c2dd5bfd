//! The background's regressors, a row per bin.
//!
//! They are held to 16 bits, far below any sample's noise, because reading them is most of a fit's time.

use std::ops::Range;

use multiversion::multiversion;

use crate::numeric::{Matrix, multiply_gram};

/// The regressors that one pass handles: enough for the shipped model's and a panel's.
const BLOCK: usize = 48;
type Row = [i16; BLOCK];

/// A table of whole numbers, with the unit of each column.
#[derive(Clone, Debug)]
pub(super) struct Regressors {
    pub units: Vec<f32>,
    rows: usize,
    blocks: Vec<Vec<Row>>,
}

impl Regressors {
    pub fn new(rows: usize) -> Regressors {
        Regressors { units: Vec::new(), rows, blocks: Vec::new() }
    }

    /// The values in a row of [`Regressors::sums`]: the columns, then zeros.
    pub fn width(&self) -> usize {
        self.blocks.len() * BLOCK
    }

    /// Adds a column.
    pub fn push(&mut self, values: &[f32]) {
        let (block, lane) = (self.units.len() / BLOCK, self.units.len() % BLOCK);
        if lane == 0 {
            self.blocks.push(vec![[0; BLOCK]; self.rows]);
        }
        let largest = f32::from_bits(values.iter().map(|value| value.abs().to_bits()).fold(0, u32::max));
        let per_unit = f32::from(i16::MAX) / largest.max(1e-9);
        for (row, value) in self.blocks[block].iter_mut().zip(values) {
            row[lane] = (value * per_unit + 0.5f32.copysign(*value)) as i16;
        }
        self.units.push(per_unit.recip());
    }

    /// Adds `sign` times the columns' inner products over `rows` to `gram`, a square of [`Regressors::width`].
    pub fn add_gram(&self, gram: &mut [f32], sign: f32, rows: &[usize]) {
        for rows in rows.chunks(256) {
            let mut values = vec![[0.0; BLOCK]; rows.len() * self.blocks.len()];
            for (values, &row) in values.chunks_exact_mut(self.blocks.len()).zip(rows) {
                values.iter_mut().zip(&self.blocks).for_each(|(values, block)| *values = block[row].map(f32::from));
            }
            multiply_gram(gram, 1.0, sign, Matrix::new(values.as_flattened(), self.width()));
        }
    }

    /// The weighted sum of `rows`; and for each run of them, its plain sum divided by the square root of its length.
    pub fn sums(&self, rows: &[usize], weights: &[f32], runs: &[Range<usize>]) -> (Vec<f32>, Vec<f32>) {
        let count = self.blocks.len();
        let (mut weighted, mut levels) = (vec![[0.0; BLOCK]; count], vec![[0.0; BLOCK]; count * runs.len()]);
        for (index, block) in self.blocks.iter().enumerate() {
            for (levels, run) in levels.chunks_exact_mut(count).zip(runs) {
                levels[index] = add_rows(block, &rows[run.clone()], &weights[run.clone()], &mut weighted[index]);
            }
        }
        (weighted.into_flattened(), levels.into_flattened())
    }

    /// Each row's inner product with `coefficients`, of which there are [`Regressors::width`].
    pub fn combined(&self, coefficients: &[f32]) -> Vec<f32> {
        let mut totals = vec![0.0; self.rows];
        for (block, coefficients) in self.blocks.iter().zip(coefficients.as_chunks().0) {
            add_products(&mut totals, block, coefficients);
        }
        totals
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_rows(block: &[Row], rows: &[usize], weights: &[f32], total: &mut [f32; BLOCK]) -> [f32; BLOCK] {
    let (mut weighted, mut plain) = ([0.0; BLOCK], [0.0; BLOCK]);
    for (&row, weight) in rows.iter().zip(weights) {
        let row = &block[row];
        for lane in 0..BLOCK {
            weighted[lane] += weight * f32::from(row[lane]);
            plain[lane] += f32::from(row[lane]);
        }
    }
    let per_root = (rows.len() as f32).sqrt().recip();
    for lane in 0..BLOCK {
        total[lane] += weighted[lane];
        plain[lane] *= per_root;
    }
    plain
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_products(totals: &mut [f32], block: &[Row], coefficients: &[f32; BLOCK]) {
    // In two passes, so that each runs on whole vectors.
    let mut partial = [[0.0; 8]; 64];
    for (totals, rows) in totals.chunks_mut(partial.len()).zip(block.chunks(partial.len())) {
        for (sums, row) in partial.iter_mut().zip(rows) {
            // Left to itself, the compiler vectorises across rows, which is three times slower.
            let row = std::hint::black_box(row);
            let term = |lane: usize| f32::from(row[lane]) * coefficients[lane];
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum = (term(lane) + term(lane + 16) + term(lane + 32))
                    + (term(lane + 8) + term(lane + 24) + term(lane + 40));
            }
        }
        for (total, [a, b, c, d, e, f, g, h]) in totals.iter_mut().zip(&partial) {
            *total += ((a + b) + (c + d)) + ((e + f) + (g + h));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_products_match_their_definitions_beyond_one_block() {
        let (value, columns) = (|row: usize, column: usize| ((row * 7 + column * column) % 11) as f32 - 4.0, BLOCK + 3);
        let mut table = Regressors::new(70);
        (0..columns).for_each(|column| table.push(&Vec::from_iter((0..70).map(|row| value(row, column)))));
        let (weighted, levels) = table.sums(&[1, 2, 4, 5, 69], &[1.0, 0.0, 0.0, 0.0, -2.0], &[0..4, 4..5]);
        let mut gram = vec![0.0; table.width().pow(2)];
        table.add_gram(&mut gram, 1.0, &[8]);
        let close = |found: f32, exact: f32| assert!((found - exact).abs() < 0.01, "{found} for {exact}");
        for (column, unit) in table.units.iter().enumerate() {
            close(weighted[column] * unit, value(1, column) - 2.0 * value(69, column));
            close(levels[column] * unit, [1, 2, 4, 5].map(|row| value(row, column)).iter().sum::<f32>() / 2.0);
            close(levels[table.width() + column] * unit, value(69, column));
            close(gram[column] * unit * table.units[0], value(8, column) * value(8, 0));
        }
        let mut coefficients = table.units.clone();
        coefficients.resize(table.width(), 0.0);
        close(table.combined(&coefficients)[69], (0..columns).map(|column| value(69, column)).sum());
    }
}
