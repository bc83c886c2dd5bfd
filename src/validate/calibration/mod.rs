//! Whether the posteriors are calibrated, on simulated tumours that training held out.

mod figures;
mod page;

use rand::RngExt;
use rayon::prelude::*;

pub use figures::{Calibration, Group, Placements, Quantity};

use super::{Case, STREAMS, Truth, ValidateError, Validation, check_count, portable_recipe};
use crate::estimate::Estimator;
use crate::network::Model;
use crate::panel::Assay;
use crate::profile::{Profile, Sequencing, Templates};
use crate::random::stream;
use crate::report::Summary;
use crate::train::Recipe;

/// Estimates `count` samples from the prior, calling `tick` after each.
///
/// They come from `recipe`'s test tumours, or else from the model's held-out simulated histories in the shipped noise.
pub fn run(
    assay: &Assay,
    recipe: Option<&Recipe>,
    count: usize,
    seed: u64,
    tick: impl Fn() + Sync,
) -> Result<Validation<Calibration>, ValidateError> {
    check_count(count)?;
    let model = assay.model();
    let world = match recipe {
        Some(recipe) => recipe.world()?,
        None => portable_recipe(model)?.world()?,
    };
    let simulator = &world.simulator;
    let panel = assay.panel().map(|panel| panel.templates(&[]));
    let estimator = Estimator::with_templates(model, panel.as_ref().unwrap_or(&Templates::default()));
    // Training corrects some samples as if their lab were new, by leaving it out of the simulator's templates. That can
    // be repeated here only if those templates are the model's.
    let own_noise = world.controls == model.provenance.controls;
    let as_in_training = own_noise && panel.is_none() && simulator.templates().0.len() == model.templates.0.len();
    let sequencing =
        if simulator.is_of_capture() { Sequencing::OffTarget { drift: None } } else { Sequencing::WholeGenome };
    let one = |index: usize| {
        let rng = &mut stream(seed, STREAMS + index as u64);
        let case = simulator.draw_from_prior(&world.tumors.test, rng);
        let profile = match as_in_training {
            true => simulator.profile(&case, rng),
            false => Profile { sequencing, ..estimator.corrector().correct(&simulator.coverage(&case, rng)) },
        };
        let estimate = estimator.estimate_profile(format!("case{}", index + 1), profile);
        let tumor = (case.fraction > 0.0).then_some(&case.tumor);
        let mut truth = Truth::new(case.fraction.into(), tumor, Some(case.reads as u64));
        truth.ploidy = tumor.map(|_| simulator.whole_genome_ploidy(&case, rng));
        let detail = Placements {
            fraction: estimate.posterior.place_fraction(truth.fraction, rng.random()),
            ploidy: truth.ploidy.map(|ploidy| estimate.posterior.place_ploidy(ploidy.into())),
        };
        tick();
        Case { truth, detail, result: Summary::from(&estimate) }
    };
    let cases: Vec<_> = (0..count).into_par_iter().map(one).collect();

    let source = match recipe {
        Some(_) => format!("The samples are of the given recipe's test tumours: {}.", world.sources.join("; ")),
        None => "The samples are simulated histories that the model's recipe held out of training, in the shipped \
                 noise. Its tables of real tumours and its noise files are not used: give --recipe to include them."
            .to_owned(),
    };
    let correction = match as_in_training {
        true => "They are corrected as in training, where some come from new labs and some lack bins.",
        false => "They are corrected as by `ctfrac estimate`, with the model's templates and any panel's.",
    };
    let warnings = [
        (
            recipe.is_some_and(|recipe| !splits_alike(recipe, model)),
            "The recipe's seed or tumours are not the model's, so the model may have been trained on its test tumours.",
        ),
        (
            !own_noise,
            "The noise is not of the controls behind the model's templates; --recipe with the model's recipe gives that.",
        ),
        (
            panel.is_some(),
            "The simulated labs are not the panel's, so this shows only whether it harms other labs' samples. \
             `ctfrac validate spike-in` measures it on your own.",
        ),
    ];
    let mut validation = Validation::new(assay, seed, Calibration::of(&cases), cases, |case| &case.result);
    validation.method = vec![source, correction.to_owned()];
    validation.warnings = warnings.iter().filter(|warning| warning.0).map(|warning| warning.1.to_owned()).collect();
    Ok(validation)
}

/// Whether `recipe` holds out the tumours that the model's did, wherever its tables now lie.
fn splits_alike(recipe: &Recipe, model: &Model) -> bool {
    let split = |recipe: &Recipe| {
        let mut tumors = recipe.tumors.clone();
        tumors.real.iter_mut().for_each(|table| table.path = table.path.file_name().unwrap_or_default().into());
        (recipe.seed, tumors)
    };
    Recipe::parse(&model.provenance.recipe).is_ok_and(|own| split(&own) == split(recipe))
}
