//! The genome-wide profile, coloured by copy number.

use std::collections::BTreeMap;

use crate::estimate::segments::{Direction, Segment};
use crate::genome::{Chrom, Grid};
use crate::numeric::quantile;
use crate::report::findings::Findings;
use crate::report::plot::{Axis, Chart, Color, Margins, Style, Svg, palette};

pub(super) const WIDTH: f64 = 920.0;
/// Calls of lower confidence are drawn pale.
pub(in crate::report) const DOUBTFUL: f64 = 0.8;
const STRIPE: Color = Color(0xf1f3f5);

/// What a colour stands for, in the legend's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    /// The copy number less the baseline, clamped to -2 to 3.
    Change(i64),
    Uncalled,
    OtherCause,
}

impl Class {
    fn of(found: &Findings, segment: Option<&Segment>) -> Class {
        let called = segment.filter(|_| found.copy_number.solution.is_some()).and_then(|s| Some((s.chrom, s.call?)));
        let Some((chrom, call)) = called else { return Class::Uncalled };
        // One copy of a man's X moves its ratio as far as two copies of an autosome do.
        let change =
            i64::from(call.copies) * (1 + i64::from(found.is_single(chrom))) - i64::from(found.copy_number.baseline);
        Class::Change(if call.direction == Direction::Neutral { 0 } else { change.clamp(-2, 3) })
    }

    fn color(self) -> Color {
        match self {
            Class::Change(..=-2) => Color(0x08306b),
            Class::Change(-1) => Color(0x3b9bd9),
            Class::Change(0) => Color(0xa3a9b1),
            Class::Change(1) => palette::ORANGE,
            Class::Change(2) => Color(0xc8421b),
            Class::Change(_) => Color(0x6d1045),
            Class::Uncalled => Color(0x76808d),
            Class::OtherCause => palette::GREEN,
        }
    }

    fn name(self, baseline: u32) -> String {
        let Class::Change(change) = self else {
            return if self == Class::OtherCause { "likely not tumour" } else { "no tumour copy number called" }
                .to_owned();
        };
        match (change, (i64::from(baseline) + change).max(0)) {
            (0, copies) => format!("{copies} {} (most common)", if copies == 1 { "copy" } else { "copies" }),
            (3, copies) => format!("{copies} or more"),
            (-2, copies @ 1..) => format!("{copies} or fewer"),
            (_, 1) => "1 copy".to_owned(),
            (_, copies) => format!("{copies} copies"),
        }
    }
}

/// The bins' ratios with their segments and, if a tumour was detected, its copy numbers below.
pub(in crate::report) fn genome(found: &Findings) -> Svg {
    if found.copy_number.solution.is_none() {
        return ratios(found, 270.0, true);
    }
    let top = ratios(found, 250.0, false);
    Svg::blank(WIDTH, top.height() + 140.0).with(0.0, 0.0, &top).with(0.0, top.height(), &copies(found))
}

/// Each chromosome's name at its middle bin. 21 is left out, since its label would overlap its neighbours'.
pub(super) fn chromosome_ticks(grid: Grid, with_x: bool) -> impl Iterator<Item = (f64, String)> {
    let named =
        Chrom::autosomes().chain(with_x.then_some(Chrom::X)).filter(|&chrom| Some(chrom) != Chrom::numbered(21));
    named.map(move |chrom| ((grid.range(chrom).start + grid.range(chrom).end) as f64 / 2.0, chrom.to_string()))
}

/// A chart with a stripe for every other chromosome. It ends with X, if that was measured.
fn frame(found: &Findings, y: Axis, height: f64, labelled: bool) -> Chart {
    let (grid, has_x) = (found.profile.grid, found.profile.sex.x_log2.is_some());
    let chroms = || Chrom::autosomes().chain(has_x.then_some(Chrom::X)).map(|chrom| (chrom, grid.range(chrom)));
    let ticks = chromosome_ticks(grid, has_x).filter(|_| labelled);
    let end = chroms().map(|(_, bins)| bins.end).max().unwrap_or(0);
    let x = Axis::linear(if labelled { "Chromosome" } else { "" }, 0.0, end as f64);
    let (low, high) = y.range();
    let margins = Margins { left: 56.0, right: 6.0, top: 8.0, bottom: if labelled { 42.0 } else { 8.0 } };
    let mut chart = Chart::with_margins(WIDTH, height, x.with_ticks(ticks), y, margins);
    let stripes = chroms().skip(1).step_by(2).map(|(_, bins)| [(bins.start as f64, low), (bins.end as f64, high)]);
    chart.rectangles(&Style::new(STRIPE), stripes);
    chart
}

