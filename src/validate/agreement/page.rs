//! The page of agreement.

use super::{Agreement, Comparison, Pair};
use crate::report::page::{Cell, Page, Section, Table};
use crate::report::plot::{Axis, Chart, Style, Svg, palette};
use crate::validate::charts::{chart, decimal, decimal_cell, guide, percent_cell, percent_or_na, with_diagonal};

pub(super) fn draw(figures: &Agreement, pairs: &[Pair], page: Page) -> Page {
    let ours = &figures.ours;
    let [low, high] = ours.pearson_interval.map(|end| decimal(end, 3));
    let [below, above] = ours.bland_altman.limits.map(|limit| percent_or_na(limit, 1));
    let own = plots("ctfrac", ours, pairs.iter().map(|pair| (pair.reference, pair.result.tumor_fraction)));
    let page = page
        .headline("Pearson's r", decimal(ours.pearson, 3), format!("{low} to {high}"))
        .headline("Spearman's rho", decimal(ours.spearman, 3), format!("P = {}", p_value(ours.spearman_p)))
        .headline("Bias", percent_or_na(ours.bland_altman.bias, 2), format!("limits of agreement {below} to {above}"))
        .headline("Inside the 95% interval", percent_or_na(figures.coverage, 1), "of the reference values")
        .section(Section::new("Methods against the reference").table(table(figures)))
        .section(own.figure(intervals(pairs), "Each sample, in order of its reference value."));
    figures.methods.iter().enumerate().fold(page, |page, (index, method)| {
        let points = pairs.iter().map(|pair| (pair.reference, pair.methods[index]));
        page.section(plots(&method.name, &method.comparison, points))
    })
}

fn p_value(p: f64) -> String {
    if p < 0.001 { format!("{p:.1e}") } else { decimal(p, 3) }
}

fn table(figures: &Agreement) -> Table {
    let row = |name: &str, of: &Comparison, ctfrac_mae: f64, p: f64| {
        let [below, above] = of.bland_altman.limits;
        let shares = [of.mae, of.rmse, of.bland_altman.bias, below, above, ctfrac_mae];
        let first =
            [name.into(), decimal_cell(of.cases as f64, 0), decimal_cell(of.pearson, 3), decimal_cell(of.spearman, 3)];
        first.into_iter().chain(shares.map(|share| percent_cell(share, 2))).chain([Cell::number(p, p_value(p))])
    };
    let header = ["Method", "Samples", "Pearson", "Spearman", "MAE", "RMSE", "Bias", "Lower limit", "Upper limit"];
    let others = figures.methods.iter().map(|one| row(&one.name, &one.comparison, one.ctfrac_mae, one.wilcoxon.p));
    Table::new(header.into_iter().chain(["ctfrac's MAE on these", "Wilcoxon P against ctfrac"]))
        .row(row("ctfrac", &figures.ours, f64::NAN, f64::NAN))
        .rows(others)
}

/// The scatter and the Bland-Altman plot of pairs of a reference value and an estimate.
fn plots(name: &str, comparison: &Comparison, points: impl Iterator<Item = (f64, f64)> + Clone) -> Section {
    let style = Style::new(palette::BLUE).opacity(0.7);
    let axis = |label| Axis::spanning(label, points.clone().flat_map(<[f64; 2]>::from).chain([0.0])).percent();
    let scatter = with_diagonal(axis("Reference"), axis("Estimate")).points(&style, points.clone()).finish();
    let differences = points.map(|(reference, estimate)| (reference.midpoint(estimate), estimate - reference));
    let limits = comparison.bland_altman.limits;
    let x = Axis::spanning("Mean of the two", differences.clone().map(|point| point.0)).percent();
    let y = Axis::spanning("Estimate less reference", differences.clone().map(|point| point.1).chain(limits)).percent();
    let bland_altman = chart(x, y)
        .horizontal(&Style::new(palette::RED), comparison.bland_altman.bias)
        .horizontal(&guide(), limits[0])
        .horizontal(&guide(), limits[1])
        .points(&style, differences)
        .finish();
    Section::new(name)
        .figure(scatter, "On the dashed line, the two agree.")
        .figure(bland_altman, "Bland-Altman: the bias, and the 95% limits of agreement.")
}

fn intervals(pairs: &[Pair]) -> Svg {
    let mut sorted: Vec<&Pair> = pairs.iter().collect();
    sorted.sort_by(|a, b| a.reference.total_cmp(&b.reference));
    let placed = || sorted.iter().enumerate().map(|(place, pair)| (place as f64 + 1.0, pair.reference, &pair.result));
    let ends = pairs.iter().flat_map(|pair| [0.0, pair.reference, pair.result.tumor_fraction_high]);
    let bars = placed().map(|(x, _, result)| (x, result.tumor_fraction_low, result.tumor_fraction_high));
    let x = Axis::linear("Sample", 0.0, pairs.len() as f64 + 1.0);
    Chart::new(920.0, 300.0, x, Axis::spanning("Tumour fraction", ends).percent())
        .error_bars(&Style::new(palette::SKY).size(3.0).named("95% interval"), bars)
        .points(&Style::new(palette::BLUE).named("Estimate"), placed().map(|(x, _, result)| (x, result.tumor_fraction)))
        .points(
            &Style::new(palette::RED).size(4.5).named("Reference"),
            placed().map(|(x, reference, _)| (x, reference)),
        )
        .finish()
}
