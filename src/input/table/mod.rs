//! Text tables as people save them.
//!
//! A table may be gzipped, and may have a byte-order mark, any line ending, quotes, decimal commas, titles above
//! its header, `#` comments, blank rows and R's row names. Tabs, commas, semicolons, bars or spaces separate its cells.
//! Column names match whatever their case, spaces and punctuation.

mod header;
pub(super) mod number;
mod parallel;
mod row;
mod workbook;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

use super::Fault;
use super::error::quoted;
use super::lines::Lines;
use super::stream::{self, Stream};
use header::Start;
pub(super) use header::simplify;
pub use row::Row;

/// The most rows in a table or a wig: the genome in bins of about 300 bases.
pub const MAX_ROWS: usize = 10_000_000;
/// How many rows are read ahead, to see how the table is laid out.
const PREVIEW_ROWS: usize = 32;
/// The most lines in one row, which bounds what an unclosed quote can swallow.
const MAX_ROW_LINES: usize = 20;

/// A table being read. [`Fault::in_file`] adds the file's name to its faults.
pub struct Table<'a> {
    reader: csv::Reader<Feed<'a>>,
    /// Empty if the table has no header.
    names: Vec<String>,
    ahead: VecDeque<Row>,
    current: Row,
    rows_left: usize,
}

impl Table<'static> {
    /// Opens the table at `path`, which may also be UTF-16 text or the first sheet of an `.xlsx` workbook.
    /// Its header is the first row that has one of the aliases of each `required` column.
    pub fn open(path: &Path, required: &[&[&str]]) -> Result<Self, Fault> {
        let text = stream::open_text(path, "give a text table here")?;
        let text: Stream = match path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("xlsx")) {
            true => Box::new(Cursor::new(workbook::as_text(BufReader::new(File::open(path)?))?)),
            false => Box::new(DecodeReaderBytes::new(text)),
        };
        let mut lines = Lines::new(text)?;
        let start = header::find_header(lines.peek()?, required).ok_or_else(|| {
            let names: Vec<&str> = required.iter().filter_map(|aliases| aliases.first().copied()).collect();
            Fault::Layout(format!("found no header row; add one that has the columns: {}", names.join(", ")))
        })?;
        Table::begin(lines, start, true)
    }
}

impl<'a> Table<'a> {
    /// A table with the `required` columns or, failing that, BED-like rows with no header.
    pub(super) fn with_header_or_bed(mut lines: Lines<'a>, required: &[&[&str]]) -> Result<Option<Self>, Fault> {
        let header = header::find_header(lines.peek()?, required);
        let has_header = header.is_some();
        let start = if has_header { header } else { header::find_bed_row(lines.peek()?) };
        start.map(|start| Table::begin(lines, start, has_header)).transpose()
    }

    fn over(lines: Lines<'a>, separator: u8) -> Self {
        let feed = Feed { lines, line: Vec::new(), sent: 0, row_lines: 0, separator };
        let reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(feed);
        Table { reader, names: Vec::new(), ahead: VecDeque::new(), current: Row::default(), rows_left: MAX_ROWS }
    }

    fn begin(mut lines: Lines<'a>, start: Start, has_header: bool) -> Result<Self, Fault> {
        for _ in 0..start.skip {
            lines.next()?;
        }
        let mut table = Table::over(lines, start.separator);
        if has_header && table.read_record()? {
            let header = &table.current;
            table.names = (0..header.width()).map(|at| String::from_utf8_lossy(header.bytes(at)).into()).collect();
        }
        let header_cells = table.current.cells.len();
        while table.ahead.len() < PREVIEW_ROWS && table.read_row()? {
            table.ahead.push_back(table.current.clone());
        }
        // R's write.table leaves the column of row names out of the header.
        let one_more = table.preview().all(|row| row.cells.len() == header_cells + 1);
        if has_header && one_more && table.preview().any(|row| row.width() > header_cells) {
            table.names.insert(0, String::new());
        }
        Ok(table)
    }

