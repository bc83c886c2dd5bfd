//! Screening controls, and making a panel of those that pass.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Assay, Checked, Control, Panel, PanelError, Reading, Verdict};
use super::{check_selection, size_selection, templates_fingerprint};
use crate::estimate::Estimator;
use crate::genome::{Grid, Projection};
use crate::input::Sample;
use crate::network::Model;
use crate::noise::MIN_CONTROLS;
use crate::numeric::{add_scaled, known, median, neighbour_noise};
use crate::profile::Profile;

/// The most controls that a panel takes. Its gain levels off far below this.
pub const MAX_CONTROLS: usize = 2000;
/// No lab's background reads as this much tumour, so such a control never enters even a trial panel.
const CLEAR_CANCER: f64 = 0.1;
/// A control's bin is pulled in to this many SDs from the controls' median: the rest is the donor's own.
const PRIVATE_SDS: f32 = 4.0;
/// A cancer in a trial panel gives the other controls its mirror image, at under this share of its own size.
const MIRROR: f64 = 0.7;
/// After this many trial panels, the controls that are still called stay in, and count as false calls.
const MAX_ROUNDS: usize = 5;

/// A new panel, and the check of each control that was offered.
#[derive(Clone, Debug)]
pub struct Built {
    /// The panel.
    pub panel: Panel,
    /// The controls, in the order given.
    pub checked: Vec<Checked>,
}

impl Panel {
    /// Refuses too few or too many controls, or draws of `patients`, before any is read.
    pub fn check_count(count: usize, patients: bool) -> Result<(), PanelError> {
        match patients {
            false if !(MIN_CONTROLS..=MAX_CONTROLS).contains(&count) => Err(PanelError::Count(count)),
            true if !(MIN_CONTROLS..=super::patients::MAX_PATIENT_DRAWS).contains(&count) => {
                Err(PanelError::DrawCount(count))
            }
            _ => Ok(()),
        }
    }

    /// Sets aside copies, failures and controls that look like cancer, and makes a panel of the rest.
    pub fn build(model: &Model, samples: &[Sample]) -> Result<Built, PanelError> {
        Panel::check_count(samples.len(), false)?;
        let selection = size_selection(&samples[0]);
        samples.iter().try_for_each(|sample| check_selection(sample, &selection))?;
        let estimator = Estimator::new(model);
        let alone: Vec<Reading> = samples.par_iter().map(|sample| Reading::of(&estimator.estimate(sample))).collect();
        let (mut verdicts, mut with) = (screen(samples, &alone), alone.clone());
        let mut limit = CLEAR_CANCER;
        // A lab's background can read as a little tumour, so slight cases are judged with the others as their panel.
        for round in 1.. {
            for (verdict, reading) in verdicts.iter_mut().zip(&with).filter(|(verdict, _)| **verdict == Verdict::Kept) {
                if reading.called && reading.fraction >= limit {
                    *verdict = Verdict::LikeCancer(reading.fraction);
                }
            }
            let panel = Panel::of_kept(&estimator, samples, &verdicts)?;
            let readings = Assay::with_panel(model, panel.clone())?.read_each(samples, |_| true);
            // Those set aside keep the reading that they were judged by.
            let kept = || (0..samples.len()).filter(|&index| verdicts[index] == Verdict::Kept);
            kept().for_each(|index| with[index] = readings[index]);
            let worst = kept().filter(|&index| with[index].called).map(|index| with[index].fraction).reduce(f64::max);
            let Some(worst) = worst.filter(|_| round < MAX_ROUNDS) else {
                let checked = samples.iter().zip(verdicts).zip(alone.into_iter().zip(with));
                let checked = checked.map(|((sample, verdict), (without, with))| Checked {
                    name: sample.name.clone(),
                    verdict,
                    without,
                    with,
                });
                return Ok(Built { panel, checked: checked.collect() });
            };
            // Among many controls a mirror image is too faint to be called.
            limit = if kept().count() > 30 { 0.0 } else { MIRROR * worst };
        }
        unreachable!("the last round returns")
    }

