//! How much of a pattern a draw holds, by generalised least squares.
//!
//! The draw is an amount of the pattern, a constant, a share of the patient's own background, white noise, waves and
//! the shapes of labs' backgrounds.
//! The sizes of the last two are unknown, so the fit averages over them by how well each explains the draw.

use nalgebra::{SMatrix, SVector};

use super::drift::{SHAPES, Whitener, wave_links};
use super::pairing::Pairing;
use super::pool::Background;
use crate::genome::Grid;
use crate::numeric::{Matrix, dot, mean, multiply_gram};

/// The SDs of the waves that are tried, in linear ratio. The largest stand for another tumour's pattern.
const WAVE_SIZES: [f64; 7] = [0.0008, 0.0016, 0.003, 0.006, 0.012, 0.03, 0.1];
/// The RMS sizes of the shapes that are tried.
const SHAPE_SIZES: [f64; 5] = [0.0008, 0.0016, 0.003, 0.006, 0.015];
/// The median of the prior on both.
const TYPICAL_SIZE: f64 = 0.002;
/// A bin is pulled in to this many SDs from its piece's mean.
const BIN_SDS: f32 = 4.0;
/// The share of a draw's drift that the pattern's source is taken to have too.
const SHARED_DRIFT: f64 = 0.85;
/// Breakpoints are placed to fit the source's noise, so shared white noise echoes this much more than on fixed pieces.
const CHOSEN_BREAKS: f64 = 1.4;
/// The relative SD of the echo.
const ECHO_DOUBT: f64 = 0.6;

/// The regressors: the shapes, the patient's own background, the constant, then the pattern. The draw is the last
/// column of a row.
const OWN: usize = SHAPES;
const PATTERN: usize = SHAPES + 2;
const TERMS: usize = SHAPES + 3;
type Row = [f32; TERMS + 1];

/// A draw's tumour DNA share over that of the pattern's source, as measured: noise can make it negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Amount {
    pub value: f64,
    pub sd: f64,
    /// The RMS of what it may lack, because the draws that served as its background held a little tumour too.
    pub hidden: f64,
}

/// The fit for one size of waves and one of shapes.
struct Solution {
    wave: usize,
    coefficients: SVector<f64, TERMS>,
    variance: f64,
    log_weight: f64,
}

/// A draw, the pattern and the shapes on their shared bins.
pub(super) struct Regression<'a> {
    pairing: &'a Pairing,
    rows: Vec<Row>,
    links: Vec<f64>,
    noise: f64,
    /// The ordinary least-squares amount. It is taken out of the last column, whose squares then keep their precision.
    rough: f64,
    hidden: f64,
}

impl<'a> Regression<'a> {
    pub fn new(pairing: &'a Pairing, shapes: &[f32], own: Option<&Background>, grid: Grid, noise: f32) -> Self {
        let rough = dot(&pairing.shift, &pairing.draw) / dot(&pairing.shift, &pairing.shift).max(f32::MIN_POSITIVE);
        let mut rows = Vec::with_capacity(pairing.bins.len());
        for (piece, _) in &pairing.pieces {
            let level = mean(&pairing.draw[piece.clone()]);
            rows.extend(piece.clone().map(|at| {
                let mut row: Row = [1.0; _];
                row[..SHAPES].copy_from_slice(&shapes[pairing.bins[at] * SHAPES..][..SHAPES]);
                row[OWN] = own.map_or(0.0, |own| own.values[pairing.bins[at]]);
                let clipped = pairing.draw[at].clamp(level - BIN_SDS * noise, level + BIN_SDS * noise);
                (row[PATTERN], row[TERMS]) = (pairing.shift[at], clipped - rough * pairing.shift[at]);
                row
            }));
        }
        let (links, hidden) = (wave_links(&pairing.bins, grid), own.map_or(0.0, |own| own.hidden));
        Regression {
            noise: f64::from(noise * unshared(&rows).sqrt()),
            rough: rough.into(),
            links,
            hidden,
            pairing,
            rows,
        }
    }

    /// The amount and the shapes' coefficients, or `None` if the pattern is flat on these bins.
    pub fn fit(&self) -> Option<(Amount, [f32; SHAPES])> {
        let solutions: Vec<Solution> = (0..WAVE_SIZES.len()).flat_map(|wave| self.solutions(wave)).collect();
        let best = solutions.iter().max_by(|a, b| a.log_weight.total_cmp(&b.log_weight))?;
        let average = |term: &dyn Fn(&Solution) -> f64| {
            let weight = |solution: &Solution| (solution.log_weight - best.log_weight).exp();
            solutions.iter().map(|solution| weight(solution) * term(solution)).sum::<f64>()
                / solutions.iter().map(weight).sum::<f64>()
        };
        let offset = average(&|solution| solution.coefficients[PATTERN]);
        let variance = average(&|solution| solution.variance + (solution.coefficients[PATTERN] - offset).powi(2));
        // Noise that the source shares with the draw is in the pattern, and alone would read as `echo` of it.
        let echo = (self.shared_score(best) * best.variance).clamp(0.0, 0.5);
        let value = (self.rough + offset - echo) / (1.0 - echo);
        let sd = (variance + (ECHO_DOUBT * echo * (1.0 - value)).powi(2)).sqrt() / (1.0 - echo);
        let hidden = self.hidden * best.coefficients[OWN].max(0.0);
        (value + sd)
            .is_finite()
            .then(|| (Amount { value, sd, hidden }, std::array::from_fn(|term| best.coefficients[term] as f32)))
    }

