//! The steps from a sample's coverage to its profile.

use std::collections::HashMap;
use std::f32::consts::LN_2;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use multiversion::multiversion;

use super::background::Regression;
use super::design::Design;
use super::pieces::partition;
use super::{Mask, Piece, Profile, Templates, germline, sex};
use crate::genome::Grid;
use crate::input::{Coverage, Unit};
use crate::numeric::{dot, exp2, log2, mean, neighbour_noise, sum_by};

/// The first fit, before any breakpoint is known, takes the tumour as constant over this many 500 kb bins.
const FIRST_STRETCH: usize = 20;
/// No background moves a bin further than this from its stretch, in log2.
const MAX_WIGGLE: f32 = 0.6;
/// A bin this many SDs from its neighbours' median is a spike.
const SPIKE_SDS: f32 = 5.0;
/// Keeps z-scores finite on input with no noise, such as a table of segment means.
const MIN_NOISE: f32 = 1e-4;
/// Log2 ratios are kept within this of the mean, beyond any real amplification.
const MAX_LOG2: f32 = 10.0;

/// Removes the background from samples, with one set of templates.
#[derive(Debug)]
pub struct Corrector {
    templates: Templates,
    designs: Mutex<HashMap<Grid, Arc<Design>>>,
}

impl Corrector {
    /// With no templates, it corrects for GC and mappability alone.
    pub fn new(templates: Templates) -> Corrector {
        Corrector { templates, designs: Mutex::default() }
    }

    /// The patterns that it removes.
    pub fn templates(&self) -> &Templates {
        &self.templates
    }

    /// The corrector with `more` templates. For samples on `grid`, it is quicker to make than a new one.
    pub fn extended(&self, more: &Templates, grid: Grid) -> Corrector {
        let design = Arc::new(self.design(grid).extended(more));
        Corrector { templates: self.templates.extended(more), designs: Mutex::new(HashMap::from([(grid, design)])) }
    }

    /// Why each bin of `grid` is left out of every sample, if it is.
    pub fn masks(&self, grid: Grid) -> Vec<Option<Mask>> {
        self.design(grid).masks.clone()
    }

    fn design(&self, grid: Grid) -> Arc<Design> {
        let mut designs = self.designs.lock().unwrap_or_else(PoisonError::into_inner);
        designs.entry(grid).or_insert_with(|| Arc::new(Design::new(&self.templates, grid))).clone()
    }

    /// Masks, fits and subtracts. Multiplying every count by a constant changes nothing.
    pub fn correct(&self, coverage: &Coverage) -> Profile {
        let (grid, design) = (coverage.grid, self.design(coverage.grid));
        let mut masks = design.masks.clone();
        let (present, raw) = read_log2(coverage, &design, &mut masks);
        let before = |end: usize| present.partition_point(|&position| (position as usize) < end);
        let count = before(design.autosomal);
        let (observed, autosomal) = (&present[..count], &raw[..count]);
        let starts = std::iter::once(&0).chain(&design.arm_ends);
        let arms = starts.zip(&design.arm_ends).map(|(&start, &end)| before(start)..before(end));
        let arms: Vec<_> = arms.filter(|arm| !arm.is_empty()).collect();

        let background = fit_background(&Regression::new(&design, observed), observed, autosomal, &arms, grid);
        let mut corrected = subtract(&raw, &background, &present);
        let centre = mean(&corrected[..count]);
        corrected.iter_mut().for_each(|value| *value -= centre);
        let mut smooth = corrected[..count].to_vec();
        let noise = neighbour_noise(&smooth).max(MIN_NOISE);
        let spikes = despike(&mut smooth, noise, grid);
        let stretches = partition(&smooth, &arms, noise);
        make_linear(&mut smooth);

        let kept = &design.kept[..];
        let bin = |index: usize| kept[present[index] as usize] as usize;
        let piece = |stretch: &Range<usize>| Piece {
            bins: bin(stretch.start)..bin(stretch.end - 1) + 1,
            measured: stretch.len(),
            ratio: mean(&smooth[stretch.clone()]),
        };
        let mut pieces = stretches.iter().map(piece).collect();
        let germline = germline::extract(&mut pieces, grid, noise * LN_2);
        let (mut log2, mut ratio) = (vec![f32::NAN; grid.bin_count()], vec![f32::NAN; grid.bin_count()]);
        for (spread, values) in [(&mut log2[..], corrected), (&mut ratio[..], smooth)] {
            present.iter().zip(values).for_each(|(&at, value)| spread[kept[at as usize] as usize] = value);
        }
        for event in &germline {
            if let (Some(first), Some(last)) =
                (grid.index(event.chrom, event.start), grid.index(event.chrom, event.end - 1))
            {
                ratio[first..=last].fill(f32::NAN);
            }
        }
        let fitted = &background[..design.autosomal];
        Profile {
            sex: sex::call(coverage, &log2, &masks),
            noise: noise * LN_2,
            background: (dot(fitted, fitted) / fitted.len().max(1) as f32).sqrt(),
            spike_share: spikes as f32 / count.max(1) as f32,
            grid,
            log2,
            masks,
            ratio,
            pieces,
            germline,
        }
    }
}

