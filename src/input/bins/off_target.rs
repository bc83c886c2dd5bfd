//! A capture library in a file of bins: recognising it, and leaving only its off-target signal in the rows.

use super::interval::{Interval, spread, typical_width};
use super::scale::Scale;
use crate::archive::digest;
use crate::genome::{Bin, Build, Grid};
use crate::input::capture::{Sieve, WIDEST_SIFTED};
use crate::input::{Capture, Fault, ReadOptions, Tile, Unit};
use crate::numeric::median;

/// The holes that a bait and its flanks leave between off-target bins. A whole genome's bins have none this short.
const BAIT_HOLES: std::ops::Range<u32> = 500..5000;
/// The fewest of them that even a small panel has.
const LEAST_HOLES: usize = 20;
/// A wide bin is clipped to this many times the median of those around it.
const MOST_RISE: f32 = 2.0;
/// Those are the bins this far to each side.
const REACH: usize = 3;
/// The bases of a typical fragment, which turn a depth into about its reads.
const FRAGMENT: f32 = 167.0;

/// If the sorted `rows` were laid out around baits, as CNVkit does, takes out any on-target ones and gives them.
pub(super) fn split_by_layout(rows: &mut Vec<Interval>) -> Option<Vec<Interval>> {
    let is_wide = |row: &Interval| row.width() > WIDEST_SIFTED;
    // Such bins share out the space between baits, so no one width is common.
    let (wide, mut last) = (|| rows.iter().filter(|row| is_wide(row)), None::<&Interval>);
    let is_hole = |row| {
        let before = last.replace(row).filter(|before| before.chrom == row.chrom);
        before.is_some_and(|before| BAIT_HOLES.contains(&row.start.saturating_sub(before.end)))
    };
    if wide().map(is_hole).filter(|&is_hole| is_hole).count() < LEAST_HOLES {
        return None;
    }
    let bases = |rows: &mut dyn Iterator<Item = &Interval>| rows.map(|row| u64::from(row.width())).sum::<u64>();
    let usual = median(wide().map(|row| row.width() as f32)) as u32;
    let is_irregular = 2 * wide().filter(|row| row.width().abs_diff(usual) <= 1).count() < wide().count();
    // A sparse bedGraph's runs of zeros are as irregular.
    let has_signal = 2 * wide().filter(|row| row.value == 0.0).count() < wide().count();
    (is_irregular && has_signal && 10 * bases(&mut wide()) > 8 * bases(&mut rows.iter()))
        .then(|| rows.extract_if(.., |row| !is_wide(row)).collect())
}

/// For a wig that `ctfrac count` wrote, whose baits are already left out.
pub(super) fn of_counted(capture: Capture, options: &ReadOptions) -> Result<Capture, Fault> {
    match &options.targets {
        Some(given) if !capture.targets.as_ref().is_some_and(|own| own.contains(given.fingerprint())) => {
            Err(Fault::Layout("it was counted with other targets, or with none; count it again with these".into()))
        }
        baits => Ok(Capture { baits: baits.clone(), ..capture }),
    }
}

/// For `rows` that were laid out around the baits. The bins themselves identify the kit.
pub(super) fn of_irregular(rows: &mut [Interval], on_target: &[Interval], scale: Scale) -> Capture {
    let layout = Bin::packed(rows.iter().filter(|row| row.chrom.is_autosome()).map(Interval::place));
    let mut capture =
        Capture { targets: Some(format!("bins {}", digest([&layout[..]]))), fits_targets: true, ..Capture::default() };
    add_on_target(&mut capture, on_target, scale);
    clip(rows, scale);
    capture
}

pub(super) fn add_on_target(capture: &mut Capture, rows: &[Interval], scale: Scale) {
    let amount = |row: &Interval| scale.amount(row.value, row.width().into()) as f32;
    capture.set_on_target(rows.iter().map(|row| (Tile::at(row.chrom, row.start), amount(row))));
}

/// For `rows` that cover baits and the rest alike. `None`, with the rows as they were, if they are a whole genome's.
pub(super) fn of_regular(rows: &mut [Interval], scale: Scale, build: Build, options: &ReadOptions) -> Option<Capture> {
    let width = typical_width(rows).max(1);
    if options.targets.is_none() && width > WIDEST_SIFTED {
        return None;
    }
    let unit: f32 = match scale.unit {
        Unit::Count => 1.0,
        Unit::Depth => FRAGMENT.recip(),
        // A ratio does not say how many reads it rests on, so a typical bin is taken to have a few.
        Unit::Log2Ratio => 10.0 / (median(spread(rows.iter()).map(|row| row.value)).exp2() * width as f32),
    };
    // Values that were scaled up would make every few reads look like a pile-up. The least is one read at least.
    let amounts = rows.iter().map(|row| scale.density(row) * width as f32);
    let unit = unit.min(amounts.filter(|&amount| amount > 0.0).fold(f32::MAX, f32::min).recip());
    let mut sieve = Sieve::new(options.targets.as_ref(), build, width);
    let (mut dropped, mut reads, mut first) = (Vec::new(), Vec::new(), 0);
    for block in rows.chunk_by(|a, b| a.chrom == b.chrom && a.start / Grid::FINEST_BIN == b.start / Grid::FINEST_BIN) {
        reads.clear();
        reads.extend(block.iter().map(|row| unit * scale.density(row) * width as f32));
        if sieve.sift(&mut reads, |at| block[at].place()) {
            dropped.extend((first..).zip(&reads).filter(|(_, reads)| reads.is_nan()).map(|(index, _)| index));
        }
        first += block.len();
    }
    let capture = sieve.finish(scale.unit == Unit::Count)?;
    let is_wide = width > WIDEST_SIFTED;
    // Wide bins with no more reads at the baits are already cleaned, and those at the baits are as good as any.
    if is_wide && !capture.fits_targets {
        return Some(Capture { targets: capture.targets, baits: capture.baits, ..Capture::default() });
    }
    dropped.into_iter().filter(|_| capture.is_applied()).for_each(|index| rows[index].value = f32::NAN);
    if is_wide {
        clip(rows, scale);
    }
    // Wide bins take off-target reads with them, so what is left says nothing of the library.
    Some(Capture { usable_share: capture.usable_share.filter(|_| !is_wide), ..capture })
}

/// Clips the pile-ups in wide rows. Dropping those rows would make a step between libraries that differ a little.
fn clip(rows: &mut [Interval], scale: Scale) {
    for rows in rows.chunk_by_mut(|a, b| a.chrom == b.chrom) {
        let densities: Vec<f32> = rows.iter().map(|row| scale.density(row)).collect();
        for (at, row) in rows.iter_mut().enumerate() {
            let around = &densities[at.saturating_sub(REACH)..densities.len().min(at + REACH + 1)];
            let excess = densities[at] / (MOST_RISE * median(around.iter().copied()));
            if excess > 1.0 && excess.is_finite() {
                row.value = if scale.unit == Unit::Log2Ratio { row.value - excess.log2() } else { row.value / excess };
            }
        }
    }
}
