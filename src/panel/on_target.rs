//! The on-target coverage of a lab's capture libraries, against which a sample's sharpens its genes.

use nalgebra::{DMatrix, DVector};

use crate::archive::{ArrayReader, ArrayWriter};
use crate::genome::{Bin, Chrom};
use crate::input::{Capture, Sample, Tile};
use crate::noise::{MIN_CONTROLS, components};
use crate::numeric::{add_scaled, dot, known, mad, median, robust_rms};
use crate::profile::{Measurement, Profile};

/// The most patterns by which libraries differ at the baits, as with their GC bias and fragment lengths.
const MAX_PATTERNS: usize = 3;
/// Each pattern takes this many controls, and this many tiles.
const CONTROLS_PER_PATTERN: usize = 5;
const TILES_PER_PATTERN: usize = 30;
/// A tile's own variance is weighed against the typical one as if that came from this many controls.
const PRIOR_CONTROLS: f32 = 4.0;
/// A value is pulled in to this many SDs, so that a donor's variant or a tumour's amplicon bends no fit.
const CLIP_SDS: f32 = 3.0;
/// The tiles of one gene share their errors, so each counts for less than its own noise would say.
const SHARED_ERROR: f32 = 2.0;
/// No tile is known better than this, in log2.
const LEAST_SD: f32 = 0.03;

/// A mean, an SD and some patterns, in log2, for each tile that most controls have reads on.
#[derive(Clone, Debug, Default)]
pub(super) struct OnTarget {
    tiles: Vec<Tile>,
    mean: Vec<f32>,
    sd: Vec<f32>,
    patterns: Vec<Vec<f32>>,
}

/// A library's log2 reads at `tiles`, over what its off-target profile says of their copies, less their median.
fn excess(tiles: &[Tile], capture: &Capture, profile: &Profile) -> Vec<f32> {
    let one = |tile: &Tile| {
        let reads = capture.on_target[capture.on_target.binary_search_by_key(tile, |own| own.0).ok()?].1;
        (reads > 0.0).then_some((reads / level_at(*tile, profile)?).log2())
    };
    centred(tiles.iter().map(|tile| one(tile).unwrap_or(f32::NAN)).collect())
}

fn level_at(tile: Tile, profile: &Profile) -> Option<f32> {
    let Bin { chrom, start, .. } = tile.place();
    profile.level_near(profile.grid.index(chrom, start).filter(|_| chrom != Chrom::Y)?)
}

