//! Biases of labs that the controls do not cover.
//!
//! Three labs cannot show how a fourth will differ. What is left in a lab that the templates leave
//! out follows GC, repeats and the shared background at large scales, with some smooth drift and
//! dips of mappability. Random patterns of those kinds keep intervals honest in a new lab.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::genome::{Build, Chrom, Grid, Projection, Tracks, centromere};
use crate::numeric::{add_scaled, dot, mean};
use crate::profile::{Templates, gc_score};
use crate::random::{Rng, chance, log_normal, log_uniform, normal, poisson};

/// The half-widths, in bins, of the smoothed copies of each track.
const SMOOTHING: [usize; 3] = [3, 12, 50];
/// The shapes mixed into one draw.
const SHAPES_PER_DRAW: usize = 4;

/// A generator of log2 biases on the autosomal 500 kb bins of one build.
#[derive(Debug)]
pub struct Artefacts {
    grid: Grid,
    gc: Vec<f32>,
    /// Patterns with mean 0 and RMS 1.
    shapes: Vec<Vec<f32>>,
}

impl Artefacts {
    /// Builds the shapes from the reference tracks and `templates`.
    pub fn new(build: Build, templates: &Templates) -> Artefacts {
        let (grid, tracks) = (Grid::finest(build), Tracks::of(build));
        let gc: Vec<f32> = tracks.gc[..grid.autosomal_bins()].iter().map(|&gc| gc_score(gc)).collect();
        let mut sources = vec![
            gc.clone(),
            gc.iter().map(|z| z.max(1.0)).collect(),
            tracks.repeat.clone(),
            tracks.long_repeat.clone(),
        ];
        sources.extend(sources.clone());
        sources.extend(
            templates.0.iter().map(|template| Projection { from: template.grid, to: grid }.blend(&template.values)),
        );
        let mut shapes: Vec<Vec<f32>> =
            sources.iter().flat_map(|source| SMOOTHING.map(|reach| smooth(source, grid, reach))).collect();

        let bins = || grid.bins().take(grid.autosomal_bins());
        let centromeres: Vec<u32> = Chrom::autosomes().map(|chrom| centromere(build, chrom)).collect();
        for reach in [3e6, 1e7] {
            let nearness = |distance: u32| (-(distance as f32) / reach).exp();
            shapes.push(bins().map(|bin| nearness(bin.start.min(build.length(bin.chrom) - bin.end))).collect());
            shapes.push(bins().map(|bin| nearness(bin.start.abs_diff(centromeres[bin.chrom.index()]))).collect());
        }
        shapes.push(bins().map(|bin| f32::from(Chrom::numbered(19) == Some(bin.chrom))).collect());
        shapes.push(bins().map(|bin| (build.length(bin.chrom) as f32).ln()).collect());
        shapes.iter_mut().for_each(|shape| standardise(shape));
        Artefacts { grid, gc, shapes }
    }

    /// The smooth patterns that drift is made of, each with mean 0 and RMS 1.
    pub fn shapes(&self) -> &[Vec<f32>] {
        &self.shapes
    }

    /// Adds smooth drift with an RMS of about `size`.
    pub fn add_drift(&self, log2: &mut [f32], size: f32, rng: &mut Rng) {
        for shape in self.shapes.sample(rng, SHAPES_PER_DRAW) {
            add_scaled(log2, 0.7 * size * normal(rng) / (SHAPES_PER_DRAW as f32).sqrt(), shape);
        }
        // Waves of 2 to 40 Mb between random knots. Short ones are taller, as they average out sooner.
        let spacing = log_uniform(rng, 4.0, 80.0);
        let height = 0.7 * size * log_normal(rng, 0.4) * (30.0 / spacing).powf(0.4);
        let lean = rng.random_range(0.0..0.5);
        let mut from = normal(rng);
        for (values, gc) in log2.chunks_mut(spacing as usize).zip(self.gc.chunks(spacing as usize)) {
            let to = normal(rng);
            let slope = (to - from) / values.len() as f32;
            for (offset, (value, gc)) in values.iter_mut().zip(gc).enumerate() {
                *value += height * (from + slope * offset as f32) * (1.0 + lean * gc);
            }
            from = to;
        }
    }

    /// Adds a library's GC bias.
    pub fn add_gc_bias(&self, log2: &mut [f32], rng: &mut Rng) {
        // Heavy-tailed: some usable libraries double their coverage over the genome's range of GC.
        let size = log_normal(rng, 0.5);
        let (slope, bend) = (0.09 * size * normal(rng), -0.02 + 0.02 * size * normal(rng));
        log2.iter_mut().zip(&self.gc).for_each(|(value, gc)| *value += gc * (slope + bend * gc));
    }

    /// Adds the dips that another read length, aligner or MAPQ filter leaves, some of the time.
    pub fn add_dips(&self, log2: &mut [f32], rng: &mut Rng) {
        if chance(rng, 0.5) {
            let (count, depth) = (log_uniform(rng, 20.0, 500.0), log_uniform(rng, 0.015, 0.08));
            for _ in 0..poisson(rng, count) {
                let start = rng.random_range(0..self.grid.autosomal_bins() - 3);
                let dip = depth * log_normal(rng, 0.7);
                log2[start..start + log_uniform(rng, 1.0, 3.3) as usize].iter_mut().for_each(|value| *value -= dip);
            }
        }
    }
}

/// The mean of the usable bins within `reach`, on the same chromosome.
fn smooth(values: &[f32], grid: Grid, reach: usize) -> Vec<f32> {
    let tracks = Tracks::of(grid.build());
    let known = |&bin: &usize| tracks.is_usable(bin) && !values[bin].is_nan();
    let overall = mean(&(0..grid.autosomal_bins()).filter(known).map(|bin| values[bin]).collect::<Vec<_>>());
    let around = |bin: usize, range: std::ops::Range<usize>| {
        let near = (bin.saturating_sub(reach).max(range.start)..range.end.min(bin + reach + 1)).filter(known);
        let (sum, count) = near.fold((overall, 1.0), |(sum, count), other| (sum + values[other], count + 1.0));
        sum / count
    };
    Chrom::autosomes().flat_map(|chrom| grid.range(chrom).map(move |bin| around(bin, grid.range(chrom)))).collect()
}

fn standardise(shape: &mut [f32]) {
    let centre = mean(shape);
    shape.iter_mut().for_each(|value| *value -= centre);
    let rms = (dot(shape, shape) / shape.len() as f32).sqrt().max(1e-9);
    shape.iter_mut().for_each(|value| *value /= rms);
}
