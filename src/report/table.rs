//! Summaries as an aligned table, TSV or JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::Summary;

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns, for people
    #[default]
    Table,
    /// Tab-separated, with a header
    Tsv,
    /// An array with an object per sample
    Json,
}

/// Writes a row per summary.
pub fn write_summaries(summaries: &[Summary], format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => {
            let header = ["sample", "call", "tumour fraction (95%)", "ploidy (95%)", "notes"].map(str::to_owned);
            let row = |summary: &Summary| {
                let name = summary.sample.replace(char::is_control, " ");
                [
                    name,
                    summary.call.to_string(),
                    summary.fraction_in_words(),
                    summary.ploidy_in_words(),
                    summary.notes.clone(),
                ]
            };
            write_aligned(&std::iter::once(header).chain(summaries.iter().map(row)).collect::<Vec<_>>(), out)
        }
        Format::Tsv => write_tsv(summaries.iter().map(Summary::for_spreadsheets), out),
        Format::Json => write_json(summaries, out),
    }
}

pub(super) fn write_tsv(mut rows: impl Iterator<Item = impl Serialize>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(out);
    rows.try_for_each(|row| writer.serialize(row))?;
    writer.flush()
}

pub(super) fn write_json(rows: &[impl Serialize], out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, rows)?;
    writeln!(out)
}

/// Writes rows with each column padded to its widest cell.
pub fn write_aligned<const N: usize>(rows: &[[String; N]], out: &mut dyn Write) -> io::Result<()> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in rows {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}
