//! From a sample to its result: the posterior, the call and the fit check.

mod amplicons;
mod choice;
mod diagnostics;
mod fit_check;
mod genes;
mod modes;
mod normal;
mod notes;
mod posterior;
pub mod segments;
mod signature;
mod undeclared;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

pub(crate) use amplicons::Amplicon;
pub use choice::NoSuchSolution;
pub use diagnostics::{Diagnostics, Placement};
pub(crate) use fit_check::FitStatistics;
pub use fit_check::Misfit;
pub use genes::{GeneCall, GeneCaller, Status};
pub use modes::Mode;
pub use normal::{Normal, NormalFlag};
pub use posterior::{Interval, JointGrid, Posterior};

use crate::genome::{Grid, Sex};
use crate::input::{Capture, Choice, FineBins, ReadStats, Sample};
use crate::network::{Features, Model};
use crate::profile::{Corrector, Detail, Event, Measurement, Profile, Sequencing, Templates};
use signature::Signature;

/// The cells along each side of the posterior's grid, from which its peaks are read.
pub(crate) const GRID_CELLS: usize = 64;
/// Ploidy counts as measured when its interval is under this share of the prior's width.
const INFORMATIVE_WIDTH: f64 = 0.6;
/// With no control to show the background of off-target reads, less tumour than this cannot be told from it.
const LEAST_UNCONTROLLED: f64 = 0.1;

/// Whether the sample holds tumour DNA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// The evidence passes the model's threshold.
    Detected,
    /// It does not. The top of the fraction's interval is then the useful number.
    NotDetected,
    /// The sample is unlike anything that the model was trained on, so its numbers mean little.
    Unreliable,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Call::Detected => "detected",
            Call::NotDetected => "not_detected",
            Call::Unreliable => "unreliable",
        })
    }
}

/// One sample's result.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The sample's name.
    pub sample: String,
    /// The tumour's share of genome equivalents.
    pub tumor_fraction: Interval,
    /// The tumour's mean copy number, supposing that there is a tumour.
    pub ploidy: Interval,
    /// False where the ploidy is little more than the prior's.
    pub ploidy_informative: bool,
    /// The call.
    pub call: Call,
    /// Why the call is `unreliable`; empty otherwise.
    pub misfits: Vec<Misfit>,
    /// The whole posterior.
    pub posterior: Posterior,
    /// The corrected profile that it rests on.
    pub profile: Profile,
    /// What was counted, if the input held reads.
    pub reads: Option<ReadStats>,
    /// The input's fine bins, if it was read with them.
    pub fine: Option<Arc<FineBins>>,
    /// What the user chose of the fraction and ploidy.
    pub choice: Choice,
    /// How its coverage was made, if that is the off-target coverage of a capture library.
    pub capture: Option<Arc<Capture>>,
    /// What became of its matched normal, if it had one.
    pub normal: Option<Normal>,
    /// A capture library's on-target coverage against its panel's, in order.
    pub(crate) on_target: Vec<Measurement>,
}

impl Estimate {
    /// The profile at the finest resolution that the input was read with.
    pub fn detail(&self) -> Detail {
        match self.capture {
            // Narrow off-target bins are at the mercy of single pile-ups.
            Some(_) => Detail::overlaid(&self.profile, &self.on_target),
            None => Detail::of(&self.profile, self.fine.as_deref()),
        }
    }

    /// The tumour's share of the DNA, f p / (f p + 2 (1 - f)), at the medians.
    pub fn dna_share(&self) -> f64 {
        dna_share(self.tumor_fraction.median, self.ploidy.median)
    }
}

/// The tumour's share of the DNA.
pub(crate) fn dna_share(fraction: f64, ploidy: f64) -> f64 {
    fraction * ploidy / (fraction * ploidy + 2.0 * (1.0 - fraction))
}

/// A model ready to answer samples. Share one between threads: it caches work per bin size and build.
#[derive(Debug)]
pub struct Estimator<'m> {
    model: &'m Model,
    corrector: Corrector,
    signature: Arc<Signature>,
    /// The targets of a panel of capture libraries, and its controls' drift.
    off_target: Option<(String, f32)>,
}

impl<'m> Estimator<'m> {
    /// Corrects with the model's own templates.
    pub fn new(model: &'m Model) -> Self {
        Self::with_templates(model, &Templates::default())
    }

