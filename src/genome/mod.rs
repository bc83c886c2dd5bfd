//! Builds, chromosomes, bin grids, reference tracks and projection between builds.

mod build;
mod chrom;
mod grid;
mod mapping;
mod projection;
mod sex;
mod tracks;

pub use build::Build;
pub use chrom::Chrom;
pub use grid::{Bin, Grid};
pub use mapping::Mapping;
pub use projection::Projection;
pub use sex::Sex;
pub use tracks::{Tracks, centromere};
