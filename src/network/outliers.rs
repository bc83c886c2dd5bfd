//! Features that describe single events. In a genome with only a few, the level and the lattice say little.

use crate::numeric::soft_log;
use crate::profile::{EventKind, Piece, Profile};

/// The number of pieces that are described one by one, and the features of each.
const LEADERS: usize = 4;
const PER_LEADER: usize = 6;
const OF_OTHER_CAUSES: usize = 6;
pub(super) const FEATURES: usize = LEADERS * PER_LEADER + OF_OTHER_CAUSES;
/// The shortest piece that counts, in 500 kb bins. A shorter one may be an amplicon, whose height says little about the
/// fraction.
const LONG: usize = 20;
/// The SD of a piece's ratio that more bins would not reduce.
const DRIFT: f32 = 0.004;

/// A long piece that stands far from the commonest ratio.
pub(super) struct Leader {
    shift: f32,
    z_score: f32,
    bins: f32,
    /// Its share of its chromosome's bins.
    cover: f32,
}

/// The long pieces that stand furthest from `mode`, in SDs, the furthest first.
pub(super) fn leaders(profile: &Profile, pieces: &[Piece], mode: f32) -> Vec<Leader> {
    let grid = profile.grid;
    let z_score = |piece: &Piece| (piece.ratio - mode).abs() / (piece.variance + DRIFT * DRIFT).sqrt();
    let long = pieces.iter().filter(|piece| piece.measured * grid.coarseness() >= LONG);
    let mut ranked: Vec<(f32, &Piece)> = long.map(|piece| (z_score(piece), piece)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let leader = |(z_score, piece): (f32, &Piece)| Leader {
        shift: piece.ratio / mode - 1.0,
        bins: (piece.measured * grid.coarseness()) as f32,
        cover: piece.bins.len() as f32 / grid.range(grid.bin(piece.bins.start).chrom).len() as f32,
        z_score,
    };
    ranked.into_iter().take(LEADERS).map(leader).collect()
}

/// A floor for the profile's level. The lattice's periods scale with the level, and must reach the first leader's
/// shift.
pub(super) fn least_level(leaders: &[Leader]) -> f32 {
    leaders.first().map_or(0.0, |leader| 0.08 * leader.shift.abs().min(0.5))
}

/// Appends [`FEATURES`] values.
pub(super) fn describe(profile: &Profile, leaders: &[Leader], level: f32, out: &mut Vec<f32>) {
    let end = out.len() + LEADERS * PER_LEADER;
    for leader in leaders {
        // The fraction if this piece were a one-copy change in a diploid tumour. It is given as log odds less the log
        // level, as the flow gives fractions.
        let fraction = (2.0 * leader.shift.abs()).clamp(0.002, 0.98);
        let odds = (fraction / (1.0 - fraction)).ln() - level.ln();
        let length = (leader.bins / 80.0).ln();
        out.extend([odds - 2.5, 2.0 * fraction - 0.5, leader.shift.signum(), soft_log(leader.z_score / 4.0) - 1.0]);
        out.extend([length, 2.0 * leader.cover - 0.6]);
    }
    out.resize(end, 0.0);

    // Inherited events and blood clones are left out of the other features. They are summarised here, so that the
    // network can allow for one being a tumour's after all.
    let (mut inherited, mut bases, mut shortfall, mut gains, mut clone) = (0.0, 0.0, 0.0f32, 0.0, 0.0);
    for event in profile.other_causes().filter(|event| !event.in_normal) {
        let shift = event.shift();
        match event.kind {
            EventKind::Inherited(_) => {
                (inherited, gains) = (inherited + 1.0, gains + f32::from(shift > 0.0));
                bases += (event.end - event.start) as f32;
                shortfall = shortfall.max((0.5 - shift.abs()).abs());
            }
            EventKind::BloodClone => clone = shift.abs(),
            EventKind::Focal | EventKind::Dropout => {}
        }
    }
    out.extend([inherited, gains, bases / 5e6, 40.0 * shortfall, 20.0 * clone, clone / level / 4.0].map(soft_log));
}
