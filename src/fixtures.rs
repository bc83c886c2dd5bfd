//! Samples with a known signal, for the tests of panels and tracking.

use crate::genome::{Bin, Build, Grid, Tracks};
use crate::input::{Coverage, Sample, Unit};
use crate::profile::gc_score;
use crate::random::{normal, stream};

/// Counts in 1 Mb bins with a GC bias and 2% noise, times `signal`, from a lab that adds `bias` times a pattern of its
/// own.
pub fn plasma(seed: u64, bias: f32, signal: impl Fn(Bin) -> f32) -> Sample {
    let grid = Grid::new(Build::Hg19, 1_000_000).unwrap();
    let (lab, rng) = (&mut stream(0, 1), &mut stream(seed, 0));
    let values = grid.bins().zip(grid.finest_parts()).map(|(bin, parts)| {
        let gc =
            1.0 + 0.05 * gc_score(Tracks::of(Build::Hg19).gc[parts.clone()].iter().sum::<f32>() / parts.len() as f32);
        let level = gc * (1.0 + bias * normal(lab)) * (1.0 + 0.02 * normal(rng));
        let mappable = bin.chrom.is_autosome() && Tracks::of(Build::Hg19).is_usable(parts.start);
        if mappable { (2500.0 * level * signal(bin)).round() } else { 0.0 }
    });
    let coverage = Coverage { grid, unit: Unit::Count, values: values.collect() };
    Sample { name: format!("donor{seed}"), ..coverage.into() }
}

/// The signal of a diploid tumour that gains one chromosome and loses another in every `period`.
pub fn tumor(fraction: f32, period: usize) -> impl Fn(Bin) -> f32 {
    move |bin| match bin.chrom.index() % period {
        1 => 1.0 + fraction / 2.0,
        3 => 1.0 - fraction / 2.0,
        _ => 1.0,
    }
}
