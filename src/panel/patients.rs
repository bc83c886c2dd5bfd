//! A panel from a lab's unselected patients.
//!
//! Tumours differ between draws and the background does not. So the quietest draws make a trial panel, every draw is
//! read against the other patients', and those that show no tumour make the next. A change that most patients share
//! has another size in each, so it is detected and never becomes background.

use std::collections::HashSet;

use rayon::prelude::*;

use super::build::{control, screen};
use super::{Assay, Built, Checked, Control, Panel, PanelError, Reading, Verdict, check_selection, size_selection};
use crate::estimate::Estimator;
use crate::input::Sample;
use crate::network::Model;
use crate::noise::{MIN_CONTROLS, components};
use crate::numeric::{dot, known, mean, median};
use crate::profile::Profile;

/// The most draws that a panel of patients is chosen from.
pub(super) const MAX_PATIENT_DRAWS: usize = 10_000;
/// The most that it holds. Its gain levels off below this.
const MAX_MEMBERS: usize = 300;
const ROUNDS: usize = 3;
/// The most patterns by which a lab's draws differ, beside their mean.
const MAX_COMPONENTS: usize = 4;
/// A component is kept if its variance is this many times the most that counting noise gives.
const ABOVE_NOISE: f32 = 1.3;
/// Components are found within blocks of this many bases, so that faint tumours are not among them.
const BLOCK: u32 = 40_000_000;

impl Panel {
    /// Learns the background from draws that may hold tumour. A draw with no [`Sample::patient`] is a patient's only one.
    pub fn from_patients(model: &Model, samples: &[Sample]) -> Result<Built, PanelError> {
        Panel::check_count(samples.len(), true)?;
        let selection = size_selection(&samples[0]);
        samples.iter().try_for_each(|sample| check_selection(sample, &selection))?;
        let estimator = Estimator::new(model);
        let alone: Vec<Reading> = samples.par_iter().map(|sample| Reading::of(&estimator.estimate(sample))).collect();
        let mut verdicts = screen(samples, &alone);
        let usable: Vec<usize> = (0..samples.len()).filter(|&index| verdicts[index] == Verdict::Kept).collect();
        if count_patients(samples, &usable) < MIN_CONTROLS {
            return Err(PanelError::TooFewPatients);
        }

        let make = |members: &[usize], flatten: bool| {
            let as_control = |profile: &Profile, sample: &Sample, grid| Control {
                patient: Some(patient(sample)),
                ..control(sample, profile, grid, flatten)
            };
            let mut panel =
                Panel::of(&estimator, &members.iter().map(|&index| &samples[index]).collect::<Vec<_>>(), as_control);
            panel.find_components();
            let patients: HashSet<_> = panel.controls.iter().filter_map(|control| control.patient.clone()).collect();
            let named = samples.iter().filter_map(|sample| Some((sample, sample.patient.clone()?)));
            panel.draws = named
                .filter(|(_, patient)| patients.contains(patient))
                .map(|(sample, patient)| (sample.coverage.fingerprint(), patient))
                .collect();
            panel.with_totals()
        };
        // Undetected tumour is in the noisier half too, so only the quieter half serves.
        let quietest = |readings: &[Reading], mut among: Vec<usize>| {
            among.sort_by(|&a, &b| {
                readings[a]
                    .fraction
                    .total_cmp(&readings[b].fraction)
                    .then(readings[a].log_odds.total_cmp(&readings[b].log_odds))
            });
            let enough = |count: &usize| count_patients(samples, &among[..*count]) >= MIN_CONTROLS;
            let least = usable.len().div_ceil(2).min(MAX_MEMBERS).min(among.len());
            (least..=among.len()).find(enough).map(|count| among[..count].to_vec())
        };
        let (mut members, mut readings) = (quietest(&alone, usable.clone()), alone.clone());
        for _ in 1..ROUNDS {
            let Some(quiet) = &members else { break };
            readings = Assay::with_panel(model, make(quiet, false))?.read_each(samples, |index| quiet.contains(&index));
            members = quietest(&readings, usable.iter().copied().filter(|&index| !readings[index].called).collect());
        }
        // With too few quiet patients, only what is left within the tumours' segments can be told to be background.
        let flatten = members.is_none();
        let members = members.unwrap_or_else(|| usable.iter().copied().take(MAX_MEMBERS).collect());
        let panel = make(&members, flatten);
        let kept: Vec<Sample> = members.iter().map(|&index| samples[index].clone()).collect();
        usable.iter().for_each(|&index| verdicts[index] = Verdict::Unused);
        for (&index, reading) in members.iter().zip(Assay::with_panel(model, panel.clone())?.read_each(&kept, |_| true))
        {
            (readings[index], verdicts[index]) = (reading, if flatten { Verdict::Flattened } else { Verdict::Kept });
        }
        let checked = samples.iter().zip(verdicts).zip(alone.into_iter().zip(readings));
        let checked = checked.map(|((sample, verdict), (without, with))| Checked {
            name: sample.name.clone(),
            verdict,
            without,
            with,
        });
        Ok(Built { panel, checked: checked.collect() })
    }

    /// Gives each control its part in the leading patterns by which the controls differ.
    fn find_components(&mut self) {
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
        for component in components(&rows, centre.len(), 1.0, MAX_COMPONENTS) {
            if dot(&component.pattern, &component.pattern) > ABOVE_NOISE * edge {
                for (control, score) in self.controls.iter_mut().zip(component.scores) {
                    control.loadings.push(score * typical / control.noise / count as f32);
                }
            }
        }
    }
}

fn patient(sample: &Sample) -> String {
    sample.patient.clone().unwrap_or_else(|| sample.coverage.fingerprint())
}

fn count_patients(samples: &[Sample], among: &[usize]) -> usize {
    among.iter().map(|&index| samples[index].patient.as_deref().ok_or(index)).collect::<HashSet<_>>().len()
}
