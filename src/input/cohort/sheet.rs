//! Sample sheets: a row per input, with its name, patient, sex and time.

use std::collections::HashMap;
use std::path::Path;

use jiff::civil::Date;

use super::{Source, dates};
use crate::input::error::quoted;
use crate::input::table::{Row, Table};
use crate::input::{Choice, Fault};

pub(crate) const FILE: &[&str] = &["file", "path", "file_path", "file_name", "input", "bam", "cram", "wig", "bam_file"];
pub(crate) const SAMPLE: &[&str] = &["sample", "sample_id", "sample_name", "name", "id"];
const PATIENT: &[&str] = &["patient", "patient_id", "subject", "subject_id", "donor", "individual"];
const SEX: &[&str] = &["sex", "gender", "patient_sex"];
// Not `fraction` or `ploidy`, under which sheets keep other tools' results.
const CHOICES: [&[&str]; 3] = [&["solution"], &["fixed_fraction", "fix_fraction"], &["fixed_ploidy", "fix_ploidy"]];
const DAY: &[&str] = &["day", "days", "study_day"];
const DATE: &[&str] = &["date", "collection_date", "draw_date", "sample_date", "sampling_date"];

/// The sheet's sources. Faults in single rows go to `faults`, so that all of them are reported.
pub(super) fn read_sheet(path: &Path, faults: &mut Vec<Fault>) -> Result<Vec<Source>, Fault> {
    let mut table = Table::open(path, &[FILE])?;
    let columns = SheetColumns {
        file: table.require(FILE)?,
        sample: table.column(SAMPLE)?,
        patient: table.column(PATIENT)?,
        sex: table.column(SEX)?,
        choices: [table.column(CHOICES[0])?, table.column(CHOICES[1])?, table.column(CHOICES[2])?],
        day: table.column(DAY)?,
        date: table.column(DATE)?,
    };
    let (mut sources, mut lines) = (Vec::new(), Vec::new());
    while let Some(row) = table.next_row()? {
        match columns.source(row, path.parent().unwrap_or(Path::new(""))) {
            Ok(source) => {
                sources.push(source);
                lines.push(row.line());
            }
            Err(fault) => faults.push(fault),
        }
    }
    if sources.is_empty() && faults.is_empty() {
        return Err(Fault::Layout("the sheet lists no samples; add a row for each".into()));
    }
    let typed: Vec<&str> = sources.iter().filter_map(|source| source.date.as_deref()).collect();
    let mut parsed = dates::parse_column(&typed).into_iter();
    let read_date = |(source, line): (&Source, u64)| {
        let typed = quoted(source.date.as_ref()?.as_bytes());
        let report = |problem| faults.push(Fault::Line { line, problem: format!("{typed} {problem}") });
        parsed.next()?.map_err(report).ok()
    };
    let dates: Vec<Option<Date>> = sources.iter().zip(lines).map(read_date).collect();
    set_dates(&mut sources, &dates);
    Ok(sources)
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
    patient: Option<usize>,
    sex: Option<usize>,
    choices: [Option<usize>; 3],
    day: Option<usize>,
    date: Option<usize>,
}

impl SheetColumns {
    /// The row's source, with its date still as typed.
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
        let path = folder.join(&file);
        if !path.exists() || path.is_dir() {
            let problem = format!("no file at {}; paths are relative to the sheet", path.display());
            return Err(row.fault(problem));
        }
        let day = given(self.day).map(|column| row.number(column)).transpose()?;
        if day.is_some_and(f64::is_infinite) {
            return Err(row.fault("the day is not a finite number; correct it"));
        }
        let sex = text(self.sex)?.map(|sex| sex.parse().map_err(|problem: String| row.fault(problem))).transpose()?;
        let [solution, fraction, ploidy] = self.choices.map(given);
        let number = |column: Option<usize>| column.map(|column| row.number(column)).transpose();
        let solution = number(solution)?.map(|number| if number.fract() == 0.0 { number as usize } else { 0 });
        let choice = Choice { solution, fraction: number(fraction)?, ploidy: number(ploidy)? };
        let choice = choice.checked().map_err(|problem| row.fault(problem))?;
        let unnamed = Source::from_path(&path);
        let name = text(self.sample)?.unwrap_or(unnamed.name);
        Ok(Source { name, path, patient: text(self.patient)?, sex, choice, day, date: text(self.date)? })
    }
}
