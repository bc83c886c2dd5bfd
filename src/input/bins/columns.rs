//! Tables with a row per bin: bedGraph, mosdepth, GATK, ichorCNA, CNVkit, QDNAseq, WisecondorX, rascal, ACE,
//! featureCounts, `bedtools coverage`, and plain ones.

use super::interval::Interval;
use super::intervals::Intervals;
use super::off_target::add_on_target;
use super::scale::{Declared, Scale};
use crate::genome::Chrom;
use crate::input::error::quoted;
use crate::input::sufficiency::check_sample;
use crate::input::table::{Row, Table, number, simplify};
use crate::input::{Capture, Fault, ReadOptions, Sample, Unit};

pub(in crate::input) const CHROM: &[&str] =
    &["chrom", "chr", "chromosome", "contig", "seqnames", "seqname", "seqid", "chrom_name", "space"];
pub(in crate::input) const START: &[&str] =
    &["start", "chrom_start", "bin_start", "start_pos", "start_position", "start_bp", "loc_start", "begin", "from"];
pub(in crate::input) const END: &[&str] =
    &["end", "chrom_end", "bin_end", "end_pos", "end_position", "end_bp", "loc_end", "stop", "to"];

const COUNT: &[&str] = &[
    "count",
    "counts",
    "reads",
    "read_count",
    "read_counts",
    "n_reads",
    "num_reads",
    "raw_count",
    "fragments",
    "fragment_count",
    "n_fragments",
];
const LOG2: &[&str] =
    &["log2", "log2_ratio", "log2_TNratio_corrected", "logR", "log2R", "log_ratio", "log2_copy_ratio", "log2_fc"];
const DEPTH: &[&str] = &["depth", "mean_depth", "coverage", "mean_coverage", "cov"];

/// The value columns, best first: raw counts let the correction start from the data.
const VALUES: [(&[&str], Declared); 4] = [
    (COUNT, Declared::Unit(Unit::Count)),
    (LOG2, Declared::Unit(Unit::Log2Ratio)),
    (&["ratio", "copy_ratio"], Declared::Ratio),
    (DEPTH, Declared::Unit(Unit::Depth)),
];

/// Columns that describe a bin and are not its signal.
const ANNOTATIONS: [&str; 20] = [
    "geneid",
    "segmented",
    "segments",
    "segment",
    "strand",
    "",
    "x",
    "id",
    "index",
    "bin",
    "width",
    "length",
    "size",
    "gc",
    "map",
    "mappability",
    "bases",
    "weight",
    "zscore",
    "sample",
];

pub(in crate::input) fn read_table(mut table: Table, options: &ReadOptions) -> Result<Sample, Fault> {
    let (rows, declared, last_chrom) = read_rows(&mut table, options)?;
    let (sample, extents) = rows.into_sample(declared, options)?;
    if let Some(chrom) = last_chrom.filter(|_| table.ended_mid_line()) {
        extents.check_reaches_end(chrom)?;
    }
    Ok(sample)
}

/// Gives `capture` the on-target coverage that CNVkit keeps in a table of its own.
pub(in crate::input) fn read_on_target(mut table: Table, capture: &mut Capture) -> Result<(), Fault> {
    let (rows, Declared::Unit(unit), _) = read_rows(&mut table, &ReadOptions::default())? else {
        return Err(Fault::NoValueColumn(listed(&table)));
    };
    add_on_target(capture, rows.unlabelled(), Scale { unit, omits_zeros: false });
    Ok(())
}

