//! Readers for every input format. Each gives a [`Sample`]: binned counts or ratios.

mod assembly;
mod baits;
mod bins;
mod capture;
mod choice;
mod cohort;
mod error;
mod fine;
mod genes;
mod lines;
mod pipeline;
mod reads;
mod sample;
mod stream;
mod sufficiency;
pub(crate) mod table;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use baits::read_targets;
pub use bins::{Columns, write_counts, write_wig};
pub use capture::{Capture, Targets};
pub(crate) use capture::{Tile, is_enrichment};
pub use choice::Choice;
pub(crate) use cohort::{FILE_COLUMN, SAMPLE_COLUMN};
pub use cohort::{
    GatherError, MatchedNormal, SeriesColumns, Source, gather, gather_patients, gather_series, give_normal, sample_name,
};
pub use error::{Fault, InputError};
pub use fine::{FINE_BIN, FINEST_READ_BIN, FineBins};
pub use genes::read_genes;
pub use sample::{Coverage, ReadStats, Sample, Unit};
pub(crate) use sufficiency::{MIN_READS, is_sufficient};

use crate::genome::{Build, Chrom, Sex};
use lines::Lines;
use stream::{Content, Stream};
use table::Table;

/// How to read inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadOptions {
    /// The build, for files that cannot tell. A file that shows the other one is refused.
    pub genome: Option<Build>,
    /// The donor's sex, unless a sample sheet gives it. If it is unknown, X and Y are read for it.
    pub sex: Sex,
    /// Reads and fragments of lower mapping quality are left out.
    pub min_mapq: u8,
    /// Keeps only the fragments of these lengths.
    pub fragment_length: Option<RangeInclusive<u32>>,
    /// The column of values in a table of bins: its name, or its number from 1. By default it is found.
    pub column: Option<String>,
    /// Also keeps [`Sample::fine`], in bins of about this many bases. Genes are best read at [`FINE_BIN`].
    pub fine_bin_size: Option<u32>,
    /// The baits of a capture library, whose reads are then counted away from them.
    pub targets: Option<Arc<Targets>>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        ReadOptions {
            genome: None,
            sex: Sex::Unknown,
            min_mapq: 20,
            fragment_length: None,
            column: None,
            fine_bin_size: None,
            targets: None,
        }
    }
}

/// Reads a sample, in whichever format its content shows, and refuses one that holds too little for an estimate.
/// The path `-` is standard input. Parallel work runs on the current rayon pool.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Sample, InputError> {
    let sample = read_any_depth(path, options)?;
    sufficiency::check_sample(&sample).map_err(|fault| fault.in_file(path))?;
    Ok(sample)
}

/// Like [`read`], however few reads or chromosomes the sample has.
pub fn read_any_depth(path: &Path, options: &ReadOptions) -> Result<Sample, InputError> {
    let parsed = stream::open(path).and_then(|stream| parse(stream, options));
    let mut sample = parsed.map_err(|fault| fault.in_file(path))?;
    if let Some((capture, path)) = sample.capture.as_mut().zip(on_target_beside(path)) {
        let table = Table::open(&path, &[bins::CHROM, bins::START]);
        table
            .and_then(|table| bins::read_on_target(table, Arc::make_mut(capture)))
            .map_err(|fault| fault.in_file(&path))?;
    }
    Ok(Sample { name: sample_name(path), sex: options.sex, ..sample })
}

/// The table of on-target coverage that CNVkit writes beside a sample's off-target one.
fn on_target_beside(path: &Path) -> Option<PathBuf> {
    let (sample, ending) = path.file_name()?.to_str()?.rsplit_once(".antitargetcoverage.")?;
    Some(path.with_file_name(format!("{sample}.targetcoverage.{ending}"))).filter(|path| path.is_file())
}

fn parse(stream: Stream, options: &ReadOptions) -> Result<Sample, Fault> {
    let binned = |sample| match options.fragment_length {
        Some(_) => Err(Fault::NoFragmentLengths("files of bins")),
        None => Ok(sample),
    };
    let mut lines = match stream::identify(stream)? {
        Content::Bam(stream) => return reads::read_bam(stream, options),
        Content::Cram(stream) => return reads::read_cram(stream, options),
        Content::Text(text) => Lines::new(text)?,
    };
    let contigs = reads::Contigs::read(&mut lines)?;
    if reads::is_sam(&mut lines)? {
        return reads::read_sam(lines, &contigs, options);
    }
    if bins::is_wig(&mut lines)? {
        return bins::read_wig(lines, options).and_then(binned);
    }
    let table = Table::with_header_or_bed(lines, &[bins::CHROM, bins::START])?.ok_or(Fault::UnknownFormat)?;
    match reads::FragmentColumns::of(&table)? {
        Some(columns) => reads::read_fragments(table, columns, options),
        None => bins::read_table(table, options).and_then(binned),
    }
}

/// The chromosome that a file calls `name`, unless that is some other contig.
fn chrom_named(name: &[u8]) -> Option<Chrom> {
    // pandas turns a column of numbered chromosomes into 1.0, 2.0 and so on.
    let as_number = || Chrom::numbered(table::number::position(name)? as usize);
    str::from_utf8(name).ok().and_then(Chrom::from_name).or_else(as_number)
}
