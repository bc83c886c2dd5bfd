//! The steps from a sample's coverage to its profile.

use std::collections::HashMap;
use std::f32::consts::LN_2;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use multiversion::multiversion;

use super::design::Design;
use super::pieces::{arms, partition};
use super::{Event, EventKind, Log2Ratios, Mask, Piece, Preprocessing, Profile, Sequencing, SexEvidence, Templates};
use super::{background, despike, dropout, origin};
use crate::genome::{Chrom, Grid};
use crate::input::{Coverage, Unit};
use crate::numeric::{exp2, gather, log2, mean, neighbour_noise, sum_by};

/// Keeps z-scores finite on input with no noise, such as a table of segment means.
pub(super) const MIN_NOISE: f32 = 1e-4;
/// Log2 ratios are kept within this of the mean, beyond any real amplification.
const MAX_LOG2: f32 = 10.0;
/// Where X shares its sequence with Y, in either build: the first pseudoautosomal region and the
/// X-transposed region. Their coverage follows the donor's sex and the aligner's settings.
const SHARED_WITH_Y: [Range<u32>; 2] = [0..2_800_000, 88_000_000..93_500_000];

/// Removes the background from samples, with one set of templates.
#[derive(Debug)]
pub struct Corrector {
    preprocessing: Preprocessing,
    templates: Templates,
    designs: Mutex<HashMap<Grid, Arc<Design>>>,
}

impl Corrector {
    /// With the current preprocessing. With no templates, it corrects for the sequence alone.
    pub fn new(templates: Templates) -> Corrector {
        Corrector::with_preprocessing(Preprocessing::CURRENT, templates)
    }

    /// With the preprocessing that a model was trained with.
    pub fn with_preprocessing(preprocessing: Preprocessing, templates: Templates) -> Corrector {
        Corrector { preprocessing, templates, designs: Mutex::default() }
    }

    /// The patterns that it removes.
    pub fn templates(&self) -> &Templates {
        &self.templates
    }

    /// The corrector with `more` templates. For samples on `grid`, it is quicker to make than a new one.
    pub fn extended(&self, more: &Templates, grid: Grid) -> Corrector {
        let design = Arc::new(self.design(grid).extended(more));
        let designs = Mutex::new(HashMap::from([(grid, design)]));
        Corrector { preprocessing: self.preprocessing, templates: self.templates.extended(more), designs }
    }

    /// Why each bin of `grid` is left out of every sample, if it is.
    pub fn masks(&self, grid: Grid) -> Vec<Option<Mask>> {
        self.design(grid).masks.clone()
    }

    fn design(&self, grid: Grid) -> Arc<Design> {
        let mut designs = self.designs.lock().unwrap_or_else(PoisonError::into_inner);
        designs.entry(grid).or_insert_with(|| Arc::new(Design::new(self.preprocessing, &self.templates, grid))).clone()
    }

    /// Masks, fits, subtracts and labels. Multiplying every count by a constant changes nothing.
    pub fn correct(&self, coverage: &Coverage) -> Profile {
        self.correct_without(coverage, &[])
    }

    /// The same, with the bins of the `known` autosomal events left out from the start.
    pub(crate) fn correct_without(&self, coverage: &Coverage, known: &[Event]) -> Profile {
        let (grid, design) = (coverage.grid, self.design(coverage.grid));
        let (mut log2, mut masks) = (raw_log2(coverage), design.masks.clone());
        let present = with_data(&log2, &mut masks);
        let (autosomal, on_x_or_y) = present.split_at(present.partition_point(|&bin| bin < grid.autosomal_bins()));
        let (left_out, mut observed) = ([&dropout::find(&log2, autosomal, grid), known].concat(), autosomal.to_vec());
        left_out.iter().for_each(|event| observed.retain(|bin| !event.bins.contains(bin)));
        let observed = &observed[..];

        let centre = sum_by(&gather(&log2, observed), |value| value.clamp(-64.0, 64.0)) / observed.len().max(1) as f32;
        log2.iter_mut().for_each(|value| *value = (*value - centre).clamp(-MAX_LOG2, MAX_LOG2));
        let background = background::fit(&design, observed, &gather(&log2, observed));
        log2.iter_mut().zip(&background).for_each(|(value, background)| *value -= background);
        let corrected = gather(&log2, observed);
        let (centre, noise) = (mean(&corrected), neighbour_noise(&corrected).max(MIN_NOISE));
        log2.iter_mut().for_each(|value| *value -= centre);

        let on_x: Vec<usize> = on_x_or_y.iter().copied().filter(|&bin| is_only_on_x(grid, bin)).collect();
        // X has no mask of unstable bins and, in a man, half the reads.
        let x_noise = neighbour_noise(&gather(&log2, &on_x)).max(noise);
        let weights = weights(&background, (noise * LN_2).powi(-2), [observed, &on_x]);
        let mut profile = Profile {
            sex: SexEvidence::measure(coverage, &log2, &masks),
            log2: Log2Ratios(log2),
            background: Log2Ratios(background),
            noise: noise * LN_2,
            sequencing: Sequencing::WholeGenome,
            pieces: Vec::new(),
            narrow_in_normal: Vec::new(),
            events: left_out,
            grid,
            weights,
            masks,
        };
        profile.add_pieces(observed, noise);
        profile.add_pieces(&on_x, x_noise);
        profile.add_other_causes(origin::other_causes(&profile, false));
        profile
    }
}

