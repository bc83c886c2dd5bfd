//! The regressors that come from the reference sequence.

use crate::genome::Tracks;

/// GC content in SDs from the genome's mean. The few bins beyond the limits would bend a polynomial.
pub fn gc_score(gc: f32) -> f32 {
    (gc.clamp(0.33, 0.6) - 0.41) / 0.05
}

const SEQUENCE_TERMS: usize = 10;

/// A quartic in GC, three stand-ins for mappability, and their products with GC, which tell
/// Alu-rich bins from other GC-rich ones. Each factor is a generous log2 effect size.
pub(super) fn sequence_terms(tracks: &Tracks) -> [Vec<f32>; SEQUENCE_TERMS] {
    let gc_power = |power, size: f32| tracks.gc.iter().map(|&gc| size * gc_score(gc).powi(power)).collect();
    let scaled = |track: &[f32], size: f32| track.iter().map(|share| size * share).collect();
    let by_gc = |track: &[f32], typical: f32, power, size: f32| {
        track.iter().zip(&tracks.gc).map(|(share, &gc)| size * (share - typical) * gc_score(gc).powi(power)).collect()
    };
    [
        by_gc(&tracks.repeat, 0.5, 1, 0.2),
        by_gc(&tracks.repeat, 0.5, 2, 0.06),
        by_gc(&tracks.long_repeat, 0.05, 1, 0.3),
        gc_power(1, 0.2),
        gc_power(2, 0.05),
        gc_power(3, 0.01),
        gc_power(4, 0.002),
        scaled(&tracks.long_repeat, 0.7),
        scaled(&tracks.repeat, 0.3),
        scaled(&tracks.usable, 1.0),
    ]
}
