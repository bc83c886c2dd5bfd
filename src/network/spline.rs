//! One dimension of the flow: an affine map, a logistic, then a monotone rational-quadratic spline
//! (Durkan et al. 2019) onto a uniform base. The flow is then the distribution function itself,
//! so quantiles come from inverting it, with no sampling.

const KNOTS: usize = 12;
/// The network's outputs: location, log scale, the intervals' widths and heights, and the slopes at the knots.
pub(super) const PARAMETERS: usize = 2 + 2 * KNOTS + KNOTS + 1;
const WIDTHS: usize = 2;
const HEIGHTS: usize = WIDTHS + KNOTS;
const SLOPES: usize = HEIGHTS + KNOTS;
/// The least width and height of an interval between knots, which keeps the spline invertible.
const MIN_INTERVAL: f64 = 1e-3;
/// What the softmax shares out among the intervals.
const SPREAD: f64 = 1.0 - KNOTS as f64 * MIN_INTERVAL;

/// How a bounded quantity is mapped to the real line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Log odds, for a fraction.
    Logit,
    /// The logarithm, for ploidy.
    Log,
}

impl Scale {
    pub(super) fn to_line(self, value: f64) -> f64 {
        match self {
            Scale::Logit => (value / (1.0 - value)).ln(),
            Scale::Log => value.ln(),
        }
    }

    fn to_value(self, x: f64) -> f64 {
        match self {
            Scale::Logit => logistic(x),
            Scale::Log => x.exp(),
        }
    }
}

pub(super) fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// ln(1 + e^x).
pub(super) fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// A distribution of one quantity.
#[derive(Clone, Debug)]
pub struct Spline {
    scale: Scale,
    location: f64,
    width: f64,
    xs: [f64; KNOTS + 1],
    ys: [f64; KNOTS + 1],
    slopes: [f64; KNOTS + 1],
}

struct Interval {
    index: usize,
    width: f64,
    height: f64,
    /// The mean slope, and the slopes at each end.
    mean: f64,
    start: f64,
    end: f64,
}

impl Spline {
    /// From the network's outputs. With all of them 0, it is a logistic around `centre`.
    pub(super) fn new(raw: &[f32], scale: Scale, centre: f64) -> Spline {
        let bounded = |index: usize| f64::from(raw[index]).clamp(-8.0, 8.0);
        let edges = |first: usize| {
            let top = raw[first..first + KNOTS].iter().copied().fold(f32::MIN, f32::max);
            let sizes: [f64; KNOTS] = std::array::from_fn(|interval| f64::from(raw[first + interval] - top).exp());
            let total: f64 = sizes.iter().sum();
            let mut edges = [0.0; KNOTS + 1];
            for (interval, size) in sizes.iter().enumerate() {
                edges[interval + 1] = edges[interval] + MIN_INTERVAL + SPREAD * size / total;
            }
            edges[KNOTS] = 1.0;
            edges
        };
        let unit = Self::unit(scale);
        Spline {
            scale,
            location: centre + unit * f64::from(raw[0]),
            width: unit * bounded(1).exp(),
            xs: edges(WIDTHS),
            ys: edges(HEIGHTS),
            slopes: std::array::from_fn(|knot| bounded(SLOPES + knot).exp()),
        }
    }

    /// A typical posterior's scale, so that the network's outputs are of order 1.
    fn unit(scale: Scale) -> f64 {
        match scale {
            Scale::Logit => 0.4,
            Scale::Log => 0.12,
        }
    }

    fn interval(&self, edges: &[f64; KNOTS + 1], at: f64) -> Interval {
        let index = edges[1..KNOTS].partition_point(|&edge| edge <= at);
        let (width, height) = (self.xs[index + 1] - self.xs[index], self.ys[index + 1] - self.ys[index]);
        Interval { index, width, height, mean: height / width, start: self.slopes[index], end: self.slopes[index + 1] }
    }

