//! A profile at the finest resolution that its input has, with a variance for each bin.
//!
//! Masked bins are kept, with a larger variance, since ERBB2, CCND1 and MYCN each lie in one.

use std::ops::Range;

use nalgebra::{SMatrix, SVector};

use super::{EventKind, Mask, Profile, Sequencing, gc_score};
use crate::genome::{Bin, Chrom, Composition, Mapping, Tracks};
use crate::input::FineBins;
use crate::numeric::{exp2, log2, mean, median, neighbour_noise};

/// With more noise than this, fine bins hold too few reads for a normal error, and the grid's bins serve.
const MAX_FINE_NOISE: f32 = 0.25;
/// The regressors of a fine bin's background.
const TERMS: usize = 10;

/// One bin of a [`Detail`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// Where it lies.
    pub place: Bin,
    /// Its linear ratio to the autosomes' mean.
    pub ratio: f32,
    /// 1 over that ratio's variance, at a level of 1.
    pub weight: f32,
}

/// The bins of chromosomes 1-22 and X, in order.
#[derive(Clone, Debug)]
pub struct Detail(pub Vec<Measurement>);

impl Detail {
    /// From the `fine` bins if there are any with enough reads, and otherwise from the profile's own.
    pub(crate) fn of(profile: &Profile, fine: Option<&FineBins>) -> Detail {
        fine.and_then(|fine| Detail::of_fine(profile, fine)).unwrap_or_else(|| {
            Detail((0..profile.grid.range(Chrom::X).end).filter_map(|bin| profile.measurement(bin)).collect())
        })
    }

    /// The profile's own bins, with the measurements of some narrower places, which are in order, laid over them.
    pub(crate) fn overlaid(profile: &Profile, narrower: &[Measurement]) -> Detail {
        let (mut bins, mut narrower) = (Vec::new(), narrower.iter().peekable());
        for (index, whole) in profile.grid.bins().enumerate().take(profile.grid.range(Chrom::X).end) {
            let (own, mut from) = (profile.measurement(index), whole.start);
            let part = |start: u32, end: u32| {
                let share = end.checked_sub(start).filter(|&bases| bases > 0)? as f32 / whole.width() as f32;
                own.map(|own| Measurement { place: Bin { start, end, ..whole }, weight: share * own.weight, ..own })
            };
            while let Some(&inside) =
                narrower.next_if(|next| (next.place.chrom, next.place.start) < (whole.chrom, whole.end))
            {
                bins.extend(part(from, inside.place.start).into_iter().chain([inside]));
                from = inside.place.end;
            }
            bins.extend(part(from, whole.end));
        }
        Detail(bins)
    }

    /// The indices of the bins that overlap `place`.
    pub(crate) fn overlapping(&self, place: Bin) -> Range<usize> {
        let first = self.0.partition_point(|bin| (bin.place.chrom, bin.place.end) <= (place.chrom, place.start));
        first..self.0.partition_point(|bin| (bin.place.chrom, bin.place.start) < (place.chrom, place.end)).max(first)
    }

    /// Fits the background again, to what the profile's pieces leave of the fine bins.
    fn of_fine(profile: &Profile, fine: &FineBins) -> Option<Detail> {
        let grid = profile.grid;
        let (mut bins, mut rows, mut left) = (Vec::new(), Vec::<[f32; TERMS]>::new(), Vec::new());
        for on_chrom in fine.bins.chunk_by(|a, b| a.0.chrom == b.0.chrom).filter(|bins| bins[0].0.chrom != Chrom::Y) {
            let composition = Composition::along(grid.build(), on_chrom[0].0.chrom);
            for &(place, reads) in on_chrom.iter().filter(|bin| bin.1 > 0.0) {
                let Composition { known, gc, mappability, unrated, residual } = composition(place);
                let Some(coarse) = grid.index(place.chrom, place.start.midpoint(place.end)) else { continue };
                let Some(level) = profile.level_near(coarse).filter(|_| known > 0.9 && mappability > 0.3) else {
                    continue;
                };
                let (gc, lost) = (gc_score(gc), 1.0 - mappability);
                let shared = if profile.masks[coarse].is_none() { profile.background[coarse] } else { 0.0 };
                let unshared = f32::from(profile.masks[coarse].is_some()) * gc;
                rows.push([1.0, gc, gc * gc, gc * gc * gc, lost, lost * gc, unrated, residual, shared, unshared]);
                left.push(log2(reads / place.width() as f32 / level));
                // The extra SD that poorly mapped bins have in the training controls, after this fit.
                let doubt = (0.25 * unrated).hypot(0.6 * (0.75 - mappability).max(0.0));
                bins.push((place, level, doubt));
            }
        }
        let is_plain = |at: &usize| bins[*at].2 < 0.05 && bins[*at].0.chrom.is_autosome();
        let plain: Vec<usize> = (0..bins.len()).filter(is_plain).collect();
        remove_background(&rows, &mut left, &plain)?;
        let noise = std::f32::consts::LN_2 * neighbour_noise(&crate::numeric::gather(&left, &plain));
        let width = median(bins.iter().map(|bin| bin.0.width() as f32));
        let measurement = |(&(place, level, doubt), &left): (&(Bin, f32, f32), &f32)| {
            let variance = noise.max(0.01).powi(2) * (width / place.width() as f32).max(1.0) + doubt * doubt;
            Measurement { place, ratio: level * exp2(left), weight: variance.recip() }
        };
        (noise < MAX_FINE_NOISE).then(|| Detail(bins.iter().zip(&left).map(measurement).collect()))
    }
}

