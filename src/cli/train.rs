//! `ctfrac train`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use ctfrac::archive::check_destination;
use ctfrac::network::Device;
use ctfrac::train::{self, Recipe};

use super::progress;

/// Train a model from a recipe. Run it again after a kill to resume
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The recipe, a TOML file
    recipe: PathBuf,

    /// Where to save the model [default: the recipe's file name with .model, in this folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Compute gradients on the GPU, in a build with `--features gpu`
    #[arg(long)]
    gpu: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let recipe = Recipe::load(&self.recipe)?;
        let device = if self.gpu { Device::gpu()? } else { Device::Cpu };
        if self.gpu {
            progress::say(format!("training on {}", device.name()));
        }
        let out = self
            .out
            .unwrap_or_else(|| PathBuf::from(self.recipe.file_name().unwrap_or_default()).with_extension("model"));
        let checkpoint = train::checkpoint_path(&out);
        for written in [&out, &checkpoint] {
            check_destination(written, recipe.inputs().iter().map(PathBuf::as_path).chain([self.recipe.as_path()]))?;
        }
        if checkpoint.exists() {
            progress::say(format!("resuming from {}", checkpoint.display()));
        }
        let bar = progress::bar(recipe.training.examples, "examples");
        train::train_on(&device, &recipe, &out, |progress| {
            let first_step = bar.position() == 0 || progress.examples < bar.position();
            bar.set_length(progress.total);
            bar.set_position(progress.examples);
            if first_step {
                bar.reset_eta();
            }
            bar.set_message(format!("loss {:.2}", progress.loss));
            if let Some(validation) = progress.validation {
                bar.suspend(|| progress::say(format!("{} examples: {validation}", progress.examples)));
            }
            ControlFlow::Continue(())
        })?;
        drop(bar);
        progress::say(format!("saved {}", out.display()));
        Ok(())
    }
}
