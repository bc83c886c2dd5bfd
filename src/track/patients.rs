//! Sorting a list of inputs into patients, and each patient's draws into time.

use std::collections::HashMap;

use super::{ResponseRule, TrackError};
use crate::input::Source;

/// The most draws of one patient. More are a cohort that lacks its patient column.
pub const MAX_DRAWS: usize = 1000;

/// Each patient's sources by day, or as given if they have no days. Patients are in order of appearance.
pub fn by_patient(sources: Vec<Source>) -> Result<Vec<Vec<Source>>, TrackError> {
    // Guessing either would pool two people's draws, or reverse a change.
    let mut faults = lacking(&sources, "patient", |source| source.patient.is_some());
    let (mut patients, mut places) = (Vec::<Vec<Source>>::new(), HashMap::new());
    for source in sources {
        let place = *places.entry(source.patient.clone()).or_insert(patients.len());
        patients.resize_with(patients.len().max(place + 1), Vec::new);
        patients[place].push(source);
    }
    for draws in &mut patients {
        faults.extend(lacking(draws, "day or date", |source| source.day.or(source.order).is_some()));
        if draws.len() > MAX_DRAWS {
            faults.push(format!("one patient has over {MAX_DRAWS} draws; give a sample sheet with a patient column"));
        }
        let time = |source: &Source| source.day.or(source.order).unwrap_or(0.0);
        draws.sort_by(|a, b| time(a).total_cmp(&time(b)));
    }
    if faults.is_empty() { Ok(patients) } else { Err(TrackError::Sheet(faults.join("\n"))) }
}

/// Refuses a landmark day for draws that have no days.
pub fn check_landmark(patients: &[Vec<Source>], rule: ResponseRule) -> Result<(), TrackError> {
    match patients.iter().flatten().find(|source| source.day.is_none() && rule.landmark_day.is_some()) {
        Some(source) => Err(TrackError::Sheet(format!(
            "a landmark day needs each draw's day or date, and {} has none",
            source.name
        ))),
        None => Ok(()),
    }
}

/// A fault for each source without `what`, if any other has it.
fn lacking(sources: &[Source], what: &str, has: fn(&Source) -> bool) -> Vec<String> {
    let fault =
        |source: &Source| format!("{} has no {what}, though other draws do; give it in the sample sheet", source.name);
    if sources.iter().any(has) { sources.iter().filter(|source| !has(source)).map(fault).collect() } else { Vec::new() }
}
