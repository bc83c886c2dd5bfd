//! Splits a profile into stretches of constant level.

use std::ops::Range;

use multiversion::multiversion;

/// A stretch of constant ratio.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Its bins, from its first measured one to its last.
    pub bins: Range<usize>,
    /// How many of them are measured.
    pub measured: usize,
    /// Their mean linear ratio.
    pub ratio: f32,
}

/// The drop in squared z that pays for a breakpoint: white noise then gives a few per genome.
const BREAK_COST: f32 = 11.0;
/// The half-widths, in bins, at which steps are looked for.
const SCALES: [usize; 3] = [2, 8, 32];
/// A step this many SDs high, and higher than its neighbours, is a candidate.
const CANDIDATE_Z: f32 = 2.5;

/// The least-squares partition of each arm, with a cost per breakpoint.
///
/// Searching only among likely breakpoints makes it linear in the bins, where the exact search
/// would cost more than the rest of the estimate.
pub(crate) fn partition(values: &[f32], arms: &[Range<usize>], noise: f32) -> Vec<Range<usize>> {
    let mut stretches = Vec::new();
    let (mut sums, mut cuts, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for arm in arms {
        let (origin, per_sd) = (crate::numeric::mean(&values[arm.clone()]), noise.recip());
        let mut total = 0.0;
        sums.clear();
        sums.push(0.0);
        sums.extend(values[arm.clone()].iter().map(|value| {
            total += (value - origin) * per_sd;
            total
        }));
        cuts.clear();
        cuts.extend([0, arm.len()]);
        for scale in SCALES {
            add_candidates(&sums, scale, &mut steps, &mut cuts);
        }
        cuts.push(best_single_cut(&sums));
        cuts.sort_unstable();
        cuts.dedup();
        let first = stretches.len();
        stretches.extend(choose(&sums, &cuts).map(|stretch| arm.start + stretch.start..arm.start + stretch.end));
        stretches[first..].reverse();
    }
    stretches
}

#[multiversion(targets("x86_64+avx2"))]
fn add_candidates(sums: &[f32], scale: usize, steps: &mut Vec<f32>, cuts: &mut Vec<usize>) {
    if sums.len() <= 2 * scale {
        return;
    }
    steps.clear();
    let sides = sums.iter().zip(&sums[scale..]).zip(&sums[2 * scale..]);
    steps.extend(sides.map(|((before, at), after)| (after - 2.0 * at + before).abs()));
    let (height, reach) = (CANDIDATE_Z * (2.0 * scale as f32).sqrt(), scale / 2);
    for (at, &step) in steps.iter().enumerate() {
        if step > height
            && steps[at.saturating_sub(reach)..steps.len().min(at + reach + 1)].iter().all(|&other| other <= step)
        {
            cuts.push(at + scale);
        }
    }
}

/// The sums are of centred values, so a cut's gain is its squared sum over the two sides' sizes.
fn best_single_cut(sums: &[f32]) -> usize {
    let length = sums.len() - 1;
    let mut best = (0, 0.0);
    for (cut, sum) in sums.iter().enumerate().take(length).skip(1) {
        let sizes = (cut * (length - cut)) as f32;
        if sum * sum > best.1 * sizes {
            best = (cut, sum * sum / sizes);
        }
    }
    best.0
}

/// Dynamic programming over `cuts`, which include both ends. Gives the stretches last to first.
fn choose<'a>(sums: &[f32], cuts: &'a [usize]) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let mut best: Vec<(f64, usize)> = Vec::with_capacity(cuts.len());
    best.push((0.0, 0));
    for &end in &cuts[1..] {
        let mut top = (f64::NEG_INFINITY, 0);
        for (from, (&start, &(gain, _))) in cuts.iter().zip(&best).enumerate() {
            let gain = gain + f64::from(sums[end] - sums[start]).powi(2) / (end - start) as f64;
            if gain > top.0 {
                top = (gain, from);
            }
        }
        best.push((top.0 - f64::from(BREAK_COST), top.1));
    }
    let mut at = cuts.len() - 1;
    std::iter::from_fn(move || {
        (at > 0).then(|| {
            let end = cuts[at];
            at = best[at].1;
            cuts[at]..end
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
