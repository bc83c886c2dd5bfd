//! Products of strided and overlapping matrices.
//!
//! Ours are narrow and in cache, so one kernel that copies only the right side serves them all. General
//! libraries either copy both sides or, like `gemm`, start by reading some 45 files about each core's caches.

use std::cell::RefCell;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use super::add_combination;

/// The columns of a tile of the product. Six such rows fill AVX2's registers, and AVX-512 holds three times as many.
const NARROW: usize = 16;
const WIDE: usize = 3 * NARROW;
/// The terms that are summed at a time, so that the right side's panel stays in the first cache.
const DEPTH: usize = 256;

/// A read-only view of `values` as a matrix.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> Matrix<'a> {
    /// Consecutive rows of `columns` values.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self::windows(values, columns, columns)
    }

    /// Every run of `columns` values that starts at a multiple of `step`. Rows may overlap.
    pub fn windows(values: &'a [f32], columns: usize, step: usize) -> Self {
        let rows = values.len().checked_sub(columns).map_or(0, |spare| spare / step + 1);
        Matrix { values, rows, columns, row_step: step, column_step: 1 }
    }

    /// The same values with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Matrix {
            rows: self.columns,
            columns: self.rows,
            row_step: self.column_step,
            column_step: self.row_step,
            ..self
        }
    }

    /// Writes its columns, one after another, to `out`. Its rows must be consecutive values.
    pub fn transpose_into(self, out: &mut [f32]) {
        assert!(self.column_step == 1 && out.len() == self.rows * self.columns, "mismatched matrix shapes");
        // A band of columns at a time, or every value would be written to another cache line.
        for (band, out) in out.chunks_mut(4 * NARROW * self.rows).enumerate() {
            for row in 0..self.rows {
                let values = &self.values[row * self.row_step + band * 4 * NARROW..];
                out.chunks_exact_mut(self.rows).zip(values).for_each(|(column, &value)| column[row] = value);
            }
        }
    }
}

/// Sets the row-major `out` to `keep * out + scale * left * right`.
pub fn multiply(out: &mut [f32], keep: f32, scale: f32, left: Matrix, right: Matrix) {
    assert!(left.columns == right.rows && out.len() == left.rows * right.columns, "mismatched matrix shapes");
    if left.rows != 1 || right.column_step != 1 {
        return PANEL.with_borrow_mut(|panel| product(out, [keep, scale], [left, right], false, panel));
    }
    // One row would not repay copying the right side.
    out.iter_mut().for_each(|value| *value = if keep == 0.0 { 0.0 } else { keep * *value });
    let term = |at: usize| (scale * left.values[at * left.column_step], &right.values[at * right.row_step..]);
    add_combination(out, &(0..right.rows).map(term).filter(|term| term.0 != 0.0).collect::<Vec<_>>());
}

/// [`multiply`] of `matrix` transposed with itself, in half the time. `out` must be symmetric, or `keep` 0.
pub fn multiply_gram(out: &mut [f32], keep: f32, scale: f32, matrix: Matrix) {
    let size = matrix.columns;
    assert!(out.len() == size * size, "mismatched matrix shapes");
    PANEL.with_borrow_mut(|panel| product(out, [keep, scale], [matrix.transposed(), matrix], true, panel));
    for row in 0..size {
        for column in row + 1..size {
            out[row * size + column] = out[column * size + row];
        }
    }
}

/// The right side's rows for one tile's columns.
#[repr(align(64))]
struct Panel([f32; WIDE * DEPTH]);

thread_local! {
    static PANEL: RefCell<Panel> = const { RefCell::new(Panel([0.0; _])) };
}

