//! Drawing a new control's noise from a batch.

use std::f32::consts::PI;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Batch;
use crate::numeric::{add_combination, add_scaled, mad};
use crate::random::{Rng, chance, log_normal, log_uniform, normals, poisson};

/// The 99th percentile of a standard normal's absolute value.
const NORMAL_99: f32 = 2.576;

/// How far draws go beyond the fitted controls: the `[noise]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NoiseSettings {
    /// Whether to use the controls' fitted background. Without it, samples have counting noise alone.
    pub learned: bool,
    /// Whether all of the noise shrinks with depth, as in the paper. Otherwise the background keeps its size, and
    /// counting noise is added to it.
    pub scale_to_depth: bool,
    /// The log-normal spread of a factor on the SDs of the components' scores.
    pub stretch: f32,
    /// The log-normal spread of the factor on the white noise.
    pub white: f32,
    /// The mean number of Hann-shaped spikes.
    pub spikes: f32,
    /// The log-normal spread of the background's strength.
    pub strength: f32,
    /// The share of samples whose background was already removed.
    pub clean: f32,
    /// The median RMS, in log2, of smooth drift that no template explains.
    pub drift: f32,
    /// The log-normal spread of the drift's size.
    pub drift_spread: f32,
    /// The share of labs with a background that no template explains, made by shifting a real lab's along the genome.
    pub foreign: f32,
    /// The share of labs whose counts still show the reads lost to gaps, repeats and a MAPQ filter.
    pub raw_counts: f32,
    /// The share of libraries with a sharp dropout at one end of the GC range.
    pub gc_dropout: f32,
}

impl Default for NoiseSettings {
    fn default() -> Self {
        NoiseSettings {
            learned: true,
            scale_to_depth: false,
            stretch: 0.3,
            white: 0.2,
            spikes: 3.0,
            strength: 0.3,
            clean: 0.12,
            drift: 0.0025,
            drift_spread: 0.7,
            foreign: 0.6,
            raw_counts: 0.5,
            gc_dropout: 0.1,
        }
    }
}

impl Batch {
    /// The batch's mean plus its first `components` with random scores, in z-scores. NaN where the batch has no data.
    fn core(&self, components: usize, settings: &NoiseSettings, rng: &mut Rng) -> Vec<f32> {
        let mut patterns = self.patterns.chunks_exact(self.grid.autosomal_bins());
        let mut z = patterns.next().unwrap_or_default().to_vec();
        let scores = self.mixture.draw(log_normal(rng, settings.stretch), rng);
        add_combination(&mut z, &scores.into_iter().zip(patterns).take(components).collect::<Vec<_>>());
        z
    }

    /// A control's log2 background times `strength`, without counting noise.
    pub(crate) fn draw_background(&self, strength: f32, settings: &NoiseSettings, rng: &mut Rng) -> Vec<f32> {
        let mut log2 = self.core(self.structured, settings, rng);
        log2.iter_mut().for_each(|z| *z *= strength * self.scale);
        add_spikes(&mut log2, 0.06, settings, rng);
        log2
    }

    /// The paper's draw: every component, white noise and spikes, scaled to the log2 SD of `reads`.
    pub(crate) fn draw_at_depth(&self, reads: f32, settings: &NoiseSettings, rng: &mut Rng) -> Vec<f32> {
        let mut z = self.core(self.components(), settings, rng);
        let white = self.residual / NORMAL_99 * log_normal(rng, settings.white);
        add_scaled(&mut z, white, &normals(rng, self.grid.autosomal_bins()));
        add_spikes(&mut z, 3.0, settings, rng);
        let scale = self.depth_law / reads.sqrt() / mad(&z);
        z.iter_mut().for_each(|value| *value *= scale);
        z
    }
}

fn add_spikes(values: &mut [f32], height: f32, settings: &NoiseSettings, rng: &mut Rng) {
    for _ in 0..poisson(rng, settings.spikes) {
        let width = log_uniform(rng, 1.0, 7.0) as usize;
        let start = rng.random_range(0..values.len() - width);
        let peak = height * log_normal(rng, 0.7) * if chance(rng, 0.5) { 1.0 } else { -1.0 };
        for (offset, value) in values[start..start + width].iter_mut().enumerate() {
            *value += peak * (PI * (offset + 1) as f32 / (width + 1) as f32).sin().powi(2);
        }
    }
}
