//! The page of a spike-in experiment.

use super::{Blank, Dose, ErrorCurve, Roc, SpikeIn};
use crate::report::page::{Cell, Page, Section, Table};
use crate::report::plot::{Axis, Style, Svg, palette};
use crate::validate::charts::{
    accuracy_table, chart, coverage_grid, decimal, decimal_cell, grid, guide, percent_cell, percent_or_na, shares,
    with_diagonal,
};
use crate::validate::{Accuracy, Band, Banded};

pub(super) fn draw(figures: &SpikeIn, page: Page) -> Page {
    let SpikeIn { overall, dose_response: doses, .. } = figures;
    let [low, high] = figures.mae_interval.map(|end| percent_or_na(end, 2));
    let table = |band, groups: &[Banded<Accuracy>]| accuracy_table(band, groups.iter().map(|g| (g.band, &g.figures)));
    let (coverage, caption) = coverage_grid(&figures.by_fraction_and_depth);
    let errors =
        grid(Band::Altered, &figures.by_fraction_and_altered, |cell| cell.mae, |mae| mae / (4.0 * overall.mae));
    let accuracy = Section::new("Accuracy")
        .figure(dose_response(doses), "The dose response: the estimates at each true fraction.")
        .figure(bias(doses), "The median signed error, with its 95% bootstrap interval.")
        .figure(errors, "The mean absolute error.")
        .figure(coverage, caption)
        .table(table(Band::Fraction, &figures.by_fraction))
        .table(table(Band::Depth, &figures.by_depth))
        .table(table(Band::Altered, &figures.by_altered))
        .figure(ecdf(&figures.absolute_error), "The absolute error's cumulative distribution.")
        .facts(success_rates(&figures.absolute_error));
    let detection = Section::new("Detection")
        .figure(roc(&figures.roc), "Spike-ins against blanks, ranked by estimated fraction.")
        .figure(detection_rate(doses), "The share of spike-ins called detected. The dashed line is 95%.")
        .table(areas(&figures.roc))
        .facts([("Limit of detection by CLSI EP17, in estimated fraction", percent_or_na(figures.lod, 2))]);
    page.headline("Mean absolute error", percent_or_na(overall.mae, 2), format!("{low} to {high}"))
        .headline("AUC", decimal(figures.auc, 3), "up to 5%, against blanks")
        .headline(
            "Limit of blank",
            percent_or_na(figures.lob, 2),
            format!("independent blanks: {}", figures.blanks.len()),
        )
        .headline("Limit of detection", figures.lod95_in_words(), "the true fraction that is detected 95% of the time")
        .section(accuracy)
        .section(detection)
        .section(Section::new("Blanks").table(blanks(&figures.blanks)))
}

fn fractions(doses: &[Dose]) -> Axis {
    Axis::spanning("True fraction", doses.iter().map(|dose| dose.fraction).chain([0.0])).percent()
}

fn dose_response(doses: &[Dose]) -> Svg {
    let ends = doses.iter().flat_map(|dose| [0.0, dose.fraction, dose.percentiles[4]]);
    let between =
        |low: usize, high: usize| doses.iter().map(move |d| (d.fraction, d.percentiles[low], d.percentiles[high]));
    with_diagonal(fractions(doses), Axis::spanning("Estimated fraction", ends).percent())
        .error_bars(&Style::new(palette::SKY).named("5th to 95th percentile"), between(0, 4))
        .error_bars(&Style::new(palette::BLUE).size(6.0).named("Quartiles"), between(1, 3))
        .points(
            &Style::new(palette::INK).size(4.0).named("Median"),
            doses.iter().map(|d| (d.fraction, d.percentiles[2])),
        )
        .finish()
}

