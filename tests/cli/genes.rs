//! Genes, subclones, the user's choice of solution, and the files for other tools.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use ctfrac::genome::{Bin, Build, Chrom, Gene};
use ctfrac::internal::{Composition, normal};
use ctfrac::random::stream;

use crate::support::{EXAMPLE, Output, Row, ctfrac, estimate};
use crate::synthetic::{ARMS, END, mixed, save};

/// The signal of [`ARMS`] at `fraction`, with each named gene at its copies over `width` bases.
fn with_genes(genes: &[(&str, f32)], width: u32, fraction: f32) -> impl Fn(usize, Bin) -> f32 {
    let around = |&(name, copies): &(&str, f32)| {
        let gene = Gene::shipped().iter().find(|gene| gene.name == name).unwrap().place(Build::Hg19).unwrap();
        let middle = gene.start.midpoint(gene.end);
        (Bin { start: middle - width / 2, end: middle + width / 2, ..gene }, copies)
    };
    let events: Vec<_> = genes.iter().map(around).collect();
    move |index, bin| {
        let change = |(event, copies): &(Bin, f32)| (copies - 2.0) * event.overlap(bin) as f32 / bin.width() as f32;
        mixed(&ARMS, fraction)(index, bin) + fraction * events.iter().map(change).sum::<f32>() / 2.0
    }
}

