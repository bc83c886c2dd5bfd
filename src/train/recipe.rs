//! A recipe: every setting of a training run, as TOML.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::TrainError;
use crate::archive::Stored;
use crate::network::{Architecture, Example, Features, Model};
use crate::noise::{NoiseModel, NoiseSettings};
use crate::random::Rng;
use crate::simulate::{Prior, SampleSettings, Simulator};
use crate::tumor::{Library, Splits, TumorSettings};

/// Stands for the model or noise model in the binary, in place of a path.
const SHIPPED: &str = "shipped";

/// The settings of a run. Paths are relative to the recipe's own file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// The model's name in results.
    pub name: String,
    /// The seed of every random choice.
    pub seed: u64,
    /// A model to continue from, `shipped`, or a `.toml` recipe to train first. Its architecture replaces `network`.
    pub start_from: Option<PathBuf>,
    /// Noise model files, or `shipped`, whose batches are pooled.
    pub noise_models: Vec<PathBuf>,
    /// The length and pace of the run.
    pub training: Schedule,
    /// The network.
    pub network: Architecture,
    /// The prior on the fraction.
    pub prior: Prior,
    /// The range of inputs.
    pub samples: SampleSettings,
    /// How the noise is drawn.
    pub noise: NoiseSettings,
    /// The tumours.
    pub tumors: TumorSettings,
    /// The folder that paths are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The settings that its file gives, as opposed to defaults.
    #[serde(skip)]
    pub stated: toml::Table,
}

/// The `[training]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    /// The examples to train on, each with fresh noise.
    pub examples: u64,
    /// Examples per step.
    pub batch: usize,
    /// The peak learning rate. It rises over the first steps, holds, then falls linearly to 0.
    pub learning_rate: f32,
    /// Decoupled weight decay.
    pub weight_decay: f32,
    /// Whether the hidden layers' Adam steps are orthogonalised, as in Muon.
    pub orthogonal: bool,
    /// The size of the fixed validation set.
    pub validation_examples: usize,
    /// How many times it is scored.
    pub validations: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        Schedule {
            examples: 300_000,
            batch: 256,
            learning_rate: 0.006,
            weight_decay: 0.03,
            orthogonal: true,
            validation_examples: 4000,
            validations: 5,
        }
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Recipe {
            name: "custom".to_owned(),
            seed: 1,
            start_from: None,
            noise_models: vec![SHIPPED.into()],
            training: Schedule::default(),
            network: Architecture::default(),
            prior: Prior::default(),
            samples: SampleSettings::default(),
            noise: NoiseSettings::default(),
            tumors: TumorSettings::default(),
            folder: PathBuf::new(),
            stated: toml::Table::new(),
        }
    }
}

/// What a recipe's examples are drawn from.
#[derive(Debug)]
pub struct World {
    /// The labs and their noise.
    pub simulator: Simulator,
    /// The tumours, split by history.
    pub tumors: Splits,
    /// Where the tumours and the noise came from.
    pub sources: Vec<String>,
    /// The fingerprints of the controls behind the noise.
    pub controls: Vec<String>,
}

impl World {
    /// A corrected sample of one of `tumors`, as `architecture` sees it.
    #[doc(hidden)]
    pub fn example(&self, tumors: &Library, architecture: &Architecture, rng: &mut Rng) -> Example {
        let case = self.simulator.draw_from_prior(tumors, rng);
        let features = Features::new(&self.simulator.profile(&case, rng), architecture);
        Example { features, fraction: case.fraction, ploidy: self.simulator.whole_genome_ploidy(&case, rng) }
    }
}

impl Recipe {
    /// Reads and checks a recipe file.
    pub fn load(path: &Path) -> Result<Recipe, TrainError> {
        let parsed =
            std::fs::read_to_string(path).map_err(|cause| cause.to_string()).and_then(|text| Recipe::parse(&text));
        let recipe = parsed.map_err(|cause| TrainError::Recipe { path: path.to_owned(), cause })?;
        Ok(Recipe { folder: path.parent().unwrap_or(Path::new("")).to_owned(), ..recipe })
    }

    /// Reads and checks a recipe's text.
    pub fn parse(text: &str) -> Result<Recipe, String> {
        let recipe: Recipe = toml::from_str(text).map_err(|cause| cause.to_string().trim_end().to_owned())?;
        recipe.check()?;
        Ok(Recipe { stated: text.parse().unwrap_or_default(), ..recipe })
    }

