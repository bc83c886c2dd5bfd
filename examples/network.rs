//! The shipped network's side of `benches/peers/torch_peer.py`. Each task prints JSON.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use clap::Parser;
use ctfrac::estimate::Posterior;
use ctfrac::internal::{CpuGraph, Example, Network, Optimizer};
use ctfrac::network::Model;
use ctfrac::random::stream;
use ctfrac::train::{Recipe, Schedule};
use serde_json::{Value, json};

const EXAMPLES: u64 = 32;
const SHARES: [f64; 5] = [0.025, 0.25, 0.5, 0.75, 0.975];

#[derive(Parser)]
enum Task {
    /// Simulated examples, with the network's answers, loss and gradient for them.
    Dump,
    /// Samples a second on one thread, from features to both medians and intervals.
    Posterior,
    /// Training examples a second on every core, their simulation and correction included.
    Train {
        batch: usize,
        /// Reuse a few ready-made examples instead.
        #[arg(long)]
        ready: bool,
    },
}

fn main() -> Result<(), Box<dyn Error>> {
    let (task, mut network) = (Task::parse(), Model::shipped().network.clone());
    let (mut recipe, architecture) = (Recipe::default(), network.architecture.clone());
    // The size of the library does not change the cost of a draw.
    recipe.tumors.histories = 100;
    let world = recipe.world()?;
    let example = |index| world.example(&world.tumors.train, &architecture, &mut stream(1, index));
    let examples: Vec<Example> = (0..EXAMPLES).map(example).collect();
    let answer = match task {
        Task::Dump => dump(&network, &examples),
        Task::Posterior => json!(rate(examples.len(), || {
            for posterior in examples.iter().map(|example| Posterior::of(&network, &example.features)) {
                black_box((posterior.fraction(), posterior.ploidy()));
            }
        })),
        Task::Train { batch, ready } => {
            let schedule = Schedule { batch, examples: 1 << 40, ..Schedule::default() };
            let mut optimizer = Optimizer::new(&schedule, &network);
            let next = |index: u64| if ready { examples[(index % EXAMPLES) as usize].clone() } else { example(index) };
            json!(rate(batch, || {
                optimizer.step(&mut network, next);
            }))
        }
    };
    println!("{answer}");
    Ok(())
}

/// The items a second of `work`, which does `items` at a call, after a second that fills the caches.
fn rate(items: usize, mut work: impl FnMut()) -> f64 {
    let mut run_for = |seconds| {
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < Duration::from_secs(seconds) {
            work();
            calls += 1;
        }
        (calls * items) as f64 / start.elapsed().as_secs_f64()
    };
    run_for(1);
    run_for(2)
}

fn dump(network: &Network, examples: &[Example]) -> Value {
    let mut gradient = vec![0.0; network.parameter_count()];
    let loss = network.loss(CpuGraph::new(&network.parameters), examples, Some(&mut gradient));
    let describe = |Example { features, fraction, ploidy }: &Example| {
        let answer = network.predict(features, 1);
        json!({
            "features": features,
            "fraction": fraction,
            "ploidy": ploidy,
            "log_odds": answer.log_odds,
            "fraction_quantiles": SHARES.map(|share| answer.fraction.quantile(share)),
            "ploidy_quantiles": SHARES.map(|share| answer.ploidy[0].quantile(share)),
        })
    };
    json!({
        "layers": network.layers().iter().map(|layer| [layer.inputs, layer.outputs]).collect::<Vec<_>>(),
        "examples": examples.iter().map(describe).collect::<Vec<_>>(),
        "shares": SHARES,
        "loss": loss,
        "gradient": gradient,
    })
}
