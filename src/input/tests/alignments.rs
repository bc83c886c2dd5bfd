//! Which records count, in SAM, BAM, CRAM and fragment files.

use std::collections::BTreeMap;
use std::io::Read;

use super::*;

const SAM: &str = include_str!("../../../tests/data/reads/cases.sam");
pub(super) const BAM: &[u8] = include_bytes!("../../../tests/data/reads/cases.bam");
pub(super) const CRAMS: [&[u8]; 2] = [
    include_bytes!("../../../tests/data/reads/cases.3.0.cram"),
    include_bytes!("../../../tests/data/reads/cases.3.1.cram"),
];

/// The bins and the lengths that have any fragments, with their numbers, and the other statistics.
pub(super) type Summary = (Vec<(usize, u64)>, Vec<(usize, u64)>, ReadStats);

pub(super) fn summary(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Summary, Fault> {
    let (coverage, stats) = parse_with(bytes, options)?;
    let stats = stats.expect("the file holds reads");
    let occupied = |counts: Vec<u64>| counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect();
    Ok((
        occupied(coverage.values.iter().map(|&count| count as u64).collect()),
        occupied(stats.fragment_lengths.clone()),
        stats,
    ))
}

fn inflate(packed: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(packed).read_to_end(&mut plain).unwrap();
    plain
}

pub(super) fn inflated_bam() -> Vec<u8> {
    inflate(BAM)
}

/// A file that `tests/data/referenced/make.py` wrote.
fn referenced(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/referenced/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Asserts that each format of a referenced `set` has its `fragments` at the places and lengths in their tags.
fn assert_counted_as_tagged(set: &str, fragments: u64) {
    let sam = String::from_utf8(inflate(&referenced(&format!("{set}.sam.gz")))).unwrap();
    let records: Vec<Vec<&str>> =
        sam.lines().filter(|line| !line.starts_with('@')).map(|line| line.split('\t').collect()).collect();
    let (mut bins, mut lengths) = (BTreeMap::new(), BTreeMap::new());
    for fields in records.iter().filter(|fields| fields.len() > 11) {
        let [start, length] = [11, 12].map(|tag| fields[tag]["XS:i:".len()..].parse::<u32>().unwrap());
        *bins.entry((fields[2].to_owned(), start / FINEST_READ_BIN)).or_insert(0.0) += 1.0;
        *lengths.entry(length.min(1000) as usize).or_insert(0) += 1;
    }
    lengths.remove(&0);
    let options = ReadOptions { fine_bin_size: Some(FINEST_READ_BIN), ..ReadOptions::default() };
    for suffix in ["sam.gz", "bam", "external.3.0.cram", "external.3.1.cram", "embedded.3.0.cram", "embedded.3.1.cram"]
    {
        let sample = parse(Box::new(&referenced(&format!("{set}.{suffix}"))[..]), &options).unwrap();
        let (fine, stats) = (sample.fine.unwrap(), sample.reads.unwrap());
        let occupied = fine.bins.iter().filter(|(_, count)| *count > 0.0);
        let places = occupied.map(|(bin, count)| ((format!("chr{}", bin.chrom), bin.start / FINEST_READ_BIN), *count));
        assert_eq!(BTreeMap::from_iter(places), bins, "{suffix}");
        let found = stats.fragment_lengths.into_iter().enumerate().filter(|&(_, count)| count > 0);
        assert_eq!(BTreeMap::from_iter(found), lengths, "{suffix}");
        assert_eq!((stats.records, stats.counted), (records.len() as u64, fragments), "{suffix}");
    }
}

fn selecting(lengths: RangeInclusive<u32>) -> ReadOptions {
    ReadOptions { fragment_length: Some(lengths), ..ReadOptions::default() }
}

fn lone_reads(cigar: impl Fn(u32) -> String) -> String {
    let read = |index| format!("r\t0\t1\t{}\t60\t{}\t*\t0\t0\t*\t*\n", 1 + index, cigar(index));
    "@SQ\tSN:1\tLN:249250621\n".to_owned() + &(0..100).map(read).collect::<String>()
}

#[test]
fn each_fragment_counts_once_and_each_other_record_has_a_reason() {
    let x = Grid::finest(Build::Hg38).range(Chrom::X).start;
    for file in [SAM.as_bytes(), BAM, CRAMS[0], CRAMS[1]] {
        let (bins, lengths, stats) = summary(file, &ReadOptions::default()).unwrap();
        assert_eq!(bins, [(0, 3), (2, 1), (3, 1), (x + 1, 1)]);
        assert_eq!(lengths, [(120, 1), (145, 1), (167, 1)]);
        assert_eq!((stats.records, stats.counted), (21, 6));
        let reasons: Vec<String> = stats.left_out.iter().map(|(reason, number)| format!("{number} {reason}")).collect();
        let expected = "2 unmapped, 1 secondary, 1 supplementary, 1 qc_failed, 2 duplicate, 5 second_mate, 1 low_mapq, \
                        1 other_contig, 1 past_contig_end, 0 fragment_length";
        assert_eq!(reasons.join(", "), expected);
    }
}

#[test]
fn mismatches_indels_and_clips_against_a_reference_count_alike_in_every_format() {
    assert_counted_as_tagged("ordinary", 120);
}

#[test]
fn distant_mates_and_missing_or_very_long_cigars_count_alike_in_every_format() {
    let long_cigars = memchr::memmem::find_iter(&inflate(&referenced("unusual.bam")), b"CGBI").count();
    assert_eq!(long_cigars, 2);
    assert_counted_as_tagged("unusual", 32);
}

#[test]
fn options_select_by_quality_and_by_length() {
    assert_eq!(summary(BAM, &ReadOptions { min_mapq: 19, ..ReadOptions::default() }).unwrap().2.counted, 7);
    let (bins, lengths, stats) = summary(BAM, &selecting(120..=145)).unwrap();
    assert_eq!((bins, lengths.len()), (vec![(0, 2)], 3));
    assert_eq!((stats.records, stats.size_selection), (21, Some(120..=145)));
    let contradicted = summary(BAM, &ReadOptions { genome: Some(Build::Hg19), ..ReadOptions::default() });
    assert!(matches!(contradicted, Err(Fault::WrongBuild { found: Build::Hg38, .. })));
}

#[test]
fn nanopore_reads_have_fragment_lengths_and_short_reads_do_not() {
    let nanopore = lone_reads(|index| format!("30S{}M2I10D", 90 + index));
    let (bins, lengths, _) = summary(nanopore, &selecting(90..=150)).unwrap();
    assert_eq!((bins, lengths[0], lengths.len()), (vec![(0, 51)], (100, 1), 100));
    let short = lone_reads(|_| "100M".into());
    let (bins, _, stats) = summary(&short, &ReadOptions::default()).unwrap();
    assert_eq!((bins, stats.fragment_lengths), (vec![(0, 100)], Vec::new()));
    assert!(matches!(summary(short, &selecting(90..=150)), Err(Fault::NoFragmentLengths(_))));
}

#[test]
fn fragment_files_count_by_left_end_in_any_order() {
    let fragments = [(1_000_000, 167, 60), (499_999, 120, 20), (2_000, 140, 19), (3_000, 1200, 60)];
    let options = ReadOptions { genome: Some(Build::Hg19), ..ReadOptions::default() };
    let layouts = [("", "Q\t+"), ("", ".\tQ\t-"), ("#chrom\tstart\tend\tmapq\n", "Q"), ("", "")];
    for (header, tail) in layouts {
        let row = |&(start, length, mapq): &(u32, u32, u8)| {
            format!("chr1\t{start}\t{}\t{}\n", start + length, tail.replace('Q', &mapq.to_string()))
        };
        let file = header.to_owned() + &fragments.iter().map(row).collect::<String>();
        let (bins, lengths, _) = summary(file, &options).unwrap();
        assert_eq!(bins, [(0, if tail.is_empty() { 3 } else { 2 }), (2, 1)], "{tail}");
        assert_eq!(lengths.last(), Some(&(1000, 1)));
    }
}

#[test]
fn a_long_fragment_file_is_counted_whole_and_cites_its_first_bad_line() {
    let options = ReadOptions { genome: Some(Build::Hg19), ..ReadOptions::default() };
    let rows = "chr1\t1001\t1168\t60\t+\r\n".repeat(30_000);
    assert_eq!(summary(&rows, &options).unwrap().0, [(0, 30_000)]);
    let fault = summary(format!("{rows}chr1\t9\tx\n").repeat(2), &options).unwrap_err();
    assert!(matches!(fault, Fault::Line { line: 30_001, .. }), "{fault}");
}

#[test]
fn records_may_straddle_blocks_and_batches_on_any_number_of_threads() {
    let plain = inflated_bam();
    let first_record = memchr::memmem::find(&plain, b"pair\0").unwrap() - 36;
    let long = [&plain[..first_record], &plain[first_record..].repeat(2000)].concat();
    for (threads, block_size) in [(1, 65_280), (3, 4_099)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (bins, _, stats) = pool.install(|| summary(bgzip(&long, block_size), &ReadOptions::default())).unwrap();
        assert_eq!((bins[0], stats.records), ((0, 6000), 42_000));
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for file in [BAM, CRAMS[0], CRAMS[1]] {
        for length in 0..file.len() {
            let fault = summary(&file[..length], &ReadOptions::default()).unwrap_err();
            assert!(length < 8 || matches!(fault, Fault::Truncated(_)), "{length}: {fault}");
        }
    }
    let plain = inflated_bam();
    assert_refused(bgzip(&plain[..plain.len() - 5], 1000), "truncated");
    assert_refused(&SAM[..SAM.len() - 3], "truncated");
}
