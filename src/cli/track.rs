//! `ctfrac track`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ctfrac::files::write_atomically;
use ctfrac::input::{self, ReadOptions, Source};
use ctfrac::report::{self, Format, TrackedSummary};
use ctfrac::track::{self, Draw, Tissue, Tracker};
use rayon::iter::Either;
use rayon::prelude::*;

use super::inputs::ReadArgs;
use super::model::ModelArgs;
use super::progress;

const TABLE: &str = "track.tsv";

/// Follow a patient's draws, testing each against the tumour's own copy-number pattern
#[derive(Debug, clap::Args)]
pub struct Args {
    /// One patient's draws in order of time, in any input format, or a folder of them
    #[arg(value_name = "FILE", required_unless_present = "sheet")]
    files: Vec<PathBuf>,

    /// A sample sheet with a column of paths, and optionally of names, patients, and dates or days
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,

    /// Reads, counts or log2 ratios of the patient's tumour tissue, to take the pattern from
    #[arg(long, value_name = "FILE")]
    tumor: Option<PathBuf>,

    /// The same as segments of absolute copy number; a sample column may hold the sheet's patients
    #[arg(long, value_name = "FILE", conflicts_with = "tumor")]
    tumor_segments: Option<PathBuf>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write track.tsv and the page trend.html in this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let patients = track::by_patient(input::gather(&self.files, self.sheet.as_deref())?)?;
        let (assay, options) = (self.model.assay()?, self.read.options());
        let tracker = Tracker::new(assay.model());
        let names: Vec<_> = patients.iter().map(|draws| draws[0].patient.as_deref()).collect();
        let tissues = match self.tissue(&options, &tracker)? {
            Some(tissue) => tissue.assign(&names)?,
            None => vec![None; names.len()],
        };
        if let Some(folder) = &self.out {
            report::prepare_folder(folder, [])?;
            let table = folder.join(TABLE).canonicalize().ok();
            let mut inputs = [&self.sheet, &self.tumor, &self.tumor_segments].into_iter().flatten();
            if let Some(input) = inputs.find(|input| table.is_some() && input.canonicalize().ok() == table) {
                bail!("the results would replace the input {}; choose another folder", input.display());
            }
        }

        let bar = progress::bar(patients.iter().map(|draws| draws.len() as u64).sum(), "draws");
        let read = |source: &Source| -> Result<Draw> {
            Ok(Draw { estimate: assay.estimate(&source.read(&options)?)?, source: source.clone() })
        };
        let follow = |(sources, tissue): (&Vec<Source>, _)| {
            let draws = sources.par_iter().map(read).inspect(|_| bar.inc(1));
            let (faults, draws): (Vec<String>, Vec<Draw>) =
                draws.partition_map(|draw| Either::from(draw.map_err(|fault| format!("{fault:#}"))));
            (faults, tracker.track(draws, tissue).iter().map(TrackedSummary::from).collect::<Vec<_>>())
        };
        let (faults, rows): (Vec<_>, Vec<_>) = patients.par_iter().zip(tissues).map(follow).unzip();
        let (faults, rows) = (faults.concat(), rows.concat());
        drop(bar);

        let mut out = BufWriter::new(io::stdout().lock());
        let printed = report::write_tracked(&rows, self.format, &mut out).and_then(|()| out.flush());
        if let Some(folder) = self.out.filter(|_| !rows.is_empty()) {
            write_atomically(&folder.join(TABLE), |out| report::write_tracked(&rows, Format::Tsv, out))?;
            report::trend_page(&rows).save(&folder.join("trend.html"))?;
        }
        ensure!(faults.is_empty(), faults.join("\n"));
        Ok(printed?)
    }

    fn tissue(&self, options: &ReadOptions, tracker: &Tracker) -> Result<Option<Tissue>> {
        Ok(match (&self.tumor, &self.tumor_segments) {
            (Some(path), _) => Some(Tissue::from_sample(path, options, tracker)?),
            (_, Some(path)) => Some(Tissue::from_segments(path, options)?),
            _ => None,
        })
    }
}