impl Profile {
    /// Splits the sorted `bins` into pieces, and labels the focal ones, which take no part in that.
    fn add_pieces(&mut self, bins: &[usize], noise: f32) {
        let mut smooth = gather(&self.log2, bins);
        despike(&mut smooth, noise, self.grid);
        for (&bin, &around) in bins.iter().zip(&smooth).filter(|&(&bin, &around)| around != self.log2[bin]) {
            let levels = [exp2(self.log2[bin]), exp2(around), self.weights[bin].sqrt().recip()];
            self.events.push(Event::new(EventKind::Focal, self.grid, bin..bin + 1, levels));
        }
        let runs = partition(&smooth, &arms(bins, self.grid), noise);
        let ratios = Log2Ratios(smooth).linear();
        let piece =
            |run: Range<usize>| Piece::over(bins[run.clone()].iter().copied(), mean(&ratios[run]), &self.weights);
        self.pieces.extend(runs.into_iter().map(piece));
    }

    /// The autosomes alone, with other linear `ratios` that have `information` times the weight. The events with
    /// other causes stand, and the pieces and focal events are found afresh.
    pub(crate) fn remeasured(&self, ratios: impl Iterator<Item = f32>, information: f32) -> Profile {
        let mut profile = Profile { pieces: Vec::new(), noise: self.noise / information.sqrt(), ..self.clone() };
        profile.events.retain(|event| event.kind != EventKind::Focal);
        profile.weights.iter_mut().for_each(|weight| *weight *= information);
        for (log2, ratio) in profile.log2.0.iter_mut().zip(ratios).filter(|(_, ratio)| ratio.is_finite()) {
            *log2 = ratio.max(exp2(-MAX_LOG2)).log2();
        }
        let is_used = |&bin: &usize| self.weights[bin] > 0.0 && self.other_cause_at(bin).is_none();
        let bins: Vec<usize> = (0..self.grid.autosomal_bins()).filter(is_used).collect();
        profile.add_pieces(&bins, profile.noise / LN_2);
        profile
    }

    /// Labels the inherited events that might have been a tumour's amplicons, now that no tumour is detected.
    pub(crate) fn reconsider_as_free_of_tumor(&mut self) {
        let is_new = |event: &Event| {
            matches!(event.kind, EventKind::Inherited(_))
                && event.bins.clone().all(|bin| self.other_cause_at(bin).is_none())
        };
        let events = origin::other_causes(self, true).into_iter().filter(is_new).collect();
        self.add_other_causes(events);
    }

    /// Each of `events` replaces the focal events inside it.
    fn add_other_causes(&mut self, events: Vec<Event>) {
        let is_covered = |focal: &Event| events.iter().any(|event| event.bins.contains(&focal.bins.start));
        self.events.retain(|event| event.kind != EventKind::Focal || !is_covered(event));
        self.events.extend(events);
        self.events.sort_by_key(|event| (event.kind == EventKind::Focal, event.bins.start));
    }
}

/// The log2 of every bin of the grid, or NaN where the input has no data.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn raw_log2(coverage: &Coverage) -> Vec<f32> {
    let mut values = coverage.values.clone();
    values.resize(coverage.grid.bin_count(), f32::NAN);
    if coverage.unit == Unit::Log2Ratio {
        values.iter_mut().for_each(|value| *value = if value.is_finite() { *value } else { f32::NAN });
    } else {
        let usable = |value: f32| (value > 0.0) & (value < f32::INFINITY);
        values.iter_mut().for_each(|value| *value = if usable(*value) { log2(*value) } else { f32::NAN });
    }
    values
}

