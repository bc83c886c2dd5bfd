//! Tumours mixed into a lab's cancer-free controls: the errors, and the limits of blank and detection.

mod figures;
mod mixing;
mod page;
mod resample;
mod run;

use serde::{Serialize, Serializer};

pub use figures::{Blank, Dose, ErrorCurve, Roc, SpikeIn};
pub use run::Experiment;

use super::{ValidateError, check_count, require};
use crate::input::MIN_READS;
use crate::report::spreadsheet_text;

/// The true fractions whose results give the SD in the limit of detection.
const LOW_SAMPLES: [f64; 3] = [0.005, 0.01, 0.015];
const MOST_FRACTIONS: usize = 200;

/// The size and range of an experiment. The default is the paper's.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The true fractions of each dilution series.
    pub fractions: Vec<f64>,
    /// About how many spike-ins to make: whole series, and no pair of tumour and control twice.
    pub cases: usize,
    /// Thins every case to about this many reads.
    pub reads: Option<u64>,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            fractions: (1..=30).map(|step| f64::from(step) / 200.0).collect(),
            cases: 3000,
            reads: None,
            seed: 1,
        }
    }
}

impl Settings {
    /// Says what is out of range.
    pub fn check(&self) -> Result<(), ValidateError> {
        check_count(self.cases)?;
        require((1..=MOST_FRACTIONS).contains(&self.fractions.len()), format!("give 1 to {MOST_FRACTIONS} fractions"))?;
        require(
            self.fractions.iter().all(|fraction| (1e-4..=0.99).contains(fraction)),
            "fractions must be 0.0001 to 0.99: write 5% as 0.05, and leave out 0, since blanks are always made",
        )?;
        require(self.reads.is_none_or(|reads| reads >= MIN_READS), format!("cannot thin to under {MIN_READS} reads"))
    }
}

/// What a case was mixed from.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    /// The control's name.
    #[serde(serialize_with = "as_cell")]
    pub control: String,
    /// The tumour's name, which is empty for a blank.
    #[serde(serialize_with = "as_cell")]
    pub tumor: String,
    /// The posterior log odds of a tumour, which the call rests on.
    pub log_odds: f32,
    #[serde(skip)]
    control_index: usize,
    #[serde(skip)]
    tumor_index: Option<usize>,
}

fn as_cell<S: Serializer>(name: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&spreadsheet_text(name))
}

type Case = super::Case<Origin>;
