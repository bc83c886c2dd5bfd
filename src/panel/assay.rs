//! A model together with a lab's panel, if it has one.

use std::sync::Arc;

use super::{Panel, PanelError};
use crate::estimate::{Estimate, Estimator};
use crate::input::Sample;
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
        let whole = Estimator::with_templates(model, &bridge.extended(&panel.templates(None))).into();
        Ok(Assay { whole, panel: Some((panel, Estimator::with_templates(model, &bridge))) })
    }

    /// The model.
    pub fn model(&self) -> &'m Model {
        self.whole.model()
    }

    /// The panel.
    pub fn panel(&self) -> Option<&Panel> {
        self.panel.as_ref().map(|(panel, _)| panel)
    }

    /// The estimator for `sample`, and for samples made from its reads.
    ///
    /// One of the panel's own controls is left out of it, since it would cancel its own noise.
    pub fn estimator(&self, sample: &Sample) -> Result<Arc<Estimator<'m>>, PanelError> {
        self.panel().map_or(Ok(()), |panel| panel.check(sample))?;
        Ok(self.leaving_out(sample))
    }

    pub(super) fn leaving_out(&self, sample: &Sample) -> Arc<Estimator<'m>> {
        let without = |(panel, bare): &(Panel, Estimator<'m>)| {
            Some(bare.extended(&panel.templates(Some(panel.position(sample)?)), sample.coverage.grid).into())
        };
        self.panel.as_ref().and_then(without).unwrap_or_else(|| self.whole.clone())
    }

    /// The result for one sample.
    pub fn estimate(&self, sample: &Sample) -> Result<Estimate, PanelError> {
        Ok(self.estimator(sample)?.estimate(sample))
    }
}