/// The unmasked bins that have data. Masks the other unmasked ones.
fn with_data(log2: &[f32], masks: &mut [Option<Mask>]) -> Vec<usize> {
    // With no branch, since gaps fall where no processor can predict them.
    let (mut bins, mut count) = (vec![0; log2.len()], 0);
    for (bin, (value, mask)) in log2.iter().zip(masks).enumerate() {
        *mask = mask.or(value.is_nan().then_some(Mask::NoData));
        bins[count] = bin;
        count += usize::from(mask.is_none());
    }
    bins.truncate(count);
    bins
}

/// The `typical` weight at each of `bins`, less where the background takes reads away, and 0 elsewhere.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn weights(background: &[f32], typical: f32, bins: [&[usize]; 2]) -> Vec<f32> {
    let mut weights = vec![0.0; background.len()];
    bins.iter().for_each(|bins| bins.iter().for_each(|&bin| weights[bin] = typical));
    weights.iter_mut().zip(background).for_each(|(weight, background)| *weight *= exp2(background.clamp(-2.0, 1.0)));
    weights
}

fn is_only_on_x(grid: Grid, index: usize) -> bool {
    let bin = grid.bin(index);
    bin.chrom == Chrom::X && SHARED_WITH_Y.iter().all(|part| bin.end <= part.start || part.end <= bin.start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Build, Chrom, Sex, Tracks};
    use crate::profile::{Variant, gc_score};
    use crate::random::{normal, stream};

    /// Counts with a strong GC bias and 2% noise, times `signal` at each bin's chromosome and megabase.
    fn correct(signal: impl Fn(usize, u32) -> f32) -> Profile {
        let (grid, rng) = (Grid::finest(Build::Hg38), &mut stream(5, 0));
        let values = grid.bins().zip(&Tracks::of(Build::Hg38).gc).map(|(bin, &gc)| {
            let bias = 0.15 * gc_score(gc) - 0.05 * gc_score(gc).powi(2);
            2500.0 * bias.exp2() * signal(bin.chrom.index() + 1, bin.start / 1_000_000) * (1.0 + 0.02 * normal(rng))
        });
        Corrector::new(Templates::default()).correct(&Coverage { grid, unit: Unit::Count, values: values.collect() })
    }

    fn level(profile: &Profile, number: usize) -> f32 {
        crate::numeric::median(
            profile.damped().ratio[profile.grid.range(Chrom::numbered(number).unwrap())].iter().copied(),
        )
    }

    #[test]
    fn gains_of_gc_rich_chromosomes_survive_the_gc_fit() {
        let profile = correct(|chrom, _| if [17, 19, 22].contains(&chrom) { 1.1 } else { 1.0 });
        assert!((level(&profile, 19) / level(&profile, 4) - 1.1).abs() < 0.01);
        assert!((level(&profile, 16) / level(&profile, 4) - 1.0).abs() < 0.01);
        assert!((profile.noise - 0.02).abs() < 0.001);
    }

    #[test]
    fn inherited_events_are_named_and_left_out() {
        let profile = correct(|chrom, megabase| match (chrom, megabase) {
            (21, _) => 1.5,
            (3, 30..34) => 0.5,
            _ => 1.0,
        });
        let kinds: Vec<_> = profile.other_causes().map(|event| event.kind).collect();
        assert_eq!(kinds, [Variant::Deletion, Variant::Trisomy].map(EventKind::Inherited));
        assert_eq!(profile.other_causes().next().unwrap().to_string(), "germline deletion at chr3:30-34 Mb");
        assert!(level(&profile, 21).is_nan());
    }

    #[test]
    fn the_same_event_on_the_steps_of_an_aneuploid_genome_is_the_tumours() {
        assert!(
            correct(|chrom, _| if chrom == 21 { 1.5 } else { 1.0 + (chrom % 2) as f32 / 6.0 }).other_causes().count()
                == 0
        );
    }

    #[test]
    fn a_focal_gain_in_a_quiet_tumour_is_the_tumours() {
        let profile = correct(|chrom, megabase| match (chrom, megabase) {
            (8, 100..115) => 1.3,
            (3, _) => 0.85,
            _ => 1.0,
        });
        assert_eq!(profile.other_causes().count(), 0);
    }

    #[test]
    fn sex_follows_x_and_y() {
        for (x, y, sex) in
            [(1.0, 0.01, Sex::Female), (0.5, 0.4, Sex::Male), (0.5, f32::NAN, Sex::Male), (0.0, 0.0, Sex::Unknown)]
        {
            let profile = correct(|chrom, _| [1.0, x, y][chrom.saturating_sub(22)]);
            assert_eq!(profile.sex.call, sex, "X {x}, Y {y}");
        }
    }

    #[test]
    fn a_sample_with_no_reads_is_wholly_masked() {
        assert!(correct(|_, _| 0.0).masks.iter().all(Option::is_some));
    }
}