/// Ten million reads in bins of 25 kb, with a GC bias.
fn save_fine(folder: &Path, name: &str, signal: impl Fn(usize, Bin) -> f32) -> PathBuf {
    let (mut text, rng) = ("chrom\tstart\tend\tcount\n".to_owned(), &mut stream(4, 0));
    for chrom in Chrom::autosomes() {
        let (length, composition) = (Build::Hg19.length(chrom), Composition::along(Build::Hg19, chrom));
        for bin in (0..length).step_by(25_000).map(|start| Bin { chrom, start, end: (start + 25_000).min(length) }) {
            let mean = 100.0 * composition(bin).known * (0.18 + 2.0 * composition(bin).gc) * signal(0, bin);
            writeln!(
                text,
                "{chrom}\t{}\t{}\t{}",
                bin.start,
                bin.end,
                (mean + mean.sqrt() * normal(rng)).round().max(0.0)
            )
            .unwrap();
        }
    }
    fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

fn gene(out: &Output, sample: &str, name: &str) -> Row {
    out.table(&format!("{sample}.genes.tsv")).into_iter().find(|row| row.text("gene") == name).unwrap()
}

#[test]
fn genes_in_masked_bins_are_called_and_every_file_agrees() {
    let folder = tempfile::tempdir().unwrap();
    let genes = [("ERBB2", 30.0), ("CCND1", 30.0), ("MDM2", 20.0), ("PTEN", 0.0)];
    let out = Output::of([save(folder.path(), "p", 1, with_genes(&genes, 1_200_000, 0.6))]);
    for (name, status) in [
        ("ERBB2", "amplified"),
        ("CCND1", "amplified"),
        ("PTEN", "deleted"),
        ("MYC", "gain"),
        ("FBXW7", "loss"),
        ("ALK", "neutral"),
    ] {
        assert_eq!(gene(&out, "p", name).text("status"), status, "{name}");
        assert!(out.text("genes_by_sample.tsv").contains(&format!("\n{name}\t{status}\n")));
    }
    let mdm2 = gene(&out, "p", "MDM2");
    assert!(
        mdm2.number("copies_low") < 20.5 && 19.5 < mdm2.number("copies_high") && mdm2.number("event_width") <= 1.5e6,
        "{mdm2:?}"
    );

    let at_erbb2 = |row: &Row, ends: [&str; 2]| {
        row.text("chrom") == "17" && row.number(ends[0]) < 37.86e6 && 37.86e6 < row.number(ends[1])
    };
    let segment = out.table("p.segments.tsv").into_iter().find(|row| at_erbb2(row, ["start", "end"])).unwrap();
    assert_eq!((segment.text("direction"), segment.text("amplified")), ("gain", "true"));
    let cohort = out.table("cohort.seg").into_iter().find(|row| at_erbb2(row, ["loc.start", "loc.end"])).unwrap();
    assert_eq!(cohort.text("seg.mean"), segment.text("log2"));
    let vcf = out.text("p.vcf");
    assert!(
        vcf.lines().any(|line| line.starts_with("17\t") && line.contains("<DUP>") && line.contains("ERBB2")),
        "{vcf}"
    );
    assert!(
        vcf.lines().any(|line| line.starts_with("10\t") && line.contains("<DEL>") && line.ends_with("PTEN\tCN\t0")),
        "{vcf}"
    );
    assert!(out.text("arms_by_sample.tsv").contains("\n8p\tloss\n8q\tgain\n"));
}

#[test]
fn fine_bins_show_narrow_amplicons_and_a_dip_in_little_tumour_is_no_deletion() {
    let folder = tempfile::tempdir().unwrap();
    let signal = with_genes(&[("KRAS", 16.0), ("EGFR", 25.0), ("ALK", -5.0)], 200_000, 0.1);
    let out =
        Output::of([save_fine(folder.path(), "p.tsv", signal), save_fine(folder.path(), "blank.tsv", |_, _| 1.0)]);
    let extreme = |sample: &str| {
        let rows = out.table(&format!("{sample}.genes.tsv"));
        let extreme = rows.iter().filter(|row| ["amplified", "deleted"].contains(&row.text("status")));
        extreme.map(|row| row.text("gene").to_owned()).collect::<Vec<_>>()
    };
    assert_eq!((extreme("p"), extreme("blank")), (vec!["KRAS".to_owned(), "EGFR".to_owned()], vec![]));
    assert!(gene(&out, "p", "KRAS").number("event_width") <= 300_000.0);
    assert!(
        out.table("blank.genes.tsv").iter().all(|row| ["undetermined", "not_measured"].contains(&row.text("status")))
    );
}

#[test]
fn a_lone_amplicon_is_named_whatever_the_call() {
    let folder = tempfile::tempdir().unwrap();
    let path = save(folder.path(), "p", 1, mixed(&[(2, 15, 17, 80.0)], 0.2));
    assert!(estimate([&path])[0].text("notes").contains("MYCN"));
    assert_eq!(gene(&Output::of([path]), "p", "MYCN").text("status"), "amplified");
}

#[test]
fn a_subclone_has_its_share_of_cells_and_a_clonal_tumour_has_none() {
    let folder = tempfile::tempdir().unwrap();
    let changes = [&ARMS[..], &[(2, 0, END, 2.35), (6, 0, END, 1.65)]].concat();
    let out = Output::of([
        save(folder.path(), "mixed", 1, mixed(&changes, 0.4)),
        save(folder.path(), "clonal", 2, mixed(&ARMS, 0.4)),
    ]);
    let subclonal =
        |name| out.table(name).into_iter().filter(|row| row.text("subclonal") == "true").collect::<Vec<_>>();
    let found = subclonal("mixed.segments.tsv");
    assert_eq!(
        found.iter().map(|row| (row.text("chrom"), row.text("copies"))).collect::<Vec<_>>(),
        [("2", "3"), ("6", "1")]
    );
    assert!(found.iter().all(|row| (row.number("cell_share") - 0.35).abs() < 0.06), "{found:?}");
    assert!(
        out.text("mixed.params.txt").contains("Subclone Fraction:\t0.3") && out.text("mixed.seg.txt").contains("TRUE")
    );
    assert!(
        subclonal("clonal.segments.tsv").is_empty()
            && out.text("clonal.params.txt").contains("Genome Subclonal:\t0.000")
    );
}

#[test]
fn a_fixed_fraction_or_ploidy_is_used_and_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let path = save(folder.path(), "p", 1, mixed(&ARMS, 0.4));
    let sheet = folder.path().join("sheet.csv");
    fs::write(
        &sheet,
        "file,sample,Fixed fraction,fixed_ploidy,solution\np.wig,both,0.25,3.96,\np.wig,ploidy,,2,\np.wig,peak,,,1\n",
    )
    .unwrap();
    let out = Output::of([Path::new("--sheet"), &sheet]);
    assert_eq!(
        out.json("both.json")["copy_number"]["solution"],
        serde_json::json!({"tumor_fraction": 0.25, "ploidy": 3.96})
    );
    assert_eq!(
        (gene(&out, "both", "MYC").number("copies").round(), gene(&out, "ploidy", "MYC").number("copies").round()),
        (6.0, 3.0)
    );
    assert!(out.text("both.params.txt").contains("ctfrac choice:\tfraction fixed at 0.25 and ploidy fixed at 3.96"));
    assert!(out.table("summary.tsv").iter().all(|row| row.text("notes").contains("by the user")));
    assert_eq!(
        out.json("peak.json")["modes"][0]["tumor_fraction"],
        out.json("peak.json")["copy_number"]["solution"]["tumor_fraction"]
    );

    for (flags, cause) in
        [(["--solution", "9"], "solution 9 was chosen"), (["--fixed-fraction", "25"], "write 5% as 0.05")]
    {
        let run = ctfrac("estimate").arg(&path).args(flags).assert().code(1);
        assert!(String::from_utf8_lossy(&run.get_output().stderr).contains(cause));
    }
}

