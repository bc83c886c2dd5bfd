//! What the simulator has learnt from real tumours. `examples/fit_propensities.rs` fits it.

use std::sync::LazyLock;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::random::{Rng, normal_f64, uniform_f64};

/// Where real tumours gain, lose and amplify, and what their genomes look like as a whole.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Propensities {
    /// [`Propensities::VERSION`] when it was written.
    pub version: u32,
    /// The data that it was fitted to.
    pub credit: String,
    /// The relative rate of gains per [`Propensities::WINDOW`] bins, in percent of the highest.
    pub gain: Vec<u8>,
    /// The same for losses.
    pub loss: Vec<u8>,
    /// Recurrent amplicons.
    pub hotspots: Vec<Hotspot>,
    /// The mixture that whole genomes are drawn from.
    pub strata: Vec<Stratum>,
}

/// A recurrently amplified place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hotspot {
    /// Its bin of the model grid.
    pub bin: usize,
    /// The number of tumours that amplify it.
    pub tumors: usize,
}

/// A group of real tumours that are similar in doubling, aberrant share and ploidy.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stratum {
    /// Whether their genomes have doubled.
    pub doubled: bool,
    /// Their number.
    pub tumors: usize,
    /// The range of the share that is not 1+1 copies, or 2+2 after a doubling.
    pub aberrant: [f64; 2],
    /// The mean and SD of ploidy.
    pub ploidy: [f64; 2],
    /// The mean and SD of ln(1 + breakpoints).
    pub log_breakpoints: [f64; 2],
}

/// A draw from the strata.
pub(super) struct GenomeSummary {
    pub doubled: bool,
    pub aberrant: f64,
    pub ploidy: f64,
    pub breakpoints: f64,
}

impl Propensities {
    /// The version of the stored format.
    pub const VERSION: u32 = 1;
    /// The bins that share a gain and a loss rate.
    pub const WINDOW: usize = 10;

    /// The fit that ships in the binary.
    pub fn embedded() -> &'static Propensities {
        static FIT: LazyLock<Propensities> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../assets/tumor_propensities.json")).expect("the asset is tested")
        });
        &FIT
    }

    /// True in proportion to the rate of gains, or losses, at `bin`.
    pub(super) fn accepts(&self, bin: usize, gain: bool, rng: &mut Rng) -> bool {
        rng.random_range(0..100) < if gain { &self.gain } else { &self.loss }[bin / Self::WINDOW]
    }

    pub(super) fn draw_hotspot(&self, rng: &mut Rng) -> usize {
        self.hotspots.choose_weighted(rng, |hotspot| hotspot.tumors).expect("the asset has hotspots").bin
    }

    pub(super) fn draw_genome(&self, doubled_share: f64, rng: &mut Rng) -> GenomeSummary {
        let doubled = rng.random_bool(doubled_share);
        let weight = |stratum: &Stratum| if stratum.doubled == doubled { stratum.tumors } else { 0 };
        let stratum = self.strata.choose_weighted(rng, weight).expect("the asset has strata of both kinds");
        GenomeSummary {
            doubled,
            aberrant: uniform_f64(rng, stratum.aberrant),
            ploidy: normal_f64(rng, stratum.ploidy),
            breakpoints: normal_f64(rng, stratum.log_breakpoints).exp_m1().clamp(0.0, 800.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tumor::layout::LAYOUT;

    #[test]
    fn the_asset_fits_the_grid_and_knows_8q_gain_and_17p_loss() {
        let fit = Propensities::embedded();
        assert_eq!(fit.version, Propensities::VERSION);
        assert_eq!([fit.gain.len(), fit.loss.len()], [LAYOUT.bins.div_ceil(Propensities::WINDOW); 2]);
        assert!(fit.hotspots.iter().all(|hotspot| hotspot.bin < LAYOUT.bins));
        let window =
            |number: usize, mb: usize| (LAYOUT.autosomes[number - 1].bins.start + 2 * mb) / Propensities::WINDOW;
        let (myc, tp53) = (window(8, 128), window(17, 8));
        assert!(fit.gain[myc] / 3 > fit.loss[myc] && fit.loss[tp53] / 3 > fit.gain[tp53]);
    }
}
