//! A draw laid beside a pattern, less the pieces that are the patient's rather than the tumour's.

use std::ops::Range;

use super::pattern::{AMPLIFIED, PIECE_DRIFT, Pattern, relative};
use crate::genome::Grid;
use crate::numeric::{dot, known, mean, neighbour_noise, quantile, robust_rms};
use crate::profile::Profile;

/// Inherited variants are rarely longer than this, in bases with data.
const LONG_PIECE: usize = 10_000_000;
/// Pile-ups of artefacts are no wider than this, or than two bins.
const PILE_UP: usize = 3_000_000;
/// A piece this many SDs from what the others predict is left out.
const OUTLIER_SDS: f32 = 3.5;
/// A short piece slighter than this many SDs is more often a lab's dip than a tumour's event.
const SHORT_PIECE_SDS: f32 = 7.0;
/// More long outliers than this are another tumour's pattern, which must widen the interval.
const MAX_LONG_OUTLIERS: usize = 3;
/// The bases over which [`Pairing::explained_and_not`] averages, and the share of those blocks that it caps.
const BLOCK: usize = 15_000_000;
const CAPPED_BLOCKS: f32 = 0.04;

/// The bins that a draw and a pattern share.
#[derive(Debug, Default)]
pub(super) struct Pairing {
    /// Their indices in the draw's grid.
    pub bins: Vec<usize>,
    /// The draw's ratio to its mean, less 1.
    pub draw: Vec<f32>,
    /// The pattern's shift.
    pub shift: Vec<f32>,
    /// The ratio that the pattern was made from.
    pub raw: Vec<f32>,
    /// The pattern's constant stretches, each with its gain.
    pub pieces: Vec<(Range<usize>, f32)>,
}

/// A piece's mean in the pattern and the draw, and 1 over the latter's variance.
#[derive(Clone, Copy)]
struct Point {
    index: usize,
    x: f32,
    y: f32,
    weight: f32,
}

/// A weighted least-squares line through points.
struct Line {
    centre: (f32, f32),
    slope: f32,
    weight: f32,
    spread: f32,
}

impl Line {
    fn through(points: &[Point]) -> Line {
        let sum = |term: &dyn Fn(&Point) -> f32| points.iter().map(|point| point.weight * term(point)).sum::<f32>();
        let weight = sum(&|_| 1.0).max(1e-6);
        let centre = (sum(&|point| point.x) / weight, sum(&|point| point.y) / weight);
        let spread = sum(&|point| (point.x - centre.0).powi(2)).max(1e-6);
        Line { slope: sum(&|point| (point.x - centre.0) * (point.y - centre.1)) / spread, centre, weight, spread }
    }

    /// The point's distance in SDs from the line through the others. `inside` says whether this one went through it.
    fn surprise(&self, point: &Point, inside: bool) -> f32 {
        let offset = point.x - self.centre.0;
        let leverage = point.weight * (self.weight.recip() + offset * offset / self.spread);
        let variance = if inside { (1.0 - leverage).max(1e-3) } else { 1.0 + leverage };
        ((point.y - self.centre.1 - self.slope * offset) * (point.weight / variance).sqrt()).abs()
    }
}

impl Pairing {
    /// Pairs the bins that both have.
    pub fn new(pattern: &Pattern, profile: &Profile) -> Pairing {
        let (grid, centre) = (profile.grid, mean(&known(&profile.damped().ratio)));
        let pattern = pattern.bins.on(grid);
        // A little of an amplicon looks like a spike or a germline duplication.
        let draw = relative(&profile.ratios_keeping(|event| pattern.is_amplified_at(event)), centre);
        let shared = |&bin: &usize| (draw[bin] + pattern.shift[bin] + pattern.raw[bin]).is_finite();
        let bins: Vec<usize> = (0..grid.autosomal_bins()).filter(shared).collect();
        let alike = |&a: &usize, &b: &usize| {
            (pattern.shift[a] - pattern.shift[b]).abs() < 1e-6 && grid.bin(a).chrom == grid.bin(b).chrom
        };
        let mut end = 0;
        let piece = |run: &[usize]| {
            end += run.len();
            (end - run.len()..end, pattern.gain[run[0]])
        };
        let pick = |values: &[f32]| bins.iter().map(|&bin| values[bin]).collect();
        let pieces = bins.chunk_by(alike).map(piece).collect();
        Pairing { draw: pick(&draw), shift: pick(&pattern.shift), raw: pick(&pattern.raw), pieces, bins }
    }

    /// Only the pieces too long to be inherited.
    pub fn long_pieces(&self, grid: Grid) -> Pairing {
        self.keeping((0..self.pieces.len()).filter(|&index| self.is_long(index, grid)))
    }

    /// The same without its narrow amplicons, if it has any.
    pub fn without_amplicons(&self, grid: Grid) -> Option<Pairing> {
        let plain: Vec<usize> = (0..self.pieces.len()).filter(|&index| !self.may_be_pile_up(index, grid)).collect();
        (plain.len() < self.pieces.len()).then(|| self.keeping(plain))
    }

