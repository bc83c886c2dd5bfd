//! Decides which records count, and bins them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::cells::{CELL, Cells};
use crate::genome::{Build, Chrom, Grid};
use crate::input::Sample;
use crate::input::assembly::{self, Extents};
use crate::input::capture::Sieve;
use crate::input::{Coverage, FINEST_READ_BIN, Fault, FineBins, ReadOptions, ReadStats, Targets, Unit};

/// The last entry of [`ReadStats::fragment_lengths`], which holds all longer fragments too.
pub const LONGEST_FRAGMENT: u32 = 1000;

/// The bits of a SAM record's FLAG.
pub(super) mod flag {
    pub const PAIRED: u16 = 0x1;
    pub const UNMAPPED: u16 = 0x4;
    pub const MATE_UNMAPPED: u16 = 0x8;
    pub const FIRST: u16 = 0x40;
    pub const LAST: u16 = 0x80;
    pub const SECONDARY: u16 = 0x100;
    pub const QC_FAILED: u16 = 0x200;
    pub const DUPLICATE: u16 = 0x400;
    pub const SUPPLEMENTARY: u16 = 0x800;
}

/// What counting needs of a record. Positions are 0-based.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Alignment {
    pub flags: u16,
    pub mapq: u8,
    /// `None` on other contigs.
    pub chrom: Option<Chrom>,
    pub position: u32,
    /// The mate's position, if it is on the same contig.
    pub mate_position: Option<u32>,
    /// A pair's template length or a lone read's span on the reference, and 0 if that is not known.
    pub length: u32,
}

impl Alignment {
    /// If this is one of a pair, gives it the position and the template length of a `mate` on its own contig.
    #[inline]
    pub fn set_mate(&mut self, mate: Option<(u32, u32)>) {
        if self.flags & flag::PAIRED != 0 {
            let mate = mate.filter(|_| self.flags & flag::MATE_UNMAPPED == 0);
            self.mate_position = mate.map(|(position, _)| position);
            self.length = mate.map_or(0, |(_, length)| length);
        }
    }
}

/// Why a record is left out. The first that applies is reported.
#[derive(Clone, Copy)]
enum Reason {
    Unmapped,
    Secondary,
    Supplementary,
    QcFailed,
    Duplicate,
    SecondMate,
    LowMapq,
    OtherContig,
    PastContigEnd,
    FragmentLength,
}

const REASONS: [&str; Reason::FragmentLength as usize + 1] = [
    "unmapped",
    "secondary",
    "supplementary",
    "qc_failed",
    "duplicate",
    "second_mate",
    "low_mapq",
    "other_contig",
    "past_contig_end",
    "fragment_length",
];

/// The running counts of one file.
pub(super) struct Tally {
    min_mapq: u8,
    selection: Option<RangeInclusive<u32>>,
    asked: Option<Build>,
    fine_bin_size: Option<u32>,
    targets: Option<Arc<Targets>>,
    /// The build and the chromosomes' lengths, with 0 for an absent one, if a header gave them.
    header: Option<(Build, [u32; Chrom::COUNT])>,
    extents: Extents,
    left_out: [u64; REASONS.len()],
    counted: u64,
    cells: Cells,
    /// Under size selection, unpaired reads and their number. Only the whole file shows whether their lengths are
    /// their fragments'.
    lone_cells: Option<(Cells, u64)>,
    /// The lengths of unpaired reads, then those of pairs and of a fragment file's rows.
    lengths: [Vec<u64>; 2],
}

impl Tally {
    /// Starts a tally. Without the `lengths` of a header, the records themselves must show the build.
    pub fn new(lengths: &[(Chrom, u32)], options: &ReadOptions) -> Result<Tally, Fault> {
        let mut by_chrom = [0; Chrom::COUNT];
        lengths.iter().for_each(|&(chrom, length)| by_chrom[chrom.index()] = length);
        let build = (!lengths.is_empty()).then(|| assembly::from_lengths(lengths, options.genome)).transpose()?;
        Ok(Tally {
            min_mapq: options.min_mapq,
            selection: options.fragment_length.clone(),
            asked: options.genome,
            fine_bin_size: options.fine_bin_size,
            header: build.map(|build| (build, by_chrom)),
            extents: Extents::default(),
            left_out: [0; REASONS.len()],
            targets: options.targets.clone(),
            counted: 0,
            cells: Cells::default(),
            lone_cells: options.fragment_length.as_ref().map(|_| (Cells::default(), 0)),
            lengths: std::array::from_fn(|_| vec![0; LONGEST_FRAGMENT as usize + 1]),
        })
    }

    /// Counts `record`, or notes why not.
    #[inline]
    pub fn add(&mut self, record: &Alignment) {
        if let Err(reason) = self.count(record) {
            self.left_out[reason as usize] += 1;
        }
    }

