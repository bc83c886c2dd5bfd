//! Plain tab-separated tables, gzipped or not.
#![allow(missing_docs)]

use std::io::Read;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("no such file")]
    NotFound,
    #[error("{0}")]
    Layout(String),
    #[error("not hg19 or hg38 ({0})")]
    OtherGenome(String),
    #[error("more than the limit of {limit} {what}")]
    Limit { limit: usize, what: &'static str },
}

impl Fault {
    pub fn in_file(self, path: &Path) -> String {
        format!("{}: {self}", path.display())
    }
}

fn fault(error: impl ToString) -> Fault {
    Fault::Layout(error.to_string())
}

pub fn sample_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub struct Table(csv::Reader<Box<dyn Read>>, csv::StringRecord, Row);
pub struct Row(csv::StringRecord);

impl Table {
    pub fn open(path: &Path, _required: &[&[&str]]) -> Result<Table, Fault> {
        let file = std::fs::File::open(path).map_err(|_| Fault::NotFound)?;
        let gzipped = path.extension().is_some_and(|end| end == "gz");
        let text: Box<dyn Read> =
            if gzipped { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) };
        let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(text);
        let header = reader.headers().map_err(fault)?.clone();
        Ok(Table(reader, header, Row(csv::StringRecord::new())))
    }
    pub fn column(&self, aliases: &[&str]) -> Result<Option<usize>, Fault> {
        Ok(self.1.iter().position(|name| aliases.contains(&name)))
    }
    pub fn require(&self, aliases: &[&str]) -> Result<usize, Fault> {
        self.column(aliases)?.ok_or_else(|| fault(format!("no column {}", aliases[0])))
    }
    pub fn next_row(&mut self) -> Result<Option<&Row>, Fault> {
        Ok(self.0.read_record(&mut self.2.0).map_err(fault)?.then_some(&self.2))
    }
}

impl Row {
    pub fn fault(&self, problem: impl ToString) -> Fault {
        fault(problem)
    }
    pub fn text(&self, column: usize) -> Result<&str, Fault> {
        Ok(&self.0[column])
    }
    pub fn number(&self, column: usize) -> Result<f64, Fault> {
        self.0[column].parse().map_err(fault)
    }
    pub fn position(&self, column: usize) -> Result<u32, Fault> {
        self.0[column].parse().map_err(fault)
    }
}
