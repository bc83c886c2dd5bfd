//! The trunk of a history: from a normal cell to the ancestor of all sampled cells.

use super::events::Mutator;
use super::evolution::Founding;
use super::karyotype::Karyotype;
use super::layout::LAYOUT;
use crate::random::poisson;

/// The most arm and chromosome events in a stage. Later events mostly hit sequence that is already altered, so reaching
/// a high aberrant share exactly would take unrealistically many.
const MOST_BROAD_EVENTS: usize = 60;
/// The log odds of a gain per unit of ploidy still missing.
const PLOIDY_PULL: f64 = 8.0;

impl Mutator<'_> {
    pub fn founder(&mut self) -> Karyotype {
        let mut cell = Karyotype::diploid();
        match self.evolution.doubling {
            None => self.stage(&mut cell, 1.0, 1.0, 1),
            Some(before) => {
                self.stage(&mut cell, before, before, 1);
                cell.double();
                self.stage(&mut cell, 1.0 - before, 1.0, 2);
            }
        }
        if self.evolution.chromothripsis {
            self.chromothripsis(&mut cell);
        }
        cell
    }

    /// Adds the events before or after a doubling, or all of them if there is none. They are `share` of the trunk's
    /// events, and bring it to `progress` of its target. An unaltered cell has `sets` copies of each parent's genome.
    fn stage(&mut self, cell: &mut Karyotype, share: f64, progress: f64, sets: i32) {
        let focal = (self.evolution.founder_focal_events as f64 * share).round() as usize;
        match self.evolution.founding {
            Founding::Events(mean) => {
                (0..poisson(self.rng, mean * share)).for_each(|_| self.broad(cell, 0.5));
                (0..focal).for_each(|_| self.focal(cell));
            }
            Founding::Target { ploidy, aberrant } => {
                // Focal events come first so that they count towards the target.
                (0..focal).for_each(|_| self.focal(cell));
                let still_to_double = self.evolution.doubling.is_some() && sets == 1;
                // Doubled genomes below 4 copies owe that mostly to losses before the doubling.
                let ploidy = if still_to_double { (ploidy / 2.0).min(2.0 - 0.4 * aberrant * progress) } else { ploidy };
                for _ in 0..MOST_BROAD_EVENTS {
                    let (ploidy_now, aberrant_now) = measure(cell, sets);
                    // An event alters about 3% of the genome: stop where the next would overshoot by more.
                    if aberrant_now + 0.015 >= aberrant * progress {
                        break;
                    }
                    self.broad(cell, 1.0 / (1.0 + (PLOIDY_PULL * (ploidy_now - ploidy)).exp()));
                }
            }
        }
    }
}

/// A cell's ploidy, and the share of its genome that does not have `sets` copies from each parent.
fn measure(cell: &Karyotype, sets: i32) -> (f64, f64) {
    let alleles = cell.allele_copies();
    let (first, second) = alleles.split_at(LAYOUT.bins);
    let aberrant: i32 = first.iter().zip(second).map(|(&a, &b)| i32::from((a != sets) | (b != sets))).sum();
    (f64::from(alleles.iter().sum::<i32>()) / LAYOUT.bins as f64, f64::from(aberrant) / LAYOUT.bins as f64)
}
