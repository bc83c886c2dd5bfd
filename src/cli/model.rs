//! The flags that choose the model and panel, which every subcommand that estimates shares.

use std::path::PathBuf;

use anyhow::{Context, Result};
use ctfrac::archive::Stored;
use ctfrac::network::Model;
use ctfrac::panel::{Assay, Panel};

/// Which model answers.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelChoice {
    /// A model from `ctfrac train` [default: the one in the binary]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

impl ModelChoice {
    /// The chosen model, which lives as long as the command does.
    pub fn model(&self) -> Result<&'static Model> {
        Ok(match &self.model {
            Some(path) => Box::leak(Box::new(Model::load(path)?)),
            None => Model::shipped(),
        })
    }
}

/// Which model answers, and with which panel.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    #[command(flatten)]
    choice: ModelChoice,

    /// The lab's controls, from `ctfrac panel`
    #[arg(long, value_name = "FILE")]
    panel: Option<PathBuf>,
}

impl ModelArgs {
    /// The chosen model with the chosen panel.
    pub fn assay(&self) -> Result<Assay<'static>> {
        let model = self.choice.model()?;
        let Some(path) = &self.panel else { return Ok(Assay::new(model)) };
        Assay::with_panel(model, Panel::load(path)?).with_context(|| format!("cannot use the panel {}", path.display()))
    }
}
