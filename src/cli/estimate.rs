//! `ctfrac estimate`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use ctfrac::estimate::Estimator;
use ctfrac::input::{self, Sample, Source};
use ctfrac::report::{self, Format, Summary};
use rayon::iter::Either;
use rayon::prelude::*;

use super::inputs::ReadArgs;
use super::model::ModelArgs;
use super::progress;

/// Estimate the tumour fraction and ploidy of each sample
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Reads (BAM, CRAM, SAM, fragments), counts or log2 ratios, folders of them, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "sheet")]
    files: Vec<PathBuf>,

    /// A sample sheet with a column of paths, and optionally one of names
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,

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
        let sources = input::gather(&self.files, self.sheet.as_deref())?;
        let (model, options) = (self.model.model()?, self.read.options());
        let estimator = Estimator::new(&model);
        let bar = progress::bar(sources.len() as u64, "samples");
        let answer = |source: &Source| -> Result<Summary> {
            let sample = Sample { name: source.name.clone(), ..input::read(&source.path, &options)? };
            Ok(Summary::from(&estimator.estimate(&sample)))
        };
        let answers = sources.par_iter().map(answer).inspect(|_| bar.inc(1));
        let (faults, summaries): (Vec<String>, Vec<Summary>) =
            answers.partition_map(|answer| Either::from(answer.map_err(|fault| format!("{fault:#}"))));
        drop(bar);

        let mut out = BufWriter::new(io::stdout().lock());
        let printed = report::write_summaries(&summaries, self.format, &mut out).and_then(|()| out.flush());
        if !faults.is_empty() {
            bail!(faults.join("\n"));
        }
        Ok(printed?)
    }
}
