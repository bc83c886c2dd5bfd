//! The graph on a GPU, through burn's wgpu backend and its automatic differentiation.

use std::cell::OnceCell;

use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor, TensorData};

use super::{DeviceError, Example, Graph, Layer, Network};

/// The examples in one pass. Their input then stays under 128 MiB, the buffer size that every device allows.
const LARGEST_PASS: usize = 1024;

/// An open GPU.
#[derive(Debug)]
pub struct Gpu {
    device: Device,
    /// What its driver calls it.
    pub name: String,
}

impl Gpu {
    /// Opens the fastest GPU, which a process can do once.
    pub fn open() -> Result<Gpu, DeviceError> {
        let opened = Device::wgpu_options().init_with_setup();
        let (device, setup) = opened.map_err(|cause| DeviceError::NoGpu(cause.to_string()))?;
        Ok(Gpu { device: device.autodiff(), name: setup.adapter.get_info().name })
    }

    /// [`Network::loss`] of `batch`, whose gradient is added to `gradient`.
    pub fn loss(&self, network: &Network, batch: &[Example], gradient: &mut [f32]) -> Result<f64, DeviceError> {
        let pass = |examples| {
            let fault = OnceCell::new();
            let graph = GpuGraph { device: &self.device, parameters: &network.parameters, used: vec![], fault: &fault };
            let loss = network.loss(graph, examples, Some(&mut *gradient));
            fault.into_inner().map_or(Ok(loss), |cause| Err(DeviceError::Failed(cause)))
        };
        batch.chunks(LARGEST_PASS).map(pass).sum()
    }
}

/// A pass whose nodes have a row per sample.
struct GpuGraph<'a> {
    device: &'a Device,
    parameters: &'a [f32],
    /// The weights and biases on the device, each with its place among the parameters.
    used: Vec<(usize, Tensor<3>)>,
    /// The first failure. Work is queued, so it shows only when values are read back.
    fault: &'a OnceCell<String>,
}

impl GpuGraph<'_> {
    fn upload<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Tensor::from_data(TensorData::new(values, shape), self.device)
    }

    fn download<const D: usize>(&self, tensor: Tensor<D>) -> Vec<f32> {
        let length = tensor.dims().iter().product();
        tensor.try_into_vec_as().unwrap_or_else(|cause| {
            self.fault.get_or_init(|| cause.to_string());
            vec![0.0; length]
        })
    }

    /// `rows` times the layer's weights, plus its biases.
    fn affine(&mut self, layer: &Layer, rows: Tensor<3>) -> Tensor<3> {
        let [weights, biases] = [layer.weights(), layer.biases()].map(|range| {
            let shape = [1, range.len() / layer.outputs, layer.outputs];
            let tensor = self.upload(self.parameters[range.clone()].to_vec(), shape).require_grad();
            self.used.push((range.start, tensor.clone()));
            tensor
        });
        rows.matmul(weights) + biases
    }
}

impl Graph for GpuGraph<'_> {
    type Node = Tensor<2>;

    fn input<'a>(&mut self, samples: impl Iterator<Item = &'a [f32]>) -> Tensor<2> {
        let samples: Vec<&[f32]> = samples.collect();
        self.upload(samples.concat(), [samples.len(), samples[0].len()])
    }

    fn layer(&mut self, layer: &Layer, input: &Tensor<2>, residual: Option<&Tensor<2>>) -> Tensor<2> {
        let [samples, values] = input.dims();
        let rows = values / layer.inputs;
        // A product per sample spreads a convolution's weight gradient over the device; a dense layer's is wide already.
        let shape = if rows > 1 { [samples, rows, layer.inputs] } else { [1, samples, layer.inputs] };
        let input = input.clone().reshape(shape);
        let output = if layer.sliding.is_some() {
            let taps = (0..3).map(|tap| input.clone().narrow(1, tap, rows - 2));
            let inner = self.affine(layer, Tensor::cat(taps.collect(), 2));
            let edge = Tensor::<3>::zeros([samples, 1, layer.outputs], self.device);
            Tensor::cat(vec![edge.clone(), inner, edge], 1)
        } else {
            self.affine(layer, input)
        };
        let mut output = output.reshape([samples, rows * layer.outputs]);
        if let Some(residual) = residual {
            output = output + residual.clone();
        }
        if layer.relu { relu(output) } else { output }
    }

    fn mean(&mut self, input: &Tensor<2>, rows: usize, width: usize) -> Tensor<2> {
        let [samples, _] = input.dims();
        input.clone().reshape([samples, rows, width]).mean_dim(1).reshape([samples, width])
    }

    fn join(&mut self, parts: &[Tensor<2>], samples: usize) -> Tensor<2> {
        let by_sample = |part: &Tensor<2>| part.clone().reshape([samples as isize, -1]);
        Tensor::cat(parts.iter().map(by_sample).collect(), 1)
    }

    fn read(&self, node: &Tensor<2>) -> Vec<f32> {
        self.download(node.clone())
    }

    fn backward(self, output: &Tensor<2>, output_gradient: &[f32], total: &mut [f32]) {
        let gradients = (output.clone() * self.upload(output_gradient.to_vec(), output.dims())).sum().backward();
        let flat = |(start, tensor): &(usize, Tensor<3>)| Some((*start, tensor.grad(&gradients)?.reshape([-1])));
        let parts: Vec<(usize, Tensor<1>)> = self.used.iter().filter_map(flat).collect();
        // One read for all layers, as each read waits for the device.
        let mut slopes = self.download(Tensor::cat(parts.iter().map(|part| part.1.clone()).collect(), 0)).into_iter();
        for (start, part) in parts {
            total[start..][..part.dims()[0]].iter_mut().zip(&mut slopes).for_each(|(sum, slope)| *sum += slope);
        }
    }
}

