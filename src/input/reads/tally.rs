//! Decides which records count, and bins them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::genome::{Bin, Build, Chrom, Grid};
use crate::input::Sample;
use crate::input::assembly::{self, Extents};
use crate::input::{Coverage, FINEST_READ_BIN, Fault, FineBins, ReadOptions, ReadStats, Unit};

/// The last entry of [`ReadStats::fragment_lengths`], which holds all longer fragments too.
pub const LONGEST_FRAGMENT: u32 = 1000;
/// The counted bins of the longest chromosome, rounded up.
const BINS_PER_CHROM: usize = 25_000;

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

/// Fragments by place and by length.
struct Counts {
    /// [`BINS_PER_CHROM`] for each chromosome.
    bins: Vec<u32>,
    lengths: Vec<u64>,
}

/// The running counts of one file.
pub(super) struct Tally {
    min_mapq: u8,
    selection: Option<RangeInclusive<u32>>,
    asked: Option<Build>,
    fine_bin_size: Option<u32>,
    /// The build and the chromosomes' lengths, with 0 for an absent one, if a header gave them.
    header: Option<(Build, [u32; Chrom::COUNT])>,
    extents: Extents,
    left_out: [u64; REASONS.len()],
    /// Pairs, and rows of a fragment file.
    fragments: Counts,
    /// Unpaired reads. Only the whole file shows whether their lengths are their fragments'.
    lone_reads: Counts,
}

impl Tally {
    /// Starts a tally. Without the `lengths` of a header, the records themselves must show the build.
    pub fn new(lengths: &[(Chrom, u32)], options: &ReadOptions) -> Result<Tally, Fault> {
        let mut by_chrom = [0; Chrom::COUNT];
        lengths.iter().for_each(|&(chrom, length)| by_chrom[chrom.index()] = length);
        let build = (!lengths.is_empty()).then(|| assembly::from_lengths(lengths, options.genome)).transpose()?;
        let counts =
            || Counts { bins: vec![0; BINS_PER_CHROM * Chrom::COUNT], lengths: vec![0; LONGEST_FRAGMENT as usize + 1] };
        Ok(Tally {
            min_mapq: options.min_mapq,
            selection: options.fragment_length.clone(),
            asked: options.genome,
            fine_bin_size: options.fine_bin_size,
            header: build.map(|build| (build, by_chrom)),
            extents: Extents::default(),
            left_out: [0; REASONS.len()],
            fragments: counts(),
            lone_reads: counts(),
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
        let counts = if has(flag::PAIRED) { &mut self.fragments } else { &mut self.lone_reads };
        counts.lengths[record.length.min(LONGEST_FRAGMENT) as usize] += 1;
        if self.selection.as_ref().is_some_and(|lengths| record.length == 0 || !lengths.contains(&record.length)) {
            return Err(Reason::FragmentLength);
        }
        let bin = &mut counts.bins
            [chrom.index() * BINS_PER_CHROM + ((start / FINEST_READ_BIN) as usize).min(BINS_PER_CHROM - 1)];
        *bin = bin.saturating_add(1);
        Ok(())
    }

    /// How far the records of a file with no header reach.
    pub fn extents(&self) -> &Extents {
        &self.extents
    }

    /// The counts of the whole file.
    pub fn finish(mut self) -> Result<Sample, Fault> {
        let total = |counts: &Counts| counts.bins.iter().map(|&count| u64::from(count)).sum::<u64>();
        let mut fragment_lengths = self.fragments.lengths.clone();
        if are_whole_molecules(&self.lone_reads.lengths) {
            fragment_lengths.iter_mut().zip(&self.lone_reads.lengths).for_each(|(all, lone)| *all += lone);
        } else if self.selection.is_some() {
            if self.lone_reads.lengths.iter().sum::<u64>() > fragment_lengths.iter().sum() {
                return Err(Fault::NoFragmentLengths("single-end short reads"));
            }
            self.left_out[Reason::FragmentLength as usize] += total(&self.lone_reads);
            self.lone_reads.bins.fill(0);
        }
        fragment_lengths[0] = 0;
        if fragment_lengths.iter().all(|&fragments| fragments == 0) {
            fragment_lengths.clear();
        }
        let coverage = match &self.header {
            Some((build, lengths)) => self.coverage(*build, lengths),
            None => assembly::settle(&self.extents, self.asked, |build| self.coverage(build, &self.extents.end))?,
        };
        let build = coverage.grid.build();
        let ends = self.header.map_or(self.extents.end, |(_, lengths)| lengths);
        let fine = self.fine_bin_size.map(|size| {
            let bins = self.bins(build, size.next_multiple_of(FINEST_READ_BIN).max(FINEST_READ_BIN));
            Arc::new(FineBins { build, bins: bins.filter(|(bin, _)| ends[bin.chrom.index()] > 0).collect() })
        });
        let counted = total(&self.fragments) + total(&self.lone_reads);
        let stats = ReadStats {
            records: counted + self.left_out.iter().sum::<u64>(),
            counted,
            left_out: REASONS.into_iter().zip(self.left_out).collect(),
            fragment_lengths,
            size_selection: self.selection,
        };
        Ok(Sample { reads: Some(stats), fine, ..coverage.into() })
    }

    /// A chromosome whose end is 0 is not in the file.
    fn coverage(&self, build: Build, ends: &[u32; Chrom::COUNT]) -> Coverage {
        let counts = self.bins(build, Grid::FINEST_BIN);
        let values = counts.map(|(bin, count)| if ends[bin.chrom.index()] == 0 { f32::NAN } else { count });
        Coverage { grid: Grid::finest(build), unit: Unit::Count, values: values.collect() }
    }

    /// The counts in bins of `size`, a multiple of the counted ones'.
    fn bins(&self, build: Build, size: u32) -> impl Iterator<Item = (Bin, f32)> {
        let bin = move |chrom: Chrom, start: u32| {
            let place = Bin { chrom, start, end: start.saturating_add(size).min(build.length(chrom)) };
            let first = chrom.index() * BINS_PER_CHROM;
            let parts =
                first + (start / FINEST_READ_BIN) as usize..first + place.end.div_ceil(FINEST_READ_BIN) as usize;
            let both = [&self.fragments, &self.lone_reads].into_iter().flat_map(|counts| &counts.bins[parts.clone()]);
            (place, both.map(|&count| u64::from(count)).sum::<u64>() as f32)
        };
        Chrom::all()
            .flat_map(move |chrom| (0..build.length(chrom)).step_by(size as usize).map(move |start| bin(chrom, start)))
    }
}

/// Nanopore reads and merged pairs span their fragments, and no one length of cfDNA holds over a few percent.
/// Short reads pile up at the number of cycles.
fn are_whole_molecules(lengths: &[u64]) -> bool {
    let commonest = lengths[..LONGEST_FRAGMENT as usize].iter().max().copied().unwrap_or(0);
    10 * commonest < lengths.iter().sum()
}
