//! From pieces to called segments.

use super::solution::ratio_variance;
use super::states::{MAX_STATE, Reading, States, likeliest, posteriors, prior};
use super::{CopyCall, Direction, Segment, Solution, normal_copies};
use crate::profile::{Piece, Profile};

/// A gain is listed as an amplification if it is this likely to reach the threshold.
const AMPLIFICATION_PROBABILITY: f64 = 0.9;
/// The odds that another copy number is the true baseline are its share of the baseline's bins, to this power.
const RIVAL_POWER: i32 = 14;
/// Neighbours with one call stay apart if their levels differ by this many copies,
const DISTINCT_COPIES: f64 = 0.25;
/// and by this many SDs.
const DISTINCT_SDS: f64 = 4.0;
/// A level is a subclone's if it misses every whole number by this many copies, and by this many SDs,
const SUBCLONAL_COPIES: f64 = 0.2;
const SUBCLONAL_SDS: f64 = 3.5;
/// where an inexact fraction adds this SD per copy from the baseline,
const STEP_DOUBT: f64 = 0.04;
/// and if it has this many bases, since a short one may be a whole change that starts inside a bin.
const SUBCLONAL_BASES: usize = 15_000_000;
/// Raw confidences are too high, so their odds are raised to this power. Spike-ins of training tumours are calibrated
/// by about 0.9, and this leaves a margin for tumours that the model has not seen.
const CONFIDENCE_POWER: f64 = 0.75;

/// The segments of the chromosomes that can be called, and the tumour's commonest copy number.
pub(super) fn call(profile: &Profile, solution: &Solution) -> (Vec<Segment>, u32) {
    let parts = super::parts::parts(profile, solution);
    let chrom = |piece: &Piece| profile.grid.bin(piece.bins.start).chrom;
    let chromosomes = || {
        let each = parts.chunk_by(|a, b| chrom(a) == chrom(b));
        each.filter_map(|pieces| Some((pieces, normal_copies(profile, chrom(&pieces[0]))?)))
    };
    let weigh = |pieces: &[Piece], normal: u32, usual: f64| {
        let reading = |piece: &Piece| Reading {
            copies: solution.copies(piece.ratio.into(), normal),
            variance: ratio_variance(profile, piece) / solution.step().powi(2),
        };
        posteriors(&pieces.iter().map(reading).collect::<Vec<_>>(), &prior(usual * f64::from(normal) / 2.0))
    };

    let mut bins_with = [0.0; MAX_STATE + 1];
    for (pieces, normal) in chromosomes().filter(|(pieces, _)| chrom(&pieces[0]).is_autosome()) {
        for (piece, states) in pieces.iter().zip(weigh(pieces, normal, solution.ploidy)) {
            bins_with.iter_mut().zip(states).for_each(|(bins, share)| *bins += share * piece.measured as f64);
        }
    }
    let baseline = likeliest(bins_with.into_iter().enumerate().skip(1)) as u32;
    // Where another copy number is nearly as common, it may be the true baseline, and then every direction differs.
    let rival = |bins: f64| (bins / bins_with[baseline as usize]).powi(RIVAL_POWER);
    let baselines: Vec<(u32, f64)> = (0..).zip(bins_with.map(rival)).filter(|(_, odds)| *odds > 1e-3).collect();

    let mut segments = Vec::new();
    for (pieces, normal) in chromosomes() {
        let decide = |(piece, states)| {
            let (piece, call) = decide(piece, &states, solution, normal, baseline, &baselines);
            (piece, subclonal(profile, piece, solution, baseline).unwrap_or(call))
        };
        let calls: Vec<_> = pieces.iter().zip(weigh(pieces, normal, baseline.into())).map(decide).collect();
        let joins = |(left, a): &(&Piece, CopyCall), (right, b): &(&Piece, CopyCall)| {
            let inherited = (left.bins.end..right.bins.start).any(|bin| profile.other_cause_at(bin).is_some());
            let sd = (ratio_variance(profile, left) + ratio_variance(profile, right)).sqrt();
            let distinct =
                f64::from(left.ratio - right.ratio).abs() > (DISTINCT_SDS * sd).max(DISTINCT_COPIES * solution.step());
            (a.copies, a.amplified, a.subclonal) == (b.copies, b.amplified, b.subclonal) && !inherited && !distinct
        };
        segments.extend(calls.chunk_by(joins).map(|run| {
            let total = |value: fn(&CopyCall) -> f64| {
                run.iter().map(|(piece, call)| value(call) * piece.measured as f64).sum::<f64>()
            };
            let confidence = total(|call| call.confidence.unwrap_or(0.0)) / total(|_| 1.0);
            let cell_share = run[0].1.cell_share.map(|_| total(|call| call.cell_share.unwrap_or(0.0)) / total(|_| 1.0));
            let bins = run[0].0.bins.start..run[run.len() - 1].0.bins.end;
            Segment::new(profile, bins, Some(CopyCall { confidence: Some(confidence), cell_share, ..run[0].1 }))
        }));
    }
    (segments, baseline)
}

