//! Robust summaries.

use multiversion::multiversion;

use super::sum_by;

/// Turns a median absolute deviation into a normal distribution's SD.
pub const MAD_TO_SD: f32 = 1.4826;

/// The arithmetic mean in double precision, or NaN if there are no values.
pub fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The values that are not NaN.
pub fn known(values: &[f32]) -> Vec<f32> {
    // Branch-free, since the NaNs fall too irregularly for branch prediction.
    let (mut kept, mut count) = (vec![0.0; values.len()], 0);
    for &value in values {
        kept[count] = value;
        count += usize::from(!value.is_nan());
    }
    kept.truncate(count);
    kept
}

/// The linearly interpolated quantile of the values that are not NaN, or NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut known: Vec<f32> = values.into_iter().filter(|value| !value.is_nan()).collect();
    let Some(last) = known.len().checked_sub(1) else { return f32::NAN };
    let rank = share.clamp(0.0, 1.0) * last as f32;
    let (_, &mut below, higher) = known.select_nth_unstable_by(rank as usize, f32::total_cmp);
    match higher.iter().copied().reduce(f32::min) {
        Some(above) if rank.fract() > 0.0 => below + (above - below) * rank.fract(),
        _ => below,
    }
}

/// The median of the values that are not NaN, or NaN if there are none.
pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    quantile(values, 0.5)
}

/// The least value with half of the weight at or below it, or NaN if there are none. Pairs are of value and weight.
pub fn weighted_median(pairs: impl IntoIterator<Item = (f32, f32)>) -> f32 {
    let mut pairs: Vec<(f32, f32)> = pairs.into_iter().collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = pairs.iter().map(|pair| pair.1).sum::<f32>() / 2.0;
    let reached = pairs.iter().find(|pair| {
        left -= pair.1;
        left <= 0.0
    });
    reached.map_or(f32::NAN, |pair| pair.0)
}

/// The median absolute deviation of the values that are not NaN, scaled to a normal SD.
pub fn mad(values: &[f32]) -> f32 {
    let centre = median(values.iter().copied());
    MAD_TO_SD * median(values.iter().map(|value| (value - centre).abs()))
}

/// The SD of zero-mean normal values among outliers, by Huber's proposal 2 at 2 SDs.
/// It wastes less of the data than a MAD, and needs no sorting.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn robust_rms(values: &[f32]) -> f32 {
    /// The mean of min(z², 4) for a standard normal z.
    const CLIPPED_VARIANCE: f32 = 0.9205;
    let count = values.len().max(1) as f32;
    let mut sd = 1.2533 * sum_by(values, f32::abs) / count;
    for _ in 0..4 {
        let cap = 4.0 * sd * sd;
        let clipped = sum_by(values, |value| if value * value < cap { value * value } else { cap });
        sd = (clipped / (count * CLIPPED_VARIANCE)).sqrt();
    }
    sd
}

/// The SD of white noise on a piecewise constant signal, from the differences of neighbours.
pub fn neighbour_noise(values: &[f32]) -> f32 {
    let differences: Vec<f32> = values.iter().zip(values.get(1..).unwrap_or_default()).map(|(a, b)| b - a).collect();
    robust_rms(&differences) * std::f32::consts::FRAC_1_SQRT_2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{normal, stream};

    #[test]
    fn quantiles_interpolate_and_skip_missing_values() {
        assert_eq!(quantile([4.0, f32::NAN, 1.0, 2.0, 3.0], 0.5), 2.5);
        assert_eq!(quantile([4.0, 1.0], 1.0), 4.0);
        assert!(median([]).is_nan());
    }

    #[test]
    fn noise_ignores_steps() {
        let rng = &mut stream(1, 0);
        let values: Vec<f32> = (0..5000).map(|bin| (bin / 250 % 2) as f32 + 0.02 * normal(rng)).collect();
        assert!((neighbour_noise(&values) - 0.02).abs() < 0.001);
    }
}
