//! Decides what a file's values measure, where its header leaves that open.

use super::interval::{Interval, spread, typical_width};
use crate::input::{FINE_BIN, Fault, Unit};
use crate::numeric::median;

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
    /// QDNAseq's export, which is of counts, of ratios, or by default of the log2 of either.
    Qdnaseq,
    Nothing,
}

/// How to add up a file's values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub unit: Unit,
    /// Whether the file leaves out the bins that have no reads, rather than bins that it masks.
    pub omits_zeros: bool,
}

impl Scale {
    /// A number in proportion to the reads in `width` bases that have `value`.
    pub fn amount(self, value: f32, width: f64) -> f64 {
        match self.unit {
            Unit::Count => f64::from(value),
            Unit::Depth => f64::from(value) * width,
            Unit::Log2Ratio => f64::from(value).exp2() * width,
        }
    }

    /// The same per base of `row`.
    pub fn density(self, row: &Interval) -> f32 {
        let width = f64::from(row.width());
        (self.amount(row.value, width) / width) as f32
    }
}

/// Settles the unit, turns marks for empty bins into NaN, and refuses values that the unit cannot have.
pub(super) fn resolve(
    rows: &mut [Interval],
    declared: Declared,
    mut first_negative: Option<(u64, f32)>,
) -> Result<Scale, Fault> {
    // Several tools write a masked bin's count as -1.
    let is_count_or_mark = |row: &Interval| row.value.is_nan() || row.value >= -1.0 && row.value.fract() == 0.0;
    if first_negative.is_some() && declared != Declared::Unit(Unit::Log2Ratio) && rows.iter().all(is_count_or_mark) {
        erase(rows, |value| value == -1.0);
        first_negative = None;
    }
    let unit = match declared {
        Declared::Unit(unit) => unit,
        _ if first_negative.is_some() && straddles_zero(rows) => Unit::Log2Ratio,
        Declared::Nothing | Declared::Qdnaseq if are_counts(rows) => Unit::Count,
        Declared::Qdnaseq if (4.0..MAX_LOG2).contains(&typical(rows)) => Unit::Log2Ratio,
        Declared::Nothing | Declared::Qdnaseq if are_logarithms_of_counts(rows) => Unit::Log2Ratio,
        Declared::Nothing if may_be_logarithms(rows) => {
            let problem = "cannot tell whether the values are depths or the log2 of counts; give counts, or name the \
                           column 'log2' or 'depth'";
            return Err(Fault::Layout(problem.into()));
        }
        _ => Unit::Depth,
    };
    let refuse = |row: &Interval, problem: &str| {
        Err(Fault::Layout(format!("the bin at {}:{} holds {}, {problem}", row.chrom, row.start, row.value)))
    };
    if unit == Unit::Log2Ratio {
        let empty = if are_empty_by_chance(rows) { f32::NEG_INFINITY } else { f32::NAN };
        erase(rows, |value| value == f32::INFINITY);
        rows.iter_mut().filter(|row| row.value < EMPTY_LOG2).for_each(|row| row.value = empty);
        return match rows.iter().find(|row| row.value > MAX_LOG2) {
            Some(row) => refuse(row, "which is no log2 ratio; if these are counts, name the column 'count'"),
            None => Ok(Scale { unit, omits_zeros: false }),
        };
    }
    if declared == Declared::Ratio {
        // Control-FREEC's mark for a masked bin.
        erase(rows, |value| value == -1.0);
        if !(0.5..=4.0).contains(&typical(rows)) || rows.iter().any(|row| row.value < 0.0) {
            let problem = "cannot tell whether the ratios are log2 or linear; name the column 'log2' or 'depth'";
            return Err(Fault::Layout(problem.into()));
        }
    } else if let Some((line, value)) = first_negative {
        let problem = format!("{value} is negative, which a count cannot be; log2 ratios need a column named 'log2'");
        return Err(Fault::Line { line, problem });
    }
    // Some of a sample's depths lie well above their median. Values that stop at 1 are shares.
    if unit == Unit::Depth && typical(rows) > 0.85 && !rows.iter().any(|row| row.value > 1.03) {
        let what = "a track of shares, such as mappability, and not a sample";
        return Err(Fault::WrongKind { what, remedy: "give the sample's counts; the reference tracks are built in" });
    }
    match rows.iter().find(|row| row.value > 1e15) {
        Some(row) => refuse(row, "which is too large for a count; correct it"),
        None => Ok(Scale { unit, omits_zeros: omits_zeros(rows) }),
    }
}

fn erase(rows: &mut [Interval], is_mark: impl Fn(f32) -> bool) {
    rows.iter_mut().filter(|row| is_mark(row.value)).for_each(|row| row.value = f32::NAN);
}

fn typical(rows: &[Interval]) -> f32 {
    median(spread(rows.iter()).map(|row| row.value).filter(|&value| value > 0.0))
}

/// The median difference between neighbours that both have reads.
fn typical_step(rows: &[Interval]) -> f32 {
    let filled = spread(rows.windows(2)).filter(|pair| pair.iter().all(|row| row.value > EMPTY_LOG2));
    median(filled.map(|pair| (pair[1].value - pair[0].value).abs()).filter(|step| step.is_finite()))
}

/// Whether 2 to the power of each value is whole, among those small enough for three decimals to show it.
fn are_logarithms_of_counts(rows: &[Interval]) -> bool {
    let small = spread(rows.iter()).filter(|row| (2.0..8.0).contains(&row.value) && row.value.fract() > 0.0);
    let counts: Vec<f32> = small.map(|row| row.value.exp2()).collect();
    counts.len() >= 20 && counts.iter().all(|count| (count - count.round()).abs() < 0.1)
}

/// Logarithms of larger counts differ far less between neighbours than any raw depth does.
fn may_be_logarithms(rows: &[Interval]) -> bool {
    (8.0..25.0).contains(&typical(rows)) && typical_step(rows) < 0.008 * typical(rows)
}

/// Whether log2 ratios are of so few reads that an empty bin is a count of 0, and not a masked one.
fn are_empty_by_chance(rows: &[Interval]) -> bool {
    /// The typical log2 difference between bins of about eight reads. One such bin in 3,000 is empty by chance.
    const SHALLOW_STEP: f32 = 0.45;
    let is_mostly_empty = || 2 * rows.iter().filter(|row| row.value < EMPTY_LOG2).count() > rows.len();
    // Wider bins hold more reads than that at any depth worth sequencing.
    typical_width(rows) <= FINE_BIN && (typical_step(rows) > SHALLOW_STEP || is_mostly_empty())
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
