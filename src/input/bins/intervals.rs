//! The rows of any binned file, and their way to a [`Sample`].

use super::regrid::{bin_size_for, fine_bins, regrid};
use super::scale::{self, Declared};
use crate::genome::{Chrom, Grid};
use crate::input::assembly::{self, Extents};
use crate::input::table::MAX_ROWS;
use crate::input::{Fault, ReadOptions, Sample, chrom_named};

/// A row. Its coordinates are as written until [`Intervals::into_sample`] makes them 0-based and half-open.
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
}

/// The rows that lie on the 24 chromosomes.
#[derive(Default)]
pub(super) struct Intervals {
    rows: Vec<Interval>,
    /// Its line and value, to cite if the values turn out to be counts.
    first_negative: Option<(u64, f32)>,
    /// The first other contig, to cite if there are no rows.
    other_contig: Option<Vec<u8>>,
}

impl Intervals {
    /// The chromosome called `name`, unless it is some other contig.
    pub fn chrom(&mut self, name: &[u8]) -> Option<Chrom> {
        let chrom = chrom_named(name);
        if chrom.is_none() {
            self.other_contig.get_or_insert_with(|| name.to_vec());
        }
        chrom
    }

    /// Adds the row of `line`. A file that gives no ends passes each start as the end.
    #[inline]
    pub fn push(&mut self, row: Interval, line: u64) -> Result<(), Fault> {
        if self.rows.len() == MAX_ROWS {
            return Err(Fault::Limit { limit: MAX_ROWS, what: "bins; use wider ones" });
        }
        if row.end < row.start {
            return Err(Fault::Line {
                line,
                problem: "the bin ends before it starts; check the columns' order".into(),
            });
        }
        if row.value < 0.0 {
            self.first_negative.get_or_insert((line, row.value));
        }
        self.rows.push(row);
        Ok(())
    }

    /// The chromosome of the row added last.
    pub fn last_chrom(&self) -> Option<Chrom> {
        self.rows.last().map(|row| row.chrom)
    }

    /// Bins the rows on the grid that suits them, and says how far they reach.
    pub fn into_sample(mut self, declared: Declared, options: &ReadOptions) -> Result<(Sample, Extents), Fault> {
        if self.rows.is_empty() {
            let no_rows = || Fault::Truncated("it has a header and no values".into());
            return Err(self.other_contig.map_or_else(no_rows, |name| Fault::no_chromosomes(&name)));
        }
        let rows = &mut self.rows[..];
        let place = |row: &Interval| (row.chrom.index() as u64) << 32 | u64::from(row.start);
        if !rows.is_sorted_by_key(place) {
            rows.sort_by_key(place);
        }
        normalise_coordinates(rows);
        let extents = survey(rows)?;
        let scale = scale::resolve(rows, declared, self.first_negative)?;
        let bin_size = bin_size_for(rows);
        let grid = |build| Grid::new(build, bin_size).expect("the bin size is a grid's");
        let coverage = assembly::settle(&extents, options.genome, |build| regrid(rows, scale, grid(build)))?;
        let fine = options.fine_bin_size.and_then(|size| fine_bins(rows, scale, coverage.grid, size));
        Ok((Sample { fine: fine.map(Into::into), ..coverage.into() }, extents))
    }
}

/// Some hundreds of evenly spread items, which is enough to see how a file is laid out.
pub(super) fn spread<T>(items: impl ExactSizeIterator<Item = T> + Clone) -> impl Iterator<Item = T> + Clone {
    let step = (items.len() / 256) | 1;
    items.step_by(step)
}

/// The median of `values`, or the default if there are none.
pub(super) fn median<T: Copy + Default + PartialOrd>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    if values.is_empty() {
        return T::default();
    }
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, |a, b| a.partial_cmp(b).expect("no value is NaN")).1
}

/// Makes sorted rows 0-based and half-open. Bins start at round numbers, so the last digit shows the convention;
/// where they do not, one base makes no difference.
fn normalise_coordinates(rows: &mut [Interval]) {
    if rows.iter().all(|row| row.end == row.start) {
        let neighbours = spread(rows.windows(2)).filter(|pair| pair[0].chrom == pair[1].chrom);
        let width = median(neighbours.map(|pair| pair[1].start - pair[0].start));
        for index in 0..rows.len() {
            let next = rows.get(index + 1).filter(|next| next.chrom == rows[index].chrom);
            rows[index].end = (rows[index].start + width).min(next.map_or(u32::MAX, |next| next.start));
        }
    }
    let mostly = |digit: u32, of: fn(&Interval) -> u32| {
        let sample = spread(rows.iter());
        u32::from(2 * sample.clone().filter(|row| of(row) % 10 == digit).count() > sample.count())
    };
    let (early, late, short) = (mostly(1, |row| row.start), mostly(1, |row| row.end), mostly(9, |row| row.end));
    for row in rows {
        row.start = row.start.saturating_sub(early);
        row.end = (row.end + short).saturating_sub(late).max(row.start + 1);
    }
}

/// Finds how far the rows reach, and refuses rows that are not one sample's bins.
fn survey(rows: &[Interval]) -> Result<Extents, Fault> {
    let mut extents = Extents::default();
    let (mut bases, mut overlapping, mut in_segments) = (0, 0, 0);
    for rows in rows.chunk_by(|a, b| a.chrom == b.chrom) {
        let (chrom, mut reached, mut previous) = (rows[0].chrom, 0, None);
        for row in rows {
            if previous.replace((row.start, row.end)) == Some((row.start, row.end)) {
                return Err(Fault::Layout(format!(
                    "the bin at {chrom}:{} is given twice; give one sample in a file, with its positions in full",
                    row.start
                )));
            }
            bases += u64::from(row.width());
            overlapping += u64::from(reached.min(row.end).saturating_sub(row.start));
            if row.width() > Grid::COARSEST_BIN + 1 && row.value.abs() > 0.0 {
                in_segments += u64::from(row.width());
            }
            reached = reached.max(row.end);
        }
        extents.include(chrom, rows[rows.len() - 1].start, reached);
    }
    if 4 * in_segments > bases {
        let remedy = "give the file of bins, 5 Mb wide at most";
        return Err(Fault::WrongKind { what: "a file of segments, or of bins wider than 5 Mb", remedy });
    }
    // Sliding windows share their noise, which would pass for a quiet sample.
    if 5 * overlapping > bases {
        return Err(Fault::Layout("the bins overlap; give bins that lie side by side".into()));
    }
    Ok(extents)
}
