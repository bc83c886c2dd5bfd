//! What stops draws from being tracked.

use std::path::PathBuf;

use crate::input::InputError;
use crate::tumor::TumorError;

/// Why draws cannot be tracked.
#[derive(Debug, thiserror::Error)]
pub enum TrackError {
    /// The sheet does not say whose a draw is or when it was taken, or lists too many.
    #[error("{0}")]
    Sheet(String),
    /// The tissue sample cannot be read.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The tissue's segments cannot be read.
    #[error(transparent)]
    Segments(#[from] TumorError),
    /// The tissue profile cannot serve as a pattern.
    #[error("cannot track against {}: {cause}", path.display())]
    Tissue {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}
