//! A cohort's fractions with their intervals.

use crate::estimate::Call;
use crate::report::Summary;
use crate::report::plot::{Axis, Chart, Margins, Style, Svg, palette};

/// Up to this many samples get a named row each.
const MAX_NAMED: usize = 40;
const MAX_NAME_CHARS: usize = 32;
/// The axis is logarithmic, and starts here.
const FLOOR: f64 = 0.001;

/// The highest fraction first. Unreliable samples are left out, and `None` means that all were.
pub(in crate::report) fn intervals<'a>(summaries: impl Iterator<Item = &'a Summary>) -> Option<Svg> {
    let mut ranked: Vec<&Summary> = summaries.filter(|summary| summary.call != Call::Unreliable).collect();
    let key = |s: &Summary| if s.call == Call::Detected { 1.0 + s.tumor_fraction } else { s.tumor_fraction_high };
    ranked.sort_by(|a, b| key(b).total_cmp(&key(a)));
    let (count, named) = (ranked.len() as f64, ranked.len() <= MAX_NAMED);
    let fraction = Axis::log("Tumour fraction", FLOOR, 1.0).percent();
    let mut chart = if named {
        let names: Vec<String> = ranked.iter().rev().map(|summary| shortened(&summary.sample)).collect();
        let left = 24.0 + 7.0 * names.iter().map(|name| name.chars().count()).max()? as f64;
        Chart::with_margins(
            920.0,
            60.0 + 18.0 * count,
            fraction,
            Axis::categories("", names),
            Margins { left, ..Margins::default() },
        )
    } else {
        Chart::new(920.0, 340.0, Axis::linear("Samples, by fraction", 0.0, count + 1.0), fraction)
    };
    let point = |rank: usize, value: f64| match named {
        true => (value.max(FLOOR), count - 1.0 - rank as f64),
        false => (rank as f64 + 1.0, value.max(FLOOR)),
    };
    let guides =
        [0.01, 0.1].map(|at| if named { [(at, -0.5), (at, count - 0.5)] } else { [(0.0, at), (count + 1.0, at)] });
    chart.segments(&Style::new(palette::GREY).size(0.5).dashed(), guides);
    let with = |call: Call| ranked.iter().enumerate().filter(move |(_, summary)| summary.call == call);
    let width = (500.0 / count).clamp(0.25, 2.5);
    let found =
        with(Call::Detected).map(|(rank, s)| [point(rank, s.tumor_fraction_low), point(rank, s.tumor_fraction_high)]);
    chart.segments(&Style::new(palette::SKY).size(width), found);
    let medians = with(Call::Detected).map(|(rank, summary)| point(rank, summary.tumor_fraction));
    chart
        .points(&Style::new(palette::BLUE).size(1.5 + 2.2 * width).named("detected: median and 95% interval"), medians);
    let limits =
        with(Call::NotDetected).map(|(rank, summary)| [point(rank, 0.0), point(rank, summary.tumor_fraction_high)]);
    Some(
        chart
            .segments(&Style::new(palette::GREY).size(width).named("not detected: up to its upper limit"), limits)
            .finish(),
    )
}

/// Shortens a long name in the middle, since names often differ only at the end.
pub(super) fn shortened(name: &str) -> String {
    let (letters, half): (Vec<char>, usize) = (name.chars().collect(), MAX_NAME_CHARS / 2);
    match letters.len() > MAX_NAME_CHARS {
        true => letters[..half].iter().chain(&['\u{2026}']).chain(&letters[letters.len() - half..]).collect(),
        false => name.to_owned(),
    }
}
