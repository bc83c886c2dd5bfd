//! The network's two uses: the training loss with its gradient, and a sample's posterior.

use super::resnet::{CONDITION, FRACTION_OUTPUTS};
use super::spline::{PARAMETERS, logistic, softplus};
use super::{CpuGraph, Features, Graph, Network, Scale, Spline};

/// A sample with its truth.
#[derive(Clone, Debug)]
pub struct Example {
    /// What the network sees.
    pub features: Features,
    /// The tumour fraction; 0 for a blank.
    pub fraction: f32,
    /// The tumour's ploidy, which a blank's loss ignores.
    pub ploidy: f32,
}

/// The network's answer for one sample.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// The log odds that the fraction is above 0.
    pub log_odds: f64,
    /// The fraction's distribution, given that it is above 0.
    pub fraction: Spline,
    /// The ploidy's distribution at the middle of each of several equally likely slices of the fraction.
    pub ploidy: Vec<Spline>,
}

fn fraction_spline(raw: &[f32], features: &Features) -> Spline {
    // A typical tumour's fraction is about five times the profile's level.
    Spline::new(raw, Scale::Logit, f64::from(features.log_level) + 1.6)
}

fn ploidy_spline(raw: &[f32]) -> Spline {
    Spline::new(raw, Scale::Log, 2.4f64.ln())
}

/// The ploidy head's inputs: the fraction, and the log of its ratio to the profile's level, which indicates the step.
fn condition(fraction: f64, features: &Features) -> [f32; CONDITION] {
    let fraction = fraction.max(1e-3) as f32;
    [4.0 * fraction - 1.0, 3.0 * (fraction.ln() - features.log_level - 1.4).clamp(-2.0, 2.0)]
}

impl Network {
    /// The batch's summed negative log likelihood. Its gradient is added to `gradient`, if given.
    pub fn loss<G: Graph>(&self, mut graph: G, batch: &[Example], gradient: Option<&mut [f32]>) -> f64 {
        let features: Vec<&Features> = batch.iter().map(|example| &example.features).collect();
        let (summary, fraction) = self.encode(&mut graph, &features);
        let conditions: Vec<_> =
            batch.iter().map(|example| condition(example.fraction.into(), &example.features)).collect();
        let ploidy = self.condition(&mut graph, summary, &conditions);
        let output = graph.join(&[fraction, ploidy], batch.len());

        let outputs = graph.read(&output);
        let mut slopes = vec![0.0; outputs.len()];
        const ROW: usize = FRACTION_OUTPUTS + PARAMETERS;
        let rows = outputs.as_chunks::<ROW>().0.iter().zip(slopes.as_chunks_mut::<ROW>().0);
        let mut loss = 0.0;
        for (example, (raw, slopes)) in batch.iter().zip(rows) {
            let (log_odds, present) = (f64::from(raw[PARAMETERS]), example.fraction > 0.0);
            loss += softplus(if present { -log_odds } else { log_odds });
            slopes[PARAMETERS] = (logistic(log_odds) - f64::from(present)) as f32;
            // A flow cannot put mass on 0, so it is trained on the positives alone.
            if present {
                loss +=
                    fraction_spline(raw, &example.features).loss(example.fraction.into(), &mut slopes[..PARAMETERS]);
                loss += ploidy_spline(&raw[FRACTION_OUTPUTS..])
                    .loss(example.ploidy.into(), &mut slopes[FRACTION_OUTPUTS..]);
            }
        }
        if let Some(gradient) = gradient {
            graph.backward(&output, &slopes, gradient);
        }
        loss
    }

    /// The posterior for one sample, with the ploidy at `slices` fractions.
    pub fn predict(&self, features: &Features, slices: usize) -> Prediction {
        let mut graph = CpuGraph::new(&self.parameters);
        let (summary, head) = self.encode(&mut graph, &[features]);
        let (summary, head) = (graph.read(&summary), graph.read(&head));
        let fraction = fraction_spline(&head, features);
        let middles = (0..slices).map(|slice| fraction.quantile((slice as f64 + 0.5) / slices as f64));
        let conditions: Vec<_> = middles.map(|fraction| condition(fraction, features)).collect();
        let repeated = graph.input(std::iter::repeat_n(&summary[..], slices));
        let ploidy = self.condition(&mut graph, repeated, &conditions);
        let ploidy = graph.read(&ploidy).as_chunks::<PARAMETERS>().0.iter().map(|raw| ploidy_spline(raw)).collect();
        Prediction { log_odds: head[PARAMETERS].into(), fraction, ploidy }
    }
}

impl Prediction {
    /// The probability that the fraction is above 0.
    pub fn tumor_probability(&self) -> f64 {
        logistic(self.log_odds)
    }
}
