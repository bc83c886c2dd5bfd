//! A matched normal: what it shows to be the patient's own, and the background that it shares with the sample.

use std::fmt;

use serde::Serialize;

use super::{Call, Estimate, Estimator, Misfit};
use crate::genome::{Bin, Grid};
use crate::input::{Sample, is_sufficient};
use crate::numeric::{mean, neighbour_noise, weighted_median};
use crate::profile::{Event, EventKind, Piece, Profile, Sequencing, Template, Templates, Variant};

/// A piece of the normal is an event if it shifts by this share, and by this many SDs, drift included.
const LEAST_SHIFT: f32 = 0.02;
const LEAST_SDS: f32 = 5.0;
/// An event is inherited from this shift. A slighter one is a blood clone's if it is this long, and else the lab's.
const INHERITED_SHIFT: f32 = 0.35;
const LEAST_CLONE_BASES: u32 = 5_000_000;
/// Events over more of the genome than this are no healthy person's.
const MOST_ALTERED: f32 = 0.1;
/// Plasma draws on some blood cells more than others, but an event this many times as strong there is the tumour's.
const STRONGER: f32 = 2.0;
/// The normal's background is removed only if that takes away this share of the bins' variance.
const LEAST_SHARED: f32 = 0.02;
/// With this share, the two libraries were made alike, and the normal's drift stands for the sample's.
const ALIKE: f32 = 0.3;
/// Slow noise is compared between windows of this many 500 kb bins.
const WINDOW: usize = 24;

/// What became of a sample's matched normal.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Normal {
    /// Its name.
    pub sample: String,
    /// What is amiss with it, if anything.
    pub flag: Option<NormalFlag>,
    /// The share of the sample's bin-to-bin variance that it removed.
    pub shared_variance: f32,
}

/// What is amiss with a matched normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NormalFlag {
    /// It holds tumour, so only its inherited events and its bin-to-bin background are used.
    HoldsTumor,
    /// It is of the other sex, and is not used.
    OtherSex,
    /// It is the sample under another name, and is not used.
    SameData,
    /// It has too little data or fails the fit check, and is not used.
    Unreliable,
}

impl fmt::Display for NormalFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            NormalFlag::HoldsTumor => {
                "holds tumour, as far as its data show, or was swapped with the sample, so its gains and losses are not subtracted"
            }
            NormalFlag::OtherSex => "is of the other sex, so it is not used: one of them may be a swapped sample",
            NormalFlag::SameData => "has the same data as the sample, so it is not used",
            NormalFlag::Unreliable => "has too little data or fails the fit check, so it is not used",
        })
    }
}

impl Estimator<'_> {
    /// The result for `sample` in the light of its `normal`, given the result without it.
    pub(super) fn with_normal(&self, sample: &Sample, normal: &Sample, alone: Estimate) -> Estimate {
        let report = |flag, shared_variance| Some(Normal { sample: normal.name.clone(), flag, shared_variance });
        if !is_sufficient(normal) {
            return Estimate { normal: report(Some(NormalFlag::Unreliable), 0.0), ..alone };
        }
        let of_normal = self.estimate_corrected(normal, self.corrected(normal, &self.corrector, &[]));
        let unusable = match () {
            () if normal.coverage.fingerprint() == sample.coverage.fingerprint() => Some(NormalFlag::SameData),
            () if of_normal.misfits.iter().any(|&misfit| misfit != Misfit::OffTarget) => Some(NormalFlag::Unreliable),
            () => of_normal.profile.sex.shown.contradicts(alone.profile.sex.call).then_some(NormalFlag::OtherSex),
        };
        if unusable.is_some() {
            return Estimate { normal: report(unusable, 0.0), ..alone };
        }
        let (mut events, is_stronger_in_sample) = own_events(&of_normal.profile, &alone.profile);
        let rest = self.corrected(normal, &self.corrector, &events);
        // Off target with no panel, evidence of tumour may be too weak for a call, and is still too much to subtract.
        let holds_tumor =
            is_stronger_in_sample || self.estimate_corrected(normal, rest.clone()).call != Call::NotDetected;
        if holds_tumor {
            let labelled = of_normal.profile.other_causes();
            events = labelled.filter(|event| matches!(event.kind, EventKind::Inherited(_))).cloned().collect();
        }
        let events: Vec<Event> = events.iter().map(|event| carried(event, sample.coverage.grid)).collect();

        let (mut profile, shared) = self.less_shared_background(sample, &rest, &events, holds_tumor);
        if profile.sequencing.is_uncontrolled() && shared > ALIKE && !holds_tumor {
            profile.sequencing = Sequencing::OffTarget { drift: Some(rest.own_drift()) };
        }
        profile.events.retain(|event| !is_ruled_out(event, &of_normal.profile));
        profile.narrow_in_normal = if holds_tumor { Vec::new() } else { narrow_events(&of_normal) };
        let flag = holds_tumor.then_some(NormalFlag::HoldsTumor);
        Estimate { normal: report(flag, shared), ..self.estimate_corrected(sample, profile) }
    }

    /// The sample's profile less what it shares with the `normal`, and the share of its variance that this is.
    ///
    /// The normal is one more template, so a noisy one gets no weight. That weight comes from bin-to-bin changes, and
    /// the two may share less of their slow noise. So the normal's levels count only as far as they calm the sample's.
    fn less_shared_background(
        &self,
        sample: &Sample,
        normal: &Profile,
        events: &[Event],
        holds_tumor: bool,
    ) -> (Profile, f32) {
        let with_levels = |share: f32| {
            let mut values = normal.with_levels_scaled(share).0;
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
            let template = Templates(vec![Template { name: "normal".to_owned(), grid: normal.grid, values }]);
            self.corrected(sample, &self.corrector.extended(&template, sample.coverage.grid), events)
        };
        let (without, flat) = (self.corrected(sample, &self.corrector, events), with_levels(0.0));
        let shared = 1.0 - (flat.noise / without.noise).powi(2);
        if shared < LEAST_SHARED {
            return (without, 0.0);
        }
        let others = [0.5, 1.0].into_iter().filter(|_| !holds_tumor).map(with_levels);
        (others.fold(flat, |best, other| if slow_noise(&other) < slow_noise(&best) { other } else { best }), shared)
    }
}

