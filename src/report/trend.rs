//! The page of each patient's tumour fraction over time.

use super::TrackedSummary;
use super::page::{Cell, Page, Section, Table};
use super::plot::{Axis, Chart, Style, Svg, palette};
use crate::estimate::Call;

/// The bottom of the logarithmic axis, where fractions of 0 are drawn.
const FLOOR: f64 = 0.0005;

/// A section per patient. Each patient's `rows` are together, in order of time.
pub fn trend_page(rows: &[TrackedSummary]) -> Page {
    let patients: Vec<_> = rows.chunk_by(|a, b| a.series.patient == b.series.patient).collect();
    let detected = rows.iter().filter(|row| row.summary.call == Call::Detected).count();
    let lead = format!("Tumour DNA is detected in {detected} of {} draws.", rows.len());
    let mut page = Page::new("Tumour fraction over time", lead);
    for row in rows.iter().filter(|row| row.series.flag.is_some() || row.summary.call == Call::Unreliable) {
        page = page.warning(format!("{}: {}.", row.summary.sample, row.summary.notes));
    }
    if let [[.., last]] = patients[..] {
        page = page.headline("Latest draw", last.summary.fraction_in_words(), last.summary.sample.clone());
        if let Some(previous) = &last.series.previous {
            page = page.headline("Change", last.change_in_words(), format!("since {previous}"));
        }
    }
    patients.into_iter().map(section).fold(page, Page::section)
}

fn section(draws: &[TrackedSummary]) -> Section {
    let cells = |row: &TrackedSummary| {
        let summary = &row.summary;
        [
            Cell::from(summary.sample.clone()),
            row.time_in_words().into(),
            summary.call.to_string().replace('_', " ").into(),
            Cell::number(summary.tumor_fraction, summary.fraction_in_words()),
            row.change_in_words().into(),
            summary.notes.clone().into(),
        ]
    };
    let header = ["Sample", "Taken", "Call", "Tumour fraction (95%)", "Change (95%)", "Notes"];
    let caption = "Medians with 95% intervals. Where nothing is detected, the bar covers the fractions that remain possible. \
        Draws measured against one baseline share most of their error, so a change is known better than the bars suggest.";
    Section::new(draws[0].series.patient.as_ref().map_or("Draws".to_owned(), |patient| format!("Patient {patient}")))
        .figure(chart(draws), caption)
        .table(Table::new(header).rows(draws.iter().map(cells)))
}

fn chart(draws: &[TrackedSummary]) -> Svg {
    let days: Option<Vec<f64>> = draws.iter().map(|row| row.series.day).collect();
    let numbers = || (1..=draws.len()).map(|number| number as f64);
    let (x, times) = match days {
        Some(days) => (Axis::spanning("Day", days.iter().copied()), days),
        None => {
            let ticks = numbers().step_by(draws.len().div_ceil(25)).map(|number| (number, number.to_string()));
            (Axis::linear("Draw", 0.5, draws.len() as f64 + 0.5).with_ticks(ticks), numbers().collect())
        }
    };
    let mut chart = Chart::new(920.0, 320.0, x, Axis::log("Tumour fraction", FLOOR, 1.0).percent());
    let height = |row: &TrackedSummary| match row.summary.call {
        Call::NotDetected => FLOOR,
        _ => row.summary.tumor_fraction.max(FLOOR),
    };
    // The numbers of an unreliable draw mean little, so they are not drawn.
    let timed = || times.iter().copied().zip(draws).filter(|(_, row)| row.summary.call != Call::Unreliable);
    chart.line(&Style::new(palette::GREY).size(1.0).dashed(), timed().map(|(time, row)| (time, height(row))));
    for (time, row) in timed() {
        let (color, name) = match (row.series.flag, row.series.basis, row.summary.call) {
            (Some(_), ..) => (palette::RED, "flagged"),
            (_, "baseline", _) => (palette::INK, "baseline"),
            (.., Call::Detected) => (palette::BLUE, "detected"),
            _ => (palette::GREY, "not detected"),
        };
        let low = row.summary.tumor_fraction_low.max(FLOOR).min(height(row));
        chart.error_bars(&Style::new(color), [(time, low, row.summary.tumor_fraction_high.max(FLOOR))]);
        chart.points(&Style::new(color).size(8.0).named(name), [(time, height(row))]);
    }
    chart.finish()
}
