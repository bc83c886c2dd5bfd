//! Two measurements of the same samples.

use serde::Serialize;
use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc;

use super::{Sorted, sd, squares};
use crate::numeric::average;

/// Up to this many pairs, the signed-rank test counts every pattern of signs.
const MOST_EXACT: usize = 50;

/// Pearson's correlation.
pub fn pearson(x: &[f64], y: &[f64]) -> f64 {
    // Rounding in the mean would give a constant column a spread.
    if [x, y].iter().any(|values| values.iter().all(|&value| value == values[0])) {
        return f64::NAN;
    }
    let [x_mean, y_mean] = [x, y].map(|values| average(values.iter().copied()));
    let products: f64 = x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum();
    (products / (squares(x) * squares(y)).sqrt()).clamp(-1.0, 1.0)
}

/// Spearman's correlation, with ties at their mean rank.
pub fn spearman(x: &[f64], y: &[f64]) -> f64 {
    pearson(&ranks(x), &ranks(y))
}

/// The two-sided P value of a correlation `r` among `count` pairs, by Student's t.
pub fn correlation_p(r: f64, count: usize) -> f64 {
    checked_beta_reg(count as f64 / 2.0 - 1.0, 0.5, 1.0 - r * r).unwrap_or(f64::NAN)
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let sorted = Sorted::from_iter(values.iter().copied());
    values.iter().map(|&value| sorted.below(value) + 0.5).collect()
}

/// The mean difference, and the limits that hold 95% of normal differences.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BlandAltman {
    /// The mean difference.
    pub bias: f64,
    /// The bias, less and plus 1.96 SDs.
    pub limits: [f64; 2],
}

impl BlandAltman {
    /// From one method's values less the other's.
    pub fn of(differences: &[f64]) -> BlandAltman {
        let (bias, reach) = (average(differences.iter().copied()), 1.96 * sd(differences));
        BlandAltman { bias, limits: [bias - reach, bias + reach] }
    }
}

/// The result of Wilcoxon's signed-rank test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SignedRank {
    /// The smaller of the rank sums of the positive and the negative differences.
    pub statistic: f64,
    /// The two-sided P value.
    pub p: f64,
}

/// Tests whether `differences` are symmetric about 0, leaving out those that are 0.
/// It is exact for up to 50, ties included, and beyond that normal with no continuity correction.
pub fn signed_rank(differences: &[f64]) -> SignedRank {
    let nonzero: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    let ranks = ranks(&nonzero.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let total: f64 = ranks.iter().sum();
    let positive: f64 = ranks.iter().zip(&nonzero).map(|(&rank, &value)| if value > 0.0 { rank } else { 0.0 }).sum();
    let statistic = positive.min(total - positive);
    let p = if ranks.len() <= MOST_EXACT {
        2.0 * chance_of_sum_up_to(&ranks, statistic)
    } else {
        let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
        erfc((total / 2.0 - statistic) / (2.0 * variance).sqrt())
    };
    SignedRank { statistic, p: p.min(1.0) }
}

/// The chance that `ranks`, each taken on the toss of a coin, sum to `limit` or less.
fn chance_of_sum_up_to(ranks: &[f64], limit: f64) -> f64 {
    // Tied ranks can end in a half, so all are doubled to make them whole numbers.
    let mut chances = vec![0.0; (2.0 * limit) as usize + 1];
    chances[0] = 1.0;
    for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    chances.iter().sum()
}
