//! Splits a profile into runs of constant level.

use std::ops::Range;

use memchr::memchr_iter;
use multiversion::multiversion;

use crate::genome::{Chrom, Grid};
use crate::numeric::mean;

/// A run of bins of constant ratio.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Its bins, from its first measured one to its last.
    pub bins: Range<usize>,
    /// How many of them are measured.
    pub measured: usize,
    /// Their mean linear ratio.
    pub ratio: f32,
    /// The variance that the bins' noise gives that mean. Drift comes on top.
    pub variance: f32,
}

impl Piece {
    /// The piece of the sorted, measured `bins`, of which there is at least one.
    pub(crate) fn over(bins: impl ExactSizeIterator<Item = usize> + Clone, ratio: f32, weights: &[f32]) -> Piece {
        let (measured, first) = (bins.len(), bins.clone().next().unwrap_or(0));
        let (last, weight) = bins.fold((first, 0.0), |(_, weight), bin| (bin, weight + weights[bin]));
        Piece { bins: first..last + 1, measured, ratio, variance: f32::recip(weight) }
    }
}

/// The runs of the sorted `bins` that lie on one chromosome arm.
pub(super) fn arms(bins: &[usize], grid: Grid) -> Vec<Range<usize>> {
    let before = |end: usize| bins.partition_point(|&bin| bin < end);
    let halves = |chrom| {
        let (range, middle) = (grid.range(chrom), before(grid.long_arm(chrom)));
        [before(range.start)..middle, middle..before(range.end)]
    };
    Chrom::all().flat_map(halves).filter(|arm| !arm.is_empty()).collect()
}

/// The drop in squared z that pays for a breakpoint: white noise then gives a few per genome.
const BREAK_COST: f32 = 11.0;
/// The half-widths, in bins, at which steps are looked for.
const SCALES: [usize; 3] = [2, 8, 32];
/// A step this many SDs high, and higher than its neighbours, is a candidate.
const CANDIDATE_Z: f32 = 2.5;

/// The least-squares partition of each arm, none of them empty, with a cost per breakpoint.
///
/// Only likely breakpoints are tried, which keeps the time linear in the bins. The exact search
/// would cost more than the rest of the estimate.
pub(super) fn partition(values: &[f32], arms: &[Range<usize>], noise: f32) -> Vec<Range<usize>> {
    // Each arm is centred, so the running sum is back at 0 at its end.
    let (mut sums, per_sd) = (vec![0.0; values.len() + 1], noise.recip());
    let mut is_cut = vec![0; sums.len()];
    for arm in arms {
        let (origin, mut total) = (mean(&values[arm.clone()]), 0.0);
        for (sum, value) in sums[arm.start + 1..arm.end].iter_mut().zip(&values[arm.clone()]) {
            total += (value - origin) * per_sd;
            *sum = total;
        }
        for cut in [arm.start, arm.start + best_single_cut(&sums[arm.clone()]), arm.end] {
            is_cut[cut] = 1;
        }
    }
    SCALES.into_iter().for_each(|scale| mark_candidates(&sums, arms, scale, &mut is_cut));
    let (mut runs, mut best) = (Vec::new(), Vec::new());
    for arm in arms {
        let first = runs.len();
        let cuts = memchr_iter(1, &is_cut[arm.start..=arm.end]).map(|cut| arm.start + cut);
        runs.extend(choose(&sums, cuts, &mut best));
        runs[first..].reverse();
    }
    runs
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn mark_candidates(sums: &[f32], arms: &[Range<usize>], scale: usize, is_cut: &mut [u8]) {
    // A step is 0 where either of its sides would leave the arm.
    let mut steps = vec![0.0; sums.len()];
    for arm in arms.iter().filter(|arm| arm.len() >= 2 * scale) {
        let sides = sums[arm.start..].iter().zip(&sums[arm.start + scale..]).zip(&sums[arm.start + 2 * scale..]);
        for (step, ((before, at), after)) in steps[arm.start + scale..=arm.end - scale].iter_mut().zip(sides) {
            *step = (after - 2.0 * at + before).abs();
        }
    }
    let (height, reach) = (CANDIDATE_Z * (2.0 * scale as f32).sqrt(), scale / 2);
    let mut is_peak = vec![0; steps.len()];
    for (is_peak, &[before, step, after]) in is_peak[1..].iter_mut().zip(steps.array_windows()) {
        *is_peak = u8::from((step > height) & (step >= before) & (step >= after));
    }
    for at in memchr_iter(1, &is_peak) {
        let highest = steps[at - reach..=at + reach].iter().fold(true, |so_far, &other| so_far & (other <= steps[at]));
        is_cut[at] |= u8::from(highest);
    }
}

/// The one cut that explains most of an arm. The `sums` are of centred values, so a cut's gain is its squared sum over
/// the two sides' sizes.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn best_single_cut(sums: &[f32]) -> usize {
    // Positive floats are in the order of their bits, whose largest the compiler can find a vector at a time.
    let length = sums.len() as i32;
    let mut gains = vec![0; sums.len()];
    for (cut, (gain, sum)) in (0..length).zip(gains.iter_mut().zip(sums)) {
        *gain = (sum * sum / (cut * (length - cut)).max(1) as f32).to_bits();
    }
    let top = gains.iter().fold(0, |top, &gain| top.max(gain));
    gains.iter().position(|&gain| gain == top).unwrap_or(0)
}

/// A candidate breakpoint, with the best partition of the arm up to it.
struct Path {
    cut: usize,
    gain: f64,
    previous: usize,
}

/// Dynamic programming over `cuts`, which include both ends. Gives the runs last to first.
fn choose(sums: &[f32], cuts: impl Iterator<Item = usize>, best: &mut Vec<Path>) -> impl Iterator<Item = Range<usize>> {
    best.clear();
    for cut in cuts {
        let mut top = (if best.is_empty() { 0.0 } else { f64::NEG_INFINITY }, 0);
        for (previous, path) in best.iter().enumerate() {
            let gain = path.gain + f64::from(sums[cut] - sums[path.cut]).powi(2) / f64::from((cut - path.cut) as i32);
            top = std::hint::select_unpredictable(gain > top.0, (gain, previous), top);
        }
        best.push(Path { cut, gain: top.0 - f64::from(BREAK_COST), previous: top.1 });
    }
    let mut at = best.len() - 1;
    std::iter::from_fn(move || {
        (at > 0).then(|| {
            let end = best[at].cut;
            at = best[at].previous;
            best[at].cut..end
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{normal, stream};

    #[test]
    fn finds_a_short_event_inside_an_arm() {
        let rng = &mut stream(3, 0);
        let level = |bin| if (120..126).contains(&bin) { 1.0 } else { 0.0 };
        let values: Vec<f32> = (0..300).map(|bin| level(bin) + 0.1 * normal(rng)).collect();
        assert_eq!(partition(&values, &[0..1, 1..300], 0.12), [0..1, 1..120, 120..126, 126..300]);
    }
}
