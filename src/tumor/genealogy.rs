//! Coalescent trees of sampled cells, under growth and selective sweeps.

use std::ops::Range;

use rand::RngExt;
use rand_distr::Exp1;

use crate::random::Rng;

/// Today's haploid population size, which sets the unit of time.
const POPULATION: f64 = 0.5;

/// What shapes a genealogy. Growth and sweeps change the lengths of its branches, but not its topology.
#[derive(Clone, Copy, Debug)]
pub struct Demography {
    /// The exponential growth rate.
    pub growth: f64,
    /// The number of hard sweeps.
    pub sweeps: usize,
    /// Their selection coefficient, in the same unit of time.
    pub sweep_strength: f64,
}

pub(super) struct Node {
    pub children: Option<[usize; 2]>,
    /// Time before sampling.
    pub age: f64,
    /// The cells below, numbered so that every node's are consecutive.
    pub cells: Range<usize>,
}

/// The wait for an event whose rate starts at `rate` and grows exponentially.
fn wait(rate: f64, growth: f64, rng: &mut Rng) -> f64 {
    let steady = rng.sample::<f64, _>(Exp1) / rate;
    if growth > 0.0 { (growth * steady).ln_1p() / growth } else { steady }
}

impl Demography {
    /// Draws a tree's nodes: the leaves, then their ancestors by age, ending with the founder.
    pub(super) fn genealogy(&self, cells: usize, rng: &mut Rng) -> Vec<Node> {
        let rare = 0.5 / (1e4 * cells as f64).min(1e8);
        let mut end = 0.0;
        let mut next_sweep = |_| {
            let start = end + rng.random::<f64>();
            end = start - 2.0 * rare.ln() / self.sweep_strength;
            start..end
        };
        let sweeps: Vec<Range<f64>> = (0..self.sweeps).map(&mut next_sweep).collect();

        let mut nodes: Vec<Node> = (0..cells).map(|_| Node { children: None, age: 0.0, cells: 0..1 }).collect();
        let (mut lineages, mut age) = (Vec::from_iter(0..cells), 0.0);
        while lineages.len() > 1 {
            let pairs = (lineages.len() * (lineages.len() - 1) / 2) as f64;
            let rate = |age: f64| pairs / POPULATION * (self.growth * age).exp();
            let mut next = age + wait(rate(age), self.growth, rng);
            // In a sweep only carriers are ancestors. Their logistic frequency x multiplies the rate by
            // 1 / x = 1 + rare * exp(strength * time), whose second term is a competing event.
            for sweep in &sweeps {
                let from = age.max(sweep.start);
                if from < sweep.end.min(next) {
                    let extra = rate(from) * rare * (self.sweep_strength * (from - sweep.start)).exp();
                    let swept = from + wait(extra, self.growth + self.sweep_strength, rng);
                    next = if swept < sweep.end { next.min(swept) } else { next };
                }
            }
            age = next;
            let children = [(); 2].map(|()| lineages.swap_remove(rng.random_range(0..lineages.len())));
            let size = children.iter().map(|&child| nodes[child].cells.len()).sum();
            lineages.push(nodes.len());
            nodes.push(Node { children: Some(children), age, cells: 0..size });
        }
        for parent in (cells..nodes.len()).rev() {
            let mut first = nodes[parent].cells.start;
            for child in nodes[parent].children.into_iter().flatten() {
                nodes[child].cells = first..first + nodes[child].cells.len();
                first = nodes[child].cells.end;
            }
        }
        nodes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;

    const NEUTRAL: Demography = Demography { growth: 0.0, sweeps: 0, sweep_strength: 1.0 };

    fn mean_height(demography: Demography) -> f64 {
        (0..4000).map(|tree| demography.genealogy(10, &mut stream(1, tree))[18].age).sum::<f64>() / 4000.0
    }

    #[test]
    fn neutral_trees_have_kingmans_height_and_growth_and_sweeps_shorten_them() {
        assert!((mean_height(NEUTRAL) - 2.0 * POPULATION * 0.9).abs() < 0.03);
        assert!(mean_height(Demography { growth: 5.0, ..NEUTRAL }) < 0.5);
        assert!(mean_height(Demography { sweeps: 1, sweep_strength: 500.0, ..NEUTRAL }) < 0.55);
    }

    #[test]
    fn each_cell_is_one_leaf() {
        let nodes = NEUTRAL.genealogy(50, &mut stream(2, 0));
        let mut cells: Vec<usize> = nodes[..50].iter().flat_map(|leaf| leaf.cells.clone()).collect();
        cells.sort_unstable();
        assert_eq!(cells, Vec::from_iter(0..50));
    }
}
