//! The whole state of a run, so that a killed one resumes to the same bytes.

use serde::{Deserialize, Serialize};

use crate::archive::{ArrayReader, ArrayWriter, Stored};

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
    const VERSION: u32 = 1;
    type Contents = Checkpoint;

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