/// The positions in `design.kept` that have data, and their centred log2 values. Masks the others.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn read_log2(coverage: &Coverage, design: &Design, masks: &mut [Option<Mask>]) -> (Vec<u32>, Vec<f32>) {
    let linear = coverage.unit != Unit::Log2Ratio;
    let (mut present, mut values, mut count) = (vec![0; design.kept.len()], vec![0.0; design.kept.len()], 0);
    let least = if linear { 0.0 } else { f32::NEG_INFINITY };
    for (position, &bin) in (0..).zip(&design.kept) {
        let value = coverage.values.get(bin as usize).copied().unwrap_or(f32::NAN);
        let usable = (value > least) & (value < f32::INFINITY);
        (present[count], values[count]) = (position, value);
        masks[bin as usize] = (!usable).then_some(Mask::NoData);
        count += usize::from(usable);
    }
    present.truncate(count);
    values.truncate(count);
    if linear {
        values.iter_mut().for_each(|value| *value = log2(*value));
    }
    let autosomal = present.partition_point(|&position| (position as usize) < design.autosomal);
    let centre = sum_by(&values[..autosomal], |value| value.clamp(-64.0, 64.0)) / autosomal.max(1) as f32;
    values.iter_mut().for_each(|value| *value = (*value - centre).clamp(-MAX_LOG2, MAX_LOG2));
    (present, values)
}

/// Fits twice: on short stretches, then on the longer ones between the breakpoints that this reveals.
fn fit_background(
    regression: &Regression,
    observed: &[u32],
    log2: &[f32],
    arms: &[Range<usize>],
    grid: Grid,
) -> Vec<f32> {
    let length = (FIRST_STRETCH / grid.coarseness()).max(4);
    let split = |arm: Range<usize>| arm.clone().step_by(length).map(move |start| start..arm.end.min(start + length));
    let stretches: Vec<_> = arms.iter().cloned().flat_map(split).collect();
    let mut target = log2.to_vec();
    clip_to_stretches(&mut target, &stretches, MAX_WIGGLE);
    let first = regression.fit(&target, &stretches, neighbour_noise(log2));

    let mut residual = subtract(log2, &first, observed);
    let noise = neighbour_noise(&residual).max(MIN_NOISE);
    despike(&mut residual, noise, grid);
    let stretches = partition(&residual, arms, noise);
    // One step of Huber's robust regression: outliers are pulled in to the first fit.
    clip_to_stretches(&mut residual, &stretches, 3.0 * noise);
    residual.iter_mut().zip(observed).for_each(|(value, &position)| *value += first[position as usize]);
    regression.fit(&residual, &stretches, noise)
}

fn subtract(log2: &[f32], background: &[f32], positions: &[u32]) -> Vec<f32> {
    log2.iter().zip(positions).map(|(value, &position)| value - background[position as usize]).collect()
}

fn clip_to_stretches(values: &mut [f32], stretches: &[Range<usize>], limit: f32) {
    for stretch in stretches {
        let centre = mean(&values[stretch.clone()]);
        values[stretch.clone()].iter_mut().for_each(|value| *value = (*value - centre).clamp(-limit, limit));
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn make_linear(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = exp2(*value));
}

/// Replaces spikes of up to 1 Mb, or one bin, by their neighbours' median, and counts them.
/// At that size a tumour's event cannot be told from a common variant or a mapping artefact.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn despike(values: &mut [f32], noise: f32, grid: Grid) -> usize {
    let length = values.len();
    if length < 5 {
        return 0;
    }
    let low = |a: f32, b: f32| if a < b { a } else { b };
    let high = |a: f32, b: f32| if a < b { b } else { a };
    let middle = |a, b, c| high(low(a, b), low(high(a, b), c));
    let padded = [&values[2..4], &*values, &values[length - 4..length - 2]].concat();
    let [a, b, d, e] = [0, 1, 3, 4].map(|shift| &padded[shift..shift + length]);
    let (wide, limit) = (grid.coarseness() == 1, SPIKE_SDS * noise);
    let mut spikes = 0;
    for (at, value) in values.iter_mut().enumerate() {
        let (left, right) = if wide {
            (high(low(a[at], b[at]), low(d[at], e[at])), low(high(a[at], b[at]), high(d[at], e[at])))
        } else {
            (b[at], d[at])
        };
        let local = middle(left, *value, right);
        let spike = (*value - local).abs() > limit;
        *value = if spike { local } else { *value };
        spikes += u32::from(spike);
    }
    spikes as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Build, Chrom, Tracks};
    use crate::profile::{GermlineKind, Sex, gc_score};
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
        crate::numeric::median(profile.ratio[profile.grid.range(Chrom::numbered(number).unwrap())].iter().copied())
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
        let kinds: Vec<_> = profile.germline.iter().map(|event| event.kind).collect();
        assert_eq!(kinds, [GermlineKind::Deletion, GermlineKind::Trisomy]);
        assert_eq!(profile.germline[0].to_string(), "germline deletion at chr3:30-34 Mb");
        assert!(level(&profile, 21).is_nan());
    }

    #[test]
    fn the_same_events_in_an_aneuploid_genome_are_the_tumours() {
        assert!(
            correct(|chrom, _| if chrom == 21 { 1.5 } else { 1.0 + 0.15 * (chrom % 2) as f32 }).germline.is_empty()
        );
    }

    #[test]
    fn a_focal_gain_in_a_quiet_tumour_is_the_tumours() {
        let profile = correct(|chrom, megabase| match (chrom, megabase) {
            (8, 100..115) => 1.3,
            (3, _) => 0.85,
            _ => 1.0,
        });
        assert_eq!(profile.germline, []);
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
