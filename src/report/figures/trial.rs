//! A tracked cohort: each patient's best change, and all of their courses.

use super::intervals::shortened;
use crate::estimate::Call;
use crate::report::plot::{Axis, Chart, Color, Style, Svg, palette};
use crate::report::{PatientSummary, TrackedSummary};
use crate::track::{ResponseClass, ResponseRule};

/// The waterfall is clipped at this change, which is a doubling, and the spider plot at these ratios.
const HIGHEST_CHANGE: f64 = 1.0;
const RATIOS: [f64; 2] = [0.001, 30.0];
const MAX_NAMED: usize = 16;

/// A class in words, and its colour.
pub(in crate::report) fn look(class: ResponseClass) -> (&'static str, Color) {
    match class {
        ResponseClass::Cleared => ("cleared", palette::GREEN),
        ResponseClass::Response => ("response", palette::BLUE),
        ResponseClass::Indeterminate => ("indeterminate", palette::GREY),
        ResponseClass::NoResponse => ("no response", palette::ORANGE),
        ResponseClass::Rise => ("rise", palette::RED),
        ResponseClass::NotEvaluable => ("not evaluable", palette::INK),
    }
}

/// A bar per patient with a change, the worst first. Where no tumour is detected, the bar is the change's bound.
pub(in crate::report) fn waterfall(patients: &[PatientSummary], rule: ResponseRule) -> Option<Svg> {
    let height = |ratio: f64| (ratio - 1.0).min(HIGHEST_CHANGE);
    let mut bars: Vec<_> =
        patients.iter().filter_map(|row| Some((height(row.best_change.or(row.best_change_high)?), row))).collect();
    bars.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names = bars.iter().map(|(_, row)| shortened(row.patient.as_deref().unwrap_or_default()));
    let fits = bars.len() <= MAX_NAMED && names.clone().all(|name| name.chars().count() * bars.len() < 120);
    let x = if fits {
        Axis::categories("Patient", names)
    } else {
        Axis::linear("Patients", -0.5, bars.len() as f64 - 0.5).with_ticks([])
    };
    let mut chart =
        Chart::new(920.0, 300.0, x, Axis::linear("Best change from the first draw", -1.0, HIGHEST_CHANGE).percent());
    for (slot, (top, row)) in bars.iter().enumerate().map(|(slot, bar)| (slot as f64, bar)) {
        let (name, color) = look(row.response);
        chart.bars(&Style::new(color).named(name), [(slot - 0.4, slot + 0.4, *top)]);
        let interval =
            (slot, height(row.best_change_low.unwrap_or(0.0)), height(row.best_change_high.unwrap_or(f64::MAX)));
        chart.error_bars(&Style::new(palette::INK).size((60.0 / bars.len() as f64).clamp(0.1, 1.0)), [interval]);
    }
    chart
        .horizontal(&Style::new(palette::INK).size(0.6), 0.0)
        .horizontal(&Style::new(palette::INK).size(0.8).dashed(), -rule.cut);
    (!bars.is_empty()).then(|| chart.finish())
}

/// A line per patient, through each draw's ratio to the first. A draw with no tumour detected is at its bound.
pub(in crate::report) fn spider(courses: &[(&PatientSummary, &[TrackedSummary])]) -> Option<Svg> {
    let has_days = courses.iter().flat_map(|course| course.1).all(|draw| draw.series.day.is_some());
    let points = |draws: &[TrackedSummary]| {
        let first = draws.iter().position(|draw| draw.summary.call != Call::Unreliable)?;
        let point = |(index, draw): (usize, &TrackedSummary)| {
            let time = draw
                .series
                .day
                .zip(draws[first].series.day)
                .filter(|_| has_days)
                .map_or((index - first) as f64, |(day, start)| day - start);
            let ratio = if index == first {
                1.0
            } else {
                draw.series.change_from_first.or(draw.series.change_from_first_high)?
            };
            Some(((time, ratio.clamp(RATIOS[0], RATIOS[1])), draw.summary.call == Call::Detected))
        };
        Some(draws.iter().enumerate().skip(first).filter_map(point).collect::<Vec<_>>())
    };
    let evaluable = courses.iter().filter(|course| course.0.best_change_high.is_some());
    let lines: Vec<_> =
        evaluable.filter_map(|(patient, draws)| Some((look(patient.response), points(draws)?))).collect();
    let label = if has_days { "Days since the first draw" } else { "Draws since the first" };
    let x = Axis::spanning(label, lines.iter().flat_map(|line| &line.1).map(|point| point.0.0));
    let mut chart = Chart::new(920.0, 340.0, x, Axis::log("Ratio to the first draw", RATIOS[0], RATIOS[1]));
    chart.horizontal(&Style::new(palette::INK).size(0.6), 1.0);
    for ((name, color), points) in &lines {
        let style = Style::new(*color).opacity((8.0 / (lines.len() as f64).sqrt()).clamp(0.3, 0.9));
        chart.line(&style.clone().size(1.3).named(*name), points.iter().map(|point| point.0));
        chart.points(&style.clone().size(4.0), points.iter().filter(|point| point.1).map(|point| point.0));
        for (at, _) in points.iter().filter(|point| !point.1) {
            chart.label(&style.clone().size(10.0), *at, "\u{25bd}");
        }
    }
    (!lines.is_empty()).then(|| chart.finish())
}
