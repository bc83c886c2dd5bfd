//! Choosing the controls of a panel: setting aside copies, failures and those that look like cancer.

use std::collections::HashMap;

use rayon::prelude::*;

use super::assemble::Members;
use super::error::{MAX_CONTROLS, MAX_PATIENT_DRAWS};
use super::{Assay, Checked, Panel, PanelError, Reading, Verdict, check_alike, size_selection};
use crate::estimate::Estimator;
use crate::input::Sample;
use crate::network::Model;
use crate::noise::MIN_CONTROLS;

/// No lab's background reads as this much tumour, so such a control never enters even a trial panel.
const CLEAR_CANCER: f64 = 0.1;
/// A cancer in a trial panel gives the other controls its mirror image, at under this share of its own size.
const MIRROR: f64 = 0.7;
/// After this many trial panels, the controls that are still called stay in, and count as false calls.
const MAX_ROUNDS: usize = 5;
/// The capture libraries that make the first trial panel.
const FIRST_LIBRARIES: usize = 50;

/// A new panel, and the check of each control that was offered.
#[derive(Clone, Debug)]
pub struct Built {
    /// The panel.
    pub panel: Panel,
    /// The controls, in the order given.
    pub checked: Vec<Checked>,
}

/// The samples that are offered for a panel, and what is known of each so far.
pub(super) struct Candidates<'a> {
    pub estimator: Estimator<'a>,
    pub samples: &'a [Sample],
    pub verdicts: Vec<Verdict>,
    /// Each one's latest reading.
    pub readings: Vec<Reading>,
    alone: Vec<Reading>,
}

impl<'a> Candidates<'a> {
    /// Refuses samples that are not alike, reads each, and sets aside the copies and the failures.
    pub fn screen(model: &'a Model, samples: &'a [Sample], members: Members) -> Result<Self, PanelError> {
        Panel::check_count(samples.len(), members != Members::Controls)?;
        let (selection, capture) = (size_selection(&samples[0]), samples[0].capture.as_deref());
        let kit = capture.and_then(|capture| Some((capture.targets.as_ref()?, capture.fits_targets)));
        samples.iter().try_for_each(|sample| check_alike(sample, &selection, kit))?;
        let estimator = Estimator::new(model);
        let alone: Vec<Reading> = samples.par_iter().map(|sample| Reading::of(&estimator.estimate(sample))).collect();
        let mut first_with_data = HashMap::new();
        let copy = |(index, sample): (usize, &Sample)| match *first_with_data
            .entry(sample.coverage.fingerprint())
            .or_insert(index)
        {
            first if first == index => Verdict::Kept,
            first => Verdict::Copy(samples[first].name.clone()),
        };
        let verdicts = samples.iter().enumerate().map(copy).collect();
        let mut candidates = Candidates { readings: alone.clone(), estimator, samples, verdicts, alone };
        // Read alone, a sound capture library can fail the fit check, or look like cancer.
        if capture.is_some() {
            let some: Vec<usize> = candidates.kept()?.into_iter().take(FIRST_LIBRARIES).collect();
            candidates.readings = candidates.read_against(&candidates.panel(&some, members)?, &some)?;
        }
        for (verdict, reading) in candidates.verdicts.iter_mut().zip(&candidates.readings) {
            if let (Verdict::Kept, Some(misfit)) = (&verdict, reading.misfit) {
                *verdict = Verdict::Failed(misfit);
            }
        }
        Ok(candidates)
    }

    /// The samples that are not set aside, if they are enough.
    pub fn kept(&self) -> Result<Vec<usize>, PanelError> {
        let (kept, aside): (Vec<_>, Vec<_>) =
            (0..self.samples.len()).partition(|&at| self.verdicts[at] == Verdict::Kept);
        let faults = aside.iter().map(|&at| format!("{} is {}", self.samples[at].name, self.verdicts[at]));
        if kept.len() < MIN_CONTROLS { Err(PanelError::TooFewUsable(faults.collect())) } else { Ok(kept) }
    }

    /// The panel of the samples at `chosen`.
    pub fn panel(&self, chosen: &[usize], members: Members) -> Result<Panel, PanelError> {
        Panel::of(&self.estimator, &chosen.iter().map(|&at| &self.samples[at]).collect::<Vec<_>>(), members)
    }

    /// Every sample's reading against the `panel` of those at `chosen`, each of which is left out of it in turn.
    pub fn read_against(&self, panel: &Panel, chosen: &[usize]) -> Result<Vec<Reading>, PanelError> {
        let mut is_chosen = vec![false; self.samples.len()];
        chosen.iter().for_each(|&at| is_chosen[at] = true);
        Ok(Assay::with_panel(self.estimator.model(), panel.clone())?.read_each(self.samples, |at| is_chosen[at]))
    }

    pub fn into_built(self, panel: Panel) -> Built {
        let each = self.samples.iter().zip(self.verdicts).zip(self.alone.into_iter().zip(self.readings));
        let checked = each.map(|((sample, verdict), (without, with))| Checked {
            name: sample.name.clone(),
            verdict,
            without,
            with,
        });
        Built { panel, checked: checked.collect() }
    }
}

impl Panel {
    /// Refuses too few or too many controls, or draws of `patients`, before any is read.
    pub fn check_count(count: usize, patients: bool) -> Result<(), PanelError> {
        match patients {
            false if !(MIN_CONTROLS..=MAX_CONTROLS).contains(&count) => Err(PanelError::Count(count)),
            true if !(MIN_CONTROLS..=MAX_PATIENT_DRAWS).contains(&count) => Err(PanelError::DrawCount(count)),
            _ => Ok(()),
        }
    }

    /// Sets aside copies, failures and controls that look like cancer, and makes a panel of the rest.
    pub fn build(model: &Model, samples: &[Sample]) -> Result<Built, PanelError> {
        let (mut candidates, mut limit) = (Candidates::screen(model, samples, Members::Controls)?, CLEAR_CANCER);
        // A lab's background can read as a little tumour, so slight cases are judged with the others as their panel.
        for round in 1.. {
            for (verdict, reading) in candidates.verdicts.iter_mut().zip(&candidates.readings) {
                if *verdict == Verdict::Kept && reading.called && reading.fraction >= limit {
                    *verdict = Verdict::LikeCancer(reading.fraction);
                }
            }
            let kept = candidates.kept()?;
            let panel = candidates.panel(&kept, Members::Controls)?;
            // Those set aside keep the reading that they were judged by.
            let readings = candidates.read_against(&panel, &kept)?;
            kept.iter().for_each(|&at| candidates.readings[at] = readings[at]);
            let worst =
                kept.iter().filter(|&&at| readings[at].called).map(|&at| readings[at].fraction).reduce(f64::max);
            let Some(worst) = worst.filter(|_| round < MAX_ROUNDS) else { return Ok(candidates.into_built(panel)) };
            // Among many controls a mirror image is too faint to be called.
            limit = if kept.len() > 30 { 0.0 } else { MIRROR * worst };
        }
        unreachable!("the last round returns")
    }
}
