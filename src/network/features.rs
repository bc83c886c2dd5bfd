//! What the network sees of a profile.
//!
//! A profile's *level* is how far its ratios typically lie from their centre: the mean relative deviation of its 16 Mb
//! windows. It grows with the tumour fraction. Nearly every feature is divided by it, so that a tumour looks the same
//! at every fraction, and the level itself is given as a separate number.

use std::sync::LazyLock;

use multiversion::multiversion;

use super::architecture::Architecture;
use super::{lattice, outliers};
use crate::genome::{Grid, Projection, Tracks};
use crate::numeric::{known, mean, neighbour_noise, quantile, soft_log, sum_by};
use crate::profile::{Profile, Sequencing, gc_score};

/// The model grid's autosomes, padded so that the encoder's strides divide them.
pub(super) const BINS: usize = 5856;
/// Per bin: the ratio, its piece's ratio, whether it is missing, and GC.
pub(super) const CHANNELS: usize = 4;
/// Bins in a 16 Mb window.
const WINDOW: usize = 32;
pub(super) const WINDOWS: usize = BINS / WINDOW;
/// The number of features of the whole profile, such as its level and noise.
const SCALARS: usize = 16;
/// The number of features of a capture library's drift.
const OF_DRIFT: usize = 3;

/// The length of [`Features::summaries`].
pub(super) fn summary_count(architecture: &Architecture) -> usize {
    let optional = [(architecture.outliers, outliers::FEATURES), (architecture.capture, OF_DRIFT)];
    SCALARS + lattice::FEATURES + optional.iter().map(|&(has, count)| usize::from(has) * count).sum::<usize>()
}

/// The network's input for one sample.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Features {
    pub(super) bins: Vec<f32>,
    pub(super) windows: Vec<f32>,
    pub(super) summaries: Vec<f32>,
    /// The natural log of the profile's level, which the flow centres the fraction on.
    pub(super) log_level: f32,
}

static GC: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let gc = &Tracks::of(Grid::model().build()).gc;
    gc[..BINS].iter().map(|&gc| 0.5 * gc_score(gc)).collect()
});

