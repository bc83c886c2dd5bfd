//! Genes, and the list of cancer genes that ships in the binary.

use std::sync::LazyLock;

use super::{Bin, Build, Chrom};

/// A gene, or any region that a user names.
#[derive(Clone, Debug, PartialEq)]
pub struct Gene {
    /// Its symbol.
    pub name: String,
    /// Its place in hg19 and in hg38, where it has one.
    pub places: [Option<Bin>; 2],
    /// Whether copy-number reports usually list it, so that plots name it even where it is unchanged.
    pub is_usual_target: bool,
}

impl Gene {
    /// 509 cancer genes from CancerMine, with Ensembl's places.
    pub fn shipped() -> &'static [Gene] {
        static GENES: LazyLock<Vec<Gene>> = LazyLock::new(|| {
            let gene = |line: &str| {
                let cells: Vec<&str> = line.split('\t').collect();
                let place = |at: usize| {
                    let (start, end) = (cells[at].parse().ok()?, cells[at + 1].parse().ok()?);
                    Some(Bin { chrom: Chrom::from_name(cells[1])?, start, end })
                };
                Gene { name: cells[0].to_owned(), places: [place(2), place(4)], is_usual_target: cells[8] == "1" }
            };
            include_str!("../../assets/reference/genes.tsv").lines().skip(1).map(gene).collect()
        });
        &GENES
    }

    /// Its place in `build`.
    pub fn place(&self, build: Build) -> Option<Bin> {
        self.places[build as usize]
    }
}
