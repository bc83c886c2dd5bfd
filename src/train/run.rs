//! The training loop.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::calibrate::calibrate;
use super::checkpoint::{Best, Checkpoint};
use super::{Optimizer, Recipe, TrainError, Validation};
use crate::archive::Stored;
use crate::network::{Device, Model, Network, Provenance};
use crate::profile::Preprocessing;
use crate::random::stream;

const CHECKPOINT_EVERY: Duration = Duration::from_secs(20);
/// The weight of the newest validation loss in its moving average.
const SMOOTHING: f64 = 0.7;
/// Added to the recipe's seed, so that these four uses never share random numbers with each other or with the tumours.
const WEIGHTS_SEED: u64 = 1 << 32;
const TRAINING_SEED: u64 = 2 << 32;
const VALIDATION_SEED: u64 = 3 << 32;
const CALIBRATION_SEED: u64 = 4 << 32;

/// Where a run stands after a step.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The examples trained on, any before a resumption included.
    pub examples: u64,
    /// The examples that this stage will train on.
    pub total: u64,
    /// The step's mean loss.
    pub loss: f64,
    /// The validation scores, after the steps that have them.
    pub validation: Option<Validation>,
}

/// Where the run that writes `output` keeps its state.
pub fn checkpoint_path(output: &Path) -> PathBuf {
    output.with_added_extension("checkpoint")
}

