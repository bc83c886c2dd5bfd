//! The native half of the Python module: it converts values, and releases the GIL around the library's work.

mod result;
mod source;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use ctfrac::archive::Stored;
use ctfrac::input::ReadOptions;
use ctfrac::network;
use ctfrac::panel::{Assay, Panel};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use result::Estimate;
use source::Source;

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

#[pyfunction]
fn estimate(
    py: Python<'_>,
    model: &Model,
    source: Source,
    name: Option<String>,
    genome: Option<String>,
    min_mapq: Option<u8>,
    fragment_length: Option<[u32; 2]>,
) -> PyResult<Estimate> {
    let options = ReadOptions {
        genome: genome
            .map(|build| build.parse::<ctfrac::genome::Build>())
            .transpose()
            .map_err(PyValueError::new_err)?,
        min_mapq: min_mapq.unwrap_or(ReadOptions::default().min_mapq),
        fragment_length: fragment_length.map(|[shortest, longest]| shortest..=longest),
    };
    if options.fragment_length.as_ref().is_some_and(|lengths| lengths.is_empty()) {
        return Err(PyValueError::new_err("fragment_length is the shortest length, then the longest: (90, 150)"));
    }
    let pool = pool_after_fork()?;
    let answer = || {
        let sample = source.read(name, &options)?;
        model.0.with_dependent(|_, assay| assay.estimate(&sample)).map_err(|cause| cause.to_string())
    };
    let answer = || match pool {
        Some(pool) => pool.install(answer),
        None => answer(),
    };
    py.detach(answer).map(Estimate).map_err(InputError::new_err)
}

/// The process that imported the module.
static IMPORTER: LazyLock<u32> = LazyLock::new(std::process::id);

/// New worker threads for a fork, as `multiprocessing` makes, in which rayon's global ones are gone.
fn pool_after_fork() -> PyResult<Option<&'static ThreadPool>> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut made, process) = (POOL.lock().expect("nothing panics under the lock"), std::process::id());
    if process != *IMPORTER && made.is_none_or(|(owner, _)| owner != process) {
        let pool = ThreadPoolBuilder::new().build().map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        *made = Some((process, Box::leak(Box::new(pool))));
    }
    Ok(made.map(|(_, pool)| pool))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    LazyLock::force(&IMPORTER);
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("InputError", module.py().get_type::<InputError>())?;
    module.add("ModelError", module.py().get_type::<ModelError>())?;
    module.add_class::<Model>()?;
    module.add_class::<Estimate>()?;
    module.add_function(wrap_pyfunction!(estimate, module)?)
}