    /// Leaves out the pieces that disagree with the long ones about how much tumour there is. A germline
    /// variant or a blood clone keeps its amplitude from draw to draw, while the tumour's pieces fall together.
    pub fn without_outliers(&self, grid: Grid, noise: f32) -> Pairing {
        let point = |(index, (piece, _)): (usize, &(Range<usize>, f32))| Point {
            index,
            x: self.shift[piece.start],
            y: mean(&self.draw[piece.clone()]),
            weight: (noise * noise / piece.len() as f32 + PIECE_DRIFT.powi(2)).recip(),
        };
        let (mut long, short): (Vec<Point>, Vec<Point>) =
            self.pieces.iter().enumerate().map(point).partition(|point| self.is_long(point.index, grid));
        let mut removed = 0;
        let (line, limit) = loop {
            let line = Line::through(&long);
            let surprises: Vec<f32> = long.iter().map(|point| line.surprise(point, true)).collect();
            let limit = OUTLIER_SDS * robust_rms(&surprises).max(1.0);
            let worst = (0..long.len()).max_by(|&a, &b| surprises[a].total_cmp(&surprises[b]));
            match worst.filter(|&worst| surprises[worst] > limit && removed < MAX_LONG_OUTLIERS) {
                Some(worst) => long.remove(worst),
                None => break (line, limit),
            };
            removed += 1;
        };
        let stands_out = |point: &Point| point.x.abs() * point.weight.sqrt() >= SHORT_PIECE_SDS;
        let agreeing = short.into_iter().filter(|point| line.surprise(point, false) <= limit && stands_out(point));
        let mut kept: Vec<usize> = long.into_iter().chain(agreeing).map(|point| point.index).collect();
        kept.sort_unstable();
        self.keeping(kept)
    }

    /// The RMS of the large-scale structure that `amount` of the pattern explains, and of that which it and each bin's `drift` leave.
    /// Counting noise and its standard error are taken off the second, so it is 0 when in doubt.
    pub fn explained_and_not(&self, amount: f32, drift: impl Fn(usize) -> f32, grid: Grid) -> (f32, f32) {
        let left_at = |(at, &bin): (usize, &usize)| self.draw[at] - amount * self.raw[at] - drift(bin);
        let residual: Vec<f32> = self.bins.iter().enumerate().map(left_at).collect();
        let size = BLOCK / grid.bin_size() as usize;
        let power = |values: &[f32]| {
            let levels: Vec<f32> = values.chunks_exact(size).map(mean).collect();
            let centre = mean(&levels);
            let squares = levels.iter().map(|level| (level - centre).powi(2));
            let cap = quantile(squares.clone(), 1.0 - CAPPED_BLOCKS);
            (mean(&squares.map(|square| square.min(cap)).collect::<Vec<_>>()), levels.len() as f32)
        };
        let (left, blocks) = power(&residual);
        let counting = neighbour_noise(&residual).powi(2) / size as f32;
        let doubt = 3.0 * (2.0 / blocks).sqrt();
        (amount.max(0.0) * power(&self.shift).0.sqrt(), (left - counting * (1.0 + doubt)).max(0.0).sqrt())
    }

    /// The share of the draw's bin-to-bin variance that the pattern's source has too, as samples of one lab do.
    pub fn shared_white(&self) -> f32 {
        let wiggles = |values: &[f32]| {
            let mut wiggles = values.to_vec();
            for (piece, _) in &self.pieces {
                let level = mean(&values[piece.clone()]);
                wiggles[piece.clone()].iter_mut().for_each(|value| *value -= level);
            }
            wiggles
        };
        let draw = wiggles(&self.draw);
        (dot(&draw, &wiggles(&self.raw)) / dot(&draw, &draw).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// Whether the draw is the pattern's source over again.
    pub fn is_copy(&self) -> bool {
        let same = self.draw.iter().zip(&self.raw).filter(|(draw, raw)| (*draw - *raw).abs() < 1e-6);
        2 * same.count() > self.bins.len()
    }

    fn may_be_pile_up(&self, index: usize, grid: Grid) -> bool {
        let piece = &self.pieces[index].0;
        self.shift[piece.start] > AMPLIFIED && piece.len() <= (PILE_UP / grid.bin_size() as usize).max(2)
    }

    fn is_long(&self, index: usize, grid: Grid) -> bool {
        self.pieces[index].0.len() * grid.bin_size() as usize > LONG_PIECE
    }

    fn keeping(&self, pieces: impl IntoIterator<Item = usize>) -> Pairing {
        let mut kept = Pairing::default();
        for (piece, gain) in pieces.into_iter().map(|index| &self.pieces[index]) {
            kept.pieces.push((kept.bins.len()..kept.bins.len() + piece.len(), *gain));
            kept.bins.extend(&self.bins[piece.clone()]);
            kept.draw.extend(&self.draw[piece.clone()]);
            kept.shift.extend(&self.shift[piece.clone()]);
            kept.raw.extend(&self.raw[piece.clone()]);
        }
        kept
    }
}