    /// The probability of `value` or less.
    pub fn cdf(&self, value: f64) -> f64 {
        if value <= 0.0 || (self.scale == Scale::Logit && value >= 1.0) {
            return f64::from(value > 0.0);
        }
        let u = logistic((self.scale.to_line(value) - self.location) / self.width);
        let Interval { index, width, height, mean, start, end } = self.interval(&self.xs, u);
        let t = (u - self.xs[index]) / width;
        let both = t * (1.0 - t);
        self.ys[index] + height * (mean * t * t + start * both) / (mean + (start + end - 2.0 * mean) * both)
    }

    /// The value with probability `share` below it.
    pub fn quantile(&self, share: f64) -> f64 {
        let share = share.clamp(1e-12, 1.0 - 1e-12);
        let Interval { index, width, height, mean, start, end } = self.interval(&self.ys, share);
        let rise = share - self.ys[index];
        let bend = rise * (start + end - 2.0 * mean);
        let (a, b, c) = (height * (mean - start) + bend, height * start - bend, -mean * rise);
        let t = 2.0 * c / (-b - (b * b - 4.0 * a * c).max(0.0).sqrt());
        let u = (self.xs[index] + t * width).clamp(1e-15, 1.0 - 1e-15);
        self.scale.to_value(self.location + self.width * (u / (1.0 - u)).ln())
    }

    /// The negative log density of `value`, after its mapping to the real line. Its gradient with respect to the
    /// network's outputs is written to `gradient`.
    pub(super) fn loss(&self, value: f64, gradient: &mut [f32]) -> f64 {
        let z = (self.scale.to_line(value) - self.location) / self.width;
        let u = logistic(z);
        let Interval { index, width, mean, start, end, .. } = self.interval(&self.xs, u);
        let t = (u - self.xs[index]) / width;
        let (both, rest) = (t * (1.0 - t), 1.0 - t);
        let top = end * t * t + 2.0 * mean * both + start * rest * rest;
        let bottom = mean + (start + end - 2.0 * mean) * both;

        // Derivatives of the log density.
        let by_mean = 2.0 / mean + 2.0 * both / top - 2.0 * (1.0 - 2.0 * both) / bottom;
        let by_t = 2.0 * (end * t + mean * (rest - t) - start * rest) / top
            - 2.0 * (start + end - 2.0 * mean) * (rest - t) / bottom;
        let by_z = by_t / width * u * (1.0 - u) + 1.0 - 2.0 * u;
        gradient.fill(0.0);
        gradient[0] = (by_z * Self::unit(self.scale) / self.width) as f32;
        gradient[1] = (by_z * z + 1.0) as f32;
        gradient[SLOPES + index] = (-start * (rest * rest / top - 2.0 * both / bottom)) as f32;
        gradient[SLOPES + index + 1] = (-end * (t * t / top - 2.0 * both / bottom)) as f32;
        let by_width = -(by_t * t + by_mean * mean) / width;
        through_softmax(&self.xs, index, -by_t / width, by_width, &mut gradient[WIDTHS..HEIGHTS]);
        through_softmax(&self.ys, index, 0.0, by_mean / width, &mut gradient[HEIGHTS..SLOPES]);

        softplus(z) + softplus(-z) + self.width.ln() - (mean * mean * top / (bottom * bottom)).ln()
    }
}

/// The loss's gradient with respect to the softmax's inputs. `by_own` is the log density's derivative by the size of
/// interval `index`, and `by_earlier` that by the size of each interval before it.
fn through_softmax(edges: &[f64; KNOTS + 1], index: usize, by_earlier: f64, by_own: f64, gradient: &mut [f32]) {
    let size = |interval: usize| edges[interval + 1] - edges[interval] - MIN_INTERVAL;
    let slope = |interval: usize| {
        if interval < index {
            by_earlier
        } else if interval == index {
            by_own
        } else {
            0.0
        }
    };
    let mean: f64 = (0..=index).map(|interval| size(interval) / SPREAD * slope(interval)).sum();
    for (interval, out) in gradient.iter_mut().enumerate() {
        *out = (size(interval) * (mean - slope(interval))) as f32;
    }
}
