//! A model together with a lab's panel, if it has one.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Panel, PanelError, Reading};
use crate::estimate::{Estimate, Estimator};
use crate::input::{ReadOptions, Sample};
use crate::network::Model;

/// Gives each sample the estimator that is sound for it. Share one between threads.
#[derive(Debug)]
pub struct Assay<'m> {
    whole: Arc<Estimator<'m>>,
    /// The panel, and the estimator without it.
    panel: Option<(Panel, Estimator<'m>)>,
}

impl<'m> Assay<'m> {
    /// The model alone.
    pub fn new(model: &'m Model) -> Self {
        Assay { whole: Estimator::new(model).into(), panel: None }
    }

    /// The model with a panel, which any model may have built. Only a panel that ctfrac 0.2.0 built with a custom
    /// model is refused, under another.
    pub fn with_panel(model: &'m Model, panel: Panel) -> Result<Self, PanelError> {
        let bridge = panel.bridge_to(model)?;
        let drift = panel.kit.as_ref().map(|kit| (kit.targets.clone(), kit.drift));
        let with = |templates| Estimator::with_templates(model, templates).with_drift(drift.clone());
        let (whole, bare) = (with(&bridge.extended(&panel.templates(&[]))).into(), with(&bridge));
        Ok(Assay { whole, panel: Some((panel, bare)) })
    }

    /// The model.
    pub fn model(&self) -> &'m Model {
        self.whole.model()
    }

    /// The panel.
    pub fn panel(&self) -> Option<&Panel> {
        self.panel.as_ref().map(|(panel, _)| panel)
    }

    /// How to read samples for it: as `asked`, and with the panel's targets if none are.
    pub fn read_options(&self, asked: ReadOptions) -> ReadOptions {
        ReadOptions { targets: asked.targets.clone().or_else(|| self.panel()?.targets().cloned()), ..asked }
    }

    /// The estimator for `sample`, and for samples made from its reads.
    ///
    /// One of the panel's own controls is left out of it, since it would cancel its own noise. So are its
    /// patient's other draws, whose tumour and variants would cancel its own.
    pub fn estimator(&self, sample: &Sample) -> Result<Arc<Estimator<'m>>, PanelError> {
        self.panel().map_or(Ok(()), |panel| panel.check(sample))?;
        Ok(self.leaving_out(sample))
    }

    pub(super) fn leaving_out(&self, sample: &Sample) -> Arc<Estimator<'m>> {
        let without = |(panel, bare): &(Panel, Estimator<'m>)| {
            let own = Some(panel.own_controls(sample)).filter(|own| !own.is_empty())?;
            Some(bare.extended(&panel.templates(&own), sample.coverage.grid).into())
        };
        self.panel.as_ref().and_then(without).unwrap_or_else(|| self.whole.clone())
    }

    /// Each sample's reading. Only those that `needs_leaving_out` are, which is slower.
    pub(super) fn read_each(
        &self,
        samples: &[Sample],
        needs_leaving_out: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Reading> {
        let read = |(index, sample): (usize, &Sample)| {
            let estimator = if needs_leaving_out(index) { self.leaving_out(sample) } else { self.whole.clone() };
            Reading::of(&estimator.estimate(sample))
        };
        samples.par_iter().enumerate().map(read).collect()
    }

    /// The result for one sample.
    pub fn estimate(&self, sample: &Sample) -> Result<Estimate, PanelError> {
        let mut estimate = self.estimator(sample)?.estimate(sample);
        if let Some((kit, capture)) = self.panel().and_then(|panel| panel.kit.as_ref()).zip(sample.capture.as_ref()) {
            estimate.on_target = kit.on_target.measure(capture, &estimate.profile);
        }
        Ok(estimate)
    }
}
