//! Gains too high for anything inherited, which are worth naming whatever the call.

use crate::genome::{Bin, Chrom, Gene, common_variant_bases};
use crate::profile::{Measurement, Profile};

/// Four inherited copies give a ratio of 2.
const STRONG_RATIO: f32 = 2.3;
const STRONG_SDS: f32 = 8.0;

/// Neighbouring bins that are strongly gained.
#[derive(Clone, Debug, PartialEq)]
pub struct Amplicon {
    /// Where it lies.
    pub place: Bin,
    /// Its highest linear ratio.
    pub ratio: f32,
    /// The shipped genes in it, the usual targets first.
    pub genes: Vec<&'static Gene>,
}

/// Whether a `ratio` with this `sd` about 1 is a strong amplicon's.
pub(super) fn is_strong(ratio: f32, sd: f32) -> bool {
    ratio > STRONG_RATIO && ratio - 1.0 > STRONG_SDS * sd
}

impl Amplicon {
    /// The profile's strong amplicons, the highest first. One with no gene must be two unmasked bins wide, or it may
    /// be a pile-up of artefacts.
    pub(crate) fn all(profile: &Profile) -> Vec<Amplicon> {
        let (build, least) = (profile.grid.build(), STRONG_RATIO.log2());
        let high = (0..profile.grid.range(Chrom::X).end).filter(|&bin| profile.log2[bin] > least);
        let measured = high.filter_map(|bin| Some((bin, profile.measurement(bin)?)));
        let strong: Vec<(usize, Measurement)> =
            measured.filter(|(_, bin)| is_strong(bin.ratio, bin.weight.sqrt().recip())).collect();
        let amplicon = |run: &[(usize, Measurement)]| {
            let place = Bin { end: run[run.len() - 1].1.place.end, ..run[0].1.place };
            let inside = |gene: &&Gene| gene.place(build).is_some_and(|gene| 2 * gene.overlap(place) >= gene.width());
            let mut genes: Vec<&Gene> = Gene::shipped().iter().filter(inside).collect();
            genes.sort_by_key(|gene| !gene.is_usual_target);
            let is_wide = run.iter().filter(|(bin, _)| profile.masks[*bin].is_none()).count() >= 2;
            let is_common = 2 * common_variant_bases(build, place, true) > place.width();
            let ratio = run.iter().map(|(_, bin)| bin.ratio).fold(0.0, f32::max);
            ((is_wide || !genes.is_empty()) && !is_common).then_some(Amplicon { place, ratio, genes })
        };
        let runs = strong.chunk_by(|a, b| a.1.place.chrom == b.1.place.chrom && a.0 + 1 == b.0);
        let mut amplicons: Vec<Amplicon> = runs.filter_map(amplicon).collect();
        amplicons.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
        amplicons
    }
}

impl std::fmt::Display for Amplicon {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<&str> = self.genes.iter().take(4).map(|gene| gene.name.as_str()).collect();
        let genes = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
        write!(f, "{}{genes} at {:.1} times the usual level", self.place, self.ratio)
    }
}
