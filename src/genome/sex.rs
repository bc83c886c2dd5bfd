//! The chromosomal sex.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// The chromosomal sex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sex {
    /// Two X and no Y.
    Female,
    /// One X and a Y.
    Male,
    /// Nothing shows clearly which.
    #[default]
    Unknown,
}

impl Sex {
    /// Whether one is female and the other male.
    pub fn contradicts(self, other: Sex) -> bool {
        matches!((self, other), (Sex::Male, Sex::Female) | (Sex::Female, Sex::Male))
    }
}

impl fmt::Display for Sex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Sex::Female => "female",
            Sex::Male => "male",
            Sex::Unknown => "unknown",
        })
    }
}

impl FromStr for Sex {
    type Err = String;

    /// Numbers are refused, since studies disagree on which sex is 1.
    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim().to_ascii_lowercase().as_str() {
            "female" | "f" | "woman" | "w" | "xx" => Ok(Sex::Female),
            "male" | "m" | "man" | "xy" => Ok(Sex::Male),
            "unknown" | "u" | "?" => Ok(Sex::Unknown),
            _ => Err(format!("unknown sex '{}': use female, male or unknown", name.escape_debug())),
        }
    }
}