/// Takes from `values` their regression on `rows` over the bins `fitted`. Amplicons are clipped, so as not to bend it.
fn remove_background(rows: &[[f32; TERMS]], values: &mut [f32], fitted: &[usize]) -> Option<()> {
    /// So many bins settle ten coefficients, and more would only take time.
    const ENOUGH: usize = 10_000;
    let fitted: Vec<usize> = fitted.iter().copied().step_by(fitted.len().div_ceil(ENOUGH).max(1)).collect();
    let row = |at: usize| SVector::<f64, TERMS>::from(rows[at].map(f64::from));
    let gram = fitted
        .iter()
        .fold(SMatrix::<f64, TERMS, TERMS>::identity() * 0.01, |gram, &at| gram + row(at) * row(at).transpose());
    let factor = gram.cholesky().filter(|_| fitted.len() > 100 * TERMS)?;
    let centre = median(fitted.iter().map(|&at| values[at]));
    values.iter_mut().for_each(|value| *value -= centre);
    for limit in [2.0, 0.5] {
        let products = fitted.iter().map(|&at| row(at) * f64::from(values[at].clamp(-limit, limit))).sum();
        let coefficients: [f32; TERMS] = factor.solve(&products).map(|value| value as f32).into();
        for (value, row) in values.iter_mut().zip(rows) {
            *value -= row.iter().zip(coefficients).map(|(term, coefficient)| term * coefficient).sum::<f32>();
        }
    }
    Some(())
}

impl Profile {
    /// One of the grid's bins, unless it holds no information. A masked bin has a much larger variance than the others.
    pub(crate) fn measurement(&self, bin: usize) -> Option<Measurement> {
        let (grid, ratio) = (self.grid, exp2(self.log2[bin]));
        let weight = match self.masks[bin] {
            // What is left of a pile-up can raise one off-target bin far beyond the usual noise.
            mask if let Sequencing::OffTarget { drift } = self.sequencing => {
                let doubt: f32 = if drift.is_some() { 0.12 } else { 0.3 };
                f32::from(mask.is_none()) / (self.weights[bin].recip() + doubt * doubt)
            }
            None => self.weights[bin],
            Some(Mask::Centromere | Mask::NoData) => 0.0,
            Some(Mask::Unmappable | Mask::Unstable) => {
                let (place, build) = (grid.bin(bin), grid.build());
                let first = crate::genome::Grid::finest(build).index(place.chrom, place.start)?;
                let share = |track: &[f32]| mean(&track[first..first + place.width().div_ceil(500_000) as usize]);
                let known = share(&Mapping::of(build).known) * place.width() as f32 / grid.bin_size() as f32;
                // No template corrects a masked bin well, so its error is far above its counting noise.
                let doubt =
                    0.07 + 0.15 * (1.0 - share(&Tracks::of(build).usable)) + 0.4 * share(&Mapping::of(build).unrated);
                if known > 0.85 { (self.noise.powi(2) + doubt * doubt + (1.0 - known).powi(2)).recip() } else { 0.0 }
            }
        };
        (weight > 0.0 && !ratio.is_nan() && self.level_near(bin).is_some()).then(|| Measurement {
            place: grid.bin(bin),
            ratio,
            weight,
        })
    }

    /// The ratio of the piece nearest to `bin` on its chromosome. `None` if there is none, or the bin is in a dropout.
    pub(crate) fn level_near(&self, bin: usize) -> Option<f32> {
        let in_dropout = self.other_cause_at(bin).is_some_and(|event| event.kind == EventKind::Dropout);
        self.piece_near(bin).filter(|_| !in_dropout).map(|piece| self.pieces[piece].ratio)
    }

    /// The index of the piece nearest to `bin` on its chromosome.
    pub(super) fn piece_near(&self, bin: usize) -> Option<usize> {
        let next = self.pieces.partition_point(|piece| piece.bins.end <= bin);
        if self.pieces.get(next).is_some_and(|piece| piece.bins.start <= bin) {
            return Some(next);
        }
        let chrom = self.grid.range(self.grid.bin(bin).chrom);
        let beside = (next.saturating_sub(1)..self.pieces.len().min(next + 1))
            .filter(|&at| chrom.contains(&self.pieces[at].bins.start));
        beside
            .min_by_key(|&at| self.pieces[at].bins.start.abs_diff(bin).min(self.pieces[at].bins.end.abs_diff(bin + 1)))
    }
}
