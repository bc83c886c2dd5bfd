//! The regressors that come from the reference sequence.

use serde::{Deserialize, Serialize};

use crate::genome::{Build, Mapping, Tracks};

/// The GC shares at which the fitted curve may bend. They are closer at the AT-rich end, which is narrower.
const GC_KNOTS: [f32; 12] = [0.34, 0.355, 0.37, 0.385, 0.4, 0.42, 0.44, 0.46, 0.48, 0.5, 0.52, 0.54];

/// The version of the steps from coverage to the network's input. A model's weights are valid with one only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preprocessing {
    /// Corrects for GC and repeats. The models of ctfrac 0.2.0 have it.
    #[serde(rename = "1")]
    GcAndRepeats,
    /// Also corrects for mappability, the 1000 Genomes residual and sharp dropouts in GC.
    #[serde(rename = "2")]
    Mappability,
}

impl Preprocessing {
    /// What this release trains with.
    pub const CURRENT: Preprocessing = Preprocessing::Mappability;

    /// Its regressors per 500 kb bin. Each is scaled to a generous effect in log2.
    pub(super) fn terms(self, build: Build) -> Vec<Vec<f32>> {
        let mut terms = smooth_terms(Tracks::of(build));
        if self == Preprocessing::Mappability {
            terms.extend(mapping_terms(Mapping::of(build)));
            terms.extend(gc_bends(&Tracks::of(build).gc));
        }
        terms
    }
}

/// GC content in SDs from the genome's mean. The few bins beyond the limits would bend a polynomial.
pub fn gc_score(gc: f32) -> f32 {
    (gc.clamp(0.33, 0.6) - 0.41) / 0.05
}

fn scaled(track: &[f32], size: f32) -> Vec<f32> {
    track.iter().map(|share| size * share).collect()
}

/// A quartic in GC, repeats and gaps, and the repeats' products with GC, which tell Alu-rich bins from other GC-rich
/// ones.
fn smooth_terms(tracks: &Tracks) -> Vec<Vec<f32>> {
    let gc_power = |power, size: f32| tracks.gc.iter().map(|&gc| size * gc_score(gc).powi(power)).collect();
    let by_gc = |track: &[f32], typical: f32, power, size: f32| {
        track.iter().zip(&tracks.gc).map(|(share, &gc)| size * (share - typical) * gc_score(gc).powi(power)).collect()
    };
    vec![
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

/// Three measures of mappability, since read length and the MAPQ filter decide how much of a repeat is lost.
fn mapping_terms(mapping: &Mapping) -> impl Iterator<Item = Vec<f32>> {
    let sized = [
        (&mapping.known, 1.0),
        (&mapping.mappability, 1.5),
        (&mapping.under_85, 1.0),
        (&mapping.under_60, 1.0),
        (&mapping.unrated, 0.2),
        (&mapping.residual, 1.0),
        (&mapping.gc_square, 0.03),
        (&mapping.unmappable_gc, 0.3),
    ];
    sized.into_iter().chain(mapping.gc_tails.iter().map(|tail| (tail, 2.0))).map(|(track, size)| scaled(track, size))
}

/// A triangle on each knot but the last. With them the curve follows a dropout that is too sharp for a polynomial.
fn gc_bends(gc: &[f32]) -> impl Iterator<Item = Vec<f32>> {
    (0..GC_KNOTS.len() - 1).map(|knot| {
        let (before, at, after) =
            (knot.checked_sub(1).map_or(-1.0, |k| GC_KNOTS[k]), GC_KNOTS[knot], GC_KNOTS[knot + 1]);
        let (rise, fall) = ((at - before).recip(), (after - at).recip());
        gc.iter().map(|gc| 0.06 * ((gc - before) * rise).min((after - gc) * fall).max(0.0)).collect()
    })
}