#[test]
fn a_users_genes_are_a_bed_or_names_and_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("genes.txt");
    let listed = |text: &str| {
        fs::write(&path, text).unwrap();
        let out = Output::of([Path::new(EXAMPLE), Path::new("--genes"), &path]);
        assert!(!out.text("plasma.report.html").contains("</script>x"));
        out.table("plasma.genes.tsv")
            .iter()
            .map(|row| format!("{} {}", row.text("gene"), row.text("end")))
            .collect::<Vec<_>>()
    };
    assert_eq!(listed("myc, ERBB2\r\n\r\n# more\r\nMYC\r\n"), listed("Our panel\nGene;Why\nMYC;a\nerbb2;b\n"));
    let bed = "track name=x\nchr2\t100000000\t100001000\t=A1\nchr2\t100005000\t100006000\t=A1\nchr3\t5000000\t5000900\t</script>x\nchr4\t10\t20\n";
    assert_eq!(listed(bed), ["'=A1 100006000", "</script>x 5000900", "chr4:10-20 20"]);
    fs::write(&path, "MYC\nHER2\n").unwrap();
    let run = ctfrac("estimate")
        .args([EXAMPLE, "--out"])
        .arg(folder.path().join("out"))
        .arg("--genes")
        .arg(&path)
        .assert()
        .code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("genes.txt: no built-in gene is named 'HER2'"));
}

#[test]
fn a_narrow_bump_such_as_healthy_donors_have_is_no_amplification() {
    let folder = tempfile::tempdir().unwrap();
    for (copies, status) in [(10.0, "undetermined"), (25.0, "amplified")] {
        let out = Output::of([save_fine(folder.path(), "p.tsv", with_genes(&[("FGF4", copies)], 200_000, 0.08))]);
        assert_eq!(gene(&out, "p", "FGF4").text("status"), status, "{copies} copies");
    }
}

#[test]
fn a_gene_on_another_contig_keeps_its_row() {
    let folder = tempfile::tempdir().unwrap();
    let bed = folder.path().join("genes.bed");
    fs::write(&bed, "chr8\t128747680\t128753674\tMYC\nchr8_alt\t1\t9\tMYC\nchrM\t1\t900\tMT-ND1\n").unwrap();
    let out = Output::of([EXAMPLE, "--genes", bed.to_str().unwrap()]);
    assert_eq!(out.table("plasma.genes.tsv").len(), 2);
    assert_eq!(gene(&out, "plasma", "MT-ND1").text("status"), "not_measured");
}
