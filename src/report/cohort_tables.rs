//! A cohort's copy numbers as files for other tools.

use std::io::{self, Write};
use std::path::Path;

use super::{Row, RunInfo, spreadsheet_text};
use crate::estimate::Call;
use crate::files::{WriteError, remove_if_there, write_atomically};
use crate::genome::{Build, Chrom};

/// The names of the files, in lower case.
pub(super) const FILES: [&str; 5] =
    ["genes_by_sample.tsv", "arms_by_sample.tsv", "cohort.seg", "cohort.hg19.seg", "cohort.hg38.seg"];

pub(super) fn write(folder: &Path, rows: &[Row], run: &RunInfo) -> Result<(), WriteError> {
    let [genes, arms, seg, by_build @ ..] = FILES.map(|name| folder.join(name));
    write_atomically(&genes, |out| write_genes(rows, run, out))?;
    write_atomically(&arms, |out| write_arms(rows, out))?;
    // One file cannot hold two builds' positions.
    let is_mixed = rows.iter().any(|row| row.summary.genome != rows[0].summary.genome);
    for (path, build) in [(seg, None)].into_iter().chain(by_build.into_iter().zip(Build::ALL.map(Some))) {
        if is_mixed == build.is_some() {
            write_atomically(&path, |out| {
                write_seg(rows.iter().filter(|row| build.is_none_or(|build| build == row.summary.genome)), out)
            })?;
        } else {
            remove_if_there(&path)?;
        }
    }
    Ok(())
}

/// The six columns that IGV, GISTIC and cBioPortal read, 1-based. Unreliable samples are left out.
fn write_seg<'a>(rows: impl Iterator<Item = &'a Row>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean")?;
    for row in rows.filter(|row| row.summary.call != Call::Unreliable) {
        for s in &row.segments {
            writeln!(
                out,
                "{}\t{}\t{}\t{}\t{}\t{:.4}",
                row.measures.file_stem,
                s.chrom,
                s.start + 1,
                s.end,
                s.measured_bins,
                s.log2
            )?;
        }
    }
    Ok(())
}

/// A table with a column per sample, and a row for each of `names`, whose cells `cell` gives by the row's number.
fn write_matrix(
    corner: &str,
    names: impl Iterator<Item = impl AsRef<str>>,
    rows: &[Row],
    cell: impl Fn(usize, &Row) -> &'static str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(out);
    writer.write_field(corner)?;
    writer.write_record(rows.iter().map(|row| spreadsheet_text(&row.summary.sample).into_owned()))?;
    for (index, name) in names.enumerate() {
        writer.write_field(spreadsheet_text(name.as_ref()).as_bytes())?;
        writer.write_record(rows.iter().map(|row| cell(index, row)))?;
    }
    writer.flush()
}

fn write_genes(rows: &[Row], run: &RunInfo, out: &mut dyn Write) -> io::Result<()> {
    write_matrix("gene", run.genes().iter().map(|gene| &gene.name), rows, |gene, row| row.statuses[gene].name(), out)
}

fn write_arms(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let arms = Chrom::all().flat_map(|chrom| ['p', 'q'].map(|letter| format!("{chrom}{letter}")));
    let called: Vec<String> =
        arms.filter(|name| rows.iter().any(|row| row.arms.iter().any(|arm| arm.0 == *name))).collect();
    let cell = |index: usize, row: &Row| {
        row.arms.iter().find(|arm| arm.0 == called[index]).map_or("not_measured", |arm| arm.1.name())
    };
    write_matrix("arm", called.iter(), rows, cell, out)
}
