use std::ops::ControlFlow;

use super::*;

const TINY: &str = "
    training = { examples = 256, batch = 64, validation_examples = 100, validations = 2 }
    network = { channels = [4, 4, 4], width = 16, dense_blocks = 1 }
    tumors = { histories = 20, cells = 20 }";

#[test]
fn an_interrupted_run_resumes_to_the_same_bytes_and_only_under_its_own_recipe() {
    let (recipe, folder) = (Recipe::parse(TINY).unwrap(), tempfile::tempdir().unwrap());
    let [whole, resumed] = ["whole.model", "resumed.model"].map(|name| folder.path().join(name));
    let go_on = |_| ControlFlow::Continue(());
    train(&recipe, &whole, go_on).unwrap();

    let stop = |progress: Progress| if progress.examples == 192 { ControlFlow::Break(()) } else { go_on(progress) };
    assert!(train(&recipe, &resumed, stop).unwrap().is_none());
    let other = Recipe { seed: 2, ..recipe.clone() };
    assert!(matches!(train(&other, &resumed, go_on), Err(TrainError::ForeignCheckpoint(_))));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let only_the_last_step = |progress: Progress| {
        assert_eq!(progress.examples, 256);
        ControlFlow::Continue(())
    };
    one_thread.install(|| train(&recipe, &resumed, only_the_last_step)).unwrap();
    assert!(std::fs::read(whole).unwrap() == std::fs::read(&resumed).unwrap());
    assert!(!checkpoint_path(&resumed).exists());
}

#[test]
fn a_recipe_trains_its_first_stage_and_refuses_a_circle() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, out] = ["first.toml", "second.toml", "out.model"].map(|name| folder.path().join(name));
    std::fs::write(&first, TINY).unwrap();
    std::fs::write(&second, format!("start_from = 'first.toml'\n{TINY}").replace("validations = 2", "validations = 1"))
        .unwrap();
    let run = || train(&Recipe::load(&second).unwrap(), &out, |_| ControlFlow::Continue(()));
    assert!(run().unwrap().unwrap().provenance.examples > 256);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    std::fs::copy(&second, &first).unwrap();
    assert!(run().unwrap_err().to_string().contains("cannot itself start from a recipe"));
}

#[test]
fn every_shipped_recipe_is_valid_and_the_default_is_the_shipped_models() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("recipes");
    for name in ["adapt", "base", "quick", "paper"] {
        Recipe::load(&folder.join(name).with_extension("toml")).unwrap();
    }
    assert_eq!(Recipe::load(&folder.join("paper.toml")).unwrap().tumors, crate::tumor::TumorSettings::paper());
    let shipped = &crate::network::Model::shipped().provenance.recipe;
    assert_eq!(&Recipe::load(&folder.join("default.toml")).unwrap().to_toml(), shipped);
    let for_capture = &crate::network::Model::shipped_for_capture().provenance.recipe;
    assert!(Recipe::load(&folder.join("capture.toml")).unwrap().is_written_in(for_capture, false));
}

#[test]
fn bad_recipes_name_the_setting() {
    for (text, named) in [
        ("sead = 1", "sead"),
        ("prior.blank = 2.0", "prior.blank"),
        ("samples.bin_sizes = [7]", "7 bases"),
        ("training.batch = 0", "batch"),
    ] {
        assert!(Recipe::parse(text).unwrap_err().contains(named), "{text}");
    }
}