impl OnTarget {
    /// From those of a panel's `samples` that have on-target reads, with their off-target `profiles`.
    pub fn of(samples: &[&Sample], profiles: &[Profile]) -> OnTarget {
        let each =
            samples.iter().zip(profiles).filter_map(|(sample, profile)| Some((sample.capture.as_ref()?, profile)));
        let libraries: Vec<_> = each.filter(|(capture, _)| !capture.on_target.is_empty()).collect();
        let widest = libraries.iter().map(|library| &library.0.on_target).max_by_key(|tiles| tiles.len());
        let tiles: Vec<Tile> = widest.into_iter().flatten().map(|&(tile, _)| tile).collect();
        let controls: Vec<_> = libraries.iter().map(|(capture, profile)| excess(&tiles, capture, profile)).collect();
        let at = |tile: usize| controls.iter().map(move |control| control[tile]);
        let kept: Vec<usize> = (0..tiles.len())
            .filter(|&tile| 5 * at(tile).filter(|value| value.is_nan()).count() <= controls.len())
            .collect();
        if kept.is_empty() || controls.len() < MIN_CONTROLS {
            return OnTarget::default();
        }
        let mean: Vec<f32> = kept.iter().map(|&tile| median(at(tile))).collect();
        let mut rows = Vec::with_capacity(controls.len() * kept.len());
        for control in &controls {
            let left = centred(kept.iter().zip(&mean).map(|(&tile, mean)| control[tile] - mean).collect());
            let limit = 2.0 * CLIP_SDS * mad(&left);
            rows.extend(left.iter().map(|value| if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) }));
        }
        let count = MAX_PATTERNS.min(controls.len() / CONTROLS_PER_PATTERN).min(kept.len() / TILES_PER_PATTERN);
        let found = components(&rows, kept.len(), 1.0, count);
        for component in &found {
            let each = rows.chunks_exact_mut(kept.len()).zip(&component.scores);
            each.for_each(|(row, score)| add_scaled(row, -score, &component.pattern));
        }
        let freedom = (controls.len() - 1 - found.len()) as f32;
        let squares = |tile: usize| rows.chunks_exact(kept.len()).map(|row| row[tile] * row[tile]).sum::<f32>();
        let typical = median((0..kept.len()).map(squares)) / freedom;
        let sd = |tile| ((squares(tile) + PRIOR_CONTROLS * typical) / (freedom + PRIOR_CONTROLS)).sqrt().max(LEAST_SD);
        OnTarget {
            tiles: kept.iter().map(|&tile| tiles[tile]).collect(),
            sd: (0..kept.len()).map(sd).collect(),
            patterns: found.into_iter().map(|component| component.pattern).collect(),
            mean,
        }
    }

    /// A sample's ratio at each tile that it has reads on.
    pub fn measure(&self, capture: &Capture, profile: &Profile) -> Vec<Measurement> {
        let own = excess(&self.tiles, capture, profile);
        let mut left = centred(own.iter().zip(&self.mean).map(|(own, mean)| own - mean).collect());
        let scores = |left: &[f32]| left.iter().zip(&self.sd).map(|(left, sd)| left / sd).collect::<Vec<_>>();
        // Twice, since the first pass clips at a noise that still holds the patterns.
        for _ in 0..2 {
            let scores = scores(&left);
            let strengths = self.strengths(&scores, CLIP_SDS * robust_rms(&known(&scores)).max(1.0));
            self.patterns
                .iter()
                .zip(strengths)
                .for_each(|(pattern, strength)| add_scaled(&mut left, -strength, pattern));
        }
        // A sample may be noisier than the controls.
        let scale = robust_rms(&known(&scores(&left))).max(1.0) * std::f32::consts::LN_2;
        let measurement = |((&tile, left), sd): ((&Tile, f32), &f32)| {
            let (ratio, place) = (level_at(tile, profile)? * left.exp2(), tile.place());
            let place = Bin { end: place.end.min(profile.grid.build().length(place.chrom)), ..place };
            ratio.is_finite().then(|| Measurement {
                place,
                ratio,
                weight: (SHARED_ERROR * (scale * sd).powi(2)).recip(),
            })
        };
        self.tiles.iter().zip(left).zip(&self.sd).filter_map(measurement).collect()
    }

    /// Each pattern's strength in a sample's standard `scores`, under a standard normal prior.
    fn strengths(&self, scores: &[f32], limit: f32) -> Vec<f32> {
        let clipped: Vec<f32> =
            scores.iter().map(|score| if score.is_nan() { 0.0 } else { score.clamp(-limit, limit) }).collect();
        let scaled = |pattern: &Vec<f32>| pattern.iter().zip(&self.sd).map(|(value, sd)| value / sd).collect();
        let (patterns, count): (Vec<Vec<f32>>, _) = (self.patterns.iter().map(scaled).collect(), self.patterns.len());
        let normal =
            DMatrix::from_fn(count, count, |a, b| f64::from(dot(&patterns[a], &patterns[b])) + f64::from(a == b));
        let products = DVector::from_fn(count, |at, _| f64::from(dot(&patterns[at], &clipped)));
        normal
            .cholesky()
            .iter()
            .flat_map(|factor| factor.solve(&products).data.as_vec().clone())
            .map(|value| value as f32)
            .collect()
    }

    /// The number of its patterns, which [`OnTarget::unpack`] needs.
    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    pub fn pack(&self, arrays: &mut ArrayWriter) {
        arrays.whole("on_target.tiles", &Bin::packed(self.tiles.iter().map(|tile| tile.place())));
        arrays.compact("on_target.values", &[&self.mean[..], &self.sd, &self.patterns.concat()].concat());
    }

    pub fn unpack(patterns: usize, arrays: &ArrayReader) -> Result<OnTarget, String> {
        let places = Bin::unpacked(&arrays.whole("on_target.tiles")?).filter(|_| patterns <= MAX_PATTERNS);
        let places = places.ok_or("its on-target bins are malformed")?;
        let values = arrays.get("on_target.values", (2 + patterns) * places.len())?;
        let mut rows = values.chunks(places.len().max(1)).map(<[f32]>::to_vec);
        Ok(OnTarget {
            tiles: places.iter().map(|place| Tile::at(place.chrom, place.start)).collect(),
            mean: rows.next().unwrap_or_default(),
            sd: rows.next().unwrap_or_default(),
            patterns: rows.collect(),
        })
    }
}

fn centred(mut values: Vec<f32>) -> Vec<f32> {
    let centre = median(values.iter().copied());
    values.iter_mut().for_each(|value| *value -= centre);
    values
}
