//! A lab's own cancer-free controls or quietest patients, as more templates for the background fit.
//!
//! The first template is the controls' mean after the model's own correction. Its strength is fitted to
//! each sample, so a mean that is mostly the counting noise of a few controls gets little weight.

mod assay;
mod assemble;
mod build;
mod check;
mod drift;
mod error;
mod kit;
mod on_target;
mod patients;
mod shared;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use assay::Assay;
pub use build::Built;
pub use check::{Checked, Performance, Reading, Verdict};
pub use error::PanelError;
pub use shared::SharedBackground;

use crate::archive::{ArrayReader, ArrayWriter, Object, Stored, digest};
use crate::genome::Grid;
use crate::input::{Sample, Targets};
use crate::network::Model;
use crate::noise::MIN_CONTROLS;
use crate::numeric::{median, neighbour_noise};
use crate::profile::{Template, Templates, is_wild};
use kit::Kit;

/// A bin whose mean lies this far from its neighbours', in log2, is masked rather than corrected.
const WILD_LOG2: f32 = 0.2;

/// The templates of the model in ctfrac 0.2.0. Today's come from the same controls, and remove all that those did.
const TEMPLATES_OF_0_2_0: &str = "36accd28b1f6";

/// One of a panel's controls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    /// The sample's name.
    pub name: String,
    /// Its [`Coverage::fingerprint`](crate::input::Coverage::fingerprint).
    pub fingerprint: String,
    /// Whose draw it is, in a panel of patients.
    #[serde(default)]
    patient: Option<String>,
    /// Its part in each pattern by which the controls differ.
    #[serde(default)]
    loadings: Vec<f32>,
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
    /// The mean background that those templates removed from them, per autosomal bin.
    #[serde(skip)]
    removed: Vec<f32>,
    controls: Vec<Control>,
    /// The patient of each draw that was offered, by its fingerprint, if that patient is among the controls.
    #[serde(default)]
    draws: BTreeMap<String, String>,
    /// What it holds of its controls' capture kit, unless they are whole genomes.
    #[serde(default)]
    kit: Option<Kit>,
    #[serde(skip)]
    totals: Totals,
}

/// Sums over the controls, from which any can be taken out again.
#[derive(Clone, Debug, Default)]
struct Totals {
    /// Per bin, the weighted sum of the controls that have it, and their weight.
    mean: Vec<(f64, f64)>,
    /// Per pattern and bin, the sum of the controls that have it times their loadings, and of those loadings.
    patterns: Vec<Vec<(f64, f64)>>,
}

impl Panel {
    /// The controls in the panel. Those that were set aside are not among them.
    pub fn controls(&self) -> &[Control] {
        &self.controls
    }

    /// Which of [`Panel::controls`] are the sample itself, its normal, or other draws of its patient.
    pub(crate) fn own_controls(&self, sample: &Sample) -> Vec<usize> {
        let fingerprint = sample.coverage.fingerprint();
        let normal = sample.normal.as_ref().map(|normal| normal.coverage.fingerprint());
        let patients = [self.draws.get(&fingerprint), sample.patient.as_ref()];
        let is_own = |control: &Control| {
            let is_patient = |own: &String| patients.iter().flatten().any(|patient| patient.eq_ignore_ascii_case(own));
            [Some(&fingerprint), normal.as_ref()].contains(&Some(&control.fingerprint))
                || control.patient.as_ref().is_some_and(is_patient)
        };
        (0..self.controls.len()).filter(|&index| is_own(&self.controls[index])).collect()
    }

    /// Whether it was learned from patients, and not from cancer-free controls.
    pub fn is_of_patients(&self) -> bool {
        self.controls.iter().any(|control| control.patient.is_some())
    }

    /// The baits that its controls were read with, if any were given.
    pub fn targets(&self) -> Option<&Arc<Targets>> {
        self.kit.as_ref()?.baits.as_ref()
    }

    /// The drift that it leaves in its controls, if they are capture libraries.
    pub fn off_target_drift(&self) -> Option<f32> {
        self.kit.as_ref().map(|kit| kit.drift)
    }

    /// The templates to add to the model's, with the controls at `without` left out.
    pub(crate) fn templates(&self, without: &[usize]) -> Templates {
        let mean = self.mean(without);
        if without.iter().map(|&index| self.controls[index].agreement(&mean)).sum::<f32>() < 0.0 {
            return Templates::default();
        }
        let limit = WILD_LOG2.max(5.0 * neighbour_noise(&mean));
        let unless_wild = |(bin, &value): (usize, &f32)| {
            if value.abs() > limit && is_wild(&mean, bin, limit) { f32::NAN } else { value }
        };
        let template = |name: String, values| Template { name, grid: self.grid, values };
        let pattern = |(number, totals): (usize, &Vec<(f64, f64)>)| {
            let mut totals = totals.clone();
            without
                .iter()
                .map(|&index| &self.controls[index])
                .for_each(|control| control.add_to(&mut totals, -f64::from(control.loadings[number])));
            let values =
                totals.iter().zip(&mean).map(|(&(sum, loading), &mean)| (sum - loading * f64::from(mean)) as f32);
            template(format!("panel component {}", number + 1), values.collect())
        };
        let mut first = template("panel mean".to_owned(), mean.iter().enumerate().map(unless_wild).collect());
        self.kit.iter().flat_map(|kit| &kit.erratic).for_each(|&bin| first.values[bin] = f32::NAN);
        Templates(std::iter::once(first).chain(self.totals.patterns.iter().enumerate().map(pattern)).collect())
    }

