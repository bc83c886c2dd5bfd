//! `ctfrac estimate`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use ctfrac::input::{self, Choice, ReadOptions, Source};
use ctfrac::panel::SharedBackground;
use ctfrac::report::{self, Format, RunInfo, Summary};

use super::inputs::ReadArgs;
use super::model::ModelArgs;
use super::progress;

/// Estimate the tumour fraction and ploidy of each sample
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Reads (BAM, CRAM, SAM, fragments), counts or log2 ratios, folders of them, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "sheet")]
    files: Vec<PathBuf>,

    /// A sample sheet with a column of paths, and optionally of names, sexes, normals and choices of solution
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,

    /// The same patient's blood cells or normal tissue, in any input format, where no sheet gives one
    #[arg(long, value_name = "FILE")]
    normal: Option<PathBuf>,

    /// Also write reports, plots, genes, segments, VCF, JSON and ichorCNA's files into this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The genes for --out to report: a BED file in the samples' build, or a list of names [default: 509 cancer genes]
    #[arg(long, value_name = "FILE", requires = "out")]
    genes: Option<PathBuf>,

    /// Take this peak of the posterior, as the report numbers them, where no sheet chooses
    #[arg(long, value_name = "N")]
    solution: Option<usize>,

    /// Count copies at this tumour fraction, 0 to 1, where no sheet chooses
    #[arg(long, value_name = "F")]
    fixed_fraction: Option<f64>,

    /// Take this as the tumour's ploidy, where no sheet chooses
    #[arg(long, value_name = "P")]
    fixed_ploidy: Option<f64>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut sources = input::gather(&self.files, self.sheet.as_deref())?;
        self.normal.iter().try_for_each(|normal| input::give_normal(&mut sources, normal))?;
        let choice = Choice { solution: self.solution, fraction: self.fixed_fraction, ploidy: self.fixed_ploidy };
        let (choice, assay) = (choice.checked().map_err(|problem| anyhow!(problem))?, self.model.assay()?);
        let genes = self.genes.as_deref().map(input::read_genes).transpose()?;
        let fine_bin_size = self.out.is_some().then_some(input::FINE_BIN);
        let options = assay.read_options(ReadOptions { fine_bin_size, ..self.read.options()? });
        let shared = SharedBackground::default();
        let estimate = |source: &Source| -> Result<_> {
            let estimate = assay.estimate(&source.read(&options)?)?;
            shared.add(&estimate);
            Ok(estimate.choosing(source.choice.or(choice))?)
        };
        let (faults, summaries) = match &self.out {
            None => progress::each(&sources, "samples", |source| Ok(Summary::from(&estimate(source)?))),
            Some(folder) => {
                let inputs = sources
                    .iter()
                    .flat_map(Source::paths)
                    .chain(self.read.path())
                    .chain(self.sheet.as_deref())
                    .chain(self.genes.as_deref())
                    .chain(self.model.paths());
                report::prepare_folder(folder, inputs)?;
                let run = RunInfo::new(&assay, &options, sources.iter().map(|source| source.name.as_str()));
                let run = genes.into_iter().fold(run, RunInfo::with_genes);
                let write = |source: &Source| Ok(report::write_sample(folder, &estimate(source)?, &run)?);
                let (mut faults, rows) = progress::each(&sources, "samples", write);
                let written = report::write_cohort(folder, &rows, &faults, &run);
                faults.extend(written.err().map(|fault| fault.to_string()));
                (faults, rows.into_iter().map(|row| row.summary).collect())
            }
        };

        let mut out = BufWriter::new(io::stdout().lock());
        let printed = report::write_summaries(&summaries, self.format, &mut out).and_then(|()| out.flush());
        self.model.suggest_panel(&shared, self.sheet.as_deref());
        if !faults.is_empty() {
            bail!(faults.join("\n"));
        }
        Ok(printed?)
    }
}
