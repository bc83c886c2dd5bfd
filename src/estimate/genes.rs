//! Each gene's copy number and status.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::segments::{
    CopyNumber, Direction, LARGE_STEP, Solution, amplification_threshold, normal_copies, single_copy_shift,
};
use super::{Call, Estimate, amplicons};
use crate::genome::{Bin, Chrom, Gene};
use crate::numeric::quantile;
use crate::profile::{Detail, FOCAL_SDS, Stretch, level_sd};

/// The width of a typical amplicon. A gene's least visible copy number is that of an event this wide around it.
const TYPICAL_WIDTH: u32 = 500_000;
/// A gene is called neutral only if the sample could have shown this many copies of it, or twice the threshold of
/// amplification if that is more.
const MUST_SHOW: f64 = 12.0;
/// A segment's direction is a gene's from this confidence.
const CONFIDENT: f64 = 0.8;
/// An amplification or deletion passes its limit in copies by this many SDs, and differs from neutral by this many.
const LIMIT_SDS: f64 = 1.28;
const NEUTRAL_SDS: f64 = 4.5;
/// Cells do not survive losing more bases of both copies.
const LONGEST_DELETION: u32 = 15_000_000;
/// A lab's own dips are narrower than this.
const LONGEST_DIP: u32 = 5_000_000;
/// Cancer-free training donors have dozens of narrow bumps each. Where genes are dense and GC is high, most are no
/// wider than this, and rise by less than this share.
const WIDEST_BUMP: u32 = 300_000;
const HIGHEST_BUMP: f32 = 0.4;
/// The draws behind an interval.
const DRAWS: usize = 200;

/// What a sample shows of a gene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Over twice the tumour's commonest copy number, and at least 5.
    Amplified,
    /// No copies.
    Deleted,
    /// More than the commonest.
    Gain,
    /// Fewer.
    Loss,
    /// As many, in a sample that would have shown an amplification.
    Neutral,
    /// There is too little tumour to tell.
    Undetermined,
    /// The input has no usable bins there, or something other than the tumour changes them.
    NotMeasured,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Status {
    /// Its name in output files.
    pub fn name(self) -> &'static str {
        match self {
            Status::Amplified => "amplified",
            Status::Deleted => "deleted",
            Status::Gain => "gain",
            Status::Loss => "loss",
            Status::Neutral => "neutral",
            Status::Undetermined => "undetermined",
            Status::NotMeasured => "not_measured",
        }
    }
}

/// A row of `ID.genes.tsv`. What does not apply is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GeneCall {
    /// The gene's name.
    pub gene: String,
    /// Its chromosome.
    pub chrom: Option<Chrom>,
    /// Its first base, from 0.
    pub start: Option<u32>,
    /// One past its last base.
    pub end: Option<u32>,
    /// What the sample shows of it.
    pub status: Status,
    /// The log2 ratio of the stretch that it lies in. A man's X is against one copy.
    pub log2: Option<f32>,
    /// The copies in the tumour, unrounded, at the sample's solution.
    pub copies: Option<f32>,
    /// The bottom of their 95% interval, which allows for the noise, the fraction and the ploidy.
    pub copies_low: Option<f32>,
    /// The top of it.
    pub copies_high: Option<f32>,
    /// The bases of that stretch.
    pub event_width: Option<u32>,
    /// The fewest copies that this sample could have shown, in an event of 500 kb around the gene.
    pub least_visible_copies: Option<f32>,
    /// Where that stretch lies.
    #[serde(skip)]
    pub event_place: Option<Bin>,
}

impl GeneCall {
    /// Where the gene lies, if the sample's build has it.
    pub fn place(&self) -> Option<Bin> {
        Some(Bin { chrom: self.chrom?, start: self.start?, end: self.end? })
    }
}

/// Calls the genes of one sample.
pub struct GeneCaller<'a> {
    estimate: &'a Estimate,
    copy_number: &'a CopyNumber,
    detail: &'a Detail,
    stretches: Vec<Stretch>,
    /// Equally likely solutions, each with a standard normal error.
    draws: Vec<(Solution, f64)>,
    /// The intervals so far, by stretch, since many genes share one.
    intervals: HashMap<usize, [f32; 2]>,
}

