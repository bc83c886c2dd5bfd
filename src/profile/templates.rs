//! Genome-wide patterns of cancer-free plasma, which the background fit removes.

use serde::{Deserialize, Serialize};

use crate::archive::{ArrayReader, ArrayWriter};
use crate::genome::Grid;

/// One pattern, whose strength is fitted per sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    /// Where it came from.
    pub name: String,
    /// The bins that it was measured on.
    pub grid: Grid,
    /// Log2 values on the autosomal bins, at a typical strength: the fit's prior gives the
    /// coefficient an SD of 1. NaN masks the bin in every sample; 0 says nothing about it.
    #[serde(skip)]
    pub values: Vec<f32>,
}

/// The patterns that a model was trained with, and perhaps a panel's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Templates(pub Vec<Template>);

impl Templates {
    /// These patterns, followed by `more`.
    pub fn extended(&self, more: &Templates) -> Templates {
        Templates(self.0.iter().chain(&more.0).cloned().collect())
    }

    /// Writes the values, which serialising leaves out.
    pub(crate) fn pack(&self, arrays: &mut ArrayWriter) {
        for (index, template) in self.0.iter().enumerate() {
            arrays.compact(format!("template.{index}"), &template.values);
        }
    }

    /// Reads the values back into deserialised templates.
    pub(crate) fn unpack(mut self, arrays: &ArrayReader) -> Result<Templates, String> {
        for (index, template) in self.0.iter_mut().enumerate() {
            template.values = arrays.get(&format!("template.{index}"), template.grid.autosomal_bins())?;
            if template.values.iter().any(|value| value.is_infinite()) {
                return Err(format!("the template {} is not finite", template.name));
            }
        }
        Ok(self)
    }
}
