//! Files that look like one thing and are another.

use super::*;

fn hg19(column: Option<&str>) -> ReadOptions {
    ReadOptions { genome: Some(Build::Hg19), column: column.map(str::to_owned), ..ReadOptions::default() }
}

#[test]
fn tables_with_several_value_columns_give_their_bins() {
    let bins = genome(Build::Hg19, 500_000);
    let expected = coverage(table(&bins));
    let ratio = |count: u32| f64::from(count) / 500.0;
    let rascal = text("chromosome\tstart\tend\tcopy_number\tsegmented\n", &bins, |bin, count| {
        bed_row(bin, format!("{}\t1", ratio(count)))
    });
    let feature_counts = text("Geneid\tChr\tStart\tEnd\tStrand\tLength\ts.bam\n", &bins, |bin, count| {
        format!("{}\t{}", bin.start, bed_row(bin, format!("+\t{}\t{count}", bin.width())))
    });
    let bedtools = text("", &bins, |bin, count| bed_row(bin, format!("{count}\t7\t{}\t0.01", bin.width())));
    for file in [rascal, feature_counts, bedtools] {
        assert_proportional(&coverage(file), &expected, 1e-4);
    }
    let other = text("chrom\tstart\tend\tzed\tMine\n", &bins, |bin, count| bed_row(bin, format!("3\t{count}")));
    assert_refused(&other, "'zed', 'Mine'");
    for column in ["mine", "5"] {
        assert_eq!(parse_with(&other, &hg19(Some(column))).unwrap().0.values, expected.values);
    }
    assert!(parse_with(&other, &hg19(Some("6"))).unwrap_err().to_string().contains("is none of"));
}

#[test]
fn logarithms_of_counts_are_not_depths() {
    for (width, header) in [(500_000, "chrom\tstart\tend\tS1\tfeature\n"), (100_000, "")] {
        let bins = genome(Build::Hg19, width);
        let logs = text(header, &bins, |bin, count| bed_row(bin, format!("{:.3}\tx", f64::from(count).log2())));
        assert_proportional(&coverage(logs), &coverage(table(&bins)), 1e-3);
    }
    let bins = genome(Build::Hg19, 5_000_000);
    assert_refused(text("", &bins, |bin, count| bed_row(bin, f64::from(9000 + count).log2())), "log2 of counts");
}

#[test]
fn an_empty_bin_among_shallow_ratios_is_a_count_of_zero() {
    let mut rng = crate::random::stream(1, 0);
    let mut bins = genome(Build::Hg19, 10_000);
    bins.iter_mut().for_each(|(_, count)| *count = crate::random::poisson(&mut rng, *count as f32 / 5.0) as u32);
    let ratios =
        text("chrom\tstart\tend\tlog2\n", &bins, |bin, count| bed_row(bin, f64::from(count).log2().max(-20.0)));
    assert_proportional(&coverage(ratios), &coverage(table(&bins)), 1e-3);
}

#[test]
fn a_count_of_minus_one_is_masked_and_a_track_of_shares_is_no_sample() {
    let bins = genome(Build::Hg19, 500_000);
    let masked = coverage(text("", &bins, |bin, count| bed_row(bin, if bin.start == 0 { -1 } else { count as i32 })));
    assert!(masked.unit == Unit::Count && masked.values[0].is_nan() && masked.values[1] == bins[1].1 as f32);
    assert_refused(text("", &bins, |bin, count| bed_row(bin, 1.0 - f64::from(count) / 1e4)), "mappability");
}

#[test]
fn bgzip_may_be_followed_by_plain_gzip() {
    let file = table(&genome(Build::Hg19, 1_000_000));
    let (head, tail) = file.as_bytes().split_at(file.len() / 2);
    assert_eq!(coverage([bgzip(head, 9000), gzip(tail)].concat()).values, coverage(&file).values);
    let cut = [gzip(head), bgzip(tail, 9000)].concat();
    assert_refused(&cut[..cut.len() - stream::BGZF_END.len()], "end-of-file marker");
}

#[test]
fn only_whole_fragments_have_lengths_and_only_mapping_qualities_filter() {
    let options = ReadOptions { fragment_length: Some(90..=150), ..hg19(None) };
    let counted = |row: &dyn Fn(u32, u32) -> String| {
        let file: String = (0..100).map(|index: u32| row(1001 + 997 * index, 1102 + 998 * index) + "\n").collect();
        parse_with(file, &options).map(|(_, reads)| reads.unwrap().counted)
    };
    let pair =
        |start: u32, end: u32| format!("chr1\t{start}\t{}\tchr1\t{}\t{end}\tr\t60\t+\t-", start + 100, end - 100);
    assert_eq!(counted(&pair).unwrap(), 50);
    for tail in ["", "L", "L\t+", "r\t0\t+", "r\t2\t-", "AAACGT-1\t1", "r\t60\t+"] {
        let row =
            |start: u32, end: u32| format!("chr1\t{start}\t{end}\t{}", tail.replace('L', &(end - start).to_string()));
        assert_eq!(counted(&row).unwrap(), 50, "{tail}");
    }
    for name in ["r/1", "r"] {
        let reads = counted(&|start, _| format!("chr1\t{start}\t{}\t{name}\t60\t+", start + 100));
        assert!(matches!(reads, Err(Fault::NoFragmentLengths(_))), "{name}");
    }
}

#[test]
fn sheets_may_be_workbooks_or_utf_16() {
    let folder = tempfile::tempdir().unwrap();
    let utf_16 =
        "\u{FEFF}file\tsample\tdate\r\na.wig\tMüller \"1\"\t2024-03-05\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let workbook = include_bytes!("../../../tests/data/sheet.xlsx");
    std::fs::write(folder.path().join("a.wig"), "").unwrap();
    for (name, bytes) in [("sheet.txt", utf_16.collect()), ("sheet.XLSX", workbook.to_vec())] {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let sources = gather_series(&[], Some(&path), &SeriesColumns::default()).unwrap();
        assert_eq!((&*sources[0].name, sources[0].date.as_deref()), ("Müller \"1\"", Some("2024-03-05")), "{name}");
    }
}
