//! Where known truths fall in their posteriors, which shows whether those are calibrated.

use serde::Serialize;
use statrs::function::erf::erfc;

use super::Posterior;
use crate::network::Spline;
use crate::numeric::average;

/// Coverage is measured at 5%, 10% and so on to 95%, and ranks are counted in as many cells.
const STEPS: usize = 20;

/// Where one truth falls in its posterior.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The posterior probability below the truth. Calibrated ranks are uniform.
    pub rank: f64,
    /// The posterior mean less the truth, in posterior SDs. Calibrated ones have mean 0 and SD 1.
    pub z: f64,
    /// The posterior SD.
    pub sd: f64,
}

impl Placement {
    fn new(truth: f64, rank: f64, [mean, square]: [f64; 2]) -> Placement {
        let sd = (square - mean * mean).max(1e-12).sqrt();
        Placement { rank, z: (mean - truth) / sd, sd }
    }
}

impl Posterior {
    /// Places a true fraction. A blank ties with the whole point mass, and `tie`, uniform on 0 to 1, breaks that.
    pub(crate) fn place_fraction(&self, truth: f64, tie: f64) -> Placement {
        let tumor = self.tumor_probability();
        let rank = if truth > 0.0 { self.fraction_cdf(truth) } else { tie * (1.0 - tumor) };
        Placement::new(truth, rank, moments([&self.0.fraction], Spline::quantile).map(|moment| tumor * moment))
    }

    /// Places a true fraction above 0, supposing that there is a tumour.
    pub(crate) fn place_positive_fraction(&self, truth: f64) -> Placement {
        Placement::new(truth, self.0.fraction.cdf(truth), moments([&self.0.fraction], Spline::quantile))
    }

    /// Places the true ploidy of a sample that holds a tumour.
    pub(crate) fn place_ploidy(&self, truth: f64) -> Placement {
        Placement::new(truth, self.ploidy_cdf(truth), moments(&self.0.ploidy, Spline::quantile))
    }
}

/// The mean and mean square of an even mixture of `parts`. Integrating over normal scores reaches into the tails.
fn moments<P: Copy>(parts: impl IntoIterator<Item = P>, quantile: impl Fn(P, f64) -> f64) -> [f64; 2] {
    let nodes: [_; 33] = std::array::from_fn(|node| {
        let score = node as f64 / 4.0 - 4.0;
        (erfc(-score / std::f64::consts::SQRT_2) / 2.0, (-score * score / 2.0).exp())
    });
    let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for part in parts {
        for (share, weight) in nodes {
            let value = quantile(part, share);
            (total, sum, squares) = (total + weight, sum + weight * value, squares + weight * value * value);
        }
    }
    [sum / total, squares / total]
}

/// The calibration of many posteriors of one quantity. With none, its numbers are NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostics {
    /// Pairs of a central interval's nominal level and the share of truths inside it.
    pub coverage_curve: Vec<[f64; 2]>,
    /// The mean absolute gap between the two.
    pub coverage_error: f64,
    /// The mean z-score.
    pub z_mean: f64,
    /// The z-scores' SD.
    pub z_sd: f64,
    /// The mean posterior SD.
    pub posterior_sd: f64,
    /// The number of ranks in each twentieth of 0 to 1.
    pub rank_histogram: [usize; STEPS],
}

impl Diagnostics {
    /// Sums up `placements`.
    pub(crate) fn of(placements: &[Placement]) -> Diagnostics {
        let mean = |of: &dyn Fn(&Placement) -> f64| average(placements.iter().map(of));
        let covered = |level: f64| [level, mean(&|one| f64::from((one.rank - 0.5).abs() <= level / 2.0))];
        let coverage_curve: Vec<_> = (1..STEPS).map(|step| covered(step as f64 / STEPS as f64)).collect();
        let gaps = coverage_curve.iter().map(|[level, share]| (share - level).abs());
        let mut rank_histogram = [0; STEPS];
        placements.iter().for_each(|one| rank_histogram[((one.rank * STEPS as f64) as usize).min(STEPS - 1)] += 1);
        let z_mean = mean(&|one| one.z);
        Diagnostics {
            coverage_error: average(gaps),
            z_sd: mean(&|one| (one.z - z_mean).powi(2)).sqrt(),
            posterior_sd: mean(&|one| one.sd),
            coverage_curve,
            z_mean,
            rank_histogram,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::estimate::Estimator;
    use crate::network::Model;
    use crate::random::stream;
    use crate::simulate::Case;
    use crate::train::Recipe;

    #[test]
    fn moments_of_a_mixture_of_exponentials_are_exact() {
        let [mean, square] = moments([1.0, 3.0], |scale: f64, share| -scale * (1.0 - share).ln());
        assert!((mean - 2.0).abs() < 0.002 && (square - 10.0).abs() < 0.03, "{mean} {square}");
    }

    #[test]
    fn truths_drawn_from_a_posterior_are_calibrated_and_others_are_not() {
        let mut recipe = Recipe::default();
        recipe.tumors.histories = 10;
        let (world, rng) = (recipe.world().unwrap(), &mut stream(1, 0));
        // A shallow blank leaves a large point mass, and a large remainder.
        let case = Case { fraction: 0.0, reads: 1e5, ..world.simulator.draw_case(&world.tumors.test, rng) };
        let profile = world.simulator.profile(&case, rng);
        let posterior = Estimator::new(Model::shipped()).estimate_profile(String::new(), profile).posterior;
        assert!((0.05..0.98).contains(&posterior.tumor_probability()));
        let draws = posterior.draws(10_000, 1);
        let mut diagnose = |place: &dyn Fn((f64, f64), f64) -> Placement| {
            Diagnostics::of(&draws.iter().map(|&draw| place(draw, rng.random())).collect::<Vec<_>>())
        };
        let fraction = diagnose(&|(fraction, _), tie| posterior.place_fraction(fraction, tie));
        for found in [fraction, diagnose(&|(_, ploidy), _| posterior.place_ploidy(ploidy))] {
            assert!(found.coverage_error < 0.01 && found.z_mean.abs() < 0.05, "{found:?}");
            // Loose, as the few draws in a heavy tail carry much of the variance.
            assert!((found.z_sd - 1.0).abs() < 0.2, "{found:?}");
            assert!(found.rank_histogram.iter().all(|count| (400..600).contains(count)), "{found:?}");
        }
        let shifted = diagnose(&|(_, ploidy), _| posterior.place_ploidy(ploidy + 2.0));
        assert!(shifted.coverage_error > 0.2 && shifted.z_mean < -1.0, "{shifted:?}");
    }
}
