//! The network: a 1-D ResNet with no normalisation, dense layers to a summary, and the flow's heads.

use std::borrow::Cow;

use super::features::{BINS, CHANNELS, WINDOWS, summary_count};
use super::spline::PARAMETERS;
use super::{Architecture, Features, Graph, Layer};
use crate::random::{Rng, normal};

/// The length of the summary that conditions the flow.
pub(super) const SUMMARY: usize = 128;
/// The fraction head's outputs: the spline's parameters, then the log odds of any tumour.
pub(super) const FRACTION_OUTPUTS: usize = PARAMETERS + 1;
/// The number of inputs that give the ploidy head the fraction.
pub(super) const CONDITION: usize = 2;
/// With these strides, one position covers 4, 16 and 48 Mb in the three stages.
const STRIDES: [usize; 3] = [8, 4, 3];

/// The layers, and their parameters in one vector.
#[derive(Clone, Debug)]
pub struct Network {
    /// Its size and inputs.
    pub architecture: Architecture,
    /// Every weight and bias.
    pub parameters: Cow<'static, [f32]>,
    stages: Vec<Stage>,
    position: Layer,
    dense: Stage,
    summary: Layer,
    fraction: Layer,
    ploidy: [Layer; 3],
}

/// A layer that changes the width, then residual blocks of two layers.
#[derive(Clone, Debug)]
struct Stage {
    entry: Layer,
    blocks: Vec<[Layer; 2]>,
    rows: usize,
}

impl Network {
    /// The layers of `architecture`, with no parameters yet.
    pub(super) fn layout(architecture: Architecture) -> Network {
        let mut offset = 0;
        let mut layer = |inputs, outputs, sliding, relu| {
            let layer = Layer { offset, inputs, outputs, sliding, relu };
            offset = layer.biases().end;
            layer
        };
        let mut stage = |inputs, width, blocks, rows| {
            let sliding = (rows > 1).then_some(rows);
            let entry = layer(inputs, width, None, true);
            Stage {
                entry,
                blocks: (0..blocks).map(|_| [true, false].map(|relu| layer(width, width, sliding, relu))).collect(),
                rows,
            }
        };
        let (mut rows, mut channels, mut stages) = (BINS, CHANNELS, Vec::new());
        for ((stride, width), blocks) in STRIDES.into_iter().zip(architecture.channels).zip(architecture.blocks) {
            rows /= stride;
            stages.push(stage(stride * channels, width, blocks, rows));
            channels = width;
        }
        let (width, places) = (architecture.width, architecture.width / 2);
        let dense = stage(channels + places + summary_count(&architecture), width, architecture.dense_blocks, 1);
        Network {
            position: layer(WINDOWS, places, None, true),
            summary: layer(width, SUMMARY, None, true),
            fraction: layer(SUMMARY, FRACTION_OUTPUTS, None, false),
            ploidy: [
                layer(SUMMARY + CONDITION, 96, None, true),
                layer(96, 96, None, true),
                layer(96, PARAMETERS, None, false),
            ],
            parameters: Cow::default(),
            architecture,
            stages,
            dense,
        }
    }

    /// A network before training. Layers without a ReLU start at 0, so every residual block starts
    /// as the identity: that is what lets it train with no normalisation.
    pub fn untrained(architecture: Architecture, rng: &mut Rng) -> Network {
        let mut network = Network::layout(architecture);
        network.parameters = vec![0.0; network.parameter_count()].into();
        for layer in network.layers().into_iter().filter(|layer| layer.relu) {
            let sd = (1.5 / layer.fan_in() as f32).sqrt();
            network.parameters.to_mut()[layer.weights()].fill_with(|| sd * normal(rng));
        }
        network
    }

    /// The same network with extra inputs for off-target reads. Their weights start at 0, so its outputs are unchanged.
    pub(crate) fn for_capture(self) -> Network {
        let mut wider = Network::layout(Architecture { capture: true, ..self.architecture.clone() });
        // The new inputs come last in the first dense layer, so their weights go at the end of that layer's weights.
        let (before, after) = self.parameters.split_at(self.dense.entry.weights().end);
        wider.parameters =
            [before, &vec![0.0; wider.parameter_count() - self.parameter_count()], after].concat().into();
        wider
    }

    /// The number of weights and biases.
    pub fn parameter_count(&self) -> usize {
        self.ploidy[2].biases().end
    }

    /// Every layer, in the order of the parameters.
    pub fn layers(&self) -> Vec<Layer> {
        let staged = self
            .stages
            .iter()
            .chain([&self.dense])
            .flat_map(|stage| [&stage.entry].into_iter().chain(stage.blocks.as_flattened()));
        staged.chain([&self.position, &self.summary, &self.fraction]).chain(&self.ploidy).copied().collect()
    }

    /// The layers that give the flow's parameters.
    pub fn output_layers(&self) -> [Layer; 2] {
        [self.fraction, self.ploidy[2]]
    }

    /// Each sample's summary and the fraction head's outputs.
    pub(super) fn encode<G: Graph>(&self, graph: &mut G, batch: &[&Features]) -> (G::Node, G::Node) {
        let last = &self.stages[self.stages.len() - 1];
        let convolve = |group: &[&Features]| {
            let bins = graph.input(group.iter().map(|features| &features.bins[..]));
            let values = self.stages.iter().fold(bins, |values, stage| stage.apply(graph, &values));
            graph.mean(&values, last.rows, last.entry.outputs)
        };
        let groups: Vec<_> = batch.chunks(G::CONVOLVED_TOGETHER).map(convolve).collect();
        let shape = graph.join(&groups, 1);
        let windows = graph.input(batch.iter().map(|features| &features.windows[..]));
        let places = graph.layer(&self.position, &windows, None);
        let summaries = graph.input(batch.iter().map(|features| &features.summaries[..]));
        let joined = graph.join(&[shape, places, summaries], batch.len());
        let mixed = self.dense.apply(graph, &joined);
        let summary = graph.layer(&self.summary, &mixed, None);
        let fraction = graph.layer(&self.fraction, &summary, None);
        (summary, fraction)
    }

    /// The ploidy spline's parameters for each summary, given the fraction in `conditions`.
    pub(super) fn condition<G: Graph>(
        &self,
        graph: &mut G,
        summary: G::Node,
        conditions: &[[f32; CONDITION]],
    ) -> G::Node {
        let given = graph.input(std::iter::once(conditions.as_flattened()));
        let joined = graph.join(&[summary, given], conditions.len());
        self.ploidy.iter().fold(joined, |values, layer| graph.layer(layer, &values, None))
    }
}

impl Stage {
    fn apply<G: Graph>(&self, graph: &mut G, input: &G::Node) -> G::Node {
        let entered = graph.layer(&self.entry, input, None);
        self.blocks.iter().fold(entered, |values, [first, second]| {
            let hidden = graph.layer(first, &values, None);
            graph.layer(second, &hidden, Some(&values))
        })
    }
}
