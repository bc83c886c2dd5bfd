//! Reading and tracking every patient of a cohort.

use rayon::iter::Either;
use rayon::prelude::*;

use super::{Draw, Pattern, Tracked, Tracker};
use crate::estimate::Estimate;
use crate::input::{ReadOptions, Source};
use crate::panel::Assay;

impl Tracker<'_> {
    /// Tracks each of `patients` against their `tissues`, in parallel. It gives the faults of the draws that have no
    /// result, and what `keep` makes of each patient's others. `seen` hears of every draw, for progress.
    pub fn track_all<T: Send>(
        &self,
        (patients, tissues): (&[Vec<Source>], Vec<Option<Pattern>>),
        (assay, options): (&Assay, &ReadOptions),
        seen: impl Fn(Option<&Estimate>) + Sync,
        keep: impl Fn(&[Tracked]) -> T + Sync,
    ) -> (Vec<String>, Vec<T>) {
        let read = |source: &Source| {
            let sample = source.read(options).map_err(|fault| fault.to_string());
            let estimate = sample.and_then(|sample| assay.estimate(&sample).map_err(|fault| fault.to_string()));
            seen(estimate.as_ref().ok());
            Either::from(estimate.map(|estimate| Draw { source: source.clone(), estimate }))
        };
        let follow = |(sources, tissue): (&Vec<Source>, _)| {
            let (faults, draws): (Vec<String>, Vec<Draw>) = sources.par_iter().partition_map(read);
            (faults, keep(&self.track(draws, tissue)))
        };
        let (faults, kept): (Vec<_>, _) = patients.par_iter().zip(tissues).map(follow).unzip();
        (faults.concat(), kept)
    }
}
