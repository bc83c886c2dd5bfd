//! Pairs tumours with controls, and estimates every mixture.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::resample::Resampler;
use super::{Blank, Case, Origin, Settings, SpikeIn, mixing};
use crate::estimate::{Call, Estimator};
use crate::input::{Sample, Unit};
use crate::network::Model;
use crate::panel::Assay;
use crate::random::{Rng, stream};
use crate::report::Summary;
use crate::train::Recipe;
use crate::tumor::{Bulk, RealTumor};
use crate::validate::{STREAMS, Truth, ValidateError, Validation, portable_recipe, require, some_of, warning};

const MOST_SIMULATED_TUMORS: usize = 1000;
/// The seed of the simulated tumours' histories. No recipe is likely to use it, so no model has trained on them.
const UNSEEN_SEED: u64 = 0x5350_494b_4549_4e53;

/// An experiment that is checked and ready to run.
#[derive(Debug)]
pub struct Experiment<'a> {
    assay: &'a Assay<'a>,
    settings: Settings,
    controls: Vec<Sample>,
    /// The names of files that held the same data as an earlier one.
    repeats: Vec<String>,
    tumors: Vec<(String, Bulk)>,
    simulated: bool,
    /// Per control, the tumours that are diluted in it.
    series: Vec<Vec<usize>>,
}

impl<'a> Experiment<'a> {
    /// Checks the settings, and pairs tumours with controls. With no `tumors`, it simulates new ones. They are the same
    /// for every model, so that models can be compared.
    pub fn new(
        assay: &'a Assay<'a>,
        controls: Vec<Sample>,
        tumors: Option<Vec<RealTumor>>,
        mut settings: Settings,
    ) -> Result<Self, ValidateError> {
        settings.check()?;
        settings.fractions.sort_by(f64::total_cmp);
        settings.fractions.dedup();
        for control in &controls {
            assay.panel().map(|panel| panel.check(control)).transpose()?;
        }
        let uncounted = controls.iter().filter(|control| control.coverage.unit != Unit::Count);
        let uncounted = some_of(uncounted.map(|control| control.name.as_str()));
        require(
            settings.reads.is_none() || uncounted.is_empty(),
            format!("only counts can be thinned, and these hold depths or ratios: {uncounted}"),
        )?;
        let mut seen = HashSet::new();
        let (controls, repeats): (Vec<_>, Vec<_>) =
            controls.into_iter().partition(|control| seen.insert(control.coverage.fingerprint()));

        let (wanted, simulated) = (settings.cases.div_ceil(settings.fractions.len()), tumors.is_none());
        let rng = &mut stream(settings.seed, STREAMS - 1);
        let tumors: Vec<_> = match tumors {
            Some(mut real) => {
                real.shuffle(rng);
                real.into_iter().take(wanted).map(|tumor| (tumor.name, Bulk::new(tumor.copies))).collect()
            }
            None => {
                let unseen = Recipe { seed: UNSEEN_SEED, ..portable_recipe(Model::shipped())? }.world()?.tumors.test;
                let numbers = 1..=wanted.min(MOST_SIMULATED_TUMORS);
                numbers.map(|number| (format!("simulated{number}"), unseen.draw(rng))).collect()
            }
        };
        require(!controls.is_empty() && !tumors.is_empty(), "a spike-in needs a control and a tumour")?;
        let series = pair_up(controls.len(), tumors.len(), wanted, rng);
        let repeats = repeats.into_iter().map(|repeat| repeat.name).collect();
        Ok(Experiment { assay, settings, controls, repeats, tumors, simulated, series })
    }

    /// How many samples it estimates, blanks included.
    pub fn size(&self) -> usize {
        self.controls.len() + self.series.iter().map(Vec::len).sum::<usize>() * self.settings.fractions.len()
    }

    /// Estimates every case, calling `tick` after each.
    pub fn run(&self, tick: impl Fn() + Sync) -> Result<Validation<SpikeIn>, ValidateError> {
        let of_control = |control: usize| {
            let estimator = self.assay.estimator(&self.controls[control])?;
            let dilutions = |&tumor: &usize| self.settings.fractions.iter().map(move |&share| (Some(tumor), share));
            // One blank per control: thinning it again would not make it another donor or library.
            let mixtures: Vec<_> =
                [(None, 0.0)].into_iter().chain(self.series[control].iter().flat_map(dilutions)).collect();
            let cases = mixtures.into_par_iter().enumerate().map(|(number, (tumor, fraction))| {
                let rng = &mut stream(self.settings.seed, STREAMS + ((control as u64) << 32) + number as u64);
                self.case(&estimator, control, tumor, fraction, rng)
            });
            Ok(cases.inspect(|_| tick()).collect())
        };
        let cases: Result<Vec<Vec<Case>>, ValidateError> =
            (0..self.controls.len()).into_par_iter().map(of_control).collect();
        let mut cases: Vec<Case> = cases?.into_iter().flatten().collect();
        (1..).zip(&mut cases).for_each(|(number, case)| case.result.sample = format!("case{number}"));

        let blanks = cases.iter().filter(|case| case.detail.tumor_index.is_none()).map(|case| self.blank(case));
        let resampler =
            Resampler { controls: self.controls.len(), tumors: self.tumors.len(), seed: self.settings.seed };
        let figures = SpikeIn::of(&cases, blanks.collect(), resampler);
        let warnings = figures.warnings().into_iter().chain(self.warnings(&figures.blanks)).flatten().collect();
        let mut validation = Validation::new(self.assay, self.settings.seed, figures, cases, |case| &case.result);
        (validation.method, validation.warnings) = (self.method(&validation.figures), warnings);
        Ok(validation)
    }

