//! Capture panels and exomes, whose reads between the baits are a shallow whole genome.

mod sieve;
mod summary;
mod targets;

pub(crate) use sieve::is_enrichment;
pub(super) use sieve::{Sieve, WIDEST_SIFTED};
pub use summary::{Capture, Tile};
pub use targets::Targets;
