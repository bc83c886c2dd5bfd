//! A finished picture, and helpers that write SVG.

use std::fmt;

use super::palette;

/// A finished picture. `Display` gives SVG that serves both as a file and inside HTML.
#[derive(Clone, Debug, PartialEq)]
pub struct Svg {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) body: String,
}

impl Svg {
    /// An empty picture, to place panels on.
    pub fn blank(width: f64, height: f64) -> Svg {
        Svg { width, height, body: String::new() }
    }

    /// Adds `panel` with its top left corner at `x`, `y`.
    pub fn with(mut self, x: f64, y: f64, panel: &Svg) -> Svg {
        self.body += &format!(r#"<g transform="translate({x} {y})">{}</g>"#, panel.body);
        self
    }

    /// The width in pixels.
    pub fn width(&self) -> f64 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> f64 {
        self.height
    }
}

impl fmt::Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Svg { width, height, body } = self;
        write!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{}"><rect width="{width}" height="{height}" fill="{}"/>{body}</svg>"#,
            palette::INK,
            palette::WHITE
        )
    }
}

/// A coordinate to a tenth of a pixel. Printing it as an integer is several times faster than as a float.
pub(super) struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (self.0.abs().min(1e6) * 10.0).round() as u32;
        write!(f, "{}{}.{}", if self.0 < 0.0 { "-" } else { "" }, tenths / 10, tenths % 10)
    }
}

/// A `<text>` element. Control characters, which XML forbids, become spaces.
pub(super) fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    let content = content.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{}" y="{}" {attributes}>{content}</text>"#, Px(x), Px(y))
}

/// About how wide `content` is in the 12-pixel font.
pub(super) fn text_width(content: &str) -> f64 {
    6.4 * content.chars().count() as f64
}
