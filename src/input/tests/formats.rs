//! One sample, saved in each binned format.

use super::*;

#[test]
fn every_format_gives_the_same_profile() {
    let bins = genome(Build::Hg38, 250_000);
    let expected = coverage(wig(&bins));
    assert_eq!((expected.grid, expected.unit), (Grid::finest(Build::Hg38), Unit::Count));
    assert_eq!(expected.values[1], (bins[2].1 + bins[3].1) as f32);

    let place = |bin: Bin| format!("{}\t{}\t{}", bin.chrom, bin.start + 1, bin.end);
    let depth = |bin: Bin, count: u32| f64::from(count) * 1001.0 / f64::from(bin.end - bin.start);
    let log2 = |count: u32| (f64::from(count) / 250.5).log2();
    let file = |header, line: &dyn Fn(Bin, u32) -> String| text(header, &bins, line);
    let (count, level, ratio) = (Unit::Count, Unit::Depth, Unit::Log2Ratio);
    let files = [
        ("bedGraph", count, file("track type=bedGraph name=\"a, b\"\n", &bed_row)),
        ("mosdepth", level, file("", &|b, n| bed_row(b, depth(b, n)))),
        ("mosdepth, named", level, file("", &|b, n| bed_row(b, format!("bin\t{}", depth(b, n))))),
        (
            "GATK",
            count,
            file("@HD\tVN:1.6\n@RG\tID:a\nCONTIG\tSTART\tEND\tCOUNT\n", &|b, n| format!("{}\t{n}", place(b))),
        ),
        (
            "ichorCNA",
            ratio,
            file("chr\tstart\tend\tlog2_TNratio_corrected\n", &|b, n| format!("{}\t{}", place(b), log2(n))),
        ),
        (
            "cna.seg",
            ratio,
            file("chr\tstart\tend\ta.copy.number\ta.logR\ta.logR_Copy_Number\n", &|b, n| {
                format!("{}\t2\t{}\t2.1", place(b), log2(n))
            }),
        ),
        (
            "CNVkit",
            ratio,
            file("chromosome\tstart\tend\tgene\tdepth\tlog2\tweight\n", &|b, n| {
                bed_row(b, format!("A,B\t0.2\t{}\t0.9", log2(n)))
            }),
        ),
        (
            "QDNAseq",
            ratio,
            file("#type=COPY_NUMBER\nchromosome\tstart\tend\tfeature\tP1\n", &|b, n| {
                format!("{}\t1:1-2\t{}", place(b), log2(n))
            }),
        ),
        ("QDNAseq BED", ratio, file("track name=\"P1\"\n", &|b, n| bed_row(b, format!("1:1-2\t{}\t+", log2(n))))),
        (
            "no ends",
            ratio,
            file("\"chromosome\"\t\"start\"\t\"ratio\"\n", &|b, n| {
                format!("{}.0\t{}\t{}", b.chrom.index() + 1, b.start + 1, log2(n))
            }),
        ),
        (
            "WisecondorX",
            ratio,
            file("chr\tstart\tend\tid\tratio\tzscore\n", &|b, n| format!("{}\t1:1-2\t{}\t0.5", place(b), log2(n))),
        ),
        ("linear ratio", level, file("Chromosome\tStart\tEnd\tRatio\n", &|b, n| bed_row(b, log2(n).exp2()))),
        (
            "write.table",
            count,
            file("\"chr\" \"start\" \"end\" \"reads\"\n", &|b, n| {
                format!("\"7\" \"{}\" {:e} {} {n}", b.chrom, b.start, b.end)
            }),
        ),
        (
            "write.csv2",
            ratio,
            file("\u{FEFF}Bins by chromosome, start;;\r\n\r\n\"\";Chrom;Start;End;Log2 ratio\r\n", &|b, n| {
                format!("1;{};{}\r\n;;;;\r", place(b).replace('\t', ";"), log2(n).to_string().replace('.', ","))
            }),
        ),
        (
            "accessions",
            count,
            file("#chrom,start,end,count\nchrM,0,16569,9\n", &|b, n| {
                format!("NC_{:06}.11,{},{},{n}", b.chrom.index() + 1, b.start, b.end - 1)
            }),
        ),
        (
            "variableStep",
            count,
            file("", &|b, n| format!("variableStep chrom={} span=250000\n{} {n}", b.chrom, b.start + 1)),
        ),
    ];
    for (name, unit, text) in files {
        let found = read_as(gzip(text), None).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        assert_eq!(found.unit, unit, "{name}");
        assert_proportional(&found, &expected, 1e-5);
    }
}

