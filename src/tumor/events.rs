//! Gains and losses: where they fall, and what they do to a cell.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::Exp1;

use super::evolution::Evolution;
use super::karyotype::{Block, Karyotype};
use super::layout::BINS_PER_MB;
use super::propensities::Propensities;
use crate::random::{Rng, log_uniform_f64, normal_f64, uniform_f64};

/// A viable cell lacks at most this many bins of any chromosome.
const VIABLE_NULLISOMY: usize = 4;
/// Sites tried before an event is given up.
const ATTEMPTS: usize = 100;

/// The extent of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// A region anywhere on a chromosome.
    Focal,
    /// An arm, or in fitted histories also a part of one that reaches the telomere.
    Arm,
    /// A whole chromosome.
    Chromosome,
}

/// A gain or loss that happened in a history.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// Its extent.
    pub scale: Scale,
    /// Its length in bins.
    pub bins: usize,
    /// The copies that it added, or -1 for a loss.
    pub copies: i16,
}

/// A span of one of a cell's homologues.
struct Site {
    homologue: usize,
    span: Range<usize>,
}

/// Applies events to a tumour's cells as its [`Evolution`] says, and records them.
pub(super) struct Mutator<'a> {
    pub evolution: &'a Evolution,
    pub rng: &'a mut Rng,
    pub events: Vec<Event>,
    /// The copies that each event added to reference blocks.
    pub changes: Vec<(Block, i16)>,
}

impl Mutator<'_> {
    pub fn focal(&mut self, cell: &mut Karyotype) {
        let gain = self.rng.random_bool(self.evolution.focal_gain_share);
        let mut copies = if gain { 1 } else { -1 };
        while gain && self.rng.random_bool(self.evolution.further_copy_chance) {
            copies += 1;
        }
        self.attempt(cell, Scale::Focal, copies);
    }

    /// An arm or chromosome event.
    pub fn broad(&mut self, cell: &mut Karyotype, gain_chance: f64) {
        let scale = if self.rng.random_bool(self.evolution.arm_share) { Scale::Arm } else { Scale::Chromosome };
        let copies = if self.rng.random_bool(gain_chance) { 1 } else { -1 };
        self.attempt(cell, scale, copies);
    }

    /// Shatters an arm or chromosome and loses some of its fragments, so that copy number oscillates.
    pub fn chromothripsis(&mut self, cell: &mut Karyotype) {
        let scale = if self.rng.random_bool(0.7) { Scale::Arm } else { Scale::Chromosome };
        let Some(Site { homologue, span }) = self.site(cell, scale) else { return };
        let cuts = log_uniform_f64(self.rng, [10.0, 80.0]) as usize;
        let mut cuts: Vec<usize> = (0..cuts).map(|_| self.rng.random_range(span.clone())).collect();
        cuts.sort_unstable();
        cuts.dedup();
        // From the far end, so that a deletion does not move the cuts still to come.
        for fragment in cuts.as_chunks::<2>().0.iter().rev() {
            self.apply(cell, Site { homologue, span: fragment[0]..fragment[1] }, Scale::Focal, -1);
        }
    }

    fn attempt(&mut self, cell: &mut Karyotype, scale: Scale, copies: i16) {
        for _ in 0..ATTEMPTS {
            let Some(site) = self.site(cell, scale) else { continue };
            if self.is_favoured(cell, &site, scale, copies) && self.apply(cell, site, scale, copies) {
                return;
            }
        }
    }

    /// Whether selection keeps an event, which it always does outside fitted histories. Testing one random bin of the
    /// site accepts the event at the site's mean rate of gain or loss.
    fn is_favoured(&mut self, cell: &Karyotype, site: &Site, scale: Scale, copies: i16) -> bool {
        if !self.evolution.fitted {
            return true;
        }
        let homologue = &cell.0[site.homologue];
        let bin = homologue.bin(self.rng.random_range(site.span.clone()));
        if !Propensities::embedded().accepts(bin, copies > 0, self.rng) {
            return false;
        }
        // A gained region has more copies to gain again, so unchecked copy numbers spread far wider than real ones. A
        // broad event that takes a region further from the ploidy is therefore made less likely.
        let outward = || cell.excess(homologue.autosome, bin) * f64::from(copies);
        scale == Scale::Focal || self.rng.random::<f64>() < (-self.evolution.dosage_cost * outward()).exp()
    }

    fn site(&mut self, cell: &Karyotype, scale: Scale) -> Option<Site> {
        if scale == Scale::Focal {
            return self.focal_site(cell);
        }
        let homologue = self.rng.random_range(0..cell.0.len());
        let (length, centromere) = (cell.0[homologue].length, cell.0[homologue].centromere);
        let span = if scale == Scale::Chromosome {
            (0 < centromere && centromere < length).then_some(0..length)?
        } else {
            let reach = if self.evolution.fitted && self.rng.random_bool(0.35) { [0.15, 1.0] } else { [1.0; 2] };
            let part = |arm: usize, reach: f64| (arm as f64 * reach) as usize;
            match (self.rng.random_bool(0.5), uniform_f64(self.rng, reach)) {
                (true, reach) => 0..part(centromere, reach),
                (false, reach) => length - part(length - centromere, reach)..length,
            }
        };
        (!span.is_empty()).then_some(Site { homologue, span })
    }

    fn focal_site(&mut self, cell: &Karyotype) -> Option<Site> {
        let chosen = cell.0.choose_weighted(self.rng, |homologue| homologue.length).ok()?;
        let homologue = cell.0.element_offset(chosen)?;
        // Real lengths have a longer tail than the exponential. Both factors have a mean of 1.
        let factor =
            if self.evolution.fitted { normal_f64(self.rng, [-0.72, 1.2]).exp() } else { self.rng.sample(Exp1) };
        let bins = ((factor * self.evolution.focal_mb * BINS_PER_MB).round() as usize).clamp(1, chosen.length);
        let start = self.rng.random_range(0..=chosen.length - bins);
        Some(Site { homologue, span: start..start + bins })
    }

    /// Applies an event. Returns false, and leaves the cell as it was, if the cell would not survive it.
    fn apply(&mut self, cell: &mut Karyotype, site: Site, scale: Scale, copies: i16) -> bool {
        let Site { homologue, span } = site;
        let before = cell.0[homologue].clone();
        // A gained arm becomes a chromosome of its own. In tandem, the next gain would copy both copies, which does not
        // happen to real arms.
        let separate = scale == Scale::Chromosome || (scale == Scale::Arm && self.evolution.fitted);
        if copies > 0 && separate {
            cell.0.push(before.fragment(span.clone()));
        } else {
            cell.0[homologue] = before.repeating(span.clone(), (copies + 1) as usize);
        }
        if copies < 0 && self.evolution.viable && cell.nullisomic_bins(before.autosome) > VIABLE_NULLISOMY {
            cell.0[homologue] = before;
            return false;
        }
        self.events.push(Event { scale, bins: span.len(), copies });
        self.changes.extend(before.blocks(span).map(|block| (block, copies)));
        true
    }
}
