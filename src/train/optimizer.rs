//! One step of training: gradients on every core, then AdamW with orthogonalised steps.

use rayon::prelude::*;

use super::Schedule;
use crate::network::{CpuGraph, Device, DeviceError, Example, Layer, Network};
use crate::numeric::{Matrix, add_combination, add_scaled, dot, multiply, multiply_gram};

/// The examples in one thread's pass: few enough to stay in cache, and enough to be worth a gradient buffer of their
/// own.
const MICRO_BATCH: usize = 64;
const MAX_GRADIENT_NORM: f32 = 5.0;
const MOMENTUM: f32 = 0.92;
const SQUARE_MOMENTUM: f32 = 0.99;
const WARM_UP_STEPS: f32 = 60.0;

/// The optimiser's state.
#[derive(Clone, Debug)]
pub struct Optimizer {
    schedule: Schedule,
    /// The steps taken.
    pub(super) steps: u64,
    pub(super) momentum: Vec<f32>,
    pub(super) squares: Vec<f32>,
    /// One per micro-batch, summed in order, so that the result does not depend on the threads.
    gradients: Vec<Vec<f32>>,
}

impl Optimizer {
    /// The state before the first step.
    pub fn new(schedule: &Schedule, network: &Network) -> Optimizer {
        let zeros = vec![0.0; network.parameter_count()];
        let gradients = vec![zeros.clone(); schedule.batch.div_ceil(MICRO_BATCH)];
        Optimizer { schedule: schedule.clone(), steps: 0, momentum: zeros.clone(), squares: zeros, gradients }
    }

    /// The steps in the whole run.
    pub fn total_steps(&self) -> u64 {
        self.schedule.examples / self.schedule.batch as u64
    }

    /// The examples trained on so far.
    pub fn examples(&self) -> u64 {
        self.steps * self.schedule.batch as u64
    }

    /// Trains on the next batch, and returns its mean loss. `example` makes an example from its index in the run.
    pub fn step(&mut self, network: &mut Network, example: impl Fn(u64) -> Example + Sync) -> f64 {
        let (first, batch, shared) = (self.examples(), self.schedule.batch, &*network);
        let micro_batch = |(index, gradient): (usize, &mut Vec<f32>)| {
            let members = index * MICRO_BATCH..batch.min((index + 1) * MICRO_BATCH);
            let examples: Vec<Example> = members.into_par_iter().map(|member| example(first + member as u64)).collect();
            gradient.fill(0.0);
            shared.loss(CpuGraph::new(&shared.parameters), &examples, Some(gradient))
        };
        let losses: Vec<f64> = self.gradients.par_iter_mut().enumerate().with_max_len(1).map(micro_batch).collect();
        let (total, others) = self.gradients.split_first_mut().expect("a batch is not empty");
        total.par_chunks_mut(1 << 14).enumerate().for_each(|(chunk, sums)| {
            add_combination(sums, &others.iter().map(|gradient| (1.0, &gradient[chunk << 14..])).collect::<Vec<_>>());
        });
        self.update(network);
        losses.iter().sum::<f64>() / batch as f64
    }

    /// [`step`](Self::step), with the gradient from `device`. The examples are still made on every core.
    pub fn step_on(
        &mut self,
        device: &Device,
        network: &mut Network,
        example: impl Fn(u64) -> Example + Sync,
    ) -> Result<f64, DeviceError> {
        match device {
            Device::Cpu => Ok(self.step(network, example)),
            #[cfg(feature = "gpu")]
            Device::Gpu(gpu) => {
                let (first, batch) = (self.examples(), self.schedule.batch);
                let examples: Vec<Example> = (first..first + batch as u64).into_par_iter().map(&example).collect();
                self.gradients[0].fill(0.0);
                let loss = gpu.loss(network, &examples, &mut self.gradients[0])?;
                self.update(network);
                Ok(loss / batch as f64)
            }
        }
    }

    /// Applies the summed gradient, which is in the first buffer.
    fn update(&mut self, network: &mut Network) {
        let remaining = 1.0 - self.steps as f32 / self.total_steps() as f32;
        self.steps += 1;
        let (gradient, schedule) = (&self.gradients[0], &self.schedule);
        let rate = schedule.learning_rate * (self.steps as f32 / WARM_UP_STEPS).min(1.0) * (remaining / 0.8).min(1.0);
        let scale = (schedule.batch as f32).max(dot(gradient, gradient).sqrt() / MAX_GRADIENT_NORM).recip();
        let unbias = |decay: f32| 1.0 - decay.powf(self.steps as f32);
        let correction = unbias(SQUARE_MOMENTUM).sqrt() / unbias(MOMENTUM);

        let (layers, heads) = (network.layers(), network.output_layers().map(|layer| layer.offset));
        let mut rest = [&mut network.parameters.to_mut()[..], &mut self.momentum[..], &mut self.squares[..]];
        let own = |layer: Layer| {
            let size = ..layer.biases().end - layer.offset;
            (layer, rest.each_mut().map(|values| values.split_off_mut(size).expect("layers tile the parameters")))
        };
        let parts: Vec<_> = layers.into_iter().map(own).collect();
        parts.into_par_iter().with_max_len(1).for_each(|(layer, [parameters, momentum, squares])| {
            let mut direction = gradient[layer.offset..layer.biases().end].to_vec();
            for ((step, mean), square) in direction.iter_mut().zip(momentum).zip(squares) {
                let slope = *step * scale;
                // The floors keep dead units' averages out of the slow subnormal range.
                *mean += (1.0 - MOMENTUM) * (slope + 1e-18 - *mean);
                *square += (1.0 - SQUARE_MOMENTUM) * (slope * slope + 1e-16 - *square);
                *step = correction * *mean / square.sqrt();
            }
            let weights = layer.weights().len();
            if schedule.orthogonal && !heads.contains(&layer.offset) {
                orthogonalise(&mut direction[..weights], &layer);
            }
            parameters[..weights].iter_mut().for_each(|weight| *weight *= 1.0 - rate * schedule.weight_decay);
            add_scaled(parameters, -rate, &direction);
        });
    }
}

/// Evens out a step's singular values by Newton-Schulz iteration (Jordan et al. 2024), so that
/// rarely excited directions learn too, and gives it the RMS of a typical Adam step.
fn orthogonalise(step: &mut [f32], layer: &Layer) {
    let (rows, columns) = (layer.fan_in(), layer.outputs);
    let norm = dot(step, step).sqrt();
    // Layers that feed one whose weights are still all zero have no gradient yet.
    if norm < 1e-3 {
        return;
    }
    step.iter_mut().for_each(|value| *value = if value.abs() < 1e-6 { 0.0 } else { *value / norm });
    let (mut gram, mut polynomial, mut before) =
        (vec![0.0; columns * columns], vec![0.0; columns * columns], step.to_vec());
    for _ in 0..4 {
        before.copy_from_slice(step);
        let matrix = Matrix::new(&before, columns);
        multiply_gram(&mut gram, 0.0, 1.0, matrix);
        polynomial.copy_from_slice(&gram);
        multiply_gram(&mut polynomial, -4.775, 2.0315, Matrix::new(&gram, columns));
        multiply(step, 3.4445, 1.0, matrix, Matrix::new(&polynomial, columns));
    }
    let size = 0.2 * (rows.max(columns) as f32).sqrt();
    step.iter_mut().for_each(|value| *value *= size);
}
