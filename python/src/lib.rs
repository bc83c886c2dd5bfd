//! The native half of the Python module: it converts values, and releases the GIL around the library's work.

mod cohort;
mod result;
mod source;
mod workers;

use std::borrow::Cow;
use std::path::PathBuf;

use ctfrac::archive::Stored;
use ctfrac::input::{Choice, FINE_BIN, MatchedNormal, ReadOptions, read_targets};
use ctfrac::network;
use ctfrac::panel::{Assay, Panel};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use result::Estimate;
use source::Source;
use workers::Workers;

pyo3::create_exception!(
    ctfrac,
    InputError,
    PyValueError,
    "A sample was refused. The message has the cause and remedy."
);
pyo3::create_exception!(ctfrac, ModelError, PyValueError, "A model or panel cannot be read or used.");

self_cell::self_cell!(
    struct Loaded {
        owner: Cow<'static, network::Model>,
        #[not_covariant]
        dependent: Assay,
    }
);

/// A model and an optional panel, read once. Threads can share it.
#[pyclass(frozen, module = "ctfrac")]
struct Model(Loaded);

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (path=None, *, panel=None))]
    fn new(py: Python<'_>, path: Option<PathBuf>, panel: Option<PathBuf>) -> PyResult<Model> {
        let load = || {
            let model = path.as_deref().map(network::Model::load).transpose().map_err(|cause| cause.to_string())?;
            Loaded::try_new(model.map_or_else(|| Cow::Borrowed(network::Model::shipped()), Cow::Owned), |model| {
                let Some(path) = &panel else { return Ok(Assay::new(model)) };
                Assay::with_panel(model, Panel::load(path).map_err(|cause| cause.to_string())?)
                    .map_err(|cause| format!("cannot use the panel {}: {cause}", path.display()))
            })
        };
        py.detach(load).map(Model).map_err(ModelError::new_err)
    }
}

/// The keywords `genome`, `sex`, `min_mapq`, `fragment_length`, `column` and `targets`.
type Keywords = (Option<String>, Option<String>, Option<u8>, Option<[u32; 2]>, Option<String>, Option<PathBuf>);

fn read_options(model: &Model, keywords: Keywords) -> PyResult<ReadOptions> {
    let (genome, sex, min_mapq, fragment_length, column, targets) = keywords;
    let genome = genome.map(|build| build.parse::<ctfrac::genome::Build>()).transpose();
    let options = ReadOptions {
        genome: genome.map_err(PyValueError::new_err)?,
        sex: sex
            .map(|sex| sex.parse::<ctfrac::genome::Sex>())
            .transpose()
            .map_err(PyValueError::new_err)?
            .unwrap_or_default(),
        min_mapq: min_mapq.unwrap_or(ReadOptions::default().min_mapq),
        fragment_length: fragment_length.map(|[shortest, longest]| shortest..=longest),
        fine_bin_size: None,
        targets: targets.as_deref().map(read_targets).transpose().map_err(refused)?.map(Into::into),
        column,
    };
    if options.fragment_length.as_ref().is_some_and(|lengths| lengths.is_empty()) {
        return Err(PyValueError::new_err("fragment_length is the shortest length, then the longest: (90, 150)"));
    }
    Ok(model.0.with_dependent(|_, assay| assay.read_options(options)))
}

fn refused(cause: impl ToString) -> PyErr {
    InputError::new_err(cause.to_string())
}

impl Model {
    fn answer(
        &self,
        source: &Source,
        name: Option<String>,
        normal: Option<&MatchedNormal>,
        options: &ReadOptions,
    ) -> Result<Estimate, String> {
        let mut sample = source.read(name, options)?;
        if let Some(normal) = normal {
            let name = sample.name.clone();
            sample = normal.attach_to(sample, options).map_err(|cause| format!("{name}: {cause}"))?;
        }
        self.0.with_dependent(|_, assay| assay.estimate(&sample)).map(Estimate).map_err(|cause| cause.to_string())
    }
}

#[pyfunction]
fn estimate(
    py: Python<'_>,
    model: &Model,
    source: Source,
    name: Option<String>,
    normal: Option<PathBuf>,
    given: Keywords,
    chosen: (Option<usize>, Option<f64>, Option<f64>),
) -> PyResult<Estimate> {
    let (options, workers) =
        (ReadOptions { fine_bin_size: Some(FINE_BIN), ..read_options(model, given)? }, Workers::of_process()?);
    let choice =
        Choice { solution: chosen.0, fraction: chosen.1, ploidy: chosen.2 }.checked().map_err(PyValueError::new_err)?;
    let normal = normal.as_deref().map(MatchedNormal::new);
    let answer = || {
        model.answer(&source, name, normal.as_ref(), &options)?.0.choosing(choice).map_err(|cause| cause.to_string())
    };
    py.detach(|| workers.run(answer)).map(Estimate).map_err(InputError::new_err)
}

/// Each file's summary as JSON. The faults of all files are raised together.
#[pyfunction]
fn summaries(
    py: Python<'_>,
    model: &Model,
    paths: Vec<PathBuf>,
    normal: Option<PathBuf>,
    given: Keywords,
) -> PyResult<Vec<String>> {
    let (options, normal) = (read_options(model, given)?, normal.as_deref().map(MatchedNormal::new));
    let summary =
        |path| model.answer(&Source::File(path), None, normal.as_ref(), &options).map(|estimate| estimate.summary());
    all_or_faults(Workers::of_process()?.map(py, paths, summary)?)
}

fn all_or_faults<T>(results: Vec<Result<T, String>>) -> PyResult<Vec<T>> {
    let (values, faults): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    if faults.is_empty() {
        return Ok(values.into_iter().flatten().collect());
    }
    Err(InputError::new_err(faults.into_iter().filter_map(Result::err).collect::<Vec<_>>().join("\n")))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    Workers::of_process()?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("InputError", module.py().get_type::<InputError>())?;
    module.add("ModelError", module.py().get_type::<ModelError>())?;
    module.add_class::<Model>()?;
    module.add_class::<Estimate>()?;
    module.add_function(wrap_pyfunction!(cohort::panel, module)?)?;
    module.add_function(wrap_pyfunction!(cohort::follow, module)?)?;
    module.add_function(wrap_pyfunction!(summaries, module)?)?;
    module.add_function(wrap_pyfunction!(estimate, module)?)
}
