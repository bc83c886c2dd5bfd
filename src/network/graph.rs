//! The few operations that the network is written in, so that one definition runs on any device.

use std::ops::Range;

/// A fused convolution, bias, residual and ReLU over channels-last values.
///
/// It maps each row of its input to a row of its output. A dense layer has one row per sample. A convolution whose
/// stride equals its kernel size is the same operation, on rows that each hold that many positions.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// Where its parameters start: `fan_in` rows of `outputs` weights, then the biases.
    pub offset: usize,
    /// The values in one row of the input.
    pub inputs: usize,
    /// The values in one row of the output.
    pub outputs: usize,
    /// For a convolution with a kernel of 3 and a stride of 1, the rows per sample. A sample's first and last rows lack
    /// a neighbour, so they get only their residual.
    pub sliding: Option<usize>,
    /// Whether negative outputs become 0.
    pub relu: bool,
}

impl Layer {
    /// The inputs to one output.
    pub fn fan_in(&self) -> usize {
        if self.sliding.is_some() { 3 * self.inputs } else { self.inputs }
    }

    /// Its weights among the network's parameters.
    pub fn weights(&self) -> Range<usize> {
        self.offset..self.offset + self.fan_in() * self.outputs
    }

    /// Its biases among the network's parameters.
    pub fn biases(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }
}

/// One pass over a batch, recorded so that it can be differentiated. Values are flat, sample by sample.
pub trait Graph {
    /// A handle to computed values.
    type Node: Clone;

    /// The most samples that should go through the convolutions together.
    const CONVOLVED_TOGETHER: usize = usize::MAX;

    /// A node of input data, from each sample's values in turn.
    fn input<'a>(&mut self, samples: impl Iterator<Item = &'a [f32]>) -> Self::Node;

    /// Applies `layer`, adding `residual` before the ReLU.
    fn layer(&mut self, layer: &Layer, input: &Self::Node, residual: Option<&Self::Node>) -> Self::Node;

    /// Each sample's mean over its `rows` rows of `width` values.
    fn mean(&mut self, input: &Self::Node, rows: usize, width: usize) -> Self::Node;

    /// Each of `samples` samples' values from all `parts`, side by side.
    fn join(&mut self, parts: &[Self::Node], samples: usize) -> Self::Node;

    /// A node's values.
    fn read(&self, node: &Self::Node) -> Vec<f32>;

    /// Adds the loss's gradient with respect to the parameters to `gradient`, given that with respect to `output`.
    fn backward(self, output: &Self::Node, output_gradient: &[f32], gradient: &mut [f32]);
}
