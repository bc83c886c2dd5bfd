//! The 24 nuclear chromosomes, and the names that files give them.

use std::fmt;

use serde::{Serialize, Serializer};

/// One of chromosomes 1-22, X and Y. It prints without a `chr` prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Chrom(u8);

impl Chrom {
    /// The number of chromosomes, X and Y included.
    pub const COUNT: usize = 24;
    /// The number of autosomes.
    pub const AUTOSOMES: usize = 22;
    /// Chromosome X.
    pub const X: Chrom = Chrom(22);
    /// Chromosome Y.
    pub const Y: Chrom = Chrom(23);

    /// Chromosome `number`, where 23 is X and 24 is Y.
    pub const fn numbered(number: usize) -> Option<Chrom> {
        if number >= 1 && number <= Self::COUNT { Some(Chrom(number as u8 - 1)) } else { None }
    }

    /// All chromosomes, in order.
    pub fn all() -> impl DoubleEndedIterator<Item = Chrom> + ExactSizeIterator + Clone {
        (0..Self::COUNT as u8).map(Chrom)
    }

    /// Chromosomes 1-22, in order.
    pub fn autosomes() -> impl DoubleEndedIterator<Item = Chrom> + ExactSizeIterator + Clone {
        (0..Self::AUTOSOMES as u8).map(Chrom)
    }

    /// The position in [`Chrom::all`], from 0.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// Whether this is one of chromosomes 1-22.
    pub fn is_autosome(self) -> bool {
        self.index() < Self::AUTOSOMES
    }

    /// Reads `chr1`, `1`, `23` for X, and RefSeq or GenBank accessions, in any letter case.
    /// Any other contig gives `None`.
    pub fn from_name(name: &str) -> Option<Chrom> {
        let name = name.trim();
        let after = |prefix: &str| {
            let (head, tail) = name.split_at_checked(prefix.len())?;
            head.eq_ignore_ascii_case(prefix).then_some(tail)
        };
        let accession = |digits: &str| digits.split('.').next()?.parse::<usize>().ok();
        if let Some(digits) = after("NC_") {
            return Self::numbered(accession(digits)?);
        }
        if let Some(digits) = after("CM") {
            // GenBank numbers the GRC chromosomes from CM000663.
            return Self::numbered(accession(digits)?.checked_sub(662)?);
        }
        match after("chr").unwrap_or(name) {
            "X" | "x" => Some(Chrom::X),
            "Y" | "y" => Some(Chrom::Y),
            number => Self::numbered(number.parse().ok()?),
        }
    }
}

impl fmt::Display for Chrom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Chrom::X => f.pad("X"),
            Chrom::Y => f.pad("Y"),
            Chrom(index) => (index + 1).fmt(f),
        }
    }
}

impl Serialize for Chrom {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_chromosome_agree() {
        for name in ["chr7", "7", "CHR7", "NC_000007.14", "CM000669.2"] {
            assert_eq!(Chrom::from_name(name), Chrom::numbered(7), "{name}");
        }
        for name in ["chrX", "x", "23", "NC_000023.10"] {
            assert_eq!(Chrom::from_name(name), Some(Chrom::X), "{name}");
        }
    }

    #[test]
    fn other_contigs_are_not_chromosomes() {
        for name in ["chrM", "MT", "chr1_gl000191_random", "NC_012920.1", "0", "25", "", "é1"] {
            assert_eq!(Chrom::from_name(name), None, "{name}");
        }
    }
}
