//! Colours and the look of a series.

use std::fmt;

/// An sRGB colour, as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub u32);

impl Color {
    /// The colour `share` of the way from this one to `other`.
    pub fn towards(self, other: Color, share: f64) -> Color {
        let channel = |shift: u32| {
            let [from, to] = [self, other].map(|color| f64::from(color.0 >> shift & 0xff));
            ((from + (to - from) * share.clamp(0.0, 1.0)).round() as u32) << shift
        };
        Color(channel(16) | channel(8) | channel(0))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and neutrals.
pub mod palette {
    use super::Color;

    /// Blue.
    pub const BLUE: Color = Color(0x0072b2);
    /// Vermilion.
    pub const RED: Color = Color(0xd55e00);
    /// Bluish green.
    pub const GREEN: Color = Color(0x009e73);
    /// Orange.
    pub const ORANGE: Color = Color(0xe69f00);
    /// Reddish purple.
    pub const PURPLE: Color = Color(0xcc79a7);
    /// Sky blue.
    pub const SKY: Color = Color(0x56b4e9);
    /// For reference lines and what is of no interest.
    pub const GREY: Color = Color(0x8a9099);
    /// For text and axes.
    pub const INK: Color = Color(0x1c2430);
    /// The background.
    pub const WHITE: Color = Color(0xffffff);

    /// The colour of the series at `index`. They repeat after seven.
    pub fn series(index: usize) -> Color {
        [BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK][index % 7]
    }

    /// From white at 0 to dark blue at 1.
    pub fn heat(level: f64) -> Color {
        if level < 0.7 { WHITE.towards(BLUE, level / 0.7) } else { BLUE.towards(Color(0x082a4d), (level - 0.7) / 0.3) }
    }
}

/// How a series is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub(super) color: Color,
    pub(super) name: Option<String>,
    pub(super) size: Option<f64>,
    pub(super) opacity: Option<f64>,
    pub(super) dashed: bool,
}

impl Style {
    /// Solid, of the mark's usual size, and not in the legend.
    pub fn new(color: Color) -> Style {
        Style { color, name: None, size: None, opacity: None, dashed: false }
    }

    /// Puts the series in the legend, once per name.
    pub fn named(self, name: impl Into<String>) -> Style {
        Style { name: Some(name.into()), ..self }
    }

    /// A point's diameter, a line's width or a text's height, in pixels.
    pub fn size(self, pixels: f64) -> Style {
        Style { size: Some(pixels), ..self }
    }

    /// From 0 to 1. Bands default to 0.2, and all else to 1.
    pub fn opacity(self, opacity: f64) -> Style {
        Style { opacity: Some(opacity), ..self }
    }

    /// Dashes a line.
    pub fn dashed(self) -> Style {
        Style { dashed: true, ..self }
    }

    pub(super) fn stroke(&self, width: f64) -> String {
        format!(
            r#"fill="none" stroke="{}" stroke-width="{}" stroke-opacity="{}"{}"#,
            self.color,
            self.size.unwrap_or(width),
            self.opacity.unwrap_or(1.0),
            if self.dashed { r#" stroke-dasharray="5 4""# } else { "" }
        )
    }

    pub(super) fn fill(&self, opacity: f64) -> String {
        format!(r#"fill="{}" fill-opacity="{}""#, self.color, self.opacity.unwrap_or(opacity))
    }
}
