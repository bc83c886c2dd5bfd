//! The jobs that take a whole cohort: making a panel, and tracking patients.

use std::path::PathBuf;

use ctfrac::archive::{Stored, check_destination};
use ctfrac::input::{self, SeriesColumns, Source};
use ctfrac::panel::Panel;
use ctfrac::report::{self, Courses};
use ctfrac::track::{self, ResponseRule, Tracker};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::workers::Workers;
use crate::{Keywords, Model, read_options, refused};

/// The paths, the sheet, and the names of its patient and time columns.
type Inputs = (Vec<PathBuf>, Option<PathBuf>, Option<String>, Option<String>);

/// Saves a panel at `out`, and gives its report.
#[pyfunction]
pub fn panel(
    py: Python<'_>,
    model: &Model,
    inputs: Inputs,
    out: PathBuf,
    patients: bool,
    given: Keywords,
) -> PyResult<String> {
    let ((paths, sheet, patient, time), options, workers) =
        (inputs, read_options(model, given)?, Workers::of_process()?);
    let sources =
        input::gather_patients(&paths, sheet.as_deref(), &SeriesColumns { patient, time }).map_err(refused)?;
    check_destination(&out, sources.iter().map(|source| source.path.as_path()).chain(sheet.as_deref()))
        .map_err(refused)?;
    Panel::check_count(sources.len(), patients).map_err(refused)?;
    let samples = crate::all_or_faults(
        workers.map(py, sources, |source: Source| source.read(&options).map_err(|cause| cause.to_string()))?,
    )?;
    let build = || {
        let build = if patients { Panel::from_patients } else { Panel::build };
        let built = build(model.0.borrow_owner(), &samples).map_err(refused)?;
        built.panel.save(&out).map_err(refused)?;
        Ok(report::describe_panel(&built))
    };
    py.detach(|| workers.run(build))
}

/// The rows by draw and by patient, as JSON.
#[pyfunction]
pub fn follow(
    py: Python<'_>,
    model: &Model,
    inputs: Inputs,
    normal: Option<PathBuf>,
    rule: (f64, Option<f64>),
    given: Keywords,
) -> PyResult<String> {
    let ((paths, sheet, patient, time), options, workers) =
        (inputs, read_options(model, given)?, Workers::of_process()?);
    let rule = ResponseRule { cut: rule.0, landmark_day: rule.1 }.checked().map_err(PyValueError::new_err)?;
    let mut sources =
        input::gather_series(&paths, sheet.as_deref(), &SeriesColumns { patient, time }).map_err(refused)?;
    normal.iter().try_for_each(|normal| input::give_normal(&mut sources, normal)).map_err(refused)?;
    let patients = track::by_patient(sources).map_err(refused)?;
    track::check_landmark(&patients, rule).map_err(refused)?;
    let (faults, courses) = py.detach(|| {
        model.0.with_dependent(|_, assay| {
            let (tracker, tissues) = (Tracker::new(assay.model()), vec![None; patients.len()]);
            workers.run(|| {
                tracker.track_all(
                    (&patients, tissues),
                    (assay, &options),
                    |_| (),
                    |draws| Courses::of_patient(draws, rule),
                )
            })
        })
    });
    if !faults.is_empty() {
        return Err(refused(faults.join("\n")));
    }
    Ok(serde_json::json!(courses.into_iter().collect::<Courses>()).to_string())
}
