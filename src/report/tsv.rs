//! A sample's own tables of genes, segments and bins.

use std::fmt;
use std::io::{self, Write};

use super::findings::Findings;
use super::spreadsheet_text;
use crate::estimate::segments::{CopyCall, relative_log2};

/// A value, or `NA`.
pub(super) struct OrNa<T>(pub Option<T>);

impl<T: fmt::Display> fmt::Display for OrNa<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.write_str("NA"),
        }
    }
}

/// A number, or `NA` for NaN.
pub(super) fn finite(value: f32) -> OrNa<f32> {
    OrNa(value.is_finite().then_some(value))
}

pub(super) fn write_segments(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "chrom\tstart\tend\tmeasured_bins\tlog2\tcopies\tdirection\tconfidence\tamplified\tsubclonal\tcell_share"
    )?;
    for segment in &found.copy_number.segments {
        let call = segment.call;
        writeln!(
            out,
            "{}\t{}\t{}\t{}\t{:.4}\t{}\t{:.3}\t{}\t{}\t{:.2}",
            segment.chrom,
            segment.start,
            segment.end,
            segment.measured_bins,
            segment.log2,
            State(call),
            OrNa(call.and_then(|call| call.confidence)),
            OrNa(call.map(|call| call.amplified)),
            OrNa(call.map(|call| call.subclonal)),
            OrNa(call.and_then(|call| call.cell_share))
        )?;
    }
    Ok(())
}

pub(super) fn write_genes(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "gene\tchrom\tstart\tend\tstatus\tlog2\tcopies\tcopies_low\tcopies_high\tevent_width\tleast_visible_copies"
    )?;
    for gene in &found.genes {
        let name = spreadsheet_text(&gene.gene).replace('"', "'");
        write!(
            out,
            "{name}\t{}\t{}\t{}\t{}\t{:.4}",
            OrNa(gene.chrom),
            OrNa(gene.start),
            OrNa(gene.end),
            gene.status,
            OrNa(gene.log2)
        )?;
        [gene.copies, gene.copies_low, gene.copies_high]
            .into_iter()
            .try_for_each(|copies| write!(out, "\t{:.2}", OrNa(copies)))?;
        writeln!(out, "\t{}\t{:.1}", OrNa(gene.event_width), OrNa(gene.least_visible_copies))?;
    }
    Ok(())
}

pub(super) fn write_bins(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "chrom\tstart\tend\tlog2\tcopies\tdirection\tleft_out")?;
    let profile = found.profile;
    for (index, bin) in profile.grid.bins().enumerate() {
        let mask = profile.masks[index];
        let call = found.copy_number.segment_at(index).filter(|_| mask.is_none()).and_then(|segment| segment.call);
        let reason = profile.left_out(index);
        let log2 = finite(relative_log2(profile, index));
        writeln!(out, "{}\t{}\t{}\t{log2:.4}\t{}\t{}", bin.chrom, bin.start, bin.end, State(call), OrNa(reason))?;
    }
    Ok(())
}

/// The columns `copies` and `direction`.
struct State(Option<CopyCall>);

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}", OrNa(self.0.map(|call| call.copies)), OrNa(self.0.map(|call| call.direction)))
    }
}
