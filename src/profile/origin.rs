//! Whether a run that stands out is the tumour's, or has another cause. That is a question of likelihood.
//!
//! A tumour moves all of its runs by multiples of one step. An inherited variant moves its run by a half, and a blood
//! clone moves one of a few known places, alone. Each cause gives a run a density: how many such runs a genome has per
//! unit of shift. The step is unknown, so a run's odds are averaged over its posterior, which all of the runs decide.

use std::f32::consts::{LOG2_E, TAU};
use std::ops::Range;

use multiversion::multiversion;

use super::{Event, EventKind, Piece, Profile, Variant};
use crate::genome::{Build, Chrom};
use crate::numeric::{exp2, log2, median, weighted_median};

/// A piece stands out if it shifts by this share of the usual level, and by this many SDs, drift included.
const LEAST_SHIFT: f32 = 0.02;
const LEAST_SDS: f32 = 5.0;
const DRIFT: f32 = 0.003;

/// The hypotheses about the genome: no tumour step, then steps evenly spaced in the logarithm. Plasma always holds some
/// healthy DNA, so no step reaches a half.
const HYPOTHESES: usize = 64;
const STEP_RANGE: Range<f32> = 0.01..0.475;
/// The prior odds that a genome with only a few such runs has a tumour, rather than variants or a blood clone.
const QUIET_TUMOR_ODDS: f32 = 0.015;
/// The shares of a tumour's runs that lie one to four steps away. The rest are subclonal or further.
const ON_STEP: [f32; 4] = [0.56, 0.16, 0.05, 0.03];
/// Once no tumour is detected, a tumour is taken to make only this share of its usual number of runs.
const UNDETECTED: f32 = 0.15;
/// The relative SD of a run about its step.
const STEP_SCATTER: f32 = 0.03;

/// Inherited variants and blood clones per genome. Both are far above the population's rates, since taking one for a
/// tumour is the worse mistake.
const INHERITED_RATE: f32 = 0.05;
const BLOOD_CLONE_RATE: f32 = 0.1;
/// An inherited variant's shift, which stray reads keep just under a half, and its SD.
const INHERITED_SHIFT: f32 = 0.495;
const INHERITED_SD: f32 = 0.012;
/// People are not born with longer variants, but for the trisomies of these chromosomes.
const LONGEST_INHERITED: u32 = 40_000_000;
const VIABLE_TRISOMIES: [usize; 3] = [13, 18, 21];
/// Amplicons and the background's dips are shorter than this.
const LONGEST_FOCAL: u32 = 12_000_000;
/// The mean shift of those dips.
const DIP: f32 = 0.025;
/// A blood clone's shift is this many times the median piece's, or more.
const LONE: f32 = 8.0;

/// Neighbouring pieces that stand out alike.
struct Run {
    chrom: Chrom,
    bins: Range<usize>,
    bases: Range<u32>,
    is_whole_chromosome: bool,
    /// Its ratio over the usual one, less 1.
    shift: f32,
    sd: f32,
}

/// The runs that are likelier to have another cause than to be the tumour's. `seems_free` says that none was detected.
pub(super) fn other_causes(profile: &Profile, seems_free: bool) -> Vec<Event> {
    let pieces = profile.autosomal_pieces();
    let usual = weighted_median(pieces.iter().map(|piece| (piece.ratio, piece.measured as f32)));
    let unrest = weighted_median(pieces.iter().map(|piece| ((piece.ratio / usual - 1.0).abs(), piece.measured as f32)));
    let runs = runs(profile, usual);
    let causes: Vec<_> = runs.iter().map(|run| run.other_cause(profile.grid.build(), unrest)).collect();
    let is_candidate = |index: &usize| causes[*index].1 > 1e-3;
    if !(0..runs.len()).any(|index| is_candidate(&index)) {
        return Vec::new();
    }
    // A tumour with many runs has more of any one kind.
    let richness =
        if seems_free { UNDETECTED } else { causes.iter().filter(|cause| cause.1 < 0.1).count().max(1) as f32 };
    let steps: [f32; HYPOTHESES] = std::array::from_fn(step);
    let totals: Vec<_> =
        runs.iter().zip(&causes).map(|(run, cause)| densities(run, &steps, richness, cause.1)).collect();
    let mut log_weights = [log2(QUIET_TUMOR_ODDS / (HYPOTHESES - 1) as f32); HYPOTHESES];
    log_weights[0] = 0.0;
    for totals in &totals {
        log_weights.iter_mut().zip(totals).for_each(|(log_weight, &total)| *log_weight += log2(total));
    }
    let top = log_weights.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = log_weights.iter().map(|log_weight| exp2((log_weight - top).max(-40.0))).collect();
    let is_likelier = |&index: &usize| {
        let share = weights.iter().zip(&totals[index]).map(|(weight, total)| weight * causes[index].1 / total);
        2.0 * share.sum::<f32>() > weights.iter().sum()
    };
    let event = |index: usize| {
        let Run { bins, shift, sd, .. } = &runs[index];
        Event::new(causes[index].0, profile.grid, bins.clone(), [usual * (1.0 + shift), usual, usual * sd])
    };
    (0..runs.len()).filter(is_candidate).filter(is_likelier).map(event).collect()
}

