//! Scales and their ticks.

use crate::numeric::percent;

/// One axis of a chart: its label, range and ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(super) label: String,
    low: f64,
    high: f64,
    logarithmic: bool,
    percent: bool,
    ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    /// From `low` to `high` exactly. An empty range is widened.
    pub fn linear(label: impl Into<String>, low: f64, high: f64) -> Axis {
        let (low, high) = if low.is_finite() && high.is_finite() { (low, high) } else { (0.0, 1.0) };
        let high = if high > low { high } else { low + low.abs().max(0.01) };
        Axis { label: label.into(), low, high, logarithmic: false, percent: false, ticks: None }
    }

    /// A linear axis that holds the finite `values`, with a little room at each end.
    pub fn spanning(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Axis {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| (v.min(low), v.max(high)));
        let room = 0.04 * if high > low { high - low } else { low.abs().max(0.01) };
        Axis::linear(label, low - room, high + room)
    }

    /// A logarithmic axis over positive bounds. Values of 0 or less are drawn at its low end.
    pub fn log(label: impl Into<String>, low: f64, high: f64) -> Axis {
        Axis { logarithmic: true, ..Axis::linear(label, low.max(1e-12), high) }
    }

    /// A slot per name, centred on 0, 1, 2 and so on.
    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Axis {
        let ticks: Vec<_> = names.into_iter().enumerate().map(|(slot, name)| (slot as f64, name.into())).collect();
        Axis::linear(label, -0.5, ticks.len() as f64 - 0.5).with_ticks(ticks)
    }

    /// Labels the ticks of shares as percentages.
    pub fn percent(self) -> Axis {
        Axis { percent: true, ..self }
    }

    /// Replaces the automatic ticks.
    pub fn with_ticks(self, ticks: impl IntoIterator<Item = (f64, String)>) -> Axis {
        Axis { ticks: Some(ticks.into_iter().collect()), ..self }
    }

    /// The low and high ends.
    pub fn range(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    /// Where `value` lies: 0 at the low end and 1 at the high.
    pub(super) fn place(&self, value: f64) -> f64 {
        match self.logarithmic {
            true if value <= 0.0 => 0.0,
            true => (value / self.low).ln() / (self.high / self.low).ln(),
            false => (value - self.low) / (self.high - self.low),
        }
    }

    /// The ticks inside the range: the given ones, or about `wanted` round values.
    pub(super) fn ticks(&self, wanted: f64) -> Vec<(f64, String)> {
        let mut ticks = self.ticks.clone().unwrap_or_else(|| self.round_ticks(wanted.max(2.0)));
        ticks.retain(|&(value, _)| (-1e-9..=1.0 + 1e-9).contains(&self.place(value)));
        ticks
    }

    fn round_ticks(&self, wanted: f64) -> Vec<(f64, String)> {
        let tick = |value: f64, step: f64| {
            let scale = if self.percent { 100.0 } else { 1.0 };
            let decimals = (-(step * scale).log10() - 1e-9).ceil().max(0.0) as usize;
            let label = if self.percent { percent(value, decimals) } else { format!("{value:.decimals$}") };
            (value, label.replace('-', "\u{2212}"))
        };
        if self.logarithmic {
            let (first, last) = (self.low.log10().floor() as i32, self.high.log10().ceil() as i32);
            let multiples: &[f64] =
                if 2.0 * (self.high / self.low).log10() > wanted { &[1.0] } else { &[1.0, 2.0, 5.0] };
            let values = (first..=last).flat_map(|power| multiples.iter().map(move |m| m * 10f64.powi(power)));
            return values.map(|value| tick(value, value)).collect();
        }
        let rough = (self.high - self.low) / wanted;
        let decade = 10f64.powf(rough.log10().floor());
        let step = decade * [1.0, 2.0, 5.0].into_iter().find(|m| 1.45 * m * decade >= rough).unwrap_or(10.0);
        let (first, last) = ((self.low / step).floor() as i64, (self.high / step).ceil() as i64);
        (first..=last).map(|index| tick(index as f64 * step, step)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> Vec<String> {
        axis.ticks(5.0).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(Axis::linear("", -0.03, 0.21)), ["0.00", "0.05", "0.10", "0.15", "0.20"]);
        assert_eq!(labels(Axis::linear("", 0.0, 0.02).percent()), ["0.0%", "0.5%", "1.0%", "1.5%", "2.0%"]);
        assert_eq!(labels(Axis::log("", 0.001, 1.0).percent()), ["0.1%", "1%", "10%", "100%"]);
    }

    #[test]
    fn an_axis_over_nothing_or_one_value_still_has_a_range() {
        for values in [vec![], vec![f64::NAN], vec![0.0], vec![3.0, 3.0]] {
            let (low, high) = Axis::spanning("", values).range();
            assert!(low.is_finite() && high > low);
        }
    }
}
