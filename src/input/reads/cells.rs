//! Reads by the kilobase, which is fine enough to tell a capture library's pile-ups from the reads between them.

use crate::genome::{Bin, Build, Chrom, Grid};
use crate::input::capture::Sieve;

/// A cell's bases.
pub(super) const CELL: u32 = 1000;
/// Marks a cell at a bait or in a pile-up.
const DROPPED: u32 = u32::MAX;

/// The counts of one file. A chromosome has no cells until it has a read.
#[derive(Default)]
pub(super) struct Cells([Vec<u32>; Chrom::COUNT]);

impl Cells {
    /// Counts a read.
    #[inline]
    pub fn add(&mut self, chrom: Chrom, position: u32) {
        let cells = self.of(chrom);
        let last = cells.len() - 1;
        let cell = &mut cells[last.min((position / CELL) as usize)];
        *cell += u32::from(*cell < DROPPED - 1);
    }

    #[inline]
    fn of(&mut self, chrom: Chrom) -> &mut [u32] {
        let cells = &mut self.0[chrom.index()];
        if cells.is_empty() {
            let longest = Build::ALL.map(|build| build.length(chrom)).into_iter().max().unwrap_or(CELL);
            *cells = vec![0; longest.div_ceil(CELL) as usize];
            // Written now, since a fresh page that is read before it is written faults twice.
            std::hint::black_box(&mut cells[..]).fill(0);
        }
        cells
    }

    /// The cells of `place`, or none if its chromosome has no reads.
    fn at(&self, place: Bin) -> &[u32] {
        let cells = (place.start / CELL) as usize..place.end.div_ceil(CELL) as usize;
        self.0[place.chrom.index()].get(cells).unwrap_or_default()
    }

    /// Adds the reads of `other`.
    pub fn merge(&mut self, other: &Cells) {
        for (chrom, more) in Chrom::all().zip(&other.0).filter(|(_, more)| !more.is_empty()) {
            self.of(chrom)
                .iter_mut()
                .zip(more)
                .for_each(|(cell, &more)| *cell = cell.saturating_add(more).min(DROPPED - 1));
        }
    }

    /// The reads in bins of `size`, a multiple of a cell's. Where cells are dropped, the rest stand for the whole bin
    /// if they are half of it, and it is NaN otherwise.
    pub fn bins(&self, build: Build, size: u32) -> impl Iterator<Item = (Bin, f32)> {
        tiling(build, size).map(|place| {
            let cells = self.at(place);
            let add = |(reads, kept): (u64, u32), &cell: &u32| match cell {
                DROPPED => (reads, kept),
                _ => (reads + u64::from(cell), kept + 1),
            };
            let (reads, kept) = cells.iter().fold((0, 0), add);
            let share = if cells.is_empty() { 1.0 } else { kept as f32 / cells.len() as f32 };
            (place, if share < 0.5 { f32::NAN } else { reads as f32 / share })
        })
    }

    /// Passes every cell through `sieve`, and gives the chromosome and index of those that it would drop.
    pub fn sift(&self, build: Build, sieve: &mut Sieve) -> Vec<(Chrom, u32)> {
        let (mut dropped, mut reads) = (Vec::new(), Vec::new());
        for block in tiling(build, Grid::FINEST_BIN).filter(|&block| !self.at(block).is_empty()) {
            let place = |at: usize| Bin {
                start: block.start + at as u32 * CELL,
                end: block.start + (at as u32 + 1) * CELL,
                ..block
            };
            reads.clear();
            reads.extend(self.at(block).iter().map(|&cell| cell as f32));
            if sieve.sift(&mut reads, place) {
                let cells = (block.start / CELL..).zip(&reads).filter(|(_, reads)| reads.is_nan());
                dropped.extend(cells.map(|(index, _)| (block.chrom, index)));
            }
        }
        dropped
    }

    /// Leaves out the `cells` that [`Cells::sift`] gave.
    pub fn drop_cells(&mut self, cells: &[(Chrom, u32)]) {
        cells.iter().for_each(|&(chrom, index)| self.0[chrom.index()][index as usize] = DROPPED);
    }
}

fn tiling(build: Build, size: u32) -> impl Iterator<Item = Bin> {
    Chrom::all().flat_map(move |chrom| {
        let bin = move |start: u32| Bin { chrom, start, end: start.saturating_add(size).min(build.length(chrom)) };
        (0..build.length(chrom)).step_by(size as usize).map(bin)
    })
}