/// Picks the likeliest direction, and the likeliest copy number in it.
fn decide<'a>(
    piece: &'a Piece,
    states: &States,
    solution: &Solution,
    normal: u32,
    baseline: u32,
    baselines: &[(u32, f64)],
) -> (&'a Piece, CopyCall) {
    let going = |direction: Direction, baseline: u32| {
        let all = states.iter().copied().enumerate();
        all.filter(move |&(copies, _)| Direction::of(copies as u32, normal, baseline) == direction)
    };
    let chance = |direction: Direction, baseline: u32| going(direction, baseline).map(|state| state.1).sum::<f64>();
    let directions = [Direction::Loss, Direction::Neutral, Direction::Gain];
    let direction =
        directions[likeliest(directions.map(|direction| chance(direction, baseline)).into_iter().enumerate())];
    let confidence = baselines.iter().map(|&(other, odds)| odds * chance(direction, other)).sum::<f64>()
        / baselines.iter().map(|other| other.1).sum::<f64>();

    let confidence = confidence.powf(CONFIDENCE_POWER)
        / (confidence.powf(CONFIDENCE_POWER) + (1.0 - confidence).max(0.0).powf(CONFIDENCE_POWER));

    let reading = solution.copies(piece.ratio.into(), normal).round() as u32;
    let beyond_states = direction == Direction::Gain && reading as usize > MAX_STATE;
    let copies = if beyond_states { reading } else { likeliest(going(direction, baseline)) as u32 };
    let high: f64 = states.iter().skip(super::amplification_threshold(baseline) as usize).sum();
    (
        piece,
        CopyCall {
            copies,
            direction,
            confidence: Some(confidence),
            amplified: high >= AMPLIFICATION_PROBABILITY,
            subclonal: false,
            cell_share: None,
        },
    )
}

/// The call of an autosomal piece that lies clearly between two whole numbers, within two copies of the baseline.
/// A share of the cells has the one further from the baseline, and the rest have the nearer.
fn subclonal(profile: &Profile, piece: &Piece, solution: &Solution, baseline: u32) -> Option<CopyCall> {
    let excess = solution.copies(piece.ratio.into(), 2) - f64::from(baseline);
    let sd = (ratio_variance(profile, piece).sqrt() / solution.step()).hypot(STEP_DOUBT * excess);
    let (miss, copies) = ((excess - excess.round()).abs(), f64::from(baseline) + excess.abs().ceil().copysign(excess));
    let is_long = piece.bins.start < profile.grid.autosomal_bins()
        && piece.measured * profile.grid.bin_size() as usize >= SUBCLONAL_BASES;
    (is_long && excess.abs() < 2.0 && copies >= 1.0 && miss > SUBCLONAL_COPIES.max(SUBCLONAL_SDS * sd)).then(|| {
        CopyCall {
            copies: copies as u32,
            direction: if excess > 0.0 { Direction::Gain } else { Direction::Loss },
            // A slight shift may instead be an error in the baseline's own level.
            confidence: Some(0.5 + 0.49 * (2.0 * excess.abs()).min(1.0)),
            amplified: false,
            subclonal: true,
            cell_share: Some(excess.abs().fract()),
        }
    })
}
