//! Groups of cases by fraction, depth or share of the genome altered.

use serde::Serialize;

use super::{Accuracy, Case, Truth};

/// A way to group cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    /// By true fraction. A band includes its upper end.
    Fraction,
    /// By reads. A band includes its lower end.
    Depth,
    /// By the tumour's altered share. A band includes its lower end.
    Altered,
}

/// The figures of one band.
#[derive(Clone, Debug, Serialize)]
pub struct Banded<T> {
    /// The band's range, in words.
    pub band: &'static str,
    /// Its figures.
    #[serde(flatten)]
    pub figures: T,
}

/// The cases of one band of fraction, by some other band.
#[derive(Clone, Debug, Serialize)]
pub struct Crossed {
    /// The range of fraction.
    pub band: &'static str,
    /// Its parts.
    pub parts: Vec<Banded<Accuracy>>,
}

impl Band {
    pub(super) fn title(self) -> &'static str {
        match self {
            Band::Fraction => "True fraction",
            Band::Depth => "Reads",
            Band::Altered => "Genome altered",
        }
    }

    pub(super) fn labels(self) -> &'static [&'static str] {
        match self {
            Band::Fraction => &["0", "0-1.5%", "1.5-3%", "3-5%", "5-10%", "10-15%", "15-40%", "40-100%"],
            Band::Depth => &["under 1M", "1-3M", "3-10M", "10-30M", "30M up", "no counts"],
            Band::Altered => &["0-20%", "20-40%", "40-60%", "60-100%", "no tumour"],
        }
    }

    fn index(self, truth: &Truth) -> usize {
        let known = match self {
            Band::Fraction => Some([0.0, 0.015, 0.03, 0.05, 0.1, 0.15, 0.4].partition_point(|&e| e < truth.fraction)),
            Band::Depth => truth.reads.map(|reads| [1, 3, 10, 30].partition_point(|edge| edge * 1_000_000 <= reads)),
            Band::Altered => truth.altered_share.map(|share| [0.2, 0.4, 0.6].partition_point(|&edge| edge <= share)),
        };
        known.unwrap_or(self.labels().len() - 1)
    }

    /// The `figures` of each band that has cases.
    pub(super) fn each<D, T>(self, cases: &[&Case<D>], figures: impl Fn(&[&Case<D>]) -> T) -> Vec<Banded<T>> {
        let mut groups = vec![Vec::new(); self.labels().len()];
        cases.iter().for_each(|&case| groups[self.index(&case.truth)].push(case));
        let filled = self.labels().iter().zip(groups).filter(|(_, group)| !group.is_empty());
        filled.map(|(band, group)| Banded { band, figures: figures(&group) }).collect()
    }

    /// The accuracy in each of these bands, within each band of fraction.
    pub(super) fn within_fractions<D>(self, cases: &[&Case<D>]) -> Vec<Crossed> {
        let nested = Band::Fraction.each(cases, |cases| self.each(cases, Accuracy::of));
        nested.into_iter().map(|Banded { band, figures }| Crossed { band, parts: figures }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_on_an_edge_falls_in_the_documented_band() {
        let labels = |truth| [Band::Fraction, Band::Depth, Band::Altered].map(|band| band.labels()[band.index(&truth)]);
        let blank = Truth::new(0.0, None, None);
        assert_eq!(labels(blank), ["0", "no counts", "no tumour"]);
        let edges = Truth { fraction: 0.03, reads: Some(10_000_000), altered_share: Some(0.2), ..blank };
        assert_eq!(labels(edges), ["1.5-3%", "10-30M", "20-40%"]);
        let highest = Truth { fraction: 0.99, reads: Some(u64::MAX), altered_share: Some(1.0), ..blank };
        assert_eq!(labels(highest), ["40-100%", "30M up", "60-100%"]);
    }
}
