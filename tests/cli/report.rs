use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::{EXAMPLE, Output, Row, ctfrac, estimate, real_data};

/// Saves the example with each count changed by `change`, which also gets its line's number.
fn altered_example(folder: &Path, name: &str, change: impl Fn(usize, f64) -> f64) -> PathBuf {
    let line = |(number, line): (usize, &str)| match line.parse() {
        Ok(count) => format!("{}\n", change(number, count).round()),
        Err(_) => format!("{line}\n"),
    };
    let path = folder.join(name);
    fs::write(&path, fs::read_to_string(EXAMPLE).unwrap().lines().enumerate().map(line).collect::<String>()).unwrap();
    path
}

#[test]
fn every_file_gives_the_same_result() {
    let (out, printed) = (Output::of([EXAMPLE]), &estimate([EXAMPLE])[0]);
    let (fraction, json) = (printed.number("tumor_fraction"), out.json("plasma.json"));
    assert_eq!((&json["format_version"], &json["tumor_fraction"]), (&1.into(), &fraction.into()));
    assert_eq!(out.table("summary.tsv")[0].number("tumor_fraction"), fraction);
    assert_eq!(out.json("ctfrac_mqc.json")["data"][0]["plasma"]["tumor_fraction"], fraction);
    assert!(out.text("plasma.params.txt").contains(&format!("\nTumor Fraction:\t{fraction}\n")));
    let page = out.text("plasma.report.html");
    assert!(
        page.contains(&format!("about {:.1}% of", 100.0 * fraction))
            && page.contains(out.text("plasma.genome.svg").trim())
    );
    assert!(page.len() < 1 << 20 && !page.contains("src=") && !page.contains("href=\"http"));
    assert!(out.text("index.html").contains("href=\"./plasma.report.html\""));

    let counted_at = json["copy_number"]["solution"]["tumor_fraction"].as_f64().unwrap();
    assert!((counted_at - fraction).abs() < 1e-4);
    let ploidy = &json["copy_number"]["solution"]["ploidy"];
    assert!(out.text("plasma.params.txt").contains(&format!("\nPloidy:\t{ploidy}\n")));
    let cells = json["posterior"]["mass"].as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap());
    assert!((0.98..1.001).contains(&cells.map(|mass| mass.as_f64().unwrap()).sum::<f64>()));

    let places = |name, start: f64, copies| -> Vec<_> {
        let place = |row: &Row| (row.number("start") - start, row.number("end"), row.text(copies).to_owned());
        out.table(name).iter().map(place).collect()
    };
    assert_eq!(places("plasma.segments.tsv", 0.0, "copies"), places("plasma.seg", 1.0, "copy.number"));
    assert_eq!(places("plasma.seg", 1.0, "copy.number"), places("plasma.seg.txt", 1.0, "Corrected_Copy_Number"));

    let bins = out.table("plasma.bins.tsv");
    assert!(bins.iter().all(|bin| bin.text("log2") != "NA" || bin.text("left_out") != "NA"));
    let called = || bins.iter().filter(|bin| bin.text("direction") != "NA" && bin.text("chrom") != "X");
    let altered = called().filter(|bin| bin.text("direction") != "neutral").count() as f64 / called().count() as f64;
    assert!(altered > 0.05 && (altered - json["altered_share"].as_f64().unwrap()).abs() < 1e-4);
}

#[test]
fn threads_do_not_change_any_file() {
    let [one, two] = ["1", "2"].map(|threads| Output::of([EXAMPLE, "--threads", threads]));
    assert_eq!((one.names(), one.names().len()), (two.names(), 20));
    assert!(one.names().iter().all(|name| one.text(name) == two.text(name)));
}

#[test]
fn blank_and_unreliable_samples_show_no_events() {
    let folder = tempfile::tempdir().unwrap();
    let simulate = ["--fraction", "0", "--depth", "1", "--name", "blank", "--out"];
    ctfrac("simulate").args(simulate).arg(folder.path()).assert().success();
    let wild = altered_example(folder.path(), "wild.wig", |line, count| count * (1 + line * line % 7) as f64);
    let table = String::from_utf8(ctfrac("estimate").arg(&wild).output().unwrap().stdout).unwrap();
    assert!(table.contains("unreliable  undetermined"), "{table}");
    let out = Output::of([folder.path().join("blank.wig"), wild]);

    assert!(out.text("blank.report.html").contains("No tumour DNA was detected"));
    assert!(out.table("blank.seg").iter().all(|segment| segment.text("event") == "NEUT"));
    assert!(out.table("blank.segments.tsv").iter().all(|segment| segment.text("direction") == "undetermined"));
    for table in ["blank.seg.txt", "wild.seg.txt"] {
        assert!(out.table(table).iter().all(|segment| segment.number("logR_Copy_Number") > 0.0));
    }
    assert!(out.text("wild.report.html").contains("no reliable result"));
    assert!(out.table("wild.seg").iter().all(|segment| segment.text("event") == "NA"));
    assert!(out.text("wild.params.txt").contains("\nTumor Fraction:\tNA\n"));
    assert!(out.json("ctfrac_mqc.json")["data"][0]["wild"]["tumor_fraction"].is_null());
}

