//! A sample's own tables of segments and bins.

use std::fmt;
use std::io::{self, Write};

use super::findings::Findings;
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
    writeln!(out, "chrom\tstart\tend\tmeasured_bins\tlog2\tcopies\tdirection\tconfidence\tamplified")?;
    for segment in &found.copy_number.segments {
        let call = segment.call;
        writeln!(
            out,
            "{}\t{}\t{}\t{}\t{:.4}\t{}\t{:.3}\t{}",
            segment.chrom,
            segment.start,
            segment.end,
            segment.measured_bins,
            segment.log2,
            State(call),
            OrNa(call.and_then(|call| call.confidence)),
            OrNa(call.map(|call| call.amplified))
        )?;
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
