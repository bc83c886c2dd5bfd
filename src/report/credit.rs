//! Which model a set of results came from.

use std::fmt;
use std::sync::LazyLock;

use serde::Serialize;

use crate::network::Model;

/// A model's name and fingerprint, or two models' joined by "and".
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Credit {
    model: String,
    model_fingerprint: String,
    /// Whether the capture model answers in its place for off-target reads.
    #[serde(skip)]
    hands_over: bool,
}

impl Credit {
    pub fn of(model: &Model) -> Credit {
        Credit {
            model: model.provenance.name.clone(),
            model_fingerprint: model.fingerprint(),
            hands_over: model.hands_over(),
        }
    }

    /// The models that answered for some samples, given whether each is of off-target reads.
    pub fn for_samples(&self, mut off_target: impl Iterator<Item = bool> + Clone) -> Credit {
        static CAPTURE: LazyLock<Credit> = LazyLock::new(|| Credit::of(Model::shipped_for_capture()));
        if !self.hands_over || !off_target.clone().any(|is| is) {
            self.clone()
        } else if off_target.all(|is| is) {
            CAPTURE.clone()
        } else {
            Credit {
                model: format!("{} and {}", self.model, CAPTURE.model),
                model_fingerprint: format!("{} and {}", self.model_fingerprint, CAPTURE.model_fingerprint),
                hands_over: false,
            }
        }
    }
}

impl fmt::Display for Credit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.model, self.model_fingerprint)
    }
}