#[test]
fn a_name_stays_text_and_its_files_stay_in_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["../up", "<script>x</script>&", "=1+1", "Twin", "twin", "twin.cna", "index"];
    let mut sheet = "sample\tpath\n".to_owned();
    for (number, name) in names.iter().enumerate() {
        sheet += &format!(
            "{name}\t{}\n",
            altered_example(folder.path(), &format!("{number}.wig"), |_, count| count).display()
        );
    }
    fs::write(folder.path().join("sheet.tsv"), sheet).unwrap();
    let out = Output::of(["--sheet".into(), folder.path().join("sheet.tsv")]);

    let distinct: std::collections::HashSet<_> = out.names().iter().map(|name| name.to_lowercase()).collect();
    assert_eq!(distinct.len(), 13 * names.len() + 7);
    for (row, name) in out.table("summary.tsv").iter().zip(names) {
        assert_eq!(row.text("sample").trim_start_matches('\''), name);
        assert!(!row.text("sample").starts_with('='));
        assert_eq!(out.json(&format!("{}.json", row.text("file_stem")))["sample"], name);
    }
    for name in
        out.names().iter().filter(|name| name.ends_with(".html") || name.ends_with(".svg") || name.contains("_mqc"))
    {
        assert!(!out.text(name).contains("<script>x"), "{name}");
    }
}

#[test]
fn an_input_is_never_replaced() {
    let out = Output::of([EXAMPLE]);
    let (before, input) = (out.text("plasma.correctedDepth.txt"), out.0.path().join("plasma.correctedDepth.txt"));
    assert_eq!(estimate([&input])[0].text("call"), "detected");
    let run = ctfrac("estimate").arg(&input).arg("--out").arg(out.0.path()).assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("could replace the input"));
    assert_eq!(out.text("plasma.correctedDepth.txt"), before);
}

#[test]
fn a_folder_that_holds_its_own_results_gives_them_again() {
    let folder = TempDir::new().unwrap();
    altered_example(folder.path(), "a.wig", |_, count| count);
    let run = || ctfrac("estimate").arg(folder.path()).arg("--out").arg(folder.path()).assert().success();
    assert_eq!(run().get_output().stdout, run().get_output().stdout);
}

#[test]
fn a_failed_input_is_listed_on_the_cohorts_page() {
    let out = Output(tempfile::tempdir().unwrap());
    ctfrac("estimate").args(["absent.wig", EXAMPLE, "--out"]).arg(out.0.path()).assert().code(1);
    assert!(out.text("index.html").contains("absent.wig") && out.table("summary.tsv").len() == 1);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn reads_are_accounted_for_and_their_lengths_drawn() {
    let file = real_data("formats/reads/ovarian_0.1x.hg19.frags.tsv.gz");
    let out = Output::of([file]);
    let stem = out.table("summary.tsv")[0].text("file_stem").to_owned();
    let reads = &out.json(&format!("{stem}.json"))["reads"];
    let left_out: u64 = reads["left_out"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum();
    let measures = &out.table("summary.tsv")[0];
    assert!(
        (140.0..180.0).contains(&measures.number("median_fragment_length"))
            && measures.number("short_fragment_share") > 0.05
    );
    assert_eq!(reads["records"], reads["counted"].as_u64().unwrap() + left_out);
    assert!(out.text(&format!("{stem}.report.html")).contains(out.text(&format!("{stem}.fragments.svg")).trim()));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn headers_and_keys_are_ichorcnas_own() {
    let (theirs, wig) = (real_data("formats/ichorcna_output"), real_data("plasma/mbc/MBC_315.wig"));
    let out = Output::of([wig]);
    let both = |suffix: &str| {
        let name = format!("MBC_315.{suffix}");
        [out.text(&name), fs::read_to_string(theirs.join(name)).unwrap()]
    };
    for suffix in ["seg", "seg.txt", "cna.seg", "correctedDepth.txt"] {
        let [ours, theirs] = both(suffix);
        assert_eq!(ours.lines().next(), theirs.lines().next(), "{suffix}");
    }
    let keys = |text: String| {
        text.lines().take(18).map(|line| line.split([':', '\t']).next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let [ours, theirs] = both("params.txt").map(keys);
    assert_eq!(ours, theirs);
    let [ours, theirs] =
        both("params.txt").map(|text| text.lines().find(|line| line.starts_with("ChrY")).unwrap().to_owned());
    assert_eq!(ours, theirs);
}
