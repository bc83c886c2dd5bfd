//! Builds, chromosomes, bin grids, reference tracks, genes and projection between builds.

mod bands;
mod build;
mod chrom;
mod genes;
mod grid;
mod mapping;
mod projection;
mod sex;
mod tracks;
mod variants;
mod windows;

pub use bands::Band;
pub use build::Build;
pub use chrom::Chrom;
pub use genes::Gene;
pub use grid::{Bin, Grid};
pub use mapping::Mapping;
pub use projection::Projection;
pub use sex::Sex;
pub use tracks::{Tracks, centromere};
pub use variants::common_variant_bases;
pub use windows::Composition;
