//! The flags that choose the model and panel, which every subcommand that estimates shares.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ctfrac::archive::Stored;
use ctfrac::internal::percent;
use ctfrac::network::Model;
use ctfrac::panel::{Assay, Panel, SharedBackground};
use ctfrac::profile::Preprocessing;

use super::progress::say;

/// Which model answers.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelChoice {
    /// A model from `ctfrac train` [default: the one in the binary]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

impl ModelChoice {
    /// The model's file, unless it is the one in the binary.
    pub fn path(&self) -> Option<&Path> {
        self.model.as_deref()
    }

    /// The chosen model, which lives as long as the command does.
    pub fn model(&self) -> Result<&'static Model> {
        Ok(match &self.model {
            Some(path) => {
                let model = Box::leak(Box::new(Model::load(path)?));
                if model.preprocessing != Preprocessing::CURRENT {
                    let advice =
                        "it makes no correction for mappability, so raw counts can read as tumour; train it again";
                    say(format!("{} is from an earlier release: {advice}", path.display()));
                }
                model
            }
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

    /// The lab's background, from `ctfrac panel`
    #[arg(long, value_name = "FILE")]
    panel: Option<PathBuf>,
}

impl ModelArgs {
    /// The files of the model and the panel.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.choice.path().into_iter().chain(self.panel.as_deref())
    }

    /// Says how to remove a background that a run's samples share, unless it had a panel.
    pub fn suggest_panel(&self, shared: &SharedBackground, sheet: Option<&Path>) {
        if let Some(share) = shared.notable_share().filter(|_| self.panel.is_none()) {
            let inputs = if sheet.is_some() { "--sheet SHEET" } else { "FILE..." };
            say(format!(
                "these samples share {} of their noise, a background that the model lacks. To remove it, run \
                 `ctfrac panel --patients {inputs} -o lab.panel` on them, then add `--panel lab.panel`",
                percent(share.into(), 0)
            ));
        }
    }

    /// The chosen model with the chosen panel.
    pub fn assay(&self) -> Result<Assay<'static>> {
        let model = self.choice.model()?;
        let Some(path) = &self.panel else { return Ok(Assay::new(model)) };
        Assay::with_panel(model, Panel::load(path)?).with_context(|| format!("cannot use the panel {}", path.display()))
    }
}
