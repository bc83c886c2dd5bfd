//! Reads by the kilobase, which is fine enough to tell a capture library's pile-ups from the reads between them.

use crate::genome::{Bin, Build, Chrom, Grid};
use crate::input::capture::Sieve;

/// A cell's bases.
pub(super) const CELL: u32 = 1000;
/// The cells of the longest chromosome, rounded up. Those that no read reaches take no memory.
const CELLS_PER_CHROM: usize = 250_000;
/// Marks a cell at a bait or in a pile-up.
const DROPPED: u32 = u32::MAX;

/// The counts of one file.
pub(super) struct Cells(Vec<u32>);

impl Cells {
    pub fn new() -> Cells {
        Cells(vec![0; CELLS_PER_CHROM * Chrom::COUNT])
    }

    /// Counts a read.
    #[inline]
    pub fn add(&mut self, chrom: Chrom, position: u32) {
        let cell = &mut self.0[chrom.index() * CELLS_PER_CHROM + ((position / CELL) as usize).min(CELLS_PER_CHROM - 1)];
        *cell += u32::from(*cell < DROPPED - 1);
    }

    /// Adds the reads of `other`.
    pub fn merge(&mut self, other: &Cells) {
        for (cell, &more) in self.0.iter_mut().zip(&other.0).filter(|(_, more)| **more > 0) {
            *cell = cell.saturating_add(more).min(DROPPED - 1);
        }
    }

    /// The reads in bins of `size`, a multiple of a cell's. Where cells are dropped, the rest stand for the whole bin
    /// if they are half of it, and it is NaN otherwise.
    pub fn bins(&self, build: Build, size: u32) -> impl Iterator<Item = (Bin, f32)> {
        tiling(build, size).map(|place| {
            let cells = &self.0[indices(place)];
            let add = |(reads, kept): (u64, u32), &cell: &u32| match cell {
                DROPPED => (reads, kept),
                _ => (reads + u64::from(cell), kept + 1),
            };
            let (reads, kept) = cells.iter().fold((0, 0), add);
            let share = kept as f32 / cells.len() as f32;
            (place, if share < 0.5 { f32::NAN } else { reads as f32 / share })
        })
    }

    /// Passes every cell through `sieve`, and gives those that it would drop.
    pub fn sift(&self, build: Build, sieve: &mut Sieve) -> Vec<usize> {
        let (mut dropped, mut reads) = (Vec::new(), Vec::new());
        for block in tiling(build, Grid::FINEST_BIN) {
            let place = |at: usize| Bin {
                start: block.start + at as u32 * CELL,
                end: block.start + (at as u32 + 1) * CELL,
                ..block
            };
            reads.clear();
            reads.extend(self.0[indices(block)].iter().map(|&cell| cell as f32));
            if sieve.sift(&mut reads, place) {
                dropped.extend(indices(block).zip(&reads).filter(|(_, reads)| reads.is_nan()).map(|(index, _)| index));
            }
        }
        dropped
    }

    /// Leaves out the `cells` that [`Cells::sift`] gave.
    pub fn drop_cells(&mut self, cells: &[usize]) {
        cells.iter().for_each(|&index| self.0[index] = DROPPED);
    }
}

fn tiling(build: Build, size: u32) -> impl Iterator<Item = Bin> {
    Chrom::all().flat_map(move |chrom| {
        let bin = move |start: u32| Bin { chrom, start, end: start.saturating_add(size).min(build.length(chrom)) };
        (0..build.length(chrom)).step_by(size as usize).map(bin)
    })
}

fn indices(place: Bin) -> std::ops::Range<usize> {
    let first = place.chrom.index() * CELLS_PER_CHROM;
    first + (place.start / CELL) as usize..first + place.end.div_ceil(CELL) as usize
}
