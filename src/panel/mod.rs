//! A lab's own cancer-free controls, as one more template for the background fit.
//!
//! The template is the controls' mean after the model's own correction. Its strength is fitted to
//! each sample, so a mean that is mostly the counting noise of a few controls gets little weight.

mod assay;
mod build;
mod check;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use assay::Assay;
pub use build::{Built, MAX_CONTROLS};
pub use check::{Checked, Performance, Reading, Verdict};

use crate::archive::{ArrayReader, ArrayWriter, Object, Stored, fingerprint};
use crate::genome::Grid;
use crate::input::Sample;
use crate::network::Model;
use crate::noise::MIN_CONTROLS;
use crate::numeric::{median, neighbour_noise};
use crate::profile::{Template, Templates, is_wild};

/// A bin whose mean lies this far from its neighbours', in log2, is masked rather than corrected.
const WILD_LOG2: f32 = 0.2;

/// The templates of the model in ctfrac 0.2.0. Today's come from the same controls, and remove all that those did.
const TEMPLATES_OF_0_2_0: &str = "36accd28b1f6";

/// Why a panel cannot be built or used.
#[derive(Debug, thiserror::Error)]
pub enum PanelError {
    /// Too few or too many controls were given.
    #[error("a panel needs {MIN_CONTROLS} to {MAX_CONTROLS} controls, not {0}")]
    Count(usize),
    /// Too few controls are left. It holds the others' names and faults.
    #[error("fewer than {MIN_CONTROLS} controls are usable, so add more:\n{}", .0.join("\n"))]
    TooFewUsable(Vec<String>),
    /// The panel lacks the part of the lab's background that its own model removed.
    #[error(
        "ctfrac 0.2.0 built it for another custom model; give that model, or build it again with `ctfrac panel` and this model"
    )]
    OtherModel,
    /// Size selection changes the background, so it must be the same throughout.
    #[error("{sample} has {}, but the panel has {}; count both with the same --fragment-length", selection(.own), selection(.panel))]
    SizeSelection {
        /// The sample or control.
        sample: String,
        /// Its fragment lengths.
        own: Option<RangeInclusive<u32>>,
        /// The panel's.
        panel: Option<RangeInclusive<u32>>,
    },
    /// The panel's bins say too little about the sample's.
    #[error("{sample} has bins of {} kb, and the panel's of {} kb are too coarse for them; build the panel from finer bins", .own / 1000, .panel / 1000)]
    TooCoarse {
        /// The sample.
        sample: String,
        /// Its bin size.
        own: u32,
        /// The panel's.
        panel: u32,
    },
}

fn selection(lengths: &Option<RangeInclusive<u32>>) -> String {
    match lengths {
        Some(lengths) => format!("fragments of {}-{} bp", lengths.start(), lengths.end()),
        None => "no size selection".to_owned(),
    }
}

/// One of a panel's controls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    /// The sample's name.
    pub name: String,
    /// Its [`Coverage::fingerprint`](crate::input::Coverage::fingerprint).
    pub fingerprint: String,
    /// The SD of one of its values.
    noise: f32,
    /// Its corrected log2 ratio per autosomal bin, with private variants clipped. NaN where masked.
    #[serde(skip)]
    log2: Vec<f32>,
}

/// A lab's controls, ready to correct its samples through an [`Assay`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Panel {
    /// The coarsest of the controls' bins, on the first one's build.
    pub grid: Grid,
    /// The fragment lengths that were kept, if any were selected.
    pub size_selection: Option<RangeInclusive<u32>>,
    /// The fingerprint of the model templates that the controls were corrected with.
    extends: String,
    /// Whether the file holds `removed`. Those of ctfrac 0.2.0 do not.
    has_removed: bool,
    /// The mean background that this correction took from them, per autosomal bin.
    #[serde(skip)]
    removed: Vec<f32>,
    controls: Vec<Control>,
    /// Per bin, the weighted sum of the controls that have it, and their weight.
    #[serde(skip)]
    totals: Vec<(f64, f64)>,
}

impl Panel {
    /// The controls in the panel. Those that were set aside are not among them.
    pub fn controls(&self) -> &[Control] {
        &self.controls
    }

    /// Which of [`Panel::controls`] the sample is, if any.
    pub fn position(&self, sample: &Sample) -> Option<usize> {
        let fingerprint = sample.coverage.fingerprint();
        self.controls.iter().position(|control| control.fingerprint == fingerprint)
    }

