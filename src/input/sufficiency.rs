//! Refuses a sample that holds too little for an estimate.

use super::{Capture, Coverage, Fault, ReadStats, Sample, Unit};
use crate::genome::Tracks;

/// About ten reads in a 500 kb bin. Below that, bins are empty by chance and pass for gaps.
pub const MIN_READS: u64 = 50_000;

/// Whether a sample holds enough for an estimate.
pub(crate) fn is_sufficient(sample: &Sample) -> bool {
    check_sample(sample).is_ok()
}

pub(super) fn check_sample(sample: &Sample) -> Result<(), Fault> {
    let checked = check_sufficient(&sample.coverage, sample.reads.as_ref());
    let has_reads = sample.reads.as_ref().is_none_or(|reads| reads.records >= MIN_READS);
    match sample.capture.as_ref().and_then(|capture| capture.usable_share).filter(|_| has_reads) {
        Some(share) if share < Capture::LEAST_USABLE || checked.is_err() && share < 5.0 * Capture::LEAST_USABLE => {
            Err(Fault::NoOffTarget { share })
        }
        _ => checked,
    }
}

pub(super) fn check_sufficient(coverage: &Coverage, reads: Option<&ReadStats>) -> Result<(), Fault> {
    let grid = coverage.grid;
    let tracks = Tracks::of(grid.build());
    let (mut usable, mut covered) = (0, 0);
    for (bin, parts) in grid.finest_parts().take(grid.autosomal_bins()).enumerate() {
        let parts = parts.filter(|&part| tracks.is_usable(part)).count();
        usable += parts;
        covered += if coverage.has_data(bin) { parts } else { 0 };
    }
    if coverage.unit == Unit::Count {
        let counted = coverage.values.iter().map(|&count| f64::from(count.max(0.0))).sum::<f64>() as u64;
        if counted < MIN_READS {
            return Err(Fault::TooFewReads {
                counted,
                needed: MIN_READS,
                remedy: reads.and_then(losses).unwrap_or_else(|| "sequence deeper".into()),
            });
        }
    }
    if 2 * covered < usable {
        return Err(Fault::TooLittleGenome { percent: 100 * covered / usable });
    }
    if coverage.unit == Unit::Depth && is_mostly_ties(&coverage.values) {
        return Err(Fault::CoarselyRounded);
    }
    Ok(())
}

/// mosdepth rounds to two decimals, which at 0.1x hides the noise that the interval is sized by.
fn is_mostly_ties(values: &[f32]) -> bool {
    let neighbours = values.windows(2).filter(|pair| pair[0] > 0.0 && pair[1] > 0.0);
    2 * neighbours.clone().filter(|pair| pair[0] == pair[1]).count() > neighbours.count()
}

/// Where most records went, since a filter may be the cause and not the depth.
fn losses(reads: &ReadStats) -> Option<String> {
    let &(reason, number) = reads.left_out.iter().max_by_key(|(_, number)| number)?;
    (number > 2 * reads.counted)
        .then(|| format!("find out why {number} of {} records were left out as {reason}", reads.records))
}
