//! A Gaussian mixture with diagonal covariances, on principal component scores.

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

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
        let mut log_likelihood = 0.0;
        for _ in 0..ROUNDS {
            let (shares, terms): (Vec<_>, Vec<f32>) = points.iter().map(|point| mixture.memberships(point)).unzip();
            log_likelihood = terms.iter().sum();
            for (index, cluster) in mixture.0.iter_mut().enumerate() {
                let members = shares.iter().map(|share| share[index]).sum::<f32>().max(1e-6);
                cluster.weight = members / points.len() as f32;
                for (axis, (mean, sd)) in cluster.axes.iter_mut().enumerate() {
                    let scores =
                        || points.iter().zip(&shares).map(|(point, share)| (point[axis], share[index] / members));
                    *mean = scores().map(|(score, weight)| weight * score).sum();
                    *sd = scores()
                        .map(|(score, weight)| weight * (score - *mean).powi(2))
                        .sum::<f32>()
                        .max(MIN_VARIANCE)
                        .sqrt();
                }
            }
        }
        (mixture, log_likelihood)
    }

    /// The point's share in each cluster, and its log density up to a constant.
    fn memberships(&self, point: &[f32]) -> (Vec<f32>, f32) {
        let log_density = |cluster: &Cluster| {
            let terms =
                cluster.axes.iter().zip(point).map(|((mean, sd), score)| 0.5 * ((score - mean) / sd).powi(2) + sd.ln());
            cluster.weight.ln() - terms.sum::<f32>()
        };
        let logs: Vec<f32> = self.0.iter().map(log_density).collect();
        let top = logs.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let total = top + logs.iter().map(|log| (log - top).exp()).sum::<f32>().ln();
        (logs.iter().map(|log| (log - total).exp()).collect(), total)
    }

    /// Scores from one cluster, with its SDs times `stretch`.
    pub fn draw(&self, stretch: f32, rng: &mut Rng) -> Vec<f32> {
        let cluster = weighted(rng, &self.0, |cluster| cluster.weight);
        cluster.axes.iter().map(|(mean, sd)| mean + stretch * sd * normal(rng)).collect()
    }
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