    fn of_kept(estimator: &Estimator, samples: &[Sample], verdicts: &[Verdict]) -> Result<Panel, PanelError> {
        let (kept, aside): (Vec<_>, Vec<_>) =
            samples.iter().zip(verdicts).partition(|(_, verdict)| **verdict == Verdict::Kept);
        if kept.len() < MIN_CONTROLS {
            let faults = aside.iter().map(|(sample, verdict)| format!("{} is {verdict}", sample.name));
            return Err(PanelError::TooFewUsable(faults.collect()));
        }
        let kept: Vec<&Sample> = kept.into_iter().map(|(sample, _)| sample).collect();
        Ok(Panel::of(estimator, &kept, |profile, sample, grid| control(sample, profile, grid, false)))
    }

    /// The panel of `samples`, of which there is one at least.
    pub(super) fn of(
        estimator: &Estimator,
        samples: &[&Sample],
        as_control: impl Fn(&Profile, &Sample, Grid) -> Control + Sync,
    ) -> Panel {
        let bin_size = samples.iter().map(|sample| sample.coverage.grid.bin_size()).max().unwrap_or_default();
        let grid = Grid::new(samples[0].coverage.grid.build(), bin_size).expect("a control has these bins");
        let (mut controls, mut removed) = (Vec::new(), vec![0.0; grid.autosomal_bins()]);
        // A few at a time, so that their backgrounds are not all held at once.
        for some in samples.chunks(64) {
            let correct = |sample: &&Sample| {
                let profile = estimator.corrector().correct(&sample.coverage);
                (
                    as_control(&profile, sample, grid),
                    Projection { from: profile.grid, to: grid }.blend(&profile.background),
                )
            };
            for (control, background) in some.par_iter().map(correct).collect::<Vec<_>>() {
                controls.push(control);
                add_scaled(&mut removed, (samples.len() as f32).recip(), &background);
            }
        }
        // NaN would mask the bin.
        removed.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        for bin in 0..grid.autosomal_bins() {
            let typical = median(controls.iter().map(|control| control.log2[bin]));
            for Control { log2, noise, .. } in &mut controls {
                log2[bin] = typical + (log2[bin] - typical).clamp(-PRIVATE_SDS * *noise, PRIVATE_SDS * *noise);
            }
        }
        let (size_selection, extends) =
            (size_selection(samples[0]), templates_fingerprint(&estimator.model().templates));
        let draws = Default::default();
        Panel { grid, size_selection, extends, has_removed: true, removed, controls, draws, totals: Default::default() }
            .with_totals()
    }
}

/// Finds the copies and the failures.
pub(super) fn screen(samples: &[Sample], alone: &[Reading]) -> Vec<Verdict> {
    let mut first_with_data = HashMap::new();
    let judge = |(index, (sample, reading)): (usize, (&Sample, &Reading))| match *first_with_data
        .entry(sample.coverage.fingerprint())
        .or_insert(index)
    {
        first if first != index => Verdict::Copy(samples[first].name.clone()),
        _ => reading.misfit.map_or(Verdict::Kept, Verdict::Failed),
    };
    samples.iter().zip(alone).enumerate().map(judge).collect()
}

/// A sample as one of a panel's. With `flatten`, each piece's level is taken out, and with it any tumour.
pub(super) fn control(sample: &Sample, profile: &Profile, grid: Grid, flatten: bool) -> Control {
    let mut own = profile.as_control().0;
    for piece in profile.autosomal_pieces().iter().filter(|_| flatten) {
        let level = piece.ratio.log2();
        own[piece.bins.clone()].iter_mut().for_each(|log2| *log2 -= level);
    }
    let mut log2 = Projection { from: profile.grid, to: grid }.blend(&own);
    log2.truncate(grid.autosomal_bins());
    let (name, fingerprint, noise) =
        (sample.name.clone(), sample.coverage.fingerprint(), neighbour_noise(&known(&log2)));
    Control { name, fingerprint, noise: noise.max(1e-4), log2, patient: None, loadings: Vec::new() }
}