/// Every tile sums its terms in the same order, so the result does not depend on the registers' size.
#[multiversion(targets("x86_64+avx512f+fma", "x86_64+avx2+fma"))]
fn product(out: &mut [f32], [keep, scale]: [f32; 2], [left, right]: [Matrix; 2], lower_half: bool, panel: &mut Panel) {
    // Without the instruction, `mul_add` is a slow library call.
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    const AVX512: bool = target_cfg_f!(target_feature = "avx512f");
    for first in (0..right.rows.max(1)).step_by(DEPTH) {
        let (keep, mut column) = (if first == 0 { keep } else { 1.0 }, 0);
        while column < right.columns {
            macro_rules! band {
                ($width:expr; $($rows:literal),*) => {{
                    let panel = &mut panel.0.as_chunks_mut::<{ $width }>().0[..DEPTH.min(right.rows - first)];
                    let width = (right.columns - column).min($width);
                    right.copy_block(first, column, width, panel);
                    let mut row = if lower_half { column } else { 0 };
                    $(while left.rows - row >= $rows {
                        for sums in &left.tile::<$rows, _, FUSED, AVX512>(row, first, panel) {
                            store(&mut out[row * right.columns + column..][..width], keep, scale, sums);
                            row += 1;
                        }
                    })*
                    column += width;
                }};
            }
            match (right.columns - column).div_ceil(NARROW) {
                _ if !AVX512 => band!(NARROW; 6, 4, 2, 1),
                1 => band!(NARROW; 8, 4, 1),
                2 | 4 => band!(2 * NARROW; 8, 4, 1),
                _ => band!(WIDE; 8, 4, 1),
            }
        }
    }
}

impl Matrix<'_> {
    #[inline(always)]
    fn copy_block<const WIDTH: usize>(&self, row: usize, column: usize, width: usize, panel: &mut [[f32; WIDTH]]) {
        let corner = row * self.row_step + column * self.column_step;
        // Values past the block's last column only fill lanes that are never stored.
        if self.column_step == 1 && corner + panel.len() * self.row_step + WIDTH <= self.values.len() + self.row_step {
            for (index, copy) in panel.iter_mut().enumerate() {
                copy.copy_from_slice(&self.values[corner + index * self.row_step..][..WIDTH]);
            }
        } else {
            for (index, copy) in panel.iter_mut().enumerate() {
                for (lane, value) in copy[..width].iter_mut().enumerate() {
                    *value = self.values[corner + index * self.row_step + lane * self.column_step];
                }
            }
        }
    }

    /// The product of `panel` with the block whose corner is at `row` and `column`.
    #[inline(always)]
    fn tile<const ROWS: usize, const WIDTH: usize, const FUSED: bool, const AVX512: bool>(
        &self,
        row: usize,
        column: usize,
        panel: &[[f32; WIDTH]],
    ) -> [[f32; WIDTH]; ROWS] {
        assert!(row + ROWS <= self.rows && column + panel.len() <= self.columns);
        let mut sums = [[0.0; WIDTH]; ROWS];
        let mut at = row * self.row_step + column * self.column_step;
        for factors in panel {
            for (offset, sums) in sums.iter_mut().enumerate() {
                // SAFETY: the block was just checked to lie in the matrix, which lies in its slice by construction.
                let value = unsafe { *self.values.get_unchecked(at + offset * self.row_step) };
                for (sums, factors) in sums.as_chunks_mut().0.iter_mut().zip(factors.as_chunks().0) {
                    add_product::<FUSED, AVX512>(sums, value, factors);
                }
            }
            at += self.column_step;
        }
        sums
    }
}

#[inline(always)]
fn add_product<const FUSED: bool, const AVX512: bool>(sums: &mut [f32; NARROW], value: f32, factors: &[f32; NARROW]) {
    // Left to itself, the compiler fills these registers with shuffles.
    #[cfg(target_arch = "x86_64")]
    if AVX512 {
        use std::arch::x86_64::{_mm512_fmadd_ps, _mm512_loadu_ps, _mm512_set1_ps, _mm512_storeu_ps};
        // SAFETY: only the AVX-512 version of `product` sets the flag, and both arrays fill a register.
        return unsafe {
            let (factors, old) = (_mm512_loadu_ps(factors.as_ptr()), _mm512_loadu_ps(sums.as_ptr()));
            _mm512_storeu_ps(sums.as_mut_ptr(), _mm512_fmadd_ps(_mm512_set1_ps(value), factors, old));
        };
    }
    for (sum, &factor) in sums.iter_mut().zip(factors) {
        *sum = if FUSED { value.mul_add(factor, *sum) } else { value * factor + *sum };
    }
}