/// The rows, what the table says of their values, and the chromosome of the last.
fn read_rows(table: &mut Table, options: &ReadOptions) -> Result<(Intervals, Declared, Option<Chrom>), Fault> {
    let (chrom, start, end) = match table.names() {
        [] => (0, 1, 2),
        _ => {
            let start = table.require(START)?;
            (table.require(CHROM)?, start, table.column(END)?.unwrap_or(start))
        }
    };
    let (value, declared) = match &options.column {
        Some(wanted) => chosen_column(table, wanted)?,
        None => value_column(table, [chrom, start, end])?,
    };
    let (mut rows, mut marks, mut last_chrom) = (Intervals::default(), Marks::default(), None);
    let gene = table.column(&["gene"]).ok().flatten();
    while let Some(row) = table.next_row()? {
        if row.bytes(chrom).is_empty() && !row.bytes(start).is_empty() {
            return Err(row.fault("the row has no chromosome; fill it in"));
        }
        let Some(chrom) = rows.chrom(row.bytes(chrom)) else { continue };
        marks.note(row, value);
        let (start, end, value) = (row.position(start)?, row.position(end)?, row.number(value)? as f32);
        rows.push(Interval { chrom, start, end, value }, row.line())?;
        // CNVkit's two names for the bins between the baits.
        let is_named = |name: &[u8]| gene.is_some_and(|gene| row.bytes(gene).eq_ignore_ascii_case(name));
        if is_named(b"Antitarget") || is_named(b"Background") {
            rows.label_off_target();
        }
        last_chrom = Some(chrom);
    }
    marks.check(declared)?;
    Ok((rows, declared, last_chrom))
}

fn width(table: &Table) -> usize {
    table.preview().map(Row::width).max().unwrap_or(0).max(table.names().len())
}

/// The names or, with no header, the numbers of the first columns.
fn listed(table: &Table) -> String {
    const SHOWN: usize = 20;
    let name =
        |column: usize| table.names().get(column).map_or((column + 1).to_string(), |name| quoted(name.as_bytes()));
    let names: Vec<String> = (0..width(table).min(SHOWN)).map(name).collect();
    names.join(", ") + if width(table) > SHOWN { " and more" } else { "" }
}

/// What a column's name, or else its table's layout, says of its values.
fn declared_by(table: &Table, column: usize) -> Declared {
    let name = table.names().get(column).map(|name| simplify(name.as_bytes()));
    let is_named = |aliases: &[&str]| aliases.iter().any(|alias| Some(simplify(alias.as_bytes())) == name);
    match VALUES.iter().find(|(aliases, _)| is_named(aliases)) {
        Some(&(_, declared)) => declared,
        None if matches!(table.column(&["feature"]), Ok(Some(_))) => Declared::Qdnaseq,
        None => Declared::Nothing,
    }
}

/// The column that the user named, or numbered from 1.
fn chosen_column(table: &Table, wanted: &str) -> Result<(usize, Declared), Fault> {
    let exact = table.names().iter().position(|name| name == wanted);
    let numbered = wanted.parse::<usize>().ok().filter(|number| (1..=width(table)).contains(number));
    let column = match exact.or(numbered.map(|number| number - 1)) {
        Some(column) => Some(column),
        None => table.column(&[wanted])?,
    };
    let missing = || Fault::Layout(format!("--column {} is none of {}", quoted(wanted.as_bytes()), listed(table)));
    column.map(|column| (column, declared_by(table, column))).ok_or_else(missing)
}

/// Whether the row ends as those of `bedtools coverage` do: its reads, the bases covered, its width and their ratio.
fn is_bedtools_coverage(row: &Row) -> bool {
    let width = row.position(1).ok().zip(row.position(2).ok()).map(|(start, end)| start.abs_diff(end));
    row.width() >= 7
        && number::digits(row.bytes(row.width() - 2)) == width
        && row.number(row.width() - 1).is_ok_and(|share| share <= 1.0)
}

