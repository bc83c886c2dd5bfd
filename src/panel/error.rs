//! Why a panel cannot be built or used.

use std::ops::RangeInclusive;

use crate::noise::MIN_CONTROLS;

/// The most controls that a panel takes. Its gain levels off far below this.
pub const MAX_CONTROLS: usize = 2000;
/// The most draws that a panel of patients is chosen from.
pub const MAX_PATIENT_DRAWS: usize = 10_000;

/// Why a panel cannot be built or used.
#[derive(Debug, thiserror::Error)]
pub enum PanelError {
    /// Too few or too many controls were given.
    #[error("a panel needs {MIN_CONTROLS} to {MAX_CONTROLS} controls, not {0}")]
    Count(usize),
    /// Too few or too many draws of patients were given.
    #[error("a panel of patients needs {MIN_CONTROLS} to {MAX_PATIENT_DRAWS} draws, not {0}")]
    DrawCount(usize),
    /// The usable draws are of too few patients.
    #[error("a panel needs reliable draws of {MIN_CONTROLS} patients or more, since none may be their own background")]
    TooFewPatients,
    /// Too few controls are left. It holds the others' names and faults.
    #[error("fewer than {MIN_CONTROLS} controls are usable, so add more:\n{}", .0.join("\n"))]
    TooFewUsable(Vec<String>),
    /// The panel lacks the part of the lab's background that its own model removed.
    #[error(
        "ctfrac 0.2.0 built it for another custom model; give that model, or build it again with `ctfrac panel` and this model"
    )]
    OtherModel,
    /// Size selection changes the background, so it must be the same throughout.
    #[error("{sample} has {}, but the panel has {}; count both with the same --fragment-length", selection(.own), selection(.panel))]
    SizeSelection {
        /// The sample or control.
        sample: String,
        /// Its fragment lengths.
        own: Option<RangeInclusive<u32>>,
        /// The panel's.
        panel: Option<RangeInclusive<u32>>,
    },
    /// Each capture kit has a background of its own.
    #[error("{sample} has {}, but the panel has {}; a panel serves one kit, read in one way, so give both the same --targets and kind of file", kit(.own), kit(.panel))]
    OtherTargets {
        /// The sample or control.
        sample: String,
        /// What identifies its targets, unless it is a whole genome.
        own: Option<String>,
        /// The panel's.
        panel: Option<String>,
    },
    /// Without its baits, a capture library could be of any kit.
    #[error("{0} is a capture library; give its baits with --targets")]
    NoTargets(String),
    /// The sample's reads and the controls' do not pile up at the same baits.
    #[error(
        "{0} and the panel's controls do not pile up alike at the panel's targets; it is of another kit or build, or a whole genome"
    )]
    OtherKit(String),
    /// The panel's bins say too little about the sample's.
    #[error("{sample} has bins of {} kb, and the panel's of {} kb are too coarse for them; build the panel from finer bins", .own / 1000, .panel / 1000)]
    TooCoarse {
        /// The sample.
        sample: String,
        /// Its bin size.
        own: u32,
        /// The panel's.
        panel: u32,
    },
}

fn selection(lengths: &Option<RangeInclusive<u32>>) -> String {
    match lengths {
        Some(lengths) => format!("fragments of {}-{} bp", lengths.start(), lengths.end()),
        None => "no size selection".to_owned(),
    }
}

fn kit(targets: &Option<String>) -> String {
    targets.as_ref().map_or("whole-genome coverage".to_owned(), |targets| format!("off-target coverage ({targets})"))
}
