//! Sums and elementary functions written so that the compiler vectorises them.
//!
//! The standard library's call into libm a value at a time, which would cost more than the network.

use std::f32::consts::{LN_2, LOG2_E, TAU};

use multiversion::multiversion;

const LANES: usize = 16;

/// The sum of `term` over `values`.
#[inline(always)]
pub fn sum_by(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let tail: f32 = rest.iter().map(|&value| term(value)).sum();
    if chunks.is_empty() {
        return tail;
    }
    let mut lanes = [0.0; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane += term(value);
        }
    }
    fold_lanes(lanes) + tail
}

/// Pairwise, since a running sum would wait on each addition.
#[inline(always)]
fn fold_lanes(lanes: [f32; LANES]) -> f32 {
    let quarter: [f32; 4] = std::array::from_fn(|at| (lanes[at] + lanes[at + 8]) + (lanes[at + 4] + lanes[at + 12]));
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

/// The mean of `values`, or 0 if there are none.
#[inline]
pub fn mean(values: &[f32]) -> f32 {
    sum_by(values, |value| value) / values.len().max(1) as f32
}

/// The values at `indices`.
pub fn gather(values: &[f32], indices: &[usize]) -> Vec<f32> {
    indices.iter().map(|&index| values[index]).collect()
}

/// The inner product, over the length of the shorter slice.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let length = left.len().min(right.len());
    let (left, right) = (left[..length].as_chunks::<LANES>(), right[..length].as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in left.0.iter().zip(right.0) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    fold_lanes(lanes) + left.1.iter().zip(right.1).map(|(a, b)| a * b).sum::<f32>()
}

/// Adds `scale * values` to `total`, over the length of the shorter slice.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn add_scaled(total: &mut [f32], scale: f32, values: &[f32]) {
    for (sum, value) in total.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

/// [`add_scaled`] of each term, none of which may be shorter than `total`. Four at a time saves passes over it.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn add_combination(total: &mut [f32], terms: &[(f32, &[f32])]) {
    let (fours, rest) = terms.as_chunks::<4>();
    for four in fours {
        let [a, b, c, d] = four.map(|(scale, values)| (scale, &values[..total.len()]));
        for (at, sum) in total.iter_mut().enumerate() {
            *sum = *sum + a.0 * a.1[at] + b.0 * b.1[at] + c.0 * c.1[at] + d.0 * d.1[at];
        }
    }
    rest.iter().for_each(|&(scale, values)| add_scaled(total, scale, values));
}

/// Adding this rounds a small float to a whole number, which is then in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// 2 to the power `x`, to a few parts in a million, for `x` within 120 of 0. NaN stays NaN.
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let x = x.clamp(-120.0, 120.0);
    let shifted = x + ROUNDER;
    let t = (x - (shifted - ROUNDER)) * LN_2;
    let series = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// The base-2 logarithm of a positive, finite `x`, to about 1e-6.
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32).wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((x.to_bits() as i32).wrapping_sub(exponent << 23) as u32);
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let square = t * t;
    exponent as f32 + 2.0 * LOG2_E * t * (1.0 + square * (1.0 / 3.0 + square * (0.2 + square / 7.0)))
}

/// The inverse hyperbolic sine: linear near 0, logarithmic far from it.
#[inline(always)]
pub fn soft_log(x: f32) -> f32 {
    (log2(x.abs() + (x * x + 1.0).sqrt()) * LN_2).copysign(x)
}

/// The sine and cosine of `turns` whole circles, to about 1e-3.
#[inline(always)]
pub fn sin_cos_turns(turns: f32) -> (f32, f32) {
    let half_angle = (turns - ((turns + ROUNDER) - ROUNDER)) * (TAU / 2.0);
    let square = half_angle * half_angle;
    let sin = half_angle * (1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5040.0))));
    let cos = 1.0 - square * (0.5 - square * (1.0 / 24.0 - square * (1.0 / 720.0 - square * (1.0 / 40320.0))));
    (2.0 * sin * cos, cos * cos - sin * sin)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole numbers, whose sums are exact in any order.
    fn numbers(count: usize, seed: usize) -> Vec<f32> {
        (seed..seed + count).map(|index| (index * index % 23) as f32 - 11.0).collect()
    }

    #[test]
    fn sums_match_plain_loops_at_every_length() {
        // The compiler unrolls up to four registers at a time.
        for length in 0..=9 * LANES {
            let (short, long) = (numbers(length, 1), numbers(length + 3, 2));
            assert_eq!(sum_by(&short, f32::abs), short.iter().map(|value| value.abs()).sum::<f32>());
            let product: f32 = (0..length).map(|at| short[at] * long[at]).sum();
            assert_eq!([dot(&short, &long), dot(&long, &short)], [product; 2], "{length}");

            let rows: Vec<_> = (0..9).map(|row| numbers(length + row, row)).collect();
            let terms: Vec<(f32, &[f32])> = rows.iter().zip(1..).map(|(row, scale)| (scale as f32, &row[..])).collect();
            for terms in (0..=terms.len()).map(|count| &terms[..count]) {
                let [mut together, mut singly] = [short.clone(), short.clone()];
                add_combination(&mut together, terms);
                terms.iter().for_each(|&(scale, row)| add_scaled(&mut singly, scale, row));
                let sum = |at: usize| terms.iter().fold(short[at], |sum, (scale, row)| sum + scale * row[at]);
                let expected: Vec<f32> = (0..length).map(sum).collect();
                assert_eq!([&together, &singly], [&expected; 2], "{} terms", terms.len());
            }
        }
    }

    #[test]
    fn functions_match_the_standard_library() {
        for step in -2000..2000 {
            let x = step as f32 * 0.0103;
            assert!((exp2(x) / x.exp2() - 1.0).abs() < 5e-6, "exp2({x})");
            assert!((log2(x.exp2()) - x).abs() < 5e-6, "log2 at {x}");
            assert!((soft_log(x) - x.asinh()).abs() < 5e-6, "asinh({x})");
            let ((sin, cos), exact) = (sin_cos_turns(x), (x * TAU).sin_cos());
            assert!((sin - exact.0).abs() < 1e-3 && (cos - exact.1).abs() < 1e-3, "{x} turns");
        }
        assert!(exp2(f32::NAN).is_nan());
    }
}
