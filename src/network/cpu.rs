//! The graph on the CPU: each layer is one matrix product forwards and two backwards.

use std::cell::RefCell;

use multiversion::multiversion;

use super::{Graph, Layer};
use crate::numeric::{Matrix, add_scaled, multiply};

thread_local! {
    /// Buffers of earlier passes. Fresh ones would cost a page fault for every 4 kB.
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// An empty vector that goes back to [`SPARE`].
#[derive(Default)]
struct Buffer(Vec<f32>);

impl Buffer {
    fn with_room(length: usize) -> Buffer {
        let reused = SPARE.with_borrow_mut(|spare| {
            let fitting = spare.iter().rposition(|old| (length..=2 * length).contains(&old.capacity()));
            fitting.map(|index| spare.remove(index))
        });
        Buffer(reused.unwrap_or_else(|| Vec::with_capacity(length)))
    }

    fn zeros(length: usize) -> Buffer {
        let mut buffer = Buffer::with_room(length);
        buffer.0.resize(length, 0.0);
        buffer
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
            self.0.clear();
            SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.0)));
        }
    }
}

enum Step {
    Input,
    Layer { layer: Layer, input: usize, residual: Option<usize> },
    Mean { input: usize, rows: usize, width: usize },
    Join { parts: Vec<usize>, samples: usize },
}

/// A pass on one thread.
pub struct CpuGraph<'a> {
    parameters: &'a [f32],
    steps: Vec<Step>,
    values: Vec<Buffer>,
}

impl<'a> CpuGraph<'a> {
    /// An empty pass with these weights.
    pub fn new(parameters: &'a [f32]) -> Self {
        CpuGraph { parameters, steps: Vec::new(), values: Vec::new() }
    }

    fn record(&mut self, step: Step, values: Buffer) -> usize {
        self.steps.push(step);
        self.values.push(values);
        self.steps.len() - 1
    }

    /// The gradient of `node` so far, unless it is data and needs none.
    fn gradient_of<'g>(&self, node: usize, gradients: &'g mut [Buffer]) -> Option<&'g mut [f32]> {
        if matches!(self.steps[node], Step::Input) {
            return None;
        }
        if gradients[node].0.is_empty() {
            gradients[node] = Buffer::zeros(self.values[node].0.len());
        }
        Some(&mut gradients[node].0)
    }

    fn layer_backward(
        &self,
        layer: &Layer,
        input: usize,
        from_above: &mut [f32],
        gradients: &mut [Buffer],
        total: &mut [f32],
    ) {
        let (inputs, outputs, weights) = (layer.inputs, layer.outputs, &self.parameters[layer.weights()]);
        if let Some(rows) = layer.sliding {
            edge_rows(from_above.len(), rows, outputs).for_each(|edge| from_above[edge].fill(0.0));
        }
        sum_rows(&mut total[layer.biases()], 1.0, from_above);
        let windows = Matrix::windows(&self.values[input].0, layer.fan_in(), inputs);
        let inner = Matrix::new(&from_above[inner_rows(layer, from_above.len())], outputs);
        multiply(&mut total[layer.weights()], 1.0, 1.0, windows.transposed(), inner);
        let Some(below) = self.gradient_of(input, gradients) else { return };
        if layer.sliding.is_none() {
            return multiply(below, 1.0, 1.0, inner, Matrix::new(weights, outputs).transposed());
        }
        // The input's gradient is the same convolution with the kernel reversed and transposed.
        let mut padded = Buffer::with_room(from_above.len() + 2 * outputs);
        padded.0.resize(outputs, 0.0);
        padded.0.extend_from_slice(from_above);
        padded.0.resize(from_above.len() + 2 * outputs, 0.0);
        let taps = weights.chunks_exact(inputs * outputs).rev();
        let reversed: Vec<f32> = taps
            .flat_map(|tap| (0..outputs).flat_map(move |out| tap[out..].iter().step_by(outputs).copied()))
            .collect();
        multiply(below, 1.0, 1.0, Matrix::windows(&padded.0, 3 * outputs, outputs), Matrix::new(&reversed, inputs));
    }
}