fn step(hypothesis: usize) -> f32 {
    STEP_RANGE.start * exp2(log2(STEP_RANGE.end / STEP_RANGE.start) * hypothesis as f32 / (HYPOTHESES - 1) as f32)
}

/// Under each hypothesis, the density of such runs from the `other` cause, the background and the tumour.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn densities(run: &Run, steps: &[f32; HYPOTHESES], richness: f32, other: f32) -> [f32; HYPOTHESES] {
    let (size, is_focal) = (run.shift.abs(), run.bases.len() as u32 <= LONGEST_FOCAL);
    let falling = |exponent: f32| exp2((-LOG2_E * exponent).max(-40.0));
    let background = 1e-4 + falling(size / DIP) / DIP * if is_focal { 0.3 } else { 0.03 };
    // An amplicon shows even where the tumour is too faint for its steps to.
    let amplicon = if is_focal && run.shift > 0.0 { 0.25 / (size + 0.1) } else { 0.0 };
    let mut densities = [other + background + richness * amplicon; HYPOTHESES];
    let variance = run.sd.powi(2) + (STEP_SCATTER * size).powi(2);
    // Gains reach further than losses, which end at no copies.
    let (peak, reach) = ((TAU * variance).sqrt().recip(), if run.shift > 0.0 { 2.5 } else { 1.0 });
    for (density, &step) in densities.iter_mut().zip(steps).skip(1) {
        let near = |steps: usize| ON_STEP[steps - 1] * falling((size - steps as f32 * step).powi(2) / (2.0 * variance));
        let between = 0.2 * falling(size / (reach * step)) / (reach * step);
        *density += 0.5 * richness * (peak * (near(1) + near(2) + near(3) + near(4)) + between);
    }
    densities
}

fn runs(profile: &Profile, usual: f32) -> Vec<Run> {
    let (grid, pieces) = (profile.grid, profile.autosomal_pieces());
    let shift = |piece: &Piece| piece.ratio / usual - 1.0;
    let stands_out =
        |piece: &Piece| shift(piece).abs() > LEAST_SHIFT.max(LEAST_SDS * (piece.variance + DRIFT * DRIFT).sqrt());
    let chrom = |piece: &Piece| grid.bin(piece.bins.start).chrom;
    // A piece of one bin is an event's edge, which it only partly covers.
    let alike = |a: &Piece, b: &Piece| {
        let (ratio, is_edge) = (shift(a) / shift(b), a.measured.min(b.measured) == 1);
        stands_out(a)
            && stands_out(b)
            && chrom(a) == chrom(b)
            && ((0.6..1.7).contains(&ratio) || (is_edge && ratio > 0.0))
    };
    let run = |parts: &[Piece]| {
        let (chrom, bins) = (chrom(&parts[0]), parts[0].bins.start..parts[parts.len() - 1].bins.end);
        let measured = |parts: &[Piece]| parts.iter().map(|piece| piece.measured).sum::<usize>();
        let before = |bin: usize| pieces.partition_point(|piece| piece.bins.start < bin);
        let on_chrom = measured(&pieces[before(grid.range(chrom).start)..before(grid.range(chrom).end)]);
        let (ratio, sd) = inner_level(profile, parts);
        Run {
            bases: grid.bin(bins.start).start..grid.bin(bins.end - 1).end,
            is_whole_chromosome: 10 * measured(parts) >= 8 * on_chrom,
            shift: ratio / usual - 1.0,
            sd: sd / usual,
            chrom,
            bins,
        }
    };
    pieces.chunk_by(alike).filter(|parts| stands_out(&parts[0])).map(run).collect()
}

