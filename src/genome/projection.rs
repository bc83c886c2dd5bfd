//! Carries per-bin values from one grid to another, across bin sizes and builds.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::tracks::{PARTS, lifted_parts};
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
    /// Across builds a 500 kb bin takes the value at its middle, which keeps noise white.
    pub fn apply(&self, values: &[f32]) -> Vec<f32> {
        self.carry(values, |sources, fine| value_at(fine, sources[PARTS / 2]))
    }

    /// As [`Projection::apply`], but across builds a bin averages all the bins that it overlaps,
    /// which places a fixed pattern more exactly.
    pub fn blend(&self, values: &[f32]) -> Vec<f32> {
        self.carry(values, |sources, fine| {
            let parts = sources.map(|source| value_at(fine, source));
            if parts[PARTS / 2].is_nan() { f32::NAN } else { known_mean(&parts) }
        })
    }

    fn carry(&self, values: &[f32], lift: impl Fn(&Sources, &[f32]) -> f32) -> Vec<f32> {
        let mut fine = Cow::Borrowed(values);
        if self.from.coarseness() > 1 {
            let mut spread = Vec::with_capacity(Grid::model().bin_count());
            for (parts, &value) in self.from.finest_parts().zip(values) {
                spread.resize(parts.end, value);
            }
            fine = spread.into();
        }
        if self.from.build() != self.to.build() {
            fine = sources(self.to.build()).iter().map(|sources| lift(sources, &fine)).collect::<Vec<_>>().into();
        }
        let mut fine = fine.into_owned();
        fine.resize(Grid::finest(self.to.build()).bin_count(), f32::NAN);
        if self.to.coarseness() == 1 {
            return fine;
        }
        self.to.finest_parts().map(|parts| known_mean(&fine[parts])).collect()
    }
}

fn value_at(values: &[f32], source: u16) -> f32 {
    values.get(usize::from(source)).copied().unwrap_or(f32::NAN)
}

fn known_mean(values: &[f32]) -> f32 {
    let known = values.iter().filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The other build's bin that holds each part of a 500 kb bin, or `u16::MAX`.
type Sources = [u16; PARTS];

fn sources(build: Build) -> &'static [Sources] {
    static SOURCES: [OnceLock<Vec<Sources>>; 2] = [const { OnceLock::new() }; 2];
    SOURCES[build as usize].get_or_init(|| {
        let other = Grid::finest(build.other());
        let source =
            |chrom, place: Option<u32>| place.and_then(|at| other.index(chrom, at)).map_or(u16::MAX, |bin| bin as u16);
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
