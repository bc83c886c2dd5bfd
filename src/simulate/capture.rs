//! The off-target reads of a capture library, after its baits are left out and its pile-ups clipped.

use rand::RngExt;

use super::{Case, Lab, mix};
use crate::genome::{Build, Chrom, Grid, Tracks};
use crate::noise::{Artefacts, Losses};
use crate::numeric::{add_scaled, dot, exp2, log2, mean};
use crate::profile::{Profile, Sequencing, gc_score};
use crate::random::{Rng, chance, log_normal, log_uniform, normal, normals};

/// A simulated capture library: its bait set and how well it hybridised.
pub(super) struct Capture {
    /// The baits' megabases.
    size: f32,
    /// The share of the reads that lie on them.
    pub on_target: f32,
    /// Whether a panel has removed what the lab's libraries share.
    has_panel: bool,
}

impl Capture {
    pub fn draw(lab: Lab, rng: &mut Rng) -> Capture {
        Capture { size: log_uniform(rng, 0.5, 50.0), on_target: rng.random_range(0.3..0.9), has_panel: lab != Lab::New }
    }

    /// Adds the library's log2 background, on the autosomal 500 kb bins of `build`.
    pub fn add_background(&self, bias: &mut [f32], build: Build, from: (&Artefacts, &Losses), rng: &mut Rng) {
        let ((artefacts, losses), bins) = (from, bias.len());
        // Hybridisation and a second round of PCR multiply the GC bias.
        let mut gc_bias = vec![0.0; bins];
        artefacts.add_gc_bias(&mut gc_bias, rng);
        add_scaled(bias, log_uniform(rng, 0.5, 3.0), &gc_bias);
        if chance(rng, 0.3) {
            losses.add_gc_dropout(bias, rng);
        }
        // Baited fragments that hold a repeat pull down its other copies, to an extent that depends on the blocking
        // DNA.
        add_scaled(bias, normal(rng), &Tracks::of(build).repeat[..bins]);
        let (drift, uneven) = match self.has_panel {
            true => (log_uniform(rng, 0.002, 0.05), log_uniform(rng, 0.005, 0.15)),
            false => (log_uniform(rng, 0.008, 0.08), log_uniform(rng, 0.02, 0.25)),
        };
        add_drift(bias, drift, Grid::finest(build), artefacts, rng);
        add_scaled(bias, uneven, &normals(rng, bins));
        self.add_pile_ups(bias, build, artefacts, rng);
    }

    /// Adds the pile-ups at baits' flanks and at paralogues that are too small to be clipped. They are commonest near
    /// genes, and so at high GC.
    fn add_pile_ups(&self, bias: &mut [f32], build: Build, artefacts: &Artefacts, rng: &mut Rng) {
        let mut heights = vec![0.0; bias.len()];
        artefacts.add_drift(&mut heights, log_uniform(rng, 0.1, 0.6), rng);
        // A small bait set leaves a few tall pile-ups, and an exome leaves low ones in every bin.
        let spread = 2.8 - 0.45 * self.size.ln();
        for ((height, shock), &gc) in heights.iter_mut().zip(normals(rng, bias.len())).zip(&Tracks::of(build).gc) {
            *height = exp2(*height + spread * shock + 0.8 * gc_score(gc));
        }
        let leaked = log_uniform(rng, 0.001, 0.04) * self.on_target / (1.0 - self.on_target);
        let left = if self.has_panel { 0.25 * normal(rng) } else { 1.0 };
        let scale = leaked / mean(&heights);
        for (bias, height) in bias.iter_mut().zip(heights) {
            *bias += left * log2(1.0 + (scale * height).min(1.5));
        }
    }

    /// The library's kind, with the drift that its lab's panel would report: the true drift in `profile`, with an
    /// error, since a lab's libraries differ.
    pub fn sequencing(&self, profile: &Profile, case: &Case, rng: &mut Rng) -> Sequencing {
        let drift = self.has_panel.then(|| {
            let signal = mix(&case.tumor, case.fraction, case.grid);
            let left: Vec<f32> = profile.damped().ratio.iter().zip(signal).map(|(ratio, own)| ratio / own).collect();
            // A panel reports the upper quartile of its controls' drift, which exceeds that of most libraries.
            (1.25 * profile.drift_of(&left) * log_normal(rng, 0.45)).max(Sequencing::WholeGenome.drift())
        });
        Sequencing::OffTarget { drift }
    }
}

/// Adds drift with an RMS of about `size`, in random shares of four kinds: two of short waves and sequence-like shapes,
/// long waves, and shifts of whole arms. The last two look like a tumour's changes, so where they lead, the network can
/// tell them apart only by the drift that it is told.
fn add_drift(bias: &mut [f32], size: f32, grid: Grid, artefacts: &Artefacts, rng: &mut Rng) {
    let shares = [0.7, 0.7, 1.0, 0.6].map(|typical| typical * log_normal(rng, 0.9));
    let [first, second, long, arms] = shares.map(|share| size * share / dot(&shares, &shares).sqrt());
    artefacts.add_drift(bias, first, rng);
    artefacts.add_drift(bias, second, rng);
    let spacing = log_uniform(rng, 40.0, 300.0);
    let (knots, phase) = (normals(rng, (bias.len() as f32 / spacing) as usize + 3), rng.random::<f32>());
    for (bin, value) in bias.iter_mut().enumerate() {
        let place = phase + bin as f32 / spacing;
        let [from, to] = [knots[place as usize], knots[place as usize + 1]];
        *value += 1.2 * long * (from + (to - from) * place.fract());
    }
    for chrom in Chrom::autosomes() {
        let (bins, middle, whole) = (grid.range(chrom), grid.long_arm(chrom), normal(rng) * log_normal(rng, 0.5));
        for arm in [bins.start..middle, middle..bins.end] {
            let shift = 0.55 * arms * (whole + normal(rng) * log_normal(rng, 0.5));
            bias[arm].iter_mut().for_each(|value| *value += shift);
        }
    }
}
