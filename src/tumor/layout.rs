//! Where chromosomes, arms and usable bins lie among the model's autosomal bins.

use std::ops::Range;
use std::sync::LazyLock;

use crate::genome::{Chrom, Grid, Tracks};

/// Bins in a megabase.
pub(super) const BINS_PER_MB: f64 = 1e6 / Grid::FINEST_BIN as f64;

pub(super) struct Autosome {
    pub bins: Range<usize>,
    /// The first bin of the long arm.
    pub centromere: usize,
}

pub(super) struct Layout {
    pub bins: usize,
    pub autosomes: Vec<Autosome>,
    /// Runs of usable bins, and the number of bins in them.
    pub usable: Vec<Range<usize>>,
    pub usable_bins: usize,
}

pub(super) static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    let grid = Grid::model();
    let (bins, tracks) = (grid.autosomal_bins(), Tracks::of(grid.build()));
    let autosome = |chrom| Autosome { bins: grid.range(chrom), centromere: grid.long_arm(chrom) };
    let kept: Vec<usize> = (0..bins).filter(|&bin| tracks.is_usable(bin)).collect();
    let usable = kept.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect();
    Layout { bins, autosomes: Chrom::autosomes().map(autosome).collect(), usable, usable_bins: kept.len() }
});

impl Layout {
    pub fn autosome_of(&self, bin: usize) -> &Autosome {
        &self.autosomes[self.autosomes.partition_point(|autosome| autosome.bins.end <= bin)]
    }

    /// The share of usable bins whose copy number passes `test`.
    pub fn share(&self, copies: &[f32], test: impl Fn(f32) -> bool) -> f32 {
        let count = |run: &Range<usize>| copies[run.clone()].iter().map(|&value| u32::from(test(value))).sum::<u32>();
        self.usable.iter().map(count).sum::<u32>() as f32 / self.usable_bins as f32
    }
}