fn ratios(found: &Findings, height: f64, labelled: bool) -> Svg {
    let (profile, copy_number) = (found.profile, &found.copy_number);
    let values: Vec<f32> = (0..profile.grid.range(Chrom::X).end).map(|bin| found.shown_log2(bin)).collect();
    // A few extreme bins must not flatten the rest.
    let reach = |share: f32| f64::from(1.35 * quantile(values.iter().copied(), share));
    let (low, high) = (reach(0.004).min(-0.15), reach(0.996).max(0.15));
    let mut chart = frame(found, Axis::linear("Log\u{2082} ratio", low, high), height, labelled);
    chart.horizontal(&Style::new(palette::GREY).size(0.6), 0.0);

    let mut dots: BTreeMap<Class, Vec<(f64, f64)>> = BTreeMap::new();
    for (bin, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        let segment = copy_number.segment_at(bin);
        let class = if profile.other_cause_at(bin).is_some() { Class::OtherCause } else { Class::of(found, segment) };
        dots.entry(class).or_default().push((bin as f64 + 0.5, value.into()));
    }
    let size = 2.2 + 0.4 * profile.grid.coarseness().min(5) as f64;
    for (class, points) in dots {
        let plain = Style::new(class.color()).size(size).opacity(0.85);
        let unnamed = class == Class::Uncalled && copy_number.solution.is_some();
        let style =
            if unnamed { plain.clone().opacity(0.3) } else { plain.clone().named(class.name(copy_number.baseline)) };
        chart.points(&style, points.iter().map(|&(x, y)| (x, y.clamp(low, high))));
        for &(x, y) in points.iter().filter(|point| !(low..=high).contains(&point.1)) {
            chart.label(
                &plain.clone().size(9.0),
                (x, y.clamp(low, high)),
                if y > high { "\u{25b2}" } else { "\u{25bc}" },
            );
        }
    }
    let levels = copy_number.segments.iter().filter(|segment| segment.call.is_some());
    chart.segments(&Style::new(palette::INK).size(1.3), levels.map(|segment| span(segment, segment.log2.into())));
    chart.finish()
}

fn copies(found: &Findings) -> Svg {
    let copy_number = &found.copy_number;
    let called = || copy_number.segments.iter().filter_map(|segment| Some((segment, segment.call?.copies)));
    let most = called().map(|(_, copies)| copies).max().unwrap_or(0);
    let top = most.clamp(copy_number.baseline + 2, copy_number.baseline + 4);
    let label = |copies: u32| format!("{}{copies}", if copies == top && most > top { "\u{2265}" } else { "" });
    let ticks = (0..=top).rev().step_by(1 + top as usize / 7).map(|copies| (f64::from(copies), label(copies)));
    let y = Axis::linear("Tumour copies", -0.5, f64::from(top) + 0.5).with_ticks(ticks);
    let mut chart = frame(found, y, 140.0, true);
    chart.horizontal(&Style::new(palette::GREY).size(0.6), copy_number.baseline.into());
    // A focal event is widened to stay visible.
    let least = found.profile.grid.bin_count() as f64 / WIDTH;
    for (segment, copies) in called() {
        let [(left, level), (right, _)] = span(segment, copies.min(top).into());
        let pad = (least - (right - left) / 2.0).max(0.0);
        let style = Style::new(Class::of(found, Some(segment)).color()).size(5.0);
        chart.segments(
            &style.opacity(if is_doubtful(segment) { 0.4 } else { 1.0 }),
            [[(left - pad, level), (right + pad, level)]],
        );
    }
    chart.finish()
}

fn span(segment: &Segment, level: f64) -> [(f64, f64); 2] {
    [(segment.bins.start as f64, level), (segment.bins.end as f64, level)]
}

fn is_doubtful(segment: &Segment) -> bool {
    segment.call.and_then(|call| call.confidence).is_some_and(|confidence| confidence < DOUBTFUL)
}
