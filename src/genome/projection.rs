//! Carries per-bin values from one grid to another, across bin sizes and builds.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::tracks::lifted_middles;
use super::{Build, Chrom, Grid};

/// A map of per-bin levels (ratios or copy numbers, not counts) between two grids.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    /// The grid that the values are on.
    pub from: Grid,
    /// The grid that they go to.
    pub to: Grid,
}

impl Projection {
    /// Gives each bin of `to` the mean of the values that lie in it, or NaN if there are none.
    /// `values` may stop after the autosomes; the result covers the whole grid.
    pub fn apply(&self, values: &[f32]) -> Vec<f32> {
        let mut fine = Cow::Borrowed(values);
        if self.from.coarseness() > 1 {
            let mut spread = Vec::with_capacity(values.len() * self.from.coarseness());
            for (parts, &value) in self.from.finest_parts().zip(values) {
                spread.resize(parts.end, value);
            }
            fine = spread.into();
        }
        if self.from.build() != self.to.build() {
            let lookup = |&source: &u16| fine.get(usize::from(source)).copied().unwrap_or(f32::NAN);
            fine = sources(self.to.build()).iter().map(lookup).collect::<Vec<_>>().into();
        }
        let mut fine = fine.into_owned();
        fine.resize(Grid::finest(self.to.build()).bin_count(), f32::NAN);
        if self.to.coarseness() == 1 {
            return fine;
        }
        let mean = |parts: &[f32]| {
            let known = parts.iter().filter(|value| !value.is_nan());
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            sum / count
        };
        self.to.finest_parts().map(|parts| mean(&fine[parts])).collect()
    }
}

/// For each 500 kb bin of `build`, the other build's bin that holds its middle, or `u16::MAX`.
fn sources(build: Build) -> &'static [u16] {
    static SOURCES: [OnceLock<Vec<u16>>; 2] = [const { OnceLock::new() }; 2];
    SOURCES[build as usize].get_or_init(|| {
        let other = Grid::finest(build.other());
        let source = |chrom, middle: Option<u32>| {
            middle.and_then(|at| other.index(chrom, at)).map_or(u16::MAX, |bin| bin as u16)
        };
        Chrom::all().flat_map(|chrom| lifted_middles(build, chrom).map(move |middle| source(chrom, middle))).collect()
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
