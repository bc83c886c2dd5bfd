//! What became of a patient's tumour: whether it fell, cleared or came back.

use serde::Serialize;

use super::{Change, Tracked, Trend};
use crate::estimate::Call;

/// What counts as a molecular response.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResponseRule {
    /// The least fall from the first draw, as a share of it.
    pub cut: f64,
    /// The day on which the response is judged, by the last draw up to it. With none, the best draw is.
    pub landmark_day: Option<f64>,
}

impl Default for ResponseRule {
    fn default() -> Self {
        ResponseRule { cut: 0.5, landmark_day: None }
    }
}

impl ResponseRule {
    /// Refuses values out of range.
    pub fn checked(self) -> Result<Self, &'static str> {
        match self {
            _ if !(self.cut > 0.0 && self.cut < 1.0) => {
                Err("the response's cut must lie between 0 and 1: write 50% as 0.5")
            }
            _ if self.landmark_day.is_some_and(|day| !day.is_finite()) => Err("the landmark day must be a number"),
            _ => Ok(self),
        }
    }
}

/// A patient's response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ResponseClass {
    /// A response, with no tumour detected.
    Cleared,
    /// The whole interval of the change is a fall by the cut or more.
    Response,
    /// The interval holds both such a fall and less.
    Indeterminate,
    /// It rules out such a fall, and is not all a rise.
    NoResponse,
    /// It is all a rise.
    Rise,
    /// No tumour is detected in the first draw, or no later draw compares with it.
    NotEvaluable,
}

/// The draws that mark a patient's course.
#[derive(Clone, Copy, Debug)]
pub struct Response<'a> {
    /// The first reliable draw.
    pub first: Option<&'a Tracked>,
    /// The draw with least tumour. One with none detected is below any other, and counts by its upper bound.
    pub lowest: Option<&'a Tracked>,
    /// The follow-up with the best change from the first.
    pub best: Option<&'a Tracked>,
    /// The first follow-up with a sure fall to no tumour detected.
    pub clearance: Option<&'a Tracked>,
    /// The first draw that is surely above the lowest before it, as the next draw is too.
    pub confirmed_rise: Option<&'a Tracked>,
    /// The class.
    pub class: ResponseClass,
}

impl<'a> Response<'a> {
    /// From one patient's draws, in order of time.
    pub fn of(draws: &'a [Tracked], rule: ResponseRule) -> Response<'a> {
        let first = draws.iter().find(|draw| draw.reading.call != Call::Unreliable);
        let alike: Vec<&Tracked> =
            draws.iter().filter(|draw| first.is_some_and(|first| draw.compares_with(first))).collect();
        let level = |draw: &Tracked| match draw.reading.call {
            Call::Detected => draw.reading.tumor_fraction.median,
            _ => draw.reading.tumor_fraction.high - 1.0,
        };
        let lowest_of = |draws: &[&'a Tracked]| draws.iter().copied().min_by(|a, b| level(a).total_cmp(&level(b)));
        let is_rise = |at: &usize| {
            let Some(lowest) = lowest_of(&alike[..*at]) else { return false };
            let is_above = |draw: &&Tracked| {
                draw.reading.call == Call::Detected
                    && draw.change_since(lowest).is_some_and(|change| change.trend() == Trend::Rise)
            };
            alike[*at..*at + 2].iter().all(is_above)
        };

        let is_evaluable = first.is_some_and(|first| first.reading.call == Call::Detected);
        let changes =
            || alike.iter().filter(|_| is_evaluable).filter_map(|&draw| Some((draw, draw.change_from_first.as_ref()?)));
        let best = changes().min_by(|a, b| a.1.ratio.high.total_cmp(&b.1.ratio.high));
        let judged = match rule.landmark_day {
            Some(landmark) => changes().rfind(|(draw, _)| draw.draw.source.day.is_some_and(|day| day <= landmark)),
            None => best,
        };
        let is_clear = |(draw, change): &(&Tracked, &Change)| {
            draw.reading.call == Call::NotDetected && change.trend() == Trend::Fall
        };
        let class = match judged {
            None => ResponseClass::NotEvaluable,
            Some(judged) if judged.1.ratio.high <= 1.0 - rule.cut && is_clear(&judged) => ResponseClass::Cleared,
            Some((_, change)) if change.ratio.high <= 1.0 - rule.cut => ResponseClass::Response,
            Some((_, change)) if change.ratio.low <= 1.0 - rule.cut => ResponseClass::Indeterminate,
            Some((_, change)) if change.trend() == Trend::Rise => ResponseClass::Rise,
            Some(_) => ResponseClass::NoResponse,
        };
        Response {
            lowest: lowest_of(&alike),
            best: best.map(|best| best.0),
            clearance: changes().find(is_clear).map(|clear| clear.0),
            confirmed_rise: (1..alike.len().saturating_sub(1)).find(is_rise).map(|at| alike[at]),
            first,
            class,
        }
    }
}
