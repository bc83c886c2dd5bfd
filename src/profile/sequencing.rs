//! The kind of sequencing behind a profile, and how far its slow noise reaches.

use super::Profile;
use crate::numeric::{known, mean, median, robust_rms};

/// Drift is measured on the means of windows of this many 500 kb bins.
const WINDOW: usize = 32;
/// The drift of a typical whole genome. No library is taken to have less.
const LEAST_DRIFT: f32 = 0.003;
/// The drift that off-target reads are taken to have when no control shows it.
const UNMEASURED_DRIFT: f32 = 0.02;

/// Where a profile's reads come from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sequencing {
    /// The whole genome.
    #[default]
    WholeGenome,
    /// Between a capture panel's baits.
    OffTarget {
        /// The [drift](Profile::own_drift) of the lab's cancer-free libraries, if a panel or a normal shows it.
        drift: Option<f32>,
    },
}

impl Sequencing {
    /// Whether the reads are a capture library's.
    pub fn is_off_target(self) -> bool {
        self != Sequencing::WholeGenome
    }

    /// Whether the reads are off target, with no control to show their background.
    pub fn is_uncontrolled(self) -> bool {
        self == Sequencing::OffTarget { drift: None }
    }

    /// The drift of the lab's off-target reads, if it is known.
    pub fn measured_drift(self) -> Option<f32> {
        if let Sequencing::OffTarget { drift } = self { drift } else { None }
    }

    /// The SD by which the background is expected to move a long stretch's linear ratio.
    pub fn drift(self) -> f32 {
        match self {
            Sequencing::WholeGenome => LEAST_DRIFT,
            Sequencing::OffTarget { drift } => drift.unwrap_or(UNMEASURED_DRIFT),
        }
    }
}

impl Profile {
    /// The SD of the linear ratio over 16 Mb, beyond what the bins' noise gives. A tumour adds to it.
    pub fn own_drift(&self) -> f32 {
        self.drift_of(&self.damped().ratio)
    }

    /// The mean damped ratio of each `width` measured bins.
    pub(crate) fn window_means(&self, width: usize) -> Vec<f32> {
        window_means(&self.damped().ratio, width)
    }

    /// [`Profile::own_drift`] for other `ratios` on the same bins.
    pub(crate) fn drift_of(&self, ratios: &[f32]) -> f32 {
        let width = WINDOW.div_ceil(self.grid.coarseness());
        let levels = window_means(ratios, width);
        let usual = median(levels.iter().copied());
        let spread = robust_rms(&levels.iter().map(|level| level / usual - 1.0).collect::<Vec<_>>());
        (spread * spread - self.noise * self.noise / width as f32).max(LEAST_DRIFT * LEAST_DRIFT).sqrt()
    }
}

fn window_means(ratios: &[f32], width: usize) -> Vec<f32> {
    known(ratios).chunks_exact(width).map(mean).collect()
}
