use super::features::{BINS, CHANNELS, WINDOWS, summary_count};
use super::spline::PARAMETERS;
use super::*;
use crate::random::{Rng, normal, stream};
use crate::train::{Optimizer, Schedule};

fn normals(count: usize, sd: f32, rng: &mut Rng) -> Vec<f32> {
    (0..count).map(|_| sd * normal(rng)).collect()
}

fn small() -> Architecture {
    Architecture { channels: [3, 8, 10], blocks: [0, 1, 1], width: 16, dense_blocks: 1, ..Architecture::default() }
}

#[test]
fn the_flow_inverts_and_its_density_integrates_to_one() {
    let rng = &mut stream(1, 0);
    for scale in [Scale::Logit, Scale::Log] {
        let spline = Spline::new(&normals(PARAMETERS, 0.7, rng), scale, 0.3);
        for share in [1e-4, 0.025, 0.3, 0.5, 0.975, 0.9999] {
            assert!((spline.cdf(spline.quantile(share)) - share).abs() < 1e-9, "{scale:?} at {share}");
        }
        // The loss is the density on the line, so integrate there.
        let value = |x: f64| if scale == Scale::Log { x.exp() } else { spline::logistic(x) };
        let mass = |step: i32| {
            1e-4 * (-spline.loss(value(0.3 + 1e-4 * (f64::from(step) + 0.5)), &mut [0.0; PARAMETERS])).exp()
        };
        let (below, above): (f64, f64) = ((-150_000..0).map(mass).sum(), (0..150_000).map(mass).sum());
        assert!((below + above - 1.0).abs() < 1e-3, "{scale:?}: {}", below + above);
        assert!((below - spline.cdf(value(0.3))).abs() < 1e-3);
    }
}

#[test]
fn the_splines_gradient_matches_finite_differences() {
    let rng = &mut stream(2, 0);
    for value in [0.2, 0.45, 0.6, 0.9] {
        let (raw, mut gradient) = (normals(PARAMETERS, 0.5, rng), [0.0; PARAMETERS]);
        Spline::new(&raw, Scale::Logit, 0.0).loss(value, &mut gradient);
        for (index, &slope) in gradient.iter().enumerate() {
            let loss = |shift: f32| {
                let mut moved = raw.clone();
                moved[index] += shift;
                Spline::new(&moved, Scale::Logit, 0.0).loss(value, &mut [0.0; PARAMETERS])
            };
            let numerical = (loss(5e-4) - loss(-5e-4)) / 1e-3;
            assert!(
                (numerical - f64::from(slope)).abs() < 2e-3 * (1.0 + numerical.abs()),
                "{index}: {numerical} and {slope}"
            );
        }
    }
}

#[test]
fn every_layers_gradient_matches_finite_differences() {
    let rng = &mut stream(3, 0);
    let mut network = Network::untrained(small(), rng);
    network.parameters.to_mut().iter_mut().for_each(|parameter| *parameter += 0.03 * normal(rng));
    let mut example = |fraction| {
        let [bins, windows, summaries] =
            [BINS * CHANNELS, WINDOWS, summary_count(&Architecture::default())].map(|count| normals(count, 1.0, rng));
        Example { features: Features { bins, windows, summaries, log_level: -3.0 }, fraction, ploidy: 2.6 }
    };
    let batch = [example(0.15), example(0.0), example(0.3)];
    let mut gradient = vec![0.0; network.parameter_count()];
    network.loss(CpuGraph::new(&network.parameters), &batch, Some(&mut gradient));

    // Along the gradient itself, the loss must change at the rate of the gradient's norm.
    for part in network.layers().iter().flat_map(|layer| [layer.weights(), layer.biases()]) {
        let norm = crate::numeric::dot(&gradient[part.clone()], &gradient[part.clone()]).sqrt();
        let step = (2e-4 / norm).min(2e-3);
        let loss = |shift: f32| {
            let mut moved = network.parameters.to_vec();
            crate::numeric::add_scaled(&mut moved[part.clone()], shift / norm, &gradient[part.clone()]);
            network.loss(CpuGraph::new(&moved), &batch, None)
        };
        let numerical = ((loss(step) - loss(-step)) / f64::from(2.0 * step)) as f32;
        assert!((numerical / norm - 1.0).abs() < 0.04, "{part:?}: {numerical} and {norm}");
    }
}

/// With logit f ~ N(-1, 1) seen through unit noise as x, the posterior is N((x - 1) / 2, 1 / 2).
#[test]
fn training_recovers_a_posterior_known_in_closed_form() {
    let seeing = |x: f32| {
        let mut summaries = vec![0.0; summary_count(&Architecture::default())];
        summaries[..40].fill(x + 1.0);
        Features { bins: vec![0.0; BINS * CHANNELS], windows: vec![0.0; WINDOWS], summaries, log_level: -2.6 }
    };
    let example = |index| {
        let rng = &mut stream(4, index);
        let logit = normal(rng) - 1.0;
        Example {
            features: seeing(logit + normal(rng)),
            fraction: spline::logistic(logit.into()) as f32,
            ploidy: (1.0 + 0.1 * normal(rng)).exp(),
        }
    };
    let architecture = Architecture { channels: [2; 3], blocks: [0; 3], ..small() };
    let mut network = Network::untrained(architecture, &mut stream(5, 0));
    let mut optimizer = Optimizer::new(&Schedule { examples: 40_000, batch: 128, ..Schedule::default() }, &network);
    for _ in 0..optimizer.total_steps() {
        optimizer.step(&mut network, example);
    }
    for x in [-2.5, -1.0, 0.5] {
        let posterior = crate::estimate::Posterior::of(&network, &seeing(x));
        for (share, z) in [(0.025, -1.96), (0.5, 0.0), (0.975, 1.96)] {
            let exact = f64::from(x - 1.0) / 2.0 + z * 0.5f64.sqrt();
            let learned = Scale::Logit.to_line(posterior.fraction_quantile(share));
            assert!(
                (learned - exact).abs() < 0.12 + 0.06 * f64::abs(z),
                "x {x}, quantile {share}: {learned} for {exact}"
            );
            assert!((posterior.ploidy_quantile(share).ln() - 1.0 - 0.1 * z).abs() < 0.03);
        }
    }
}
