//! The parameters of one history, drawn from the paper's archetypes or from the fitted mix of real tumours.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::genealogy::Demography;
use super::propensities::Propensities;
use super::settings::TumorSettings;
use crate::random::{Rng, log_uniform_f64, poisson, uniform_f64};

/// How many arm and chromosome events the founder has.
#[derive(Clone, Copy, Debug)]
pub enum Founding {
    /// A Poisson number with this mean, half of them gains.
    Events(f64),
    /// As many gains and losses as it takes to reach this ploidy and aberrant share.
    Target {
        /// The mean copy number.
        ploidy: f64,
        /// The share that is not 1+1 copies, or 2+2 after a doubling.
        aberrant: f64,
    },
}

/// How focal events are spread below the founder.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// This mean on every edge.
    PerEdge(f64),
    /// By branch length, with this mean between the founder and a cell.
    PerLineage(f64),
}

/// Everything that decides how one tumour evolves. The defaults are CNAsim's, with four clones.
#[derive(Clone, Debug)]
pub struct Evolution {
    /// The shape of the genealogy.
    pub demography: Demography,
    /// Clones besides the founder's two children.
    pub clones: usize,
    /// If the genome doubles, the share of the founder's events that come before.
    pub doubling: Option<f64>,
    /// The founder's arm and chromosome events.
    pub founding: Founding,
    /// The founder's focal events.
    pub founder_focal_events: usize,
    /// The mean number of arm and chromosome events on the edge that leads to a clone.
    pub clone_events: f64,
    /// The share of arm and chromosome events that affect only an arm.
    pub arm_share: f64,
    /// Focal events below the founder.
    pub placement: Placement,
    /// Their mean length in megabases.
    pub focal_mb: f64,
    /// The share of them that are gains.
    pub focal_gain_share: f64,
    /// The chance that a focal gain adds yet another copy.
    pub further_copy_chance: f64,
    /// Whether events follow the fitted propensities and the lengths of real ones.
    pub fitted: bool,
    /// In a fitted history, a broad event is e to this power times rarer for each copy that its region already lies
    /// from the ploidy, in the event's direction.
    pub dosage_cost: f64,
    /// Whether large homozygous losses are ruled out.
    pub viable: bool,
    /// Whether the founder has a shattered chromosome.
    pub chromothripsis: bool,
    /// The founder's amplicons.
    pub amplicons: usize,
}

impl Default for Evolution {
    fn default() -> Evolution {
        Evolution {
            demography: Demography { growth: 0.003785, sweeps: 0, sweep_strength: 0.01 },
            clones: 4,
            doubling: None,
            founding: Founding::Events(2.0),
            founder_focal_events: 20,
            clone_events: 1.0,
            arm_share: 0.75,
            placement: Placement::PerEdge(2.0),
            focal_mb: 5.0,
            focal_gain_share: 0.5,
            further_copy_chance: 0.5,
            fitted: false,
            dosage_cost: 0.0,
            viable: false,
            chromothripsis: false,
            amplicons: 0,
        }
    }
}

/// For each archetype: whether it is doubled, then the ranges of its sweeps, its focal events per edge, the founder's
/// multiple of those, the founder's broad events, and each clone's broad events. In the order of
/// [`ArchetypeWeights`](super::ArchetypeWeights).
const ARCHETYPES: [(bool, [[f64; 2]; 5]); 5] = [
    (false, [[0.0, 1.0], [0.2, 1.0], [2.0, 8.0], [0.5, 3.0], [0.2, 1.0]]),
    (false, [[1.0, 3.0], [0.5, 1.5], [5.0, 10.0], [8.0, 20.0], [1.0, 4.0]]),
    (false, [[1.0, 4.0], [2.0, 4.0], [10.0, 25.0], [1.0, 5.0], [0.5, 2.0]]),
    (true, [[1.0, 3.0], [0.5, 1.5], [5.0, 10.0], [3.0, 10.0], [0.5, 2.0]]),
    (true, [[3.0, 6.0], [2.0, 4.0], [10.0, 25.0], [12.0, 30.0], [2.0, 5.0]]),
];

impl Evolution {
    pub(super) fn draw(settings: &TumorSettings, rng: &mut Rng) -> Evolution {
        let fitted = rng.random_bool(settings.fitted);
        let mut evolution = if fitted { Self::like_real(settings, rng) } else { Self::of_archetype(settings, rng) };
        if evolution.doubling.is_some() && rng.random_bool(settings.late_doubling) {
            evolution.doubling = Some(uniform_f64(rng, [0.1, 0.65]));
        }
        evolution.viable = settings.viable;
        evolution.chromothripsis = rng.random_bool(settings.chromothripsis);
        evolution.amplicons = if rng.random_bool(settings.amplicons) { 1 + poisson(rng, 1.0_f64) } else { 0 };
        evolution
    }

    fn of_archetype(settings: &TumorSettings, rng: &mut Rng) -> Evolution {
        let weighted: Vec<_> = ARCHETYPES.into_iter().zip(settings.archetypes.in_order()).collect();
        let ((doubled, ranges), _) = weighted.choose_weighted(rng, |entry| entry.1).expect("the weights are checked");
        let [sweeps, focal, multiple, founder_events, clone_events] = ranges.map(|range| uniform_f64(rng, range));
        let base = Evolution::default();
        let sweep_strength = uniform_f64(rng, [0.01, 0.25]);
        Evolution {
            demography: Demography { sweeps: sweeps.round() as usize, sweep_strength, ..base.demography },
            clones: rng.random_range(2..=6),
            doubling: doubled.then_some(0.0),
            founding: Founding::Events(founder_events),
            founder_focal_events: (focal * multiple).round() as usize,
            clone_events,
            placement: Placement::PerEdge(focal),
            focal_mb: uniform_f64(rng, [2.0, 10.0]),
            focal_gain_share: uniform_f64(rng, [0.35, 0.65]),
            ..base
        }
    }

    fn like_real(settings: &TumorSettings, rng: &mut Rng) -> Evolution {
        let genome = Propensities::embedded().draw_genome(settings.doubled, rng);
        // A focal event makes two breakpoints; the other events make the rest.
        let focal = 0.36 * genome.breakpoints;
        // Focal events are kept short enough not to exceed the tumour's aberrant share on their own.
        let longest_mb = (0.6 * genome.aberrant * 2900.0 / focal.max(1.0)).max(0.5);
        Evolution {
            demography: Demography {
                growth: log_uniform_f64(rng, [0.1, 30.0]),
                sweeps: rng.random_range(0..=2),
                sweep_strength: log_uniform_f64(rng, [30.0, 1000.0]),
            },
            clones: rng.random_range(0..=4),
            doubling: genome.doubled.then_some(0.0),
            founding: Founding::Target { ploidy: genome.ploidy, aberrant: 0.9 * genome.aberrant },
            founder_focal_events: focal.round() as usize,
            clone_events: genome.aberrant * log_uniform_f64(rng, [1.0, 10.0]),
            // Some tumours gain and lose only whole chromosomes.
            arm_share: uniform_f64(rng, [0.0, 1.0]).max(genome.breakpoints / 80.0).min(0.9),
            placement: Placement::PerLineage(focal * uniform_f64(rng, [0.0, 0.3])),
            focal_mb: log_uniform_f64(rng, [3.0, 16.0]).min(longest_mb),
            focal_gain_share: uniform_f64(rng, [0.3, 0.7]),
            further_copy_chance: uniform_f64(rng, [0.05, 0.4]),
            fitted: true,
            dosage_cost: uniform_f64(rng, [0.6, 3.0]),
            ..Evolution::default()
        }
    }
}
