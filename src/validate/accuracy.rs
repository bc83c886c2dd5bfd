//! Cases whose truth is known, and how near the results come.

use serde::{Serialize, Serializer};

use super::stats::{mae, rmse, share};
use crate::estimate::Call;
use crate::numeric::average;
use crate::report::Summary;
use crate::tumor::Bulk;

/// A sample's true values. A blank has no ploidy or altered share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Truth {
    /// The tumour fraction.
    #[serde(rename = "true_fraction")]
    pub fraction: f64,
    /// The tumour's mean copy number.
    #[serde(rename = "true_ploidy")]
    pub ploidy: Option<f32>,
    /// The share of its genome that is not at the commonest copy number.
    pub altered_share: Option<f32>,
    /// The reads in the sample, if it holds counts.
    pub reads: Option<u64>,
}

impl Truth {
    pub(super) fn new(fraction: f64, tumor: Option<&Bulk>, reads: Option<u64>) -> Truth {
        let (ploidy, altered_share) = tumor.map(|tumor| (tumor.ploidy, tumor.altered_share())).unzip();
        Truth { fraction, ploidy, altered_share, reads }
    }
}

/// One sample of known truth. It serialises as a flat row.
#[derive(Clone, Debug)]
pub struct Case<Detail> {
    /// Its true values.
    pub truth: Truth,
    /// The experiment's own columns.
    pub detail: Detail,
    /// What `ctfrac estimate` prints for it.
    pub result: Summary,
}

impl<Detail> Case<Detail> {
    /// The estimated fraction less the true one.
    pub fn error(&self) -> f64 {
        self.result.tumor_fraction - self.truth.fraction
    }
}

impl<Detail: Serialize> Serialize for Case<Detail> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.truth, &self.detail, &self.result).serialize(serializer)
    }
}

/// The errors and calls of a group of cases. Those called `unreliable` count in every figure, and as not detected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Accuracy {
    /// How many there are.
    pub cases: usize,
    /// The fraction's mean absolute error.
    pub mae: f64,
    /// Its root mean square error.
    pub rmse: f64,
    /// Its mean signed error.
    pub bias: f64,
    /// The share of its 95% intervals that hold the truth.
    pub coverage: f64,
    /// Their mean width.
    pub interval_width: f64,
    /// The share called `detected`.
    pub detected: f64,
    /// The share called `unreliable`.
    pub unreliable: f64,
    /// The ploidy's mean absolute error, where there is a tumour.
    pub ploidy_mae: f64,
    /// The share of its 95% intervals that hold the truth, likewise.
    pub ploidy_coverage: f64,
}

impl Accuracy {
    pub(super) fn of<Detail>(cases: &[&Case<Detail>]) -> Accuracy {
        let errors: Vec<f64> = cases.iter().map(|case| case.error()).collect();
        let fractions = || cases.iter().map(|case| (case.truth.fraction, &case.result));
        let ploidies = || cases.iter().filter_map(|case| Some((f64::from(case.truth.ploidy?), &case.result)));
        let called = |call| share(cases.iter().map(|case| case.result.call == call));
        Accuracy {
            cases: cases.len(),
            mae: mae(&errors),
            rmse: rmse(&errors),
            bias: average(errors),
            coverage: share(fractions().map(|(truth, result)| holds(result, truth))),
            interval_width: average(fractions().map(|(_, got)| got.tumor_fraction_high - got.tumor_fraction_low)),
            detected: called(Call::Detected),
            unreliable: called(Call::Unreliable),
            ploidy_mae: average(ploidies().map(|(truth, got)| (got.ploidy - truth).abs())),
            ploidy_coverage: share(ploidies().map(|(truth, got)| (got.ploidy_low..=got.ploidy_high).contains(&truth))),
        }
    }
}

/// Whether `fraction` lies in the interval of `result`, ends included.
pub(super) fn holds(result: &Summary, fraction: f64) -> bool {
    (result.tumor_fraction_low..=result.tumor_fraction_high).contains(&fraction)
}
