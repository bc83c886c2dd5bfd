//! How much of a pattern a draw holds, by generalised least squares.
//!
//! The draw is an amount of the pattern, a constant, a share of the patient's own background, white noise, waves and
//! the shapes of labs' backgrounds. The sizes of the last two are unknown, so the fit averages over their posterior.

use nalgebra::{SMatrix, SVector};

use super::background::Background;
use super::drift::{SHAPES, Whitener, wave_links};
use super::level::Amount;
use super::pairing::{Pairing, Stretch};
use super::parameters::{AMPLIFIED, CHOSEN_BREAKS, DRIFT_SPREAD, NOISE_SDS, SHARED_DRIFT, typical_drift};
use crate::numeric::{Matrix, dot, mean, multiply_gram};

/// The sizes of drift that the posterior is summed over, as multiples of the typical one.
const SIZES: [f64; 8] = [0.4, 0.8, 1.6, 3.2, 6.4, 12.8, 25.6, 51.2];
/// The shapes take only the first of them. The others stand for another tumour's pattern.
const SHAPE_SIZES: usize = 5;
/// A piece or a size with less than this share of the weight is left out of the sums.
const NEGLIGIBLE: f64 = 1e-3;

/// The regressors: the shapes, the patient's own background, the constant, then the pattern. The draw is the last
/// column of a row.
const OWN: usize = SHAPES;
const CONSTANT: usize = SHAPES + 1;
const PATTERN: usize = SHAPES + 2;
const TERMS: usize = SHAPES + 3;
type Row = [f32; TERMS + 1];
type Gram = SMatrix<f64, { TERMS + 1 }, { TERMS + 1 }>;

/// What the regression finds.
pub(super) struct Fit {
    pub amount: Amount,
    /// The draw's ratio, less 1, where the pattern is 0.
    pub constant: f64,
    /// The RMS of the waves: the structure that neither the pattern nor the shapes explain.
    pub waves: f64,
    /// The RMS of the structure that the pattern explains.
    pub explained: f64,
}

/// The fit for one size of waves and one of shapes.
struct Solution {
    wave: f64,
    coefficients: SVector<f64, TERMS>,
    variance: f64,
    log_weight: f64,
}

/// A draw, the pattern and the shapes, on the bins of the pieces that count.
pub(super) struct Regression<'a> {
    pairing: &'a Pairing<'a>,
    pieces: Vec<&'a Stretch>,
    rows: Vec<Row>,
    /// The variance of each row's white noise, over its piece's weight.
    white: Vec<f32>,
    links: Vec<f64>,
    /// The weighted least-squares amount. It is taken out of the last column, whose squares then keep their precision.
    rough: f64,
    own: Option<&'a Background>,
}

impl<'a> Regression<'a> {
    /// Each piece counts by its entry in `weights`, from 0 to 1.
    pub fn new(pairing: &'a Pairing, weights: &[f32], shapes: &[f32], own: Option<&'a Background>) -> Self {
        let (profile, most) = (pairing.profile, pairing.bins.len());
        let (mut rows, mut white, mut bins) = (Vec::with_capacity(most), Vec::with_capacity(most), Vec::new());
        let (mut pieces, mut product, mut square) = (Vec::new(), 0.0, f32::MIN_POSITIVE);
        for (piece, &weight) in pairing.pieces.iter().zip(weights).filter(|pair| f64::from(*pair.1) > NEGLIGIBLE) {
            let (level, shift) = (mean(&pairing.draw[piece.bins.clone()]), pairing.shift[piece.bins.start]);
            for at in piece.bins.clone() {
                let (bin, mut row): (usize, Row) = (pairing.bins[at], [1.0; _]);
                let variance = profile.weights[bin].recip();
                let reach = NOISE_SDS * variance.sqrt();
                row[..SHAPES].copy_from_slice(&shapes[bin * SHAPES..][..SHAPES]);
                row[OWN] = own.map_or(0.0, |own| own.values[bin]);
                (row[PATTERN], row[TERMS]) = (shift, pairing.draw[at].clamp(level - reach, level + reach));
                rows.push(row);
                white.push(variance / weight);
                bins.push(bin);
            }
            let count = weight * piece.bins.len() as f32;
            (product, square) = (product + count * shift * level, square + count * shift * shift);
            pieces.push(piece);
        }
        let rough = product / square;
        rows.iter_mut().for_each(|row| row[TERMS] -= rough * row[PATTERN]);
        let unshared = unshared(&rows);
        white.iter_mut().for_each(|variance| *variance *= unshared);
        Regression { rough: rough.into(), pairing, pieces, rows, white, links: wave_links(&bins, profile.grid), own }
    }

