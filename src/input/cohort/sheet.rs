//! Sample sheets: a row per input, with its name, patient, sex and time.

use std::collections::HashMap;
use std::path::Path;

use jiff::civil::Date;

use super::timeline::{SeriesColumns, Time, Timeline, UNITS};
use super::{MatchedNormal, Source, dates};
use crate::input::error::quoted;
use crate::input::table::{Row, Table, number};
use crate::input::{Choice, Fault};

pub(crate) const FILE: &[&str] = &["file", "path", "file_path", "file_name", "input", "bam", "cram", "wig", "bam_file"];
pub(crate) const SAMPLE: &[&str] = &["sample", "sample_id", "sample_name", "name", "id"];
const NORMAL: &[&str] = &["normal", "matched_normal", "normal_file", "normal_path", "normal_bam", "buffy_coat"];
const SEX: &[&str] = &["sex", "gender", "patient_sex"];
// Not `fraction` or `ploidy`, under which sheets keep other tools' results.
const CHOICES: [&[&str]; 3] = [&["solution"], &["fixed_fraction", "fix_fraction"], &["fixed_ploidy", "fix_ploidy"]];

/// What a command needs of a sheet beyond its files.
#[derive(Clone, Copy, Debug)]
pub(super) enum Needs<'a> {
    Samples,
    Patients(&'a SeriesColumns),
    Series(&'a SeriesColumns),
}

/// The sheet's sources. Faults in single rows go to `faults`, so that all of them are reported.
pub(super) fn read_sheet(path: &Path, needs: Needs, faults: &mut Vec<Fault>) -> Result<Vec<Source>, Fault> {
    let mut table = Table::open(path, &[FILE])?;
    let (file, sample, sex) = (table.require(FILE)?, table.column(SAMPLE)?, table.column(SEX)?);
    let choices = [table.column(CHOICES[0])?, table.column(CHOICES[1])?, table.column(CHOICES[2])?];
    let normal = table.column(NORMAL)?;
    let taken: Vec<usize> = [Some(file), sample, sex, normal].into_iter().chain(choices).flatten().collect();
    let none = || Some("none".to_owned());
    let named = match needs {
        Needs::Samples => SeriesColumns { patient: None, time: none() },
        Needs::Patients(named) => SeriesColumns { time: none(), ..named.clone() },
        Needs::Series(named) => named.clone(),
    };
    let timeline = match (Timeline::of(&table, &named, &taken), needs) {
        // Here the patients serve only to leave their own draws out of a panel, which knows most of those by their
        // values.
        (Err(_), Needs::Samples) => Timeline::default(),
        (timeline, _) => timeline?,
    };
    let columns = SheetColumns { file, sample, sex, normal, choices, timeline };
    let (mut sources, mut rows, mut first_word) = (Vec::new(), Vec::new(), None);
    while let Some(row) = table.next_row()? {
        let source = columns.source(row, path.parent().unwrap_or(Path::new("")));
        match source.and_then(|source| timed(source, row, columns.timeline.number, &mut first_word)) {
            Ok(source) => {
                sources.push(source);
                rows.push(row.clone());
            }
            Err(fault) => faults.push(fault),
        }
    }
    if sources.is_empty() && faults.is_empty() {
        return Err(Fault::Layout("the sheet lists no samples; add a row for each".into()));
    }
    if matches!(needs, Needs::Series(_)) {
        let varies = |&&column: &&usize| rows.iter().any(|row| row.bytes(column) != rows[0].bytes(column));
        let varying: Vec<&str> =
            columns.timeline.unread.iter().filter(varies).map(|&column| &*table.names()[column]).collect();
        columns.timeline.check_nothing_is_missed(&varying, &named)?;
    }
    join_spellings(&mut sources);
    share_normals(&mut sources);
    let typed: Vec<&str> = sources.iter().filter_map(|source| source.date.as_deref()).collect();
    let mut parsed = dates::parse_column(&typed).into_iter();
    let read_date = |(source, row): (&Source, &Row)| {
        let typed = quoted(source.date.as_ref()?.as_bytes());
        parsed.next()?.map_err(|problem| faults.push(row.fault(format!("{typed} {problem}")))).ok()
    };
    let dates: Vec<Option<Date>> = sources.iter().zip(&rows).map(read_date).collect();
    set_dates(&mut sources, &dates);
    Ok(sources)
}

/// Patients whose names differ only in case are one, under the first spelling.
fn join_spellings(sources: &mut [Source]) {
    let mut first = HashMap::new();
    for patient in sources.iter_mut().filter_map(|source| source.patient.as_mut()) {
        *patient = first.entry(patient.to_lowercase()).or_insert_with(|| patient.clone()).clone();
    }
}

/// Lets the draws that name one file as their normal read it once.
fn share_normals(sources: &mut [Source]) {
    let mut first = HashMap::new();
    for normal in sources.iter_mut().filter_map(|source| source.normal.as_mut()) {
        *normal = first.entry(normal.path.clone()).or_insert_with(|| normal.clone()).clone();
    }
}

/// Reads a time such as `12`, or `C12` if every row has that word and it does not name another unit.
fn timed(
    source: Source,
    row: &Row,
    column: Option<(usize, Time)>,
    first_word: &mut Option<Vec<u8>>,
) -> Result<Source, Fault> {
    let Some((column, time)) = column.filter(|&(column, _)| !row.is_missing(column)) else { return Ok(source) };
    let cell = row.bytes(column);
    let (word, digits) =
        cell.split_at(cell.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b' ').count());
    let word = word.trim_ascii().to_ascii_lowercase();
    let names_unit = |&(name, days): &(&str, f64)| name.as_bytes().starts_with(&word) && Time::Days(days) == time;
    let fits = word.is_empty() || time == Time::Order || UNITS.iter().any(names_unit);
    match number::decimal(digits)
        .filter(|number| number.is_finite() && fits && *first_word.get_or_insert_with(|| word.clone()) == word)
    {
        Some(number) if let Time::Days(days) = time => {
            Ok(Source { day: Some((number * days * 100.0).round() / 100.0), ..source })
        }
        Some(number) => Ok(Source { order: Some(number), ..source }),
        None => Err(row.fault(format!("{} is not a time that can be put in order; write a number", quoted(cell)))),
    }
}