    #[inline]
    fn count(&mut self, record: &Alignment) -> Result<(), Reason> {
        let has = |bits: u16| record.flags & bits != 0;
        // A pair is counted by its first read, unless only its second is mapped.
        let is_second = has(flag::PAIRED) && has(flag::LAST) && !has(flag::FIRST | flag::MATE_UNMAPPED);
        let chrom = match () {
            () if has(flag::UNMAPPED) => Err(Reason::Unmapped),
            () if has(flag::SECONDARY) => Err(Reason::Secondary),
            () if has(flag::SUPPLEMENTARY) => Err(Reason::Supplementary),
            () if has(flag::QC_FAILED) => Err(Reason::QcFailed),
            () if has(flag::DUPLICATE) => Err(Reason::Duplicate),
            () if is_second => Err(Reason::SecondMate),
            () if record.mapq < self.min_mapq => Err(Reason::LowMapq),
            () => record.chrom.ok_or(Reason::OtherContig),
        }?;
        // A fragment lies at its left end, as in a fragment file. A distant mate is no part of it.
        let near_mate = record.mate_position.filter(|mate| mate.abs_diff(record.position) <= LONGEST_FRAGMENT);
        let start = near_mate.map_or(record.position, |mate| mate.min(record.position));
        match &self.header {
            Some((_, lengths)) if start >= lengths[chrom.index()] => return Err(Reason::PastContigEnd),
            Some(_) => {}
            None => self.extents.include(chrom, start, start.saturating_add(1)),
        }
        self.lengths[usize::from(has(flag::PAIRED))][record.length.min(LONGEST_FRAGMENT) as usize] += 1;
        if self.selection.as_ref().is_some_and(|lengths| record.length == 0 || !lengths.contains(&record.length)) {
            return Err(Reason::FragmentLength);
        }
        let (cells, counted) = match &mut self.lone_cells {
            Some((cells, counted)) if !has(flag::PAIRED) => (cells, counted),
            _ => (&mut self.cells, &mut self.counted),
        };
        cells.add(chrom, start);
        *counted += 1;
        Ok(())
    }

    /// How far the records of a file with no header reach.
    pub fn extents(&self) -> &Extents {
        &self.extents
    }

    /// The counts of the whole file.
    pub fn finish(mut self) -> Result<Sample, Fault> {
        let fragment_lengths = self.settle_lengths()?;
        let ends = self.header.map_or(self.extents.end, |(_, lengths)| lengths);
        let mut coverage = match self.header {
            Some((build, _)) => self.coverage(build, &ends),
            None => assembly::settle(&self.extents, self.asked, |build| self.coverage(build, &ends))?,
        };
        let (build, records) = (coverage.grid.build(), self.counted + self.left_out.iter().sum::<u64>());
        let mut left_out: Vec<_> = REASONS.into_iter().zip(self.left_out).collect();

        let mut sieve = Sieve::new(self.targets.as_ref(), build, CELL);
        let dropped = self.cells.sift(build, &mut sieve);
        let capture = sieve.finish(true);
        if let Some(usable) =
            capture.as_ref().filter(|capture| capture.is_applied()).and_then(|capture| capture.usable_reads)
        {
            self.cells.drop_cells(&dropped);
            coverage = self.coverage(build, &ends);
            let piled = (sieve.dropped()[1] as u64).min(self.counted.saturating_sub(usable));
            let on_target = self.counted.saturating_sub(usable + piled);
            left_out.extend([("on_target", on_target), ("pile_up", piled)]);
            self.counted -= on_target + piled;
        }
        let fine = self.fine_bin_size.map(|size| {
            let bins = self.cells.bins(build, size.next_multiple_of(FINEST_READ_BIN).max(FINEST_READ_BIN));
            Arc::new(FineBins { build, bins: bins.filter(|(bin, _)| ends[bin.chrom.index()] > 0).collect() })
        });
        let stats =
            ReadStats { records, counted: self.counted, left_out, fragment_lengths, size_selection: self.selection };
        Ok(Sample { reads: Some(stats), fine, capture: capture.map(Arc::new), ..coverage.into() })
    }

    /// The fragments by length. Unpaired reads are among them, and pass size selection, only if they are whole
    /// molecules.
    fn settle_lengths(&mut self) -> Result<Vec<u64>, Fault> {
        let [lone, mut lengths] = std::mem::take(&mut self.lengths);
        let are_whole = are_whole_molecules(&lone);
        match self.lone_cells.take() {
            Some((cells, counted)) if are_whole => {
                self.cells.merge(&cells);
                self.counted += counted;
            }
            Some(_) if lone.iter().sum::<u64>() > lengths.iter().sum() => {
                return Err(Fault::NoFragmentLengths("single-end short reads"));
            }
            Some((_, counted)) => self.left_out[Reason::FragmentLength as usize] += counted,
            None => {}
        }
        lengths.iter_mut().zip(lone).filter(|_| are_whole).for_each(|(all, lone)| *all += lone);
        lengths[0] = 0;
        if lengths.iter().all(|&fragments| fragments == 0) {
            lengths.clear();
        }
        Ok(lengths)
    }

    /// A chromosome whose end is 0 is not in the file.
    fn coverage(&self, build: Build, ends: &[u32; Chrom::COUNT]) -> Coverage {
        let counts = self.cells.bins(build, Grid::FINEST_BIN);
        let values = counts.map(|(bin, count)| if ends[bin.chrom.index()] == 0 { f32::NAN } else { count });
        Coverage { grid: Grid::finest(build), unit: Unit::Count, values: values.collect() }
    }
}

/// Nanopore reads and merged pairs span their fragments, and no one length of cfDNA holds over a few percent.
/// Short reads pile up at the number of cycles.
fn are_whole_molecules(lengths: &[u64]) -> bool {
    let commonest = lengths[..LONGEST_FRAGMENT as usize].iter().max().copied().unwrap_or(0);
    10 * commonest < lengths.iter().sum()
}
