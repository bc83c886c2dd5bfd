//! Which files of a folder are samples, and what they are called.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::sheet::FILE;
use crate::input::table::Table;
use crate::input::{Fault, ReadOptions, read_any_depth};

/// Suffixes that are no part of a sample's name: compression, then the format, then what a tool adds before that.
const SUFFIXES: [&[&str]; 3] = [
    &[".gz", ".bgz"],
    &[
        ".wig",
        ".bam",
        ".cram",
        ".sam",
        ".tsv",
        ".csv",
        ".txt",
        ".bed",
        ".bedgraph",
        ".bg",
        ".bdg",
        ".cnr",
        ".antitargetcoverage.cnn",
        ".seg",
        ".igv",
    ],
    &[".regions", ".counts", ".correctedDepth", ".cna", ".fragments", ".frags", ".frag", "_bins"],
];

/// The endings of files that lie beside samples. Anything else is read, so that a damaged sample is reported.
const COMPANIONS: &str = ".bai .crai .csi .tbi .gzi .fai .dict .fa .fasta .fa.gz .md5 .sha256 .md .log .json .yaml .yml \
    .toml .html .pdf .png .svg .xlsx .rdata .rds .sh .py .r ~ .params.txt .seg.txt .cns .summary.txt .dist.txt .flagstat \
    .vcf .genes.tsv .targetcoverage.cnn .targetcoverage.cnn.gz .interval_list";
const COMPANION_NAMES: [&str; 8] =
    ["readme", "license", "notes", "md5sums", "sha256sums", "thumbs.db", "genes_by_sample.tsv", "arms_by_sample.tsv"];
/// Tables that ichorCNA or `--out` write of a sample, worst first. Each is read only if nothing better has its name.
const RESULTS: [&str; 4] = [".segments.tsv", ".bins.tsv", ".cna.seg", ".correctedDepth.txt"];

/// The file's name less its known suffixes, so `P1.T1.bam` is `P1.T1`. Standard input is `stdin`.
pub fn sample_name(path: &Path) -> String {
    if path == Path::new("-") {
        return "stdin".into();
    }
    let file = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let strip = |name: &str, suffix: &str| {
        let (stem, tail) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        (!stem.is_empty() && tail.eq_ignore_ascii_case(suffix)).then_some(stem.len())
    };
    let shorten =
        |end: usize, suffixes: &&[&str]| suffixes.iter().find_map(|suffix| strip(&file[..end], suffix)).unwrap_or(end);
    file[..SUFFIXES.iter().fold(file.len(), shorten)].to_owned()
}

/// The samples directly in `folder`, sorted.
pub(super) fn samples_in(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type()?);
        let is_file = kind.is_file() || (kind.is_symlink() && !path.is_dir());
        if is_file && !is_companion(&path, &entry.file_name().to_string_lossy().to_lowercase()) {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        return Err(Fault::Layout(
            "the folder holds no samples; give the folder that the files lie directly in".into(),
        ));
    }
    paths.sort();
    for ending in RESULTS {
        let source_of = |path: &Path| Some(path.file_name()?.to_str()?.strip_suffix(ending)?.to_owned());
        let others = paths.iter().filter(|path| source_of(path).is_none());
        let names: HashSet<String> = others.map(|path| sample_name(path)).collect();
        paths.retain(|path| !source_of(path).is_some_and(|name| names.contains(&name)));
    }
    Ok(paths)
}

fn is_companion(path: &Path, name: &str) -> bool {
    let is_segments = name.ends_with(".seg") && !name.ends_with(".cna.seg");
    let is_table = [".tsv", ".csv", ".txt"].iter().any(|suffix| name.ends_with(suffix));

    name.starts_with(['.', '~'])
        || is_segments
        || COMPANIONS.split_whitespace().any(|ending| name.ends_with(ending))
        || COMPANION_NAMES.contains(&name.strip_suffix(".txt").unwrap_or(name))
        || (is_table && lists_samples(path))
}

/// Sheets and earlier results have a column of files or of fractions, and no bins.
fn lists_samples(path: &Path) -> bool {
    let listing = [FILE, &["tumor_fraction", "best_change"]].concat();
    Table::open(path, &[&listing]).is_ok()
        && read_any_depth(path, &ReadOptions::default())
            .is_err_and(|error| matches!(error.fault, Fault::UnknownFormat | Fault::NoValueColumn(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_only_known_suffixes() {
        let cases = [
            ("runs/P1.T1.bam", "P1.T1"),
            ("a.TSV.gz", "a"),
            ("a.regions.bed.gz", "a"),
            ("a.correctedDepth.txt", "a"),
            ("a.v2", "a.v2"),
            ("é.wig", "é"),
            (".wig", ".wig"),
        ];
        for (path, name) in cases {
            assert_eq!(sample_name(Path::new(path)), name);
        }
    }
}
