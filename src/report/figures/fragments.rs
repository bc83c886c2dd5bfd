//! The lengths of a sample's fragments.

use crate::input::ReadStats;
use crate::report::plot::{Axis, Chart, Style, Svg, palette};

/// `None` if the file gave no lengths.
pub(in crate::report) fn fragments(reads: &ReadStats) -> Option<Svg> {
    let total = reads.fragment_lengths.iter().sum::<u64>() as f64;
    // The last entry pools all longer fragments.
    let (_, counts) = reads.fragment_lengths.split_last()?;
    let shares: Vec<f64> = counts.iter().map(|&count| count as f64 / total).collect();
    let peak = shares.iter().copied().fold(0.0, f64::max);
    let longest = shares.iter().rposition(|&share| share > 0.01 * peak).unwrap_or(0).max(400);
    let x = Axis::linear("Fragment length (bp)", 0.0, longest as f64);
    let mut chart = Chart::new(440.0, 350.0, x, Axis::linear("Share of fragments", 0.0, 1.05 * peak).percent());
    if let Some(kept) = &reads.size_selection {
        let corners = [(f64::from(*kept.start()), 0.0), (f64::from(*kept.end()), 1.05 * peak)];
        chart.rectangles(&Style::new(palette::ORANGE).opacity(0.25).named("selected"), [corners]);
    }
    let curve = || shares.iter().take(longest + 1).enumerate().map(|(length, &share)| (length as f64, share));
    chart.band(&Style::new(palette::BLUE), curve().map(|(length, share)| (length, 0.0, share)));
    Some(chart.line(&Style::new(palette::BLUE).size(1.3), curve()).finish())
}
