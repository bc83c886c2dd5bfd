//! What a chart can show. A mark with a coordinate that is not finite is left out.

use std::fmt::Write;

use super::chart::Swatch;
use super::svg::{Px, text};
use super::{Chart, Style, palette};

type Point = (f64, f64);

impl Chart {
    /// Dots at `(x, y)`.
    pub fn points(&mut self, style: &Style, points: impl IntoIterator<Item = Point>) -> &mut Chart {
        // A round cap on a line of no length is a dot, at a third of a circle element's bytes.
        let dots = self.trace(points.into_iter().map(|point| [point]), "h0");
        self.add(Swatch::Point, style, &dots, &format!(r#"{} stroke-linecap="round""#, style.stroke(6.0)))
    }

    /// A line through `(x, y)`, broken where a point is missing.
    pub fn line(&mut self, style: &Style, points: impl IntoIterator<Item = Point>) -> &mut Chart {
        let points: Vec<Point> = points.into_iter().collect();
        let line = self.trace(points.split(|point| !is_finite(point)), "");
        self.add(Swatch::Line, style, &line, &format!(r#"{} stroke-linejoin="round""#, style.stroke(1.8)))
    }

    /// Separate straight lines, each between two points.
    pub fn segments(&mut self, style: &Style, segments: impl IntoIterator<Item = [Point; 2]>) -> &mut Chart {
        let lines = self.trace(segments, "");
        self.add(Swatch::Line, style, &lines, &style.stroke(1.4))
    }

    /// Upright bars at `(x, low, high)`.
    pub fn error_bars(&mut self, style: &Style, bars: impl IntoIterator<Item = (f64, f64, f64)>) -> &mut Chart {
        self.segments(style, bars.into_iter().map(|(x, low, high)| [(x, low), (x, high)]))
    }

    /// A line across the whole chart at height `y`.
    pub fn horizontal(&mut self, style: &Style, y: f64) -> &mut Chart {
        let (left, right) = self.x.range();
        self.segments(style, [[(left, y), (right, y)]])
    }

    /// A shaded band through `(x, low, high)`, given in order of x.
    pub fn band(&mut self, style: &Style, band: impl IntoIterator<Item = (f64, f64, f64)>) -> &mut Chart {
        let band: Vec<_> = band.into_iter().filter(|(x, low, high)| (x + low + high).is_finite()).collect();
        let outline = band.iter().map(|&(x, low, _)| (x, low)).chain(band.iter().rev().map(|&(x, _, high)| (x, high)));
        self.polygon(&style.clone().opacity(style.opacity.unwrap_or(0.2)), outline)
    }

    /// A filled shape with these corners.
    pub fn polygon(&mut self, style: &Style, corners: impl IntoIterator<Item = Point>) -> &mut Chart {
        let shape = self.trace([corners.into_iter().collect::<Vec<_>>()], "z");
        self.add(Swatch::Area, style, &shape, &style.fill(1.0))
    }

    /// Filled rectangles, each between two opposite corners.
    pub fn rectangles(&mut self, style: &Style, rectangles: impl IntoIterator<Item = [Point; 2]>) -> &mut Chart {
        let corners = |[(x0, y0), (x1, y1)]: [Point; 2]| [(x0, y0), (x1, y0), (x1, y1), (x0, y1)];
        let shapes = self.trace(rectangles.into_iter().map(corners), "z");
        self.add(Swatch::Area, style, &shapes, &style.fill(1.0))
    }

    /// Bars of `(left, right, height)` that stand on 0, as in a histogram.
    pub fn bars(&mut self, style: &Style, bars: impl IntoIterator<Item = (f64, f64, f64)>) -> &mut Chart {
        self.rectangles(style, bars.into_iter().map(|(left, right, height)| [(left, 0.0), (right, height)]))
    }

    /// Cells between two opposite corners, each shaded by [`palette::heat`] at its value from 0 to 1.
    pub fn heat(&mut self, cells: impl IntoIterator<Item = ([Point; 2], f64)>) -> &mut Chart {
        const SHADES: usize = 32;
        let mut by_shade = vec![Vec::new(); SHADES + 1];
        for (cell, level) in cells {
            by_shade[(level.clamp(0.0, 1.0) * SHADES as f64).round() as usize].push(cell);
        }
        // Smoothed edges would leave pale seams between the cells.
        self.marks += r#"<g shape-rendering="crispEdges">"#;
        for (shade, cells) in by_shade.into_iter().enumerate().skip(1) {
            self.rectangles(&Style::new(palette::heat(shade as f64 / SHADES as f64)), cells);
        }
        self.marks += "</g>";
        self
    }

    /// Text centred on a point.
    pub fn label(&mut self, style: &Style, at: Point, content: &str) -> &mut Chart {
        let ((x, y), size) = (self.pixel(at), style.size.unwrap_or(11.0));
        if is_finite(&at) {
            let attributes = format!(r#"text-anchor="middle" font-size="{size}" {}"#, style.fill(1.0));
            self.marks += &text(x, y + 0.35 * size, &attributes, content);
        }
        self
    }

    /// Path data that visits each shape's points, with the path command `ending` after each shape.
    fn trace(&self, shapes: impl IntoIterator<Item = impl AsRef<[Point]>>, ending: &str) -> String {
        let mut path = String::new();
        for shape in shapes {
            let shape = shape.as_ref();
            if !shape.is_empty() && shape.iter().all(is_finite) {
                for (index, &point) in shape.iter().enumerate() {
                    let (x, y) = self.pixel(point);
                    // Writing to a string cannot fail.
                    let _ = write!(path, "{}{} {}", if index == 0 { 'M' } else { 'L' }, Px(x), Px(y));
                }
                path += ending;
            }
        }
        path
    }

    fn add(&mut self, swatch: Swatch, style: &Style, path: &str, attributes: &str) -> &mut Chart {
        if !path.is_empty() {
            self.list(swatch, style);
            self.marks += &format!(r#"<path d="{path}" {attributes}/>"#);
        }
        self
    }
}

fn is_finite((x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}
