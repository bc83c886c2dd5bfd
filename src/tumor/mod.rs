//! Tumour copy-number profiles to train on: simulated histories and real tumours, mixed into bulk samples.
//!
//! Copy numbers are given per autosomal bin of [`Grid::model`](crate::genome::Grid::model).
//!
//! ```
//! use ctfrac::tumor::{Library, TumorSettings};
//!
//! let library = Library::build(&TumorSettings { histories: 20, ..TumorSettings::default() }, 1)?;
//! let bulk = library.split(1).train.draw(&mut ctfrac::random::stream(1, 0));
//! assert!(bulk.ploidy > 1.0 && bulk.altered_share() >= 0.03);
//! # Ok::<(), ctfrac::tumor::TumorError>(())
//! ```

mod amplicon;
mod bulk;
mod curation;
pub(crate) mod events;
mod evolution;
mod founder;
mod genealogy;
pub(crate) mod history;
mod karyotype;
mod layout;
mod library;
mod mixing;
pub(crate) mod propensities;
mod quiet;
mod segments;
mod settings;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use bulk::Bulk;
pub use evolution::{Evolution, Founding, Placement};
pub use genealogy::Demography;
pub(crate) use history::History;
pub use library::{Library, Splits};
pub use segments::{RealTumor, read_segments};
pub use settings::{ArchetypeWeights, Mixing, RealTable, TumorSettings};

/// Why a library of tumours could not be made.
#[derive(Debug, thiserror::Error)]
pub enum TumorError {
    /// A setting is out of range, or the settings leave nothing to draw.
    #[error("bad tumour settings: {0}")]
    Settings(String),
    /// A segment table is not there.
    #[error("the tumour segment table {} does not exist: correct its path, or train without it", .0.display())]
    Missing(PathBuf),
    /// A segment table is unreadable, or does not describe whole tumours.
    #[error("cannot use the tumour segments in {}: {cause}", path.display())]
    Segments {
        /// The table.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}
