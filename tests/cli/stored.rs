//! Files that ctfrac 0.2.0 wrote, from simulated data (`tests/data/0.2.0/make.sh`), still do their job.

use std::fs::{self, File};
use std::path::Path;

use ctfrac::archive::Stored;
use ctfrac::network::Model;
use ctfrac::profile::Preprocessing;

use crate::support::{EXAMPLE, ctfrac, estimate, rows};

fn stored(name: &str) -> String {
    format!("{}/tests/data/0.2.0/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn train(folder: &Path, recipe: &str) -> Model {
    ctfrac("train").current_dir(folder).args([recipe, "-o", "stopped.model"]).assert().success();
    Model::load(&folder.join("stopped.model")).unwrap()
}

#[test]
fn an_old_model_keeps_its_own_preprocessing_and_its_results() {
    assert_eq!(Model::load(stored("tiny.model").as_ref()).unwrap().preprocessing, Preprocessing::GcAndRepeats);
    let now = estimate([EXAMPLE, &stored("donor.wig"), "--model", &stored("tiny.model")]);
    for (now, then) in now.iter().zip(rows(&fs::read(stored("tiny.tsv")).unwrap())) {
        assert_eq!(now.text("call"), then.text("call"));
        // The noise shows that the correction is the same. Events are labelled by today's rule, which moves the rest a little.
        for (column, margin) in
            [("noise", 2e-4), ("tumor_fraction", 0.003), ("tumor_fraction_high", 0.01), ("ploidy", 0.06)]
        {
            assert!((now.number(column) - then.number(column)).abs() < margin, "{now:?} was {then:?}");
        }
    }
}

#[test]
fn an_old_panel_removes_its_labs_pattern_under_the_shipped_model() {
    let donor = stored("donor.wig");
    let (with, without) = (&estimate([&donor, "--panel", &stored("lab.panel")])[0], &estimate([&donor])[0]);
    // As under the release that made the panel.
    assert!(with.number("tumor_fraction_low") == 0.0 && without.number("tumor_fraction_low") > 0.01, "{with:?}");
    assert!(with.number("noise") < 0.6 * without.number("noise"), "{with:?} {without:?}");
}

#[test]
fn an_old_panel_of_a_custom_model_serves_that_model_and_names_it_to_others() {
    let args = [stored("donor.wig"), "--panel".to_owned(), stored("tiny.panel")];
    assert_eq!(
        estimate([&args[..], &["--model".to_owned(), stored("tiny.model")]].concat())[0].text("call"),
        "not_detected"
    );
    let refusal = ctfrac("estimate").args(args).assert().code(1);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("another custom model"));
}

#[test]
fn training_goes_on_from_an_old_model_and_noise_model() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = format!(
        "start_from = '{}'\nnoise_models = ['{}']\ntumors.histories = 30\n\
         training = {{ examples = 512, learning_rate = 1e-4, validation_examples = 100 }}",
        stored("tiny.model"),
        stored("lab.noise")
    );
    fs::write(folder.path().join("on.toml"), recipe).unwrap();
    let model = train(folder.path(), "on.toml");
    assert_eq!(model.preprocessing, Preprocessing::CURRENT);
    assert!(model.provenance.examples > 59_000 && model.templates.0[0].name == "controls mean");
}

#[test]
fn an_old_checkpoint_resumes_under_its_own_recipe_only() {
    let folder = tempfile::tempdir().unwrap();
    let mut packed = flate2::read::GzDecoder::new(File::open(stored("stopped.model.checkpoint.gz")).unwrap());
    std::io::copy(&mut packed, &mut File::create(folder.path().join("stopped.model.checkpoint")).unwrap()).unwrap();
    fs::copy(stored("lab.noise"), folder.path().join("lab.noise")).unwrap();
    let recipe = fs::read_to_string(stored("stopped.toml")).unwrap();
    fs::write(folder.path().join("other.toml"), recipe.replace("histories = 300", "histories = 301")).unwrap();
    ctfrac("train").current_dir(&folder).args(["other.toml", "-o", "stopped.model"]).assert().code(1);

    fs::write(folder.path().join("same.toml"), recipe).unwrap();
    let model = train(folder.path(), "same.toml");
    // A fresh run would have this release's defaults.
    assert!(!model.network.architecture.outliers && model.provenance.recipe.contains("new_lab = 0.2\n"));
}
