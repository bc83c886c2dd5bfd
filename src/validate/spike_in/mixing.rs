//! Mixes a tumour into a control's bins, and thins its reads.

use rand::RngExt;
use rand_distr::Binomial;

use crate::input::{Coverage, Unit};
use crate::random::Rng;
use crate::simulate::mix;
use crate::tumor::Bulk;

/// The sum of the bins that have a value.
pub(super) fn total(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value.max(0.0))).sum()
}

/// Scales each autosomal bin by the mixture's DNA there. The total stays the control's, as on a sequencer.
pub(super) fn spike(coverage: &mut Coverage, tumor: &Bulk, fraction: f64) {
    let signal = mix(tumor, fraction as f32, coverage.grid);
    let autosomes = &mut coverage.values[..signal.len()];
    if coverage.unit == Unit::Log2Ratio {
        return autosomes.iter_mut().zip(signal).for_each(|(value, factor)| *value += factor.log2());
    }
    let before = total(autosomes);
    autosomes.iter_mut().zip(signal).for_each(|(value, factor)| *value *= factor);
    let (scale, whole) = ((before / total(autosomes)) as f32, coverage.unit == Unit::Count);
    for value in autosomes {
        *value = if whole { (*value * scale).round_ties_even() } else { *value * scale };
    }
}

/// Keeps each read with the chance that leaves about `reads`. Counts with no more than that stay as they are.
pub(super) fn thin(counts: &mut Coverage, reads: u64, rng: &mut Rng) {
    let kept = (reads as f64 / total(&counts.values)).min(1.0);
    for count in counts.values.iter_mut().filter(|count| **count > 0.0) {
        *count = rng.sample(Binomial::new(count.round() as u64, kept).expect("a share is a probability")) as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Chrom, Grid};
    use crate::random::stream;
    use crate::validate::stats::sd;

    fn flat(unit: Unit, value: f32) -> Coverage {
        let mut values = vec![value; Grid::model().bin_count()];
        values[1] = f32::NAN;
        Coverage { grid: Grid::model(), unit, values }
    }

    #[test]
    fn a_gain_rises_by_the_fraction_in_every_unit_and_the_total_stays() {
        let (mut copies, first) = (vec![2.0; Grid::model().autosomal_bins()], Chrom::numbered(1).unwrap());
        copies[Grid::model().range(first)].fill(4.0);
        for (unit, value) in [(Unit::Count, 1e4), (Unit::Depth, 0.1), (Unit::Log2Ratio, 0.0)] {
            let mut coverage = flat(unit, value);
            spike(&mut coverage, &Bulk::new(copies.clone()), 0.1);
            let [gained, neutral] = [0, 2000].map(|bin| coverage.values[bin]);
            let ratio = if unit == Unit::Log2Ratio { (gained - neutral).exp2() } else { gained / neutral };
            assert!((ratio - 1.1).abs() < 2e-4 && coverage.values[1].is_nan(), "{unit:?}: {ratio}");
            let kept = total(&coverage.values) / total(&flat(unit, value).values);
            assert!(unit == Unit::Log2Ratio || (kept - 1.0).abs() < 1e-4, "{unit:?}: {kept}");
        }
    }

    #[test]
    fn thinning_is_binomial_and_never_adds_reads() {
        let (mut counts, rng) = (flat(Unit::Count, 1000.0), &mut stream(1, 0));
        let whole = total(&counts.values);
        thin(&mut counts, u64::MAX, rng);
        assert_eq!(total(&counts.values), whole);
        thin(&mut counts, whole as u64 / 4, rng);
        let spread = sd(&counts.values[2..].iter().map(|&count| count.into()).collect::<Vec<_>>());
        assert!((4.0 * total(&counts.values) / whole - 1.0).abs() < 0.005);
        assert!((spread / (1000.0 * 0.25 * 0.75f64).sqrt() - 1.0).abs() < 0.03, "{spread}");
    }
}
