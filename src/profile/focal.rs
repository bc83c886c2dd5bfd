//! Single bins that stand far from their neighbours.

use multiversion::multiversion;

use crate::genome::Grid;
use crate::numeric::median;

/// A bin this many SDs from its neighbours' median is a spike.
const SPIKE_SDS: f32 = 5.0;

/// Replaces spikes of up to 1 Mb, or one bin, by their neighbours' median.
/// At that size a tumour's event cannot be told from a common variant or a mapping artefact.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn despike(values: &mut [f32], noise: f32, grid: Grid) {
    let length = values.len();
    if length < 5 {
        return;
    }
    let low = |a: f32, b: f32| if a < b { a } else { b };
    let high = |a: f32, b: f32| if a < b { b } else { a };
    let middle = |a, b, c| high(low(a, b), low(high(a, b), c));
    let padded = [&values[2..4], &*values, &values[length - 4..length - 2]].concat();
    let [a, b, d, e] = [0, 1, 3, 4].map(|shift| &padded[shift..shift + length]);
    let (wide, limit) = (grid.coarseness() == 1, SPIKE_SDS * noise);
    for (at, value) in values.iter_mut().enumerate() {
        let (left, right) = if wide {
            (high(low(a[at], b[at]), low(d[at], e[at])), low(high(a[at], b[at]), high(d[at], e[at])))
        } else {
            (b[at], d[at])
        };
        let local = middle(left, *value, right);
        *value = if (*value - local).abs() > limit { local } else { *value };
    }
}

/// Whether `bin` of a mean over controls lies over `limit` from the median of the five bins around it.
pub fn is_wild(mean: &[f32], bin: usize, limit: f32) -> bool {
    (mean[bin] - median(mean[bin.saturating_sub(2)..mean.len().min(bin + 3)].iter().copied())).abs() > limit
}
