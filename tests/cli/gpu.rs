//! `ctfrac train --gpu`. With the `gpu` feature these need a device, which may be Mesa's software one.

use std::path::Path;

use assert_cmd::Command;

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

#[cfg(feature = "gpu")]
mod on_a_device {
    use ctfrac::archive::Stored;
    use ctfrac::internal::{CpuGraph, Example, Gpu};
    use ctfrac::network::Model;
    use ctfrac::random::stream;
    use ctfrac::train::Recipe;

    use super::{RECIPE, train};

    fn relative_gap(values: &[f32], expected: &[f32]) -> f32 {
        let gap: f32 = values.iter().zip(expected).map(|(value, expected)| (value - expected).powi(2)).sum();
        (gap / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
    }

    /// On the shipped weights, because an untrained network has no gradient in most layers.
    #[test]
    fn the_loss_and_every_layers_gradient_match_the_cpus() {
        let (network, world) = (&Model::shipped().network, Recipe::parse(RECIPE).unwrap().world().unwrap());
        let example = |index| world.example(&world.tumors.train, &network.architecture, &mut stream(1, index));
        let batch: Vec<Example> = (0..16).map(example).collect();
        let [mut expected, mut gradient] = [(); 2].map(|()| vec![0.0; network.parameter_count()]);
        let expected_loss = network.loss(CpuGraph::new(&network.parameters), &batch, Some(&mut expected));
        let gpu = Gpu::open().unwrap();
        let loss = gpu.loss(network, &batch, &mut gradient).unwrap();
        let parts = network.layers().into_iter().flat_map(|layer| [layer.weights(), layer.biases()]);
        let gaps: Vec<f32> = parts.map(|part| relative_gap(&gradient[part.clone()], &expected[part])).collect();
        println!("{}: loss {loss} against {expected_loss}; gradients' relative gaps {gaps:?}", gpu.name);
        assert!((loss - expected_loss).abs() < 1e-3);
        assert!(gaps.iter().all(|&gap| gap < 1e-3));
    }

    #[test]
    fn a_run_ends_where_the_cpus_does() {
        let folder = tempfile::tempdir().unwrap();
        train(folder.path(), "cpu.model").assert().success();
        train(folder.path(), "gpu.model").arg("--gpu").assert().success();
        let [cpu, gpu] = ["cpu.model", "gpu.model"].map(|name| Model::load(&folder.path().join(name)).unwrap());
        let (loss, expected_loss) = (gpu.provenance.validation_loss, cpu.provenance.validation_loss);
        // The heads start at 0, so all of their weights were learnt.
        let gaps = cpu
            .network
            .output_layers()
            .map(|head| relative_gap(&gpu.network.parameters[head.weights()], &cpu.network.parameters[head.weights()]));
        println!("validation loss {loss} against {expected_loss}; heads' relative gaps {gaps:?}");
        assert!((loss - expected_loss).abs() < 1e-4);
        assert!(gaps.iter().all(|&gap| gap < 1e-2));
    }
}
