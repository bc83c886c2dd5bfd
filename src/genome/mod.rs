//! Builds, chromosomes, bin grids, reference tracks, genes and projection between builds.

mod bands;
mod build;
mod chrom;
mod genes;
mod grid;
pub(crate) mod mapping;
pub(crate) mod projection;
mod sex;
pub(crate) mod tracks;
mod variants;
pub(crate) mod windows;

pub(crate) use bands::Band;
pub use build::Build;
pub use chrom::Chrom;
pub use genes::Gene;
pub use grid::{Bin, Grid};
pub(crate) use mapping::Mapping;
pub(crate) use projection::Projection;
pub use sex::Sex;
pub(crate) use tracks::{Tracks, centromere};
pub(crate) use variants::common_variant_bases;
pub(crate) use windows::Composition;
