//! From counts to a corrected profile: masks, the background fit, pieces, labelled events and sex.
//!
//! Training examples and real samples both go through [`Corrector::correct`]. The [`Profile`] keeps every measured
//! value. What a rule finds is an [`Event`] beside the values, and each consumer takes the [`View`] that suits it.

mod background;
mod correct;
mod design;
mod detail;
mod dropout;
mod event;
mod focal;
mod origin;
mod pieces;
mod regressors;
mod scan;
mod sequence;
mod sequencing;
mod sex;
pub(crate) mod templates;
mod values;
mod view;

pub(crate) use correct::Corrector;
pub use detail::{Detail, Measurement};
pub use event::{Event, EventKind, Variant};
pub(crate) use focal::{despike, is_wild};
pub use pieces::Piece;
pub(crate) use scan::{FOCAL_SDS, Stretch, level_sd};
pub use sequence::Preprocessing;
pub(crate) use sequence::gc_score;
pub use sequencing::Sequencing;
pub use sex::SexEvidence;
pub(crate) use templates::{Template, Templates};
pub use values::{Log2Ratios, Ratios};
pub use view::View;

use crate::genome::{Bin, Chrom, Grid};

/// A sample with its background removed. Each per-bin vector covers the whole of `grid`.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The input's own bins.
    pub grid: Grid,
    /// The log2 ratio to the autosomes' mean of every bin that the input has, masked ones, X and Y included.
    pub log2: Log2Ratios,
    /// 1 over the variance of each bin's linear ratio, and 0 where the bin says nothing of copy number.
    pub weights: Vec<f32>,
    /// Why each masked bin is masked.
    pub masks: Vec<Option<Mask>>,
    /// Runs of constant level over chromosomes 1-22 and X, in order. None crosses a centromere.
    pub pieces: Vec<Piece>,
    /// What stands out: first the events with another cause than the tumour, then the focal ones, each in order.
    pub events: Vec<Event>,
    /// The SD of a typical bin's linear ratio, measured between neighbours.
    pub noise: f32,
    /// The background that was removed.
    pub background: Log2Ratios,
    /// What X and Y show.
    pub sex: SexEvidence,
    /// Where its reads come from.
    pub sequencing: Sequencing,
    /// The narrow places that stand out in the matched normal, each with its shift.
    pub(crate) narrow_in_normal: Vec<(Bin, f32)>,
}

impl Profile {
    /// The noise that the same library would have in 500 kb bins.
    pub fn noise_at_500_kb(&self) -> f32 {
        self.noise * (self.grid.coarseness() as f32).sqrt()
    }

    /// A bin's log2 ratio, or NaN if it is masked.
    pub(crate) fn unmasked_log2(&self, bin: usize) -> f32 {
        if self.masks[bin].is_none() { self.log2[bin] } else { f32::NAN }
    }

    /// The RMS of the background over the autosomal bins that a sample can have.
    pub(crate) fn background_rms(&self) -> f32 {
        let bins = self.background.iter().zip(&self.masks).take(self.grid.autosomal_bins());
        let mappable = bins.filter(|(_, mask)| matches!(mask, None | Some(Mask::NoData)));
        crate::numeric::average(mappable.map(|(value, _)| f64::from(value * value))).sqrt() as f32
    }

    /// The share of the measured autosomal bins that are [focal](EventKind::Focal).
    pub(crate) fn spike_share(&self) -> f32 {
        let spikes = self.events.iter().filter(|event| event.kind == EventKind::Focal && event.chrom.is_autosome());
        spikes.count() as f32 / self.autosomal_pieces().iter().map(|piece| piece.measured).sum::<usize>().max(1) as f32
    }

    /// [`Profile::as_control`], with only a `share` of each piece's level. With none, any tumour is gone too.
    pub(crate) fn with_levels_scaled(&self, share: f32) -> Log2Ratios {
        let mut log2 = self.as_control();
        for piece in self.autosomal_pieces() {
            let removed = (1.0 - share) * piece.ratio.log2();
            log2.0[piece.bins.clone()].iter_mut().for_each(|log2| *log2 -= removed);
        }
        log2
    }

    /// The pieces of chromosomes 1-22.
    pub fn autosomal_pieces(&self) -> &[Piece] {
        &self.pieces[..self.pieces.partition_point(|piece| piece.bins.start < self.grid.autosomal_bins())]
    }

    /// The events that are not put down to the tumour.
    pub fn other_causes(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().take_while(|event| event.kind != EventKind::Focal)
    }

    /// The one of [`Profile::other_causes`] that covers `bin`, if any.
    pub fn other_cause_at(&self, bin: usize) -> Option<&Event> {
        self.other_causes().find(|event| event.bins.contains(&bin))
    }

    /// The autosomes with data for under a tenth of their mappable bins.
    pub fn missing_chromosomes(&self) -> Vec<Chrom> {
        let is_missing = |&chrom: &Chrom| {
            let count = |mask| self.masks[self.grid.range(chrom)].iter().filter(|&&other| other == mask).count();
            9 * count(None) < count(Some(Mask::NoData))
        };
        Chrom::autosomes().filter(is_missing).collect()
    }

    /// Why the estimate leaves `bin` out, by the name that output files give it.
    pub fn left_out(&self, bin: usize) -> Option<&'static str> {
        self.masks[bin].map(Mask::name).or_else(|| Some(self.other_cause_at(bin)?.kind.name()))
    }
}

/// Why a bin has no weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Mask {
    /// Its name in output files.
    pub fn name(self) -> &'static str {
        match self {
            Mask::Unmappable => "unmappable",
            Mask::Centromere => "centromere",
            Mask::Unstable => "unstable",
            Mask::NoData => "no_data",
        }
    }
}
