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

/// A number with the decimals that its format asks for, or `NA` if it is not finite. It is several times faster than
/// the standard formatter, but can round a tie differently.
pub(super) struct Decimal(pub f64);

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = f.precision().unwrap_or(1).clamp(1, 9);
        let mut units = match self.0.abs() {
            size @ ..1e9 => (size * f64::from(10_u32.pow(places as u32)) + 0.5) as u64,
            size if size.is_finite() => return self.0.fmt(f),
            _ => return f.write_str("NA"),
        };
        let (is_negative, mut text) = (self.0 < 0.0 && units > 0, [b'-'; 24]);
        let (mut start, point) = (text.len(), text.len() - places - 1);
        while units > 0 || start >= point {
            start -= 1;
            (text[start], units) = if start == point { (b'.', units) } else { (b'0' + (units % 10) as u8, units / 10) };
        }
        f.write_str(str::from_utf8(&text[start - usize::from(is_negative)..]).map_err(|_| fmt::Error)?)
    }
}

/// A number that may be NaN or absent.
pub(super) fn finite(value: impl Into<Option<f32>>) -> Decimal {
    Decimal(value.into().map_or(f64::NAN, f64::from))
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
            finite(gene.log2)
        )?;
        [gene.copies, gene.copies_low, gene.copies_high]
            .into_iter()
            .try_for_each(|copies| write!(out, "\t{:.2}", finite(copies)))?;
        writeln!(out, "\t{}\t{:.1}", OrNa(gene.event_width), finite(gene.least_visible_copies))?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_those_of_the_standard_formatter() {
        for value in [0.0, 0.00012, -0.5, 0.99996, -12.34567, 999_999_999.9, 3e12] {
            assert_eq!(format!("{0:.4} {0:.1}", Decimal(value)), format!("{value:.4} {value:.1}"));
        }
        assert_eq!(format!("{:.2} {:.2}", Decimal(-0.001), finite(None)), "0.00 NA");
    }
}
