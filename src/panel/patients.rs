//! A panel from a lab's unselected patients.
//!
//! Tumours differ between draws and the background does not. So the quietest draws make a trial panel, every draw is
//! read against the other patients', and those that show no tumour make the next. A change that most patients share
//! has another size in each, so it is detected and never becomes background.

use std::collections::HashSet;

use super::assemble::Members;
use super::build::Candidates;
use super::{Assay, Built, Panel, PanelError, Reading, Verdict};
use crate::input::Sample;
use crate::network::Model;
use crate::noise::MIN_CONTROLS;

/// The most draws that a panel holds. Its gain levels off below this.
const MAX_MEMBERS: usize = 300;
const ROUNDS: usize = 3;

impl Panel {
    /// Learns the background from draws that may hold tumour. A draw with no [`Sample::patient`] is a patient's only
    /// one.
    pub fn from_patients(model: &Model, samples: &[Sample]) -> Result<Built, PanelError> {
        let mut candidates = Candidates::screen(model, samples, Members::Quiet)?;
        let usable = candidates.kept().ok().filter(|usable| count_patients(samples, usable) >= MIN_CONTROLS);
        let usable = usable.ok_or(PanelError::TooFewPatients)?;
        // Draws with a little undetected tumour read higher, so only the half that read lowest are used.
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
        let mut chosen = quietest(&candidates.readings, usable.clone());
        for _ in 1..ROUNDS {
            let Some(quiet) = &chosen else { break };
            let readings = candidates.read_against(&candidates.panel(quiet, Members::Quiet)?, quiet)?;
            chosen = quietest(&readings, usable.iter().copied().filter(|&at| !readings[at].called).collect());
            candidates.readings = readings;
        }
        // With too few quiet patients, only what is left within the tumours' segments can be told to be background.
        let (chosen, members, verdict) = match chosen {
            Some(quiet) => (quiet, Members::Quiet, Verdict::Kept),
            None => (usable.iter().copied().take(MAX_MEMBERS).collect(), Members::Flattened, Verdict::Flattened),
        };
        let panel = candidates.panel(&chosen, members)?.knowing_draws(samples);
        let kept: Vec<Sample> = chosen.iter().map(|&at| samples[at].clone()).collect();
        usable.iter().for_each(|&at| candidates.verdicts[at] = Verdict::Unused);
        for (&at, reading) in chosen.iter().zip(Assay::with_panel(model, panel.clone())?.read_each(&kept, |_| true)) {
            (candidates.readings[at], candidates.verdicts[at]) = (reading, verdict.clone());
        }
        Ok(candidates.into_built(panel))
    }

    /// Records whose each of `samples` is, if that patient is in the panel, so that it is known again without a sheet.
    fn knowing_draws(mut self, samples: &[Sample]) -> Panel {
        let patients: HashSet<&String> = self.controls.iter().filter_map(|control| control.patient.as_ref()).collect();
        let named = samples.iter().filter_map(|sample| Some((sample, sample.patient.clone()?)));
        let theirs = named.filter(|(_, patient)| patients.contains(patient));
        self.draws = theirs.map(|(sample, patient)| (sample.coverage.fingerprint(), patient)).collect();
        self
    }
}

fn count_patients(samples: &[Sample], among: &[usize]) -> usize {
    among.iter().map(|&index| samples[index].patient.as_deref().ok_or(index)).collect::<HashSet<_>>().len()
}
