//! Telling samples from blanks: the ROC curve, and the limits of CLSI EP17-A2 at 5% error rates.

use super::{Sorted, squares};
use crate::numeric::average;

/// How often a positive outscores a blank, with ties as halves: the area under [`roc`].
pub fn auc(positives: &Sorted, blanks: &Sorted) -> f64 {
    average(positives.0.iter().map(|&score| blanks.below(score) / blanks.0.len() as f64))
}

/// The corners of the ROC curve, as false and true positive rates, from 0 to 1.
pub fn roc(positives: &Sorted, blanks: &Sorted) -> Vec<[f64; 2]> {
    // The curve turns only at a blank's score: take the rates just above it, and just below.
    let thresholds = blanks.0.iter().rev().flat_map(|&score| [score, score.next_down()]);
    let rates = |threshold| [blanks, positives].map(|scores| 1.0 - scores.share_up_to(threshold));
    let distinct = Sorted::from_iter(thresholds);
    let mut curve = vec![[0.0; 2]];
    curve.extend(distinct.0.into_iter().rev().map(rates));
    curve.push([1.0; 2]);
    curve.dedup();
    curve
}

/// The value at rank 0.5 + 0.95 B among B blanks. With ten or fewer, that is the highest.
pub fn limit_of_blank(blanks: &Sorted) -> f64 {
    blanks.at_rank(0.5 + 0.95 * blanks.0.len() as f64)
}

/// The limit of blank plus about 1.645 pooled SDs of the results of the `low` samples.
pub fn limit_of_detection(limit_of_blank: f64, low: &[Vec<f64>]) -> f64 {
    if low.iter().any(|results| results.len() < 2) {
        return f64::NAN;
    }
    let freedom = low.iter().map(|results| results.len() - 1).sum::<usize>() as f64;
    let pooled_sd = (low.iter().map(|results| squares(results)).sum::<f64>() / freedom).sqrt();
    limit_of_blank + 1.645 / (1.0 - 1.0 / (4.0 * freedom)) * pooled_sd
}
