//! What a rule finds in a profile: a label on some bins, which keep their values.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use crate::genome::{Bin, Chrom, Grid};

/// Some bins that stand out, and the likeliest reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The reason.
    pub kind: EventKind,
    /// Its chromosome.
    pub chrom: Chrom,
    /// Its first base, from 0.
    pub start: u32,
    /// One past its last base.
    pub end: u32,
    /// Its bins on the profile's grid.
    pub bins: Range<usize>,
    /// Its linear ratio.
    pub ratio: f32,
    /// The linear ratio that it stands out from.
    pub around: f32,
    /// How many SDs it stands out by.
    pub z_score: f32,
    /// Whether the matched normal has it. Its ratios are then the normal's.
    pub in_normal: bool,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// One bin far from its neighbours. It may be a tumour's, a common variant or a mapping artefact.
    Focal,
    /// A variant in every cell of the body.
    Inherited(Variant),
    /// A lone change that clonal haematopoiesis typically makes, in some of the cells.
    BloodClone,
    /// Fewer reads than the tumour can explain.
    Dropout,
}

/// The kinds of inherited event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// One copy.
    Deletion,
    /// Three copies.
    Duplication,
    /// Three copies of a whole chromosome.
    Trisomy,
}

impl EventKind {
    /// Its name in output files.
    pub fn name(self) -> &'static str {
        match self {
            EventKind::Focal => "focal",
            EventKind::Inherited(_) => "germline",
            EventKind::BloodClone => "blood_clone",
            EventKind::Dropout => "dropout",
        }
    }
}

impl Event {
    /// Where it lies.
    pub fn place(&self) -> Bin {
        Bin { chrom: self.chrom, start: self.start, end: self.end }
    }

    /// Its ratio over the one that it stands out from, less 1.
    pub fn shift(&self) -> f32 {
        self.ratio / self.around - 1.0
    }

    /// The event over `bins`, whose ratio has the standard error `sd`.
    pub(crate) fn new(kind: EventKind, grid: Grid, bins: Range<usize>, [ratio, around, sd]: [f32; 3]) -> Event {
        let (first, last) = (grid.bin(bins.start), grid.bin(bins.end - 1));
        let whole = kind == EventKind::Inherited(Variant::Trisomy);
        let (start, end) = if whole { (0, grid.build().length(first.chrom)) } else { (first.start, last.end) };
        let z_score = (ratio - around).abs() / sd;
        Event { kind, chrom: first.chrom, start, end, bins, ratio, around, z_score, in_normal: false }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            EventKind::Focal => "focal change",
            EventKind::Inherited(Variant::Trisomy) => return write!(f, "constitutional trisomy {}", self.chrom),
            EventKind::Inherited(Variant::Deletion) => "germline deletion",
            EventKind::Inherited(Variant::Duplication) => "germline duplication",
            EventKind::Dropout => "dropout",
            // It may as well be an artefact of the normal's library, so the words name no cause.
            EventKind::BloodClone if self.in_normal && self.ratio > self.around => "gain",
            EventKind::BloodClone if self.in_normal => "loss",
            EventKind::BloodClone => {
                let (chrom, cells) = (self.chrom, 200.0 * self.shift().abs());
                let change = if self.ratio > self.around { format!("+{chrom}") } else { format!("del({chrom}q)") };
                return write!(f, "clonal haematopoiesis: a lone {change} in about {cells:.0}% of cells");
            }
        };
        write!(f, "{what} at {}", self.place())
    }
}
