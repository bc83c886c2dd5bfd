//! Each bin's mappability and GC in detail, which `build.rs` sums from 10 kb tracks.

use std::sync::OnceLock;

use super::{Build, Grid};

/// Means over the 10 kb windows of each bin of a build's 500 kb grid. A window with no sequence counts as 0.
///
/// Coverage is not linear in mappability or GC, so a bin's mean of each is not enough to predict it. Most of these are
/// therefore means of non-linear functions of the two.
#[derive(Debug)]
pub struct Mapping {
    /// The share of bases that the assembly knows.
    pub known: Vec<f32>,
    /// The share of 50-mers that map to one place.
    pub mappability: Vec<f32>,
    /// How far mappability falls short of 85%, as a share of that.
    pub under_85: Vec<f32>,
    /// The same for 60%, below which long reads are lost as well as short ones.
    pub under_60: Vec<f32>,
    /// The share of windows whose coverage is too erratic to give a `residual`.
    pub unrated: Vec<f32>,
    /// The relative coverage that GC and mappability leave unexplained in 1000 Genomes samples.
    pub residual: Vec<f32>,
    /// The square of the GC score, which is GC centred and scaled.
    pub gc_square: Vec<f32>,
    /// The GC score times the share that does not map.
    pub unmappable_gc: Vec<f32>,
    /// How far GC lies under 35% and 38%, and over 46%, 50% and 54%.
    pub gc_tails: [Vec<f32>; 5],
}

impl Mapping {
    /// The tracks on `Grid::finest(build)`.
    pub fn of(build: Build) -> &'static Mapping {
        static MAPPINGS: [OnceLock<Mapping>; 2] = [const { OnceLock::new() }; 2];
        MAPPINGS[build as usize].get_or_init(|| {
            let packed: &[u8] = match build {
                Build::Hg19 => include_bytes!(concat!(env!("OUT_DIR"), "/hg19.mapping")),
                Build::Hg38 => include_bytes!(concat!(env!("OUT_DIR"), "/hg38.mapping")),
            };
            let mut columns = packed.as_chunks().0.chunks_exact(Grid::finest(build).bin_count());
            let mut next = || columns.next().into_iter().flatten().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            Mapping {
                known: next(),
                mappability: next(),
                under_85: next(),
                under_60: next(),
                unrated: next(),
                residual: next(),
                gc_square: next(),
                unmappable_gc: next(),
                gc_tails: std::array::from_fn(|_| next()),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::Tracks;

    #[test]
    fn the_fine_tracks_line_up_with_the_coarse_ones() {
        for build in Build::ALL {
            let (mapping, tracks, bins) = (Mapping::of(build), Tracks::of(build), Grid::finest(build).bin_count());
            assert_eq!(mapping.gc_tails[4].len(), bins);
            for bin in (0..Grid::finest(build).autosomal_bins()).filter(|&bin| tracks.is_usable(bin)) {
                assert!(mapping.known[bin] > 0.85, "{build} {bin}");
                assert!(tracks.gc[bin] < 0.52 || mapping.gc_tails[2][bin] > 0.04, "{build} {bin}");
            }
        }
    }
}
