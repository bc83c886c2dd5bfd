//! One simulated tumour: a founder, and the changes that its cells inherit.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::amplicon;
use super::bulk::{Bulk, Runs};
use super::events::{Event, Mutator};
use super::evolution::{Evolution, Placement};
use super::genealogy::Node;
use super::karyotype::Karyotype;
use super::layout::LAYOUT;
use super::settings::Mixing;
use crate::random::{Rng, poisson};

/// Copies that an edge of the genealogy adds to some bins of the cells below it.
#[derive(Clone, Debug)]
struct Change {
    bins: Range<u16>,
    cells: Range<u16>,
    copies: i16,
}

/// The copy numbers of a tumour's sampled cells.
#[derive(Clone, Debug)]
pub struct History {
    founder: Runs,
    changes: Box<[Change]>,
    /// Each clone's cells, without those of the clones nested in it.
    clones: Vec<Vec<u16>>,
    cells: usize,
}

fn narrow(range: &Range<usize>) -> Range<u16> {
    range.start as u16..range.end as u16
}

impl History {
    /// The numbers of cells that a history can have.
    pub const CELLS: std::ops::RangeInclusive<usize> = 2..=10_000;

    /// Evolves a tumour, and lists its events. `cells` must lie within [`History::CELLS`].
    pub fn simulate(evolution: &Evolution, cells: usize, rng: &mut Rng) -> (History, Vec<Event>) {
        assert!(Self::CELLS.contains(&cells), "a history cannot have {cells} cells");
        let nodes = evolution.demography.genealogy(cells, rng);
        let root = nodes.len() - 1;
        let chosen = choose_clones(&nodes, cells, evolution.clones, rng);
        let mut mutator = Mutator { evolution, rng, events: Vec::new(), changes: Vec::new() };
        let founder = mutator.founder();
        mutator.changes.clear();
        let mut copies = founder.copies();
        (0..evolution.amplicons).for_each(|_| amplicon::add_ordinary(&mut copies, evolution.fitted, mutator.rng));

        let (mut changes, mut clones) = (Vec::new(), Vec::<Vec<u16>>::new());
        let mut pending: Vec<(usize, usize, Karyotype, usize)> = Vec::new();
        let descend = |pending: &mut Vec<_>, node: usize, cell: Karyotype, clone: usize| {
            if let Some([left, right]) = nodes[node].children {
                pending.extend([(left, node, cell.clone(), clone), (right, node, cell, clone)]);
            }
        };
        descend(&mut pending, root, founder, 0);
        while let Some((node, parent, mut cell, mut clone)) = pending.pop() {
            if parent == root || chosen.contains(&node) {
                let least = usize::from(chosen.contains(&node));
                let events = poisson(mutator.rng, evolution.clone_events).max(least);
                (0..events).for_each(|_| mutator.broad(&mut cell, 0.5));
                clone = clones.len();
                clones.push(Vec::new());
            }
            let focal = match evolution.placement {
                Placement::PerEdge(mean) => mean,
                Placement::PerLineage(mean) => mean * (nodes[parent].age - nodes[node].age) / nodes[root].age,
            };
            (0..poisson(mutator.rng, focal)).for_each(|_| mutator.focal(&mut cell));
            changes.extend(mutator.changes.drain(..).map(|(block, copies)| {
                let start = block.start % LAYOUT.bins;
                Change { bins: narrow(&(start..start + block.len())), cells: narrow(&nodes[node].cells), copies }
            }));
            if node < cells {
                clones[clone].push(nodes[node].cells.start as u16);
            }
            descend(&mut pending, node, cell, clone);
        }
        clones.retain(|cells| !cells.is_empty());
        (History { founder: Runs::of(&copies), changes: changes.into(), clones, cells }, mutator.events)
    }

    /// The profile of one cell, numbered from 0.
    pub fn cell(&self, index: usize) -> Bulk {
        let mut bag = vec![0; self.cells + 1];
        bag[index] = 1;
        Bulk::new(self.mean(bag))
    }

    /// The mean copy numbers of a bag: cells sampled with replacement, in random clone shares.
    pub(super) fn mix(&self, mixing: &Mixing, rng: &mut Rng) -> Vec<f32> {
        let mut bag = vec![0; self.cells + 1];
        for (cells, count) in self.clones.iter().zip(mixing.clone_counts(self.clones.len(), self.cells, rng)) {
            (0..count).for_each(|_| bag[usize::from(cells[rng.random_range(0..cells.len() as u32) as usize])] += 1);
        }
        self.mean(bag)
    }

