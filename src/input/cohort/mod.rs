//! Turns files, folders and a sample sheet into a list of named inputs.

mod dates;
mod folder;
mod normal;
mod order;
mod sheet;
mod timeline;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::error::quoted;
use super::{Choice, Fault, InputError, ReadOptions, Sample};
use crate::genome::Sex;
pub use folder::sample_name;
pub use normal::MatchedNormal;
use sheet::Needs;
pub(crate) use sheet::{FILE as FILE_COLUMN, SAMPLE as SAMPLE_COLUMN};
pub use timeline::SeriesColumns;

/// An input that is yet to be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The sheet's name for it, or else [`sample_name`].
    pub name: String,
    /// The file.
    pub path: PathBuf,
    /// Whose sample it is, if the sheet says.
    pub patient: Option<String>,
    /// The sheet's day, or else the days since the patient's first date.
    pub day: Option<f64>,
    /// The sheet's cycle or visit, where it gives no day.
    pub order: Option<f64>,
    /// The sheet's date, as `YYYY-MM-DD`.
    pub date: Option<String>,
    /// The sheet's sex.
    pub sex: Option<Sex>,
    /// The sheet's choice of fraction and ploidy.
    pub choice: Choice,
    /// The same patient's normal.
    pub normal: Option<MatchedNormal>,
}

impl Source {
    /// A file that no sheet describes.
    pub fn from_path(path: &Path) -> Source {
        Source {
            name: sample_name(path),
            path: path.to_owned(),
            patient: None,
            day: None,
            order: None,
            date: None,
            sex: None,
            choice: Choice::default(),
            normal: None,
        }
    }

    /// [`read`](super::read)s the file, under this source's name, and its normal.
    pub fn read(&self, options: &ReadOptions) -> Result<Sample, InputError> {
        let sample = Sample {
            name: self.name.clone(),
            patient: self.patient.clone(),
            sex: self.sex.unwrap_or(options.sex),
            ..super::read(&self.path, options)?
        };
        match &self.normal {
            Some(normal) => normal.attach_to(sample, options).map_err(|fault| fault.in_file(&self.path)),
            None => Ok(sample),
        }
    }

    /// The files that it reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self.path.as_path()).chain(self.normal.iter().map(|normal| normal.path.as_path()))
    }
}

/// Gives the normal at `path` to each of `sources` that has none. It is refused if they are of several patients.
pub fn give_normal(sources: &mut [Source], path: &Path) -> Result<(), InputError> {
    let mut patients = sources.iter().filter(|source| source.normal.is_none()).map(|source| &source.patient);
    if patients.next().is_some_and(|first| patients.any(|other| other != first)) {
        let problem = "one normal cannot serve several patients; give each their own in the sheet's column `normal`";
        return Err(Fault::Layout(problem.into()).in_file(path));
    }
    let normal = MatchedNormal::new(path);
    sources.iter_mut().for_each(|source| _ = source.normal.get_or_insert_with(|| normal.clone()));
    Ok(())
}

/// Everything that is wrong with a list of inputs. It prints a line for each fault.
#[derive(Debug, thiserror::Error)]
pub struct GatherError(pub Vec<InputError>);

impl fmt::Display for GatherError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(InputError::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// The inputs in `paths`, with each folder's samples in name order, and then those of the `sheet`.
/// A missing file among `paths` is not a fault here: it fails alone when it is read.
pub fn gather(paths: &[PathBuf], sheet: Option<&Path>) -> Result<Vec<Source>, GatherError> {
    gather_for(paths, sheet, Needs::Samples)
}

/// [`gather`], for a panel: it matters whose each draw is, and their normals are not read.
pub fn gather_patients(
    paths: &[PathBuf],
    sheet: Option<&Path>,
    named: &SeriesColumns,
) -> Result<Vec<Source>, GatherError> {
    let sources = gather_for(paths, sheet, Needs::Patients(named))?;
    Ok(sources.into_iter().map(|source| Source { normal: None, ..source }).collect())
}

/// [`gather`], where it also matters when each draw was taken. An order that is in doubt is refused.
pub fn gather_series(
    paths: &[PathBuf],
    sheet: Option<&Path>,
    named: &SeriesColumns,
) -> Result<Vec<Source>, GatherError> {
    let listed: Vec<Source> = paths.iter().map(|path| Source::from_path(path)).collect();
    if order::is_misled_by_alphabet(&listed) {
        let problem =
            "the files are in the order of the alphabet, not of their numbers; give their folder, or a sample sheet";
        return Err(GatherError(vec![Fault::Layout(problem.into()).in_file(&paths[0])]));
    }
    gather_for(paths, sheet, Needs::Series(named))
}

fn gather_for(paths: &[PathBuf], sheet: Option<&Path>, needs: Needs) -> Result<Vec<Source>, GatherError> {
    let (mut sources, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            sources.push(Source::from_path(path));
            continue;
        }
        let listed = folder::samples_in(path).and_then(|files| {
            let mut listed = files.iter().map(|file| Source::from_path(file)).collect();
            if matches!(needs, Needs::Series(_)) {
                order::sort_folder(&mut listed).map_err(Fault::Layout)?;
            }
            Ok(listed)
        });
        match listed {
            Ok(listed) => sources.extend(listed),
            Err(fault) => errors.push(fault.in_file(path)),
        }
    }
    if let Some(path) = sheet {
        let mut faults = Vec::new();
        match sheet::read_sheet(path, needs, &mut faults) {
            Ok(listed) => sources.extend(listed),
            Err(fault) => faults.push(fault),
        }
        errors.extend(faults.into_iter().map(|fault| fault.in_file(path)));
    }
    let mut first_with_name = HashMap::new();
    for (index, source) in sources.iter().enumerate() {
        let first = *first_with_name.entry(&source.name).or_insert(index);
        if first != index {
            let (name, other) = (quoted(source.name.as_bytes()), sources[first].path.display());
            let problem = format!("has the same sample name, {name}, as {other}; give each its own in a sample sheet");
            errors.push(Fault::Layout(problem).in_file(&source.path));
        }
    }
    if errors.is_empty() { Ok(sources) } else { Err(GatherError(errors)) }
}
