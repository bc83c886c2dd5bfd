//! A tracked draw's row of results.

use std::io::{self, Write};

use serde::Serialize;

use super::summary::rounded;
use super::table::{write_json, write_tsv};
use super::{Format, Summary, spreadsheet_text, write_aligned};
use crate::estimate::Call;
use crate::track::{Basis, Change, Flag, Tracked, Trend};

/// The columns of `estimate`, then those that tracking adds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackedSummary {
    /// The fraction and call, in the light of the other draws.
    #[serde(flatten)]
    pub summary: Summary,
    /// The draw's place in its series.
    #[serde(flatten)]
    pub series: Series,
}

/// The columns that tracking adds. Those that do not apply are empty in TSV and null in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    /// The sheet's patient.
    pub patient: Option<String>,
    /// The sheet's day, or the days since the patient's first date.
    pub day: Option<f64>,
    /// The sheet's date.
    pub date: Option<String>,
    /// `alone`, `baseline` or `pattern`: see [`Basis`].
    pub basis: &'static str,
    /// The sample whose pattern the draw was measured against.
    pub baseline: Option<String>,
    /// How many SDs the amount of that pattern lies above 0.
    pub z_score: Option<f64>,
    /// Any mismatch between the draw and a pattern.
    pub flag: Option<Flag>,
    /// The draw that the change is from.
    pub previous: Option<String>,
    /// The tumour's share of the DNA over the previous draw's. Empty if unbounded.
    pub change: Option<f64>,
    /// The bottom of its 95% interval. Empty if unbounded.
    pub change_low: Option<f64>,
    /// The top of its 95% interval. Empty if unbounded.
    pub change_high: Option<f64>,
    /// The change's direction.
    pub trend: Option<Trend>,
    /// The tumour's share of the DNA over the first reliable draw's. Empty if unbounded, or if none is detected.
    pub change_from_first: Option<f64>,
    /// The bottom of its 95% interval.
    pub change_from_first_low: Option<f64>,
    /// The top of its 95% interval.
    pub change_from_first_high: Option<f64>,
}

impl From<&Tracked> for TrackedSummary {
    fn from(tracked: &Tracked) -> TrackedSummary {
        let Tracked { draw, reading, change, change_from_first } = tracked;
        let notes: Vec<String> = tracked.note().into_iter().chain(draw.estimate.notes()).collect();
        let summary = Summary {
            tumor_fraction: rounded(reading.tumor_fraction.median, 4),
            tumor_fraction_low: rounded(reading.tumor_fraction.low, 4),
            tumor_fraction_high: rounded(reading.tumor_fraction.high, 4),
            ploidy: rounded(reading.ploidy.median, 3),
            ploidy_low: rounded(reading.ploidy.low, 3),
            ploidy_high: rounded(reading.ploidy.high, 3),
            call: reading.call,
            tumor_probability: rounded(reading.tumor_probability, 4),
            ploidy_informative: reading.ploidy_informative,
            tumor_dna_share: rounded(reading.dna_share, 4),
            notes: notes.join("; "),
            ..Summary::from(&draw.estimate)
        };
        let (basis, baseline) = match &reading.basis {
            Basis::Alone => ("alone", None),
            Basis::Baseline => ("baseline", None),
            Basis::Pattern(name) => ("pattern", Some(name.clone())),
        };
        let ratios = |change: &Option<Change>| {
            let ratios = change
                .as_ref()
                .map_or([f64::NAN; 3], |change| [change.ratio.median, change.ratio.low, change.ratio.high]);
            ratios.map(|ratio| ratio.is_finite().then(|| rounded(ratio, 4)))
        };
        let (since_last, since_first) = (ratios(change), ratios(change_from_first));
        let series = Series {
            patient: draw.source.patient.clone(),
            day: draw.source.day,
            date: draw.source.date.clone(),
            z_score: reading.z_score.map(|score| rounded(score, 2)),
            flag: reading.flag.as_ref().map(|flag| flag.0),
            previous: change.as_ref().map(|change| change.since.clone()),
            change: since_last[0],
            change_low: since_last[1],
            change_high: since_last[2],
            change_from_first: since_first[0].filter(|_| reading.call == Call::Detected),
            change_from_first_low: since_first[1],
            change_from_first_high: since_first[2],
            trend: change.as_ref().map(|change| change.trend()),
            basis,
            baseline,
        };
        TrackedSummary { summary, series }
    }
}

impl TrackedSummary {
    /// The change as a person should read it: `fall, x0.21 (0.19-0.23)`, or one bound if either draw may hold no
    /// tumour.
    pub fn change_in_words(&self) -> String {
        let Series { change, change_low, change_high, trend: Some(trend), .. } = self.series else {
            return String::new();
        };
        let ratio = ratio_in_words([change.filter(|_| self.summary.call == Call::Detected), change_low, change_high]);
        if ratio.is_empty() { trend.to_string() } else { format!("{trend}, {ratio}") }
    }

    /// The date, or else the day, or else nothing.
    pub fn time_in_words(&self) -> String {
        self.series.date.clone().or(self.series.day.map(|day| format!("day {day}"))).unwrap_or_default()
    }

    fn for_spreadsheets(&self) -> (Summary, Series) {
        let guard = |text: &Option<String>| text.as_deref().map(|text| spreadsheet_text(text).into_owned());
        let Series { patient, baseline, previous, .. } = &self.series;
        let series = Series {
            patient: guard(patient),
            baseline: guard(baseline),
            previous: guard(previous),
            ..self.series.clone()
        };
        (self.summary.for_spreadsheets(), series)
    }
}

/// A ratio with its interval, or the one bound that it has.
pub(super) fn ratio_in_words(ratios: [Option<f64>; 3]) -> String {
    let short = |ratio: f64| {
        let decimals = if ratio > 0.0 { (1.0 - ratio.log10().floor()).clamp(0.0, 4.0) as usize } else { 0 };
        format!("{ratio:.decimals$}")
    };
    match ratios {
        [Some(ratio), Some(low), Some(high)] => format!("x{} ({}-{})", short(ratio), short(low), short(high)),
        [None, _, Some(high)] => format!("below x{}", short(high)),
        [_, Some(low), _] if low > 0.0 => format!("above x{}", short(low)),
        _ => String::new(),
    }
}

/// Writes a row per draw.
pub fn write_tracked(rows: &[TrackedSummary], format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => {
            let header = ["sample", "call", "tumour fraction (95%)", "ploidy (95%)", "change (95%)", "notes"];
            let cells = |row: &TrackedSummary| {
                let TrackedSummary { summary, series } = row;
                let place = [series.patient.clone().unwrap_or_default(), row.time_in_words()].join(" ");
                [
                    if place == " " {
                        summary.sample.clone()
                    } else {
                        format!("{} ({})", summary.sample, place.trim())
                    },
                    summary.call.to_string(),
                    summary.fraction_in_words(),
                    summary.ploidy_in_words(),
                    row.change_in_words(),
                    summary.notes.clone(),
                ]
                .map(|cell| cell.replace(char::is_control, " "))
            };
            let lines = std::iter::once(header.map(str::to_owned)).chain(rows.iter().map(cells));
            write_aligned(&lines.collect::<Vec<_>>(), out)
        }
        Format::Tsv => write_tsv(rows.iter().map(TrackedSummary::for_spreadsheets), out),
        Format::Json => write_json(rows, out),
    }
}
