//! Capture libraries, as reads and as CNVkit's tables.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use ctfrac::genome::{Bin, Build, Chrom};
use ctfrac::internal::normal;
use ctfrac::random::stream;
use rand::RngExt;

use crate::support::{EXAMPLE, Output, Row, ctfrac, estimate};
use crate::synthetic::{ARMS, counts, mixed};

const ERBB2: Bin = Bin { chrom: Chrom::numbered(17).unwrap(), start: 37_844_000, end: 37_886_000 };

/// Ten exons in each of about 150 genes, and in ERBB2. `kit` moves all but ERBB2.
fn baits(kit: u32) -> Vec<Bin> {
    let genes = Chrom::autosomes().flat_map(|chrom| {
        let starts = (20_000_000 + kit * 3_000_000..Build::Hg19.length(chrom) - 1_000_000).step_by(16_000_000);
        starts.map(move |start| (chrom, start + stream(start.into(), chrom.index() as u64).random_range(0..900_000)))
    });
    let exons = |(chrom, start): (Chrom, u32)| {
        (0..10).map(move |exon| Bin { chrom, start: start + 4000 * exon, end: start + 4000 * exon + 150 })
    };
    let mut baits: Vec<Bin> = genes.chain([(ERBB2.chrom, ERBB2.start)]).flat_map(exons).collect();
    baits.sort_by_key(|bait| (bait.chrom, bait.start));
    baits
}

