//! The graph on the CPU: each layer is a matrix product forwards and two backwards.

use std::cell::RefCell;
use std::collections::HashMap;

use multiversion::multiversion;

use super::{Graph, Layer};
use crate::numeric::{Matrix, add_scaled, multiply};

thread_local! {
    /// Buffers of earlier passes. Fresh ones would cost a page fault for every 4 kB.
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// A vector that goes back to [`SPARE`].
#[derive(Default)]
struct Buffer(Vec<f32>);

impl Buffer {
    /// A buffer that is not cleared, so it holds whatever an earlier pass left.
    fn stale(length: usize) -> Buffer {
        let reused = SPARE.with_borrow_mut(|spare| {
            let fitting = spare.iter().rposition(|old| (length..=2 * length).contains(&old.capacity()));
            fitting.map(|index| spare.remove(index))
        });
        let mut values = reused.unwrap_or_else(|| Vec::with_capacity(length));
        values.resize(length, 0.0);
        Buffer(values)
    }

    fn zeros(length: usize) -> Buffer {
        let mut buffer = Buffer::stale(length);
        buffer.0.fill(0.0);
        buffer
    }

    fn concatenated(parts: &[&[f32]]) -> Buffer {
        let mut buffer = Buffer::stale(parts.iter().map(|part| part.len()).sum());
        buffer.0.clear();
        parts.iter().for_each(|part| buffer.0.extend_from_slice(part));
        buffer
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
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

    /// Adds the gradient of the layer's parameters to `total`, from that of its output.
    fn add_parameter_gradient(&self, layer: &Layer, input: usize, above: &[f32], total: &mut [f32]) {
        let (source, rows) = (&self.values[input].0, block_rows(layer));
        for (source, above) in source.chunks(rows * layer.inputs).zip(above.chunks(rows * layer.outputs)) {
            let inner = &above[margin(layer)..above.len() - margin(layer)];
            sum_rows(&mut total[layer.biases()], 1.0, inner);
            let windows = Matrix::windows(source, layer.fan_in(), layer.inputs);
            multiply(&mut total[layer.weights()], 1.0, 1.0, windows.transposed(), Matrix::new(inner, layer.outputs));
        }
    }
}

/// Adds the gradient of the layer's input to `below`, or sets it if `below` is empty. That gradient is the convolution
/// of the output's gradient, `above`, with the `reversed` kernel.
fn add_input_gradient(layer: &Layer, reversed: &[f32], above: &[f32], below: &mut Buffer) {
    let (keep, margin) = (f32::from(!below.0.is_empty()), margin(layer));
    if below.0.is_empty() {
        *below = Buffer::stale(above.len() / layer.outputs * layer.inputs);
    }
    let (kernel, rows) = (Matrix::new(reversed, layer.inputs), block_rows(layer));
    for (below, above) in below.0.chunks_mut(rows * layer.inputs).zip(above.chunks(rows * layer.outputs)) {
        let zeros = vec![0.0; 2 * margin];
        let padded =
            (margin > 0).then(|| Buffer::concatenated(&[&zeros, &above[margin..above.len() - margin], &zeros]));
        let above = padded.as_ref().map_or(above, |padded| &padded.0);
        multiply(below, keep, 1.0, Matrix::windows(above, layer.outputs + 2 * margin, layer.outputs), kernel);
    }
}

impl Graph for CpuGraph<'_> {
    type Node = usize;

    /// One at a time, so that a sample's values stay in cache from layer to layer, forwards and backwards.
    const CONVOLVED_TOGETHER: usize = 1;

    fn input<'a>(&mut self, samples: impl Iterator<Item = &'a [f32]>) -> usize {
        self.record(Step::Input, Buffer::concatenated(&samples.collect::<Vec<_>>()))
    }

    fn layer(&mut self, layer: &Layer, &input: &usize, residual: Option<&usize>) -> usize {
        let (source, margin, rows) = (&self.values[input].0, margin(layer), block_rows(layer));
        let mut out = Buffer::stale(source.len() / layer.inputs * layer.outputs);
        let weights = Matrix::new(&self.parameters[layer.weights()], layer.outputs);
        let biases = &self.parameters[layer.biases()];
        let mut skipped = residual.into_iter().flat_map(|&node| self.values[node].0.chunks(rows * layer.outputs));
        for (out, source) in out.0.chunks_mut(rows * layer.outputs).zip(source.chunks(rows * layer.inputs)) {
            let inner = margin..out.len() - margin;
            multiply(&mut out[inner.clone()], 0.0, 1.0, Matrix::windows(source, layer.fan_in(), layer.inputs), weights);
            // A sliding layer's first and last rows get only their residual, so cancel the bias that `finish` adds.
            for edge in [0..inner.start, inner.end..out.len()] {
                out[edge].iter_mut().zip(biases).for_each(|(value, bias)| *value = -bias);
            }
            if let Some(skipped) = skipped.next() {
                add_scaled(out, 1.0, skipped);
            }
            finish(out, biases, if layer.relu { 0.0 } else { f32::NEG_INFINITY });
        }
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
        let cell = |sample: usize, &part: &usize| {
            let width = self.values[part].0.len() / samples;
            &self.values[part].0[sample * width..][..width]
        };
        let cells: Vec<_> = (0..samples).flat_map(|sample| parts.iter().map(move |part| cell(sample, part))).collect();
        let out = Buffer::concatenated(&cells);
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
        let mut kernels = HashMap::new();
        for (node, step) in self.steps.iter().enumerate().rev() {
            let mut above = std::mem::take(&mut gradients[node]);
            match step {
                _ if above.0.is_empty() => {}
                Step::Input => {}
                Step::Layer { layer, input, residual } => {
                    if layer.relu {
                        gate(&mut above.0, &self.values[node].0);
                    }
                    self.add_parameter_gradient(layer, *input, &above.0, total);
                    if !matches!(self.steps[*input], Step::Input) {
                        let kernel = kernels.entry(layer.offset).or_insert_with(|| reversed(layer, self.parameters));
                        add_input_gradient(layer, &kernel.0, &above.0, &mut gradients[*input]);
                    }
                    match residual.map(|residual| &mut gradients[residual]) {
                        Some(skipped) if skipped.0.is_empty() => *skipped = above,
                        Some(skipped) => add_scaled(&mut skipped.0, 1.0, &above.0),
                        None => {}
                    }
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

/// The rows in one matrix product. A sliding layer takes a sample at a time, so that no window spans two.
fn block_rows(layer: &Layer) -> usize {
    layer.sliding.unwrap_or(256)
}

/// The output values at each end of a block that the matrix product does not cover.
fn margin(layer: &Layer) -> usize {
    if layer.sliding.is_some() { layer.outputs } else { 0 }
}

/// The kernel reversed and transposed.
fn reversed(layer: &Layer, parameters: &[f32]) -> Buffer {
    let (size, weights) = (layer.inputs * layer.outputs, &parameters[layer.weights()]);
    let mut out = Buffer::stale(weights.len());
    for (out, tap) in out.0.chunks_exact_mut(size).zip(weights.chunks_exact(size).rev()) {
        Matrix::new(tap, layer.outputs).transpose_into(out);
    }
    out
}

/// Adds the biases to each row, and raises values below `floor` to it.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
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

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn sum_rows(total: &mut [f32], scale: f32, rows: &[f32]) {
    for row in rows.chunks_exact(total.len()) {
        for_rows(std::iter::once(&mut *total), row, |sum, value| sum + scale * value);
    }
}

/// The ReLU's backward pass: zeroes the gradient wherever the output is not positive.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn gate(gradient: &mut [f32], outputs: &[f32]) {
    gradient.iter_mut().zip(outputs).for_each(|(slope, &output)| *slope = if output > 0.0 { *slope } else { 0.0 });
}
