//! Simulated samples: a tumour from the prior, in a lab's noise, corrected as a real sample is.

mod capture;
mod donor;
mod export;
pub(crate) mod plasma;
mod settings;

use std::borrow::Cow;

use rand::RngExt;
use rand::seq::IndexedRandom;

pub use export::Export;
pub use plasma::READS_AT_1X;
pub(crate) use plasma::mix;
pub use settings::{Prior, SampleSettings};

use crate::genome::{Build, Chrom, Grid};
use crate::input::Coverage;
use crate::noise::{Artefacts, Batch, Losses, NoiseModel, NoiseSettings};
use crate::numeric::add_scaled;
use crate::profile::{Corrector, Profile, Template, Templates};
use crate::random::{Rng, chance, log_normal, log_uniform, normals};
use crate::tumor::{Bulk, Library};
use capture::Capture;

/// The truth and settings of one simulated sample.
#[derive(Clone, Debug)]
pub struct Case {
    /// The tumour's share of genome equivalents.
    pub fraction: f32,
    /// The tumour. A blank has one too, at a fraction of 0.
    pub tumor: Bulk,
    /// The fragments sequenced.
    pub reads: f32,
    /// The bins that they are counted in.
    pub grid: Grid,
    /// What the correction knows of the sample's lab.
    pub lab: Lab,
}

/// How familiar a simulated sample's lab is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lab {
    /// Its controls are among the templates.
    Known,
    /// The templates leave it out.
    New,
    /// The templates leave it out, but it brings a panel of this many controls.
    Panel(usize),
}

/// The source of training examples.
#[derive(Debug)]
pub struct Simulator {
    prior: Prior,
    samples: SampleSettings,
    noise: NoiseSettings,
    batches: Vec<Source>,
    artefacts: [Artefacts; 2],
    losses: [Losses; 2],
    corrector: Corrector,
}

#[derive(Debug)]
struct Source {
    by_build: [Batch; 2],
    /// Corrects as if this batch's lab had given no controls.
    as_new: Corrector,
}

impl Simulator {
    /// Samples have the noise of `model`'s batches. They are corrected with its templates if
    /// `samples.background_fit` is set, and for GC alone otherwise.
    pub fn new(model: &NoiseModel, prior: Prior, samples: SampleSettings, noise: NoiseSettings) -> Simulator {
        let corrector = |without| {
            Corrector::new(if samples.background_fit { model.templates(without) } else { Templates::default() })
        };
        let batches = model.batches.iter().map(|batch| Source {
            by_build: Build::ALL.map(|build| batch.projected(Grid::finest(build))),
            as_new: corrector(Some(batch.lab())),
        });
        let artefacts = Build::ALL.map(|build| Artefacts::new(build, &model.templates(None)));
        let losses = Build::ALL.map(Losses::new);
        Simulator { batches: batches.collect(), corrector: corrector(None), artefacts, losses, prior, samples, noise }
    }

    /// The templates that a model trained on these samples must correct with.
    pub(crate) fn templates(&self) -> &Templates {
        self.corrector.templates()
    }

    /// A case from the prior. Its tumour is occasionally a [quiet](Bulk::quiet) one, with only a few events.
    pub fn draw_from_prior(&self, tumors: &Library, rng: &mut Rng) -> Case {
        let case = self.draw_case(tumors, rng);
        // A quiet tumour gets a fraction of 10% or more. At less it would look like a blank, and training on it would
        // only raise every blank's upper bound.
        let quiet = chance(rng, self.prior.quiet).then(|| (Bulk::quiet(rng), rng.random_range(0.1..0.95)));
        let (tumor, fraction) = quiet.unwrap_or((case.tumor, case.fraction));
        Case { tumor, fraction, ..case }
    }

