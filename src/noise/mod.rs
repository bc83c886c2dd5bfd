//! The noise of cancer-free plasma: fitted per batch of controls, and sampled for training.

mod artefacts;
mod batch;
mod draw;
pub(crate) mod losses;
mod mixture;
mod pca;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub(crate) use artefacts::Artefacts;
pub use batch::{Batch, MIN_CONTROLS};
pub use draw::NoiseSettings;
pub(crate) use losses::Losses;
pub(crate) use pca::components;

use crate::archive::{ArrayReader, ArrayWriter, Stored};
use crate::input::{self, ReadOptions};
use crate::profile::Templates;

/// A fitted model for each batch of controls.
#[derive(Clone, Debug, Default)]
pub struct NoiseModel {
    /// The batches.
    pub batches: Vec<Batch>,
}

/// Why a noise model could not be fitted.
#[derive(Debug, thiserror::Error)]
pub enum NoiseError {
    /// A folder could not be listed.
    #[error(transparent)]
    Gather(#[from] input::GatherError),
    /// A control could not be read.
    #[error(transparent)]
    Input(#[from] input::InputError),
    /// A batch's controls do not make a model.
    #[error("cannot fit the batch {name}: {cause}")]
    Batch {
        /// The batch.
        name: String,
        /// What is wrong with its controls.
        cause: String,
    },
}

impl NoiseModel {
    /// The model in the binary, fitted to public controls from three labs.
    pub fn shipped() -> NoiseModel {
        Self::from_bytes(include_bytes!("../../assets/controls.noise")).expect("the embedded noise model is valid")
    }

    /// Fits a batch to each folder of controls, named after it. A folder of folders gives a batch for each.
    pub fn fit_folders(folders: &[PathBuf], options: &ReadOptions) -> Result<NoiseModel, NoiseError> {
        let fit = |folder: PathBuf| {
            let whole = folder.canonicalize().unwrap_or_else(|_| folder.clone());
            let name = whole.file_name().unwrap_or_default().to_string_lossy();
            let sources = input::gather(&[folder], None)?;
            let controls: Vec<_> = sources.par_iter().map(|source| input::read(&source.path, options)).collect();
            Batch::fit(&name, &controls.into_iter().collect::<Result<Vec<_>, _>>()?)
        };
        Ok(NoiseModel {
            batches: folders.iter().flat_map(|folder| batch_folders(folder)).map(fit).collect::<Result<_, _>>()?,
        })
    }

    /// The files that [`NoiseModel::fit_folders`] reads.
    pub fn inputs(folders: &[PathBuf]) -> Result<Vec<PathBuf>, NoiseError> {
        let batches =
            folders.iter().flat_map(|folder| batch_folders(folder)).map(|folder| input::gather(&[folder], None));
        Ok(batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().map(|source| source.path).collect())
    }

    /// The templates of every batch, except those of the lab named by `without`.
    #[doc(hidden)]
    pub fn templates(&self, without: Option<&str>) -> Templates {
        let kept = self.batches.iter().filter(|batch| Some(batch.lab()) != without);
        Templates(kept.flat_map(|batch| batch.templates().0).collect())
    }
}

fn batch_folders(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut inner: Vec<PathBuf> = visible.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    inner.sort();
    if inner.is_empty() { vec![folder.to_owned()] } else { inner }
}

impl Stored for NoiseModel {
    const KIND: &'static str = "noise model";
    type Contents = Vec<Batch>;

    fn pack(&self, arrays: &mut ArrayWriter) -> Vec<Batch> {
        for (index, batch) in self.batches.iter().enumerate() {
            arrays.compact(format!("batch.{index}"), &batch.patterns);
        }
        self.batches.clone()
    }

    fn unpack(mut batches: Vec<Batch>, arrays: &ArrayReader) -> Result<Self, String> {
        for (index, batch) in batches.iter_mut().enumerate() {
            batch.check()?;
            batch.patterns =
                arrays.get(&format!("batch.{index}"), (1 + batch.components()) * batch.grid.autosomal_bins())?;
        }
        if batches.is_empty() { Err("it has no batches".to_owned()) } else { Ok(NoiseModel { batches }) }
    }
}