#[inline(always)]
fn store<const WIDTH: usize>(out: &mut [f32], keep: f32, scale: f32, sums: &[f32; WIDTH]) {
    // With `keep` at 0, what was in `out` must not matter, even if it is NaN.
    let update = |old: f32, sum: f32| if keep == 0.0 { scale * sum } else { keep * old + scale * sum };
    match out.first_chunk_mut::<WIDTH>() {
        Some(whole) => whole.iter_mut().zip(sums).for_each(|(old, &sum)| *old = update(*old, sum)),
        None => out.iter_mut().zip(sums).for_each(|(old, &sum)| *old = update(*old, sum)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_rows_multiply_as_a_convolution() {
        let mut out = [100.0; 3];
        let signal = Matrix::windows(&[1.0, 2.0, 4.0, 8.0], 2, 1);
        multiply(&mut out, 1.0, 2.0, signal, Matrix::new(&[-1.0, 1.0], 2).transposed());
        assert_eq!(out, [102.0, 104.0, 108.0]);
    }

    /// Small whole numbers, whose sums are exact in any order.
    fn numbers(count: usize) -> Vec<f32> {
        (0..count).map(|index| (index * index % 13) as f32 - 6.0).collect()
    }

    fn by_definition(left: Matrix, right: Matrix) -> Vec<f32> {
        let at = |matrix: Matrix, row, column| matrix.values[row * matrix.row_step + column * matrix.column_step];
        let cell = |row, column| (0..left.columns).map(|term| at(left, row, term) * at(right, term, column)).sum();
        (0..left.rows * right.columns).map(|index| cell(index / right.columns, index % right.columns)).collect()
    }

    #[test]
    fn every_shape_and_layout_gives_the_defined_product() {
        for (rows, terms, columns) in
            [(1, 1, 1), (1, 7, 3), (13, 5, 16), (11, DEPTH + 3, 37), (7, 2 * DEPTH, 15), (21, 9, 113)]
        {
            let (first, second) = (numbers(rows * terms), numbers(terms * columns));
            for left in [Matrix::new(&first, terms), Matrix::new(&first, rows).transposed()] {
                for right in [Matrix::new(&second, columns), Matrix::new(&second, terms).transposed()] {
                    let (mut out, mut gram) = (vec![f32::NAN; rows * columns], vec![f32::NAN; columns * columns]);
                    multiply(&mut out, 0.0, -1.0, left, right);
                    multiply(&mut out, 2.0, 3.0, left, right);
                    assert_eq!(out, by_definition(left, right));
                    multiply_gram(&mut gram, 0.0, 1.0, right);
                    assert_eq!(gram, by_definition(right.transposed(), right));
                }
            }
        }
    }

    #[test]
    fn every_tile_sums_in_order_and_rounds_as_its_processor_does() {
        #[cfg(target_arch = "x86_64")]
        let fused = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        #[cfg(not(target_arch = "x86_64"))]
        let fused = cfg!(target_arch = "aarch64");
        let add = |sum: f32, (a, b): (&f32, &f32)| if fused { a.mul_add(*b, sum) } else { a * b + sum };
        let thirds = |count| numbers(count).iter().map(|number| number / 3.0).collect::<Vec<_>>();
        // Every height of tile, with each width both full and cut short.
        for (rows, columns) in
            (2..=15).flat_map(|rows| (NARROW / 2..=7 * NARROW).step_by(NARROW / 2).map(move |width| (rows, width)))
        {
            let terms = 11;
            let (left, right, mut out) = (thirds(rows * terms), thirds(terms * columns), vec![0.0; rows * columns]);
            multiply(&mut out, 0.0, 1.0, Matrix::new(&left, terms), Matrix::new(&right, columns));
            let cell =
                |row: &[f32], column: usize| row.iter().zip(right[column..].iter().step_by(columns)).fold(0.0, add);
            let expected = left.chunks(terms).flat_map(|row| (0..columns).map(move |column| cell(row, column)));
            assert_eq!(out, expected.collect::<Vec<_>>(), "{rows} by {columns}");
        }
    }

    #[test]
    fn a_sum_of_no_terms_is_zero() {
        let mut out = [1.0, 2.0, 2.0, 4.0];
        multiply_gram(&mut out, 2.0, 1.0, Matrix::new(&[], 2));
        assert_eq!(out, [2.0, 4.0, 4.0, 8.0]);
    }
}
