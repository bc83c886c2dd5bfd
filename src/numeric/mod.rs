//! Shared arithmetic: vector and matrix kernels, robust statistics, and the percent format.

mod format;
mod matrix;
mod stats;
mod vector;

pub use format::percent;
pub use matrix::{Matrix, multiply, multiply_gram};
pub use stats::{MAD_TO_SD, average, known, mad, median, neighbour_noise, quantile, robust_rms, weighted_median};
pub use vector::{add_combination, add_scaled, dot, exp2, gather, log2, mean, sin_cos_turns, soft_log, sum_by};