    /// The header's names, as written.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The column named by the first of `aliases` that the header has. Two columns of that name are a fault.
    pub fn column(&self, aliases: &[&str]) -> Result<Option<usize>, Fault> {
        let names: Vec<String> = self.names.iter().map(|name| simplify(name.as_bytes())).collect();
        for alias in aliases.iter().map(|alias| simplify(alias.as_bytes())) {
            let mut columns = (0..names.len()).filter(|&column| names[column] == alias);
            match (columns.next(), columns.next()) {
                (None, _) => {}
                (column, None) => return Ok(column),
                (_, Some(second)) => {
                    let name = quoted(self.names[second].as_bytes());
                    return Err(Fault::Layout(format!("two columns are named {name}; remove or rename one")));
                }
            }
        }
        Ok(None)
    }

    /// Like [`Table::column`], for a column that must be there.
    pub fn require(&self, aliases: &[&str]) -> Result<usize, Fault> {
        let missing = || Fault::Layout(format!("a column is missing; name it one of: {}", aliases.join(", ")));
        self.column(aliases)?.ok_or_else(missing)
    }

    /// The next row that is neither blank nor a comment.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<&Row>, Fault> {
        if let Some(row) = self.ahead.pop_front() {
            self.current = row;
        } else if !self.read_row()? {
            return Ok(None);
        }
        let too_many = || Fault::Limit { limit: MAX_ROWS, what: "rows; for counts or ratios, use wider bins" };
        self.rows_left = self.rows_left.checked_sub(1).ok_or_else(too_many)?;
        // An unquoted separator shifts the later cells, which would then be read as another column's.
        if !self.names.is_empty() && self.current.width() > self.names.len() {
            return Err(self
                .current
                .fault("the row has more cells than the header; quote cells that hold the separator"));
        }
        Ok(Some(&self.current))
    }

    /// The first rows, before any is read.
    pub(super) fn preview(&self) -> impl Iterator<Item = &Row> + Clone {
        self.ahead.iter()
    }

    /// Whether the last row had no line ending.
    pub(super) fn ended_mid_line(&self) -> bool {
        self.reader.get_ref().lines.ended_mid_line()
    }

    fn read_row(&mut self) -> Result<bool, Fault> {
        while self.read_record()? {
            if self.current.width() > 0 && !self.current.bytes(0).starts_with(b"#") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_record(&mut self) -> Result<bool, Fault> {
        self.reader.get_mut().row_lines = 0;
        let found = self.reader.read_byte_record(&mut self.current.cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => Fault::from(error),
            other => Fault::Corrupt(format!("{other:?}")),
        })?;
        let feed = self.reader.get_ref();
        self.current.line = feed.lines.number();
        if feed.separator == b' ' {
            self.current.cells = self.current.cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        Ok(found)
    }
}

/// Hands the CSV parser one line at a time, so that a row's line number is known and its size is bounded.
struct Feed<'a> {
    lines: Lines<'a>,
    line: Vec<u8>,
    sent: usize,
    /// The lines that the row being parsed has taken.
    row_lines: usize,
    /// A space stands for any run of spaces and tabs.
    separator: u8,
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.sent == self.line.len() {
            self.line.clear();
            self.sent = 0;
            let next = self.lines.next().map_err(io::Error::other)?;
            if let Some(line) = next {
                self.row_lines += usize::from(!line.is_empty());
                self.line.extend_from_slice(line);
                self.line.push(b'\n');
            }
            if self.row_lines > MAX_ROW_LINES || (self.line.is_empty() && self.row_lines > 0) {
                let problem = "a quote that opens on or above this line is not closed; close it".into();
                return Err(io::Error::other(Fault::Line { line: self.lines.number(), problem }));
            }
            if self.separator == b' ' {
                self.line.iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
            }
        }
        let sent = (&self.line[self.sent..]).read(buffer)?;
        self.sent += sent;
        Ok(sent)
    }
}
