//! The path from simulated controls to a model of one's own.

use std::fs;

use crate::support::{EXAMPLE, ctfrac, estimate, rows};

#[test]
fn simulated_controls_give_a_noise_model_that_the_shipped_model_adapts_to() {
    let folder = tempfile::tempdir().unwrap();
    let run = |subcommand, args: &str| ctfrac(subcommand).current_dir(&folder).args(args.split(' ')).assert().success();
    let recipe = "start_from = 'shipped'\nnoise_models = ['shipped', 'lab.noise']\ntumors.histories = 60\n\
        training = { examples = 128, batch = 64, learning_rate = 1e-4, validation_examples = 100, validations = 1 }";
    fs::write(folder.path().join("tiny.toml"), "tumors.histories = 30").unwrap();
    fs::write(folder.path().join("adapt.toml"), recipe).unwrap();

    run("simulate", "--recipe tiny.toml --fraction 0 --depth 0.5 -n 5 -o lab");
    assert_eq!(
        rows(&fs::read(folder.path().join("lab/simulated.truth.tsv")).unwrap())[4].text("sample"),
        "simulated_5"
    );
    run("fit-noise", "lab -o lab.noise");
    run("train", "adapt.toml");
    let adapted = estimate([EXAMPLE, "--model", folder.path().join("adapt.model").to_str().unwrap()]);
    assert!((adapted[0].number("tumor_fraction") - estimate([EXAMPLE])[0].number("tumor_fraction")).abs() < 0.015);
}

#[test]
fn a_recipe_says_when_its_real_tumours_are_missing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("real.toml"), "tumors.real = [{ path = 'absent.tsv', weight = 1.0 }]").unwrap();
    let run = ctfrac("train").current_dir(&folder).arg("real.toml").assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("absent.tsv does not exist"));
}

#[test]
fn one_seed_simulates_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tiny.toml"), "tumors.histories = 30").unwrap();
    let wig = |seed, threads| {
        ctfrac("simulate")
            .current_dir(&folder)
            .args(["--recipe", "tiny.toml", "-o", ".", "--seed", seed, "--threads", threads])
            .assert()
            .success();
        fs::read(folder.path().join("simulated.wig")).unwrap()
    };
    assert!(wig("1", "1") == wig("1", "2") && wig("1", "1") != wig("2", "1"));
}
