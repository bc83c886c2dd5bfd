//! The page of each patient's tumour fraction over time.

use super::page::{Cell, Page, Section, Table};
use super::plot::{Axis, Chart, Style, Svg, palette};
use super::summary::in_words;
use super::tracked::ratio_in_words;
use super::{Courses, PatientSummary, TrackedSummary, figures};
use crate::estimate::Call;
use crate::numeric::percent;
use crate::track::{ResponseClass, ResponseRule};

/// The bottom of the logarithmic axis.
const FLOOR: f64 = 0.0005;
/// More flagged draws than this are only in their patients' tables.
const MAX_WARNINGS: usize = 10;

/// The cohort, if there are several patients, and then a section for each.
pub(super) fn trend_page(Courses { draws, patients }: &Courses, rule: ResponseRule) -> Page {
    let courses: Vec<_> = patients.iter().zip(draws.chunk_by(|a, b| a.series.patient == b.series.patient)).collect();
    let detected = draws.iter().filter(|row| row.summary.call == Call::Detected).count();
    let judged =
        rule.landmark_day.map_or("at the best draw".to_owned(), |day| format!("at the last draw up to day {day}"));
    let lead = format!(
        "Tumour DNA is detected in {detected} of {} draws. A response is a sure fall of {} or more from the first draw, {judged}.",
        draws.len(),
        percent(rule.cut, 0)
    );
    let mut page = Page::new("Tumour fraction over time", lead);
    let doubtful: Vec<_> =
        draws.iter().filter(|row| row.series.flag.is_some() || row.summary.call == Call::Unreliable).collect();
    let more = (doubtful.len() > MAX_WARNINGS)
        .then(|| format!("{} more draws are flagged or unreliable.", doubtful.len() - MAX_WARNINGS));
    let warnings =
        doubtful.iter().take(MAX_WARNINGS).map(|row| format!("{}: {}.", row.summary.sample, row.summary.notes));
    page = warnings.chain(more).fold(page, Page::warning);
    if let [(patient, [.., last])] = courses[..] {
        page = page.headline("Latest draw", last.summary.fraction_in_words(), last.summary.sample.clone());
        if let Some(previous) = &last.series.previous {
            page = page.headline("Change", last.change_in_words(), format!("since {previous}"));
        }
        page = page.headline("Response", figures::look(patient.response).0, "against the first draw");
    } else {
        let count = |classes: &[ResponseClass]| {
            patients.iter().filter(|row| classes.contains(&row.response)).count().to_string()
        };
        let evaluable = format!(
            "of {} evaluable",
            patients.iter().filter(|row| row.response != ResponseClass::NotEvaluable).count()
        );
        page = page.headline("Responses", count(&[ResponseClass::Cleared, ResponseClass::Response]), &*evaluable);
        page = page.headline("Cleared", count(&[ResponseClass::Cleared]), &*evaluable);
        page = page.headline(
            "Not evaluable",
            count(&[ResponseClass::NotEvaluable]),
            format!("of {} patients", patients.len()),
        );
        page = page.section(cohort(&courses, patients, rule));
    }
    courses.into_iter().map(|(_, draws)| section(draws)).fold(page, Page::section)
}