impl Graph for CpuGraph<'_> {
    type Node = usize;

    fn input<'a>(&mut self, samples: impl Iterator<Item = &'a [f32]>) -> usize {
        let samples: Vec<&[f32]> = samples.collect();
        let mut values = Buffer::with_room(samples.iter().map(|sample| sample.len()).sum());
        samples.iter().for_each(|sample| values.0.extend_from_slice(sample));
        self.record(Step::Input, values)
    }

    fn layer(&mut self, layer: &Layer, &input: &usize, residual: Option<&usize>) -> usize {
        let source = &self.values[input].0;
        let length = source.len() / layer.inputs * layer.outputs;
        let mut out = Buffer::zeros(length);
        let weights = Matrix::new(&self.parameters[layer.weights()], layer.outputs);
        multiply(
            &mut out.0[inner_rows(layer, length)],
            0.0,
            1.0,
            Matrix::windows(source, layer.fan_in(), layer.inputs),
            weights,
        );
        let biases = &self.parameters[layer.biases()];
        if let Some(rows) = layer.sliding {
            // Cancels the bias that is added next.
            for edge in edge_rows(length, rows, layer.outputs) {
                out.0[edge].iter_mut().zip(biases).for_each(|(value, bias)| *value = -bias);
            }
        }
        if let Some(&residual) = residual {
            add_scaled(&mut out.0, 1.0, &self.values[residual].0);
        }
        finish(&mut out.0, biases, if layer.relu { 0.0 } else { f32::NEG_INFINITY });
        self.record(Step::Layer { layer: *layer, input, residual: residual.copied() }, out)
    }

    fn mean(&mut self, &input: &usize, rows: usize, width: usize) -> usize {
        let source = &self.values[input].0;
        let mut out = Buffer::zeros(source.len() / rows);
        for (mean, sample) in out.0.chunks_exact_mut(width).zip(source.chunks_exact(rows * width)) {
            sum_rows(mean, 1.0 / rows as f32, sample);
        }
        self.record(Step::Mean { input, rows, width }, out)
    }

    fn join(&mut self, parts: &[usize], samples: usize) -> usize {
        let mut out = Buffer::with_room(parts.iter().map(|&part| self.values[part].0.len()).sum());
        for sample in 0..samples {
            for &part in parts {
                let width = self.values[part].0.len() / samples;
                out.0.extend_from_slice(&self.values[part].0[sample * width..][..width]);
            }
        }
        self.record(Step::Join { parts: parts.to_vec(), samples }, out)
    }

    fn read(&self, &node: &usize) -> Vec<f32> {
        self.values[node].0.clone()
    }

    fn backward(self, &output: &usize, output_gradient: &[f32], total: &mut [f32]) {
        let mut gradients: Vec<Buffer> = self.steps.iter().map(|_| Buffer::default()).collect();
        if let Some(seed) = self.gradient_of(output, &mut gradients) {
            seed.copy_from_slice(output_gradient);
        }
        for (node, step) in self.steps.iter().enumerate().rev() {
            let mut above = std::mem::take(&mut gradients[node]);
            match step {
                _ if above.0.is_empty() => {}
                Step::Input => {}
                Step::Layer { layer, input, residual } => {
                    if layer.relu {
                        gate(&mut above.0, &self.values[node].0);
                    }
                    if let Some(skipped) = residual.and_then(|residual| self.gradient_of(residual, &mut gradients)) {
                        add_scaled(skipped, 1.0, &above.0);
                    }
                    self.layer_backward(layer, *input, &mut above.0, &mut gradients, total);
                }
                &Step::Mean { input, rows, width } => {
                    let below = self.gradient_of(input, &mut gradients).unwrap_or_default();
                    for (sample, mean) in below.chunks_exact_mut(rows * width).zip(above.0.chunks_exact(width)) {
                        sample.chunks_exact_mut(width).for_each(|row| add_scaled(row, 1.0 / rows as f32, mean));
                    }
                }
                Step::Join { parts, samples } => {
                    let mut column = 0;
                    for &part in parts {
                        let width = self.values[part].0.len() / samples;
                        let below = self.gradient_of(part, &mut gradients).unwrap_or_default();
                        for (row, joined) in
                            below.chunks_exact_mut(width).zip(above.0.chunks_exact(above.0.len() / samples))
                        {
                            add_scaled(row, 1.0, &joined[column..]);
                        }
                        column += width;
                    }
                }
            }
        }
    }
}

/// The output values that the matrix product covers: all but a sliding layer's outermost two rows.
fn inner_rows(layer: &Layer, length: usize) -> std::ops::Range<usize> {
    let margin = if layer.sliding.is_some() { layer.outputs } else { 0 };
    margin..length - margin
}

/// The first and last row of each sample.
fn edge_rows(length: usize, rows: usize, width: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..length)
        .step_by(rows * width)
        .flat_map(move |start| [start, start + (rows - 1) * width].map(|row| row..row + width))
}

#[multiversion(targets("x86_64+avx2"))]
fn finish(out: &mut [f32], biases: &[f32], floor: f32) {
    for_rows(
        out.chunks_exact_mut(biases.len()),
        biases,
        |value, bias| if value + bias > floor { value + bias } else { floor },
    );
}

/// Updates each row against `other`, eight values at a time: rows are too short for the compiler's own unrolling.
#[inline(always)]
fn for_rows<'a>(rows: impl Iterator<Item = &'a mut [f32]>, other: &[f32], update: impl Fn(f32, f32) -> f32) {
    let (wide, narrow) = other.as_chunks::<8>();
    for row in rows {
        let (chunks, rest) = row.as_chunks_mut::<8>();
        for (chunk, with) in chunks.iter_mut().zip(wide) {
            *chunk = std::array::from_fn(|lane| update(chunk[lane], with[lane]));
        }
        rest.iter_mut().zip(narrow).for_each(|(value, &with)| *value = update(*value, with));
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn sum_rows(total: &mut [f32], scale: f32, rows: &[f32]) {
    for row in rows.chunks_exact(total.len()) {
        for_rows(std::iter::once(&mut *total), row, |sum, value| sum + scale * value);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn gate(gradient: &mut [f32], outputs: &[f32]) {
    gradient.iter_mut().zip(outputs).for_each(|(slope, &output)| *slope = if output > 0.0 { *slope } else { 0.0 });
}