/// These need a device, which may be Mesa's software one.
#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;
    use std::sync::LazyLock;

    use crate::network::{CpuGraph, Device, Example, Model};
    use crate::random::stream;
    use crate::train::{Recipe, train_on};

    const RECIPE: &str = "
        training = { examples = 96, batch = 16, validation_examples = 100, validations = 1 }
        network = { channels = [4, 8, 8], blocks = [0, 1, 0], width = 16, dense_blocks = 1 }
        tumors = { histories = 20, cells = 20 }
        samples = { bin_sizes = [2500000], builds = ['hg19'], new_lab = 0, panel = 0 }";

    static GPU: LazyLock<Device> = LazyLock::new(|| Device::gpu().unwrap());

    fn relative_gap(values: &[f32], expected: &[f32]) -> f32 {
        let gap: f32 = values.iter().zip(expected).map(|(value, expected)| (value - expected).powi(2)).sum();
        (gap / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
    }

    /// On the shipped weights, because an untrained network has no gradient in most layers.
    #[test]
    fn the_loss_and_every_layers_gradient_match_the_cpus() {
        let Device::Gpu(gpu) = &*GPU else { unreachable!() };
        let (network, world) = (&Model::shipped().network, Recipe::parse(RECIPE).unwrap().world().unwrap());
        let example = |index| world.example(&world.tumors.train, &network.architecture, &mut stream(1, index));
        let batch: Vec<Example> = (0..16).map(example).collect();
        let [mut expected, mut gradient] = [(); 2].map(|()| vec![0.0; network.parameter_count()]);
        let expected_loss = network.loss(CpuGraph::new(&network.parameters), &batch, Some(&mut expected));
        let loss = gpu.loss(network, &batch, &mut gradient).unwrap();
        let parts = network.layers().into_iter().flat_map(|layer| [layer.weights(), layer.biases()]);
        let gaps: Vec<f32> = parts.map(|part| relative_gap(&gradient[part.clone()], &expected[part])).collect();
        println!("{}: loss {loss} against {expected_loss}; gradients' relative gaps {gaps:?}", gpu.name);
        assert!((loss - expected_loss).abs() < 1e-3);
        assert!(gaps.iter().all(|&gap| gap < 1e-3));
    }

    #[test]
    fn a_run_learns_the_cpus_weights() {
        let (recipe, folder) = (Recipe::parse(RECIPE).unwrap(), tempfile::tempdir().unwrap());
        let [cpu, gpu] = [(&Device::Cpu, "cpu.model"), (&*GPU, "gpu.model")].map(|(device, name)| {
            let model = train_on(device, &recipe, &folder.path().join(name), |_| ControlFlow::Continue(()));
            model.unwrap().unwrap().network
        });
        // The heads start at 0, so all of their weights were learnt.
        let gaps = cpu
            .output_layers()
            .map(|head| relative_gap(&gpu.parameters[head.weights()], &cpu.parameters[head.weights()]));
        assert!(gaps.iter().all(|&gap| gap < 1e-2), "{gaps:?}");
    }
}