    /// The templates to add to the model's, with the control at `without` left out.
    pub fn templates(&self, without: Option<usize>) -> Templates {
        let mut totals = self.totals.clone();
        if let Some(index) = without {
            self.controls[index].add_to(&mut totals, -1.0);
        }
        // The mean of a bin that few controls have is noisier than the rest, so it is shrunk.
        let usual = f64::from(median(totals.iter().map(|total| total.1 as f32))).max(f64::MIN_POSITIVE);
        let mean: Vec<f32> = totals.iter().map(|&(sum, weight)| (sum / weight.max(usual)) as f32).collect();
        if without.is_some_and(|index| self.controls[index].opposes(&mean)) {
            return Templates::default();
        }
        let limit = WILD_LOG2.max(5.0 * neighbour_noise(&mean));
        let unless_wild = |(bin, &value): (usize, &f32)| {
            if value.abs() > limit && is_wild(&mean, bin, limit) { f32::NAN } else { value }
        };
        let values = mean.iter().enumerate().map(unless_wild).collect();
        Templates(vec![Template { name: "panel mean".to_owned(), grid: self.grid, values }])
    }

    /// What `model` needs beside [`Panel::templates`]: if it is not the panel's own, the background that that one removed.
    fn bridge_to(&self, model: &Model) -> Result<Templates, PanelError> {
        if self.extends == templates_fingerprint(&model.templates) || self.extends == TEMPLATES_OF_0_2_0 {
            return Ok(Templates::default());
        }
        let removed = Template { name: "panel background".to_owned(), grid: self.grid, values: self.removed.clone() };
        self.has_removed.then(|| Templates(vec![removed])).ok_or(PanelError::OtherModel)
    }

    /// Refuses a sample that the panel cannot soundly be converted for.
    pub fn check(&self, sample: &Sample) -> Result<(), PanelError> {
        check_selection(sample, &self.size_selection)?;
        let (own, panel) = (sample.coverage.grid.bin_size(), self.grid.bin_size());
        if panel > 2 * own { Err(PanelError::TooCoarse { sample: sample.name.clone(), own, panel }) } else { Ok(()) }
    }

    fn with_totals(mut self) -> Panel {
        self.totals = vec![(0.0, 0.0); self.grid.autosomal_bins()];
        self.controls.iter().for_each(|control| control.add_to(&mut self.totals, 1.0));
        self
    }
}

impl Control {
    /// Whether the others' mean runs against this control from bin to bin. It does when the model's templates were
    /// fitted to these controls: their residuals then sum to 0, and the others would cancel this one's noise.
    fn opposes(&self, others: &[f32]) -> bool {
        let steps = self.log2.windows(2).zip(others.windows(2));
        let products = steps.map(|(own, others)| (own[1] - own[0]) * (others[1] - others[0]));
        products.filter(|product| !product.is_nan()).sum::<f32>() < 0.0
    }

    fn add_to(&self, totals: &mut [(f64, f64)], sign: f64) {
        /// Donors differ by about this much in log2, so no depth earns one of them all the weight.
        const DONOR_SD: f64 = 0.02;
        let weight = sign / (f64::from(self.noise).powi(2) + DONOR_SD.powi(2));
        for (total, &value) in totals.iter_mut().zip(&self.log2).filter(|(_, value)| !value.is_nan()) {
            *total = (total.0 + weight * f64::from(value), total.1 + weight);
        }
    }
}

fn size_selection(sample: &Sample) -> Option<RangeInclusive<u32>> {
    sample.reads.as_ref().and_then(|reads| reads.size_selection.clone())
}

fn check_selection(sample: &Sample, panel: &Option<RangeInclusive<u32>>) -> Result<(), PanelError> {
    match size_selection(sample) {
        own if own == *panel => Ok(()),
        own => Err(PanelError::SizeSelection { sample: sample.name.clone(), own, panel: panel.clone() }),
    }
}

pub(crate) fn templates_fingerprint(templates: &Templates) -> String {
    fingerprint(templates.0.iter().map(|template| &template.values[..]))
}

impl Stored for Panel {
    const KIND: &'static str = "panel";
    type Contents = Panel;

    fn migrate_from_version_1(contents: &mut Object) {
        contents.insert("has_removed".to_owned(), false.into());
    }

    fn pack(&self, arrays: &mut ArrayWriter) -> Panel {
        arrays.compact("removed", &self.removed);
        for (index, control) in self.controls.iter().enumerate() {
            arrays.compact(format!("control.{index}"), &control.log2);
        }
        self.clone()
    }

    fn unpack(mut panel: Panel, arrays: &ArrayReader) -> Result<Panel, String> {
        if panel.controls.len() < MIN_CONTROLS {
            return Err(format!("it has under {MIN_CONTROLS} controls"));
        }
        for (index, control) in panel.controls.iter_mut().enumerate() {
            control.log2 = arrays.get(&format!("control.{index}"), panel.grid.autosomal_bins())?;
            if control.log2.iter().any(|value| value.is_infinite()) {
                return Err(format!("the control {} is not finite", control.name));
            }
        }
        if panel.has_removed {
            panel.removed = arrays.get("removed", panel.grid.autosomal_bins())?;
        }
        Ok(panel.with_totals())
    }
}
