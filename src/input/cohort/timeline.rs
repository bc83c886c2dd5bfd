//! Finds the columns of a sample sheet that give each draw's patient and time.
//!
//! If one of the two is missing and an unrecognised column might hold it, that is an error: ignoring the column could
//! merge patients, or put draws out of order.

use crate::input::Fault;
use crate::input::error::quoted;
use crate::input::table::{Table, simplify};

const PATIENT: [&str; 9] = ["patient", "subject", "participant", "donor", "individual", "case", "person", "pt", "pat"];
const PATIENT_ENDINGS: [&str; 8] = ["", "id", "no", "nr", "num", "number", "code", "name"];
const OTHER_PATIENTS: [&str; 4] = ["pid", "usubjid", "subjid", "mrn"];
/// The words that may stand beside `date` in the name of a draw's date.
const DATE_WORDS: [&str; 11] =
    ["date", "of", "draw", "drawn", "collection", "collected", "sampling", "sample", "blood", "visit", "plasma"];
/// Columns that hold neither a patient nor a time.
const IRRELEVANT: [&str; 7] = ["", "note", "notes", "comment", "comments", "remark", "remarks"];
/// The units of time, in days.
pub(super) const UNITS: [(&str, f64); 3] = [("day", 1.0), ("week", 7.0), ("month", 30.4375)];
/// The value of `--patient-column` or `--time-column` which says that there is no such column.
const NONE: &str = "none";

/// The columns that a user names, or `none` to say that there is no such column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SeriesColumns {
    /// Whose each draw is.
    pub patient: Option<String>,
    /// When it was taken.
    pub time: Option<String>,
}

/// What a column of times holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Time {
    Date,
    /// A number of days, weeks or months, with the length of that unit in days.
    Days(f64),
    /// A number that gives only the order, such as a cycle's.
    Order,
}

impl Time {
    fn of(name: &str) -> Option<Time> {
        let name = simplify(name.as_bytes());
        let mut by_length = DATE_WORDS;
        by_length.sort_by_key(|word| std::cmp::Reverse(word.len()));
        if name.contains("date") && by_length.iter().fold(name.clone(), |rest, word| rest.replace(word, "")).is_empty()
        {
            return Some(Time::Date);
        }
        let name = ["study", "time", "trial", "draw", "visit"]
            .iter()
            .find_map(|word| name.strip_prefix(word))
            .filter(|rest| !rest.is_empty())
            .unwrap_or(&name);
        let units = UNITS.map(|(word, days)| (word, Time::Days(days)));
        let counts =
            ["cycle", "visit", "timepoint", "point", "draw", "order", "number", "no"].map(|word| (word, Time::Order));
        let is_ending = |rest: &str| {
            let rest = rest.strip_prefix('s').filter(|rest| !rest.starts_with("ince")).unwrap_or(rest);
            ["", "no", "number"].contains(&rest)
                || ["since", "from", "after", "post", "on"].iter().any(|word| rest.starts_with(word))
        };
        units
            .into_iter()
            .chain(counts)
            .find(|(word, _)| name.strip_prefix(word).is_some_and(is_ending))
            .map(|(_, time)| time)
    }
}

fn is_patient(name: &str) -> bool {
    let name = simplify(name.as_bytes());
    let has_ending = |word: &&str| name.strip_prefix(word).is_some_and(|rest| PATIENT_ENDINGS.contains(&rest));
    PATIENT.iter().any(has_ending) || OTHER_PATIENTS.contains(&name.as_str())
}

/// The columns that give each draw's patient and time.
#[derive(Debug, Default)]
pub(super) struct Timeline {
    pub patient: Option<usize>,
    pub date: Option<usize>,
    /// A column of numeric times. It takes precedence if the sheet has dates too.
    pub number: Option<(usize, Time)>,
    /// The unrecognised columns, which might hold a patient or a time.
    pub unread: Vec<usize>,
}

