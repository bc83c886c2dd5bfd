//! A Gaussian mixture with diagonal covariances, on principal component scores.

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::numeric::{Matrix, multiply};
use crate::random::{Rng, normal, stream, weighted};

const MAX_CLUSTERS: usize = 10;
const RESTARTS: u64 = 4;
const ROUNDS: usize = 30;
/// Scores have variance 1. The floor stops a cluster from collapsing onto one control.
const MIN_VARIANCE: f32 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mixture(pub Vec<Cluster>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Cluster {
    pub weight: f32,
    /// The mean and SD of each score.
    pub axes: Vec<(f32, f32)>,
}

impl Mixture {
    /// Expectation-maximisation with more and more clusters, until BIC stops improving.
    pub fn fit(points: &[Vec<f32>]) -> Mixture {
        let best_of = |size: usize| {
            let penalty = (size * (2 * points[0].len() + 1)) as f32 * (points.len() as f32).ln();
            let fits = (0..RESTARTS).map(|restart| Self::climb(points, size, &mut stream(restart, 0)));
            let scored = fits.map(|(mixture, log_likelihood)| (mixture, penalty - 2.0 * log_likelihood));
            scored.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a restart")
        };
        let mut best = best_of(1);
        for larger in (2..=MAX_CLUSTERS.min(points.len() / 3)).map(best_of) {
            if larger.1 >= best.1 {
                break;
            }
            best = larger;
        }
        best.0
    }

    fn climb(points: &[Vec<f32>], size: usize, rng: &mut Rng) -> (Mixture, f32) {
        let around = |point: &Vec<f32>| Cluster {
            weight: 1.0 / size as f32,
            axes: point.iter().map(|&score| (score, 1.0)).collect(),
        };
        let mut mixture = Mixture(points.sample(rng, size).map(around).collect());
        // The E and M steps are both linear in a point's scores, their squares and 1, so each is one matrix product.
        let (axes, mut log_likelihood) = (points[0].len(), 0.0);
        let terms = |point: &Vec<f32>| {
            [&point[..], &point.iter().map(|score| score * score).collect::<Vec<_>>(), &[1.0]].concat()
        };
        let terms: Vec<f32> = points.iter().flat_map(terms).collect();
        let terms = Matrix::new(&terms, 2 * axes + 1);
        let (mut shares, mut sums) = (vec![0.0; points.len() * size], vec![0.0; size * (2 * axes + 1)]);
        for _ in 0..ROUNDS {
            let weights: Vec<f32> = mixture.0.iter().flat_map(Cluster::log_density_weights).collect();
            multiply(&mut shares, 0.0, 1.0, terms, Matrix::new(&weights, 2 * axes + 1).transposed());
            log_likelihood = shares.chunks_exact_mut(size).map(softmax).sum();
            multiply(&mut sums, 0.0, 1.0, Matrix::new(&shares, size).transposed(), terms);
            for (cluster, sums) in mixture.0.iter_mut().zip(sums.chunks_exact(2 * axes + 1)) {
                let members = sums[2 * axes].max(1e-6);
                cluster.weight = members / points.len() as f32;
                for (axis, (mean, sd)) in cluster.axes.iter_mut().enumerate() {
                    *mean = sums[axis] / members;
                    *sd = (sums[axes + axis] / members - *mean * *mean).max(MIN_VARIANCE).sqrt();
                }
            }
        }
        (mixture, log_likelihood)
    }

    /// Scores from one cluster, with its SDs times `stretch`.
    pub fn draw(&self, stretch: f32, rng: &mut Rng) -> Vec<f32> {
        let cluster = weighted(rng, &self.0, |cluster| cluster.weight);
        cluster.axes.iter().map(|(mean, sd)| mean + stretch * sd * normal(rng)).collect()
    }
}

impl Cluster {
    /// The weights on a point's scores, their squares and 1 that give its log density, up to a constant.
    fn log_density_weights(&self) -> impl Iterator<Item = f32> {
        let offset: f32 = self.axes.iter().map(|(mean, sd)| 0.5 * (mean / sd).powi(2) + sd.ln()).sum();
        let linear = self.axes.iter().map(|(mean, sd)| mean / (sd * sd));
        linear.chain(self.axes.iter().map(|(_, sd)| -0.5 / (sd * sd))).chain([self.weight.ln() - offset])
    }
}

/// Turns log densities into shares, and gives the log of their total.
fn softmax(logs: &mut [f32]) -> f32 {
    let top = logs.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    // The floor keeps the shares out of the slow subnormal range.
    logs.iter_mut().for_each(|log| *log = (*log - top).max(-50.0).exp());
    let total: f32 = logs.iter().sum();
    logs.iter_mut().for_each(|share| *share /= total);
    top + total.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_groups_of_controls_give_two_clusters() {
        let rng = &mut stream(2, 0);
        let point = |index: usize| vec![if index < 20 { -2.0 } else { 1.0 } + 0.4 * normal(rng), normal(rng)];
        let mut clusters = Mixture::fit(&(0..60).map(point).collect::<Vec<_>>()).0;
        clusters.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        assert_eq!(clusters.len(), 2);
        assert!((clusters[0].weight - 1.0 / 3.0).abs() < 0.02 && (clusters[0].axes[0].0 + 2.0).abs() < 0.3);
    }
}