    /// A case with one of `tumors`. Change its fields to fix some of them.
    pub fn draw_case(&self, tumors: &Library, rng: &mut Rng) -> Case {
        Case {
            fraction: self.prior.draw(rng),
            tumor: tumors.draw(rng),
            reads: self.samples.draw_reads(rng),
            grid: self.samples.draw_grid(rng),
            lab: self.samples.draw_lab(rng),
        }
    }

    /// The ploidy that training takes as the truth: that of the usable bins, with a random error for the unmeasured
    /// ones.
    pub(crate) fn whole_genome_ploidy(&self, case: &Case, rng: &mut Rng) -> f32 {
        case.tumor.ploidy * log_normal(rng, self.prior.unmeasured_ploidy)
    }

    /// The raw counts that a lab would see, on the autosomes, with no bins dropped.
    pub fn coverage(&self, case: &Case, rng: &mut Rng) -> Coverage {
        let batch = &self.draw_source(rng).by_build[case.grid.build() as usize];
        let mut bias = self.draw_lab_bias(case, false, rng);
        let uncorrected = Case { lab: Lab::New, ..case.clone() };
        let (case, _) = self.captured(&uncorrected, &mut bias, rng);
        let mut coverage = self.sequence(&case, batch, &bias, false, rng);
        coverage.values[..case.grid.autosomal_bins()].iter_mut().for_each(|count| *count = count.max(0.0));
        coverage
    }

    /// Sequences the case, drops bins as pipelines do, and corrects it.
    pub fn profile(&self, case: &Case, rng: &mut Rng) -> Profile {
        let source = self.draw_source(rng);
        let batch = &source.by_build[case.grid.build() as usize];
        let is_clean = chance(rng, self.noise.clean);
        let mut bias = self.draw_lab_bias(case, is_clean, rng);
        let (case, capture) = &self.captured(case, &mut bias, rng);
        let mut coverage = self.sequence(case, batch, &bias, is_clean, rng);
        if chance(rng, self.samples.resampled) {
            plasma::resample(&mut coverage, rng);
        }
        self.drop_bins(&mut coverage, rng);
        let mut profile = match case.lab {
            Lab::Known => self.corrector.correct(&coverage),
            Lab::New => source.as_new.correct(&coverage),
            Lab::Panel(controls) => {
                let panel = Templates(vec![self.panel_mean(case, controls, batch, &bias, rng)]);
                source.as_new.extended(&panel, case.grid).correct(&coverage)
            }
        };
        if let Some(capture) = capture {
            profile.sequencing = capture.sequencing(&profile, case, rng);
        }
        profile
    }

    /// Whether its samples are the off-target reads of capture libraries.
    pub(crate) fn is_of_capture(&self) -> bool {
        self.samples.capture
    }

