//! Plasma with known changes, made without the simulator.

use std::fs;
use std::path::{Path, PathBuf};

use ctfrac::genome::{Bin, Build, Chrom, Grid};
use ctfrac::input::{self, Coverage, Unit};
use ctfrac::internal::{Mapping, Tracks, normal};
use ctfrac::random::stream;

/// A chromosome's number, the first and last megabase, and the copies there.
pub type Change = (usize, u32, u32, f32);
pub const END: u32 = 999;

/// Ten million reads of a donor whose cells have 2 X and no Y, times `signal`.
pub fn counts(build: Build, seed: u64, signal: impl Fn(usize, Bin) -> f32) -> Coverage {
    let (grid, rng) = (Grid::finest(build), &mut stream(seed, 0));
    let count = |(index, bin): (usize, Bin)| {
        let gc = 1.0 + (Tracks::of(build).gc[index] - 0.41);
        let mean = 2000.0 * Mapping::of(build).known[index] * gc * signal(index, bin);
        (mean + mean.sqrt() * normal(rng)).round().max(0.0)
    };
    Coverage { grid, unit: Unit::Count, values: grid.bins().enumerate().map(count).collect() }
}

/// A woman's plasma in which a share `cells` has `changes`.
pub fn mixed(changes: &[Change], cells: f32) -> impl Fn(usize, Bin) -> f32 {
    move |_, bin| {
        let healthy = if bin.chrom == Chrom::Y { 0.02 } else { 2.0 };
        let here = |change: &&Change| {
            change.0 == bin.chrom.index() + 1 && (change.1..change.2).contains(&(bin.start / 1_000_000))
        };
        (healthy + cells * (changes.iter().find(here).map_or(healthy, |change| change.3) - healthy)) / 2.0
    }
}

/// A diploid tumour's changes of whole arms.
pub const ARMS: [Change; 7] = [
    (8, 46, END, 3.0),
    (8, 0, 43, 1.0),
    (4, 0, END, 1.0),
    (13, 0, END, 1.0),
    (1, 145, END, 3.0),
    (7, 0, END, 3.0),
    (9, 0, 39, 1.0),
];

/// Saves hg19 counts as a wig in `folder`.
pub fn save(folder: &Path, name: &str, seed: u64, signal: impl Fn(usize, Bin) -> f32) -> PathBuf {
    let (path, mut text) = (folder.join(name).with_added_extension("wig"), Vec::new());
    input::write_wig(&counts(Build::Hg19, seed, signal), &mut text).unwrap();
    fs::write(&path, text).unwrap();
    path
}