    /// The files that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let tables = self.tumors.real.iter().map(|table| &table.path);
        let own = self.start_from.iter().chain(&self.noise_models).chain(tables).map(|path| self.folder.join(path));
        // A first stage that cannot be read is refused when the run starts.
        own.chain(self.first_stage().ok().flatten().iter().flat_map(Recipe::inputs)).collect()
    }

    /// The recipe with every default written out.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe is plain data")
    }

    /// Whether `text`, a recipe that a run stored with all its defaults, is this recipe. An `earlier_release` may have
    /// had other defaults, so then only the settings that this recipe's file states are compared.
    pub(super) fn is_written_in(&self, text: &str, earlier_release: bool) -> bool {
        let Ok(written) = Recipe::parse(text) else { return false };
        let whole = |recipe: &Recipe| recipe.to_toml().parse::<toml::Table>().unwrap_or_default();
        let (ours, theirs) = (whole(self), whole(&written));
        if earlier_release { agree(&self.stated, &ours, &theirs) } else { ours == theirs }
    }

    fn check(&self) -> Result<(), String> {
        let Recipe { training, prior, samples, noise, .. } = self;
        let within = |values: &[f32], high: f32| values.iter().all(|value| (0.0..=high).contains(value));
        let sample_shares = [
            samples.new_lab,
            samples.panel,
            samples.new_lab + samples.panel,
            samples.germline,
            samples.blood_clone,
            samples.resampled,
            samples.missing_bins,
            samples.missing_chromosomes,
        ];
        let rules = [
            (within(&[prior.unmeasured_ploidy], 0.5), "prior.unmeasured_ploidy must be 0 to 0.5"),
            (!self.noise_models.is_empty(), "noise_models must not be empty"),
            ((1..=16_384).contains(&training.batch), "training.batch must be 1 to 16,384"),
            (training.examples >= training.batch as u64, "training.examples must be at least one batch"),
            (
                training.learning_rate > 0.0 && within(&[training.learning_rate, training.weight_decay], 1.0),
                "training.learning_rate and weight_decay must lie between 0 and 1",
            ),
            (
                (100..=1_000_000).contains(&training.validation_examples),
                "training.validation_examples must be 100 to 1,000,000",
            ),
            (training.validations > 0, "training.validations must be at least 1"),
            (
                within(&[prior.blank], 0.9) && within(&[prior.uniform, prior.quiet], 1.0),
                "prior.blank must be 0 to 0.9, and prior.uniform and quiet 0 to 1",
            ),
            (
                prior.beta.iter().all(|&shape| shape > 0.0 && shape.is_finite()),
                "prior.beta must be two positive shapes",
            ),
            (within(&sample_shares, 1.0), "the shares in [samples] must lie between 0 and 1"),
            (
                within(&[noise.stretch, noise.white, noise.strength, noise.drift_spread], 2.0),
                "the spreads in [noise] must lie between 0 and 2",
            ),
            (
                within(&[noise.clean, noise.drift, noise.foreign, noise.raw_counts, noise.gc_dropout], 1.0)
                    && within(&[noise.spikes], 1000.0),
                "noise.clean, drift, foreign, raw_counts and gc_dropout must be 0 to 1, and noise.spikes 0 to 1,000",
            ),
        ];
        if let Some((_, rule)) = rules.iter().find(|(kept, _)| !kept) {
            return Err((*rule).to_owned());
        }
        self.network.check()?;
        samples.check()?;
        self.tumors.check().map_err(|cause| cause.to_string())
    }

    /// Builds the tumours and loads the noise.
    pub fn world(&self) -> Result<World, TrainError> {
        let mut noise = NoiseModel::default();
        for path in &self.noise_models {
            let model = if path == Path::new(SHIPPED) {
                NoiseModel::shipped()
            } else {
                NoiseModel::load(&self.folder.join(path))?
            };
            noise.batches.extend(model.batches);
        }
        let mut settings = self.tumors.clone();
        settings.real.iter_mut().for_each(|table| table.path = self.folder.join(&table.path));
        let library = Library::build(&settings, self.seed)?;
        let batches =
            noise.batches.iter().map(|batch| format!("{}: {} cancer-free controls", batch.name, batch.controls.len()));
        Ok(World {
            sources: library.sources().into_iter().chain(batches).collect(),
            controls: noise.batches.iter().flat_map(|batch| batch.controls.clone()).collect(),
            simulator: Simulator::new(&noise, self.prior.clone(), self.samples.clone(), self.noise.clone()),
            tumors: library.split(self.seed),
        })
    }

    /// The recipe that `start_from` names, if it names one.
    pub(super) fn first_stage(&self) -> Result<Option<Recipe>, TrainError> {
        let is_recipe = |path: &&PathBuf| path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("toml"));
        let Some(path) = self.start_from.iter().find(is_recipe).map(|path| self.folder.join(path)) else {
            return Ok(None);
        };
        let first = Recipe::load(&path)?;
        if first.start_from.iter().any(|path| is_recipe(&path)) {
            return Err(TrainError::Recipe {
                path,
                cause: "a first stage cannot itself start from a recipe".to_owned(),
            });
        }
        Ok(Some(first))
    }

    /// The model that `start_from` names.
    pub(super) fn starting_model(&self) -> Result<Option<Model>, TrainError> {
        let load = |path: &PathBuf| {
            if path == Path::new(SHIPPED) { Ok(Model::shipped().clone()) } else { Model::load(&self.folder.join(path)) }
        };
        Ok(self.start_from.as_ref().map(load).transpose()?)
    }
}

/// Whether two tables of settings agree on every one that `keys` has.
fn agree(keys: &toml::Table, ours: &toml::Table, theirs: &toml::Table) -> bool {
    keys.iter().all(|(key, inner)| match (inner, ours.get(key), theirs.get(key)) {
        (toml::Value::Table(keys), Some(toml::Value::Table(ours)), Some(toml::Value::Table(theirs))) => {
            agree(keys, ours, theirs)
        }
        (_, ours, theirs) => ours == theirs,
    })
}
