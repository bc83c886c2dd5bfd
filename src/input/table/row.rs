//! One row of a table.

use csv::ByteRecord;

use super::number;
use crate::input::Fault;
use crate::input::error::quoted;

/// A row of a [`Table`](super::Table). Its faults carry its line number.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub(super) cells: ByteRecord,
    pub(super) line: u64,
}

impl Row {
    /// The row's line in the file, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// A fault at this row. `problem` should give the remedy too.
    pub fn fault(&self, problem: impl Into<String>) -> Fault {
        Fault::Line { line: self.line, problem: problem.into() }
    }

    /// The cell in `column` without surrounding spaces, which is empty if the row stops before it.
    #[inline]
    pub fn bytes(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default().trim_ascii()
    }

    /// [`Row::bytes`] as text.
    pub fn text(&self, column: usize) -> Result<&str, Fault> {
        str::from_utf8(self.bytes(column)).map_err(|_| self.not_a(column, "UTF-8 text; save the file as UTF-8"))
    }

    /// Whether the cell in `column` is empty, `NA` or the like.
    pub fn is_missing(&self, column: usize) -> bool {
        number::is_missing(self.bytes(column))
    }

    /// The number in `column`, with a decimal point or comma. A missing value is NaN.
    pub fn number(&self, column: usize) -> Result<f64, Fault> {
        let value = self.cells.get(column).and_then(|cell| number::decimal(cell.trim_ascii()));
        value.ok_or_else(|| self.not_a(column, "a number; correct it, or write NA for a missing value"))
    }

    /// The genomic coordinate in `column`, which may be written as `1e+06` or `1,000,000`.
    #[inline]
    pub fn position(&self, column: usize) -> Result<u32, Fault> {
        number::position(self.bytes(column)).ok_or_else(|| self.not_a(column, "a position in bases; correct it"))
    }

    /// The number of cells, less empty ones at the end.
    pub(in crate::input) fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.bytes(column).is_empty()).map_or(0, |last| last + 1)
    }

    #[cold]
    fn not_a(&self, column: usize, expected: &str) -> Fault {
        self.fault(match self.cells.get(column) {
            Some(cell) => format!("{} in column {} is not {expected}", quoted(cell), column + 1),
            None => format!(
                "the row stops before column {}; check that the file is one table, and not truncated",
                column + 1
            ),
        })
    }
}
