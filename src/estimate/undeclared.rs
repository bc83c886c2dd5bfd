//! Signs of a capture library in equal bins, which nothing marks as one. The limits tell simulated libraries from
//! simulated whole genomes.

use std::f32::consts::LN_2;

use crate::genome::Chrom;
use crate::input::is_enrichment;
use crate::numeric::{known, mad};
use crate::profile::{EventKind, Profile};

/// The noise in 500 kb bins, beyond what counting explains, that even a clean capture library has.
const LEAST_UNEXPLAINED: f32 = 0.05;
/// This much needs no other sign. A whole genome has it only under 0.05x, and then its counts would explain it.
const PLAIN_NOISE: f32 = 0.075;
/// Its background's SD between neighbouring windows of 8 Mb.
const LEAST_WAVES: f32 = 0.015;
/// Waves this high need no other sign, unless the whole drift is more than a background's.
const PLAIN_WAVES: f32 = 0.018;
const MOST_DRIFT: f32 = 0.055;
/// The share of its bins that lie 2.5 SDs from their neighbours. Counting noise gives 1.2%.
const LEAST_TAILS: f32 = 0.04;

/// Whether lone bins far above their neighbours hold as many of the reads as a capture library's baits do.
pub(super) fn is_enriched(profile: &Profile) -> bool {
    let mut excess = [0.0; Chrom::COUNT];
    for event in profile.events.iter().filter(|event| event.kind == EventKind::Focal && event.shift() > 1.0) {
        excess[event.chrom.index()] += f64::from(event.ratio - event.around);
    }
    let rest = profile.pieces.iter().map(|piece| f64::from(piece.ratio) * piece.measured as f64);
    let all = rest.chain(excess).sum::<f64>();
    is_enrichment(excess.map(|excess| excess / all))
}

/// Whether the profile has a capture library's noise, and its tumour is faint enough to be that library's background.
/// `counting` is the most variance that counting explains, which is 0 unless the input is counts.
///
/// That background changes nearly as much between neighbouring windows as over the whole genome, or has many outlying
/// bins. A tumour's changes are mostly longer.
pub(super) fn has_capture_noise(profile: &Profile, counting: f32) -> bool {
    let unexplained = ((profile.noise.powi(2) - counting) * profile.grid.coarseness() as f32).sqrt();
    let (drift, (waves, by_chance)) = (profile.own_drift(), waves(profile));
    let is_wavy = waves > LEAST_WAVES.max(0.5 * drift);
    let is_noisy = unexplained > LEAST_UNEXPLAINED && drift < 0.8 * unexplained;
    // Wide bins hide a library's waves and outliers, but not how much they vary.
    let is_plainly_noisy = unexplained > PLAIN_NOISE.max(4.0 * drift);
    let is_plainly_wavy = waves > PLAIN_WAVES.max(0.6 * drift).max(by_chance) && drift < MOST_DRIFT;
    is_plainly_noisy || is_plainly_wavy || is_noisy && (is_wavy || tails(profile) > LEAST_TAILS)
}

/// The SD between neighbouring windows of 8 Mb: beyond the bins' noise, or NaN if it is not; and from that noise.
fn waves(profile: &Profile) -> (f32, f32) {
    let width = (16 / profile.grid.coarseness()).max(2);
    let steps: Vec<f32> = profile.window_means(width).array_windows().map(|[a, b]| b - a).collect();
    let by_chance = profile.noise / (width as f32).sqrt();
    ((mad(&steps).powi(2) / 2.0 - by_chance * by_chance).sqrt(), by_chance)
}

/// The share of the bins that lie 2.5 SDs from the mean of their two neighbours.
fn tails(profile: &Profile) -> f32 {
    let (log2, limit) = (known(&profile.as_control()), 2.5 * 1.5f32.sqrt() * profile.noise / LN_2);
    let outliers = log2.array_windows().filter(|[before, bin, after]| (bin - (before + after) / 2.0).abs() > limit);
    outliers.count() as f32 / log2.len() as f32
}
