//! The rows of any binned file, and their way to a [`Sample`].

use super::interval::{Interval, spread};
use super::off_target;
use super::regrid::{bin_size_for, fine_bins, regrid};
use super::scale::{self, Declared};
use crate::genome::{Chrom, Grid};
use crate::input::assembly::{self, Extents};
use crate::input::table::MAX_ROWS;
use crate::input::{Capture, Fault, ReadOptions, Sample, chrom_named};
use crate::numeric::median;

/// The rows that lie on the 24 chromosomes.
#[derive(Default)]
pub(super) struct Intervals {
    rows: Vec<Interval>,
    /// Its line and value, to cite if the values turn out to be counts.
    first_negative: Option<(u64, f32)>,
    /// The first other contig, to cite if there are no rows.
    other_contig: Option<Vec<u8>>,
    /// The rows that the file labels as lying between a capture kit's baits. The others are then its on-target rows.
    off_target: Vec<Interval>,
    /// What a file that ctfrac counted says of its capture library.
    pub capture: Option<Capture>,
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
        if self.rows.len() + self.off_target.len() == MAX_ROWS {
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

    /// Labels the row added last as lying between the baits.
    pub fn label_off_target(&mut self) {
        self.off_target.extend(self.rows.pop());
    }

    /// The rows that are not so labelled, as written.
    pub fn unlabelled(&self) -> &[Interval] {
        &self.rows
    }

    /// Bins the rows on the grid that suits them, and says how far they reach.
    pub fn into_sample(mut self, declared: Declared, options: &ReadOptions) -> Result<(Sample, Extents), Fault> {
        if self.rows.is_empty() && self.off_target.is_empty() {
            let no_rows = || Fault::Truncated("it has a header and no values".into());
            return Err(self.other_contig.map_or_else(no_rows, |name| Fault::no_chromosomes(&name)));
        }
        let on_target = match self.off_target.is_empty() {
            true => off_target::split_by_layout(sorted(&mut self.rows)),
            false => Some(std::mem::replace(&mut self.rows, self.off_target)),
        };
        let rows = &mut sorted(&mut self.rows)[..];
        normalise_coordinates(rows);
        let extents = survey(rows)?;
        let scale = scale::resolve(rows, declared, self.first_negative)?;
        let bin_size = bin_size_for(rows);
        let grid = |build| Grid::new(build, bin_size).expect("the bin size is a grid's");
        let mut coverage = assembly::settle(&extents, options.genome, |build| regrid(rows, scale, grid(build)))?;
        let capture = match (self.capture, on_target) {
            (Some(counted), _) => Some(off_target::of_counted(counted, options)?),
            (None, Some(on_target)) => Some(off_target::of_irregular(rows, &on_target, scale)),
            (None, None) => off_target::of_regular(rows, scale, coverage.grid.build(), options),
        };
        if capture.is_some() {
            coverage = regrid(rows, scale, coverage.grid);
        }
        let fine = options.fine_bin_size.and_then(|size| fine_bins(rows, scale, coverage.grid, size));
        Ok((Sample { fine: fine.map(Into::into), capture: capture.map(Into::into), ..coverage.into() }, extents))
    }
}

fn sorted(rows: &mut Vec<Interval>) -> &mut Vec<Interval> {
    let place = |row: &Interval| (row.chrom.index() as u64) << 32 | u64::from(row.start);
    if !rows.is_sorted_by_key(place) {
        rows.sort_by_key(place);
    }
    rows
}

/// Makes sorted rows 0-based and half-open. Bins start at round numbers, so the last digit shows the convention;
/// where they do not, one base makes no difference.
fn normalise_coordinates(rows: &mut [Interval]) {
    if rows.iter().all(|row| row.end == row.start) {
        let neighbours = spread(rows.windows(2)).filter(|pair| pair[0].chrom == pair[1].chrom);
        let width = median(neighbours.map(|pair| (pair[1].start - pair[0].start) as f32)) as u32;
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
