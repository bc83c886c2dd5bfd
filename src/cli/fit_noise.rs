//! `ctfrac fit-noise`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ctfrac::archive::{Stored, check_destination};
use ctfrac::noise::{Batch, NoiseModel};
use ctfrac::report::write_aligned;

use super::inputs::ReadArgs;

/// Fit a noise model to cancer-free controls, for training
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of controls per batch, or a folder of such folders
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,

    /// Where to save the noise model
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    read: ReadArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        check_destination(&self.out, NoiseModel::inputs(&self.folders)?.iter().map(PathBuf::as_path))?;
        let model = NoiseModel::fit_folders(&self.folders, &self.read.options()?)?;
        model.save(&self.out)?;
        let row = |batch: &Batch| {
            let (controls, components) = (batch.controls.len().to_string(), batch.components().to_string());
            [batch.name.clone(), controls, components, format!("{:.1}", batch.depth_law), batch.outliers.join(", ")]
        };
        let header = ["batch", "controls", "components", "depth law", "left out"].map(str::to_owned);
        let mut out = io::stdout().lock();
        write_aligned(&std::iter::once(header).chain(model.batches.iter().map(row)).collect::<Vec<_>>(), &mut out)?;
        Ok(out.flush()?)
    }
}
