//! A weighted collection of simulated and real tumours, its split, and draws from it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use super::bulk::{Bulk, Runs};
use super::{Evolution, History, RealTumor, TumorError, TumorSettings, amplicon, curation, read_segments};
use crate::random::{Rng, stream};

/// After this many tumours in a row fall short of `min_altered`, the next is accepted whatever it is.
const MOST_REJECTIONS: usize = 1000;
/// Keeps the library's random streams apart from those that a caller takes from the same seed.
const STREAMS: u64 = 1 << 62;

#[derive(Debug)]
enum Genome {
    /// The history is simulated from `rng` when it is first drawn, so a short run simulates only those that it uses.
    Simulated {
        rng: Rng,
        history: OnceLock<History>,
    },
    Real {
        runs: Runs,
        kind: usize,
        altered: f32,
    },
}

#[derive(Debug)]
struct Tumor {
    genome: Genome,
    /// Tumours of one patient stay in one split.
    patient: String,
    /// Relative to the others of its source.
    weight: f64,
}

impl Tumor {
    fn real(name: &str, bulk: &Bulk) -> Tumor {
        let altered = bulk.altered_share();
        let kind = curation::kind(bulk.ploidy.into(), altered.into());
        let genome = Genome::Real { runs: Runs::of(&bulk.copies), kind, altered };
        Tumor { genome, patient: curation::patient(name), weight: 1.0 }
    }

    fn kind(&self) -> Option<usize> {
        if let Genome::Real { kind, .. } = self.genome { Some(kind) } else { None }
    }
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    weight: f64,
    tumors: Vec<Arc<Tumor>>,
}

impl Source {
    fn simulated(settings: &TumorSettings, seed: u64) -> Source {
        let tumor = |index: usize| {
            let genome = Genome::Simulated { rng: stream(seed, STREAMS + index as u64), history: OnceLock::new() };
            Arc::new(Tumor { genome, patient: index.to_string(), weight: 1.0 })
        };
        let tumors = (0..settings.histories).map(tumor).collect();
        Source { name: "simulated".into(), weight: settings.simulated_weight, tumors }
    }

    fn real(name: String, weight: f64, real: Vec<RealTumor>, settings: &TumorSettings) -> Source {
        let prepare = |RealTumor { name, copies }| {
            let bulk = if settings.curate { curation::tidy(copies)? } else { Bulk::new(copies) };
            Some(Tumor::real(&name, &bulk))
        };
        let mut tumors: Vec<Tumor> = real.into_par_iter().filter_map(prepare).collect();
        if settings.curate {
            let kinds: Vec<usize> = tumors.iter().filter_map(Tumor::kind).collect();
            let weights = curation::weights(&kinds, settings.doubled);
            tumors.iter_mut().zip(kinds).for_each(|(tumor, kind)| tumor.weight = weights[kind]);
        }
        Source { name, weight, tumors: tumors.into_iter().map(Arc::new).collect() }
    }

    fn patients(&self) -> Vec<Vec<Arc<Tumor>>> {
        let mut patients = BTreeMap::<&str, Vec<_>>::new();
        self.tumors.iter().for_each(|tumor| patients.entry(&tumor.patient).or_default().push(tumor.clone()));
        patients.into_values().collect()
    }

    /// The training, validation and test parts. Fewer than three patients all go to training.
    fn split(&self, validation: f64, rng: &mut Rng) -> [Source; 3] {
        let mut patients = self.patients();
        patients.shuffle(rng);
        let count =
            |share: f64| if patients.len() < 3 { 0 } else { ((patients.len() as f64 * share).round() as usize).max(1) };
        let (test, rest) = patients.split_at(count(0.1));
        let (validation, train) = rest.split_at(count(validation));
        [train, validation, test].map(|part| Source {
            name: self.name.clone(),
            weight: self.weight,
            tumors: part.concat(),
        })
    }
}

/// Tumours to draw bulk profiles from.
#[derive(Clone, Debug)]
pub struct Library {
    settings: TumorSettings,
    sources: Vec<Source>,
    /// The tumours of all sources, and a choice among them.
    tumors: Vec<Arc<Tumor>>,
    choice: WeightedIndex<f64>,
    /// The real tumours of each kind, which may swap chromosomes.
    alike: [Vec<Arc<Tumor>>; curation::KINDS],
}

/// Parts of a library that share no history or patient.
#[derive(Clone, Debug)]
pub struct Splits {
    /// 70% of each source, by default.
    pub train: Library,
    /// 20%, by default.
    pub validation: Library,
    /// 10%.
    pub test: Library,
}