fn save(folder: &Path, name: &str, text: String) -> PathBuf {
    fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

fn bed(folder: &Path, kit: u32) -> PathBuf {
    let rows = baits(kit).into_iter().map(|bait| format!("chr{}\t{}\t{}\tgene\n", bait.chrom, bait.start, bait.end));
    save(folder, &format!("kit{kit}.bed"), rows.collect())
}

/// A lab's off-target background: waves of 5% that pass for tumour, and 8% from bin to bin.
fn background(index: usize) -> f32 {
    1.0 + 0.07 * (index as f32 / 31.0).sin() + 0.08 * normal(&mut stream(index as u64 + 1000, 0))
}

/// The relative DNA of a plasma whose tumour has changes of arms, and 30 copies of ERBB2 alone.
fn dna(fraction: f32) -> impl Fn(Bin) -> f32 {
    let arms = mixed(&ARMS, fraction);
    move |place| if place.width() < 1000 && place.overlap(ERBB2) > 0 { 1.0 + 14.0 * fraction } else { arms(0, place) }
}

/// Fragments: `off_target` times ten million between the baits, 300 on each bait, and 100 on a paralogue of each tenth.
fn fragments(folder: &Path, name: &str, (kit, seed): (u32, u64), fraction: f32, off_target: f32) -> PathBuf {
    let (rng, dna, mut text) = (&mut stream(seed, 0), dna(fraction), String::new());
    let mut scatter = |place: Bin, reads: f32| {
        for _ in 0..(reads + reads.sqrt() * normal(rng)).round() as usize {
            let start = rng.random_range(place.start..place.end);
            writeln!(text, "{}\t{start}\t{}", place.chrom, start + rng.random_range(140..200)).unwrap();
        }
    };
    let between = counts(Build::Hg19, seed, |index, bin| background(index) * dna(bin));
    between.grid.bins().zip(between.values).for_each(|(bin, reads)| scatter(bin, off_target * reads));
    for (number, bait) in baits(kit).into_iter().enumerate() {
        scatter(Bin { start: bait.start - 150, ..bait }, (200 + 50 * (number % 5)) as f32 * dna(bait));
        if number % 10 == 0 {
            scatter(Bin { start: bait.start - 5_000_000, end: bait.end - 5_000_000, ..bait }, 100.0);
        }
    }
    save(folder, &format!("{name}.tsv"), text)
}

fn fails<const N: usize>(command: &str, args: [&dyn AsRef<std::ffi::OsStr>; N]) -> String {
    let output = ctfrac(command).args(["--genome", "hg19"]).args(args.map(AsRef::as_ref)).assert().code(1);
    String::from_utf8_lossy(&output.get_output().stderr).into_owned()
}

fn holds(row: &Row, truth: f64) -> bool {
    row.text("call") == "detected"
        && (row.number("tumor_fraction_low")..=row.number("tumor_fraction_high")).contains(&truth)
}

#[test]
fn a_panel_of_capture_reads_gives_the_fraction_and_a_gene_and_refuses_other_kits() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, hg19) = (scratch.path(), Path::new("--genome=hg19"));
    let (targets, panel) = (bed(folder, 0), folder.join("lab.panel"));
    let controls: Vec<_> = (1..=5).map(|seed| fragments(folder, &format!("c{seed}"), (0, seed), 0.0, 0.06)).collect();
    assert!(fails("panel", [&controls[0], &controls[1], &controls[2], &"-o", &panel]).contains("--targets"));
    ctfrac("panel").arg(hg19).arg("--targets").arg(&targets).args(&controls).arg("-o").arg(&panel).assert().success();

    // The panel supplies its targets.
    let [blank, cancer] =
        [("blank", 8, 0.0), ("cancer", 9, 0.3)].map(|(name, seed, f)| fragments(folder, name, (0, seed), f, 0.06));
    let out = Output::of([hg19, "--panel".as_ref(), &panel, &blank, &cancer]);
    let rows = out.table("summary.tsv");
    assert!(rows[0].text("call") == "not_detected" && holds(&rows[1], 0.3), "{rows:?}");
    assert!((0.38..0.48).contains(&rows[0].number("on_target_share")), "{:?}", rows[0]);
    assert_eq!(out.json("blank.json")["run"]["model"], "capture");
    assert!(out.text("index.html").contains(">capture ("));
    assert!(Output::of([hg19, &blank, EXAMPLE.as_ref()]).text("index.html").contains(">default and capture ("));
    let mut validate = ctfrac("validate");
    validate.args(["spike-in", "--genome=hg19", "-n10", "--panel"]).arg(&panel).arg("--controls").arg(&blank);
    validate.arg("--out").arg(folder).assert().success();
    assert!(fs::read_to_string(folder.join("validation.json")).unwrap().contains(r#""model": "capture""#));
    let reads = &out.json("blank.json")["reads"];
    assert_eq!(reads["counted"], out.json("blank.json")["capture"]["usable_reads"]);
    assert!((13_000..20_000).contains(&reads["left_out"]["pile_up"].as_u64().unwrap()), "{reads}");
    let amplified = |name: &str| -> Vec<(String, f64)> {
        let genes = out.table(name).into_iter().filter(|gene| gene.text("status") == "amplified");
        genes.map(|gene| (gene.text("gene").to_owned(), gene.number("copies"))).collect()
    };
    assert!(
        matches!(&amplified("cancer.genes.tsv")[..], [(gene, 20.0..45.0)] if gene == "ERBB2"),
        "{:?}",
        amplified("cancer.genes.tsv")
    );
    assert_eq!(amplified("blank.genes.tsv"), []);

    // PCR product of two exons has strayed into the library.
    let stray = |exon: u32| format!("17\t{0}\t{1}\n", ERBB2.start + 4000 * exon, ERBB2.start + 4000 * exon + 150);
    let text = fs::read_to_string(&blank).unwrap() + &(stray(4) + &stray(7)).repeat(10_000);
    let genes =
        Output::of([hg19, "--panel".as_ref(), &panel, &save(folder, "stray.tsv", text)]).table("stray.genes.tsv");
    assert!(genes.iter().all(|gene| gene.text("status") != "amplified"));

    let segments = out.table("cancer.segments.tsv");
    assert!(
        rows[1].text("sex") == "female"
            && segments.last().is_some_and(|x| x.text("chrom") == "X" && x.text("copies") == "NA")
    );

    // A wig keeps all that the reads gave.
    let wig = folder.join("cancer.wig");
    ctfrac("count")
        .arg(hg19)
        .arg("--targets")
        .arg(&targets)
        .arg(&cancer)
        .args(["--bin-size=50kb", "-o"])
        .arg(&wig)
        .assert()
        .success();
    let again = Output::of(["--panel".as_ref(), &*panel, &wig]);
    assert!((again.table("summary.tsv")[0].number("tumor_fraction") - rows[1].number("tumor_fraction")).abs() < 0.01);
    assert!(
        again
            .table("cancer.genes.tsv")
            .iter()
            .any(|gene| gene.text("gene") == "ERBB2" && gene.text("status") == "amplified")
    );

    let (other, others_targets) = (fragments(folder, "other", (1, 10), 0.0, 0.06), bed(folder, 1));
    assert!(fails("estimate", [&"--panel", &panel, &other]).contains("another kit"));
    assert!(fails("estimate", [&"--panel", &panel, &"--targets", &others_targets, &other]).contains("one kit"));
    assert!(fails("estimate", [&"--targets", &others_targets, &wig]).contains("other targets"));
}

#[test]
fn capture_reads_with_no_targets_and_no_panel_give_no_false_call() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, hg19) = (scratch.path(), Path::new("--genome=hg19"));
    let blank = fragments(folder, "blank", (0, 1), 0.0, 0.2);
    let row = &estimate([hg19, &blank])[0];
    assert!(row.text("call") != "detected" && row.text("notes").contains("baits found from the reads"), "{row:?}");

    // As another tool would count them, baits and all.
    let mut bins = std::collections::BTreeMap::new();
    for line in fs::read_to_string(&blank).unwrap().lines() {
        let (chrom, rest) = line.split_once('\t').unwrap();
        let start: u32 = rest.split_once('\t').unwrap().0.parse().unwrap();
        *bins.entry((chrom.to_owned(), start / 1_000_000 * 1_000_000)).or_insert(0) += 1;
    }
    let rows = bins.iter().map(|((chrom, start), count)| format!("{chrom}\t{start}\t{}\t{count}\n", start + 1_000_000));
    let row = &estimate([hg19, &save(folder, "counts.bed", rows.collect())])[0];
    assert!(row.text("call") == "unreliable" && row.text("notes").contains("--targets"), "{row:?}");
}

