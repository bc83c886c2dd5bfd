//! Decides what a file's values measure, where its header leaves that open.

use super::intervals::{Interval, median, spread};
use crate::input::{Fault, Unit};

/// Tools write an empty bin's log2 ratio as a floor: about -20 in CNVkit, and -1022 in QDNAseq.
const EMPTY_LOG2: f32 = -15.0;
/// No log2 ratio or log2 count is this high.
const MAX_LOG2: f32 = 40.0;

/// What a file says of its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Declared {
    Unit(Unit),
    /// A ratio, which some tools give as log2 and some do not.
    Ratio,
    Nothing,
}

/// How to add up a file's values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub unit: Unit,
    /// Whether the file leaves out the bins that have no reads, rather than bins that it masks.
    pub omits_zeros: bool,
}

/// Settles the unit, turns marks for empty bins into NaN, and refuses values that the unit cannot have.
pub(super) fn resolve(
    rows: &mut [Interval],
    declared: Declared,
    first_negative: Option<(u64, f32)>,
) -> Result<Scale, Fault> {
    let unit = match declared {
        Declared::Unit(unit) => unit,
        _ if first_negative.is_some() && straddles_zero(rows) => Unit::Log2Ratio,
        Declared::Nothing if are_counts(rows) => Unit::Count,
        _ => Unit::Depth,
    };
    let refuse = |row: &Interval, problem: &str| {
        Err(Fault::Layout(format!("the bin at {}:{} holds {}, {problem}", row.chrom, row.start, row.value)))
    };
    if unit == Unit::Log2Ratio {
        erase(rows, |value| value < EMPTY_LOG2 || value.is_infinite());
        return match rows.iter().find(|row| row.value > MAX_LOG2) {
            Some(row) => refuse(row, "which is no log2 ratio; if these are counts, name the column 'count'"),
            None => Ok(Scale { unit, omits_zeros: false }),
        };
    }
    if declared == Declared::Ratio {
        // Control-FREEC's mark for a masked bin.
        erase(rows, |value| value == -1.0);
        let typical = median(spread(rows.iter()).map(|row| row.value).filter(|&value| value > 0.0));
        if !(0.5..=4.0).contains(&typical) || rows.iter().any(|row| row.value < 0.0) {
            let problem = "cannot tell whether the ratios are log2 or linear; name the column 'log2' or 'depth'";
            return Err(Fault::Layout(problem.into()));
        }
    } else if let Some((line, value)) = first_negative {
        let problem = format!("{value} is negative, which a count cannot be; log2 ratios need a column named 'log2'");
        return Err(Fault::Line { line, problem });
    }
    match rows.iter().find(|row| row.value > 1e15) {
        Some(row) => refuse(row, "which is too large for a count; correct it"),
        None => Ok(Scale { unit, omits_zeros: omits_zeros(rows) }),
    }
}

fn erase(rows: &mut [Interval], is_mark: impl Fn(f32) -> bool) {
    rows.iter_mut().filter(|row| is_mark(row.value)).for_each(|row| row.value = f32::NAN);
}

/// Log2 ratios are fractions on both sides of zero.
fn straddles_zero(rows: &[Interval]) -> bool {
    let fractions = spread(rows.iter()).filter(|row| row.value.fract().abs() > 0.0);
    let (negative, all) = (fractions.clone().filter(|row| row.value < 0.0).count(), fractions.count());
    10 * negative > all
}

/// Whole numbers are counts, unless they stay level where the rows' widths change, as in a bedGraph that merges
/// equal neighbours.
fn are_counts(rows: &[Interval]) -> bool {
    if spread(rows.iter()).any(|row| row.value.fract() > 0.0) {
        return false;
    }
    let mut lead = 0.0;
    // The third row is there to leave out each chromosome's last bin, which is short and poorly mapped.
    for [before, after, next] in rows.array_windows() {
        let resized = before.width().abs_diff(after.width()) > 1 && before.chrom == next.chrom;
        if resized && before.value > 0.0 && after.value > 0.0 {
            let (change, widening) = (after.value / before.value, after.width() as f32 / before.width() as f32);
            lead += (change.ln().abs() - (change / widening).ln().abs()).signum();
        }
    }
    lead >= 0.0
}

/// Where many bins hold one read or two, some hold none. If no row says so, those rows were left out.
fn omits_zeros(rows: &[Interval]) -> bool {
    if rows.iter().any(|row| row.value == 0.0) {
        return false;
    }
    let least = rows.iter().map(|row| row.value).fold(f32::INFINITY, f32::min);
    let is_common =
        |level: f32| 200 * rows.iter().filter(|row| (row.value / level - 1.0).abs() < 0.01).count() > rows.len();
    is_common(least) && is_common(2.0 * least)
}