    fn mean(&self, without: &[usize]) -> Vec<f32> {
        let mut totals = self.totals.mean.clone();
        without
            .iter()
            .map(|&index| &self.controls[index])
            .for_each(|control| control.add_to(&mut totals, -control.weight()));
        // The mean of a bin that few controls have is noisier than the rest, so it is shrunk.
        let usual = f64::from(median(totals.iter().map(|total| total.1 as f32))).max(f64::MIN_POSITIVE);
        totals.iter().map(|&(sum, weight)| (sum / weight.max(usual)) as f32).collect()
    }

    /// The templates that `model` needs beside the panel's own. A model other than the one that built the panel also
    /// needs the background that was removed from the controls then.
    fn bridge_to(&self, model: &Model) -> Result<Templates, PanelError> {
        if self.extends == templates_fingerprint(&model.templates) || self.extends == TEMPLATES_OF_0_2_0 {
            return Ok(Templates::default());
        }
        let removed = Template { name: "panel background".to_owned(), grid: self.grid, values: self.removed.clone() };
        self.has_removed.then(|| Templates(vec![removed])).ok_or(PanelError::OtherModel)
    }

    /// Refuses a sample that the panel cannot soundly be converted for.
    pub fn check(&self, sample: &Sample) -> Result<(), PanelError> {
        check_alike(sample, &self.size_selection, self.kit.as_ref().map(|kit| (&kit.targets, kit.fits_targets)))?;
        let (own, panel) = (sample.coverage.grid.bin_size(), self.grid.bin_size());
        if panel > 2 * own { Err(PanelError::TooCoarse { sample: sample.name.clone(), own, panel }) } else { Ok(()) }
    }

    fn with_totals(mut self) -> Panel {
        let total = |weight: &dyn Fn(&Control) -> f64| {
            let mut totals = vec![(0.0, 0.0); self.grid.autosomal_bins()];
            self.controls.iter().for_each(|control| control.add_to(&mut totals, weight(control)));
            totals
        };
        let patterns =
            (0..self.controls[0].loadings.len()).map(|number| total(&|control| control.loadings[number].into()));
        self.totals = Totals { patterns: patterns.collect(), mean: total(&Control::weight) };
        self
    }
}

impl Control {
    /// The covariance of this control's bin-to-bin changes with those of the `others`' mean. It is negative if the
    /// model's templates were fitted to these same controls, since their residuals then sum to 0. The others' mean
    /// would then cancel this control's counting noise, and must not be used.
    fn agreement(&self, others: &[f32]) -> f32 {
        let steps = self.log2.windows(2).zip(others.windows(2));
        let products = steps.map(|(own, others)| (own[1] - own[0]) * (others[1] - others[0]));
        products.filter(|product| !product.is_nan()).sum()
    }

    fn weight(&self) -> f64 {
        /// Donors differ by about this much in log2, so no depth earns one of them all the weight.
        const DONOR_SD: f64 = 0.02;
        (f64::from(self.noise).powi(2) + DONOR_SD.powi(2)).recip()
    }

    fn add_to(&self, totals: &mut [(f64, f64)], weight: f64) {
        for (total, &value) in totals.iter_mut().zip(&self.log2).filter(|(_, value)| !value.is_nan()) {
            *total = (total.0 + weight * f64::from(value), total.1 + weight);
        }
    }
}

fn size_selection(sample: &Sample) -> Option<RangeInclusive<u32>> {
    sample.reads.as_ref().and_then(|reads| reads.size_selection.clone())
}

/// Refuses a sample that was not selected and captured as a panel's controls were. A `kit` is their
/// [`Kit::targets`] and [`Kit::fits_targets`].
fn check_alike(
    sample: &Sample,
    selection: &Option<RangeInclusive<u32>>,
    kit: Option<(&String, bool)>,
) -> Result<(), PanelError> {
    let (name, own) = (|| sample.name.clone(), size_selection(sample));
    if own != *selection {
        return Err(PanelError::SizeSelection { sample: name(), own, panel: selection.clone() });
    }
    let targets =
        sample.capture.as_ref().map(|capture| capture.targets.clone().ok_or_else(|| PanelError::NoTargets(name())));
    let (own, panel) = (targets.transpose()?, kit.map(|kit| kit.0.clone()));
    match sample.capture.as_ref().zip(kit) {
        _ if own != panel => Err(PanelError::OtherTargets { sample: name(), own, panel }),
        Some((capture, (_, fits_targets))) if capture.fits_targets != fits_targets => Err(PanelError::OtherKit(name())),
        _ => Ok(()),
    }
}

pub(crate) fn templates_fingerprint(templates: &Templates) -> String {
    digest(templates.0.iter().map(|template| &template.values[..]))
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
        self.kit.iter().for_each(|kit| kit.pack(arrays));
        self.clone()
    }

    fn unpack(mut panel: Panel, arrays: &ArrayReader) -> Result<Panel, String> {
        if panel.controls.len() < MIN_CONTROLS {
            return Err(format!("it has under {MIN_CONTROLS} controls"));
        }
        if panel.controls.iter().any(|control| control.loadings.len() != panel.controls[0].loadings.len()) {
            return Err("its controls do not match".to_owned());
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
        panel.kit = panel.kit.map(|kit| kit.unpack(arrays)).transpose()?;
        if panel.kit.iter().flat_map(|kit| &kit.erratic).any(|&bin| bin >= panel.grid.autosomal_bins()) {
            return Err("its erratic bins are not on its grid".to_owned());
        }
        Ok(panel.with_totals())
    }
}
