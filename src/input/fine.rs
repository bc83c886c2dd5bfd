//! An input's signal in bins narrower than a grid's, which genes are read from.

use std::io::{self, Write};

use super::bins::write_wig_header;
use crate::genome::{Bin, Build};

/// The bin size that genes are read at, where the input allows.
pub const FINE_BIN: u32 = 50_000;
/// Reads are counted in bins of this size, and any multiple of it can be kept.
pub const FINEST_READ_BIN: u32 = 10_000;

/// Bins in the genome's order, which need not be equal.
#[derive(Clone, Debug, PartialEq)]
pub struct FineBins {
    /// The build.
    pub build: Build,
    /// Each bin with its reads, or a number in proportion to them.
    pub bins: Vec<(Bin, f32)>,
}

impl FineBins {
    /// Writes the counts of reads that were binned at `step` bases, in `readCounter`'s layout.
    pub fn write_wig(&self, step: u32, out: &mut dyn Write) -> io::Result<()> {
        for bins in self.bins.chunk_by(|a, b| a.0.chrom == b.0.chrom) {
            write_wig_header(self.build, bins[0].0.chrom, step, out)?;
            bins.iter().try_for_each(|&(_, count)| writeln!(out, "{}", count as u64))?;
        }
        Ok(())
    }
}
