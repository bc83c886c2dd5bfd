//! The `[tumors]` table of a training recipe.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{History, TumorError};

const MOST_HISTORIES: usize = 1_000_000;

/// What a [`Library`](super::Library) holds and how it is drawn from. A share of 0 turns its feature off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TumorSettings {
    /// The number of simulated histories.
    pub histories: usize,
    /// The cells in a history. As many are sampled from it, with replacement, for each bulk profile.
    pub cells: usize,
    /// How often a sampled tumour is a simulated one, relative to the weights of `real`.
    pub simulated_weight: f64,
    /// The share of histories that follow the fitted propensities and ploidy mix. The rest follow `archetypes`.
    pub fitted: f64,
    /// The share of doubled genomes in the fitted mix, before `min_altered` rejects any.
    pub doubled: f64,
    /// The share of doubled histories in which events precede the doubling.
    pub late_doubling: f64,
    /// The share of histories with amplicons.
    pub amplicons: f64,
    /// The share of sampled tumours that are given extreme amplification.
    pub extreme_amplicons: f64,
    /// The share of sampled tumours that have only a few changes of whole arms, some of them in a subclone.
    pub whole_arms: f64,
    /// The share of histories with chromothripsis.
    pub chromothripsis: f64,
    /// Whether simulated cells are kept from large homozygous losses.
    pub viable: bool,
    /// Whether real tumours are pulled to whole copy numbers, screened, and weighted to the fitted mix.
    pub curate: bool,
    /// The share of sampled real tumours that take about half their chromosomes from a similar tumour.
    pub swapping: f64,
    /// The share of sampled real tumours that are given subclones.
    pub subclones: f64,
    /// Sampled tumours with a smaller altered share are rejected.
    pub min_altered: f64,
    /// The share of each source that is held out for validation. A tenth more is held out for testing.
    pub validation: f64,
    /// How often each of the paper's archetypes is chosen.
    pub archetypes: ArchetypeWeights,
    /// How clone shares are drawn.
    pub mixing: Mixing,
    /// Segment tables of real tumours.
    pub real: Vec<RealTable>,
}

/// Relative weights of the paper's five archetypes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ArchetypeWeights {
    /// Diploid, with few events.
    pub diploid_quiet: f64,
    /// Many arm and chromosome events, and no doubling.
    pub aneuploid: f64,
    /// Diploid, with many focal events.
    pub diploid_focal: f64,
    /// Doubled early, with few events after.
    pub doubled_stable: f64,
    /// Doubled, with many events of all sizes.
    pub doubled_unstable: f64,
}

/// The Gamma distribution of the Dirichlet's concentration. A small concentration lets one clone dominate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mixing {
    /// The Gamma's shape.
    pub shape: f64,
    /// The Gamma's scale.
    pub scale: f64,
}

/// A source of real tumours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RealTable {
    /// A table that [`read_segments`](super::read_segments) reads.
    pub path: PathBuf,
    /// How often a tumour is sampled from it, relative to the other sources.
    pub weight: f64,
    /// Its build, if its chromosome ends do not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub genome: Option<crate::genome::Build>,
}

impl Default for ArchetypeWeights {
    fn default() -> Self {
        Self { diploid_quiet: 0.15, aneuploid: 0.3, diploid_focal: 0.2, doubled_stable: 0.15, doubled_unstable: 0.2 }
    }
}

impl ArchetypeWeights {
    pub(super) fn in_order(&self) -> [f64; 5] {
        [self.diploid_quiet, self.aneuploid, self.diploid_focal, self.doubled_stable, self.doubled_unstable]
    }
}

impl Default for TumorSettings {
    fn default() -> Self {
        TumorSettings {
            histories: 4000,
            fitted: 0.9,
            late_doubling: 0.85,
            amplicons: 0.3,
            extreme_amplicons: 0.04,
            chromothripsis: 0.2,
            viable: true,
            curate: true,
            swapping: 0.6,
            subclones: 0.6,
            min_altered: 0.03,
            mixing: Mixing { shape: 1.0, scale: 0.7 },
            ..Self::paper()
        }
    }
}

impl TumorSettings {
    /// The paper's library: 1,000 histories of its archetypes, with every addition turned off.
    pub fn paper() -> Self {
        TumorSettings {
            histories: 1000,
            cells: 500,
            validation: 0.2,
            simulated_weight: 1.0,
            fitted: 0.0,
            doubled: 0.3,
            late_doubling: 0.0,
            amplicons: 0.0,
            extreme_amplicons: 0.0,
            whole_arms: 0.0,
            chromothripsis: 0.0,
            viable: false,
            curate: false,
            swapping: 0.0,
            subclones: 0.0,
            min_altered: 0.0,
            archetypes: ArchetypeWeights::default(),
            mixing: Mixing { shape: 0.5, scale: 0.3 },
            real: Vec::new(),
        }
    }

    /// Reports all values that are out of range.
    pub fn check(&self) -> Result<(), TumorError> {
        let mut faults = Vec::new();
        let mut within = |name: &str, value: f64, low: f64, high: f64| {
            if !(low..=high).contains(&value) {
                faults.push(format!("{name} is {value}, but must lie between {low} and {high}"));
            }
        };
        let shares = [
            ("fitted", self.fitted),
            ("doubled", self.doubled),
            ("late_doubling", self.late_doubling),
            ("amplicons", self.amplicons),
            ("extreme_amplicons", self.extreme_amplicons),
            ("chromothripsis", self.chromothripsis),
            ("whole_arms", self.whole_arms),
            ("swapping", self.swapping),
            ("subclones", self.subclones),
        ];
        shares.into_iter().for_each(|(name, share)| within(name, share, 0.0, 1.0));
        within("validation", self.validation, 0.0, 0.4);
        within("min_altered", self.min_altered, 0.0, 0.5);
        // Each of the three splits needs a history.
        let fewest = if self.simulated_weight > 0.0 { 3.0 } else { 0.0 };
        within("histories", self.histories as f64, fewest, MOST_HISTORIES as f64);
        within("cells", self.cells as f64, *History::CELLS.start() as f64, *History::CELLS.end() as f64);
        within("mixing.shape", self.mixing.shape, 0.001, 1000.0);
        within("mixing.scale", self.mixing.scale, 0.001, 1000.0);
        within("simulated_weight", self.simulated_weight, 0.0, 1e6);
        self.real
            .iter()
            .for_each(|real| within(&format!("the weight of {}", real.path.display()), real.weight, 0.0, 1e6));
        self.archetypes.in_order().into_iter().for_each(|weight| within("an archetype's weight", weight, 0.0, 1e6));
        if self.archetypes.in_order() == [0.0; 5] {
            faults.push("at least one archetype needs a weight above 0".into());
        }
        if self.simulated_weight == 0.0 && self.real.iter().all(|real| real.weight == 0.0) {
            faults.push("simulated_weight, or the weight of a real table, must be above 0".into());
        }
        if faults.is_empty() { Ok(()) } else { Err(TumorError::Settings(faults.join("; "))) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_faults_are_reported_together() {
        let settings: TumorSettings = toml::from_str("cells = 1\nswapping = nan\nsimulated_weight = 0").unwrap();
        let message = settings.check().unwrap_err().to_string();
        assert!(["cells is 1", "swapping is NaN", "above 0"].iter().all(|part| message.contains(part)), "{message}");
        assert!(toml::from_str::<TumorSettings>("cels = 500").is_err());
    }
}
