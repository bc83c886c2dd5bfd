//! Wiggle files, as HMMcopy's `readCounter` writes them.

use std::io::{self, Write};

use super::interval::Interval;
use super::intervals::Intervals;
use super::scale::Declared;
use crate::genome::{Build, Chrom};
use crate::input::assembly::Extents;
use crate::input::error::quoted;
use crate::input::lines::Lines;
use crate::input::table::{MAX_ROWS, number};
use crate::input::{Capture, Coverage, Fault, FineBins, ReadOptions, Sample, Unit};

/// What a `fixedStep` or `variableStep` line declares.
struct Section {
    /// `None` on other contigs.
    chrom: Option<Chrom>,
    /// The 0-based start of the next bin, and the step to the one after. `None` if each line gives its own start.
    fixed: Option<(u32, u32)>,
    span: u32,
}

fn starts_with(line: &[u8], word: &str) -> bool {
    line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

fn is_declaration(line: &[u8]) -> bool {
    starts_with(line, "fixedStep") || starts_with(line, "variableStep")
}

/// Whether a wig's declaration is among the first lines.
pub(in crate::input) fn is_wig(lines: &mut Lines) -> Result<bool, Fault> {
    Ok(lines.peek()?.take(50).any(|line| is_declaration(line.trim_ascii()) || Capture::is_comment(line)))
}

pub(in crate::input) fn read_wig(mut lines: Lines, options: &ReadOptions) -> Result<Sample, Fault> {
    let mut rows = Intervals::default();
    let mut section: Option<Section> = None;
    let (mut number, mut declared_at, mut valued_at) = (lines.number(), 0, 0);
    while let Some(line) = lines.next()? {
        number += 1;
        let fault = |problem: &str| Fault::Line { line: number, problem: format!("{} {problem}", quoted(line)) };
        if number > 2 * MAX_ROWS as u64 {
            return Err(Fault::Limit { limit: 2 * MAX_ROWS, what: "lines; use wider bins" });
        }
        let line = line.trim_ascii();
        let count = number::digits(line);
        if count.is_none() {
            if is_declaration(line) {
                let incomplete = "lacks a valid chrom, start or step; check whether the file is truncated";
                section = Some(declare(line, &mut rows).ok_or_else(|| fault(incomplete))?);
                declared_at = number;
                continue;
            }
            if Capture::is_comment(line) {
                Capture::read_comment(line, &mut rows.capture)
                    .ok_or_else(|| fault("is damaged; count the reads again"))?;
            }
            let is_remark = ["#", "track", "browser"].iter().any(|word| starts_with(line, word));
            if line.is_empty() || is_remark || section.is_none() {
                continue;
            }
        }
        let section = section.as_mut().ok_or_else(|| fault("comes before any fixedStep line; restore that line"))?;
        let not_a_count = || fault("is not a count; correct it, or make the file again");
        let (start, value) = match &mut section.fixed {
            Some((next, step)) => {
                let start = std::mem::replace(next, next.saturating_add(*step));
                (start, count.map(|count| count as f32).or_else(|| value(line)).ok_or_else(not_a_count)?)
            }
            None => placed_value(line).ok_or_else(not_a_count)?,
        };
        valued_at = number;
        if let Some(chrom) = section.chrom {
            let start = start.min(i32::MAX as u32);
            rows.push(Interval { chrom, start, end: start + section.span, value }, number)?;
        }
    }
    if declared_at > valued_at {
        return Err(Fault::Truncated("its last contig has no counts".into()));
    }
    let (sample, extents) = rows.into_sample(Declared::Nothing, options)?;
    if section.is_some_and(|section| section.fixed.is_some()) {
        check_whole(&extents, sample.coverage.grid.build())?;
    }
    Ok(sample)
}

fn declare(line: &[u8], rows: &mut Intervals) -> Option<Section> {
    let field = |key: &str| {
        line.split(u8::is_ascii_whitespace).find(|word| starts_with(word, key)).map(|word| &word[key.len()..])
    };
    let positive = |key| field(key).and_then(number::position).filter(|&value| value > 0);
    let fixed = match starts_with(line, "fixedStep") {
        true => Some((number::position(field("start=")?)?.saturating_sub(1), positive("step=")?)),
        false => None,
    };
    // The format's default span is one base, but a count with no span is a whole step's.
    let span = positive("span=").or(fixed.map(|(_, step)| step)).unwrap_or(1);
    Some(Section { chrom: rows.chrom(field("chrom=")?), fixed, span })
}

/// The format has no decimal commas, and `1,234` would be read a thousand times too small.
fn value(text: &[u8]) -> Option<f32> {
    number::decimal(text).filter(|_| !text.contains(&b',')).map(|value| value as f32)
}

fn placed_value(line: &[u8]) -> Option<(u32, f32)> {
    let (start, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace)?);
    Some((number::position(start)?.saturating_sub(1), value(rest.trim_ascii())?))
}

/// A wig has no end marker. But where most chromosomes run to their ends, one that does not has lost lines.
fn check_whole(extents: &Extents, build: Build) -> Result<(), Fault> {
    let given = Chrom::all().map(|chrom| (chrom, extents.end[chrom.index()])).filter(|&(_, end)| end > 0);
    let short = given.clone().filter(|&(chrom, end)| end < build.length(chrom));
    match short.clone().next() {
        Some((chrom, end)) if 2 * short.count() <= given.count() => Err(Fault::ends_early(chrom, end)),
        _ => Ok(()),
    }
}

/// Writes `coverage` in `readCounter`'s layout. A missing bin is 0, and a wholly missing chromosome is left out.
/// Log2 ratios are written as linear ones.
pub fn write_wig(coverage: &Coverage, out: &mut dyn Write) -> io::Result<()> {
    let step = coverage.grid.bin_size();
    for chrom in Chrom::all() {
        let values = &coverage.values[coverage.grid.range(chrom)];
        if values.iter().all(|value| value.is_nan()) {
            continue;
        }
        write_wig_header(coverage.grid.build(), chrom, step, out)?;
        for &value in values {
            match coverage.unit {
                _ if value.is_nan() => writeln!(out, "0"),
                Unit::Count => writeln!(out, "{}", value.round() as u64),
                Unit::Depth => writeln!(out, "{value}"),
                Unit::Log2Ratio => writeln!(out, "{}", value.exp2()),
            }?;
        }
    }
    Ok(())
}

/// Writes the counts of reads that were binned at `step` bases, likewise. Comments say if they are a `capture`
/// library's off-target reads, and a bin that its baits leave too little of is -1.
pub fn write_counts(counts: &FineBins, step: u32, capture: Option<&Capture>, out: &mut dyn Write) -> io::Result<()> {
    capture.filter(|capture| capture.is_applied()).map_or(Ok(()), |capture| capture.write_comments(out))?;
    for bins in counts.bins.chunk_by(|a, b| a.0.chrom == b.0.chrom) {
        write_wig_header(counts.build, bins[0].0.chrom, step, out)?;
        for &(_, count) in bins {
            writeln!(out, "{}", if count.is_nan() { -1 } else { count.round() as i64 })?;
        }
    }
    Ok(())
}

fn write_wig_header(build: Build, chrom: Chrom, step: u32, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "fixedStep chrom={}{chrom} start=1 step={step} span={step}", build.contig_prefix())
}