impl<'a> GeneCaller<'a> {
    /// For a sample with its segments and its [`Estimate::detail`].
    pub fn new(estimate: &'a Estimate, copy_number: &'a CopyNumber, detail: &'a Detail) -> Self {
        let with_errors = |solution: Solution| {
            let error = |index: usize| Normal::standard().inverse_cdf((index as f64 + 0.5) / DRAWS as f64);
            let plausible = estimate.plausible_solutions(DRAWS).into_iter().enumerate();
            plausible.map(|(index, (fraction, ploidy))| (solution.moved_to(fraction, ploidy), error(index))).collect()
        };
        let draws = copy_number.solution.map(with_errors).unwrap_or_default();
        GeneCaller {
            stretches: detail.stretches(&estimate.profile),
            intervals: HashMap::new(),
            estimate,
            copy_number,
            detail,
            draws,
        }
    }

    /// What the sample shows of `gene`.
    pub fn call(&mut self, gene: &Gene) -> GeneCall {
        let (profile, place) = (&self.estimate.profile, gene.place(self.estimate.profile.grid.build()));
        let unmeasured = GeneCall {
            gene: gene.name.clone(),
            chrom: place.map(|place| place.chrom),
            start: place.map(|place| place.start),
            end: place.map(|place| place.end),
            status: Status::NotMeasured,
            log2: None,
            copies: None,
            copies_low: None,
            copies_high: None,
            event_width: None,
            least_visible_copies: None,
            event_place: None,
        };
        let Some((place, index)) = place.and_then(|place| Some((place, self.stretch_of(place)?))) else {
            return unmeasured;
        };
        let (stretch, normal) = (self.stretches[index].clone(), normal_copies(profile, place.chrom));
        let relative = stretch.ratio * single_copy_shift(profile, place.chrom).exp2();
        let measured = GeneCall {
            log2: Some(relative.log2()),
            event_width: Some(stretch.place.width()),
            event_place: Some(stretch.place),
            ..unmeasured
        };
        let bin = profile.grid.index(place.chrom, place.start.midpoint(place.end));
        if self.estimate.call == Call::Unreliable || bin.and_then(|bin| profile.other_cause_at(bin)).is_some() {
            return measured;
        }
        let is_common = stretch.may_be_inherited(profile, profile.pieces[stretch.piece].ratio);
        let is_covered = 2 * stretch.place.overlap(place) >= place.width();
        let least_visible = normal.and_then(|normal| self.least_visible(place, normal));
        let measured = GeneCall { least_visible_copies: least_visible.map(|copies| copies as f32), ..measured };
        let Some((solution, normal)) = self.copy_number.solution.zip(normal) else {
            // The fraction is unknown, but even a fraction of 1 gives a lower bound on the copies.
            let is_strong = is_covered
                && !is_common
                && amplicons::is_strong(
                    stretch.ratio,
                    level_sd(1.0, self.detail.mean(stretch.bins).1, stretch.place.width()),
                );
            let copies_low = is_strong.then_some(2.0 * (stretch.ratio - 2.0 * stretch.sd));
            return GeneCall {
                status: if is_strong { Status::Amplified } else { Status::Undetermined },
                copies_low,
                ..measured
            };
        };
        let [low, high] = self.interval(index, normal);
        let around = profile.pieces[stretch.piece].ratio;
        let is_bump = stretch.is_focal
            && stretch.place.width() <= WIDEST_BUMP
            && around.max(stretch.ratio / around) < 1.0 + HIGHEST_BUMP;
        let status = match self.status(&stretch, bin, &solution, normal) {
            // A real amplicon covers most of the gene. A pile-up in one intron does not.
            Status::Amplified if !is_covered => Status::Undetermined,
            Status::Amplified | Status::Gain if is_bump => Status::Undetermined,
            _ if is_common => Status::Undetermined,
            // Under another fraction and ploidy that the data allow, it is only a gain.
            Status::Amplified if low.round() < amplification_threshold(1) as f32 => Status::Gain,
            Status::Neutral if least_visible > Some(MUST_SHOW.max(2.0 * self.threshold())) => Status::Undetermined,
            status => status,
        };
        let copies = solution.copies(stretch.ratio.into(), normal).max(0.0) as f32;
        GeneCall {
            status,
            copies: Some(copies),
            copies_low: Some(low.min(copies)),
            copies_high: Some(high.max(copies)),
            ..measured
        }
    }

    fn threshold(&self) -> f64 {
        amplification_threshold(self.copy_number.baseline).into()
    }