/// The result for a plasma whose bins are `uneven`, saved at `path` as unlabelled log2 ratios.
fn from_ratios(path: &Path, fraction: f32, uneven: impl Fn(u64) -> f32) -> Row {
    let library = counts(Build::Hg19, 1, |index, bin| mixed(&ARMS, fraction)(index, bin) * uneven(index as u64));
    let bins = library.grid.bins().zip(library.values).filter(|(_, count)| *count > 0.0);
    let rows: Vec<_> = bins.map(|(bin, count)| (bin, "-", count.log2())).collect();
    fs::write(path, cnvkit_table(&rows, false)).unwrap();
    estimate([Path::new("--genome=hg19"), path]).remove(0)
}

#[test]
fn ratios_in_equal_bins_get_no_call_if_they_have_a_capture_librarys_waves() {
    let folder = tempfile::tempdir().unwrap();
    let with_waves = |size: f32| {
        let uneven = |index: u64| 1.0 + size * normal(&mut stream(7, index / 12)) + 0.1 * normal(&mut stream(8, index));
        from_ratios(&folder.path().join("a.tsv"), 0.14, uneven)
    };
    assert!(holds(&with_waves(0.0), 0.14));
    let row = with_waves(0.04);
    let baits = bed(folder.path(), 0);
    let declared =
        &estimate([Path::new("--genome=hg19"), "--targets".as_ref(), &baits, &folder.path().join("a.tsv")])[0];
    assert!(declared.text("notes").contains("unless they were removed"), "{declared:?}");
    assert!(row.text("call") == "unreliable" && row.text("notes").contains("give --targets"), "{row:?}");
}