impl Library {
    /// Reads the real tumours and seeds the histories. What a random stream draws from the library depends on neither
    /// earlier draws nor the number of threads.
    pub fn build(settings: &TumorSettings, seed: u64) -> Result<Library, TumorError> {
        settings.check()?;
        let mut sources = Vec::new();
        for table in settings.real.iter().filter(|table| table.weight > 0.0) {
            let name = table.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let source = Source::real(name, table.weight, read_segments(&table.path, table.genome)?, settings);
            if source.tumors.is_empty() {
                let cause = "no tumour looks like absolute copy number (mostly whole numbers, and few zeros); \
                             `curate = false` takes them as they are";
                return Err(TumorError::Segments { path: table.path.clone(), cause: cause.into() });
            }
            sources.push(source);
        }
        if settings.simulated_weight > 0.0 {
            sources.push(Source::simulated(settings, seed));
        }
        if sources.iter().all(|source| source.patients().len() < 3) {
            return Err(TumorError::Settings("a split needs a table of three patients, or simulated tumours".into()));
        }
        let library = Library::of(settings, sources).expect("a source has tumours");
        if !library.is_visible(&library.draw(&mut stream(seed, STREAMS - 1))) {
            return Err(TumorError::Settings(format!(
                "hardly a tumour reaches min_altered = {}",
                settings.min_altered
            )));
        }
        Ok(library)
    }

    /// A library that draws `tumors` evenly and exactly as they are.
    ///
    /// # Panics
    /// If `tumors` is empty, which the result of [`read_segments`] never is.
    pub fn from_real(tumors: Vec<RealTumor>) -> Library {
        let settings = TumorSettings::paper();
        Library::of(&settings, vec![Source::real("real".into(), 1.0, tumors, &settings)]).expect("there are tumours")
    }

    fn of(settings: &TumorSettings, sources: Vec<Source>) -> Option<Library> {
        let (mut tumors, mut weights) = (Vec::new(), Vec::new());
        for source in &sources {
            let total: f64 = source.tumors.iter().map(|tumor| tumor.weight).sum();
            weights.extend(source.tumors.iter().map(|tumor| source.weight * tumor.weight / total));
            tumors.extend_from_slice(&source.tumors);
        }
        let alike =
            std::array::from_fn(|kind| tumors.iter().filter(|tumor| tumor.kind() == Some(kind)).cloned().collect());
        Some(Library { settings: settings.clone(), sources, tumors, choice: WeightedIndex::new(weights).ok()?, alike })
    }

    /// Splits each source by history or patient. A source's split does not depend on the others,
    /// so the held-out histories can be made again without the real tumours.
    ///
    /// # Panics
    /// If no source has three patients, which [`Library::build`] rules out.
    pub fn split(&self, seed: u64) -> Splits {
        let split = |source: &Source| source.split(self.settings.validation, &mut stream(seed, STREAMS - 2));
        let parts: Vec<[Source; 3]> = self.sources.iter().map(split).collect();
        let part = |index: usize| {
            let sources = parts.iter().map(|parts| parts[index].clone()).collect();
            Library::of(&self.settings, sources).expect("a source has three patients")
        };
        Splits { train: part(0), validation: part(1), test: part(2) }
    }

    /// A line per source, with its size and weight.
    pub fn sources(&self) -> Vec<String> {
        let line =
            |source: &Source| format!("{}: {} tumours, weight {}", source.name, source.tumors.len(), source.weight);
        self.sources.iter().map(line).collect()
    }

    /// Draws a bulk profile.
    pub fn draw(&self, rng: &mut Rng) -> Bulk {
        let visible = (0..MOST_REJECTIONS).map(|_| self.candidate(rng)).find(|bulk| self.is_visible(bulk));
        visible.unwrap_or_else(|| self.candidate(rng))
    }

    fn is_visible(&self, bulk: &Bulk) -> bool {
        self.settings.min_altered == 0.0 || f64::from(bulk.altered_share()) >= self.settings.min_altered
    }

    fn candidate(&self, rng: &mut Rng) -> Bulk {
        let settings = &self.settings;
        if settings.whole_arms > 0.0 && rng.random_bool(settings.whole_arms) {
            return Bulk::of_whole_arms(rng);
        }
        let mut copies = match &self.tumors[rng.sample(&self.choice)].genome {
            Genome::Simulated { rng: own, history } => {
                let simulate =
                    |own: &mut Rng| History::simulate(&Evolution::draw(settings, own), settings.cells, own).0;
                history.get_or_init(|| simulate(&mut own.clone())).mix(&settings.mixing, rng)
            }
            Genome::Real { runs, kind, altered } => {
                let mut copies = runs.expand();
                if rng.random_bool(settings.swapping)
                    && let Some(Genome::Real { runs, .. }) = self.alike[*kind].choose(rng).map(|donor| &donor.genome)
                {
                    runs.write(rng.random(), &mut copies);
                }
                if rng.random_bool(settings.subclones) {
                    settings.mixing.add_subclones(&mut copies, *altered, settings.cells, rng);
                }
                copies
            }
        };
        if rng.random_bool(settings.extreme_amplicons) {
            amplicon::add_extreme(&mut copies, settings.fitted > 0.0, rng);
        }
        Bulk::new(copies)
    }
}