/// The column with a known name or, failing that, the only other one that holds numbers.
fn value_column(table: &Table, coordinates: [usize; 3]) -> Result<(usize, Declared), Fault> {
    for (aliases, declared) in VALUES {
        if let Some(column) = table.column(aliases)? {
            return Ok((column, declared));
        }
    }
    let name = |column: usize| table.names().get(column).map(|name| name.to_ascii_lowercase());
    let columns = 0..width(table);
    if table.names().is_empty() && table.preview().all(is_bedtools_coverage) {
        return Ok((columns.end.saturating_sub(4), Declared::Unit(Unit::Count)));
    }
    // ichorCNA's cna.seg puts the sample's name before each column's.
    let is_log = |name: String| name.ends_with(".logr") || name.contains("log2");
    let logs: Vec<usize> = columns.clone().filter(|&column| name(column).is_some_and(is_log)).collect();
    if let [column] = logs[..] {
        return Ok((column, Declared::Unit(Unit::Log2Ratio)));
    }
    let holds_values = |&column: &usize| {
        let numeric = table.preview().filter(|row| row.number(column).is_ok() && row.bytes(column) != b".").count();
        let annotates = name(column).is_some_and(|name| ANNOTATIONS.contains(&name.as_str()));
        2 * numeric >= table.preview().count() && !annotates && !coordinates.contains(&column)
    };
    match columns.filter(holds_values).collect::<Vec<_>>()[..] {
        [column] => Ok((column, declared_by(table, column))),
        _ => Err(Fault::NoValueColumn(listed(table))),
    }
}

/// How a column uses points and commas, since `1,234` is a decimal in one file and over a thousand in another.
#[derive(Default)]
struct Marks {
    /// The first cell that could be either.
    ambiguous: Option<(u64, Vec<u8>)>,
    /// Whether a cell can only be a decimal.
    decimal: bool,
    /// Whether a cell above 0 has no mark.
    plain: bool,
}

impl Marks {
    fn note(&mut self, row: &Row, column: usize) {
        let cell = row.bytes(column);
        match number::digits(cell) {
            Some(whole) => self.plain |= whole > 0,
            None if self.decimal || row.is_missing(column) => {}
            None if number::is_grouped(cell) => drop(self.ambiguous.get_or_insert_with(|| (row.line(), cell.to_vec()))),
            None => self.decimal = true,
        }
    }

    fn check(self, declared: Declared) -> Result<(), Fault> {
        match self.ambiguous {
            // If every cell has one such mark, misreading it only scales the column, which matters for counts alone.
            Some((line, cell)) if !self.decimal && (self.plain || declared == Declared::Unit(Unit::Count)) => {
                let problem =
                    format!("{} seems to have a thousands separator; save the numbers without", quoted(&cell));
                Err(Fault::Line { line, problem })
            }
            _ => Ok(()),
        }
    }
}

/// A table of bins in memory, with one entry per bin in each column.
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a, Name> {
    /// Contig names. Rows on contigs other than 1-22, X and Y are ignored.
    pub chrom: &'a [Name],
    /// Starts, 0- or 1-based.
    pub start: &'a [u32],
    /// Ends.
    pub end: &'a [u32],
    /// Values, with NaN for a missing one.
    pub value: &'a [f64],
    /// What the values measure.
    pub unit: Unit,
}

impl Sample {
    /// Bins `columns` as a table in a file would be, with the same refusals. A fault's line is its row, from 1.
    pub fn from_columns<Name: AsRef<str>>(columns: &Columns<Name>, options: &ReadOptions) -> Result<Sample, Fault> {
        let &Columns { chrom, start, end, value, unit } = columns;
        if chrom.is_empty() || [start.len(), end.len(), value.len()] != [chrom.len(); 3] {
            return Err(Fault::Layout(
                "the columns are empty or differ in length; give one entry per bin in each".into(),
            ));
        }
        let mut rows = Intervals::default();
        for (index, name) in chrom.iter().enumerate() {
            if let Some(chrom) = rows.chrom(name.as_ref().as_bytes()) {
                let [start, end] = [start[index], end[index]].map(|position| position.min(i32::MAX as u32));
                rows.push(Interval { chrom, start, end, value: value[index] as f32 }, index as u64 + 1)?;
            }
        }
        let (sample, _) = rows.into_sample(Declared::Unit(unit), options)?;
        check_sample(&sample)?;
        Ok(Sample { sex: options.sex, ..sample })
    }
}