#[test]
fn a_faint_tumor_in_noise_that_counting_does_not_explain_gets_no_call() {
    let folder = tempfile::tempdir().unwrap();
    let call = |fraction: f32| {
        let uneven = |index| 1.0 + 0.085 * normal(&mut stream(8, index));
        from_ratios(&folder.path().join("a.tsv"), fraction, uneven).text("call").to_owned()
    };
    assert_eq!([0.0, 0.06, 0.3].map(call), ["not_detected", "unreliable", "detected"]);
}

#[test]
fn counts_with_plain_waves_get_no_call() {
    let folder = tempfile::tempdir().unwrap();
    let wavy =
        |index: usize, bin| mixed(&ARMS, 0.1)(index, bin) * (1.0 + 0.035 * normal(&mut stream(7, index as u64 / 12)));
    let row = &estimate([crate::synthetic::save(folder.path(), "wavy", 1, wavy)])[0];
    assert!(row.text("call") != "detected", "{row:?}");
}

#[test]
fn amplicon_sequencing_is_refused_by_name() {
    let scratch = tempfile::tempdir().unwrap();
    let (reads, targets) = (fragments(scratch.path(), "amplicons", (0, 1), 0.3, 0.0002), bed(scratch.path(), 0));
    assert!(fails("estimate", [&reads]).contains("this is amplicon sequencing"));
    assert!(fails("estimate", [&"--targets", &targets, &reads]).contains("this is amplicon sequencing"));
}

/// CNVkit's two tables of a library, as rows of a place, a gene and a log2 depth.
fn cnvkit_rows(seed: u64, fraction: f32) -> [Vec<(Bin, &'static str, f32)>; 2] {
    let (rng, dna, baits) = (&mut stream(seed, 0), dna(fraction), baits(0));
    let usable = counts(Build::Hg19, 0, |_, _| 1.0);
    let mut between = Vec::new();
    for chrom in Chrom::autosomes() {
        let mut start = 10_500;
        let end = Bin { chrom, start: Build::Hg19.length(chrom), end: u32::MAX - 500 };
        for bait in baits.iter().filter(|bait| bait.chrom == chrom).step_by(10).chain([&end]) {
            let (space, parts) = (bait.start - 500 - start, (bait.start - start).div_ceil(100_000));
            between.extend((0..parts).map(|part| Bin {
                chrom,
                start: start + space / parts * part,
                end: start + space / parts * (part + 1),
            }));
            start = bait.end + 500;
        }
    }
    let off_target = between.into_iter().filter_map(|place| {
        let index = usable.grid.index(place.chrom, place.start)?;
        let depth = usable.values[index] / 4000.0 * background(index) * dna(place) * (1.0 + 0.05 * normal(rng));
        (depth > 0.0).then(|| (place, "Antitarget", depth.log2()))
    });
    let off_target = off_target.collect();
    [off_target, baits.iter().map(|&bait| (bait, "gene", (300.0 * dna(bait)).log2() + 0.1 * normal(rng))).collect()]
}

fn cnvkit_table(rows: &[(Bin, &str, f32)], is_labelled: bool) -> String {
    let line = |(place, gene, log2): &(Bin, &str, f32)| {
        format!(
            "chr{}\t{}\t{}\t{}\t{log2}\n",
            place.chrom,
            place.start,
            place.end,
            if is_labelled { gene } else { "-" }
        )
    };
    "chromosome\tstart\tend\tgene\tlog2\n".to_owned() + &rows.iter().map(line).collect::<String>()
}

#[test]
fn cnvkits_tables_are_read_as_one_library_however_they_are_laid_out() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, hg19) = (scratch.path(), Path::new("--genome=hg19"));
    let (controls, panel) = (folder.join("controls"), folder.join("lab.panel"));
    fs::create_dir(&controls).unwrap();
    let pair = |folder: &Path, name: &str, [off, on]: &[Vec<_>; 2]| {
        save(folder, &format!("{name}.targetcoverage.cnn"), cnvkit_table(on, true));
        save(folder, &format!("{name}.antitargetcoverage.cnn"), cnvkit_table(off, true))
    };
    (1..=6).for_each(|seed| _ = pair(&controls, &format!("c{seed}"), &cnvkit_rows(seed, 0.0)));
    ctfrac("panel").arg(hg19).arg(&controls).arg("-o").arg(&panel).assert().success();

    let rows = cnvkit_rows(9, 0.2);
    let joined = [true, false]
        .map(|is_labelled| save(folder, &format!("{is_labelled}.cnr"), cnvkit_table(&rows.concat(), is_labelled)));
    let out = Output::of([hg19, "--panel".as_ref(), &panel, &pair(folder, "pair", &rows), &joined[0], &joined[1]]);
    for row in out.table("summary.tsv") {
        assert!(holds(&row, 0.2), "{row:?}");
        assert_eq!(out.text(&format!("{}.genes.tsv", row.text("sample"))), out.text("pair.genes.tsv"));
    }
    assert!(
        out.table("pair.genes.tsv")
            .iter()
            .any(|gene| gene.text("gene") == "ERBB2" && gene.text("status") == "amplified")
    );

    // With no panel, tumour in the normal is too faint for a call, and must still not be subtracted.
    let [plasma, tainted] =
        [("plasma", 13), ("tainted", 14)].map(|(name, seed)| pair(folder, name, &cnvkit_rows(seed, 0.25)));
    let row = &estimate([hg19, "--normal".as_ref(), &tainted, &plasma])[0];
    assert!(row.text("notes").contains("holds tumour") && row.text("call") != "not_detected", "{row:?}");

    // Without a panel, the background that two draws share would pass for the first one's pattern.
    let draws = [pair(folder, "t1", &cnvkit_rows(11, 0.5)), pair(folder, "t2", &cnvkit_rows(12, 0.0))];
    for (flags, basis) in [(&[hg19, "--panel".as_ref(), &panel][..], "pattern"), (&[hg19], "alone")] {
        let output = ctfrac("track").args(["--format", "tsv"]).args(flags).args(&draws).assert().success();
        let cleared = &crate::support::rows(&output.get_output().stdout)[1];
        assert!(cleared.text("basis") == basis && cleared.text("call") != "detected", "{cleared:?}");
    }

    let bare = save(folder, "bare.tsv", cnvkit_table(&cnvkit_rows(8, 0.0)[0], false));
    let row = &estimate([hg19, &bare])[0];
    assert!(row.text("call") != "detected" && row.text("notes").contains("off-target"), "{row:?}");
    assert!(fails("estimate", [&folder.join("pair.targetcoverage.cnn")]).contains("off-target bins"));
    assert!(fails("estimate", [&"--panel", &panel, &crate::support::EXAMPLE]).contains("whole-genome coverage"));
}

