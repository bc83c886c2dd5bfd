//! A row per patient, and the files of a tracked cohort.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::summary::rounded;
use super::table::write_tsv;
use super::{Format, TrackedSummary, spreadsheet_text, trend_page, write_tracked};
use crate::estimate::Call;
use crate::files::{WriteError, write_atomically};
use crate::track::{Response, ResponseClass, ResponseRule, Tracked};

/// A row of `response.tsv`. A `level` is a tumour fraction. Where no tumour is detected, a level or change is empty,
/// and its `_high` column gives the upper bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "docs/track.md defines each column")]
pub struct PatientSummary {
    pub patient: Option<String>,
    pub response: ResponseClass,
    pub draws: usize,
    pub first_sample: Option<String>,
    pub first_level: Option<f64>,
    pub first_level_high: Option<f64>,
    pub lowest_sample: Option<String>,
    pub lowest_day: Option<f64>,
    pub lowest_level: Option<f64>,
    pub lowest_level_high: Option<f64>,
    pub best_change: Option<f64>,
    pub best_change_low: Option<f64>,
    pub best_change_high: Option<f64>,
    pub clearance_sample: Option<String>,
    pub clearance_day: Option<f64>,
    pub rise_sample: Option<String>,
    pub rise_day: Option<f64>,
}

/// A cohort's rows, by draw and by patient.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Courses {
    /// Each patient's draws together, in order of time.
    pub draws: Vec<TrackedSummary>,
    /// The patients, in the same order.
    pub patients: Vec<PatientSummary>,
}

impl Courses {
    /// The files that [`Courses::save`] writes in `folder`.
    pub fn paths(folder: &Path) -> [PathBuf; 3] {
        ["track.tsv", "response.tsv", "trend.html"].map(|name| folder.join(name))
    }

    /// One patient's rows. There are none if `draws` is empty.
    pub fn of_patient(draws: &[Tracked], rule: ResponseRule) -> Courses {
        let Response { first, lowest, best, clearance, confirmed_rise, class } = Response::of(draws, rule);
        let name = |draw: Option<&Tracked>| draw.map(|draw| draw.draw.source.name.clone());
        let day = |draw: Option<&Tracked>| draw?.draw.source.day;
        let level = |draw: Option<&Tracked>| {
            draw.filter(|draw| draw.reading.call == Call::Detected)
                .map(|draw| rounded(draw.reading.tumor_fraction.median, 4))
        };
        let top = |draw: Option<&Tracked>| draw.map(|draw| rounded(draw.reading.tumor_fraction.high, 4));
        let best = best.map(|best| TrackedSummary::from(best).series);
        let patient = |any: &Tracked| PatientSummary {
            patient: any.draw.source.patient.clone(),
            response: class,
            draws: draws.len(),
            first_sample: name(first),
            first_level: level(first),
            first_level_high: top(first),
            lowest_sample: name(lowest),
            lowest_day: day(lowest),
            lowest_level: level(lowest),
            lowest_level_high: top(lowest),
            best_change: best.as_ref().and_then(|best| best.change_from_first),
            best_change_low: best.as_ref().and_then(|best| best.change_from_first_low),
            best_change_high: best.as_ref().and_then(|best| best.change_from_first_high),
            clearance_sample: name(clearance),
            clearance_day: day(clearance),
            rise_sample: name(confirmed_rise),
            rise_day: day(confirmed_rise),
        };
        Courses {
            draws: draws.iter().map(TrackedSummary::from).collect(),
            patients: draws.first().map(patient).into_iter().collect(),
        }
    }

    /// Writes the two tables and the page into `folder`, which must exist.
    pub fn save(&self, folder: &Path, rule: ResponseRule) -> Result<(), WriteError> {
        let [draws, patients, page] = Courses::paths(folder);
        write_atomically(&draws, |out| write_tracked(&self.draws, Format::Tsv, out))?;
        let guarded = self.patients.iter().cloned().map(|mut row| {
            let texts = [
                &mut row.patient,
                &mut row.first_sample,
                &mut row.lowest_sample,
                &mut row.clearance_sample,
                &mut row.rise_sample,
            ];
            texts.into_iter().flatten().for_each(|text| *text = spreadsheet_text(text).into_owned());
            row
        });
        write_atomically(&patients, |out| write_tsv(guarded, out))?;
        trend_page(self, rule).save(&page)
    }
}

impl FromIterator<Courses> for Courses {
    fn from_iter<I: IntoIterator<Item = Courses>>(parts: I) -> Courses {
        parts.into_iter().fold(Courses::default(), |mut all, part| {
            all.draws.extend(part.draws);
            all.patients.extend(part.patients);
            all
        })
    }
}