/// Writes the dates in ISO form. Unless the sheet gives a patient's days, they count from the patient's first date.
fn set_dates(sources: &mut [Source], dates: &[Option<Date>]) {
    let mut origins: HashMap<Option<String>, (Option<Date>, bool)> = HashMap::new();
    for (source, &date) in sources.iter().zip(dates) {
        let (first, has_days) = origins.entry(source.patient.clone()).or_default();
        *first = first.iter().copied().chain(date).min();
        *has_days |= source.day.is_some();
    }
    for (source, date) in sources.iter_mut().zip(dates) {
        source.date = date.map(|date| date.to_string());
        if let (Some(date), (Some(first), false)) = (date, origins[&source.patient]) {
            source.day = Some((date.duration_since(first).as_hours() / 24) as f64);
        }
    }
}

struct SheetColumns {
    file: usize,
    sample: Option<usize>,
    sex: Option<usize>,
    normal: Option<usize>,
    choices: [Option<usize>; 3],
    timeline: Timeline,
}

impl SheetColumns {
    /// The row's source, with its date still as typed, and no day.
    fn source(&self, row: &Row, folder: &Path) -> Result<Source, Fault> {
        let given = |column: Option<usize>| column.filter(|&column| !row.is_missing(column));
        let one_line = |column| match row.text(column)? {
            text if text.contains(char::is_control) => {
                Err(row.fault(format!("{} holds a tab, a line break or the like; remove it", quoted(text.as_bytes()))))
            }
            text => Ok(text.to_owned()),
        };
        let text = |column| given(column).map(one_line).transpose();
        let file =
            text(Some(self.file))?.ok_or_else(|| row.fault("the row names no file; fill it in, or remove it"))?;
        let found = |file: String| match folder.join(file) {
            path if path.exists() && !path.is_dir() => Ok(path),
            path => Err(row.fault(format!("no file at {}; paths are relative to the sheet", path.display()))),
        };
        // Some sheets use that column to mark which samples are normals.
        let is_mark =
            |cell: &String| ["yes", "no", "y", "n", "true", "false", "0", "1"].contains(&&*cell.to_lowercase());
        let normal = text(self.normal)?.filter(|cell| !is_mark(cell)).map(found).transpose()?;
        let (path, normal) = (found(file)?, normal.as_deref().map(MatchedNormal::new));
        let sex = text(self.sex)?.map(|sex| sex.parse().map_err(|problem: String| row.fault(problem))).transpose()?;
        let [solution, fraction, ploidy] = self.choices.map(given);
        let number = |column: Option<usize>| column.map(|column| row.number(column)).transpose();
        let solution = number(solution)?.map(|number| if number.fract() == 0.0 { number as usize } else { 0 });
        let choice = Choice { solution, fraction: number(fraction)?, ploidy: number(ploidy)? };
        let choice = choice.checked().map_err(|problem| row.fault(problem))?;
        let unnamed = Source::from_path(&path);
        // `NA` is a name like any other.
        let name = self.sample.filter(|&column| !row.bytes(column).is_empty()).map(one_line).transpose()?;
        let (patient, date) = (text(self.timeline.patient)?, text(self.timeline.date)?);
        Ok(Source { name: name.unwrap_or_else(|| unnamed.name.clone()), patient, sex, choice, date, normal, ..unnamed })
    }
}