    /// `bag` holds how often each cell was drawn, and a last 0. Sums are integers, so clonal states stay exact.
    fn mean(&self, mut bag: Vec<i32>) -> Vec<f32> {
        let mut size = 0;
        for count in &mut bag {
            size += std::mem::replace(count, size);
        }
        let mut steps = vec![0; LAYOUT.bins + 1];
        for Change { bins, cells, copies } in &self.changes {
            let added = i32::from(*copies) * (bag[usize::from(cells.end)] - bag[usize::from(cells.start)]);
            steps[usize::from(bins.start)] += added;
            steps[usize::from(bins.end)] -= added;
        }
        let mut total = 0;
        for step in &mut steps {
            total += *step;
            *step = total;
        }
        let mut copies = self.founder.expand();
        copies.iter_mut().zip(steps).for_each(|(copies, added)| *copies += added as f32 / size as f32);
        copies
    }
}

/// Picks ancestors other than the founder, in proportion to the cells below them.
fn choose_clones(nodes: &[Node], cells: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let ancestors = Vec::from_iter(cells..nodes.len() - 1);
    let chosen = ancestors.sample_weighted(rng, count.min(ancestors.len()), |&node| nodes[node].cells.len() as f64);
    chosen.map_or(Vec::new(), |chosen| chosen.copied().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;
    use crate::tumor::{Founding, events::Scale};

    #[test]
    fn cells_have_whole_copy_numbers_and_lost_sequence_never_goes_below_zero() {
        let violent = Evolution { founding: Founding::Events(30.0), focal_mb: 40.0, ..Evolution::default() };
        let (history, _) = History::simulate(&violent, 40, &mut stream(1, 0));
        let cells: Vec<Bulk> = (0..40).map(|index| history.cell(index)).collect();
        assert!(cells.iter().flat_map(|cell| &cell.copies).all(|&copies| copies >= 0.0 && copies.fract() == 0.0));
        assert!(cells[0].copies.contains(&0.0) && cells[0] != cells[39]);
        assert_eq!(history.clones.iter().map(Vec::len).sum::<usize>(), 40);
    }

    #[test]
    fn focal_events_have_the_stated_rate_length_and_copies() {
        let (_, events) = History::simulate(&Evolution::default(), 2000, &mut stream(2, 0));
        let focal: Vec<&Event> = events.iter().filter(|event| event.scale == Scale::Focal).collect();
        let mean = |value: fn(&Event) -> f64| focal.iter().map(|event| value(event)).sum::<f64>() / focal.len() as f64;
        assert!(focal.len().abs_diff(20 + 2 * 3998) < 300, "{}", focal.len());
        assert!((mean(|event| event.bins as f64) - 10.0).abs() < 0.4);
        // Half are losses, and half gain two copies on average.
        assert!((mean(|event| event.copies.into()) - 0.5).abs() < 0.07);
    }

    #[test]
    fn only_a_late_doubling_leaves_a_founder_with_all_even_states() {
        let odd_share = |before| {
            let evolution = Evolution { doubling: Some(before), ..Evolution::default() };
            let founder = History::simulate(&evolution, 2, &mut stream(3, 0)).0.founder.expand();
            assert!(LAYOUT.share(&founder, |copies| copies != 4.0) > 0.01);
            LAYOUT.share(&founder, |copies| copies % 2.0 == 1.0)
        };
        assert!(odd_share(0.0) > 0.0 && odd_share(1.0) == 0.0);
    }

    #[test]
    fn chromothripsis_oscillates_between_two_states_on_one_chromosome() {
        let (founding, founder_focal_events) = (Founding::Events(0.0), 0);
        let evolution = Evolution { founding, founder_focal_events, chromothripsis: true, ..Evolution::default() };
        let founder = History::simulate(&evolution, 2, &mut stream(4, 0)).0.founder.expand();
        let steps: Vec<usize> = (1..founder.len()).filter(|&bin| founder[bin] != founder[bin - 1]).collect();
        assert!(steps.len() >= 8 && founder.iter().all(|copies| [1.0, 2.0].contains(copies)));
        assert!(LAYOUT.autosome_of(steps[0]).bins.contains(&steps[steps.len() - 1]));
    }
}
