//! Sets the thresholds of the call and the fit check, on held-out simulations.

use rayon::prelude::*;

use super::{Recipe, World};
use crate::estimate::FitStatistics;
use crate::network::{Calibration, Features, Network};
use crate::numeric::quantile;
use crate::random::stream;
use crate::simulate::{Case, Lab};

/// The share of blanks that may be called `detected`, in simulated labs that the templates leave out. It is well under
/// 5%, to leave a margin for real new labs.
const FALSE_CALLS: f32 = 0.02;
/// A fit statistic's limit is this quantile of its training values, times the margin.
const FIT_QUANTILE: f32 = 0.999;
const FIT_MARGIN: f32 = 1.3;

pub(super) fn calibrate(network: &Network, world: &World, recipe: &Recipe, seed: u64) -> Calibration {
    let (count, with_blanks) = (recipe.training.validation_examples, recipe.prior.blank > 0.0);
    let simulator = &world.simulator;
    let one = |index: usize| {
        let rng = &mut stream(seed, index as u64);
        let case = simulator.draw_from_prior(&world.tumors.validation, rng);
        let (statistics, ploidy) = (FitStatistics::of(&simulator.profile(&case, rng)), case.tumor.ploidy);
        // The threshold for off-target reads is set on labs with a panel. Those without one are called by a stricter
        // rule.
        let lab = if simulator.is_of_capture() { Lab::Known } else { Lab::New };
        let blank = simulator.profile(&Case { fraction: 0.0, lab, ..case }, rng);
        let prediction = network.predict(&Features::new(&blank, &network.architecture), 1);
        (statistics, ploidy, [prediction.log_odds, prediction.fraction.quantile(0.5)])
    };
    let results: Vec<_> = (0..count).into_par_iter().map(one).collect();
    let limit = |statistic: fn(&FitStatistics) -> f32| {
        FIT_MARGIN * quantile(results.iter().map(|result| statistic(&result.0)), FIT_QUANTILE)
    };
    let ploidy = |share| f64::from(quantile(results.iter().map(|result| result.1), share));
    let [odds, fraction] =
        [0, 1].map(|at| f64::from(quantile(results.iter().map(|result| result.2[at] as f32), 1.0 - FALSE_CALLS)));
    // Under even odds the median fraction would be 0. Capture is simulated less surely, so its whole interval must be
    // above 0.
    let least_odds = if simulator.is_of_capture() { (0.975f64 / 0.025).ln() } else { 0.0 };
    Calibration {
        call_log_odds: if with_blanks { odds.max(least_odds) } else { 0.0 },
        call_fraction: if with_blanks { 0.0 } else { fraction },
        prior_ploidy_width: ploidy(0.975) - ploidy(0.025),
        max_noise: limit(|statistics| statistics.noise),
        max_background: limit(|statistics| statistics.background),
        max_spike_share: limit(|statistics| statistics.spike_share),
        max_piece_share: limit(|statistics| statistics.piece_share),
    }
}
