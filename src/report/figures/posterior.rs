//! The joint posterior of fraction and ploidy, with its marginals.

use crate::estimate::{Call, Interval};
use crate::numeric::percent;
use crate::report::findings::Findings;
use crate::report::plot::{Axis, Chart, Margins, Style, Svg, palette};

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 350.0;
/// The depth of each marginal's panel.
const SIDE: f64 = 56.0;
const MAIN: Margins = Margins { left: 56.0, right: 4.0, top: 4.0, bottom: 42.0 };

pub(in crate::report) fn posterior(found: &Findings) -> Svg {
    let (grid, mass) = (&found.grid, found.grid.smoothed());
    let (fractions, ploidies) = (&grid.fraction_edges, &grid.ploidy_edges);
    let x = Axis::linear("Tumour fraction", fractions[0], fractions[fractions.len() - 1]).percent();
    let y = Axis::linear("Ploidy", ploidies[0], ploidies[ploidies.len() - 1]);
    let mut joint = Chart::with_margins(WIDTH - SIDE, HEIGHT - SIDE, x.clone(), y.clone(), MAIN);
    let peak = mass.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    joint.heat(mass.iter().enumerate().flat_map(|(row, masses)| {
        // A power below 1 keeps a broad mode visible beside a sharp one.
        let corner = move |step: usize, column: usize| (fractions[row + step], ploidies[column + step]);
        masses
            .iter()
            .enumerate()
            .map(move |(column, mass)| ([corner(0, column), corner(1, column)], (mass / peak).powf(0.6)))
    }));
    if found.modes.len() > 1 {
        let [(left, right), (bottom, top)] = [x.range(), y.range()];
        for (number, mode) in (1..).zip(&found.modes) {
            let inside = mode.tumor_fraction.clamp(left + 0.08 * (right - left), right - 0.08 * (right - left));
            let offset = if mode.ploidy > top - 0.15 * (top - bottom) { -0.08 } else { 0.08 } * (top - bottom);
            let text = format!("{number}: {}", percent(mode.probability, 0));
            joint.label(&Style::new(palette::INK).size(12.0), (inside, mode.ploidy + offset), &text);
        }
    }
    if let Some(solution) = found.copy_number.solution {
        let at = [(solution.tumor_fraction, solution.ploidy)];
        joint.points(&Style::new(palette::WHITE).size(9.0), at).points(&Style::new(palette::ORANGE).size(6.5), at);
    }

    let detected = found.estimate.call == Call::Detected;
    let by_fraction: Vec<f64> = mass.iter().map(|row| row.iter().sum()).collect();
    let by_ploidy: Vec<f64> = (0..ploidies.len() - 1).map(|column| mass.iter().map(|row| row[column]).sum()).collect();
    let density = Axis::linear("", 0.0, 1.05);
    let mut above = Chart::with_margins(WIDTH - SIDE, SIDE, x, density.clone(), Margins { bottom: 2.0, ..MAIN });
    marginal(&mut above, fractions, &by_fraction, detected.then_some(found.estimate.tumor_fraction), |at, h| (at, h));
    let mut beside = Chart::with_margins(SIDE, HEIGHT - SIDE, density, y, Margins { left: 2.0, ..MAIN });
    marginal(&mut beside, ploidies, &by_ploidy, detected.then_some(found.estimate.ploidy), |at, h| (h, at));
    let (joint, above, beside) = (joint.finish(), above.without_axes().finish(), beside.without_axes().finish());
    Svg::blank(WIDTH, HEIGHT).with(0.0, SIDE, &joint).with(0.0, 0.0, &above).with(WIDTH - SIDE, SIDE, &beside)
}

/// Draws a density with its interval shaded and its median marked. `point` places a value and a height.
fn marginal(
    chart: &mut Chart,
    edges: &[f64],
    mass: &[f64],
    interval: Option<Interval>,
    point: fn(f64, f64) -> (f64, f64),
) {
    let peak = mass.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let curve: Vec<_> =
        edges.windows(2).zip(mass).map(|(pair, mass)| (pair[0].midpoint(pair[1]), mass / peak)).collect();
    let height = |at: f64| {
        let next = curve.partition_point(|knot| knot.0 < at).clamp(1, curve.len() - 1);
        let ((x0, y0), (x1, y1)) = (curve[next - 1], curve[next]);
        y0 + (y1 - y0) * ((at - x0) / (x1 - x0)).clamp(0.0, 1.0)
    };
    let mut shade = |low: f64, high: f64, opacity: f64| {
        let inside = curve.iter().copied().filter(|knot| low < knot.0 && knot.0 < high);
        let outline =
            [(low, 0.0), (low, height(low))].into_iter().chain(inside).chain([(high, height(high)), (high, 0.0)]);
        chart.polygon(&Style::new(palette::BLUE).opacity(opacity), outline.map(|(at, height)| point(at, height)));
    };
    shade(edges[0], edges[edges.len() - 1], 0.12);
    if let Some(Interval { median, low, high }) = interval {
        shade(low, high, 0.3);
        chart.segments(&Style::new(palette::INK).size(1.2), [[point(median, 0.0), point(median, height(median))]]);
    }
    chart.line(&Style::new(palette::BLUE).size(1.2), curve.iter().map(|&(at, height)| point(at, height)));
}
