//! A safe face on `gemm`, for strided and overlapping views.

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
}

/// Sets the row-major `out` to `keep * out + scale * left * right`.
pub fn multiply(out: &mut [f32], keep: f32, scale: f32, left: Matrix, right: Matrix) {
    assert!(left.columns == right.rows && out.len() == left.rows * right.columns, "mismatched matrix shapes");
    // SAFETY: a `Matrix` reaches only into its slice by construction, and `out` was just checked.
    unsafe {
        gemm::gemm(
            left.rows,
            right.columns,
            left.columns,
            out.as_mut_ptr(),
            1,
            right.columns as isize,
            keep != 0.0,
            left.values.as_ptr(),
            left.column_step as isize,
            left.row_step as isize,
            right.values.as_ptr(),
            right.column_step as isize,
            right.row_step as isize,
            keep,
            scale,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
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
}
