//! The page of a calibration run.

use super::{Calibration, Group, Placements, Quantity};
use crate::estimate::Placement;
use crate::report::page::{Page, Section, Table};
use crate::report::plot::{Axis, Style, Svg, palette};
use crate::validate::charts::{
    accuracy_table, chart, coverage_grid, decimal, decimal_cell, guide, percent_cell, percent_or_na, shares,
    with_diagonal,
};
use crate::validate::{Band, Banded, Case};

/// More would hide each other, and swell the page.
const MOST_POINTS: usize = 2000;

pub(super) fn draw(figures: &Calibration, cases: &[Case<Placements>], mut page: Page) -> Page {
    let Group { fraction, ploidy, .. } = &figures.overall;
    for (name, Quantity { shrinkage, diagnostics, .. }) in [("Fraction", fraction), ("Ploidy", ploidy)] {
        let z = format!("z-scores: mean {}, SD {}", decimal(diagnostics.z_mean, 2), decimal(diagnostics.z_sd, 2));
        page = page.headline(format!("{name}: coverage error"), percent_or_na(diagnostics.coverage_error, 1), z);
        page = page.headline(format!("{name}: shrinkage"), percent_or_na(*shrinkage, 0), "posterior SD over prior SD");
    }
    let (grid, caption) = coverage_grid(&figures.by_fraction_and_depth);
    let overall = Section::new("All samples")
        .figure(
            curves([("Fraction", fraction), ("Ploidy", ploidy)]),
            "Calibrated intervals follow the diagonal. Below it, they are too narrow.",
        )
        .figure(grid, caption)
        .figure(ranks(fraction), "Fraction. Calibrated ranks are flat. A blank's is random within the mass at 0.")
        .figure(ranks(ploidy), "Ploidy, in samples with a tumour. Peaks at the ends mean too much confidence.")
        .figure(
            z_scores(cases.iter().map(|case| case.detail.fraction), fraction),
            "Fraction. Left is more informative.",
        )
        .figure(z_scores(cases.iter().filter_map(|case| case.detail.ploidy), ploidy), "Ploidy.");
    let by_fraction = Section::new("By fraction").text(
        "A posterior is calibrated over the prior, not at each true value. Where the data say little, estimates lean \
         to the prior, so a band can leave the diagonal even when the posterior is exact.",
    );
    page.section(overall).section(banded(Section::new("By depth"), Band::Depth, &figures.by_depth)).section(banded(
        by_fraction,
        Band::Fraction,
        &figures.by_fraction,
    ))
}

fn banded(section: Section, band: Band, groups: &[Banded<Group>]) -> Section {
    let columns = |name| ["coverage error", "mean z", "SD of z", "shrinkage"].map(|column| format!("{name}: {column}"));
    let cells = |Quantity { shrinkage, diagnostics: of, .. }: &Quantity| {
        [
            percent_cell(of.coverage_error, 1),
            decimal_cell(of.z_mean, 2),
            decimal_cell(of.z_sd, 2),
            percent_cell(*shrinkage, 0),
        ]
    };
    let rows = groups.iter().map(|Banded { band, figures }| {
        [(*band).into()].into_iter().chain(cells(&figures.fraction)).chain(cells(&figures.ploidy))
    });
    let header = [band.title().to_owned()].into_iter().chain(columns("Fraction")).chain(columns("Ploidy"));
    section
        .figure(curves(groups.iter().map(|group| (group.band, &group.figures.fraction))), "Fraction.")
        .figure(curves(groups.iter().map(|group| (group.band, &group.figures.ploidy))), "Ploidy.")
        .table(accuracy_table(band, groups.iter().map(|group| (group.band, &group.figures.accuracy))))
        .table(Table::new(header).rows(rows))
}

fn curves<'a>(quantities: impl IntoIterator<Item = (&'a str, &'a Quantity)>) -> Svg {
    let mut chart = with_diagonal(shares("Nominal coverage"), shares("Observed coverage"));
    for (index, (name, quantity)) in quantities.into_iter().enumerate() {
        let style = Style::new(palette::series(index)).named(name);
        // The colours repeat after seven.
        let style = if index < 7 { style } else { style.dashed() };
        chart.line(&style, quantity.diagnostics.coverage_curve.iter().map(|&point| point.into()));
    }
    chart.finish()
}

fn ranks(quantity: &Quantity) -> Svg {
    let counts = quantity.diagnostics.rank_histogram.map(|count| count as f64);
    let (width, highest) = (1.0 / counts.len() as f64, counts.into_iter().fold(1.0, f64::max));
    let bars =
        counts.iter().enumerate().map(|(cell, &count)| (cell as f64 * width, (cell as f64 + 0.93) * width, count));
    chart(shares("Posterior probability below the truth"), Axis::linear("Samples", 0.0, 1.1 * highest))
        .bars(&Style::new(palette::SKY), bars)
        .horizontal(&Style::new(palette::INK).dashed(), counts.iter().sum::<f64>() * width)
        .finish()
}

fn z_scores(placements: impl Iterator<Item = Placement>, quantity: &Quantity) -> Svg {
    let point = |one: Placement| ((one.sd / quantity.prior_sd).min(1.5), one.z.clamp(-5.0, 5.0));
    let x = Axis::linear("Posterior SD over prior SD", 0.0, 1.5).percent();
    chart(x, Axis::linear("z-score, held within 5", -5.0, 5.0))
        .points(&Style::new(palette::BLUE).size(3.0).opacity(0.5), placements.take(MOST_POINTS).map(point))
        .horizontal(&guide(), 2.0)
        .horizontal(&guide(), -2.0)
        .finish()
}
