//! Why an input was refused.

use std::io;
use std::path::{Path, PathBuf};

use crate::genome::{Build, Chrom};

/// A file was refused. It prints on one line: the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct InputError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with an input, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error("no such file; check the path")]
    NotFound,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("the file is empty; check the step that made it")]
    Empty,
    #[error("the file is truncated ({0}); copy or make it again")]
    Truncated(String),
    #[error("the file is corrupt ({0}); copy or make it again")]
    Corrupt(String),
    #[error("this is {what}; {remedy}")]
    WrongKind { what: &'static str, remedy: &'static str },
    #[error(
        "this is not a known format; give BAM, CRAM, SAM, fragments, a wig, or a table with the columns chrom, start, \
         end, and count or log2"
    )]
    UnknownFormat,
    #[error(
        "cannot tell which column holds the bins' values, of {0}; give one sample's bins, not segments, and choose \
         the column with --column, or name it count, depth or log2"
    )]
    NoValueColumn(String),
    #[error("{0}")]
    Layout(String),
    #[error("line {line}: {problem}")]
    Line { line: u64, problem: String },
    #[error("more than the limit of {limit} {what}")]
    Limit { limit: usize, what: &'static str },
    #[error("not aligned to human hg19 or hg38 ({0}); other species and builds, such as T2T, are not supported")]
    OtherGenome(String),
    #[error("--genome {asked} contradicts the file, which is {found} ({evidence}); leave the option out")]
    WrongBuild { asked: Build, found: Build, evidence: String },
    #[error("cannot tell the genome build from the file; pass --genome hg19 or --genome hg38")]
    UnknownBuild,
    #[error("too few reads: {counted} counted, and an estimate needs {needed}; {remedy}")]
    TooFewReads { counted: u64, needed: u64, remedy: String },
    #[error(
        "too little of the genome: {percent}% of the usable autosomal bins have data, and an estimate needs half; \
         give a whole genome, or a capture library's reads or off-target bins; amplicon sequencing has neither"
    )]
    TooLittleGenome { percent: usize },
    #[error(
        "only {} of the reads lie off target: this is amplicon sequencing, which has no off-target reads, or a \
         file that was cut to its targets; give all reads of a hybrid-capture or whole-genome library",
        crate::numeric::percent(*share, 1)
    )]
    NoOffTarget { share: f64 },
    #[error("its normal, {0}")]
    Normal(Box<InputError>),
    #[error("it is {own}, and its normal is {normal}; give both in one build")]
    NormalsBuild { own: Build, normal: Build },
    #[error(
        "the depths are rounded so coarsely that most neighbouring bins are equal; save more decimals \
         (MOSDEPTH_PRECISION=5), or give counts"
    )]
    CoarselyRounded,
    #[error("--fragment-length needs fragment lengths, which {0} do not have; leave the option out")]
    NoFragmentLengths(&'static str),
}

impl Fault {
    /// Names the file that has this fault.
    pub fn in_file(self, path: &Path) -> InputError {
        InputError { path: path.to_owned(), fault: self }
    }

    pub(super) fn cut_short() -> Fault {
        Fault::Truncated("it ends in the middle of its data".into())
    }

    pub(super) fn no_end_marker() -> Fault {
        Fault::Truncated("its end-of-file marker is missing".into())
    }

    pub(super) fn ends_early(chrom: Chrom, end: u32) -> Fault {
        Fault::Truncated(format!("chromosome {chrom} stops at base {end}"))
    }

    pub(super) fn no_chromosomes(first: &[u8]) -> Fault {
        Fault::OtherGenome(format!("no contig is named like chr1 or 1; the first is {}", quoted(first)))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => Fault::NotFound,
            io::ErrorKind::IsADirectory => Fault::WrongKind { what: "a folder", remedy: "give the files in it" },
            io::ErrorKind::UnexpectedEof => Fault::cut_short(),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Fault::Corrupt(error.to_string()),
            _ => Fault::Unreadable(error),
        })
    }
}

/// A file's own text for a message: quoted, short, and with no control characters.
pub(super) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 40;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("'{}{}'", shown.escape_debug(), if text.len() > SHOWN { "..." } else { "" })
}
