//! A capture kit's baits.

use std::ops::Range;

use crate::archive::digest;
use crate::genome::{Bin, Chrom};

/// A captured fragment reaches this far beyond its bait.
const FLANK: u32 = 500;

/// The baits of a capture panel or an exome, in the samples' own build.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    /// In order, with those that touch joined.
    baits: Vec<Bin>,
    fingerprint: String,
}

impl Targets {
    /// From baits in any order, which may overlap.
    pub fn new(mut baits: Vec<Bin>) -> Targets {
        baits.sort_unstable_by_key(|bait| (bait.chrom, bait.start));
        baits.dedup_by(|next, kept| {
            let touches = next.chrom == kept.chrom && next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        Targets { fingerprint: digest([&Bin::packed(baits.iter().copied())[..]]), baits }
    }

    /// The baits, in order.
    pub fn baits(&self) -> &[Bin] {
        &self.baits
    }

    /// A short digest, which the order and overlaps of a file's rows do not change.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The baits' bases.
    pub fn bases(&self) -> u64 {
        self.baits.iter().map(|bait| u64::from(bait.width())).sum()
    }

    /// The baits that come near `place`, each with its flanks.
    pub(super) fn flanked(&self, place: Bin) -> impl Iterator<Item = Range<u32>> {
        let first = self.baits.partition_point(|bait| (bait.chrom, bait.end + FLANK) <= (place.chrom, place.start));
        let is_near = move |chrom: Chrom, start: u32| chrom == place.chrom && start < place.end + FLANK;
        let near = self.baits[first..].iter().take_while(move |bait| is_near(bait.chrom, bait.start));
        near.map(|bait| bait.start.saturating_sub(FLANK)..bait.end + FLANK)
    }
}