fn slow_noise(profile: &Profile) -> f32 {
    neighbour_noise(&profile.window_means(WINDOW.div_ceil(profile.grid.coarseness())))
}

/// The normal's inherited events and blood clones, and whether another of its events is the `sample`'s tumour's.
fn own_events(normal: &Profile, sample: &Profile) -> (Vec<Event>, bool) {
    let labelled = normal.other_causes().filter(|event| event.kind != EventKind::Dropout).cloned();
    // With no panel, an off-target normal's background makes events of its own.
    if normal.sequencing.is_uncontrolled() {
        return (labelled.collect(), false);
    }
    let (pieces, usual) = (normal.tumor_pieces(), usual_ratio(normal));
    let event = |piece: &Piece| {
        let (shift, sd) = (piece.ratio / usual - 1.0, (piece.variance + normal.sequencing.drift().powi(2)).sqrt());
        let variant = if shift > 0.0 { Variant::Duplication } else { Variant::Deletion };
        let is_inherited = shift.abs() > INHERITED_SHIFT;
        let kind = if is_inherited { EventKind::Inherited(variant) } else { EventKind::BloodClone };
        let event = Event::new(kind, normal.grid, piece.bins.clone(), [piece.ratio, usual, sd]);
        let is_long = event.place().width() >= LEAST_CLONE_BASES;
        (shift.abs() > LEAST_SHIFT.max(LEAST_SDS * sd) && (is_inherited || is_long)).then_some(event)
    };
    let mut events: Vec<Event> = pieces.iter().filter_map(event).collect();
    let altered = events.iter().map(|event| event.bins.len()).sum::<usize>() as f32;
    let tumors = events.extract_if(.., |event| {
        let (shift, sd) = shift_at(sample, event.place());
        (shift * event.shift().signum() - 3.0 * sd) > STRONGER * event.shift().abs()
    });
    let is_stronger_in_sample = tumors.count() > 0;
    events.retain(|_| altered < MOST_ALTERED * normal.grid.autosomal_bins() as f32);
    events.extend(labelled);
    (events, is_stronger_in_sample)
}

fn usual_ratio(profile: &Profile) -> f32 {
    weighted_median(profile.autosomal_pieces().iter().map(|piece| (piece.ratio, piece.measured as f32)))
}

fn bins_at(grid: Grid, place: Bin) -> std::ops::Range<usize> {
    let [first, last] =
        [place.start, place.end - 1].map(|at| grid.index(place.chrom, at).expect("it is in this build"));
    first..last + 1
}

/// A profile's shift over `place`, and its SD, which is infinite if the place is not measured.
fn shift_at(profile: &Profile, place: Bin) -> (f32, f32) {
    let measured = bins_at(profile.grid, place).filter(|&bin| profile.weights[bin] > 0.0);
    let ratios: Vec<f32> = measured.map(|bin| profile.log2[bin].exp2()).collect();
    let sd = (profile.noise / (ratios.len() as f32).sqrt()).hypot(profile.sequencing.drift());
    (mean(&ratios) / usual_ratio(profile) - 1.0, sd)
}

/// An event of the normal, on the sample's bins.
fn carried(event: &Event, grid: Grid) -> Event {
    Event { bins: bins_at(grid, event.place()), in_normal: true, ..event.clone() }
}

/// Whether the sample's `event` passes for inherited, and the `normal` surely lacks it. It is then the tumour's.
fn is_ruled_out(event: &Event, normal: &Profile) -> bool {
    // Wider bins dilute an event.
    let is_visible = event.place().width() >= 2 * normal.grid.bin_size();
    matches!(event.kind, EventKind::Inherited(_)) && !event.in_normal && is_visible && {
        let (shift, sd) = shift_at(normal, event.place());
        shift.abs() + 3.0 * sd < 0.5 * INHERITED_SHIFT
    }
}

/// The places that stand out from their pieces in the normal's finest bins, each with its shift.
fn narrow_events(normal: &Estimate) -> Vec<(Bin, f32)> {
    let focal = normal.detail().stretches(&normal.profile).into_iter().filter(|stretch| stretch.is_focal);
    focal.map(|stretch| (stretch.place, stretch.ratio / normal.profile.pieces[stretch.piece].ratio - 1.0)).collect()
}