impl Features {
    /// The inputs that `architecture` asks for; the others are 0.
    pub fn new(profile: &Profile, architecture: &Architecture) -> Features {
        let view = profile.damped();
        let to_model = Projection { from: profile.grid, to: Grid::model() };
        let ratio = &to_model.apply(&view.ratio)[..BINS];

        let windows: Vec<(f32, f32)> = ratio.as_chunks::<WINDOW>().0.iter().map(|window| window_mean(window)).collect();
        let (centre, level) = centre_and_level(&windows);
        let mode = lattice::mode(profile, &view.pieces, level * centre).unwrap_or(centre);
        let leaders = if architecture.outliers { outliers::leaders(profile, &view.pieces, mode) } else { Vec::new() };
        let level = level.max(outliers::least_level(&leaders));
        let noise = profile.noise_at_500_kb();
        let unit = if architecture.robust_scale { level } else { 0.1 };
        let squash = |ratio: f32| soft_log((ratio / centre - 1.0) / unit);

        let bin_unit = if architecture.robust_scale { level.hypot(0.5 * noise) } else { unit };
        let mut stepped = vec![f32::NAN; profile.grid.autosomal_bins()];
        view.pieces.iter().for_each(|piece| stepped[piece.bins.clone()].fill(squash(piece.ratio)));
        let bins = channels(ratio, &to_model.apply(&stepped), centre, 1.5 * bin_unit);
        // A window with few bins is shrunk, as its mean is mostly noise.
        let window = |&(mean, count): &(f32, f32)| {
            if architecture.position && count > 0.0 { squash(mean) * (count / WINDOW as f32).sqrt() } else { 0.0 }
        };

        let known = known(&view.ratio);
        let waviness = |bins: usize| {
            let width = (bins / profile.grid.coarseness()).max(2);
            let means: Vec<f32> = known.chunks_exact(width).map(mean).collect();
            3.0 * (neighbour_noise(&means).max(1e-6) * (width as f32).sqrt() / profile.noise).ln()
        };
        let ratios = || view.pieces.iter().map(|piece| piece.ratio);
        let scalars: [f32; SCALARS] = [
            level.ln() + 3.5,
            10.0 * level,
            noise.ln() + 3.3,
            (noise / level).ln(),
            // In a blank, 6 level / noise is near 1. Small differences there decide the call, so they are magnified.
            soft_log(4.0 * (6.0 * level / noise - 1.0)),
            waviness(4),
            waviness(16),
            waviness(48),
            (profile.grid.coarseness() as f32).ln(),
            4.0 * ((known.len() * profile.grid.coarseness()) as f32 / 4500.0 - 1.0),
            squash(mean(&known)),
            squash(mode),
            0.5 * squash(ratios().fold(centre, f32::max)),
            squash(ratios().fold(centre, f32::min)),
            (view.pieces.len().max(1) as f32 / 60.0).ln(),
            soft_log(200.0 * profile.spike_share()),
        ];
        let mut summaries = scalars.to_vec();
        if architecture.steps {
            lattice::describe(&view.pieces, profile.grid, mode, level * centre, &mut summaries);
        }
        summaries.resize(SCALARS + lattice::FEATURES, 0.0);
        if architecture.outliers {
            outliers::describe(profile, &leaders, level, &mut summaries);
        }
        if architecture.capture {
            summaries.extend::<[f32; OF_DRIFT]>(match profile.sequencing {
                Sequencing::OffTarget { drift: None } => [4.0, 0.0, 0.0],
                known => [0.0, 4.0 * (known.drift() / 0.012).ln(), 6.0 * (level / known.drift()).ln()],
            });
        }
        Features { bins, windows: windows.iter().map(window).collect(), summaries, log_level: level.ln() }
    }
}

/// The mean and number of a window's measured bins.
fn window_mean(ratios: &[f32]) -> (f32, f32) {
    let count = sum_by(ratios, |ratio| if ratio.is_nan() { 0.0 } else { 1.0 });
    (sum_by(ratios, |ratio| if ratio.is_nan() { 0.0 } else { ratio }) / count.max(1.0), count)
}

/// The centre and the level: the windows' mean, and their mean relative deviation from it. Both clip the extreme 2% at
/// each end, or one amplicon would pass for a high fraction.
fn centre_and_level(windows: &[(f32, f32)]) -> (f32, f32) {
    let full: Vec<f32> =
        windows.iter().filter(|(_, count)| *count >= WINDOW as f32 / 4.0).map(|&(mean, _)| mean).collect();
    if full.is_empty() {
        return (1.0, 1.0);
    }
    let [low, high] = [0.02, 0.98].map(|share| quantile(full.iter().copied(), share));
    let centre = sum_by(&full, |mean| mean.max(low).min(high)) / full.len() as f32;
    let deviation = sum_by(&full, |mean| (mean.max(low).min(high) / centre - 1.0).abs()) / full.len() as f32;
    (centre, deviation.max(2e-4))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn channels(ratio: &[f32], stepped: &[f32], centre: f32, unit: f32) -> Vec<f32> {
    /// A bin's value is nearly linear up to this many units.
    const LINEAR: f32 = 2.0;
    let (gain, shift) = (1.0 / (centre * unit * LINEAR), 1.0 / (unit * LINEAR));
    let mut bins = vec![[0.0; CHANNELS]; BINS];
    for (((out, &ratio), &step), &gc) in bins.iter_mut().zip(ratio).zip(stepped).zip(GC.iter()) {
        let known = |value: f32| if ratio.is_nan() { 0.0 } else { value };
        *out = [known(LINEAR * soft_log(ratio * gain - shift)), known(step), 1.0 - known(1.0), known(gc)];
    }
    bins.into_flattened()
}
