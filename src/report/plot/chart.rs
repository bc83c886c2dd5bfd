//! The frame of a chart: axes and legend.

use super::svg::{Px, text, text_width};
use super::{Axis, Style, Svg, palette};

const LEGEND_ROW: f64 = 18.0;

/// The pixels between the picture's edges and the plotting area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// Holds the y axis.
    pub left: f64,
    /// Room for the last tick's label.
    pub right: f64,
    /// Room for the top tick's label. The legend adds its own.
    pub top: f64,
    /// Holds the x axis.
    pub bottom: f64,
}

impl Default for Margins {
    fn default() -> Self {
        Margins { left: 60.0, right: 18.0, top: 10.0, bottom: 44.0 }
    }
}

/// How a series shows in the legend.
#[derive(Clone, Copy, Debug)]
pub(super) enum Swatch {
    Point,
    Line,
    Area,
}

/// A chart being drawn. Marks take data coordinates, are clipped to the axes, and cover earlier ones.
#[derive(Clone, Debug)]
pub struct Chart {
    width: f64,
    height: f64,
    margins: Margins,
    has_axes: bool,
    legend: Vec<(Swatch, Style)>,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) marks: String,
}

impl Chart {
    /// A chart of this many pixels; a legend adds to the height. A page holds 920, or two of 440.
    pub fn new(width: f64, height: f64, x: Axis, y: Axis) -> Chart {
        Chart::with_margins(width, height, x, y, Margins::default())
    }

    /// For long tick labels, or panels that must line up.
    pub fn with_margins(width: f64, height: f64, x: Axis, y: Axis, margins: Margins) -> Chart {
        Chart { width, height, margins, has_axes: true, legend: Vec::new(), x, y, marks: String::new() }
    }

    /// Draws the marks alone, as for a panel that shares its neighbour's axis.
    pub fn without_axes(&mut self) -> &mut Chart {
        self.has_axes = false;
        self
    }

    /// The finished picture.
    pub fn finish(&self) -> Svg {
        let mut body = String::new();
        let top = self.draw_legend(&mut body);
        let (Margins { left, top: above, .. }, (width, height)) = (self.margins, self.area());
        body += &format!(r#"<g transform="translate({left} {})">"#, top + above);
        // A nested `<svg>` clips the marks. A `clipPath` would need an id that is unique among a page's charts.
        body += &format!(
            r#"<svg x="-4" y="-4" width="{0}" height="{1}" viewBox="-4 -4 {0} {1}">{2}</svg>"#,
            width + 8.0,
            height + 8.0,
            self.marks
        );
        if self.has_axes {
            self.draw_axes(&mut body);
        }
        Svg { width: self.width, height: self.height + top, body: body + "</g>" }
    }

    fn area(&self) -> (f64, f64) {
        let Margins { left, right, top, bottom } = self.margins;
        (self.width - left - right, self.height - top - bottom)
    }

    /// Pixels from the plotting area's top left corner.
    pub(super) fn pixel(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let (width, height) = self.area();
        (self.x.place(x) * width, (1.0 - self.y.place(y)) * height)
    }

    pub(super) fn list(&mut self, swatch: Swatch, style: &Style) {
        if style.name.is_some() && self.legend.iter().all(|(_, listed)| listed.name != style.name) {
            self.legend.push((swatch, style.clone()));
        }
    }

    /// Draws the legend, and returns its height.
    fn draw_legend(&self, body: &mut String) -> f64 {
        let (mut x, mut rows) = (self.margins.left, 0.0);
        for (swatch, style) in &self.legend {
            let name = style.name.as_deref().unwrap_or_default();
            let width = 22.0 + text_width(name);
            if rows == 0.0 || x + width > self.width {
                (x, rows) = (self.margins.left, rows + 1.0);
            }
            let y = (rows - 0.5) * LEGEND_ROW;
            *body += &match swatch {
                Swatch::Point => format!(r#"<circle cx="{}" cy="{y}" r="4.5" fill="{}"/>"#, Px(x + 11.0), style.color),
                Swatch::Line => format!(r#"<path d="M{} {y}h16" {}/>"#, Px(x), style.clone().size(2.0).stroke(2.0)),
                Swatch::Area => format!(r#"<path d="M{} {}h14v10h-14z" {}/>"#, Px(x + 2.0), y - 5.0, style.fill(1.0)),
            };
            *body += &text(x + 20.0, y + 4.0, "", name);
            x += width + 8.0;
        }
        rows * LEGEND_ROW
    }

    fn draw_axes(&self, body: &mut String) {
        let (width, height) = self.area();
        let mut lines = format!("M0 0V{height}H{width}");
        for (value, label) in self.x.ticks(width / 70.0) {
            let x = self.x.place(value) * width;
            lines += &format!("M{} {height}v4", Px(x));
            *body += &text(x, height + 17.0, r#"text-anchor="middle" font-size="11""#, &label);
        }
        for (value, label) in self.y.ticks(height / 45.0) {
            let y = (1.0 - self.y.place(value)) * height;
            lines += &format!("M0 {}h-4", Px(y));
            *body += &text(-7.0, y + 4.0, r#"text-anchor="end" font-size="11""#, &label);
        }
        *body += &format!(r#"<path d="{lines}" {}/>"#, Style::new(palette::INK).stroke(0.8));
        *body += &text(width / 2.0, height + 36.0, r#"text-anchor="middle""#, &self.x.label);
        let upright = r#"text-anchor="middle" transform="rotate(-90)""#;
        *body += &text(-height / 2.0, 14.0 - self.margins.left, upright, &self.y.label);
    }
}
