//! The results against other measurements of the same samples: allele fractions, known mixtures or other tools.

mod figures;
mod page;
mod references;

use std::collections::HashSet;

pub use super::stats::{BlandAltman, SignedRank};
pub use figures::{Agreement, Comparison, Method};
pub use references::References;

use super::{ValidateError, Validation, require, some_of, warning};
use crate::estimate::Call;
use crate::input::Source;
use crate::panel::Assay;
use crate::report::Summary;

const FEWEST_PAIRS: usize = 3;

/// One sample's result beside its other measurements.
#[derive(Clone, Debug)]
pub struct Pair {
    /// What `ctfrac estimate` prints for it.
    pub result: Summary,
    /// Its reference value, scaled.
    pub reference: f64,
    /// Each other method's estimate, or NaN.
    pub methods: Vec<f64>,
}

/// An experiment that is checked and waits for its samples' results.
#[derive(Debug)]
pub struct Experiment {
    /// The samples that have a reference value.
    pub sources: Vec<Source>,
    references: References,
    scale: f64,
    warnings: Vec<String>,
}

impl Experiment {
    /// Matches `sources` with `references` by name. The reference values are multiplied by `scale`.
    pub fn new(sources: Vec<Source>, references: References, scale: f64) -> Result<Experiment, ValidateError> {
        require((0.001..=1000.0).contains(&scale), "the scale must be 0.001 to 1000")?;
        let (sources, unlisted): (Vec<_>, Vec<_>) = sources.into_iter().partition(|one| references.has(&one.name));
        let found: HashSet<&str> = sources.iter().map(|source| source.name.as_str()).collect();
        let mut absent: Vec<&str> =
            references.values.keys().map(String::as_str).filter(|n| !found.contains(n)).collect();
        absent.sort_unstable();
        let unmatched = [
            warning("Left out, with no reference value", unlisted.iter().map(|source| source.name.as_str())),
            warning("In the table, but not among the samples", absent),
        ];
        let mut warnings: Vec<String> = unmatched.into_iter().flatten().collect();
        let too_few = format!("{FEWEST_PAIRS} samples with a reference value are needed, not {}.", sources.len());
        require(sources.len() >= FEWEST_PAIRS, [vec![too_few], warnings.clone()].concat().join("\n"))?;

        if references.is_allele_fraction && scale == 1.0 {
            let text = "An allele fraction is about half the tumour fraction, so the errors and the share inside the \
                        intervals look worse than they are; --scale 2 allows for it.";
            warnings.push(text.to_owned());
        }
        let mut patients = HashSet::new();
        if sources.iter().filter_map(|source| source.patient.as_ref()).any(|patient| !patients.insert(patient)) {
            warnings
                .push("Some patients gave several samples, but P values and intervals take all as independent.".into());
        }
        Ok(Experiment { sources, references, scale, warnings })
    }

    /// Compares the `results` of [`Experiment::sources`], which `assay` gave, with their reference values.
    pub fn compare(&self, assay: &Assay, results: Vec<Summary>, seed: u64) -> Validation<Agreement> {
        let pair = |result: Summary| {
            let (reference, methods) = self.references.values.get(&result.sample)?.split_first()?;
            Some(Pair { reference: self.scale * reference, methods: methods.to_vec(), result })
        };
        let pairs: Vec<Pair> = results.into_iter().filter_map(pair).collect();
        let unreliable = pairs.iter().filter(|pair| pair.result.call == Call::Unreliable);
        let unreliable = warning("Called unreliable, and counted like the rest", unreliable.map(|p| &*p.result.sample));
        let figures = Agreement::of(&pairs, &self.references.columns, self.scale, seed);
        let method = format!(
            "The reference is the column {}, times {}. Differences are a method's estimate less the reference.",
            some_of([figures.reference.as_str()]),
            self.scale
        );
        let mut validation = Validation::new(assay, seed, figures, pairs, |pair| &pair.result);
        validation.method = vec![method];
        validation.warnings = self.warnings.iter().cloned().chain(unreliable).collect();
        validation
    }
}
