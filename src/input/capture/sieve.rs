//! Sorts narrow bins into those at the baits, those in other pile-ups, and the usable rest.

use std::sync::Arc;

use super::summary::{Capture, Tile};
use super::targets::Targets;
use crate::genome::{Bin, Build, Chrom, Grid, Tracks};
use crate::input::{FINE_BIN, FINEST_READ_BIN, MIN_READS};
use crate::numeric::sum_by;

/// A wider bin dilutes a pile-up too much for it to be found.
pub(in crate::input) const WIDEST_SIFTED: u32 = FINEST_READ_BIN;
/// A pile-up's flanks reach into the bins beside it, if they are no wider than this.
const WIDEST_FLANK: u32 = 2000;
/// Unmarked duplicates make low pile-ups in a whole genome too, so only those this many times the limit show capture.
const TALL: f32 = 3.0;
/// Baits are enriched this many times at least, even where bins of 10 kb dilute them.
const ENRICHED: f64 = 2.0;
/// The share of a kit's baits that its own library is enriched at, however few reads it has.
const ENRICHED_BAITS: f64 = 0.3;

/// Whether pile-ups that hold these `shares` of the reads, by chromosome, are a capture library's. A whole genome's
/// artefacts hold far less, and a tumour's amplicons hold as much only on one chromosome.
pub(crate) fn is_enrichment(shares: [f64; Chrom::COUNT]) -> bool {
    let (all, most) = shares.iter().fold((0.0, 0.0), |(all, most), &share| (all + share, share.max(most)));
    all > 0.25 || all - most > 0.12
}

/// The running totals of one sample.
pub(in crate::input) struct Sieve<'a> {
    targets: Option<&'a Arc<Targets>>,
    build: Build,
    /// The bins' width.
    width: u32,
    /// The reads and bins of each unbroken run of on-target bins within a tile: one bait, or several close ones.
    runs: Vec<(Tile, f32, f32)>,
    /// Where the last run ends.
    run_end: u32,
    /// The reads in pile-ups, and by chromosome those in tall ones where the genome maps well.
    piled: (f64, [f64; Chrom::COUNT]),
    /// The usable reads and bins.
    usable: (f64, f64),
}

impl<'a> Sieve<'a> {
    /// For bins of about `width` bases.
    pub fn new(targets: Option<&'a Arc<Targets>>, build: Build, width: u32) -> Self {
        Sieve { targets, build, width, runs: Vec::new(), run_end: 0, piled: Default::default(), usable: (0.0, 0.0) }
    }

    /// Turns the `reads` that are not usable into NaN, and says whether there were any. They are the bins of about
    /// 500 kb of one chromosome, in order, and `place` gives where each lies.
    pub fn sift(&mut self, reads: &mut [f32], place: impl Fn(usize) -> Bin) -> bool {
        let whole = Bin { end: place(reads.len() - 1).end, ..place(0) };
        let (mut at, mut has_dropped) = (0, false);
        for bait in self.targets.into_iter().flat_map(|targets| targets.flanked(whole)) {
            while at < reads.len() && place(at).start < bait.end {
                if place(at).end > bait.start {
                    self.add_on_target(place(at), std::mem::replace(&mut reads[at], f32::NAN));
                    has_dropped = true;
                }
                at += 1;
            }
        }
        if let Some(limit) = pile_up_limit(reads).filter(|_| self.width <= WIDEST_SIFTED) {
            let piles: Vec<usize> = (0..reads.len()).filter(|&at| reads[at] > limit).collect();
            let (before, reach) = (total(reads), usize::from(self.width <= WIDEST_FLANK));
            let tall = sum_by(reads, |reads| if reads > TALL * limit { reads } else { 0.0 });
            for at in piles {
                let around = at.saturating_sub(reach)..reads.len().min(at + reach + 1);
                reads[around].fill(f32::NAN);
            }
            let (piled, bin) =
                (f64::from(before - total(reads)), Grid::finest(self.build).index(whole.chrom, whole.start));
            self.piled.0 += piled;
            if bin.is_some_and(|bin| Tracks::of(self.build).is_usable(bin)) {
                self.piled.1[whole.chrom.index()] += f64::from(tall);
            }
            has_dropped = true;
        }
        // Gaps in the assembly would make the baits look enriched.
        let reads_left = f64::from(total(reads));
        if reads_left > 0.0 {
            self.usable.0 += reads_left;
            self.usable.1 += f64::from(sum_by(reads, |reads| f32::from(!reads.is_nan())));
        }
        has_dropped
    }