fn bias(doses: &[Dose]) -> Svg {
    let bars = doses.iter().map(|dose| (dose.fraction, dose.median_error_interval[0], dose.median_error_interval[1]));
    let ends = doses.iter().flat_map(|dose| dose.median_error_interval).chain([0.0]);
    chart(fractions(doses), Axis::spanning("Estimate less truth", ends).percent())
        .horizontal(&guide(), 0.0)
        .error_bars(&Style::new(palette::SKY), bars)
        .points(&Style::new(palette::BLUE), doses.iter().map(|dose| (dose.fraction, dose.median_error)))
        .finish()
}

fn detection_rate(doses: &[Dose]) -> Svg {
    let (rates, style) = (doses.iter().map(|dose| (dose.fraction, dose.accuracy.detected)), Style::new(palette::BLUE));
    let mut chart = chart(fractions(doses), shares("Called detected"));
    chart.horizontal(&guide(), 0.95).line(&style, rates.clone()).points(&style, rates).finish()
}

fn range(up_to: f64) -> String {
    format!("Up to {}", percent_or_na(up_to, 1))
}

fn ecdf(curves: &[ErrorCurve]) -> Svg {
    // One wild case would squeeze the rest against the axis.
    let most = curves.iter().filter_map(|curve| curve.ecdf.iter().find(|point| point[1] >= 0.99));
    let x = Axis::linear("Absolute error", 0.0, most.map(|point| point[0]).fold(0.0, f64::max)).percent();
    let mut chart = chart(x, shares("Spike-ins within it"));
    for (index, curve) in curves.iter().enumerate() {
        let style = Style::new(palette::series(index)).named(range(curve.up_to));
        chart.line(&style, curve.ecdf.iter().map(|&point| point.into()));
    }
    chart.finish()
}

fn success_rates(curves: &[ErrorCurve]) -> Vec<(String, String)> {
    let row = |(index, [tolerance, _]): (usize, &[f64; 2])| {
        let rate = |of: &ErrorCurve| {
            format!("{} ({})", percent_or_na(of.success_rate[index][1], 1), range(of.up_to).to_lowercase())
        };
        (format!("Within {}", percent_or_na(*tolerance, 2)), curves.iter().map(rate).collect::<Vec<_>>().join(", "))
    };
    curves[0].success_rate.iter().enumerate().map(row).collect()
}

fn roc(curves: &[Roc]) -> Svg {
    let mut chart = with_diagonal(shares("Blanks above the threshold"), shares("Spike-ins above the threshold"));
    for (index, roc) in curves.iter().enumerate() {
        let style = Style::new(palette::series(index)).named(range(roc.up_to));
        chart.line(&style, roc.curve.iter().map(|&point| point.into()));
    }
    chart.finish()
}

fn areas(curves: &[Roc]) -> Table {
    let row = |roc: &Roc| {
        let areas = [roc.auc, roc.auc_interval[0], roc.auc_interval[1], roc.log_odds_auc];
        [range(roc.up_to).into()].into_iter().chain(areas.map(|area| decimal_cell(area, 3)))
    };
    Table::new(["True fraction", "AUC", "95% from", "to", "AUC of the log odds"]).rows(curves.iter().map(row))
}

fn blanks(blanks: &[Blank]) -> Table {
    let row = |blank: &Blank| -> [Cell; 6] {
        let roles = [(blank.left_out_of_panel, "left out of the panel"), (blank.in_model, "in the model's noise")];
        [
            blank.control.as_str().into(),
            decimal_cell(blank.reads.map_or(f64::NAN, |reads| reads as f64 / 1e6), 1),
            percent_cell(blank.tumor_fraction, 2),
            percent_cell(blank.tumor_fraction_high, 2),
            blank.call.to_string().into(),
            roles.iter().filter(|role| role.0).map(|role| role.1).collect::<Vec<_>>().join("; ").into(),
        ]
    };
    let header = ["Control", "Million reads", "Estimate", "Top of interval", "Call", "Notes"];
    Table::new(header).rows(blanks.iter().map(row)).sortable()
}
