//! From counts to a corrected profile: masks, the background fit, noise level, germline events and sex.
//!
//! Training examples and real samples both go through [`Corrector::correct`].

mod background;
mod correct;
mod design;
mod germline;
mod pieces;
mod regressors;
mod sex;
mod templates;

pub use correct::{Corrector, despike};
pub use design::gc_score;
pub use germline::{GermlineEvent, GermlineKind};
pub use pieces::Piece;
pub(crate) use pieces::partition;
pub use sex::{Sex, SexEvidence};
pub use templates::{Template, Templates};

use crate::genome::Grid;

/// A sample with its background removed. Each per-bin vector covers the whole of `grid`.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The input's own bins.
    pub grid: Grid,
    /// The log2 ratio to the mean autosomal log2 level, X and Y included. NaN where masked.
    pub log2: Vec<f32>,
    /// Why each masked bin is masked.
    pub masks: Vec<Option<Mask>>,
    /// What the estimate rests on: the linear form of `log2` on the autosomes, with lone spikes
    /// replaced and germline events left out. NaN elsewhere.
    pub ratio: Vec<f32>,
    /// Stretches of constant `ratio`, in order. None crosses a centromere.
    pub pieces: Vec<Piece>,
    /// The SD of one bin's linear ratio, measured between neighbours.
    pub noise: f32,
    /// The RMS of the log2 background that was removed.
    pub background: f32,
    /// The share of autosomal bins that were lone spikes.
    pub spike_share: f32,
    /// Full-amplitude events in an otherwise quiet genome.
    pub germline: Vec<GermlineEvent>,
    /// What X and Y show.
    pub sex: SexEvidence,
}

impl Profile {
    /// The noise that the same library would have in 500 kb bins.
    pub fn noise_at_500_kb(&self) -> f32 {
        self.noise * (self.grid.coarseness() as f32).sqrt()
    }
}

/// Why a bin is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mask {
    /// Over a tenth of it is an assembly gap or blacklisted.
    Unmappable,
    /// It touches a centromere.
    Centromere,
    /// Its coverage is erratic in cancer-free controls.
    Unstable,
    /// The input has no reads or no value there.
    NoData,
}
