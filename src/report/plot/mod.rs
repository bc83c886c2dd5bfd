//! Charts as self-contained SVG.

mod axis;
mod chart;
mod marks;
mod style;
mod svg;

pub use axis::Axis;
pub use chart::{Chart, Margins};
pub use style::{Color, Style, palette};
pub use svg::Svg;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_name_is_escaped() {
        let points = [(0.01, 0.012), (0.05, 0.047), (0.1, 0.11)];
        let x = Axis::linear("True fraction", 0.0, 0.15).percent();
        let y = Axis::spanning("Estimate", points.map(|point| point.1)).percent();
        let mut chart = Chart::new(440.0, 320.0, x, y);
        chart.line(&Style::new(palette::GREY).dashed(), [(0.0, 0.0), (0.15, 0.15)]);
        chart.points(&Style::new(palette::BLUE).named("a & b"), points);
        assert!(chart.finish().to_string().contains("a &amp; b"));
    }
}