    /// `None` if the pattern is flat on these bins.
    pub fn fit(&self) -> Option<Fit> {
        let solutions = self.solutions();
        let best = solutions.iter().max_by(|a, b| a.log_weight.total_cmp(&b.log_weight))?;
        let average = |term: &dyn Fn(&Solution) -> f64| {
            let weight = |solution: &Solution| (solution.log_weight - best.log_weight).exp();
            solutions.iter().map(|solution| weight(solution) * term(solution)).sum::<f64>()
                / solutions.iter().map(weight).sum::<f64>()
        };
        let offset = average(&|solution| solution.coefficients[PATTERN]);
        let variance = average(&|solution| solution.variance + (solution.coefficients[PATTERN] - offset).powi(2));
        // Noise that the source shares with the draw is in the pattern, and alone would read as `echo` of it.
        // The true echo is taken to lie evenly from 0 to twice that, and below 1. Its variance is a third of the square.
        let echo = (self.shared_score(best) * best.variance).clamp(0.0, 0.5);
        let value = (self.rough + offset - echo) / (1.0 - echo);
        let sd = (variance + (echo * (1.0 - value)).powi(2) / 3.0).sqrt() / (1.0 - echo);
        // A wide amplicon explains one place, however high it is.
        let shifts: Vec<f32> = self.rows.iter().map(|row| row[PATTERN].min(AMPLIFIED)).collect();
        (value + sd).is_finite().then(|| Fit {
            amount: Amount {
                value,
                sd,
                hidden: self.own.map_or(0.0, |own| own.hidden) * best.coefficients[OWN].max(0.0),
            },
            constant: best.coefficients[CONSTANT],
            waves: average(&|solution| solution.wave.ln()).exp(),
            explained: value.max(0.0) * f64::from(dot(&shifts, &shifts) / shifts.len() as f32).sqrt(),
        })
    }

    /// How many SDs the pattern itself stands above this draw's white noise and typical drift.
    pub fn strength(&self) -> f64 {
        let typical = typical_drift(self.pairing.profile);
        solve(&self.gram(&self.whitener(typical)), typical).map_or(0.0, |(_, variance, _)| variance.sqrt().recip())
    }

    fn whitener(&self, wave: f64) -> Whitener {
        Whitener::new(&self.links, &self.white, wave)
    }

    fn gram(&self, whitener: &Whitener) -> Gram {
        let (mut rows, mut gram) = (self.rows.clone(), [0.0; (TERMS + 1).pow(2)]);
        whitener.apply(&mut rows);
        multiply_gram(&mut gram, 0.0, 1.0, Matrix::new(rows.as_flattened(), TERMS + 1));
        SMatrix::from_iterator(gram.map(f64::from))
    }

    /// The fit at each pair of sizes, up to the waves that the draw rules out.
    fn solutions(&self) -> Vec<Solution> {
        // Student's t: a size far above the typical needs evidence, but is not ruled out.
        let log_prior = |size: f64| -2.5 * ((size.ln() / DRIFT_SPREAD).powi(2) / 4.0).ln_1p();
        let top = |some: &[Solution]| some.iter().map(|one| one.log_weight).fold(f64::NEG_INFINITY, f64::max);
        let (typical, mut solutions) = (typical_drift(self.pairing.profile), Vec::new());
        for wave in SIZES {
            let whitener = self.whitener(wave * typical);
            let (gram, smaller) = (self.gram(&whitener), solutions.len());
            solutions.extend(SIZES[..SHAPE_SIZES].iter().filter_map(|&shape| {
                let (coefficients, variance, deviance) = solve(&gram, shape * typical)?;
                let log_weight = log_prior(shape) + log_prior(wave) - 0.5 * (deviance + whitener.log_determinant);
                Some(Solution { wave: wave * typical, coefficients, variance, log_weight })
            }));
            if top(&solutions[smaller..]) < top(&solutions) + NEGLIGIBLE.ln() {
                break;
            }
        }
        solutions
    }

    /// The score that the draw's noise is expected to get, from the part of it that is in the pattern.
    fn shared_score(&self, solution: &Solution) -> f64 {
        let coefficients: Vec<f32> = solution.coefficients.iter().map(|&value| value as f32).collect();
        let mut precise: Vec<[f32; 1]> = self.rows.iter().map(|row| [row[TERMS] - dot(row, &coefficients)]).collect();
        let whitener = self.whitener(solution.wave);
        whitener.apply(&mut precise);
        let precise = precise.as_flattened_mut();
        whitener.apply_transposed(precise);
        let Pairing { bins, draw, .. } = self.pairing;
        let less_own =
            |(&bin, value): (&usize, &f32)| value - coefficients[OWN] * self.own.map_or(0.0, |own| own.values[bin]);
        let shared_white = self.pairing.shared_white(&bins.iter().zip(draw).map(less_own).collect::<Vec<_>>());
        // What the source is expected to have of the draw's drift, and of its white noise.
        let shared = |at: usize| {
            let (row, white) = (&self.rows[at], self.white[at] * precise[at]);
            let drift = row[TERMS] - dot(&row[OWN..TERMS], &coefficients[OWN..]) - white;
            SHARED_DRIFT * drift + CHOSEN_BREAKS * shared_white * white
        };
        let mut end = 0;
        let score = |piece: &&Stretch| {
            end += piece.bins.len();
            let rows = end - piece.bins.len()..end;
            f64::from(piece.gain * mean(&precise[rows.clone()]) * rows.map(shared).sum::<f32>())
        };
        self.pieces.iter().map(score).sum()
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
fn solve(gram: &Gram, shape: f64) -> Option<(SVector<f64, TERMS>, f64, f64)> {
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
