//! A result's parts as JSON, under the names that the command's own files use.

use ctfrac::estimate::segments::{CopyNumber, relative_log2};
use std::borrow::Cow;
use std::path::PathBuf;

use ctfrac::estimate::GeneCaller;
use ctfrac::genome::{Bin, Gene};
use ctfrac::report::Summary;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::json;

const MOST_DRAWS: usize = 10_000_000;

#[pyclass(frozen, module = "ctfrac._native")]
pub struct Estimate(pub ctfrac::estimate::Estimate);

#[pymethods]
impl Estimate {
    pub fn summary(&self) -> String {
        serde_json::to_string(&Summary::from(&self.0)).expect("a summary is plain data")
    }

    fn draws(&self, py: Python<'_>, count: usize, seed: u64) -> PyResult<(Vec<f64>, Vec<f64>)> {
        if count > MOST_DRAWS {
            return Err(PyValueError::new_err(format!("ask for at most {MOST_DRAWS} draws at a time")));
        }
        Ok(py.detach(|| self.0.posterior.draws(count, seed).into_iter().unzip()))
    }

    fn segments(&self, py: Python<'_>) -> String {
        py.detach(|| json!(CopyNumber::of(&self.0).segments).to_string())
    }

    fn genes(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<String> {
        let call = || {
            let genes =
                path.as_deref().map(ctfrac::input::read_genes).transpose().map_err(|cause| cause.to_string())?;
            let genes = genes.map_or_else(|| Cow::Borrowed(Gene::shipped()), Cow::Owned);
            let (copy_number, detail) = (CopyNumber::of(&self.0), self.0.detail());
            let mut caller = GeneCaller::new(&self.0, &copy_number, &detail);
            Ok(json!(genes.iter().map(|gene| caller.call(gene)).collect::<Vec<_>>()).to_string())
        };
        py.detach(call).map_err(crate::InputError::new_err::<String>)
    }

    fn profile(&self, py: Python<'_>) -> String {
        py.detach(|| {
            let (profile, copy_number) = (&self.0.profile, CopyNumber::of(&self.0));
            let row = |(index, Bin { chrom, start, end }): (usize, Bin)| {
                let mask = profile.masks[index];
                let call = copy_number.segment_at(index).filter(|_| mask.is_none()).and_then(|segment| segment.call);
                json!({
                    "chrom": chrom,
                    "start": start,
                    "end": end,
                    "log2": relative_log2(profile, index),
                    "copies": call.map(|call| call.copies),
                    "direction": call.map(|call| call.direction),
                    "left_out": profile.left_out(index),
                })
            };
            profile.grid.bins().enumerate().map(row).collect::<serde_json::Value>().to_string()
        })
    }
}
