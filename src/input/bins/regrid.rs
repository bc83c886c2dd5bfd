//! Carries a file's own bins onto a grid.

use super::interval::{Interval, spread, typical_width};
use super::scale::Scale;
use crate::genome::{Bin, Chrom, Grid};
use crate::input::{Coverage, FineBins, Unit};

/// Sharing a row between two bins shares its noise too, so a bin should hold at least this many rows
/// if they do not tile it.
const ROWS_PER_BIN: u32 = 4;
/// The share of a bin that rows must cover for it to have a value.
const MIN_COVERED: f64 = 0.5;

/// The finest bin size that `rows` tile, or that they are small against.
pub(super) fn bin_size_for(rows: &[Interval]) -> u32 {
    let sample = spread(rows.iter());
    let width = typical_width(rows);
    if width <= Grid::FINEST_BIN / 10 {
        return Grid::FINEST_BIN;
    }
    let aligned = 10 * sample.clone().filter(|row| !row.start.is_multiple_of(width)).count() < sample.count();
    let mut sizes = (Grid::FINEST_BIN..=Grid::COARSEST_BIN).step_by(Grid::FINEST_BIN as usize);
    let tiled = sizes.clone().find(|size| aligned && size.is_multiple_of(width));
    tiled.or_else(|| sizes.find(|size| size / ROWS_PER_BIN >= width)).unwrap_or(Grid::COARSEST_BIN)
}

/// Adds sorted `rows`, which start within their chromosomes, into the bins of `grid`.
/// Each bin is the mean density of the rows in it, so one that they cover in part is not taken for a loss.
pub(super) fn regrid(rows: &[Interval], scale: Scale, grid: Grid) -> Coverage {
    let (build, size) = (grid.build(), grid.bin_size());
    // Splitting a wide row would give two bins the same noise, so it goes whole to the bin of its middle. Rows far
    // wider than the usual, such as a bedGraph's merged ones, are still split.
    let kept_whole = size / ROWS_PER_BIN + 1..=size.min(typical_width(rows) / 2 * 3);
    // Per bin: the amount, and the bases that it was measured over.
    let mut totals = vec![(0.0_f64, 0.0_f64); grid.bin_count()];
    // Where a missing row means no reads, only a row with no value is unmeasured.
    let mut unmeasured = vec![0.0; grid.bin_count()];
    for row in rows.iter().filter(|row| scale.omits_zeros && row.value.is_nan()) {
        if let Some(bin) = grid.index(row.chrom, row.start) {
            unmeasured[bin] += f64::from(row.width());
        }
    }
    for rows in rows.chunk_by(|a, b| a.chrom == b.chrom) {
        let (totals, length) = (&mut totals[grid.range(rows[0].chrom)], build.length(rows[0].chrom));
        for row in rows.iter().filter(|row| !row.value.is_nan()) {
            let (start, end) = (row.start, row.end.min(length));
            let width = f64::from(end - start);
            let amount = scale.amount(row.value, width);
            let mut add = |bin: u32, amount, bases| {
                let total = &mut totals[bin as usize];
                *total = (total.0 + amount, total.1 + bases);
            };
            let middle = start.midpoint(end) / size;
            let inside = start >= middle * size && end <= (middle + 1) * size;
            if inside || kept_whole.contains(&(end - start)) {
                add(middle, amount, width);
                continue;
            }
            for bin in start / size..end.div_ceil(size) {
                let overlap = f64::from(end.min((bin + 1) * size) - start.max(bin * size));
                add(bin, amount * overlap / width, overlap);
            }
        }
    }
    let mut values = Vec::with_capacity(totals.len());
    for chrom in Chrom::all() {
        let starts = (0..build.length(chrom)).step_by(size as usize);
        values.extend(starts.zip(grid.range(chrom)).map(|(start, bin)| {
            let (amount, bases) = totals[bin];
            let whole = f64::from(size.min(build.length(chrom) - start));
            let bases = if scale.omits_zeros && bases > 0.0 { whole - unmeasured[bin] } else { bases };
            (match scale.unit {
                _ if bases < MIN_COVERED * whole => f64::NAN,
                Unit::Count => amount * (whole / bases),
                // A chromosome's short last bin holds fewer reads, and a depth is to be proportional to those.
                Unit::Depth => amount * (whole / bases) / f64::from(size),
                Unit::Log2Ratio if amount == 0.0 => f64::NAN,
                Unit::Log2Ratio => (amount / bases).log2(),
            }) as f32
        }));
    }
    Coverage { grid, unit: scale.unit, values }
}

/// The rows, if they are narrower than the bins of `grid`. Those of half `size` or less are added up into bins of it.
pub(super) fn fine_bins(rows: &[Interval], scale: Scale, grid: Grid, size: u32) -> Option<FineBins> {
    let (build, width) = (grid.build(), typical_width(rows));
    let (joins, tile) = (2 * width <= size, |row: &Interval| row.start.midpoint(row.end) / size.max(1));
    let mut reached = (Chrom::Y, 0);
    let bin = |rows: &[Interval]| {
        let chrom = rows[0].chrom;
        let span = if joins { tile(&rows[0]) * size..(tile(&rows[0]) + 1) * size } else { rows[0].start..rows[0].end };
        let start = if reached.0 == chrom { span.start.max(reached.1) } else { span.start };
        let place = Bin { chrom, start, end: span.end.min(build.length(chrom)) };
        reached = (chrom, place.end.max(start));
        let (mut total, mut bases) = (0.0, 0.0);
        for row in rows.iter().filter(|row| !row.value.is_nan()) {
            let width = f64::from(row.end.min(build.length(chrom)) - row.start);
            (total, bases) = (total + scale.amount(row.value, width), bases + width);
        }
        let whole = f64::from(place.end.checked_sub(start).filter(|&bases| bases > 0)?);
        let bases = if scale.omits_zeros { whole } else { bases };
        (bases >= MIN_COVERED * whole).then_some((place, (total * whole / bases) as f32))
    };
    let groups = rows.chunk_by(|a, b| joins && a.chrom == b.chrom && tile(a) == tile(b));
    (2 * width <= grid.bin_size()).then(|| FineBins { build, bins: groups.filter_map(bin).collect() })
}
