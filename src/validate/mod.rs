//! Measures the estimator: [`calibration`] on simulations, [`spike_in`]s of a lab's controls, and [`agreement`]
//! with other measurements. Each gives a [`Validation`], which saves itself as JSON, a table and a page.

mod accuracy;
pub mod agreement;
mod bands;
pub mod calibration;
mod charts;
mod output;
pub mod spike_in;
pub(crate) mod stats;

pub use accuracy::{Accuracy, Case, Truth};
pub use bands::{Band, Banded, Crossed};
pub use output::{Figures, Validation, paths};

use crate::network::Model;
use crate::train::Recipe;

/// The most cases in one experiment.
pub const MAX_CASES: usize = 200_000;
/// Keeps the cases' random streams apart from those of a training run with the same seed.
const STREAMS: u64 = 1 << 59;

/// Why an experiment could not be run.
#[derive(Debug, thiserror::Error)]
pub enum ValidateError {
    /// A setting is out of range, or does not suit the samples.
    #[error("{0}")]
    Settings(String),
    /// The model's record of its recipe is unreadable.
    #[error("cannot read the recipe in the model; give a recipe in its place: {0}")]
    Provenance(String),
    /// The simulations could not be made.
    #[error(transparent)]
    World(#[from] crate::train::TrainError),
    /// A sample does not suit the panel.
    #[error(transparent)]
    Panel(#[from] crate::panel::PanelError),
}

fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), ValidateError> {
    if holds { Ok(()) } else { Err(ValidateError::Settings(otherwise.into())) }
}

fn check_count(cases: usize) -> Result<(), ValidateError> {
    require((1..=MAX_CASES).contains(&cases), format!("the number of cases must be 1 to {MAX_CASES}"))
}

/// The model's recipe without the files that do not ship in the binary: its tables of real tumours and its noise
/// models.
fn portable_recipe(model: &Model) -> Result<Recipe, ValidateError> {
    let mut recipe = Recipe::parse(&model.provenance.recipe).map_err(ValidateError::Provenance)?;
    recipe.tumors.real.clear();
    recipe.tumors.simulated_weight = 1.0;
    Ok(Recipe { noise_models: Recipe::default().noise_models, ..recipe })
}

/// The first few of `names`, for a message.
fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| name.replace(char::is_control, " ")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A warning that names samples after its `text`, unless there are none.
fn warning<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek().is_some().then(|| format!("{text}: {}.", some_of(names)))
}