#[test]
fn bins_go_to_the_finest_grid_that_suits_them() {
    let widths =
        [(30_000, 500_000), (100_000, 500_000), (200_000, 1_000_000), (333_333, 1_500_000), (5_000_000, 5_000_000)];
    for (width, bin_size) in widths {
        let bins = genome(Build::Hg19, width);
        let found = coverage(wig(&bins));
        assert_eq!(found.grid, Grid::new(Build::Hg19, bin_size).unwrap());
        let total: u32 = bins.iter().map(|(_, count)| count).sum();
        assert!((found.values.iter().map(|&count| f64::from(count)).sum::<f64>() - f64::from(total)).abs() < 1.0);
    }
}

#[test]
fn a_partly_covered_bin_is_rescaled_or_missing() {
    let mut bins = genome(Build::Hg19, 100_000);
    bins[..10].iter_mut().for_each(|(_, count)| *count = 100);
    bins.drain(3..8);
    let found = coverage(table(&bins));
    assert_eq!(found.values[0], 500.0);
    assert!(found.values[1].is_nan());
}

#[test]
fn rows_left_out_of_a_sparse_table_are_zeros() {
    let mut bins = genome(Build::Hg19, 50_000);
    bins.iter_mut().for_each(|(_, count)| *count %= 4);
    let expected = coverage(table(&bins));
    bins.retain(|&(_, count)| count > 0);
    assert_proportional(&coverage(table(&bins)), &expected, 0.0);
}

#[test]
fn a_bedgraph_may_merge_equal_neighbours() {
    let bins = genome(Build::Hg19, 100_000);
    let runs = bins.chunk_by(|a, b| a.0.chrom == b.0.chrom && a.1 == b.1);
    let merged: Vec<Counted> = runs.map(|run| (Bin { end: run[run.len() - 1].0.end, ..run[0].0 }, run[0].1)).collect();
    assert!(merged.len() < bins.len());
    assert_proportional(&coverage(text("", &merged, bed_row)), &coverage(wig(&bins)), 1e-5);
}

#[test]
fn ratios_are_averaged_in_linear_space_without_empty_bins() {
    let values = ["0", "-1021.99", "1.5849625", "-Inf", "1"];
    let line = |bin: Bin, _| bed_row(bin, values[(bin.start / 100_000) as usize % 5]);
    let found = coverage(text("chrom\tstart\tend\tlog2\n", &genome(Build::Hg19, 100_000), line));
    assert!((found.values[0] - 1.0).abs() < 1e-6);
}

#[test]
fn columns_in_memory_and_a_written_wig_give_what_the_table_does() {
    let mut bins = genome(Build::Hg38, 1_000_000);
    bins.retain(|(bin, _)| bin.chrom.is_autosome());
    let chrom: Vec<String> = bins.iter().map(|(bin, _)| bin.chrom.to_string()).collect();
    let (start, end): (Vec<u32>, Vec<u32>) = bins.iter().map(|(bin, _)| (bin.start, bin.end)).unzip();
    let value: Vec<f64> = bins.iter().map(|&(_, count)| count.into()).collect();
    let columns = Columns { chrom: &chrom, start: &start, end: &end, value: &value, unit: Unit::Count };
    let written = |coverage: &Coverage| {
        let mut out = Vec::new();
        write_wig(coverage, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    assert_eq!(
        written(&Sample::from_columns(&columns, &ReadOptions::default()).map(|sample| sample.coverage).unwrap()),
        wig(&bins).replace("chrom=", "chrom=chr")
    );
    assert_eq!(written(&coverage(table(&bins))), wig(&bins).replace("chrom=", "chrom=chr"));
    let thin = Columns { value: &vec![1.0; bins.len()], ..columns };
    assert!(matches!(
        Sample::from_columns(&thin, &ReadOptions::default()).map(|sample| sample.coverage),
        Err(Fault::TooFewReads { .. })
    ));
}

#[test]
fn empty_bins_tell_the_build_when_the_ends_cannot() {
    for build in Build::ALL {
        let mut bins = genome(build, 500_000);
        let tracks = crate::genome::Tracks::of(build);
        let inside_both = |(bin, _): &Counted| bin.end < build.length(bin.chrom).min(build.other().length(bin.chrom));
        let flat: Vec<Counted> = bins.iter().copied().filter(inside_both).collect();
        assert_refused(table(&flat), "pass --genome");
        assert_eq!(read_as(table(&flat), Some(build)).unwrap().grid.build(), build);
        bins.iter_mut().zip(&tracks.usable).for_each(|((_, count), usable)| *count = (*count as f32 * usable) as u32);
        bins.retain(inside_both);
        assert_eq!(coverage(table(&bins)).grid.build(), build);
    }
}
