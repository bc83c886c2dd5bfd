//! The prior, and the range of samples that a model is trained for.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::Lab;
use crate::genome::{Build, Grid};
use crate::random::{Rng, chance, log_uniform};

/// The prior on the tumour fraction: the `[prior]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prior {
    /// The share of samples with no tumour.
    pub blank: f32,
    /// The shapes of the beta distribution that most other fractions come from.
    pub beta: [f32; 2],
    /// The share of those others that are uniform on 0 to 1 instead.
    pub uniform: f32,
    /// The share of samples whose tumour has only a few events. Their fraction is uniform from 10% to 95%.
    pub quiet: f32,
    /// The log-normal spread of the true ploidy around the mean of the usable bins. A sixth of the
    /// genome is never measured, and in the real training tumours it moves the mean by about 0.8%.
    pub unmeasured_ploidy: f32,
}

impl Default for Prior {
    fn default() -> Self {
        Prior { blank: 0.1, beta: [1.0, 11.0], uniform: 0.3, quiet: 0.03, unmeasured_ploidy: 0.008 }
    }
}

impl Prior {
    pub(super) fn draw(&self, rng: &mut Rng) -> f32 {
        if chance(rng, self.blank) {
            return 0.0;
        }
        let fraction: f32 = match rand_distr::Beta::new(self.beta[0], self.beta[1]) {
            Ok(beta) if !chance(rng, self.uniform) => rng.sample(beta),
            _ => rng.random(),
        };
        fraction.clamp(1e-5, 0.999)
    }
}

/// The range of samples that a model is trained for: the `[samples]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SampleSettings {
    /// Log-uniform ranges of the number of fragments, of which each sample takes one at random.
    pub reads: Vec<[f32; 2]>,
    /// The builds, likewise.
    pub builds: Vec<Build>,
    /// The bin sizes in bases, likewise.
    pub bin_sizes: Vec<u32>,
    /// Whether the correction fits the templates to each sample, or only GC.
    pub background_fit: bool,
    /// The share of samples corrected with templates that leave their lab out.
    pub new_lab: f32,
    /// The share corrected that way but with a panel of 3 to 30 of their lab's controls.
    pub panel: f32,
    /// The share with an inherited copy-number variant.
    pub germline: f32,
    /// The share with a blood clone's del(20q), del(13q) or +12.
    pub blood_clone: f32,
    /// The share whose bins were interpolated, as by a liftover, so that neighbours share their noise.
    pub resampled: f32,
    /// The share with up to a quarter of their bins missing.
    pub missing_bins: f32,
    /// The share with whole chromosomes missing.
    pub missing_chromosomes: f32,
    /// Whether they are the off-target reads of capture libraries. Those of a `new_lab` then have no panel.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub capture: bool,
}

impl Default for SampleSettings {
    fn default() -> Self {
        SampleSettings {
            reads: vec![[5e4, 5e8], [3e5, 5e7], [2e6, 4e7]],
            builds: Build::ALL.to_vec(),
            bin_sizes: [500, 500, 500, 500, 500, 1000, 1000, 1000, 1000, 1000, 2500, 5000, 5000, 5000]
                .map(|kb| kb * 1000)
                .to_vec(),
            background_fit: true,
            new_lab: 0.25,
            panel: 0.04,
            germline: 0.3,
            blood_clone: 0.03,
            resampled: 0.06,
            missing_bins: 0.25,
            missing_chromosomes: 0.1,
            capture: false,
        }
    }
}

impl SampleSettings {
    /// Says what is out of range.
    pub fn check(&self) -> Result<(), String> {
        if self.reads.is_empty() || !self.reads.iter().all(|&[low, high]| 1e4 <= low && low <= high && high <= 1e10) {
            return Err("samples.reads must list ranges [low, high] between 1e4 and 1e10".to_owned());
        }
        if self.builds.is_empty() || self.bin_sizes.is_empty() {
            return Err("samples.builds and samples.bin_sizes must not be empty".to_owned());
        }
        self.bin_sizes.iter().try_for_each(|&size| Grid::try_from((Build::Hg19, size)).map(drop))
    }

    pub(super) fn draw_reads(&self, rng: &mut Rng) -> f32 {
        let &[low, high] = self.reads.choose(rng).expect("checked settings list a range");
        log_uniform(rng, low, high)
    }

    pub(super) fn draw_grid(&self, rng: &mut Rng) -> Grid {
        let choice = self.builds.choose(rng).zip(self.bin_sizes.choose(rng));
        choice.and_then(|(&build, &size)| Grid::new(build, size)).expect("checked settings give a grid")
    }

    pub(super) fn draw_lab(&self, rng: &mut Rng) -> Lab {
        match rng.random::<f32>() {
            draw if draw < self.new_lab => Lab::New,
            draw if draw < self.new_lab + self.panel => Lab::Panel(log_uniform(rng, 3.0, 31.0) as usize),
            _ => Lab::Known,
        }
    }
}
