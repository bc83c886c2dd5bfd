use crate::support::{EXAMPLE, ctfrac, estimate};

#[test]
fn a_panel_is_built_reported_and_used() {
    let folder = tempfile::tempdir().unwrap();
    let (controls, panel) = (folder.path().join("controls"), folder.path().join("lab.panel"));
    ctfrac("simulate")
        .args(["--fraction", "0", "--reads", "1e7", "-n", "5", "--out"])
        .arg(&controls)
        .assert()
        .success();
    let run = ctfrac("panel").arg(&controls).args([EXAMPLE, "-o"]).arg(&panel).assert().success();
    let report = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(report.contains("plasma is set aside: looks like cancer") && report.contains("false calls"), "{report}");

    let (with, without) = (estimate([EXAMPLE, "--panel", panel.to_str().unwrap()]), estimate([EXAMPLE]));
    assert_eq!(with[0].text("call"), "detected");
    assert!(with[0].number("noise") < 1.02 * without[0].number("noise"));
}

#[test]
fn too_few_controls_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let panel = folder.path().join("lab.panel");
    let run = ctfrac("panel").args([EXAMPLE, "-o"]).arg(&panel).assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("needs 3 to 2000 controls, not 1"));
    assert!(!panel.exists());
}

#[test]
fn a_file_that_is_no_panel_is_refused_by_name() {
    let run = ctfrac("estimate").args([EXAMPLE, "--panel", EXAMPLE]).assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("plasma.wig: it is not a ctfrac panel"));
}
