//! Making a panel of the samples that were chosen for it.

use rayon::prelude::*;

use super::kit::Kit;
use super::on_target::OnTarget;
use super::{Assay, Control, Panel, PanelError, drift, size_selection, templates_fingerprint};
use crate::estimate::Estimator;
use crate::genome::{Grid, Projection};
use crate::input::Sample;
use crate::noise::components;
use crate::numeric::{add_scaled, average, dot, known, mean, median, neighbour_noise};
use crate::profile::Profile;

/// A control's bin is pulled in to this many SDs from the controls' median: the rest is the donor's own.
const PRIVATE_SDS: f32 = 4.0;
/// The most patterns by which a lab's draws differ, beside their mean. Hybridisation adds more.
const MAX_COMPONENTS: usize = 4;
const MAX_CAPTURE_COMPONENTS: usize = 8;
/// A component is kept if its variance is this many times the most that counting noise gives.
const ABOVE_NOISE: f32 = 1.3;
/// Components are found within blocks of this many bases, so that faint tumours are not among them.
const BLOCK: u32 = 40_000_000;
/// So many capture libraries settle their drift and their on-target coverage, and more would only take time.
const ENOUGH_LIBRARIES: usize = 100;

/// What a panel's samples are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Members {
    /// Cancer-free donors.
    Controls,
    /// Patients' draws that show no tumour.
    Quiet,
    /// Patients' draws, whose pieces' levels are taken out, and with them their tumours.
    Flattened,
}

impl Panel {
    /// The panel of `samples`, which are alike, and of which there are three at least.
    pub(super) fn of(estimator: &Estimator, samples: &[&Sample], members: Members) -> Result<Panel, PanelError> {
        let bin_size = samples.iter().map(|sample| sample.coverage.grid.bin_size()).max().unwrap_or_default();
        let grid = Grid::new(samples[0].coverage.grid.build(), bin_size).expect("a control has these bins");
        let (mut controls, mut removed) = (Vec::new(), vec![0.0; grid.autosomal_bins()]);
        // A few at a time, so that their backgrounds are not all held at once.
        for some in samples.chunks(64) {
            let correct = |sample: &&Sample| {
                let profile = estimator.corrector().correct(&sample.coverage);
                let background = Projection { from: profile.grid, to: grid }.blend(&profile.background);
                (Control::new(sample, &profile, grid, members), background)
            };
            for (control, background) in some.par_iter().map(correct).collect::<Vec<_>>() {
                controls.push(control);
                add_scaled(&mut removed, (samples.len() as f32).recip(), &background);
            }
        }
        // NaN would mask the bin.
        removed.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        let capture = samples[0].capture.as_deref();
        let erratic = clip_private_variants(&mut controls, capture.is_some());
        let mut panel = Panel {
            size_selection: size_selection(samples[0]),
            extends: templates_fingerprint(&estimator.model().templates),
            has_removed: true,
            kit: capture.map(|capture| Kit::new(capture, erratic.clone(), OnTarget::default())),
            draws: Default::default(),
            totals: Default::default(),
            grid,
            removed,
            controls,
        }
        .with_totals();
        if members != Members::Controls || capture.is_some() {
            panel.find_components(if capture.is_some() { MAX_CAPTURE_COMPONENTS } else { MAX_COMPONENTS });
            panel = panel.with_totals();
        }
        if let Some(capture) = capture {
            let some: Vec<&Sample> =
                samples.iter().copied().step_by(samples.len().div_ceil(ENOUGH_LIBRARIES)).collect();
            let assay = Assay::with_panel(estimator.model(), panel.clone())?;
            let left_out = |sample: &&Sample| assay.leaving_out(sample).corrector().correct(&sample.coverage);
            let profiles: Vec<Profile> = some.par_iter().map(left_out).collect();
            let mut kit = Kit::new(capture, erratic, OnTarget::of(&some, &profiles));
            kit.drift = drift::of_libraries(estimator, &profiles, members == Members::Controls);
            panel.kit = Some(kit);
        }
        Ok(panel)
    }

    /// Gives each control its part in the leading patterns by which the controls differ.
    fn find_components(&mut self, most: usize) {
        let (centre, count) = (self.mean(&[]), self.controls.len());
        let block = (BLOCK / self.grid.bin_size()) as usize;
        let mut rows = Vec::with_capacity(count * centre.len());
        for control in &self.controls {
            for (own, centre) in control.log2.chunks(block).zip(centre.chunks(block)) {
                let scores: Vec<f32> =
                    own.iter().zip(centre).map(|(own, centre)| (own - centre) / control.noise).collect();
                let level = mean(&known(&scores));
                rows.extend(scores.iter().map(|score| if score.is_nan() { 0.0 } else { score - level }));
            }
        }
        // Marchenko and Pastur's edge: the largest variance that a component of pure noise has.
        let measured = rows.iter().filter(|&&score| score != 0.0).count().max(1) as f32;
        let edge = dot(&rows, &rows) / measured * (1.0 + (measured / (count * count) as f32).sqrt()).powi(2);
        let typical = median(self.controls.iter().map(|control| control.noise));
        for component in components(&rows, centre.len(), 1.0, most) {
            if dot(&component.pattern, &component.pattern) > ABOVE_NOISE * edge {
                for (control, score) in self.controls.iter_mut().zip(component.scores) {
                    control.loadings.push(score * typical / control.noise / count as f32);
                }
            }
        }
    }
}

/// Pulls each control's outlying bins in. If they are capture libraries, gives the bins that vary far more than most.
fn clip_private_variants(controls: &mut [Control], are_captured: bool) -> Vec<usize> {
    let bins = controls[0].log2.len();
    let clip = |bin: usize| {
        let typical = median(controls.iter().map(|control| control.log2[bin]));
        let scores = controls.iter_mut().map(|Control { log2, noise, .. }| {
            let own = (log2[bin] - typical).clamp(-PRIVATE_SDS * *noise, PRIVATE_SDS * *noise);
            log2[bin] = typical + own;
            f64::from(own / *noise).powi(2)
        });
        average(scores.filter(|score| !score.is_nan())).sqrt() as f32
    };
    let spreads: Vec<f32> = (0..bins).map(clip).collect();
    // Few controls measure a bin's spread poorly.
    let limit = (1.5 + 2.0 / (controls.len() as f32).sqrt()) * median(spreads.iter().copied());
    (0..bins).filter(|&bin| are_captured && spreads[bin] > limit).collect()
}

impl Control {
    fn new(sample: &Sample, profile: &Profile, grid: Grid, members: Members) -> Control {
        let own = profile.with_levels_scaled(f32::from(members != Members::Flattened));
        let mut log2 = Projection { from: profile.grid, to: grid }.blend(&own);
        log2.truncate(grid.autosomal_bins());
        let fingerprint = sample.coverage.fingerprint();
        Control {
            name: sample.name.clone(),
            noise: neighbour_noise(&known(&log2)).max(1e-4),
            patient: (members != Members::Controls)
                .then(|| sample.patient.clone().unwrap_or_else(|| fingerprint.clone())),
            loadings: Vec::new(),
            fingerprint,
            log2,
        }
    }
}
