//! Exact summaries of the joint posterior: a point mass at no tumour, plus the flow.

use rand::RngExt;
use serde::Serialize;

use crate::network::{Features, Network, Prediction, Spline};
use crate::random::stream;

/// The equally likely slices of the fraction over which the ploidy is averaged.
const SLICES: usize = 40;

/// A posterior median with its central 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The median.
    pub median: f64,
    /// The 2.5% quantile.
    pub low: f64,
    /// The 97.5% quantile.
    pub high: f64,
}

impl Interval {
    /// From a distribution's quantile function.
    pub(crate) fn from_quantiles(quantile: impl Fn(f64) -> f64) -> Interval {
        Interval { median: quantile(0.5), low: quantile(0.025), high: quantile(0.975) }
    }

    /// Whether `value` lies inside, ends included.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// Probabilities of the cells of a grid over fraction and ploidy, given that there is a tumour.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JointGrid {
    /// The cells' bounds in fraction.
    pub fraction_edges: Vec<f64>,
    /// The cells' bounds in ploidy.
    pub ploidy_edges: Vec<f64>,
    /// A row per fraction cell, with a value per ploidy cell.
    pub mass: Vec<Vec<f64>>,
}

/// The posterior of tumour fraction and ploidy. Statements about ploidy suppose that there is a tumour.
#[derive(Clone, Debug)]
pub struct Posterior(pub(super) Prediction);

impl Posterior {
    /// The network's posterior for one sample.
    #[doc(hidden)]
    pub fn of(network: &Network, features: &Features) -> Posterior {
        Posterior(network.predict(features, SLICES))
    }

    /// The log odds that the fraction is above 0, which the call rests on.
    pub fn log_odds(&self) -> f64 {
        self.0.log_odds
    }

    /// The probability that the fraction is above 0, under the recipe's prior.
    pub fn tumor_probability(&self) -> f64 {
        self.0.tumor_probability()
    }

    /// The fraction's median and 95% interval. A median in the valley between two peaks fits neither, so it gives way
    /// to the nearest quantile that lies on one.
    pub fn fraction(&self) -> Interval {
        /// A valley's quantiles lie this many times further apart than a peak's.
        const VALLEY: f64 = 6.0;
        let whole = Interval::from_quantiles(|share| self.fraction_quantile(share));
        let gap = |share: f64| (self.fraction_quantile(share + 0.01) / self.fraction_quantile(share - 0.01)).ln();
        // The nearest to the median first.
        let shares = [0.5, 0.47, 0.53, 0.44, 0.56, 0.4, 0.6, 0.3, 0.7];
        let peaks = gap(0.3).max(gap(0.7));
        let on_peak = shares.into_iter().find(|&share| gap(share) < VALLEY * peaks).filter(|_| whole.low > 0.0);
        Interval { median: on_peak.map_or(whole.median, |share| self.fraction_quantile(share)), ..whole }
    }

    /// The ploidy's median and 95% interval, if the fraction is `fraction`.
    pub fn ploidy_at(&self, fraction: f64) -> Interval {
        Interval::from_quantiles(|share| self.slice_at(fraction).quantile(share))
    }

    /// The fraction's median and 95% interval, if there is a tumour and its ploidy is `ploidy`.
    pub fn fraction_at(&self, ploidy: f64) -> Interval {
        Interval::from_quantiles(|share| self.fraction_quantile_at(ploidy, share))
    }

    pub(super) fn fraction_quantile_at(&self, ploidy: f64, share: f64) -> f64 {
        // A given ploidy is taken as exact to 5%. If no slice fits it, the small constant weighs them all alike.
        let weight = |slice: &Spline| slice.cdf(1.05 * ploidy) - slice.cdf(0.95 * ploidy) + 1e-9;
        let weights: Vec<f64> = self.0.ploidy.iter().map(weight).collect();
        let (mut left, mut slices) = (share * weights.iter().sum::<f64>(), 0.0);
        for weight in weights {
            slices += (left / weight).clamp(0.0, 1.0);
            left -= weight;
        }
        self.0.fraction.quantile((slices / SLICES as f64).clamp(0.001, 0.999))
    }