    fn add_on_target(&mut self, place: Bin, reads: f32) {
        let (tile, reads) = (Tile::at(place.chrom, place.start), reads.max(0.0));
        let adjoins = std::mem::replace(&mut self.run_end, place.end) == place.start;
        match self.runs.last_mut() {
            Some(last) if last.0 == tile && adjoins => *last = (tile, last.1 + reads, last.2 + 1.0),
            _ => self.runs.push((tile, reads, 1.0)),
        }
    }

    /// The reads at the baits that were given, and in other pile-ups.
    pub fn dropped(&self) -> [f64; 2] {
        [self.runs.iter().map(|run| f64::from(run.1)).sum(), self.piled.0]
    }

    /// The library's summary, or `None` if no baits were given and it is a whole genome.
    pub fn finish(&self, are_counts: bool) -> Option<Capture> {
        let [on_target, piled] = self.dropped();
        let all = (on_target + piled + self.usable.0).max(f64::MIN_POSITIVE);
        let found = Capture {
            fits_targets: true,
            on_target_share: Some(piled / all),
            usable_share: Some(self.usable.0 / all),
            usable_reads: are_counts.then_some(self.usable.0 as u64),
            ..Capture::default()
        };
        let Some(targets) = self.targets else {
            // A few reads may be any slice of a file.
            return (all >= MIN_READS as f64 && is_enrichment(self.piled.1.map(|piled| piled / all))).then_some(found);
        };
        let enriched = |bins: f32| ENRICHED * self.usable.0 / self.usable.1.max(1.0) * f64::from(bins);
        let enriched_runs = self.runs.iter().filter(|run| f64::from(run.1) > enriched(run.2)).count();
        let mut capture = Capture {
            // Wider bins leave another background.
            targets: Some(format!("baits {} at {} kb", targets.fingerprint(), self.width.div_ceil(1000))),
            fits_targets: on_target > piled.max(enriched(self.runs.iter().map(|run| run.2).sum()))
                && enriched_runs as f64 > ENRICHED_BAITS * self.runs.len() as f64,
            on_target_share: Some(on_target / all),
            baits: Some(targets.clone()),
            ..found
        };
        let runs = self.runs.iter().filter(|_| self.width <= FINE_BIN);
        capture.set_on_target(runs.map(|&(tile, reads, _)| (tile, reads)));
        Some(capture)
    }
}

fn total(reads: &[f32]) -> f32 {
    sum_by(reads, |reads| if reads.is_nan() { 0.0 } else { reads })
}

/// The most reads that a bin has outside a pile-up, if any bin has more.
///
/// It is far above both the counting noise and the GC bias of the other bins. Those are known only once the pile-ups
/// are left out of their mean, so it is lowered until it holds.
fn pile_up_limit(reads: &[f32]) -> Option<f32> {
    let under = |limit: f32| sum_by(reads, |reads| f32::from(reads <= limit));
    let (mut limit, mut bins) = (None, under(f32::MAX));
    loop {
        let cap = limit.unwrap_or(f32::MAX);
        let mean = sum_by(reads, |reads| if reads <= cap { reads } else { 0.0 }) / bins.max(1.0);
        let lower = 3.0 * mean + 5.0 * mean.sqrt() + 5.0;
        match under(lower) {
            left if left < bins => (limit, bins) = (Some(lower), left),
            _ => return limit,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::{poisson, stream};

    #[test]
    fn a_whole_genome_of_unmarked_duplicates_is_not_a_capture_library() {
        let (rng, mut sieve) = (&mut stream(1, 0), Sieve::new(None, Build::Hg19, 1000));
        for block in Grid::finest(Build::Hg19).bins().step_by(10) {
            // About 0.1x of molecules, each read five times on average.
            let cell = |_| (0..poisson(rng, 0.6f32)).map(|_| (-4.5 * rng.random::<f32>().ln()).ceil()).sum();
            let place = |at: usize| Bin { start: block.start + 1000 * at as u32, ..block };
            sieve.sift(&mut (0..500).map(cell).collect::<Vec<f32>>(), place);
        }
        assert!(sieve.dropped()[1] > 0.12 * sieve.usable.0 && sieve.finish(true).is_none());
    }

    #[test]
    fn the_limit_settles_under_pile_ups_of_every_height() {
        let mut reads = vec![4.0; 500];
        assert_eq!(pile_up_limit(&reads), None);
        (0..70).for_each(|pile| reads[7 * pile] = 40.0 * 1.1f32.powi(pile as i32));
        reads[1] = f32::NAN;
        assert!(pile_up_limit(&reads).is_some_and(|limit| (20.0..40.0).contains(&limit)));
    }
}
