//! One sample gives one answer, however it is saved or listed.

use std::fs;
use std::path::Path;

use ctfrac::genome::Bin;
use ctfrac::input::{self, ReadOptions};

use crate::support::{EXAMPLE, Row, ctfrac, estimate};

/// Saves the example in `folder` as `header`, and then the `lines` of each bin and its count.
fn save(folder: &Path, name: &str, header: &str, lines: impl Fn(Bin, f32) -> String) {
    let coverage = input::read(EXAMPLE.as_ref(), &ReadOptions::default()).unwrap().coverage;
    let bins = coverage.grid.bins().zip(coverage.values).filter(|(_, count)| !count.is_nan());
    fs::write(folder.join(name), bins.fold(header.to_owned(), |text, (bin, count)| text + &lines(bin, count))).unwrap();
}

#[track_caller]
fn assert_agree(rows: &[Row], expected: usize) {
    assert_eq!(rows.len(), expected);
    for row in rows {
        let gap = row.number("tumor_fraction") - rows[0].number("tumor_fraction");
        assert!(gap.abs() <= 0.002 && row.text("call") == rows[0].text("call"), "{row:?} against {:?}", rows[0]);
    }
}

#[test]
fn counts_depths_and_ratios_agree() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    save(folder, "mosdepth.regions.bed", "", |Bin { chrom, start, end }, count| {
        format!("chr{chrom}\t{start}\t{end}\t{:.5}\n", count * 167.0 / (end - start) as f32)
    });
    save(
        folder,
        "excel.csv",
        "\u{FEFF}Run 7;;;\r\nChromosome;Start;End;Reads\r\n",
        |Bin { chrom, start, end }, count| format!("\"{chrom}\";{};{end};{count}\r\n", start + 1),
    );
    save(folder, "ichor.txt", "chr\tstart\tend\tlog2_TNratio_corrected\n", |Bin { chrom, start, end }, count| {
        format!("{chrom}\t{}\t{end}\t{}\n", start + 1, (count / 1000.0).log2())
    });
    assert_agree(&estimate([EXAMPLE.as_ref(), folder]), 4);
}

#[test]
fn reads_fragments_and_their_saved_counts_agree() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let total: f32 = input::read(EXAMPLE.as_ref(), &ReadOptions::default())
        .unwrap()
        .coverage
        .values
        .iter()
        .filter(|count| !count.is_nan())
        .sum();
    // About 150,000 fragments, spread evenly over each bin.
    let each = |bin: Bin, count: f32, lines: &dyn Fn(u32) -> String| {
        let fragments = (count * 150_000.0 / total).round() as u32;
        (0..fragments).map(|index| lines(bin.start + (bin.end - bin.start) / fragments * index)).collect::<String>()
    };
    save(folder, "fragments.bed", "", |bin, count| {
        each(bin, count, &|start| format!("{}\t{start}\t{}\t60\t+\n", bin.chrom, start + 167))
    });
    save(folder, "reads.sam", "", |bin, count| {
        let read =
            |flags, at, mate, length| format!("r\t{flags}\t{}\t{at}\t60\t50M\t=\t{mate}\t{length}\t*\t*\n", bin.chrom);
        each(bin, count, &|start| read(163, start + 1, start + 118, 167) + &read(83, start + 118, start + 1, -167))
    });
    ctfrac("count").current_dir(folder).args(["reads.sam", "-o", "counted.wig"]).assert().success();
    assert_agree(&estimate([folder]), 3);
}

#[test]
fn a_sheet_names_samples_and_a_clash_stops_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let sheet = folder.path().join("sheet.csv");
    fs::copy(EXAMPLE, folder.path().join("plasma.wig")).unwrap();
    fs::write(&sheet, "Sample,File\nbaseline,plasma.wig\n").unwrap();
    assert_eq!(estimate([Path::new("--sheet"), &sheet])[0].text("sample"), "baseline");
    let clash = ctfrac("estimate").arg(EXAMPLE).arg(folder.path()).assert().code(1).stdout("");
    assert!(String::from_utf8_lossy(&clash.get_output().stderr).contains("same sample name, 'plasma'"));
}
