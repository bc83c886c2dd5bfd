//! Which of a pattern's pieces are the tumour's.
//!
//! The tumour's pieces rise and fall together, so a draw holds one amount of them all. A stray, such as an inherited
//! variant, a blood clone or a lab's dip, has an amount of its own: normal, with mean 1 and SD 1.

use super::pairing::{Pairing, Stretch};
use super::parameters::STRAY_LENGTH;
use crate::numeric::{mean, robust_rms};

/// A piece's mean in the pattern and the draw, the latter's variance, and the log prior odds that it is a stray.
#[derive(Clone, Copy)]
struct Point {
    index: usize,
    x: f32,
    y: f32,
    variance: f32,
    log_prior: f32,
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
        let sum = |term: &dyn Fn(&Point) -> f32| points.iter().map(|point| term(point) / point.variance).sum::<f32>();
        let weight = sum(&|_| 1.0).max(1e-6);
        let centre = (sum(&|point| point.x) / weight, sum(&|point| point.y) / weight);
        let spread = sum(&|point| (point.x - centre.0).powi(2)).max(1e-6);
        Line { slope: sum(&|point| (point.x - centre.0) * (point.y - centre.1)) / spread, centre, weight, spread }
    }

    fn at(&self, x: f32) -> f32 {
        self.centre.1 + self.slope * (x - self.centre.0)
    }

    /// The point's distance from the line through the others, and its variance. `inside` says that this line has it.
    fn miss(&self, point: &Point, inside: bool) -> (f32, f32) {
        let leverage = (self.weight.recip() + (point.x - self.centre.0).powi(2) / self.spread) / point.variance;
        let miss = point.y - self.at(point.x);
        let left = (1.0 - leverage).max(1e-3);
        if inside { (miss / left, point.variance / left) } else { (miss, point.variance * (1.0 + leverage)) }
    }

    /// The posterior log odds that the point is a stray, if points lie `scatter` times as far out as their variances say.
    fn log_odds(&self, point: &Point, inside: bool, scatter: f32) -> f32 {
        let log_density = |miss: f32, variance: f32| -0.5 * (miss * miss / variance + variance.ln());
        let (miss, variance) = self.miss(point, inside);
        let variance = variance * scatter * scatter;
        let as_stray = log_density(point.y - self.at(0.0) - point.x, variance + point.x * point.x);
        point.log_prior + as_stray - log_density(miss, variance)
    }
}

/// The probability that each piece is the tumour's. Each is judged by the line through the other long pieces.
pub(super) fn tumor_probabilities(pairing: &Pairing) -> Vec<f32> {
    let point = |(index, piece): (usize, &Stretch)| Point {
        index,
        x: pairing.shift[piece.bins.start],
        y: mean(&pairing.draw[piece.bins.clone()]),
        variance: pairing.variance_of(piece),
        log_prior: (STRAY_LENGTH as f32 / pairing.length(piece) as f32).ln(),
    };
    let points: Vec<Point> = pairing.pieces.iter().enumerate().map(point).collect();
    let long: Vec<Point> =
        points.iter().copied().filter(|point| pairing.is_long(&pairing.pieces[point.index])).collect();
    let (mut judges, mut is_judge) = (long.clone(), vec![false; points.len()]);
    long.iter().for_each(|point| is_judge[point.index] = true);
    // One stray can tilt the line against many of the tumour's pieces, so only the likeliest leaves at a time.
    loop {
        let line = Line::through(&judges);
        let misses = long.iter().map(|point| line.miss(point, is_judge[point.index]));
        // Subclones and the source's own noise scatter the pieces of a strong draw.
        let scatter = robust_rms(&misses.map(|(miss, variance)| miss / variance.sqrt()).collect::<Vec<_>>()).max(1.0);
        let log_odds = |point: &Point| line.log_odds(point, is_judge[point.index], scatter);
        match judges.iter().map(log_odds).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((worst, odds)) if odds > 0.0 => is_judge[judges.swap_remove(worst).index] = false,
            _ => return points.iter().map(|point| (1.0 + log_odds(point).exp()).recip()).collect(),
        }
    }
}