    /// Corrects with a panel's templates as well.
    #[doc(hidden)]
    pub fn with_templates(model: &'m Model, more: &Templates) -> Self {
        Estimator {
            model,
            off_target: None,
            signature: Signature::new(&model.templates).into(),
            corrector: Corrector::with_preprocessing(model.preprocessing, model.templates.extended(more)),
        }
    }

    /// This estimator with `more` templates, made quickly for a few samples on `grid`.
    pub(crate) fn extended(&self, more: &Templates, grid: Grid) -> Self {
        Estimator {
            model: self.model,
            signature: self.signature.clone(),
            off_target: self.off_target.clone(),
            corrector: self.corrector.extended(more, grid),
        }
    }

    /// This estimator, knowing the drift of a lab's off-target reads on some targets.
    pub(crate) fn with_drift(self, off_target: Option<(String, f32)>) -> Self {
        Estimator { off_target, ..self }
    }

    /// The model.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The correction that samples go through.
    pub(crate) fn corrector(&self) -> &Corrector {
        &self.corrector
    }

    /// The result for one sample. The same sample always gives the same numbers.
    pub fn estimate(&self, sample: &Sample) -> Estimate {
        let alone = self.estimate_corrected(sample, self.corrected(sample, &self.corrector, &[]));
        match &sample.normal {
            Some(normal) => self.with_normal(sample, normal, alone),
            None => alone,
        }
    }

    /// The sample's profile by `corrector`, with the `known` events left out.
    fn corrected(&self, sample: &Sample, corrector: &Corrector, known: &[Event]) -> Profile {
        let sequencing = sample.capture.as_ref().map_or(Sequencing::WholeGenome, |capture| {
            let own = self.off_target.as_ref().filter(|(targets, _)| Some(targets) == capture.targets.as_ref());
            Sequencing::OffTarget { drift: own.map(|&(_, drift)| drift) }
        });
        Profile { sequencing, ..corrector.correct_without(&sample.coverage, known) }
    }

    fn estimate_corrected(&self, sample: &Sample, profile: Profile) -> Estimate {
        let misfits =
            fit_check::check(&sample.coverage, &profile, &self.signature, self.model.serving(profile.sequencing));
        let mut estimate = self.conclude(sample.name.clone(), profile, misfits, sample.sex);
        if estimate.call == Call::Detected && fit_check::is_like_capture(&sample.coverage, &estimate.profile) {
            estimate = self.conclude(estimate.sample, estimate.profile, vec![Misfit::LikeCapture], sample.sex);
        }
        Estimate { reads: sample.reads.clone(), fine: sample.fine.clone(), capture: sample.capture.clone(), ..estimate }
    }

    /// The result for a profile that is already corrected, with no fit check.
    pub(crate) fn estimate_profile(&self, name: String, profile: Profile) -> Estimate {
        self.conclude(name, profile, Vec::new(), Sex::Unknown)
    }

    fn conclude(&self, sample: String, mut profile: Profile, mut misfits: Vec<Misfit>, sex: Sex) -> Estimate {
        let Model { network, calibration, .. } = self.model.serving(profile.sequencing);
        let posterior = Posterior::of(network, &Features::new(&profile, &network.architecture));
        let (tumor_fraction, ploidy) = (posterior.fraction(), posterior.ploidy());
        let passes = posterior.log_odds() > calibration.call_log_odds
            && posterior.fraction_quantile(0.5) > calibration.call_fraction;
        if passes && profile.sequencing.is_uncontrolled() && tumor_fraction.low < LEAST_UNCONTROLLED {
            misfits.push(Misfit::OffTarget);
        }
        let call = match (misfits.is_empty(), passes) {
            (false, _) => Call::Unreliable,
            (true, true) => Call::Detected,
            (true, false) => Call::NotDetected,
        };
        if call == Call::NotDetected {
            profile.reconsider_as_free_of_tumor();
        }
        let most_tumor = if call == Call::Unreliable { 1.0 } else { dna_share(tumor_fraction.high, ploidy.median) };
        profile.settle_sex(1.0 - most_tumor as f32, sex);
        let narrow = ploidy.high - ploidy.low < INFORMATIVE_WIDTH * calibration.prior_ploidy_width;
        Estimate {
            tumor_fraction,
            ploidy_informative: narrow && call == Call::Detected,
            reads: None,
            fine: None,
            choice: Choice::default(),
            capture: None,
            normal: None,
            on_target: Vec::new(),
            sample,
            ploidy,
            call,
            misfits,
            posterior,
            profile,
        }
    }
}
