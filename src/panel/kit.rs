//! What a panel of capture libraries holds beside its templates.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::on_target::OnTarget;
use crate::archive::{ArrayReader, ArrayWriter};
use crate::genome::Bin;
use crate::input::{Capture, Targets};

/// A capture kit, as one lab's libraries show it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Kit {
    /// The controls' [`Capture::targets`], which a sample must share.
    pub targets: String,
    /// Their [`Capture::fits_targets`], likewise.
    pub fits_targets: bool,
    /// The drift that the panel is taken to leave.
    pub drift: f32,
    /// The bins that differ between the controls by far more than the others do.
    pub erratic: Vec<usize>,
    has_baits: bool,
    on_target_patterns: usize,
    #[serde(skip)]
    pub baits: Option<Arc<Targets>>,
    #[serde(skip)]
    pub on_target: OnTarget,
}

impl Kit {
    /// The kit of a control's `capture`, with nothing yet known of its drift.
    pub fn new(capture: &Capture, erratic: Vec<usize>, on_target: OnTarget) -> Kit {
        Kit {
            targets: capture.targets.clone().unwrap_or_default(),
            fits_targets: capture.fits_targets,
            drift: 0.0,
            has_baits: capture.baits.is_some(),
            baits: capture.baits.clone(),
            on_target_patterns: on_target.pattern_count(),
            on_target,
            erratic,
        }
    }

    pub fn pack(&self, arrays: &mut ArrayWriter) {
        if let Some(targets) = &self.baits {
            arrays.whole("baits", &Bin::packed(targets.baits().iter().copied()));
        }
        self.on_target.pack(arrays);
    }

    /// Reads the arrays back into a deserialised kit.
    pub fn unpack(mut self, arrays: &ArrayReader) -> Result<Kit, String> {
        if self.has_baits {
            let baits = Bin::unpacked(&arrays.whole("baits")?).ok_or("its baits are malformed")?;
            self.baits = Some(Targets::new(baits).into());
        }
        Ok(Kit { on_target: OnTarget::unpack(self.on_target_patterns, arrays)?, ..self })
    }
}
