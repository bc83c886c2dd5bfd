//! What a user knows or prefers of a sample's fraction and ploidy.

use std::fmt;

/// By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Choice {
    /// A peak of the posterior, from 1 for the likeliest.
    pub solution: Option<usize>,
    /// The tumour fraction.
    pub fraction: Option<f64>,
    /// The tumour's ploidy.
    pub ploidy: Option<f64>,
}

impl Choice {
    /// Refuses values out of range, and a peak together with a fixed value.
    pub fn checked(self) -> Result<Choice, &'static str> {
        match self {
            Choice { solution: Some(0), .. } => Err("solutions are numbered from 1"),
            Choice { solution: Some(_), fraction, ploidy } if fraction.or(ploidy).is_some() => {
                Err("choose a solution, or fix the fraction or ploidy, but not both")
            }
            Choice { fraction: Some(fraction), .. } if !(0.001..=1.0).contains(&fraction) => {
                Err("a fixed fraction must lie between 0.001 and 1: write 5% as 0.05")
            }
            Choice { ploidy: Some(ploidy), .. } if !(1.0..=8.0).contains(&ploidy) => {
                Err("a fixed ploidy must lie between 1 and 8")
            }
            _ => Ok(self),
        }
    }

    /// This choice, or `other` if this one is of nothing.
    pub fn or(self, other: Choice) -> Choice {
        if self == Choice::default() { other } else { self }
    }
}

/// In words, and empty if nothing is chosen.
impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.solution.map(|number| format!("solution {number} chosen")),
            self.fraction.map(|fraction| format!("fraction fixed at {fraction}")),
            self.ploidy.map(|ploidy| format!("ploidy fixed at {ploidy}")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}
