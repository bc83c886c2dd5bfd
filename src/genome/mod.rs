//! Builds, chromosomes, bin grids, reference tracks and projection between builds.

mod build;
mod chrom;
mod grid;
mod projection;
mod tracks;

pub use build::Build;
pub use chrom::Chrom;
pub use grid::{Bin, Grid};
pub use projection::Projection;
pub use tracks::{Tracks, centromere};
