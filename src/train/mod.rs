//! Training a model from a recipe.

mod calibrate;
mod checkpoint;
pub(crate) mod optimizer;
mod recipe;
mod run;
mod score;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub(crate) use optimizer::Optimizer;
pub use recipe::{Recipe, Schedule, World};
pub use run::{Progress, checkpoint_path, train, train_on};
pub use score::Validation;

/// Why training could not start or go on.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// The recipe is unreadable, or a setting is out of range.
    #[error("cannot use the recipe {}: {cause}", path.display())]
    Recipe {
        /// The recipe.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The tumours could not be made or read.
    #[error(transparent)]
    Tumors(#[from] crate::tumor::TumorError),
    /// A noise model, starting model or checkpoint could not be read.
    #[error(transparent)]
    Read(#[from] crate::archive::ArchiveError),
    /// A checkpoint or the model could not be written.
    #[error(transparent)]
    Write(#[from] crate::files::WriteError),
    /// The GPU failed.
    #[error(transparent)]
    Device(#[from] crate::network::DeviceError),
    /// The checkpoint was made by another recipe.
    #[error("{} is a checkpoint of another recipe: delete it to start afresh, or choose another output", .0.display())]
    ForeignCheckpoint(PathBuf),
    /// The loss stopped being a number.
    #[error("training diverged after {0} examples: lower the learning rate")]
    Diverged(u64),
}
