//! The flags that choose the model, which every subcommand that estimates shares.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;
use ctfrac::archive::Stored;
use ctfrac::network::Model;

/// Which model answers.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// A model from `ctfrac train` [default: the one in the binary]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

impl ModelArgs {
    /// The chosen model.
    pub fn model(&self) -> Result<Cow<'static, Model>> {
        Ok(match &self.model {
            Some(path) => Cow::Owned(Model::load(path)?),
            None => Cow::Borrowed(Model::shipped()),
        })
    }
}
