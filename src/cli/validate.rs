//! `ctfrac validate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ctfrac::input::{self, Source};
use ctfrac::internal::refuse_to_replace;
use ctfrac::panel::Assay;
use ctfrac::report::Summary;
use ctfrac::train::Recipe;
use ctfrac::tumor::read_segments;
use ctfrac::validate::agreement::{self, References};
use ctfrac::validate::{self, Figures, Validation, calibration, spike_in};

use super::inputs::ReadArgs;
use super::model::ModelArgs;
use super::progress;

/// Measure the estimator: on simulations, on your own controls, or against other measurements
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    experiment: Experiment,
}

#[derive(Debug, clap::Subcommand)]
enum Experiment {
    Calibration(Calibration),
    SpikeIn(SpikeIn),
    Agreement(Agreement),
}

#[derive(Debug, clap::Args)]
struct Common {
    /// The folder to write validation.json, validation.tsv and validation.html in
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// The random seed
    #[arg(long, default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    model: ModelArgs,
}

/// Check the intervals on simulated tumours that training held out
#[derive(Debug, clap::Args)]
struct Calibration {
    /// How many samples to simulate
    #[arg(short = 'n', long, value_name = "N", default_value_t = 5000)]
    cases: usize,

    /// Draw from this recipe's test tumours and noise [default: the model's simulated histories, in the shipped noise]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,

    #[command(flatten)]
    common: Common,
}

/// Mix tumours into your cancer-free controls, for the errors and the limits of blank and detection
#[derive(Debug, clap::Args)]
struct SpikeIn {
    /// Cancer-free samples, one per donor, or folders of them
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    controls: Vec<PathBuf>,

    /// A table with the columns sample, chrom, start, end and copies [default: simulated tumours]
    #[arg(long, value_name = "SEGMENTS")]
    tumors: Option<PathBuf>,

    /// The true fractions, such as 0.01,0.05 [default: 0.005 to 0.15 in steps of 0.005]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fractions: Option<Vec<f64>>,

    /// About how many spike-ins to make, in whole dilution series
    #[arg(short = 'n', long, value_name = "N", default_value_t = spike_in::Settings::default().cases)]
    cases: usize,

    /// Thin every case to this many reads, such as 3e6
    #[arg(long, value_name = "N")]
    reads: Option<f64>,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    read: ReadArgs,
}

/// Compare the results with allele fractions, known fractions or other tools' estimates
#[derive(Debug, clap::Args)]
struct Agreement {
    /// The samples, or folders of them [default: the table's `file` column]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A table with a `sample` or `file` column, and values from 0 to 1 or marked with %
    #[arg(long, value_name = "FILE")]
    table: PathBuf,

    /// The column of reference values [default: the only one that could be meant]
    #[arg(long, value_name = "COLUMN")]
    against: Option<String>,

    /// Multiply the reference values by this: 2 turns an allele fraction into about a tumour fraction
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    scale: f64,

    /// Columns of other tools' estimates, to compare with the reference and with ctfrac
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    methods: Vec<String>,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    read: ReadArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.experiment {
            Experiment::Calibration(args) => args.run(),
            Experiment::SpikeIn(args) => args.run(),
            Experiment::Agreement(args) => args.run(),
        }
    }
}

impl Common {
    /// Runs `experiment` on its `inputs`, saves its files and prints its conclusion.
    fn run<F: Figures>(
        &self,
        inputs: &[&Path],
        experiment: impl FnOnce(&Assay) -> Result<Validation<F>>,
    ) -> Result<()> {
        for path in validate::paths(&self.out) {
            refuse_to_replace(&path, inputs.iter().copied().chain(self.model.paths()))?;
        }
        let assay = self.model.assay()?;
        std::fs::create_dir_all(&self.out).with_context(|| format!("cannot make the folder {}", self.out.display()))?;
        let validation = experiment(&assay)?;
        validation.save(&self.out)?;
        let mut out = io::stdout().lock();
        writeln!(out, "{}\n{}", validation.figures.conclusion(), validation.method.join("\n"))?;
        validation.warnings.iter().try_for_each(|warning| writeln!(out, "Warning: {warning}"))?;
        Ok(writeln!(out, "The plots are in {}", self.out.join("validation.html").display())?)
    }
}

/// Does `job` for every source. Any fault stops the experiment, since figures from the rest would pass for the whole.
fn all<T: Send>(sources: &[Source], job: impl Fn(&Source) -> Result<T> + Sync) -> Result<Vec<T>> {
    let (faults, results) = progress::each(sources, "samples", job);
    ensure!(faults.is_empty(), faults.join("\n"));
    Ok(results)
}

impl Calibration {
    fn run(self) -> Result<()> {
        let recipe = self.recipe.as_deref().map(Recipe::load).transpose()?;
        self.common.run(self.recipe.as_deref().as_slice(), |assay| {
            let bar = progress::bar(self.cases as u64, "cases");
            Ok(calibration::run(assay, recipe.as_ref(), self.cases, self.common.seed, || bar.inc(1))?)
        })
    }
}

impl SpikeIn {
    fn run(self) -> Result<()> {
        let settings = spike_in::Settings {
            fractions: self.fractions.unwrap_or(spike_in::Settings::default().fractions),
            cases: self.cases,
            reads: self.reads.map(|reads| reads as u64),
            seed: self.common.seed,
        };
        settings.check()?;
        let (sources, options) = (input::gather(&self.controls, None)?, self.read.options()?);
        // --genome is about the controls, and speaks for the tumours only if their table cannot tell.
        let read = |path| read_segments(path, None).or_else(|_| read_segments(path, options.genome));
        let tumors = self.tumors.as_deref().map(read).transpose()?;
        let inputs: Vec<_> =
            sources.iter().flat_map(Source::paths).chain(self.tumors.as_deref()).chain(self.read.path()).collect();
        self.common.run(&inputs, |assay| {
            let options = assay.read_options(options.clone());
            let controls = all(&sources, |source| Ok(source.read(&options)?))?;
            let experiment = spike_in::Experiment::new(assay, controls, tumors, settings)?;
            let bar = progress::bar(experiment.size() as u64, "cases");
            Ok(experiment.run(|| bar.inc(1))?)
        })
    }
}

impl Agreement {
    fn run(self) -> Result<()> {
        let references = References::read(&self.table, self.against.as_deref(), &self.methods)?;
        let (as_sheet, table) = (self.files.is_empty(), self.table.display());
        ensure!(
            !as_sheet || references.lists_files,
            "{table}: it has no `file` column, so give the samples' files too"
        );
        let sources = input::gather(&self.files, as_sheet.then_some(self.table.as_path()))?;
        let (experiment, options) =
            (agreement::Experiment::new(sources, references, self.scale)?, self.read.options()?);
        let inputs: Vec<_> =
            experiment.sources.iter().flat_map(Source::paths).chain([&*self.table]).chain(self.read.path()).collect();
        self.common.run(&inputs, |assay| {
            let options = assay.read_options(options);
            let estimate = |source: &Source| Ok(Summary::from(&assay.estimate(&source.read(&options)?)?));
            Ok(experiment.compare(assay, all(&experiment.sources, estimate)?, self.common.seed))
        })
    }
}