/// Trains the recipe's model and saves it at `output`, resuming from a checkpoint if there is one.
///
/// `report` is called after every step. If it returns `Break`, the run saves its state and returns `None`. The model's
/// bytes depend on neither the number of threads nor any interruption.
pub fn train(
    recipe: &Recipe,
    output: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Option<Model>, TrainError> {
    train_on(&Device::Cpu, recipe, output, report)
}

/// [`train`], with the gradients from `device`. A GPU rounds differently, so its model has other bytes.
pub fn train_on(
    device: &Device,
    recipe: &Recipe,
    output: &Path,
    mut report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Option<Model>, TrainError> {
    let Some(first) = recipe.first_stage()? else {
        return run_stage(device, recipe, recipe.starting_model()?, output, &mut report);
    };
    let between = output.with_added_extension("start");
    let is_done =
        |model: Model| first.is_written_in(&model.provenance.recipe, model.preprocessing != Preprocessing::CURRENT);
    if !Model::load(&between).is_ok_and(is_done)
        && run_stage(device, &first, first.starting_model()?, &between, &mut report)?.is_none()
    {
        return Ok(None);
    }
    // The first stage's model is always read back from its file, which rounds the weights, so that a resumed run starts
    // from the same ones as an uninterrupted run.
    let model = run_stage(device, recipe, Some(Model::load(&between)?), output, &mut report)?;
    if model.is_some() {
        let _ = std::fs::remove_file(between);
    }
    Ok(model)
}

fn run_stage(
    device: &Device,
    recipe: &Recipe,
    start: Option<Model>,
    output: &Path,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Option<Model>, TrainError> {
    let path = checkpoint_path(output);
    let saved = path.exists().then(|| Checkpoint::load(&path)).transpose()?;
    let earlier_release = saved.as_ref().is_some_and(|saved| saved.earlier_release);
    let foreign = || TrainError::ForeignCheckpoint(path.clone());
    let recipe = &match &saved {
        None => recipe.clone(),
        Some(saved) if recipe.is_written_in(&saved.recipe, earlier_release) => {
            Recipe { folder: recipe.folder.clone(), ..Recipe::parse(&saved.recipe).map_err(|_| foreign())? }
        }
        Some(_) => return Err(foreign()),
    };
    let (schedule, text) = (&recipe.training, recipe.to_toml());
    let seed = |purpose: u64| recipe.seed.wrapping_add(purpose);
    // An earlier release's checkpoint may have started from the model that it shipped, which this binary lacks. That
    // model had the release's default architecture, so the checkpoint's own recipe gives the right one.
    let start = start.filter(|model| !earlier_release || !model.network.architecture.outliers);
    let mut network = match &start {
        Some(model) => model.network.clone(),
        None => Network::untrained(recipe.network.clone(), &mut stream(seed(WEIGHTS_SEED), 0)),
    };
    if recipe.samples.capture {
        network = network.for_capture();
    }
    let earlier = start.map(|model| model.provenance).unwrap_or_default();
    let mut optimizer = Optimizer::new(schedule, &network);
    let (mut smoothed_loss, mut best) = (None, None);
    if let Some(saved) = saved {
        if saved.parameter_count != network.parameter_count() {
            return Err(foreign());
        }
        [*network.parameters.to_mut(), optimizer.momentum, optimizer.squares] = saved.state;
        (optimizer.steps, smoothed_loss, best) = (saved.steps, saved.smoothed_loss, saved.best);
    }

    let (world, architecture) = (recipe.world()?, network.architecture.clone());
    let draw = |tumors, purpose, index| world.example(tumors, &architecture, &mut stream(seed(purpose), index));
    let (total, mut saved_at) = (optimizer.total_steps(), None::<Instant>);
    // A checkpoint at the last step may have no best weights, if its scores were dropped on migration. That step is
    // then taken again, so that it is validated.
    optimizer.steps = optimizer.steps.min(total - u64::from(best.is_none()));
    while optimizer.steps < total {
        // A continued model goes on to examples that it has not seen.
        let loss = optimizer.step_on(device, &mut network, |index| {
            draw(&world.tumors.train, TRAINING_SEED, earlier.examples + index)
        })?;
        if !loss.is_finite() {
            return Err(TrainError::Diverged(optimizer.examples()));
        }
        let validations_by = |steps: u64| u128::from(steps) * u128::from(schedule.validations) / u128::from(total);
        let validation = (validations_by(optimizer.steps) > validations_by(optimizer.steps - 1)).then(|| {
            Validation::measure(&network, schedule.validation_examples, |index| {
                draw(&world.tumors.validation, VALIDATION_SEED, index)
            })
        });
        if let Some(validation) = validation {
            let smoothed = smoothed_loss.map_or(validation.loss, |old: f64| old + SMOOTHING * (validation.loss - old));
            let score = validation.checkpoint_score(smoothed);
            if score < best.as_ref().map_or(f64::INFINITY, |best: &Best| best.score) {
                best = Some(Best {
                    score,
                    loss: validation.loss,
                    examples: optimizer.examples(),
                    parameters: network.parameters.to_vec(),
                });
            }
            smoothed_loss = smoothed.is_finite().then_some(smoothed);
        }
        let stop =
            report(Progress { examples: optimizer.examples(), total: schedule.examples, loss, validation }).is_break();
        // The first step saves too, so that an unwritable output fails at once.
        if stop || saved_at.is_none_or(|time| time.elapsed() > CHECKPOINT_EVERY) {
            let state = [&network.parameters[..], &optimizer.momentum, &optimizer.squares].map(<[f32]>::to_vec);
            let (steps, parameter_count) = (optimizer.steps, network.parameter_count());
            Checkpoint {
                recipe: text.clone(),
                best: best.clone(),
                earlier_release,
                steps,
                smoothed_loss,
                parameter_count,
                state,
            }
            .save(&path)?;
            saved_at = Some(Instant::now());
        }
        if stop {
            return Ok(None);
        }
    }

    let best = best.ok_or(TrainError::Diverged(optimizer.examples()))?;
    network.parameters = best.parameters.into();
    let mut sources = world.sources.clone();
    sources.extend(earlier.sources.into_iter().filter(|source| !world.sources.contains(source)));
    let model = Model {
        calibration: calibrate(&network, &world, recipe, seed(CALIBRATION_SEED)),
        preprocessing: Preprocessing::CURRENT,
        templates: world.simulator.templates().clone(),
        provenance: Provenance {
            name: recipe.name.clone(),
            trained_by: format!("ctfrac {}", env!("CARGO_PKG_VERSION")),
            seed: recipe.seed,
            controls: world.controls.clone(),
            examples: earlier.examples + best.examples,
            validation_loss: best.loss,
            recipe: text,
            sources,
        },
        network,
    };
    model.save(output)?;
    // A failure here is harmless: the model is saved, and a leftover checkpoint would only repeat the last steps.
    let _ = std::fs::remove_file(path);
    Ok(Some(model))
}
