use std::path::{Path, PathBuf};

use crate::support::{Row, ctfrac, estimate, real_data, rows};

/// Simulates one tumour at each fraction. The seed fixes the tumour and the lab.
fn draws<const N: usize>(folder: &Path, fractions: [(&str, &str); N]) -> [PathBuf; N] {
    fractions.map(|(name, fraction)| {
        let options = ["--name", name, "--fraction", fraction, "--reads", "2e7", "--seed", "3", "--out"];
        ctfrac("simulate").args(options).arg(folder).assert().success();
        folder.join(format!("{name}.wig"))
    })
}

fn track<S: AsRef<std::ffi::OsStr>>(args: impl IntoIterator<Item = S>) -> Vec<Row> {
    rows(&ctfrac("track").args(["--format", "tsv"]).args(args).assert().success().get_output().stdout)
}

fn refusal<S: AsRef<std::ffi::OsStr>>(args: impl IntoIterator<Item = S>) -> String {
    String::from_utf8_lossy(&ctfrac("track").args(args).assert().code(1).get_output().stderr).into_owned()
}

#[test]
fn a_sheet_is_sorted_by_patient_and_date_and_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    draws(folder.path(), [("high", "0.4"), ("low", "0.04"), ("none", "0")]);
    let (sheet, out) = (folder.path().join("sheet.csv"), folder.path().join("out"));
    let lines =
        "file,sample,patient,date\nlow.wig,b,=<i>,2024-03-01\nnone.wig,c,Q,2024-01-01\nhigh.wig,=a,=<i>,2024-02-01\n";
    std::fs::write(&sheet, lines).unwrap();
    let found = track(["--sheet".as_ref(), sheet.as_os_str(), "--out".as_ref(), out.as_os_str()]);
    let column = |name| found.iter().map(|row| row.text(name)).collect::<Vec<_>>();
    assert_eq!(column("patient"), ["'=<i>", "'=<i>", "Q"]);
    assert_eq!(column("basis"), ["baseline", "pattern", "alone"]);
    assert_eq!((found[1].text("baseline"), found[1].text("trend"), found[1].number("day")), ("'=a", "fall", 29.0));
    assert!((0.07..0.16).contains(&found[1].number("change")), "{found:?}");
    let page = std::fs::read_to_string(out.join("trend.html")).unwrap();
    assert!(page.contains("Patient Q") && page.contains("<svg") && !page.contains("<i>"));
    assert_eq!(rows(&std::fs::read(out.join("track.tsv")).unwrap()).len(), 3);

    std::fs::write(&sheet, lines.replace("2024-03-01", "")).unwrap();
    assert!(refusal(["--sheet".as_ref(), sheet.as_os_str()]).contains("b has no day or date"));
}

#[test]
fn tissue_gives_the_pattern_that_weak_draws_cannot() {
    let folder = tempfile::tempdir().unwrap();
    let [tissue, blank] = draws(folder.path(), [("tissue", "0.6"), ("blank", "0")]);
    let (tracked, alone) = (&track([&blank])[0], &estimate([&blank])[0]);
    assert_eq!(tracked.text("tumor_fraction_high"), alone.text("tumor_fraction_high"));
    assert!(tracked.text("notes").contains("as in estimate"));

    let flag = Path::new("--tumor");
    let tracked = &track([&blank, flag, &tissue])[0];
    assert_eq!(tracked.text("baseline"), "tissue");
    assert!(tracked.number("tumor_fraction_high") < alone.number("tumor_fraction_high"));
    assert!(refusal([&tissue, flag, &blank]).contains("blank.wig: it shows too little tumour"));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn a_breast_cancer_patients_fall_is_measured_tightly() {
    let folder = real_data("plasma/mbc");
    let later = &track([folder.join("MBC_315.wig"), folder.join("MBC_315_T2.wig")])[1];
    assert!(later.number("change_low") > 0.14 && later.number("change_high") < 0.26, "{later:?}");
}
