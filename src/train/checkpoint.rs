//! The whole state of a run, so that a killed one resumes to the same bytes.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::archive::{ArrayReader, ArrayWriter, Object, Stored};

/// The best weights so far, by the checkpoint score.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Best {
    pub score: f64,
    pub loss: f64,
    pub examples: u64,
    #[serde(skip)]
    pub parameters: Vec<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub recipe: String,
    /// Whether the run began under an earlier release, whose defaults it keeps.
    pub earlier_release: bool,
    pub steps: u64,
    pub smoothed_loss: Option<f64>,
    pub best: Option<Best>,
    pub parameter_count: usize,
    /// The parameters, their mean gradients and their mean squared gradients.
    #[serde(skip)]
    pub state: [Vec<f32>; 3],
}

const STATE: [&str; 3] = ["parameters", "momentum", "squares"];

impl Stored for Checkpoint {
    const KIND: &'static str = "checkpoint";
    type Contents = Checkpoint;

    /// The run continues with this release's preprocessing, so its earlier scores are not comparable, and are dropped.
    fn migrate_from_version_1(contents: &mut Object) {
        let recipe = contents.get("recipe").and_then(Value::as_str).unwrap_or_default();
        let recipe = recipe.replacen("\n[network]\n", "\n[network]\noutliers = false\n", 1);
        let changes = [
            ("recipe", recipe.into()),
            ("earlier_release", true.into()),
            ("best", Value::Null),
            ("smoothed_loss", Value::Null),
        ];
        contents.extend(changes.map(|(key, value)| (key.to_owned(), value)));
    }

    fn pack(&self, arrays: &mut ArrayWriter) -> Checkpoint {
        STATE.iter().zip(&self.state).for_each(|(&name, values)| arrays.exact(name, values));
        if let Some(best) = &self.best {
            arrays.exact("best", &best.parameters);
        }
        self.clone()
    }

    fn unpack(mut checkpoint: Checkpoint, arrays: &ArrayReader) -> Result<Checkpoint, String> {
        for (name, values) in STATE.iter().zip(&mut checkpoint.state) {
            *values = arrays.get(name, checkpoint.parameter_count)?;
        }
        if let Some(best) = &mut checkpoint.best {
            best.parameters = arrays.get("best", checkpoint.parameter_count)?;
        }
        Ok(checkpoint)
    }
}
