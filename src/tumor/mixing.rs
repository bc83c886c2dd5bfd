//! Clone shares, and subclones for real tumours whose tables have none.

use rand::RngExt;
use rand_distr::{Binomial, Gamma, Open01};

use super::layout::LAYOUT;
use super::settings::Mixing;
use crate::random::{Rng, log_uniform_f64, poisson, uniform_f64};

impl Mixing {
    /// Divides a bag of `cells` among `clones`: multinomial, with Dirichlet shares of a Gamma concentration.
    pub(super) fn clone_counts(&self, clones: usize, cells: usize, rng: &mut Rng) -> Vec<u64> {
        let gamma = |shape, scale| Gamma::new(shape, scale).expect("the mixing parameters are checked");
        let concentration = f64::max(rng.sample(gamma(self.shape, self.scale)), 1e-9);
        // Gamma(a) = Gamma(a + 1) * U^(1 / a), in logs: at the usual small a, the plain draws underflow to 0.
        let boosted = gamma(concentration + 1.0, 1.0);
        let mut log_share = |_| rng.sample(boosted).ln() + rng.sample::<f64, _>(Open01).ln() / concentration;
        let logs: Vec<f64> = (0..clones).map(&mut log_share).collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let shares: Vec<f64> = logs.iter().map(|log| (log - top).exp()).collect();
        let mut left = cells as u64;
        let mut take = |clone: usize| {
            let chance = shares[clone] / shares[clone..].iter().sum::<f64>();
            let taken = Binomial::new(left, chance).map_or(0, |binomial| rng.sample(binomial));
            left -= taken;
            taken
        };
        (0..clones).map(&mut take).collect()
    }

    /// Mixes the clone that `copies` describes with up to three descendants. The larger its `altered` share, the more
    /// events they have.
    pub(super) fn add_subclones(&self, copies: &mut [f32], altered: f32, cells: usize, rng: &mut Rng) {
        let events = (0.1 + f64::from(altered)) * log_uniform_f64(rng, [2.0, 14.0]);
        for &count in &self.clone_counts(rng.random_range(2..=4), cells, rng)[1..] {
            let share = count as f32 / cells as f32;
            for _ in 0..poisson(rng, events).max(1) {
                let place = &LAYOUT.autosomes[rng.random_range(0..LAYOUT.autosomes.len())];
                let (first, last) = (place.bins.start, place.bins.end);
                let mut cut = || uniform_f64(rng, [first as f64, last as f64]) as usize;
                let (a, b) = (cut(), cut());
                let shapes = [first..last, first..place.centromere, place.centromere..last, first..a, a..last];
                let span = shapes.get(rng.random_range(0..=shapes.len())).cloned().unwrap_or(a.min(b)..a.max(b));
                let change = if rng.random_bool(0.5) { share } else { -share };
                // No cell loses its last copy, or regains a lost one.
                let least = if change > 0.0 { 0.5 } else { 1.0 + share };
                copies[span].iter_mut().for_each(|copies| *copies += if *copies >= least { change } else { 0.0 });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;

    #[test]
    fn clone_counts_fill_the_bag_with_the_dirichlets_variance() {
        // The concentration is all but fixed at 0.5, so a share's variance is (1/4)(3/4) / (4 * 0.5 + 1).
        let (mixing, mut rng) = (Mixing { shape: 1e4, scale: 0.5e-4 }, stream(1, 0));
        let bags: Vec<Vec<u64>> = (0..20_000).map(|_| mixing.clone_counts(4, 500, &mut rng)).collect();
        assert!(bags.iter().all(|bag| bag.iter().sum::<u64>() == 500));
        let variance = bags.iter().map(|bag| (bag[3] as f64 / 500.0 - 0.25).powi(2)).sum::<f64>() / 20_000.0;
        assert!((variance - 0.0625).abs() < 0.003, "{variance}");
    }

    #[test]
    fn a_vanishing_concentration_gives_one_clone() {
        let bag = Mixing { shape: 0.001, scale: 1e-6 }.clone_counts(5, 500, &mut stream(1, 0));
        assert!(bag.contains(&500), "{bag:?}");
    }
}
