use crate::support::{EXAMPLE, ctfrac, estimate, real_data, rows};

#[test]
fn the_example_is_detected_and_its_interval_holds_the_truth() {
    let row = &estimate([EXAMPLE])[0];
    assert_eq!((row.text("sample"), row.text("call")), ("plasma", "detected"));
    assert!(row.number("tumor_fraction_low") < 0.08 && 0.08 < row.number("tumor_fraction_high"), "{row:?}");
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn a_breast_cancer_patients_draws_read_as_ichorcna_reads_them() {
    let folder = real_data("plasma/mbc");
    let draws = estimate([folder.join("MBC_315.wig"), folder.join("MBC_315_T2.wig")]);
    assert!((0.18..0.34).contains(&draws[0].number("tumor_fraction")), "{draws:?}");
    assert!((0.025..0.08).contains(&draws[1].number("tumor_fraction")), "{draws:?}");
}

#[test]
fn threads_do_not_change_the_bytes() {
    let run = |threads| {
        ctfrac("estimate")
            .args([EXAMPLE, "--format", "json", "--threads", threads])
            .assert()
            .success()
            .get_output()
            .stdout
            .clone()
    };
    assert_eq!(run("1"), run("2"));
    let parsed: serde_json::Value = serde_json::from_slice(&run("1")).unwrap();
    assert_eq!(parsed[0]["call"], "detected");
}

#[test]
fn a_bad_file_is_named_and_the_others_are_still_answered() {
    let run = ctfrac("estimate").args(["--format", "tsv", "absent.wig", EXAMPLE]).assert().code(1);
    assert_eq!(rows(&run.get_output().stdout)[0].text("sample"), "plasma");
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("absent.wig"));
}

#[test]
fn a_file_that_is_no_model_is_refused_by_name() {
    let run = ctfrac("estimate").args([EXAMPLE, "--model", EXAMPLE]).assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("plasma.wig: it is not a ctfrac model"));
}

#[test]
fn a_sample_name_never_becomes_a_formula() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("=1+1.T1.wig");
    std::fs::copy(EXAMPLE, &path).unwrap();
    assert_eq!(estimate([path])[0].text("sample"), "'=1+1.T1");
}
