//! What Python gives as a sample.

use std::path::PathBuf;

use ctfrac::input::{self, Columns, Fault, ReadOptions, Sample, Unit};
use pyo3::prelude::*;

#[derive(FromPyObject)]
pub enum Source {
    File(PathBuf),
    /// The chromosomes, starts, ends and values, and the name of the values' unit.
    Bins(Vec<String>, Vec<u32>, Vec<u32>, Vec<f64>, String),
}

impl Source {
    /// The sample, or why it is refused.
    pub fn read(&self, name: Option<String>, options: &ReadOptions) -> Result<Sample, String> {
        let sample = match self {
            Source::File(path) => input::read(path, options).map_err(|cause| cause.to_string())?,
            Source::Bins(..) if options.fragment_length.is_some() => {
                return Err(Fault::NoFragmentLengths("bins").to_string());
            }
            Source::Bins(chrom, start, end, value, unit) => {
                let unit = match unit.as_str() {
                    "count" => Unit::Count,
                    "depth" => Unit::Depth,
                    "log2_ratio" => Unit::Log2Ratio,
                    _ => return Err(format!("unknown unit '{unit}': use count, depth or log2_ratio")),
                };
                let sample = Sample::from_columns(&Columns { chrom, start, end, value, unit }, options);
                Sample { name: "sample".to_owned(), ..sample.map_err(|cause| cause.to_string())? }
            }
        };
        Ok(Sample { name: name.unwrap_or(sample.name), ..sample })
    }
}
