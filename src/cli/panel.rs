//! `ctfrac panel`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ctfrac::archive::{Stored, check_destination};
use ctfrac::input::{self, SeriesColumns, Source};
use ctfrac::panel::Panel;
use ctfrac::report::describe_panel;

use super::inputs::ReadArgs;
use super::model::ModelChoice;
use super::progress;

/// Build a panel from a lab's cancer-free controls or its patients, and say what it gains
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Three or more controls in any input format, or folders of them
    #[arg(value_name = "CONTROL", required_unless_present = "sheet")]
    controls: Vec<PathBuf>,

    /// A sample sheet with a column of paths, and optionally of names and patients
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,

    /// The inputs are unselected patients' draws, which may hold tumour
    #[arg(long)]
    patients: bool,

    /// The sheet's column of patients, or none [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "sheet")]
    patient_column: Option<String>,

    /// Where to save the panel
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let named = SeriesColumns { patient: self.patient_column, time: None };
        let sources = input::gather_patients(&self.controls, self.sheet.as_deref(), &named)?;
        let inputs = sources.iter().flat_map(Source::paths).chain(self.read.path());
        check_destination(&self.out, inputs.chain(self.sheet.as_deref()).chain(self.model.path()))?;
        Panel::check_count(sources.len(), self.patients)?;
        let (model, options) = (self.model.model()?, self.read.options()?);
        let (faults, samples) = progress::each(&sources, "samples", |source| Ok(source.read(&options)?));
        ensure!(faults.is_empty(), faults.join("\n"));
        let built = if self.patients { Panel::from_patients(model, &samples)? } else { Panel::build(model, &samples)? };
        built.panel.save(&self.out)?;
        let mut out = io::stdout().lock();
        out.write_all(describe_panel(&built).as_bytes())?;
        Ok(out.flush()?)
    }
}
