//! A sample's whole result as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::findings::{Findings, Measures};
use super::run::as_map;
use super::summary::rounded;
use super::{RunInfo, Summary};
use crate::estimate::segments::CopyNumber;
use crate::estimate::{FitStatistics, JointGrid, Misfit, Mode, Normal};
use crate::genome::Chrom;
use crate::input::{Capture, Choice};
use crate::profile::{Event, EventKind, Mask, Profile, SexEvidence, Variant};

/// Raised when a key is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    format_version: u32,
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(flatten)]
    measures: &'a Measures,
    modes: &'a [Mode],
    copy_number: &'a CopyNumber,
    germline: Vec<Germline>,
    choice: Choice,
    capture: Option<OffTarget<'a>>,
    normal: Option<&'a Normal>,
    qc: Quality<'a>,
    reads: Option<Reads<'a>>,
    run: &'a RunInfo,
    posterior: JointGrid,
}

#[derive(Serialize)]
struct OffTarget<'a> {
    #[serde(flatten)]
    capture: &'a Capture,
    drift: Option<f32>,
}

#[derive(Serialize)]
struct Germline {
    kind: Variant,
    chrom: Chrom,
    start: u32,
    end: u32,
    ratio: f32,
}

impl Germline {
    fn of(&Event { kind, chrom, start, end, ratio, .. }: &Event) -> Option<Germline> {
        let EventKind::Inherited(kind) = kind else { return None };
        Some(Germline { kind, chrom, start, end, ratio })
    }
}

#[derive(Serialize)]
struct Quality<'a> {
    misfits: &'a [Misfit],
    fit: FitStatistics,
    sex: SexEvidence,
    bin_size: u32,
    bins: BTreeMap<&'static str, usize>,
}

#[derive(Serialize)]
struct Reads<'a> {
    records: u64,
    counted: u64,
    #[serde(serialize_with = "as_map")]
    left_out: &'a [(&'static str, u64)],
    size_selection: Option<[u32; 2]>,
    fragment_lengths: &'a [u64],
}

pub(super) fn write(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let (profile, mut posterior) = (found.profile, found.grid.clone());
    posterior.mass.iter_mut().flatten().for_each(|mass| *mass = rounded(*mass, 7));
    let document = Document {
        format_version: FORMAT_VERSION,
        summary: &found.summary,
        measures: &found.measures,
        modes: &found.modes,
        copy_number: &found.copy_number,
        germline: profile.events.iter().filter_map(Germline::of).collect(),
        choice: found.estimate.choice,
        capture: found
            .estimate
            .capture
            .as_deref()
            .map(|capture| OffTarget { capture, drift: profile.sequencing.measured_drift() }),
        normal: found.estimate.normal.as_ref(),
        qc: Quality {
            misfits: &found.estimate.misfits,
            fit: FitStatistics::of(profile),
            sex: profile.sex,
            bin_size: profile.grid.bin_size(),
            bins: bins_by_fate(profile),
        },
        reads: found.estimate.reads.as_ref().map(|reads| Reads {
            records: reads.records,
            counted: reads.counted,
            left_out: &reads.left_out,
            size_selection: reads.size_selection.as_ref().map(|kept| [*kept.start(), *kept.end()]),
            fragment_lengths: &reads.fragment_lengths,
        }),
        run: found.run,
        posterior,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

/// How many bins are `measured`, and how many each mask takes.
pub(super) fn bins_by_fate(profile: &Profile) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    profile.masks.iter().for_each(|mask| *counts.entry(mask.map_or("measured", Mask::name)).or_default() += 1);
    counts
}
