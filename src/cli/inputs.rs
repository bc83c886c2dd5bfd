//! The flags that say how to read inputs, which every subcommand that reads samples shares.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ctfrac::genome::{Build, Grid, Sex};
use ctfrac::input::{InputError, ReadOptions, read_targets};

/// How to read inputs.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Genome build, hg19 or hg38, for files that cannot tell [default: found from each file]
    #[arg(long, value_name = "BUILD")]
    genome: Option<Build>,

    /// The donors' sex, female or male, where no sheet gives it [default: read from X and Y, if they show it clearly]
    #[arg(long, default_value_t, hide_default_value = true)]
    sex: Sex,

    /// Accepted for pipelines that pass it. CRAM is counted without its reference, so the file is not opened
    #[arg(long = "reference", value_name = "FASTA")]
    _reference: Option<PathBuf>,

    /// Leave out reads of lower mapping quality
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().min_mapq)]
    min_mapq: u8,

    /// Keep only fragments of these lengths, such as 90-150; results then describe those fragments, not the plasma
    #[arg(long, value_name = "MIN-MAX", value_parser = parse_lengths)]
    fragment_length: Option<RangeInclusive<u32>>,

    /// The column of values in tables of bins: its name, or its number from 1 [default: found by its name]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,

    /// The baits of a capture panel or an exome, as BED in the samples' build: reads are counted away from them
    #[arg(long, value_name = "BED")]
    targets: Option<PathBuf>,
}

impl ReadArgs {
    /// The flags as the library takes them.
    pub fn options(&self) -> Result<ReadOptions, InputError> {
        Ok(ReadOptions {
            genome: self.genome,
            sex: self.sex,
            min_mapq: self.min_mapq,
            fragment_length: self.fragment_length.clone(),
            column: self.column.clone(),
            fine_bin_size: None,
            targets: self.targets.as_deref().map(read_targets).transpose()?.map(Into::into),
        })
    }

    /// The file that the flags name.
    pub fn path(&self) -> Option<&Path> {
        self.targets.as_deref()
    }
}

fn parse_lengths(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let bounds = text.split_once('-').and_then(|(min, max)| Some(min.trim().parse().ok()?..=max.trim().parse().ok()?));
    bounds.filter(|range| !range.is_empty()).ok_or("give the shortest and the longest length, such as 90-150")
}

/// A size such as `1Mb`, `500kb` or `500000`, which must be a multiple of `finest`.
pub fn parse_bin_size(text: &str, finest: u32) -> Result<u32, String> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = match text.trim_end_matches('b') {
        size if let Some(number) = size.strip_suffix('k') => (number, 1e3),
        size if let Some(number) = size.strip_suffix('m') => (number, 1e6),
        size => (size, 1.0),
    };
    let bases = number.trim().parse::<f64>().ok().map(|number| (number * unit).round() as u32);
    let fits = |bases: &u32| (finest..=Grid::COARSEST_BIN).contains(bases) && bases.is_multiple_of(finest);
    bases.filter(fits).ok_or_else(|| format!("give a multiple of {} kb up to 5 Mb", finest / 1000))
}