    fn case(&self, estimator: &Estimator, control: usize, tumor: Option<usize>, fraction: f64, rng: &mut Rng) -> Case {
        let mut sample = self.controls[control].clone();
        let (name, bulk) = tumor.map(|tumor| (self.tumors[tumor].0.clone(), &self.tumors[tumor].1)).unzip();
        let own = (sample.coverage.unit == Unit::Count).then(|| mixing::total(&sample.coverage.values) as u64);
        if let Some(bulk) = bulk {
            mixing::spike(&mut sample.coverage, bulk, fraction);
        }
        if let Some(reads) = self.settings.reads {
            mixing::thin(&mut sample.coverage, reads, rng);
        }
        let estimate = estimator.estimate(&sample);
        let detail = Origin {
            control: sample.name,
            tumor: name.unwrap_or_default(),
            log_odds: estimate.posterior.log_odds() as f32,
            control_index: control,
            tumor_index: tumor,
        };
        let reads = own.map(|own| own.min(self.settings.reads.unwrap_or(own)));
        Case { truth: Truth::new(fraction, bulk, reads), detail, result: Summary::from(&estimate) }
    }

    fn blank(&self, case: &Case) -> Blank {
        let control = &self.controls[case.detail.control_index];
        Blank {
            control: control.name.clone(),
            reads: case.truth.reads,
            tumor_fraction: case.result.tumor_fraction,
            tumor_fraction_high: case.result.tumor_fraction_high,
            call: case.result.call,
            left_out_of_panel: self.assay.panel().is_some_and(|panel| !panel.own_controls(control).is_empty()),
            in_model: self.assay.model().provenance.controls.contains(&control.coverage.fingerprint()),
        }
    }

    fn warnings(&self, blanks: &[Blank]) -> [Option<String>; 6] {
        let named = |text: &str, found: &dyn Fn(&Blank) -> bool| {
            warning(text, blanks.iter().filter(|blank| found(blank)).map(|blank| blank.control.as_str()))
        };
        let selected =
            self.controls.iter().filter(|one| one.reads.as_ref().is_some_and(|r| r.size_selection.is_some()));
        [
            named("The model's noise was fitted to these controls, so the figures flatter it; use others", &|blank| {
                blank.in_model
            }),
            named("Called detected with no tumour added", &|blank| blank.call == Call::Detected),
            named("Called unreliable with no tumour added", &|blank| blank.call == Call::Unreliable),
            named("Too shallow to thin, and used at their own depth", &|blank| blank.reads < self.settings.reads),
            warning("Left out, as they hold the same data as another control", self.repeats.iter().map(String::as_str)),
            warning(
                "The fractions are of the size-selected fragments, not of the plasma",
                selected.map(|control| control.name.as_str()),
            ),
        ]
    }

    fn method(&self, figures: &SpikeIn) -> Vec<String> {
        let kind =
            if self.simulated { "simulated, from histories that training did not see" } else { "from the given table" };
        let mut method = vec![format!(
            "Each dilution series scales one control's bins by one tumour's copy numbers, so it shares that control's \
             noise. The tumours are {kind}. Intervals of the figures resample both tumours and controls."
        )];
        method.extend(self.settings.reads.map(|reads| format!("Each case is thinned afresh to {reads} reads.")));
        let in_panel = figures.blanks.iter().filter(|blank| blank.left_out_of_panel);
        let text = "These controls are in the panel, and each is left out of it for its own cases";
        method.extend(warning(text, in_panel.map(|blank| blank.control.as_str())));
        method
    }
}

/// Up to `wanted` distinct pairs, spread evenly over both sides, as a list of tumours per control.
fn pair_up(controls: usize, tumors: usize, wanted: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    let period = (1..=controls).map(|times| times * tumors).find(|length| length % controls == 0).unwrap_or(1);
    let mut series = vec![Vec::new(); controls];
    for pair in 0..wanted.min(controls * tumors) {
        // Cycling through both lists repeats the same pairs after `period`, so each repeat shifts the controls by one.
        series[(pair + pair / period) % controls].push(pair % tumors);
    }
    series.shuffle(rng);
    series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_are_distinct_and_spread_evenly() {
        for (controls, tumors, wanted) in [(1, 5, 9), (4, 6, 24), (6, 4, 99), (21, 100, 100), (9, 3, 14), (8, 2, 3)] {
            let series = pair_up(controls, tumors, wanted, &mut stream(1, 0));
            let distinct: Vec<usize> = series.iter().map(|own| HashSet::<&usize>::from_iter(own).len()).collect();
            assert_eq!(distinct.iter().sum::<usize>(), wanted.min(controls * tumors));
            assert!(distinct.iter().max().unwrap() - distinct.iter().min().unwrap() <= 1, "{series:?}");
        }
    }
}