    /// For a capture recipe, adds a library's background to `bias`, and reduces the case's reads to the off-target
    /// ones. Otherwise the case is returned as it is.
    fn captured<'c>(&self, case: &'c Case, bias: &mut [f32], rng: &mut Rng) -> (Cow<'c, Case>, Option<Capture>) {
        if !self.samples.capture {
            return (Cow::Borrowed(case), None);
        }
        let (capture, build) = (Capture::draw(case.lab, rng), case.grid.build());
        capture.add_background(bias, build, (&self.artefacts[build as usize], &self.losses[build as usize]), rng);
        (Cow::Owned(Case { reads: case.reads * (1.0 - capture.on_target), ..case.clone() }), Some(capture))
    }

    fn draw_source(&self, rng: &mut Rng) -> &Source {
        self.batches.choose(rng).expect("a noise model has a batch")
    }

    /// The log2 bias that all of a lab's samples share, beyond its batch's.
    fn draw_lab_bias(&self, case: &Case, is_clean: bool, rng: &mut Rng) -> Vec<f32> {
        let artefacts = &self.artefacts[case.grid.build() as usize];
        let mut bias = vec![0.0; Grid::finest(case.grid.build()).autosomal_bins()];
        if self.noise.drift > 0.0 {
            artefacts.add_drift(&mut bias, self.noise.drift * log_normal(rng, self.noise.drift_spread), rng);
            artefacts.add_dips(&mut bias, rng);
        }
        if !is_clean && chance(rng, self.noise.foreign) {
            artefacts.add_foreign_pattern(&mut bias, rng);
        }
        if !is_clean && chance(rng, self.noise.raw_counts) {
            self.losses[case.grid.build() as usize].add_mapping(&mut bias, rng);
        }
        bias
    }

    /// The case's counts, with every bias and counting noise. `is_clean` says that a pipeline has already removed the
    /// background.
    fn sequence(&self, case: &Case, batch: &Batch, lab_bias: &[f32], is_clean: bool, rng: &mut Rng) -> Coverage {
        let (noise, build) = (&self.noise, case.grid.build());
        let (artefacts, grid) = (&self.artefacts[build as usize], Grid::finest(build));
        let mut signal = mix(&case.tumor, case.fraction, grid);
        if chance(rng, self.samples.germline) {
            donor::add_inherited(&mut signal, grid, rng);
        }
        if chance(rng, self.samples.blood_clone) {
            donor::add_blood_clone(&mut signal, grid, 1.0 - case.fraction, rng);
        }
        let mut white = log_normal(rng, noise.white);
        let mut bias = if !noise.learned {
            vec![0.0; lab_bias.len()]
        } else if noise.scale_to_depth {
            white = 0.0;
            batch.draw_at_depth(case.reads, noise, rng)
        } else {
            batch.draw_background(if is_clean { 0.0 } else { log_normal(rng, noise.strength) }, noise, rng)
        };
        plasma::cover_the_sequence(&mut bias, build);
        add_scaled(&mut bias, 1.0, lab_bias);
        if noise.learned {
            // A donor's own drift, which a panel cannot remove.
            artefacts.add_drift(&mut bias, 0.5 * noise.drift * log_normal(rng, 0.5), rng);
        }
        if noise.learned && !noise.scale_to_depth && !is_clean {
            artefacts.add_gc_bias(&mut bias, rng);
            if chance(rng, noise.gc_dropout) {
                self.losses[build as usize].add_gc_dropout(&mut bias, rng);
            }
        }
        plasma::count(signal, &bias, case, white, rng)
    }

    /// A simulated panel's mean: the lab's background, plus the counting noise of its few controls.
    fn panel_mean(&self, case: &Case, controls: usize, batch: &Batch, lab_bias: &[f32], rng: &mut Rng) -> Template {
        let typical = NoiseSettings { stretch: 0.0, spikes: 0.0, ..self.noise.clone() };
        let mut values = batch.draw_background(1.0, &typical, rng);
        let white = (values.len() as f32 / (case.reads * controls as f32)).sqrt();
        let shocks = normals(rng, values.len());
        for ((value, bias), shock) in values.iter_mut().zip(lab_bias).zip(shocks) {
            *value = if value.is_nan() { 0.0 } else { *value + bias + std::f32::consts::LOG2_E * white * shock };
        }
        Template { name: "panel".to_owned(), grid: batch.grid, values }
    }

    fn drop_bins(&self, coverage: &mut Coverage, rng: &mut Rng) {
        let grid = coverage.grid;
        if chance(rng, self.samples.missing_bins) {
            let runs = log_uniform(rng, 0.01, 0.25) * grid.autosomal_bins() as f32 / 2.0;
            for _ in 0..runs as usize {
                let start = rng.random_range(0..grid.autosomal_bins());
                coverage.values[start..start + rng.random_range(1..=3)].fill(f32::NAN);
            }
        }
        if chance(rng, self.samples.missing_chromosomes) {
            for _ in 0..1 + (8.0 * rng.random::<f32>().powi(4)) as usize {
                let chrom = Chrom::numbered(rng.random_range(1..=Chrom::AUTOSOMES)).expect("an autosome");
                coverage.values[grid.range(chrom)].fill(f32::NAN);
            }
        }
    }
}
