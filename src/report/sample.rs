//! Writes all of a sample's files.

use std::io::{self, Write};
use std::path::Path;

use super::findings::{Findings, Measures};
use super::plot::Svg;
use super::{RunInfo, Summary, cohort_tables, figures, ichorcna, json, sample_page, tsv, vcf};
use crate::estimate::segments::{Direction, Segment};
use crate::estimate::{Call, Estimate, Status};
use crate::files::{WriteError, remove_if_there, write_atomically};

type Writer = fn(&Findings, &mut dyn Write) -> io::Result<()>;

const TEXT_FILES: [(&str, Writer); 10] = [
    ("json", json::write),
    ("segments.tsv", tsv::write_segments),
    ("genes.tsv", tsv::write_genes),
    ("vcf", vcf::write),
    ("bins.tsv", tsv::write_bins),
    ("params.txt", ichorcna::write_params),
    ("seg", ichorcna::write_seg),
    ("seg.txt", ichorcna::write_seg_txt),
    ("cna.seg", ichorcna::write_cna_seg),
    ("correctedDepth.txt", ichorcna::write_corrected_depth),
];

/// All that a cohort's files need to keep of a sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its result.
    pub summary: Summary,
    /// What its segments and profile add.
    pub measures: Measures,
    pub(super) has_solution: bool,
    pub(super) segments: Vec<Segment>,
    pub(super) arms: Vec<(String, Direction)>,
    /// One for each of the run's genes.
    pub(super) statuses: Vec<Status>,
}

/// Makes an output folder and checks that it takes files, so that a long run fails at its start.
/// It refuses a folder where an output could replace one of `inputs`.
pub fn prepare_folder<'a>(folder: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), WriteError> {
    let attempt = || {
        std::fs::create_dir_all(folder)?;
        tempfile::tempfile_in(folder)?;
        let (own, endings) =
            (folder.canonicalize()?, TEXT_FILES.map(|(suffix, _)| format!(".{suffix}").to_lowercase()));
        for input in inputs.into_iter().filter_map(|input| input.canonicalize().ok()) {
            let name = input.file_name().unwrap_or_default().to_string_lossy();
            let lower = name.to_lowercase();
            if input.parent() == Some(&own)
                && (lower == "summary.tsv"
                    || cohort_tables::FILES.contains(&lower.as_str())
                    || endings.iter().any(|end| lower.ends_with(end)))
            {
                return Err(io::Error::other(format!(
                    "the results could replace the input {name}; choose another folder"
                )));
            }
        }
        Ok(())
    };
    attempt().map_err(|cause| WriteError { path: folder.to_owned(), cause })
}

/// Segments a sample and writes its report, plots, JSON, tables and ichorCNA's files into `folder`, which must exist.
/// Each file's name starts with the sample's [`RunInfo::file_stem`].
pub fn write_sample(folder: &Path, estimate: &Estimate, run: &RunInfo) -> Result<Row, WriteError> {
    let run = &run.for_samples(std::iter::once(estimate.profile.sequencing.is_off_target()));
    let found = Findings::new(estimate, run);
    let path = |suffix: &str| folder.join(format!("{}.{suffix}", found.measures.file_stem));
    for (suffix, write) in TEXT_FILES {
        write_atomically(&path(suffix), |out| write(&found, out))?;
    }
    let genome = figures::genome(&found);
    let posterior = (estimate.call != Call::Unreliable).then(|| figures::posterior(&found));
    let fragments = estimate.reads.as_ref().and_then(figures::fragments);
    write_figure(&path("genome.svg"), Some(&genome))?;
    write_figure(&path("posterior.svg"), posterior.as_ref())?;
    write_figure(&path("fragments.svg"), fragments.as_ref())?;
    sample_page::page(&found, genome, posterior, fragments).save(&folder.join(run.report_file(&estimate.sample)))?;
    Ok(Row {
        summary: found.summary,
        measures: found.measures,
        has_solution: found.copy_number.solution.is_some(),
        segments: found.copy_number.segments,
        arms: found.copy_number.arms.into_iter().map(|arm| (arm.arm, arm.direction)).collect(),
        statuses: found.genes.iter().map(|gene| gene.status).collect(),
    })
}

/// Writes a picture. With none, it removes the one that an earlier run may have left.
pub(super) fn write_figure(path: &Path, picture: Option<&Svg>) -> Result<(), WriteError> {
    match picture {
        Some(picture) => write_atomically(path, |out| writeln!(out, "{picture}")),
        None => remove_if_there(path),
    }
}
