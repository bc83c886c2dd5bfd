//! A tumour's profile from tissue, for patients with no strong draw.

use std::path::{Path, PathBuf};

use super::{Pattern, TrackError, Tracker};
use crate::estimate::Estimator;
use crate::input::{self, ReadOptions};
use crate::tumor::read_segments;

/// The tumours in one file.
#[derive(Clone, Debug)]
pub struct Tissue {
    path: PathBuf,
    patterns: Vec<Pattern>,
}

impl Tissue {
    /// From a table of absolute copy numbers, with one tumour or one per patient.
    pub fn from_segments(path: &Path, options: &ReadOptions) -> Result<Tissue, TrackError> {
        let refuse = |cause| TrackError::Tissue { path: path.to_owned(), cause };
        let tumors = read_segments(path, options.genome)?;
        if let Some(flat) = tumors.iter().find(|tumor| tumor.copies.iter().all(|&copies| copies == tumor.copies[0])) {
            return Err(refuse(format!("{} has no gains or losses on chromosomes 1-22", flat.name)));
        }
        Ok(Tissue { path: path.to_owned(), patterns: tumors.into_iter().map(Pattern::from_copies).collect() })
    }

    /// From reads, counts or ratios. The model finds the tissue's purity and ploidy.
    pub fn from_sample(path: &Path, options: &ReadOptions, tracker: &Tracker) -> Result<Tissue, TrackError> {
        // Tissue is sheared, so its fragment lengths say nothing of their origin.
        let sample = input::read(path, &ReadOptions { fragment_length: None, ..options.clone() })?;
        let estimate = Estimator::new(tracker.model).estimate(&sample);
        let Some((_, pattern)) = tracker.as_baseline(&estimate) else {
            let fault = estimate.misfits.first().map_or("it shows too little tumour".to_owned(), ToString::to_string);
            let cause = format!("{fault}; give its copy numbers with --tumor-segments instead");
            return Err(TrackError::Tissue { path: path.to_owned(), cause });
        };
        Ok(Tissue { path: path.to_owned(), patterns: vec![pattern] })
    }

    /// The pattern for each of `patients`: the only one for the only one, or else the one of the patient's name.
    pub fn assign(self, patients: &[Option<&str>]) -> Result<Vec<Option<Pattern>>, TrackError> {
        if let ([only], [_]) = (&self.patterns[..], patients) {
            return Ok(vec![Some(only.clone())]);
        }
        let named =
            |patient: &Option<&str>| self.patterns.iter().find(|pattern| Some(&*pattern.name) == *patient).cloned();
        let assigned: Vec<_> = patients.iter().map(named).collect();
        if assigned.iter().all(Option::is_none) {
            let cause = "no tumour in it is named after a patient; track one patient against one tumour, \
                or give segments whose sample column holds the sheet's patients";
            return Err(TrackError::Tissue { path: self.path, cause: cause.to_owned() });
        }
        Ok(assigned)
    }
}
