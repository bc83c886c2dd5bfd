//! `ctfrac train --gpu`. With the `gpu` feature these need a device, which may be Mesa's software one.

use std::path::Path;

use assert_cmd::Command;
use ctfrac::archive::Stored;
use ctfrac::network::Model;

use crate::support::ctfrac;

const RECIPE: &str = "
training = { examples = 96, batch = 16, validation_examples = 100, validations = 1 }
network = { channels = [4, 8, 8], blocks = [0, 1, 0], width = 16, dense_blocks = 1 }
tumors = { histories = 20, cells = 20 }
samples = { bin_sizes = [2500000], builds = ['hg19'], new_lab = 0, panel = 0 }
";

fn train(folder: &Path, model: &str) -> Command {
    std::fs::write(folder.join("tiny.toml"), RECIPE).unwrap();
    let mut command = ctfrac("train");
    command.current_dir(folder).args(["tiny.toml", "--out", model]);
    command
}

#[test]
fn with_no_gpu_to_use_training_is_refused_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = train(folder.path(), "gpu.model");
    let run = command.arg("--gpu").env("CUBECL_WGPU_DEFAULT_DEVICE", "DiscreteGpu(99)").assert().code(1);
    let cause = if cfg!(feature = "gpu") { "cannot open a GPU" } else { "--features gpu" };
    let message = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(message.contains(cause) && message.contains("leave out --gpu"), "{message}");
    assert!(!folder.path().join("gpu.model").exists());
}

#[test]
#[cfg_attr(not(feature = "gpu"), ignore = "needs --features gpu and a device, as do the tests in network::gpu")]
fn a_run_on_a_device_reaches_the_cpus_loss() {
    let folder = tempfile::tempdir().unwrap();
    train(folder.path(), "cpu.model").assert().success();
    train(folder.path(), "gpu.model").arg("--gpu").assert().success();
    let loss = |name| Model::load(&folder.path().join(name)).unwrap().provenance.validation_loss;
    let [expected, loss] = ["cpu.model", "gpu.model"].map(loss);
    println!("validation loss {loss} against {expected}");
    assert!((loss - expected).abs() < 1e-4);
}