/// A run's ratio and its SD, without the two bins at its ends, which the event may only partly cover.
fn inner_level(profile: &Profile, parts: &[Piece]) -> (f32, f32) {
    /// The SD of a run of one or two bins, which the event may cover only in part.
    const UNCOVERED: f32 = 0.08;
    /// In a piece of this many bins, the ends hardly count.
    const LONG: usize = 60;
    let longest = parts.iter().max_by_key(|piece| piece.measured).unwrap_or(&parts[0]);
    if longest.measured >= LONG {
        return (longest.ratio, (longest.variance * longest.ratio).sqrt());
    }
    let bins = (parts[0].bins.start..parts[parts.len() - 1].bins.end).filter(|&bin| profile.weights[bin] > 0.0);
    let values: Vec<f32> = bins.map(|bin| profile.log2[bin]).collect();
    match &values[..] {
        [_, inner @ .., _] if !inner.is_empty() => {
            let ratio = exp2(median(inner.iter().copied()));
            (ratio, 1.2 * profile.noise * (ratio / inner.len() as f32).sqrt())
        }
        ends => {
            let furthest = ends.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
            (exp2(furthest), profile.noise.hypot(UNCOVERED))
        }
    }
}

impl Run {
    /// The likeliest cause other than the tumour, and its density. `unrest` is the median piece's shift.
    fn other_cause(&self, build: Build, unrest: f32) -> (EventKind, f32) {
        let size = self.shift.abs();
        let inherited = self.variant().map(|variant| {
            // Student's t with 4 degrees of freedom.
            let sd = self.sd.hypot(INHERITED_SD);
            let density = 0.375 / sd * (1.0 + ((size - INHERITED_SHIFT) / sd).powi(2) / 4.0).powf(-2.5);
            (EventKind::Inherited(variant), INHERITED_RATE * density)
        });
        // Uniform in the logarithm of the shift, from the least up to a half.
        let clone = (self.is_typical_of_blood(build) && (LONE * unrest..0.5).contains(&size))
            .then(|| (EventKind::BloodClone, BLOOD_CLONE_RATE / (size * (0.5 / LEAST_SHIFT).ln())));
        let dropout = (self.shift < -0.6).then_some((EventKind::Dropout, 0.05));
        let causes = [inherited, clone, dropout].into_iter().flatten();
        causes.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((EventKind::Focal, 0.0))
    }

    fn variant(&self) -> Option<Variant> {
        if self.is_whole_chromosome {
            return (self.shift > 0.0 && VIABLE_TRISOMIES.contains(&(self.chrom.index() + 1)))
                .then_some(Variant::Trisomy);
        }
        let variant = if self.shift < 0.0 { Variant::Deletion } else { Variant::Duplication };
        (self.bases.len() as u32 <= LONGEST_INHERITED).then_some(variant)
    }

    /// Whether it is +12, or a deletion inside 20q or 13q over the part that blood clones lose: 20q12 and 13q14.
    fn is_typical_of_blood(&self, build: Build) -> bool {
        let inside_arm =
            !self.is_whole_chromosome && self.bases.start + 5_000_000 > crate::genome::centromere(build, self.chrom);
        let loses = |part: Range<u32>| {
            self.shift < 0.0 && inside_arm && self.bases.start < part.end && part.start < self.bases.end
        };
        match self.chrom.index() + 1 {
            12 => self.shift > 0.0 && self.is_whole_chromosome,
            13 => loses(49_500_000..51_500_000),
            20 => loses(39_000_000..44_000_000),
            _ => false,
        }
    }
}
