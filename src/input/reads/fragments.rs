//! Fragment files: BED rows of one fragment each, as FinaleDB, FinaleToolkit and bedtools write them, and BEDPE.

use super::tally::{Alignment, Tally, flag};
use crate::input::Sample;
use crate::input::bins::{CHROM, END, START};
use crate::input::table::{Row, Table, number};
use crate::input::{Fault, ReadOptions, chrom_named};

const MAPQ: &[&str] = &["mapq", "mapping_quality"];
/// Most rows of a fragment file are shorter than this.
const TYPICAL_LENGTH_LIMIT: u32 = 5_000;
/// A score is a mapping quality if a fifth of the rows reach this. Counts of duplicates and constant zeros do not.
const USUAL_MAPQ: u8 = 10;
/// The rows that decide it. Fewer might all be a telomere's poorly mapped ones, with which a sorted file opens.
const SETTLING_ROWS: u64 = 100_000;

/// What one row stands for.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    Fragments,
    /// BEDPE, with the mate's place in columns 4 to 6.
    Pairs,
    /// Reads, whose names end in `/1` or `/2`.
    Mates,
    /// Many rows have one length, so they may be reads. The whole file shows whether they are.
    PerhapsReads,
}

/// Where a fragment file has its fields.
pub(in crate::input) struct FragmentColumns {
    chrom: usize,
    start: usize,
    end: usize,
    mapq: Option<usize>,
    /// Whether a header calls that column a mapping quality.
    is_named_mapq: bool,
    rows: Rows,
}

impl FragmentColumns {
    /// The columns of `table`, if its rows are fragments: short, not side by side, and with no value of their own.
    pub fn of(table: &Table) -> Result<Option<FragmentColumns>, Fault> {
        let mostly =
            |test: &dyn Fn(&Row) -> bool| 2 * table.preview().filter(|row| test(row)).count() > table.preview().count();
        let (width, is_bed) = (table.preview().map(Row::width).max().unwrap_or(0), table.names().is_empty());
        let (chrom, start, end) = match table.column(END)? {
            _ if is_bed => (0, 1, 2),
            Some(end) => (table.require(CHROM)?, table.require(START)?, end),
            None => return Ok(None),
        };
        let span = |row: &Row, start, end| row.position(start).ok().zip(row.position(end).ok());
        let places: Vec<(u32, u32)> = table.preview().filter_map(|row| span(row, start, end)).collect();
        if are_bins(&places) {
            return Ok(None);
        }

        let strand = (3..width).find(|&column| mostly(&|row| matches!(row.bytes(column), b"+" | b"-")));
        let is_length = |row: &Row, column| {
            let length = span(row, start, end).map(|(start, end)| start.abs_diff(end));
            length.zip(number::digits(row.bytes(column))).is_some_and(|(length, cell)| length.abs_diff(cell) <= 1)
        };
        let is_value = |&column: &usize| {
            mostly(&|row| row.number(column).is_ok() && row.bytes(column) != b"." && !is_length(row, column))
        };
        let is_pair = |row: &Row| row.bytes(3) == row.bytes(0) && span(row, 4, 5).is_some_and(|(from, to)| from < to);
        let lengths = || places.iter().map(|(start, end)| start.abs_diff(*end));
        let rows = match () {
            () if is_bed && mostly(&is_pair) => Rows::Pairs,
            () if mostly(&|row| mate_flag(row) != 0) => Rows::Mates,
            () if lengths().any(|one| lengths().filter(|&other| other == one).count() >= 8) => Rows::PerhapsReads,
            () => Rows::Fragments,
        };
        let named_mapq = table.column(MAPQ)?;
        let score = match rows {
            Rows::Pairs => Some(7).filter(|&column| column < width),
            _ if is_bed => strand.map(|strand| strand - 1).filter(|&column| column > 2),
            _ => table.column(&["score"])?,
        };
        let mapq = named_mapq.or(score.filter(is_value));
        // Single-cell tools follow a barcode with the fragment's count of duplicates.
        let has_barcode = mostly(&|row| row.bytes(3).iter().take_while(|base| b"ACGTN".contains(base)).count() >= 4);
        let known = [Some(chrom), Some(start), Some(end), mapq, has_barcode.then_some(4)];
        let has_values = (0..width).filter(is_value).any(|column| !known.contains(&Some(column)));
        let columns = FragmentColumns { is_named_mapq: named_mapq.is_some(), chrom, start, end, mapq, rows };
        Ok((strand.is_some() || rows == Rows::Pairs || !has_values).then_some(columns))
    }