#[test]
fn a_bait_file_is_read_as_kits_ship_it_or_refused_with_its_cause() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, bam) = (scratch.path(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reads/cases.bam"));
    let count = |text: &str| {
        let output =
            ctfrac("count").arg(bam).arg("--targets").arg(save(folder, "baits", text.to_owned())).output().unwrap();
        String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap()
    };
    let clean = count("chr1\t100\t900\nchr2\t5000\t5100\n");
    assert!(clean.starts_with("#ctfrac off-target"), "{clean}");
    for text in [
        "browser position chr1:1-9\ntrack name=\"Covered\"\nchr2\t5000\t5100\tb\nchr1\t100\t600\ta\nchr1\t500\t900\ta\nchrUn_1\t1\t9\tc\n",
        "@HD\tVN:1.6\n@SQ\tSN:1\tLN:248956422\n1\t101\t900\t+\ta\n2\t5001\t5100\t-\tb\n",
        "Chromosome,Start,End\r\n1,100,900\r\n\r\n2,5000,5100\r\n",
    ] {
        assert_eq!(count(text), clean, "{text}");
    }
    for (text, cause) in [
        ("ERBB2\nMYC\n", "no baits"),
        ("chr1\t1\t9\nchr1\t900\t100\n", "line 2"),
        ("chr1\t0\t240000000\nchr2\t0\t240000000\n", "whole genome"),
    ] {
        assert!(count(text).contains("baits: ") && count(text).contains(cause), "{}", count(text));
    }
}
