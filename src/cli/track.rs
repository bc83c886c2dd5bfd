//! `ctfrac track`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use ctfrac::estimate::Estimate;
use ctfrac::input::{self, ReadOptions, SeriesColumns, Source};
use ctfrac::internal::refuse_to_replace;
use ctfrac::panel::SharedBackground;
use ctfrac::report::{self, Courses, Format};
use ctfrac::track::{self, ResponseRule, Tissue, Tracker};

use super::inputs::ReadArgs;
use super::model::ModelArgs;
use super::progress;

/// Follow a patient's draws, testing each against the tumour's own copy-number pattern
#[derive(Debug, clap::Args)]
pub struct Args {
    /// One patient's draws in order of time, in any input format, or a folder of them with numbered names
    #[arg(value_name = "FILE", required_unless_present = "sheet")]
    files: Vec<PathBuf>,

    /// A sample sheet with a column of paths, and optionally of names, patients, normals, and dates or days
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,

    /// The sheet's column of patients, or none if it has one patient [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "sheet")]
    patient_column: Option<String>,

    /// The sheet's column of dates, days, weeks or cycles, or none if its rows are in order [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "sheet")]
    time_column: Option<String>,

    /// The same patient's blood cells or normal tissue, in any input format, where no sheet gives one
    #[arg(long, value_name = "FILE")]
    normal: Option<PathBuf>,

    /// The least fall from the first draw that is a molecular response, 0 to 1
    #[arg(long, value_name = "F", default_value_t = ResponseRule::default().cut)]
    response_cut: f64,

    /// Judge the response at the last draw up to this day [default: at the best draw]
    #[arg(long, value_name = "DAY")]
    landmark_day: Option<f64>,

    /// Reads, counts or log2 ratios of the patient's tumour tissue, to take the pattern from
    #[arg(long, value_name = "FILE")]
    tumor: Option<PathBuf>,

    /// The same as segments of absolute copy number; a sample column may hold the sheet's patients
    #[arg(long, value_name = "FILE", conflicts_with = "tumor")]
    tumor_segments: Option<PathBuf>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write track.tsv, response.tsv and the page trend.html in this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let rule = ResponseRule { cut: self.response_cut, landmark_day: self.landmark_day }
            .checked()
            .map_err(|problem| anyhow!(problem))?;
        let named = SeriesColumns { patient: self.patient_column.clone(), time: self.time_column.clone() };
        let mut sources = input::gather_series(&self.files, self.sheet.as_deref(), &named)?;
        self.normal.iter().try_for_each(|normal| input::give_normal(&mut sources, normal))?;
        let patients = track::by_patient(sources)?;
        track::check_landmark(&patients, rule)?;
        let assay = self.model.assay()?;
        let options = assay.read_options(self.read.options()?);
        let tracker = Tracker::new(assay.model());
        let names: Vec<_> = patients.iter().map(|draws| draws[0].patient.as_deref()).collect();
        let tissues = match self.tissue(&options, &tracker)? {
            Some(tissue) => tissue.assign(&names)?,
            None => vec![None; names.len()],
        };
        if let Some(folder) = &self.out {
            report::prepare_folder(folder, [])?;
            let others = [&self.sheet, &self.tumor, &self.tumor_segments].into_iter().flatten();
            let draws = patients.iter().flatten().flat_map(Source::paths);
            let inputs: Vec<_> = others.map(PathBuf::as_path).chain(self.read.path()).chain(draws).collect();
            Courses::paths(folder).iter().try_for_each(|path| refuse_to_replace(path, inputs.iter().copied()))?;
        }

        let (bar, shared) = (
            progress::bar(patients.iter().map(|draws| draws.len() as u64).sum(), "draws"),
            SharedBackground::default(),
        );
        let seen = |estimate: Option<&Estimate>| {
            estimate.inspect(|estimate| shared.add(estimate));
            bar.inc(1);
        };
        let (faults, courses) =
            tracker.track_all((&patients, tissues), (&assay, &options), seen, |draws| Courses::of_patient(draws, rule));
        let courses: Courses = courses.into_iter().collect();
        drop(bar);

        let mut out = BufWriter::new(io::stdout().lock());
        let printed = report::write_tracked(&courses.draws, self.format, &mut out).and_then(|()| out.flush());
        if let Some(folder) = self.out.filter(|_| !courses.draws.is_empty()) {
            courses.save(&folder, rule)?;
        }
        if patients.len() >= ctfrac::noise::MIN_CONTROLS {
            self.model.suggest_panel(&shared, self.sheet.as_deref());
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