    /// A fragment counts as the first read of its pair would.
    fn fragment(&self, row: &Row) -> Result<Alignment, Fault> {
        let mapq = self.mapq.map_or(Ok(u8::MAX), |column| mapping_quality(row, column))?;
        let read = |[chrom, start, end]: [usize; 3]| {
            let (chrom, position) = (chrom_named(row.bytes(chrom)), row.position(start)?);
            let length = row.position(end)?.checked_sub(position);
            let length = length.ok_or_else(|| row.fault("the fragment ends before it starts; correct it"))?;
            Ok::<_, Fault>(Alignment { flags: flag::PAIRED, mapq, chrom, position, mate_position: None, length })
        };
        let own = [self.chrom, self.start, self.end];
        Ok(match self.rows {
            Rows::Fragments => read(own)?,
            Rows::PerhapsReads => Alignment { flags: 0, ..read(own)? },
            Rows::Mates => Alignment { flags: flag::PAIRED | mate_flag(row), length: 0, ..read(own)? },
            // An end that is not mapped has `.` for its chromosome.
            Rows::Pairs => match [own, [3, 4, 5]].map(|columns| (row.bytes(columns[0]) != b".").then(|| read(columns)))
            {
                [Some(first), Some(second)] => joined(first?, second?),
                [Some(only), None] | [None, Some(only)] => Alignment { length: 0, ..only? },
                [None, None] => Alignment { flags: flag::UNMAPPED, ..Alignment::default() },
            },
        })
    }
}

/// Whether the rows at these `places` are wide, or lie side by side.
fn are_bins(places: &[(u32, u32)]) -> bool {
    let short = places.iter().filter(|(start, end)| start.abs_diff(*end) < TYPICAL_LENGTH_LIMIT).count();
    let abutting = places.windows(2).filter(|pair| pair[0].1.abs_diff(pair[1].0) <= 1).count();
    // Bins that are shuffled or sparse do not abut, but they still end at multiples of their width.
    let on_grid =
        places.iter().filter(|&&(start, end)| end.is_multiple_of(start.abs_diff(end).next_multiple_of(10))).count();
    2 * short <= places.len() || 2 * abutting.max(on_grid) > places.len()
}

fn mate_flag(row: &Row) -> u16 {
    match row.bytes(3) {
        [.., b'/', b'1'] => flag::FIRST,
        [.., b'/', b'2'] => flag::LAST,
        _ => 0,
    }
}

fn joined(mut first: Alignment, second: Alignment) -> Alignment {
    let right = (first.position + first.length).max(second.position + second.length);
    let mate = (second.position, right - first.position.min(second.position));
    first.set_mate((first.chrom == second.chrom).then_some(mate));
    first
}

pub(in crate::input) fn read_fragments(
    mut table: Table,
    columns: FragmentColumns,
    options: &ReadOptions,
) -> Result<Sample, Fault> {
    if columns.rows == Rows::Mates && options.fragment_length.is_some() {
        return Err(Fault::NoFragmentLengths("rows of one mate each"));
    }
    let mut tally = Tally::new(&[], options)?;
    // The counts that stand if the scores turn out to be something else than mapping qualities.
    let in_doubt = columns.mapq.is_some() && !columns.is_named_mapq;
    let mut unfiltered =
        in_doubt.then(|| Tally::new(&[], &ReadOptions { min_mapq: 0, ..options.clone() })).transpose()?;
    let first_name = table.preview().next().map(|row| row.bytes(columns.chrom).to_vec()).unwrap_or_default();
    let (mut last_chrom, mut rows, mut usual) = (None, 0, 0);
    let count = |fragment: &Alignment| {
        last_chrom = fragment.chrom.or(last_chrom);
        tally.add(fragment);
        if let Some(all) = &mut unfiltered {
            all.add(fragment);
            (rows, usual) = (rows + 1, usual + u64::from(fragment.mapq >= USUAL_MAPQ));
            unfiltered.take_if(|_| rows >= SETTLING_ROWS && 5 * usual >= rows);
        }
    };
    table.map_rows(|row| columns.fragment(row), count)?;
    let tally = unfiltered.filter(|_| 5 * usual < rows).unwrap_or(tally);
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
