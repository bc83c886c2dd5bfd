//! One row of a binned file.

use crate::genome::{Bin, Chrom};
use crate::numeric::median;

/// A row. Its coordinates are as written until all of the file's rows have shown their convention.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub chrom: Chrom,
    pub start: u32,
    pub end: u32,
    pub value: f32,
}

impl Interval {
    pub fn width(&self) -> u32 {
        self.end - self.start
    }

    pub fn place(&self) -> Bin {
        Bin { chrom: self.chrom, start: self.start, end: self.end }
    }
}

/// Some hundreds of evenly spread items, which is enough to see how a file is laid out.
pub(super) fn spread<T>(items: impl ExactSizeIterator<Item = T> + Clone) -> impl Iterator<Item = T> + Clone {
    let step = (items.len() / 256) | 1;
    items.step_by(step)
}

/// The rows' median width.
pub(super) fn typical_width(rows: &[Interval]) -> u32 {
    median(spread(rows.iter()).map(|row| row.width() as f32)) as u32
}