    /// How many SDs the pattern itself stands above this draw's white noise and typical drift.
    pub fn strength(&self) -> f64 {
        let whitener = Whitener::new(&self.links, self.noise, TYPICAL_SIZE);
        solve(&self.gram(&whitener), TYPICAL_SIZE).map_or(0.0, |(_, variance, _)| variance.sqrt().recip())
    }

    fn whitener(&self, wave: usize) -> Whitener {
        Whitener::new(&self.links, self.noise, WAVE_SIZES[wave])
    }

    fn gram(&self, whitener: &Whitener) -> SMatrix<f64, { TERMS + 1 }, { TERMS + 1 }> {
        let (mut rows, mut gram) = (self.rows.clone(), [0.0; (TERMS + 1).pow(2)]);
        whitener.apply(&mut rows);
        multiply_gram(&mut gram, 0.0, 1.0, Matrix::new(rows.as_flattened(), TERMS + 1));
        SMatrix::from_iterator(gram.map(f64::from))
    }

    fn solutions(&self, wave: usize) -> impl Iterator<Item = Solution> {
        // Student's t on the log scale: a size far above the typical needs evidence, but is not ruled out.
        let log_prior = |size: f64| -2.5 * (1.0 + (size / TYPICAL_SIZE).ln().powi(2) / 2.0).ln();
        let whitener = self.whitener(wave);
        let gram = self.gram(&whitener);
        SHAPE_SIZES.into_iter().filter_map(move |shape| {
            let (coefficients, variance, deviance) = solve(&gram, shape)?;
            let log_weight =
                log_prior(shape) + log_prior(WAVE_SIZES[wave]) - 0.5 * (deviance + whitener.log_determinant);
            Some(Solution { wave, coefficients, variance, log_weight })
        })
    }

    /// The score that the draw's noise is expected to get, from the part of it that is in the pattern.
    fn shared_score(&self, solution: &Solution) -> f64 {
        let coefficients: Vec<f32> = solution.coefficients.iter().map(|&value| value as f32).collect();
        let mut precise: Vec<[f32; 1]> = self.rows.iter().map(|row| [row[TERMS] - dot(row, &coefficients)]).collect();
        let whitener = self.whitener(solution.wave);
        whitener.apply(&mut precise);
        let precise = precise.as_flattened_mut();
        whitener.apply_transposed(precise);
        let shared_white = self.pairing.shared_white();
        let own_white = (1.0 - shared_white) * self.noise.powi(2) as f32;
        let score = |(piece, gain): &(std::ops::Range<usize>, f32)| {
            let noise = |row: &Row| row[TERMS] - dot(&row[OWN..TERMS], &coefficients[OWN..]);
            let level = self.rows[piece.clone()].iter().map(noise).sum::<f32>() / piece.len() as f32;
            let pull = mean(&precise[piece.clone()]);
            f64::from(gain * (level - own_white * pull) * pull * piece.len() as f32)
        };
        (SHARED_DRIFT + CHOSEN_BREAKS * f64::from(shared_white)) * self.pairing.pieces.iter().map(score).sum::<f64>()
    }
}

/// The share of the draw's bin-to-bin variance that the patient's own background does not explain.
fn unshared(rows: &[Row]) -> f32 {
    let steps = |column: usize| rows.array_windows().map(|[a, b]| b[column] - a[column]).collect::<Vec<_>>();
    let (draw, own) = (steps(TERMS), steps(OWN));
    // Two libraries never share their counting noise, so a draw that is all explained is a copy.
    Some(1.0 - dot(&draw, &own).powi(2) / (dot(&draw, &draw) * dot(&own, &own)))
        .filter(|&left| left > 0.01)
        .unwrap_or(1.0)
}

/// The coefficients, the variance of the pattern's, and -2 log of the marginal likelihood up to a constant.
fn solve(gram: &SMatrix<f64, { TERMS + 1 }, { TERMS + 1 }>, shape: f64) -> Option<(SVector<f64, TERMS>, f64, f64)> {
    let mut normal = gram.fixed_view::<TERMS, TERMS>(0, 0).into_owned();
    (0..SHAPES).for_each(|term| normal[(term, term)] += shape.powi(-2));
    // A standard normal prior on the share of the patient's own background.
    normal[(OWN, OWN)] += 1.0;
    let (factor, products) = (normal.cholesky()?, gram.fixed_view::<TERMS, 1>(0, TERMS));
    let coefficients = factor.solve(&products);
    let misfit = gram[(TERMS, TERMS)] - coefficients.dot(&products);
    let deviance = misfit + factor.ln_determinant() + 2.0 * SHAPES as f64 * shape.ln();
    Some((coefficients, factor.l_dirty()[(PATTERN, PATTERN)].powi(-2), deviance))
}
