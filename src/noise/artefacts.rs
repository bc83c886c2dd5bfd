//! Random backgrounds that stand in for labs that gave no controls.
//!
//! Three labs cannot show how a fourth will differ. When a lab is left out of the templates, what remains of its
//! background follows GC, repeats and the other labs' templates at large scales, with some drift and some dips of
//! mappability. Training on random backgrounds of those kinds keeps the intervals calibrated in a new lab.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::genome::{Build, Chrom, Grid, Projection, Tracks, centromere};
use crate::numeric::{add_combination, add_scaled, dot, mean};
use crate::profile::{Template, Templates, gc_score};
use crate::random::{Rng, chance, log_normal, log_uniform, normal, normals, poisson};

/// The half-widths, in bins, of the smoothed copies of each track.
const SMOOTHING: [usize; 3] = [3, 12, 50];
/// The shapes mixed into one draw.
const SHAPES_PER_DRAW: usize = 4;

/// A generator of log2 biases on the autosomal 500 kb bins of one build.
#[derive(Debug)]
pub struct Artefacts {
    grid: Grid,
    gc: Vec<f32>,
    /// Smooth shapes with mean 0 and RMS 1.
    shapes: Vec<Vec<f32>>,
    /// Each batch's mean on the usable bins, with no gaps.
    textures: Vec<Vec<f32>>,
}

impl Artefacts {
    /// Builds the shapes from the reference tracks and `templates`.
    pub fn new(build: Build, templates: &Templates) -> Artefacts {
        let (grid, tracks) = (Grid::finest(build), Tracks::of(build));
        let gc: Vec<f32> = tracks.gc[..grid.autosomal_bins()].iter().map(|&gc| gc_score(gc)).collect();
        let smoothed = |source: &[f32]| SMOOTHING.map(|reach| smooth(source, grid, reach));
        let gc_rich: Vec<f32> = gc.iter().map(|z| z.max(1.0)).collect();
        let mut shapes = [&gc, &gc_rich, &tracks.repeat, &tracks.long_repeat].map(|track| smoothed(track)).concat();
        // The shapes of GC and repeats are listed twice, so that they are drawn twice as often as the others.
        shapes.extend_from_within(..);
        for template in &templates.0 {
            shapes.extend(smoothed(&Projection { from: template.grid, to: grid }.blend(&template.values)));
        }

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
        let texture = |template: &Template| {
            let values = Projection { from: template.grid, to: grid }.blend(&template.values);
            let usable = (0..grid.autosomal_bins()).filter(|&bin| tracks.is_usable(bin) && !values[bin].is_nan());
            usable.map(|bin| values[bin]).collect::<Vec<_>>()
        };
        let means = templates.0.iter().filter(|template| template.name.ends_with(" mean"));
        Artefacts { textures: means.map(texture).filter(|values| !values.is_empty()).collect(), grid, gc, shapes }
    }

    /// The smooth shapes that drift is made of, each with mean 0 and RMS 1.
    pub fn shapes(&self) -> &[Vec<f32>] {
        &self.shapes
    }

    /// Adds smooth drift with an RMS of about `size`.
    pub fn add_drift(&self, log2: &mut [f32], size: f32, rng: &mut Rng) {
        let weight = 0.7 * size / (SHAPES_PER_DRAW as f32).sqrt();
        let chosen = self.shapes.sample(rng, SHAPES_PER_DRAW);
        add_combination(log2, &chosen.map(|shape| (weight * normal(rng), &shape[..])).collect::<Vec<_>>());
        // Waves between random knots, 2 to 40 Mb apart. Short waves are made taller, since more of them cancel within a
        // piece.
        let spacing = log_uniform(rng, 4.0, 80.0);
        let height = 0.7 * size * log_normal(rng, 0.4) * (30.0 / spacing).powf(0.4);
        let lean = rng.random_range(0.0..0.5);
        let knots = normals(rng, log2.len().div_ceil(spacing as usize) + 1);
        let waves = interpolate(&knots, spacing as usize);
        for ((value, wave), gc) in log2.iter_mut().zip(waves).zip(&self.gc) {
            *value += height * wave * (1.0 + lean * gc);
        }
    }

    /// Adds a real lab's mean background, scaled and shifted along the genome so that no template explains it. It has
    /// the rare tall bumps that waves lack, and keeps the network from memorising the training labs' backgrounds.
    pub fn add_foreign_pattern(&self, log2: &mut [f32], rng: &mut Rng) {
        let Some(texture) = self.textures.choose(rng) else { return };
        let size = log_uniform(rng, 0.08, 0.7) * if chance(rng, 0.5) { 1.0 } else { -1.0 };
        let (mut start, mut rest) = (rng.random_range(0..texture.len()), log2);
        while let Some(part) =
            rest.split_off_mut(..rest.len().min(texture.len() - start)).filter(|part| !part.is_empty())
        {
            add_scaled(part, size, &texture[start..]);
            start = 0;
        }
    }

    /// Adds a library's GC bias.
    pub fn add_gc_bias(&self, log2: &mut [f32], rng: &mut Rng) {
        // Heavy-tailed: some usable libraries double their coverage over the genome's range of GC.
        let size = log_normal(rng, 0.5);
        let (slope, bend) = (0.09 * size * normal(rng), -0.02 + 0.02 * size * normal(rng));
        log2.iter_mut().zip(&self.gc).for_each(|(value, gc)| *value += gc * (slope + bend * gc));
    }

    /// In half of all calls, adds the narrow dips that another read length, aligner or MAPQ filter leaves.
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

/// Straight lines between `knots` that are `spacing` bins apart.
fn interpolate(knots: &[f32], spacing: usize) -> Vec<f32> {
    let ramp: Vec<f32> = (0..spacing).map(|offset| offset as f32 / spacing as f32).collect();
    let mut values = vec![0.0; (knots.len() - 1) * spacing];
    for (values, &[from, to]) in values.chunks_exact_mut(spacing).zip(knots.array_windows()) {
        values.iter_mut().zip(&ramp).for_each(|(value, share)| *value = from + (to - from) * share);
    }
    values
}

/// The mean of the usable bins within `reach`, on the same chromosome.
fn smooth(values: &[f32], grid: Grid, reach: usize) -> Vec<f32> {
    let tracks = Tracks::of(grid.build());
    // The sum and the number of the known bins before each.
    let mut before = vec![(0.0, 0.0)];
    for (bin, &value) in values[..grid.autosomal_bins()].iter().enumerate() {
        let (sum, count) = before[bin];
        let known = tracks.is_usable(bin) && !value.is_nan();
        before.push(if known { (sum + f64::from(value), count + 1.0) } else { (sum, count) });
    }
    let (total, count) = before[grid.autosomal_bins()];
    let overall = total / f64::max(count, 1.0);
    let around = |bin: usize, range: std::ops::Range<usize>| {
        let (first, end) = (before[bin.saturating_sub(reach).max(range.start)], before[range.end.min(bin + reach + 1)]);
        ((end.0 - first.0 + overall) / (end.1 - first.1 + 1.0)) as f32
    };
    Chrom::autosomes().flat_map(|chrom| grid.range(chrom).map(move |bin| around(bin, grid.range(chrom)))).collect()
}

fn standardise(shape: &mut [f32]) {
    let centre = mean(shape);
    shape.iter_mut().for_each(|value| *value -= centre);
    let rms = (dot(shape, shape) / shape.len() as f32).sqrt().max(1e-9);
    shape.iter_mut().for_each(|value| *value /= rms);
}
