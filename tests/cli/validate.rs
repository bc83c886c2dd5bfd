use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use assert_cmd::Command;
use ctfrac::archive::Stored;
use ctfrac::genome::{Build, Chrom, Grid};
use ctfrac::input::{self, ReadOptions};
use ctfrac::network::Model;
use ctfrac::simulate::Export;
use ctfrac::train::Recipe;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Row, ctfrac, estimate, rows};

const FEW_HISTORIES: &str = "[tumors]\nhistories = 200\ncells = 50\n";

/// A folder to work in, with `controls/` of 10 million reads each and three tumours in `tumors.tsv`.
struct Lab(TempDir);

impl Lab {
    fn new(controls: u32) -> Lab {
        static WORLD: LazyLock<ctfrac::train::World> =
            LazyLock::new(|| Recipe::parse(FEW_HISTORIES).unwrap().world().unwrap());
        let lab = Lab(tempfile::tempdir().unwrap());
        let (name, grid) = ("c".to_owned(), Grid::new(Build::Hg19, 1_000_000).unwrap());
        let blanks = Export { name, count: controls, fraction: Some(0.0), reads: Some(1e7), grid, seed: 1 };
        blanks.write(&WORLD.simulator, &WORLD.tumors.test, &lab.path("controls")).unwrap();
        let mut segments = String::from("sample\tchrom\tstart\tend\tcopies\n");
        for (tumor, chrom) in (0..3).flat_map(|tumor| Chrom::autosomes().map(move |chrom| (tumor, chrom))) {
            let copies = [2, 3, 2, 1, 2][(chrom.index() + tumor) % 5];
            segments += &format!("=T{tumor}\t{chrom}\t0\t{}\t{copies}\n", Build::Hg19.length(chrom));
        }
        fs::write(lab.path("tumors.tsv"), segments).unwrap();
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn controls(&self) -> Vec<PathBuf> {
        input::gather(&[self.path("controls")], None).unwrap().into_iter().map(|source| source.path).collect()
    }

    /// Saves the shipped model as `changed.model`, with a recipe that is quick to build and names absent files.
    fn save_model(&self, change: impl FnOnce(&mut Model)) {
        let mut model = Model::shipped().clone();
        let real = "[[tumors.real]]\npath = 'absent.tsv'\nweight = 1.0\n";
        model.provenance.recipe = format!("noise_models = ['absent.noise']\n{FEW_HISTORIES}{real}");
        change(&mut model);
        model.save(&self.path("changed.model")).unwrap();
    }

    fn command(&self, args: &str) -> Command {
        let mut command = ctfrac("validate");
        command.current_dir(self.0.path()).args(args.split(' ')).args(["--out", "out"]);
        command
    }

    fn validate(&self, args: &str) -> (Value, Vec<Row>) {
        self.command(args).assert().success();
        (serde_json::from_str(&self.output("json")).unwrap(), rows(self.output("tsv").as_bytes()))
    }

    fn output(&self, extension: &str) -> String {
        fs::read_to_string(self.path("out/validation").with_extension(extension)).unwrap()
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn says(lines: &Value, text: &str) -> bool {
    lines.as_array().unwrap().iter().any(|line| line.as_str().unwrap().contains(text))
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

#[test]
fn calibration_runs_without_the_recipes_files_and_tells_a_good_model_from_a_damaged_one() {
    let lab = Lab::new(1);
    lab.save_model(|_| ());
    let (good, cases) = lab.validate("calibration -n 400 --model changed.model");
    assert!(says(&good["method"], "real tumours and its noise files are not used"));
    assert!(number(&good["fraction"]["coverage_error"]) < 0.08 && number(&good["fraction"]["shrinkage"]) < 0.5);
    let blanks = cases.iter().filter(|case| case.number("true_fraction") == 0.0).count() as u64;
    let ranked = |quantity: &str| -> u64 {
        good[quantity]["rank_histogram"].as_array().unwrap().iter().map(|count| count.as_u64().unwrap()).sum()
    };
    assert!(blanks > 0 && (ranked("fraction"), ranked("ploidy")) == (400, 400 - blanks));
    assert!(good["by_depth"].as_array().unwrap().len() > 3 && good["by_fraction"][0]["cases"] == blanks);

    lab.save_model(|model| model.network.parameters.to_mut().iter_mut().for_each(|weight| *weight *= 0.2));
    let (damaged, _) = lab.validate("calibration -n 400 --model changed.model");
    assert!(number(&damaged["mae"]) > 2.0 * number(&good["mae"]));

    fs::write(lab.path("other.toml"), format!("seed = 77\n{FEW_HISTORIES}")).unwrap();
    assert!(says(&lab.validate("calibration -n 1 --recipe other.toml").0["warnings"], "may have been trained on"));
}

#[test]
fn spike_in_figures_follow_from_the_table_and_blanks_from_estimate() {
    let lab = Lab::new(7);
    let args = "spike-in --controls controls --tumors tumors.tsv --fractions 0.3,0.005,0.01,0.015";
    let (figures, cases) = lab.validate(args);
    let (blanks, spiked): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.number("true_fraction") == 0.0);
    assert_eq!((blanks.len(), spiked.len()), (7, 7 * 3 * 4));
    let errors = spiked.iter().map(|case| case.number("tumor_fraction") - case.number("true_fraction"));
    assert!((number(&figures["mae"]) - mean(errors.clone().map(f64::abs))).abs() < 1e-12);
    assert!((number(&figures["rmse"]).powi(2) - mean(errors.map(|error| error * error))).abs() < 1e-12);
    assert!(number(&figures["mae"]) < 0.03 && number(&figures["coverage"]) > 0.6 && number(&figures["auc"]) > 0.5);

    let plain: Vec<f64> = estimate(lab.controls()).iter().map(|row| row.number("tumor_fraction")).collect();
    assert_eq!(blanks.iter().map(|blank| blank.number("tumor_fraction")).collect::<Vec<_>>(), plain);
    assert_eq!(number(&figures["lob"]), plain.into_iter().fold(0.0, f64::max));
    assert!(number(&figures["lod"]) > number(&figures["lob"]) && says(&figures["warnings"], "the highest blank"));
    let lod95 = number(&figures["lod95"]);
    let at_lod95 = spiked.iter().filter(|case| case.number("true_fraction") == lod95);
    assert!(mean(at_lod95.map(|case| f64::from(case.text("call") == "detected"))) >= 0.95);
    assert!(lod95 > 0.005 && spiked[0].text("tumor").starts_with("'=T"));
    let (few, _) = lab.validate(&format!("{args} -n 8"));
    assert!(few["lod95"].is_null() && says(&few["warnings"], "lod95 needs 20"));
}

#[test]
fn two_models_get_the_same_spike_ins() {
    let lab = Lab::new(2);
    lab.save_model(|model| model.provenance.recipe = format!("seed = 9\n{FEW_HISTORIES}"));
    let [shipped, other] = ["", " --model changed.model"].map(|model| {
        lab.validate(&format!("spike-in --controls controls --fractions 0.05 -n 6{model}"));
        lab.output("tsv")
    });
    assert_eq!(shipped, other);
}

#[test]
fn a_control_is_one_blank_however_it_is_copied_or_thinned() {
    let lab = Lab::new(1);
    lab.save_model(|_| ());
    fs::copy(&lab.controls()[0], lab.path("controls/copy.wig")).unwrap();
    let args = "spike-in --controls controls --model changed.model --fractions 0.05 -n 20";
    let (deep, _) = lab.validate(args);
    let (thin, cases) = lab.validate(&format!("{args} --reads 3e5"));
    assert!(thin["independent_blanks"] == 1 && cases.len() == 21 && says(&thin["warnings"], "same data"));
    assert!(thin["lod"].is_null() && thin["by_depth"][0]["band"] == "under 1M");
    assert!(number(&thin["interval_width"]) > 1.5 * number(&deep["interval_width"]));
}

#[test]
fn the_seed_decides_the_bytes_and_threads_do_not() {
    let lab = Lab::new(2);
    let run = |more: &str| {
        lab.validate(&format!("spike-in --controls controls --tumors tumors.tsv --fractions 0.05 --reads 1e6 {more}"));
        ["json", "tsv", "html"].map(|extension| lab.output(extension))
    };
    let first = run("--threads 1");
    assert!(first == run("--threads 3") && first[1] != run("--seed 2")[1]);
}

#[test]
fn a_control_is_left_out_of_its_panel_and_reported_if_in_the_model() {
    let lab = Lab::new(6);
    let controls = lab.controls();
    let fingerprint = input::read(&controls[0], &ReadOptions::default()).unwrap().coverage.fingerprint();
    lab.save_model(|model| model.provenance.controls.push(fingerprint));
    let read_first = |panel_of: &[PathBuf]| {
        let mut build = ctfrac("panel");
        build.current_dir(lab.0.path()).args(panel_of).args(["--model", "changed.model", "--out", "lab.panel"]);
        build.assert().success();
        let first = Path::new("controls").join(controls[0].file_name().unwrap());
        let args = "--tumors tumors.tsv --fractions 0.05 --model changed.model --panel lab.panel";
        let (figures, cases) = lab.validate(&format!("spike-in --controls {} {args}", first.display()));
        assert!(figures["blanks"][0]["in_model"] == true && says(&figures["warnings"], "flatter"));
        (figures["blanks"][0]["left_out_of_panel"].clone(), cases[1].number("noise"))
    };
    let (inside, outside) = (read_first(&controls), read_first(&controls[1..]));
    assert!(
        inside.0 == true && outside.0 == false && (inside.1 / outside.1 - 1.0).abs() < 0.01,
        "{inside:?} {outside:?}"
    );
}

#[test]
fn agreement_matches_samples_by_name_and_scales_the_reference() {
    let lab = Lab::new(1);
    let (mut table, mut files) = (String::from("Sample;File;VAF (%);<b>tool\n"), String::new());
    for fraction in [0.4, 0.1, 0.3, 0.05, 0.2] {
        let name = format!("s{fraction}");
        fs::write(lab.path("quick.toml"), FEW_HISTORIES).unwrap();
        let args = format!("--out . --recipe quick.toml --depth 1 --name {name} --fraction {fraction}");
        ctfrac("simulate").current_dir(lab.0.path()).args(args.split(' ')).assert().success();
        table += &format!("{name};{name}.wig;{};{}\n", 50.0 * fraction, fraction + 0.5);
        files = format!(" {name}.wig{files}");
    }
    fs::write(lab.path("truth.csv"), table).unwrap();
    let args = "agreement --table truth.csv --methods <b>tool";
    let (figures, cases) = lab.validate(&format!("{args} --scale 2"));
    assert!(
        number(&figures["pearson"]) > 0.95 && number(&figures["mae"]) < 0.08 && cases[0].number("reference") == 0.4
    );
    // Worse in five samples of five.
    let tool = &figures["methods"][0];
    assert!((number(&tool["bland_altman"]["bias"]) - 0.5).abs() < 1e-9 && tool["wilcoxon"]["p"] == 2.0 / 32.0);
    assert!(!lab.output("html").contains("<b>"));

    let (unscaled, _) = lab.validate(&format!("{args}{files} controls"));
    assert!((number(&unscaled["pearson"]) - number(&figures["pearson"])).abs() < 1e-9);
    assert!(says(&unscaled["warnings"], "--scale 2") && says(&unscaled["warnings"], "no reference value: c"));
}

#[test]
fn bad_requests_name_their_cause_and_write_nothing() {
    let lab = Lab::new(1);
    fs::write(lab.path("truth.tsv"), "sample\tvaf\nother\t0.1\n").unwrap();
    for (args, cause) in [
        ("calibration -n 0", "number of cases"),
        ("spike-in --controls controls --fractions 5", "write 5% as 0.05"),
        ("spike-in --controls controls --reads 100", "cannot thin"),
        ("spike-in --controls controls absent.wig", "absent.wig: no such file"),
        ("spike-in --controls controls --tumors truth.tsv", "truth.tsv: found no header"),
        ("agreement --table truth.tsv", "give the samples' files"),
        ("agreement --table truth.tsv controls", "not among the samples: other"),
    ] {
        let run = lab.command(args).assert().code(1);
        let message = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(message.contains(cause) && !lab.path("out/validation.json").exists(), "{args}: {message}");
    }
}
