//! What the three pages share.

use super::{Accuracy, Band, Crossed};
use crate::numeric::percent;
use crate::report::page::{Cell, Table};
use crate::report::plot::{Axis, Chart, Margins, Style, Svg, palette};

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 310.0;
/// Stands for a figure that the data do not define.
const UNDEFINED: &str = "n/a";

/// A chart of half the page's width.
pub(super) fn chart(x: Axis, y: Axis) -> Chart {
    Chart::new(WIDTH, HEIGHT, x, y)
}

/// A chart with the line on which x equals y.
pub(super) fn with_diagonal(x: Axis, y: Axis) -> Chart {
    let (low, high) = x.range();
    let mut chart = chart(x, y);
    chart.line(&guide(), [(low, low), (high, high)]);
    chart
}

/// The style of a line of reference.
pub(super) fn guide() -> Style {
    Style::new(palette::GREY).dashed()
}

/// An axis from 0 to 100%.
pub(super) fn shares(label: &str) -> Axis {
    Axis::linear(label, 0.0, 1.0).percent()
}

/// `value` as text, or `n/a` if it is NaN.
pub(super) fn decimal(value: f64, decimals: usize) -> String {
    if value.is_nan() { UNDEFINED.to_owned() } else { format!("{value:.decimals$}") }
}

/// A share as a percentage, or `n/a` if it is NaN.
pub(super) fn percent_or_na(share: f64, decimals: usize) -> String {
    if share.is_nan() { UNDEFINED.to_owned() } else { percent(share, decimals) }
}

/// A table cell with [`decimal`].
pub(super) fn decimal_cell(value: f64, decimals: usize) -> Cell {
    Cell::number(value, decimal(value, decimals))
}

/// A table cell with [`percent_or_na`].
pub(super) fn percent_cell(share: f64, decimals: usize) -> Cell {
    Cell::number(share, percent_or_na(share, decimals))
}

/// A row of accuracy for each named group.
pub(super) fn accuracy_table<'a>(band: Band, groups: impl IntoIterator<Item = (&'a str, &'a Accuracy)>) -> Table {
    let header = ["Cases", "MAE", "RMSE", "Bias", "Coverage", "Interval width", "Detected", "Ploidy MAE"];
    let row = |(name, of): (&str, &Accuracy)| {
        let shares =
            [(of.mae, 2), (of.rmse, 2), (of.bias, 2), (of.coverage, 1), (of.interval_width, 1), (of.detected, 1)];
        let first = [name.into(), decimal_cell(of.cases as f64, 0)].into_iter();
        first
            .chain(shares.map(|(share, decimals)| percent_cell(share, decimals)))
            .chain([decimal_cell(of.ploidy_mae, 2), percent_cell(of.ploidy_coverage, 1)])
    };
    Table::new([band.title()].into_iter().chain(header).chain(["Ploidy coverage"])).rows(groups.into_iter().map(row))
}

/// A grid of fraction by `band`. Each cell shows a share and its number of cases, with `shade` from 0 to 1.
pub(super) fn grid(band: Band, crossed: &[Crossed], share: fn(&Accuracy) -> f64, shade: impl Fn(f64) -> f64) -> Svg {
    let parts = crossed.iter().enumerate().flat_map(|(x, column)| column.parts.iter().map(move |part| (x, part)));
    let mut rows = band.labels().to_vec();
    rows.retain(|label| parts.clone().any(|(_, part)| part.band == *label));
    let x = Axis::categories(Band::Fraction.title(), crossed.iter().map(|column| column.band));
    let y = Axis::categories(band.title(), rows.iter().copied());
    let mut chart = Chart::with_margins(WIDTH, HEIGHT, x, y, Margins { left: 76.0, right: 2.0, ..Margins::default() });
    let line = 0.025 * rows.len() as f64;
    for (x, part) in parts {
        let (x, y) = (x as f64, rows.iter().take_while(|label| **label != part.band).count() as f64);
        let value = share(&part.figures);
        let ink = Style::new(if shade(value) > 0.55 { palette::WHITE } else { palette::INK });
        chart.heat([([(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)], shade(value))]);
        chart.label(&ink, (x, y + line), &percent_or_na(value, 1));
        chart.label(&ink.size(9.0), (x, y - line), &format!("n={}", part.figures.cases));
    }
    chart.finish()
}

/// The coverage of the fraction's 95% intervals by fraction and depth, with its caption.
pub(super) fn coverage_grid(crossed: &[Crossed]) -> (Svg, &'static str) {
    let picture = grid(Band::Depth, crossed, |cell| cell.coverage, |coverage| (0.95 - coverage) / 0.3);
    (picture, "The share of 95% intervals that hold the true fraction. Darker cells fall further short of 95%.")
}
