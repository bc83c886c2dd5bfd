//! Fragment files: BED rows of one fragment each, as FinaleDB, FinaleToolkit and bedtools write them.

use super::tally::{Alignment, Tally, flag};
use crate::input::Sample;
use crate::input::bins::{CHROM, END, START};
use crate::input::table::{Row, Table, number};
use crate::input::{Fault, ReadOptions, chrom_named};

const MAPQ: &[&str] = &["mapq", "mapping_quality", "score"];
/// Most rows of a fragment file are shorter than this.
const TYPICAL_LENGTH_LIMIT: u32 = 5_000;

/// Where a fragment file has its fields.
pub(in crate::input) struct FragmentColumns {
    chrom: usize,
    start: usize,
    end: usize,
    mapq: Option<usize>,
}

impl FragmentColumns {
    /// The columns of `table`, if its rows are fragments: short, not side by side, and with no value of their own.
    pub fn of(table: &Table) -> Result<Option<FragmentColumns>, Fault> {
        let mostly =
            |test: &dyn Fn(&Row) -> bool| 2 * table.preview().filter(|row| test(row)).count() > table.preview().count();
        let width = table.preview().map(Row::width).max().unwrap_or(0);
        let strand = (3..width).find(|&column| mostly(&|row| matches!(row.bytes(column), b"+" | b"-")));
        let is_numeric = |&column: &usize| mostly(&|row| row.number(column).is_ok() && row.bytes(column) != b".");
        let columns = match (table.names(), table.column(END)?) {
            ([], _) => {
                let mapq = strand.map(|strand| strand - 1).filter(|column| *column > 2 && is_numeric(column));
                FragmentColumns { chrom: 0, start: 1, end: 2, mapq }
            }
            (_, Some(end)) => FragmentColumns {
                chrom: table.require(CHROM)?,
                start: table.require(START)?,
                end,
                mapq: table.column(MAPQ)?,
            },
            (_, None) => return Ok(None),
        };
        let known = [Some(columns.chrom), Some(columns.start), Some(columns.end), columns.mapq];
        let has_values = (0..width).filter(is_numeric).any(|column| !known.contains(&Some(column)));
        let place = |row: &Row| row.position(columns.start).ok().zip(row.position(columns.end).ok());
        let places: Vec<(u32, u32)> = table.preview().filter_map(place).collect();
        let short = places.iter().filter(|(start, end)| start.abs_diff(*end) < TYPICAL_LENGTH_LIMIT).count();
        let abutting = places.windows(2).filter(|pair| pair[0].1.abs_diff(pair[1].0) <= 1).count();
        // Bins that are shuffled or sparse do not abut, but they still end at multiples of their width.
        let on_grid =
            places.iter().filter(|&&(start, end)| end.is_multiple_of(start.abs_diff(end).next_multiple_of(10))).count();
        let are_bins = 2 * short <= places.len() || 2 * abutting.max(on_grid) > places.len();
        let are_fragments = !are_bins && (strand.is_some() || !has_values);
        Ok(are_fragments.then_some(columns))
    }

    /// A fragment counts as the first read of its pair would.
    fn fragment(&self, row: &Row) -> Result<Alignment, Fault> {
        let (chrom, position) = (chrom_named(row.bytes(self.chrom)), row.position(self.start)?);
        let length = row.position(self.end)?.checked_sub(position);
        let length = length.ok_or_else(|| row.fault("the fragment ends before it starts; correct it"))?;
        let mapq = self.mapq.map_or(Ok(u8::MAX), |column| mapping_quality(row, column))?;
        Ok(Alignment { flags: flag::PAIRED, mapq, chrom, position, mate_position: None, length })
    }
}

pub(in crate::input) fn read_fragments(
    mut table: Table,
    columns: FragmentColumns,
    options: &ReadOptions,
) -> Result<Sample, Fault> {
    let mut tally = Tally::new(&[], options)?;
    let first_name = table.preview().next().map(|row| row.bytes(columns.chrom).to_vec()).unwrap_or_default();
    let mut last_chrom = None;
    let count = |fragment: &Alignment| {
        last_chrom = fragment.chrom.or(last_chrom);
        tally.add(fragment);
    };
    table.map_rows(|row| columns.fragment(row), count)?;
    let last_chrom = last_chrom.ok_or_else(|| Fault::no_chromosomes(&first_name))?;
    if table.ended_mid_line() {
        tally.extents().check_reaches_end(last_chrom)?;
    }
    tally.finish()
}

/// A missing quality is 255, as in SAM.
fn mapping_quality(row: &Row, column: usize) -> Result<u8, Fault> {
    if let Some(quality) = number::digits(row.bytes(column)) {
        return Ok(u8::try_from(quality).unwrap_or(u8::MAX));
    }
    row.number(column).map(|quality| if quality.is_nan() { u8::MAX } else { quality as u8 })
}
