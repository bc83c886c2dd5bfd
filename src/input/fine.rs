//! An input's signal in bins narrower than a grid's, which genes are read from.

use crate::genome::{Bin, Build};

/// The bin size that genes are read at, where the input allows.
pub const FINE_BIN: u32 = 50_000;
/// Reads can be kept in bins of any multiple of this size.
pub const FINEST_READ_BIN: u32 = 10_000;

/// Bins in the genome's order, which need not be equal.
#[derive(Clone, Debug, PartialEq)]
pub struct FineBins {
    /// The build.
    pub build: Build,
    /// Each bin with its reads, or a number in proportion to them. NaN where baits and pile-ups leave too little.
    pub bins: Vec<(Bin, f32)>,
}
