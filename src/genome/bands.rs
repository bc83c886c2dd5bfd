//! The chromosomes' stained bands.

use super::{Bin, Build, Chrom};

/// One band, as UCSC lists it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// Where it lies.
    pub place: Bin,
    /// Such as `q12`.
    pub name: &'static str,
    /// Such as `gpos50`, or `acen` at a centromere.
    pub stain: &'static str,
}

impl Band {
    /// The bands of `build`, in order on each chromosome.
    pub fn all(build: Build) -> impl Iterator<Item = Band> {
        let table = match build {
            Build::Hg19 => include_str!("../../assets/reference/hg19.cytobands.tsv"),
            Build::Hg38 => include_str!("../../assets/reference/hg38.cytobands.tsv"),
        };
        table.lines().skip(1).filter_map(|line| {
            let mut cells = line.split('\t');
            let chrom = Chrom::from_name(cells.next()?)?;
            let place = Bin { chrom, start: cells.next()?.parse().ok()?, end: cells.next()?.parse().ok()? };
            Some(Band { place, name: cells.next()?, stain: cells.next()? })
        })
    }
}
