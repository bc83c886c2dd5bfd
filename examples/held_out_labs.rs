//! Scores models on real controls that their templates leave out, with tumours that training held out.
//!
//!     cargo run --release --example held_out_labs -- RECIPE CONTROLS_FOLDER MODEL...
//!
//! It uses training data alone, so it is the set to choose designs on. `known` corrects each control
//! with templates from the other half of the donors, and a batch's name with templates from the other labs.
//! `raw, 5 Mb` is the same after a simulated MAPQ filter, in coarse bins.

use std::error::Error;
use std::path::{Path, PathBuf};

use ctfrac::archive::Stored;
use ctfrac::estimate::{Call, Estimate, Estimator};
use ctfrac::genome::Grid;
use ctfrac::input::{self, Coverage, ReadOptions, Sample, Unit};
use ctfrac::internal::{Losses, Projection, Templates, median, mix};
use ctfrac::network::Model;
use ctfrac::noise::{Batch, NoiseModel};
use ctfrac::random::{Rng, stream};
use ctfrac::train::Recipe;
use ctfrac::tumor::Library;

const FRACTIONS: [f32; 14] = [0.0, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.35, 0.55, 0.8];

const REPEATS: usize = 4;

/// Controls, and the templates that leave them out.
struct Fold<'a> {
    /// `known`, or the batch whose lab is left out.
    kind: &'a str,
    controls: Vec<&'a Sample>,
    templates: Templates,
}

struct Outcome {
    fraction: f64,
    ploidy: f64,
    estimate: Estimate,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [recipe, folder, models @ ..] = &args[..] else { return Err("usage: RECIPE CONTROLS_FOLDER MODEL...".into()) };
    let tumors = Recipe::load(recipe)?.world()?.tumors.test;
    let noise = NoiseModel::fit_folders(std::slice::from_ref(folder), &ReadOptions::default())?;
    let controls =
        noise.batches.iter().map(|batch| read_folder(&folder.join(&batch.name))).collect::<Result<Vec<_>, _>>()?;

    let mut folds = Vec::new();
    for half in 0..2 {
        let other_half = |samples: &[Sample]| samples.iter().skip(1 - half).step_by(2).cloned().collect::<Vec<_>>();
        let batches =
            noise.batches.iter().zip(&controls).map(|(batch, samples)| Batch::fit(&batch.name, &other_half(samples)));
        let templates = NoiseModel { batches: batches.collect::<Result<_, _>>()? }.templates(None);
        let controls = controls.iter().flat_map(|samples| samples.iter().skip(half).step_by(2)).collect();
        folds.push(Fold { kind: "known", controls, templates });
    }
    for (batch, samples) in noise.batches.iter().zip(&controls) {
        folds.push(Fold {
            kind: &batch.name,
            controls: samples.iter().collect(),
            templates: noise.templates(Some(batch.lab())),
        });
    }

    println!(
        "| Model | Lab | Error, 0.5-15% | Error, 20-80% | Ploidy error | Coverage | Width, 0.5-15% | AUC, 0.5-3% | False calls | Top of a blank | Unreliable | Other causes named |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|---|");
    for path in models {
        let mut model = Model::load(path)?;
        let fits_background = !std::mem::take(&mut model.templates).0.is_empty();
        let left_out = noise.batches.iter().flat_map(|batch| [false, true].map(|raw| (&*batch.name, raw)));
        for (kind, raw) in [("known", false), ("known", true)].into_iter().chain(left_out) {
            let name = format!("{kind}{}", if raw { ", raw, 5 Mb" } else { "" });
            let run = |fold: &Fold| {
                let templates = if fits_background { &fold.templates } else { &Templates::default() };
                spike_all(&Estimator::with_templates(&model, templates), &fold.controls, &tumors, raw)
            };
            let outcomes: Vec<Outcome> = folds.iter().filter(|fold| fold.kind == kind).flat_map(run).collect();
            println!("| {} | {name} | {} |", path.file_stem().unwrap_or_default().display(), figures(&outcomes));
        }
    }
    Ok(())
}

