//! Everything that a sample's files say, worked out once so that they agree.

use serde::Serialize;

use super::summary::rounded;
use super::{RunInfo, Summary};
use crate::estimate::segments::{CopyNumber, normal_copies, t_mad};
use crate::estimate::{Call, Estimate, JointGrid, Mode};
use crate::genome::Chrom;
use crate::genome::Sex;
use crate::numeric::mad;
use crate::profile::Profile;

/// The posterior grid's cells along each side.
pub const GRID_CELLS: usize = 64;

pub(super) struct Findings<'a> {
    pub estimate: &'a Estimate,
    pub profile: &'a Profile,
    pub run: &'a RunInfo,
    pub summary: Summary,
    pub measures: Measures,
    pub grid: JointGrid,
    /// Empty unless a tumour was detected.
    pub modes: Vec<Mode>,
    pub copy_number: CopyNumber,
}

/// The columns that `summary.tsv` adds to a [`Summary`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measures {
    /// The share of the autosomes that is gained or lost. `None` if the sample is unreliable.
    pub altered_share: Option<f64>,
    /// The [t-MAD-like score](t_mad).
    pub t_mad: f64,
    /// ichorCNA's measure of noise, in the input's own bins.
    pub mad: f64,
    /// The fragments counted, if the input held reads.
    pub fragments: Option<u64>,
    /// What the sample's file names start with.
    pub file_stem: String,
}

impl<'a> Findings<'a> {
    pub fn new(estimate: &'a Estimate, run: &'a RunInfo) -> Findings<'a> {
        let (profile, grid) = (&estimate.profile, estimate.posterior.grid(GRID_CELLS));
        let copy_number = CopyNumber::of(estimate, &grid);
        let autosomal: Vec<f32> = (0..profile.grid.autosomal_bins()).map(|bin| profile.unmasked_log2(bin)).collect();
        let steps: Vec<f32> = autosomal.windows(2).map(|pair| pair[1].exp2() - pair[0].exp2()).collect();
        let measures = Measures {
            altered_share: copy_number.altered_share.map(|share| rounded(share, 4)),
            t_mad: rounded(t_mad(profile).into(), 4),
            mad: rounded(mad(&steps).into(), 4),
            fragments: estimate.reads.as_ref().map(|reads| reads.counted),
            file_stem: run.file_stem(&estimate.sample),
        };
        let modes = if estimate.call == Call::Detected { grid.modes() } else { Vec::new() };
        Findings { summary: estimate.into(), estimate, profile, run, measures, grid, modes, copy_number }
    }

    /// The unrounded copy number that a relative log2 ratio stands for, if a tumour was detected.
    pub fn unrounded_copies(&self, chrom: Chrom, log2: f32) -> Option<f64> {
        let normal = normal_copies(self.profile, chrom)?;
        let ratio = f64::from(log2).exp2() * f64::from(normal) / 2.0;
        Some(self.copy_number.solution?.copies(ratio, normal)).filter(|copies| copies.is_finite())
    }

    /// Whether healthy cells have one copy of `chrom`.
    pub fn is_single(&self, chrom: Chrom) -> bool {
        !chrom.is_autosome() && self.profile.sex.call == Sex::Male
    }
}