fn cohort(
    courses: &[(&PatientSummary, &[TrackedSummary])],
    patients: &[PatientSummary],
    rule: ResponseRule,
) -> Section {
    let mut section = Section::new("Patients");
    if let Some(picture) = figures::waterfall(patients, rule) {
        let caption = "Each patient's best change, with its 95% interval. Where no tumour is detected, the bar is the least \
                       fall that is sure. The dashed line is a response, and rises are cut off at a doubling.";
        section = section.figure(picture, caption);
    }
    if let Some(picture) = figures::spider(courses) {
        section = section
            .figure(picture, "Each patient's course. A triangle is the upper bound of a draw with no tumour detected.");
    }
    let level = |level: Option<f64>, top: Option<f64>| match (level, top) {
        (Some(level), _) => Cell::number(level, percent(level, 1)),
        (_, Some(top)) => Cell::number(top - 1.0, format!("below {}", percent((1000.0 * top).ceil() / 1000.0, 1))),
        _ => Cell::no_number(),
    };
    let when = |day: Option<f64>, sample: &Option<String>| match (day, sample) {
        (Some(day), _) => Cell::number(day, format!("day {day}")),
        (_, Some(sample)) => Cell::number(f64::NAN, sample),
        _ => Cell::no_number(),
    };
    let cells = |row: &PatientSummary| {
        let best = [row.best_change, row.best_change_low, row.best_change_high];
        [
            Cell::unbroken(row.patient.clone().unwrap_or_default()),
            Cell::unbroken(figures::look(row.response).0),
            level(row.first_level, row.first_level_high),
            level(row.lowest_level, row.lowest_level_high),
            best[0].or(best[2]).map_or_else(Cell::no_number, |ratio| Cell::number(ratio, ratio_in_words(best))),
            when(row.clearance_day, &row.clearance_sample),
            when(row.rise_day, &row.rise_sample),
        ]
    };
    let header = [
        "Patient",
        "Response",
        "First level",
        "Lowest level",
        "Best change from the first (95%)",
        "Cleared",
        "Confirmed rise",
    ];
    section.table(Table::new(header).rows(patients.iter().map(cells)).filtered_by(1))
}

fn section(draws: &[TrackedSummary]) -> Section {
    let cells = |row: &TrackedSummary| {
        let TrackedSummary { summary, series } = row;
        let since = series
            .previous
            .as_ref()
            .map(|previous| format!("{} since {previous}", row.change_in_words().replace(' ', "\u{a0}")));
        [
            Cell::unbroken(summary.sample.clone()),
            Cell::unbroken(row.time_in_words()),
            in_words(summary.call).into(),
            Cell::number(summary.tumor_fraction, summary.fraction_in_words()),
            since.unwrap_or_default().into(),
            Cell::unbroken(ratio_in_words([
                series.change_from_first,
                series.change_from_first_low,
                series.change_from_first_high,
            ])),
            summary.notes.clone().into(),
        ]
    };
    let header = ["Sample", "Taken", "Call", "Tumour fraction (95%)", "Change (95%)", "From the first draw", "Notes"];
    let caption = "Medians with 95% intervals. Where nothing is detected, a triangle marks the upper bound. \
        Draws measured against one pattern share most of their error, so a change is known better than the bars suggest.";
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
        Call::NotDetected => row.summary.tumor_fraction_high.max(FLOOR),
        _ => row.summary.tumor_fraction.max(FLOOR),
    };
    // The numbers of an unreliable draw mean little, so they are not drawn.
    let timed = || times.iter().copied().zip(draws).filter(|(_, row)| row.summary.call != Call::Unreliable);
    chart.line(&Style::new(palette::GREY).size(1.0).dashed(), timed().map(|(time, row)| (time, height(row))));
    for (time, row) in timed() {
        let (color, name) = match (row.series.flag, row.series.basis, row.summary.call) {
            (Some(_), ..) => (palette::RED, "flagged"),
            (_, "baseline", _) => (palette::INK, "the pattern's source"),
            (.., Call::Detected) => (palette::BLUE, "detected"),
            _ => (palette::GREY, ""),
        };
        if row.summary.call == Call::NotDetected {
            chart.label(&Style::new(color).size(14.0), (time, height(row)), "\u{25bc}");
            continue;
        }
        let low = row.summary.tumor_fraction_low.max(FLOOR).min(height(row));
        chart.error_bars(&Style::new(color), [(time, low, row.summary.tumor_fraction_high.max(FLOOR))]);
        chart.points(&Style::new(color).size(8.0).named(name), [(time, height(row))]);
    }
    chart.finish()
}