fn read_folder(folder: &Path) -> Result<Vec<Sample>, Box<dyn Error>> {
    let sources = input::gather(&[folder.to_owned()], None)?;
    Ok(sources.iter().map(|source| source.read(&ReadOptions::default())).collect::<Result<_, _>>()?)
}

fn spike_all(estimator: &Estimator, controls: &[&Sample], tumors: &Library, raw: bool) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for &control in controls {
        let rng = &mut stream(1, u64::from_str_radix(&control.coverage.fingerprint(), 16).unwrap_or_default());
        for fraction in FRACTIONS.repeat(REPEATS) {
            let (tumor, mut sample) = (tumors.draw(rng), control.clone());
            if raw {
                sample.coverage = raw_and_coarse(&sample.coverage, rng);
            }
            let signal = mix(&tumor, fraction, sample.coverage.grid);
            sample.coverage.values.iter_mut().zip(signal).for_each(|(count, signal)| *count *= signal);
            outcomes.push(Outcome {
                fraction: fraction.into(),
                ploidy: tumor.ploidy.into(),
                estimate: estimator.estimate(&sample),
            });
        }
    }
    outcomes
}

fn raw_and_coarse(coverage: &Coverage, rng: &mut Rng) -> Coverage {
    let (from, build) = (coverage.grid, coverage.grid.build());
    let (finest, to) = (Grid::finest(build), Grid::new(build, Grid::COARSEST_BIN).expect("a grid"));
    let mut losses = vec![0.0; finest.autosomal_bins()];
    Losses::new(build).add_mapping(&mut losses, rng);
    let counts = Projection { from, to: finest }.apply(&coverage.values);
    let typical = median(counts.iter().copied());
    // The sources masked some bins, which a raw count would include.
    let left = counts.iter().zip(losses).map(|(&count, loss)| if count > 0.0 { count } else { typical } * loss.exp2());
    let means = Projection { from: finest, to }.apply(&left.collect::<Vec<_>>());
    Coverage { grid: to, unit: Unit::Depth, values: means }
}

fn figures(outcomes: &[Outcome]) -> String {
    let within = |low: f64, high: f64| outcomes.iter().filter(move |one| (low..high).contains(&one.fraction));
    let mean = |low, high, value: &dyn Fn(&Outcome) -> f64| {
        within(low, high).map(value).sum::<f64>() / within(low, high).count() as f64
    };
    let percent = |is_so: bool| 100.0 * f64::from(is_so);
    let error = |one: &Outcome| 100.0 * (one.estimate.tumor_fraction.median - one.fraction).abs();
    let beats_blanks = |one: &Outcome| {
        let value = one.estimate.tumor_fraction.median;
        mean(0.0, 0.001, &|blank| 0.5 + f64::from(value.total_cmp(&blank.estimate.tumor_fraction.median) as i8) / 2.0)
    };
    format!(
        "{:.2} | {:.1} | {:.2} | {:.3} | {:.1} | {:.3} | {:.1}% | {:.1} | {:.1}% | {:.1}%",
        mean(0.001, 0.16, &error),
        mean(0.16, 1.0, &error),
        mean(0.16, 1.0, &|one| (one.estimate.ploidy.median - one.ploidy).abs()),
        mean(0.001, 1.0, &|one| one.estimate.tumor_fraction.contains(one.fraction).into()),
        mean(0.001, 0.16, &|one| 100.0 * (one.estimate.tumor_fraction.high - one.estimate.tumor_fraction.low)),
        mean(0.001, 0.035, &beats_blanks),
        mean(0.0, 0.001, &|one| percent(one.estimate.call == Call::Detected)),
        100.0 * median(within(0.0, 0.001).map(|one| one.estimate.tumor_fraction.high as f32)),
        mean(0.0, 1.0, &|one| percent(one.estimate.call == Call::Unreliable)),
        mean(0.001, 1.0, &|one| percent(one.estimate.profile.other_causes().next().is_some())),
    )
}
