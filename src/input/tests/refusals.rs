//! Files that must get no answer, and what their messages say.

use super::*;

fn megabases() -> Vec<Counted> {
    genome(Build::Hg19, 1_000_000)
}

/// `text` with its line `number` replaced.
fn with_line(text: &str, number: usize, line: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    lines[number - 1] = line;
    lines.join("\n")
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_refused("", "empty");
    assert_refused(gzip(" \n"), "empty");
    assert_refused("\n<!DOCTYPE html>\n<html>", "web page");
    assert_refused(b"\xFF\xFEc\0h\0r\0", "UTF-16");
    assert_refused(b"PK\x03\x04", "workbook");
    assert_refused(b"\x01\0\x02", "binary");
    assert_refused("Dear colleague,\n", "not a known format");
    assert_refused("chrom\tstart\tend\tcount\n", "no values");
    assert_refused(table(&genome(Build::Hg19, 10_000_000)), "wider than 5 Mb");
}

#[test]
fn truncated_text_gets_no_answer() {
    let (wig, table) = (wig(&megabases()), table(&megabases()));
    let last_section = wig.rfind("fixedStep chrom=21").unwrap();
    assert_refused(&wig[..last_section + 20], "truncated");
    assert_refused(&wig[..last_section + 53], "truncated");
    assert_refused(&wig[..last_section + 100], "chromosome 21 stops");
    assert_refused(with_line(&wig, 40, ""), "chromosome 1 stops");
    let row = table.find("chr20\t30000000\t").unwrap();
    assert_refused(&table[..row + 12], "truncated");
    assert_refused(&table[..row + 25], "chromosome 20 stops");
    assert_eq!(coverage(table.trim_end()), coverage(&table));

    let zipped = gzip(&wig);
    assert_refused(&zipped[..zipped.len() - 3], "truncated");
    let blocks = bgzip(table.as_bytes(), 5000);
    assert_eq!(coverage(&blocks), coverage(&table));
    assert_refused(&blocks[..blocks.len() - 28], "end-of-file marker");
}

#[test]
fn a_bad_gzip_checksum_is_refused() {
    let mut zipped = gzip(table(&megabases()));
    let checksum = zipped.len() - 8;
    zipped[checksum] ^= 1;
    assert_refused(zipped, "checksum");
}

#[test]
fn bad_values_are_cited_by_line() {
    let (wig, table) = (wig(&megabases()), table(&megabases()));
    assert_refused(with_line(&wig, 9, "-4"), "line 9: -4 is negative");
    assert_refused(with_line(&wig, 9, "many"), "line 9: 'many' is not a count");
    assert_refused(with_line(&wig, 9, "inf"), "too large");
    let row = |cells: &str| with_line(&table, 9, &format!("chr1\t7000000\t8000000\t{cells}")).replace('\n', "\r\n");
    assert_refused(row("-4"), "line 9: -4 is negative");
    assert_refused(row("many"), "line 9: 'many' in column 4 is not a number");
    assert_refused(row("1,234"), "line 9: '1,234' seems to have a thousands separator");
    assert_refused(row("1\t234"), "line 9: the row has more cells");
    assert_refused(row("\"12"), "quote");
    assert_refused(table.replacen("count", "log2", 1), "no log2 ratio");
}

#[test]
fn a_table_of_several_samples_is_refused() {
    assert_refused(table(&[megabases(), megabases()].concat()), "given twice");
    let wide =
        text("chrom\tstart\tend\tP1\tP2\n", &megabases(), |bin, count| bed_row(bin, format!("{count}\t{count}")));
    assert_refused(wide, "which column");
    let sliding = |bin: Bin, count| bed_row(Bin { end: bin.end + 1_000_000, ..bin }, count);
    assert_refused(text("", &megabases(), sliding), "overlap");
}

#[test]
fn the_genome_must_be_a_known_build_and_the_one_asked_for() {
    let contradicted = read_as(wig(&megabases()), Some(Build::Hg38)).unwrap_err();
    assert!(matches!(contradicted, Fault::WrongBuild { found: Build::Hg19, .. }));
    // T2T's chromosome 3 is longer than either build's.
    assert_refused(table(&megabases()) + "chr3\t200000000\t201000000\t900\n", "T2T");
    assert_refused("@SQ\tSN:chr1\tLN:248387328\n", "chromosome 1 has 248387328 bases");
    assert_refused("chrom,start,end,count\nIV,0,1000000,5\n", "the first is 'IV'");
}

#[test]
fn thin_and_partial_samples_are_refused() {
    let at_depth = |count| table(&megabases().into_iter().map(|(bin, _)| (bin, count)).collect::<Vec<_>>());
    assert_refused(at_depth(15), "too few reads: 46695 counted");
    assert_eq!(coverage(at_depth(17)).values[0], 17.0);
    let up_to =
        |last: usize| table(&megabases().into_iter().filter(|(bin, _)| bin.chrom.index() < last).collect::<Vec<_>>());
    assert_refused(up_to(6), "too little of the genome");
    assert!(!coverage(up_to(9)).has_data(3000));
}

#[test]
fn depths_rounded_to_a_few_levels_are_refused() {
    let rounded =
        |decimals| text("", &megabases(), |bin, count| bed_row(bin, format!("{:.decimals$}", f64::from(count) / 2e4)));
    assert_refused(rounded(2), "MOSDEPTH_PRECISION");
    assert_eq!(coverage(rounded(4)).unit, Unit::Depth);
}

#[test]
fn bins_cannot_be_selected_by_fragment_length() {
    let options = ReadOptions { fragment_length: Some(90..=150), ..ReadOptions::default() };
    assert!(matches!(parse_with(wig(&megabases()), &options), Err(Fault::NoFragmentLengths(_))));
}

#[test]
fn a_header_past_the_limit_on_contigs_is_refused() {
    assert_refused("@SQ\tSN:scaffold\tLN:9\n".repeat(100_001), "limit of 100000 contigs");
}
