//! Carries per-bin values from one grid to another, across bin sizes and builds.

use std::sync::OnceLock;

use super::tracks::{PARTS, lifted_parts};
use super::{Build, Chrom, Grid};

/// A map of per-bin values between two grids. It averages, so it suits ratios and copy numbers, but not counts.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    /// The grid that the values are on.
    pub from: Grid,
    /// The grid that they go to.
    pub to: Grid,
}

impl Projection {
    /// Gives each bin of `to` the mean of the values that lie in it, or NaN if there are none. `values` may stop after
    /// the autosomes; the result covers the whole grid.
    ///
    /// Across builds, a 500 kb bin takes the value at its middle. Averaging would make neighbours share their noise.
    pub fn apply(&self, values: &[f32]) -> Vec<f32> {
        self.carry(values, |sources, fine| fine[usize::from(sources[PARTS / 2])])
    }

    /// As [`Projection::apply`], but across builds a bin averages all the bins that it overlaps. That is more exact for
    /// values with little noise, such as a template's.
    pub fn blend(&self, values: &[f32]) -> Vec<f32> {
        self.carry(values, |sources, fine| {
            let parts: [f32; PARTS] = std::array::from_fn(|part| fine[usize::from(sources[part])]);
            if parts[PARTS / 2].is_nan() { f32::NAN } else { known_mean(&parts) }
        })
    }

    fn carry(&self, values: &[f32], lift: impl Fn(&Sources, &[f32]) -> f32) -> Vec<f32> {
        // The common widths are passed as constants, so that the inlined loops vectorise.
        let mut fine = match self.from.coarseness() {
            1 => spread(values, self.from, 1),
            2 => spread(values, self.from, 2),
            width => spread(values, self.from, width),
        };
        if self.from.build() != self.to.build() {
            fine = sources(self.to.build()).iter().map(|sources| lift(sources, &fine)).collect();
        }
        fine.truncate(Grid::finest(self.to.build()).bin_count());
        match self.to.coarseness() {
            1 => fine,
            2 => coarsen(&fine, self.to, 2),
            width => coarsen(&fine, self.to, width),
        }
    }
}

/// The values in 500 kb bins, and then one NaN for the parts that [`Sources`] finds no bin for.
#[inline(always)]
fn spread(values: &[f32], grid: Grid, width: usize) -> Vec<f32> {
    let finest = Grid::finest(grid.build());
    let mut fine = vec![f32::NAN; finest.bin_count() + 1];
    for chrom in Chrom::all() {
        let (bins, parts) = (grid.range(chrom), &mut fine[finest.range(chrom)]);
        let mut whole = parts.chunks_exact_mut(width);
        let own = values.get(bins.start..).unwrap_or_default();
        whole.by_ref().zip(own).for_each(|(parts, &value)| parts.fill(value));
        whole.into_remainder().fill(values.get(bins.end - 1).copied().unwrap_or(f32::NAN));
    }
    fine
}

#[inline(always)]
fn coarsen(fine: &[f32], grid: Grid, width: usize) -> Vec<f32> {
    let (finest, mut coarse) = (Grid::finest(grid.build()), Vec::with_capacity(grid.bin_count()));
    for chrom in Chrom::all() {
        let whole = fine[finest.range(chrom)].chunks_exact(width);
        let rest = whole.remainder();
        coarse.extend(whole.map(known_mean));
        coarse.extend((!rest.is_empty()).then(|| known_mean(rest)));
    }
    coarse
}

#[inline(always)]
fn known_mean(values: &[f32]) -> f32 {
    let (mut sum, mut count) = (0.0, 0.0);
    for &value in values {
        sum += if value.is_nan() { 0.0 } else { value };
        count += if value.is_nan() { 0.0 } else { 1.0 };
    }
    sum / count
}

/// For each 100 kb part of a 500 kb bin, the index of the other build's bin that holds it. A part that does not lift
/// over has the index one past the last bin.
type Sources = [u16; PARTS];

fn sources(build: Build) -> &'static [Sources] {
    static SOURCES: [OnceLock<Vec<Sources>>; 2] = [const { OnceLock::new() }; 2];
    SOURCES[build as usize].get_or_init(|| {
        let other = Grid::finest(build.other());
        let source =
            |chrom, place: Option<u32>| place.and_then(|at| other.index(chrom, at)).unwrap_or(other.bin_count()) as u16;
        let of_chrom = |chrom| lifted_parts(build, chrom).map(move |parts| parts.map(|place| source(chrom, place)));
        Chrom::all().flat_map(of_chrom).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::Tracks;

    #[test]
    fn gc_lifted_from_hg38_matches_hg19() {
        let (from, to) = (Grid::finest(Build::Hg38), Grid::model());
        let lifted = Projection { from, to }.apply(&Tracks::of(Build::Hg38).gc);
        let native = Tracks::of(Build::Hg19);
        let usable = (0..to.autosomal_bins()).filter(|&bin| native.is_usable(bin));
        let gaps: Vec<f32> = usable.map(|bin| (lifted[bin] - native.gc[bin]).abs()).collect();
        let close = gaps.iter().filter(|&&gap| gap < 0.02).count();
        assert!(close as f32 > 0.9 * gaps.len() as f32, "{close} of {}", gaps.len());
    }

    #[test]
    fn coarsening_averages_the_known_parts() {
        let to = Grid::new(Build::Hg19, 1_000_000).unwrap();
        let coarse = Projection { from: Grid::model(), to }.apply(&[1.0, 3.0, f32::NAN, 5.0]);
        assert_eq!(coarse[..2], [2.0, 5.0]);
        assert!(coarse[2].is_nan());
        assert_eq!(Projection { from: to, to: Grid::model() }.apply(&coarse)[..4], [2.0, 2.0, 5.0, 5.0]);
    }
}