    /// The stretch with most of the gene's measured bases, if half of them are measured.
    fn stretch_of(&self, gene: Bin) -> Option<usize> {
        let bins = self.detail.overlapping(gene);
        let bases =
            |bins: std::ops::Range<usize>| self.detail.0[bins].iter().map(|bin| bin.place.overlap(gene)).sum::<u32>();
        let first = self.stretches.partition_point(|stretch| stretch.bins.end <= bins.start);
        let touched =
            self.stretches.iter().enumerate().skip(first).take_while(|(_, stretch)| stretch.bins.start < bins.end);
        let most = touched
            .max_by_key(|(_, stretch)| bases(stretch.bins.start.max(bins.start)..stretch.bins.end.min(bins.end)));
        most.map(|(index, _)| index).filter(|_| 2 * bases(bins) >= gene.width())
    }

    fn status(&self, stretch: &Stretch, bin: Option<usize>, solution: &Solution, normal: u32) -> Status {
        let (copies, sd) = (solution.copies(stretch.ratio.into(), normal), f64::from(stretch.sd) / solution.step());
        let excess = copies - f64::from(self.copy_number.baseline * normal) / 2.0;
        let stands_out = excess.abs() > NEUTRAL_SDS * sd || stretch.is_focal && excess.abs() > 3.0 * sd;
        // Labs' own dips are as deep as a little tumour's losses, and some are deeper than losing every copy.
        let is_narrow = stretch.is_focal || (stretch.place.width() <= LONGEST_DIP && stands_out);
        let is_credible_loss = !is_narrow || (solution.step() >= LARGE_STEP && copies > -0.5 - 3.0 * sd);
        let call = bin
            .and_then(|bin| self.copy_number.segment_near(self.estimate.profile.grid, bin))
            .and_then(|segment| segment.call);
        match call.filter(|call| call.confidence >= Some(CONFIDENT)).map(|call| call.direction) {
            _ if excess < 0.0 && !is_credible_loss => Status::Undetermined,
            _ if stands_out && copies - LIMIT_SDS * sd > self.threshold() - 0.5 => Status::Amplified,
            _ if stands_out && copies + LIMIT_SDS * sd < 0.5 && stretch.place.width() <= LONGEST_DELETION => {
                Status::Deleted
            }
            _ if stands_out && excess > 0.5 => Status::Gain,
            _ if stands_out && excess < -0.5 => Status::Loss,
            // The gene takes its segment's call, if its own stretch agrees.
            Some(Direction::Gain) if excess > 0.2 => Status::Gain,
            Some(Direction::Loss) if excess < -0.2 => Status::Loss,
            Some(Direction::Neutral) if excess.abs() < 0.5 => Status::Neutral,
            _ if excess.abs() + 2.0 * sd < 0.5 && stretch.is_focal => Status::Neutral,
            _ => Status::Undetermined,
        }
    }

    /// Without a solution, it supposes the most tumour that the sample may hold.
    fn least_visible(&self, gene: Bin, normal: u32) -> Option<f64> {
        let margin = TYPICAL_WIDTH.saturating_sub(gene.width()) / 2;
        let event = Bin { start: gene.start.saturating_sub(margin), end: gene.end.saturating_add(margin), ..gene };
        // The least shift that these bins would show, allowing for a wide bin's dilution of the event.
        let shown = |bins: std::ops::Range<usize>| {
            let bins = &self.detail.0[bins];
            let weight: f32 = bins.iter().map(|bin| bin.weight).sum();
            let covered: f32 =
                bins.iter().map(|bin| bin.weight * bin.place.overlap(event) as f32 / bin.place.width() as f32).sum();
            FOCAL_SDS * level_sd(normal as f32 / 2.0, weight, event.width()) * weight / covered
        };
        let shift = f64::from(shown(self.detail.overlapping(event)).min(shown(self.detail.overlapping(gene))));
        let step =
            self.copy_number.solution.map_or(self.estimate.tumor_fraction.high / 2.0, |solution| solution.step());
        Some(f64::from(self.copy_number.baseline * normal) / 2.0 + (shift / step).max(1.0))
            .filter(|copies| copies.is_finite())
    }

    fn interval(&mut self, index: usize, normal: u32) -> [f32; 2] {
        let (stretch, draws) = (&self.stretches[index], &self.draws);
        *self.intervals.entry(index).or_insert_with(|| {
            let copies = |&(solution, error): &(Solution, f64)| {
                solution.copies(f64::from(stretch.ratio) + error * f64::from(stretch.sd), normal).max(0.0) as f32
            };
            let copies: Vec<f32> = draws.iter().map(copies).collect();
            [0.025, 0.975].map(|share| quantile(copies.iter().copied(), share))
        })
    }
}