impl Timeline {
    /// Finds the columns among those that are not `taken`.
    pub fn of(table: &Table, named: &SeriesColumns, taken: &[usize]) -> Result<Timeline, Fault> {
        let names = table.names();
        let free = || (0..names.len()).filter(|column| !taken.contains(column));
        let pick = |name: &Option<String>, flag: &str, candidates: Vec<usize>| match (name, &candidates[..]) {
            (Some(name), _) if name.eq_ignore_ascii_case(NONE) => Ok(None),
            (Some(name), _) => match table.column(&[name])? {
                None => Err(Fault::Layout(format!("no column is named {}, as {flag} says", quoted(name.as_bytes())))),
                column => Ok(column),
            },
            (None, [first, second, ..]) => {
                let [first, second] = [first, second].map(|&column| quoted(names[column].as_bytes()));
                Err(Fault::Layout(format!(
                    "the columns {first} and {second} could both be meant; choose one with {flag}"
                )))
            }
            (None, only) => Ok(only.first().copied()),
        };
        let patient =
            pick(&named.patient, "--patient-column", free().filter(|&column| is_patient(&names[column])).collect())?;
        let with = |wanted: fn(Time) -> bool| {
            free().filter(|&column| Time::of(&names[column]).is_some_and(wanted)).collect::<Vec<_>>()
        };
        // In order of preference: days, dates, weeks or months, and last a mere order.
        let kinds = [
            with(|time| time == Time::Days(1.0)),
            with(|time| time == Time::Date),
            with(|time| matches!(time, Time::Days(_))),
            with(|_| true),
        ];
        let dates = kinds[1].clone();
        let time = pick(
            &named.time,
            "--time-column",
            kinds.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default(),
        )?;
        let kind = time.map(|column| {
            let is_dated = || {
                table.preview().any(|row| row.bytes(column).iter().filter(|byte| b"-/. ".contains(byte)).count() >= 2)
            };
            Time::of(&names[column]).filter(|&time| time != Time::Order).unwrap_or(if is_dated() {
                Time::Date
            } else {
                Time::Order
            })
        });
        let date =
            if kind == Some(Time::Date) { time } else { dates.first().copied().filter(|_| named.time.is_none()) };
        let is_unread = |&column: &usize| {
            ![patient, time, date].contains(&Some(column))
                && Time::of(&names[column]).is_none()
                && !IRRELEVANT.contains(&simplify(names[column].as_bytes()).as_str())
        };
        Ok(Timeline {
            number: time.zip(kind).filter(|_| kind != Some(Time::Date)),
            unread: free().filter(is_unread).collect(),
            patient,
            date,
        })
    }

    /// Fails if the patient or the time is missing while an unread column might give it. `varying` names the unread
    /// columns whose values differ between rows.
    pub fn check_nothing_is_missed(&self, varying: &[&str], named: &SeriesColumns) -> Result<(), Fault> {
        let missing = [
            ("whose each draw is", "--patient-column", self.patient.is_none() && named.patient.is_none()),
            (
                "when each draw was taken",
                "--time-column",
                self.date.is_none() && self.number.is_none() && named.time.is_none(),
            ),
        ];
        let Some((what, flag, _)) = missing.into_iter().find(|column| column.2 && !varying.is_empty()) else {
            return Ok(());
        };
        let names = varying.iter().map(|name| quoted(name.as_bytes())).collect::<Vec<_>>().join(" or ");
        Err(Fault::Layout(format!(
            "no known column says {what}, but {names} might; give {flag} NAME, or {flag} {NONE}"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_people_write_them() {
        for name in ["Patient No", "PID", "participant", "case_id", "USUBJID"] {
            assert!(is_patient(name), "{name}");
        }
        for (name, time) in [
            ("date_of_draw", Some(Time::Date)),
            ("Days since baseline", Some(Time::Days(1.0))),
            ("study_day", Some(Time::Days(1.0))),
            ("Weeks", Some(Time::Days(7.0))),
            ("Cycle", Some(Time::Order)),
            ("Time point", Some(Time::Order)),
            ("date_of_birth", None),
            ("days_to_death", None),
            ("patient_age", None),
        ] {
            assert_eq!((Time::of(name), is_patient(name)), (time, false), "{name}");
        }
    }
}
