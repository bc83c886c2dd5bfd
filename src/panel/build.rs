//! Screening controls, and making a panel of those that pass.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Assay, Checked, Control, Panel, PanelError, Reading, Verdict};
use super::{check_selection, size_selection, templates_fingerprint};
use crate::estimate::{Call, Estimate, Estimator};
use crate::genome::{Grid, Projection};
use crate::input::Sample;
use crate::network::Model;
use crate::noise::MIN_CONTROLS;
use crate::numeric::{add_scaled, known, median, neighbour_noise};

/// The most controls that a panel takes. Its gain levels off far below this.
pub const MAX_CONTROLS: usize = 2000;
/// No lab's background reads as this much tumour, so such a control never enters even a trial panel.
const CLEAR_CANCER: f64 = 0.1;
/// A control's bin is pulled in to this many SDs from the controls' median: the rest is the donor's own.
const PRIVATE_SDS: f32 = 4.0;

/// A new panel, and the check of each control that was offered.
#[derive(Clone, Debug)]
pub struct Built {
    /// The panel.
    pub panel: Panel,
    /// The controls, in the order given.
    pub checked: Vec<Checked>,
}

impl Panel {
    /// Sets aside copies, failures and controls that look like cancer, and makes a panel of the rest.
    pub fn build(model: &Model, samples: &[Sample]) -> Result<Built, PanelError> {
        if !(MIN_CONTROLS..=MAX_CONTROLS).contains(&samples.len()) {
            return Err(PanelError::Count(samples.len()));
        }
        let selection = size_selection(&samples[0]);
        samples.iter().try_for_each(|sample| check_selection(sample, &selection))?;
        let estimator = Estimator::new(model);
        let alone: Vec<Estimate> = samples.par_iter().map(|sample| estimator.estimate(sample)).collect();
        let mut verdicts = screen(samples, &alone);
        // A lab's background can read as a little tumour, so slight cases are judged with the others as panel.
        let trial = Panel::of_kept(model, samples, &alone, &verdicts)?;
        let mut results = leave_one_out(model, &trial, samples)?;
        let mut panel = trial;
        let mut changed = false;
        for (verdict, (reading, fraction)) in verdicts.iter_mut().zip(&results) {
            if *verdict == Verdict::Kept && reading.called {
                (*verdict, changed) = (Verdict::LikeCancer(*fraction), true);
            }
        }
        if changed {
            panel = Panel::of_kept(model, samples, &alone, &verdicts)?;
            // Those set aside keep the reading that they were judged by.
            let again = leave_one_out(model, &panel, samples)?.into_iter().zip(&mut results).zip(&verdicts);
            again.filter(|(_, verdict)| **verdict == Verdict::Kept).for_each(|((new, old), _)| *old = new);
        }
        let checked = alone.iter().zip(verdicts).zip(results).map(|((estimate, verdict), (with, _))| Checked {
            name: estimate.sample.clone(),
            without: Reading::of(estimate),
            verdict,
            with,
        });
        Ok(Built { panel, checked: checked.collect() })
    }

    fn of_kept(
        model: &Model,
        samples: &[Sample],
        alone: &[Estimate],
        verdicts: &[Verdict],
    ) -> Result<Panel, PanelError> {
        let (kept, aside): (Vec<usize>, Vec<usize>) =
            (0..samples.len()).partition(|&index| verdicts[index] == Verdict::Kept);
        if kept.len() < MIN_CONTROLS {
            let fault = |&index: &usize| format!("{} is {}", samples[index].name, verdicts[index]);
            return Err(PanelError::TooFewUsable(aside.iter().map(fault).collect()));
        }
        let grids = || kept.iter().map(|&index| samples[index].coverage.grid);
        let bin_size = grids().map(|grid| grid.bin_size()).max().unwrap_or_default();
        let grid = Grid::new(samples[kept[0]].coverage.grid.build(), bin_size).expect("a control has these bins");
        let mut controls: Vec<Control> =
            kept.par_iter().map(|&index| control(&samples[index], &alone[index], grid)).collect();
        for bin in 0..grid.autosomal_bins() {
            let typical = median(controls.iter().map(|control| control.log2[bin]));
            for Control { log2, noise, .. } in &mut controls {
                log2[bin] = typical + (log2[bin] - typical).clamp(-PRIVATE_SDS * *noise, PRIVATE_SDS * *noise);
            }
        }
        let (size_selection, extends) = (size_selection(&samples[0]), templates_fingerprint(&model.templates));
        let mut removed = vec![0.0; grid.autosomal_bins()];
        for Estimate { profile, .. } in kept.iter().map(|&index| &alone[index]) {
            let background = Projection { from: profile.grid, to: grid }.blend(&profile.background);
            add_scaled(&mut removed, (kept.len() as f32).recip(), &background);
        }
        // NaN would mask the bin.
        removed.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        Ok(Panel { grid, size_selection, extends, has_removed: true, removed, controls, totals: Vec::new() }
            .with_totals())
    }
}

/// The verdicts that need no panel.
fn screen(samples: &[Sample], alone: &[Estimate]) -> Vec<Verdict> {
    let mut first_with_data = HashMap::new();
    let judge = |(index, (sample, estimate)): (usize, (&Sample, &Estimate))| {
        let first = *first_with_data.entry(sample.coverage.fingerprint()).or_insert(index);
        let fraction = estimate.tumor_fraction.median;
        match estimate.misfits.first() {
            _ if first != index => Verdict::Copy(samples[first].name.clone()),
            Some(&misfit) => Verdict::Failed(misfit),
            None if estimate.call == Call::Detected && fraction > CLEAR_CANCER => Verdict::LikeCancer(fraction),
            None => Verdict::Kept,
        }
    };
    samples.iter().zip(alone).enumerate().map(judge).collect()
}

/// Each sample's reading and fraction, with itself left out of the panel.
fn leave_one_out(model: &Model, panel: &Panel, samples: &[Sample]) -> Result<Vec<(Reading, f64)>, PanelError> {
    let assay = Assay::with_panel(model, panel.clone())?;
    let read = |sample: &Sample| {
        let estimate = assay.leaving_out(sample).estimate(sample);
        (Reading::of(&estimate), estimate.tumor_fraction.median)
    };
    Ok(samples.par_iter().map(read).collect())
}

fn control(sample: &Sample, Estimate { profile, .. }: &Estimate, grid: Grid) -> Control {
    let mut log2 = Projection { from: profile.grid, to: grid }.blend(&profile.as_control());
    log2.truncate(grid.autosomal_bins());
    let noise = neighbour_noise(&known(&log2));
    Control { name: sample.name.clone(), fingerprint: sample.coverage.fingerprint(), noise, log2 }
}
