//! Everything that a sample's files say, worked out once so that they agree.

use serde::Serialize;

use super::summary::rounded;
use super::{RunInfo, Summary};
use crate::estimate::segments::{CopyNumber, normal_copies, relative_log2, single_copy_shift, t_mad};
use crate::estimate::{Amplicon, Call, Estimate, GRID_CELLS, GeneCall, GeneCaller, JointGrid, Mode};
use crate::genome::Chrom;
use crate::genome::Sex;
use crate::numeric::mad;
use crate::profile::{Detail, Profile};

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
    pub detail: Detail,
    pub amplicons: Vec<Amplicon>,
    /// One for each of the run's genes.
    pub genes: Vec<GeneCall>,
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
    /// The median fragment length, if the input gave lengths.
    pub median_fragment_length: Option<u32>,
    /// The share of fragments under 150 bp, likewise.
    pub short_fragment_share: Option<f64>,
    /// The share of a capture library's reads at its baits, if the input has those.
    pub on_target_share: Option<f64>,
}

impl<'a> Findings<'a> {
    pub fn new(estimate: &'a Estimate, run: &'a RunInfo) -> Findings<'a> {
        let (profile, grid) = (&estimate.profile, estimate.posterior.grid(GRID_CELLS));
        let copy_number = CopyNumber::of(estimate);
        let detail = estimate.detail();
        let mut caller = GeneCaller::new(estimate, &copy_number, &detail);
        let genes = run.genes().iter().map(|gene| caller.call(gene)).collect();
        let lengths = estimate.reads.as_ref().and_then(|reads| reads.length_summary());
        let autosomal: Vec<f32> = (0..profile.grid.autosomal_bins()).map(|bin| profile.unmasked_log2(bin)).collect();
        let steps: Vec<f32> = autosomal.windows(2).map(|pair| pair[1].exp2() - pair[0].exp2()).collect();
        let measures = Measures {
            altered_share: copy_number.altered_share.map(|share| rounded(share, 4)),
            t_mad: rounded(t_mad(profile).into(), 4),
            mad: rounded(mad(&steps).into(), 4),
            fragments: estimate.reads.as_ref().map(|reads| reads.counted),
            median_fragment_length: lengths.map(|(median, _)| median),
            short_fragment_share: lengths.map(|(_, share)| rounded(share, 4)),
            on_target_share: estimate.capture.as_ref().and_then(|capture| Some(rounded(capture.on_target_share?, 4))),
            file_stem: run.file_stem(&estimate.sample),
        };
        let modes = if estimate.call == Call::Detected { grid.modes() } else { Vec::new() };
        Findings {
            summary: estimate.into(),
            estimate,
            profile,
            run,
            measures,
            grid,
            modes,
            copy_number,
            detail,
            genes,
            amplicons: Amplicon::all(profile),
        }
    }

    /// The ploidy that copies are counted with, or else the posterior's median.
    pub fn ploidy(&self) -> f64 {
        self.copy_number.solution.map_or(self.summary.ploidy, |solution| rounded(solution.ploidy, 3))
    }

    /// The unrounded copy number that a relative log2 ratio stands for: the tumour's if there is a solution, and
    /// otherwise that of the sample's cells together.
    pub fn unrounded_copies(&self, chrom: Chrom, log2: f32) -> f64 {
        let normal = normal_copies(self.profile, chrom);
        let ratio = f64::from(log2).exp2() / f64::from(single_copy_shift(self.profile, chrom)).exp2();
        self.copy_number.solution.zip(normal).map_or(2.0 * ratio, |(solution, normal)| solution.copies(ratio, normal))
    }

    /// The relative log2 ratio to plot for a bin. A masked bin is NaN, unless it lies in a strong amplicon or in a
    /// segment whose bins are all masked.
    pub fn shown_log2(&self, bin: usize) -> f32 {
        let profile = self.profile;
        let is_own_segment = || {
            self.copy_number.segment_at(bin).is_some_and(|s| profile.masks[s.bins.clone()].iter().all(Option::is_some))
        };
        let is_amplicon = || self.amplicons.iter().any(|amplicon| amplicon.place.overlap(profile.grid.bin(bin)) > 0);
        match profile.masks[bin] {
            Some(_) if is_own_segment() || is_amplicon() => {
                profile.log2[bin] + single_copy_shift(profile, profile.grid.bin(bin).chrom)
            }
            _ => relative_log2(profile, bin),
        }
    }

    /// Whether healthy cells have one copy of `chrom`.
    pub fn is_single(&self, chrom: Chrom) -> bool {
        !chrom.is_autosome() && self.profile.sex.call == Sex::Male
    }
}