    /// The ploidy's distribution at the fraction nearest to `fraction` that has one.
    pub(super) fn slice_at(&self, fraction: f64) -> &Spline {
        &self.0.ploidy[((self.0.fraction.cdf(fraction.min(0.9999)) * SLICES as f64) as usize).min(SLICES - 1)]
    }

    /// The ploidy's median and 95% interval.
    pub fn ploidy(&self) -> Interval {
        Interval::from_quantiles(|share| self.ploidy_quantile(share))
    }

    /// The fraction with probability `share` at or below it. It is 0 inside the point mass.
    pub fn fraction_quantile(&self, share: f64) -> f64 {
        let (tumor, blank) = (self.tumor_probability(), 1.0 - self.tumor_probability());
        if share <= blank { 0.0 } else { self.0.fraction.quantile((share - blank) / tumor) }
    }

    /// The probability of `fraction` or less, the point mass included.
    pub fn fraction_cdf(&self, fraction: f64) -> f64 {
        1.0 - self.tumor_probability() * (1.0 - self.0.fraction.cdf(fraction))
    }

    /// The probability of `ploidy` or less.
    pub fn ploidy_cdf(&self, ploidy: f64) -> f64 {
        self.0.ploidy.iter().map(|slice| slice.cdf(ploidy)).sum::<f64>() / SLICES as f64
    }

    /// The ploidy with probability `share` below it, to about five figures.
    pub fn ploidy_quantile(&self, share: f64) -> f64 {
        // The mixture's quantile lies between its slices'.
        let each = self.0.ploidy.iter().map(|slice| slice.quantile(share));
        let (mut low, mut high) = each.fold((f64::MAX, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        for _ in 0..40 {
            if high - low < 1e-4 {
                break;
            }
            let middle = (low + high) / 2.0;
            *(if self.ploidy_cdf(middle) < share { &mut low } else { &mut high }) = middle;
        }
        (low + high) / 2.0
    }

    /// The joint posterior on `cells` by `cells` cells that hold nearly all of it.
    pub fn grid(&self, cells: usize) -> JointGrid {
        let edges = |low: f64, high: f64| {
            (0..=cells).map(|edge| low + (high - low) * edge as f64 / cells as f64).collect::<Vec<_>>()
        };
        let fraction_edges = edges(self.0.fraction.quantile(0.001), self.0.fraction.quantile(0.995));
        let ploidy_edges = edges(self.ploidy_quantile(0.001).min(1.5), self.ploidy_quantile(0.997).max(4.5));
        let cell_masses = |slice: &Spline| {
            let below: Vec<f64> = ploidy_edges.iter().map(|&edge| slice.cdf(edge)).collect();
            below.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
        };
        let slices: Vec<_> = self.0.ploidy.iter().map(cell_masses).collect();
        let row = |pair: &[f64]| {
            let [from, to] = [pair[0], pair[1]].map(|edge| self.0.fraction.cdf(edge) * SLICES as f64);
            let mut row = vec![0.0; cells];
            for (index, slice) in slices.iter().enumerate() {
                let overlap = (to.min(index as f64 + 1.0) - from.max(index as f64)).max(0.0) / SLICES as f64;
                row.iter_mut().zip(slice).for_each(|(cell, mass)| *cell += overlap * mass);
            }
            row
        };
        JointGrid { mass: fraction_edges.windows(2).map(row).collect(), fraction_edges, ploidy_edges }
    }

    /// `count` seeded draws of fraction and ploidy.
    pub fn draws(&self, count: usize, seed: u64) -> Vec<(f64, f64)> {
        let rng = &mut stream(seed, 0);
        let draw = |_| {
            let (present, share) = (rng.random::<f64>() < self.tumor_probability(), rng.random::<f64>());
            let ploidy = self.0.ploidy[(share * SLICES as f64) as usize].quantile(rng.random());
            (if present { self.0.fraction.quantile(share) } else { 0.0 }, ploidy)
        };
        (0..count).map(draw).collect()
    }
}
