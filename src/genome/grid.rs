//! Equal bins that tile a build.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Build, Chrom};

/// Bins of one size over chromosomes 1-22, X and Y, numbered from 0 in that order.
/// Each chromosome's last bin is partial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "(Build, u32)", into = "(Build, u32)")]
pub struct Grid {
    build: Build,
    bin_size: u32,
    /// Each chromosome's first bin, then the total.
    starts: [u16; Chrom::COUNT + 1],
}

/// The place of a bin, or of any other region: 0-based and half-open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bin {
    /// The chromosome.
    pub chrom: Chrom,
    /// The first base.
    pub start: u32,
    /// One past the last base.
    pub end: u32,
}

impl Bin {
    /// Its length in bases.
    pub fn width(self) -> u32 {
        self.end - self.start
    }

    /// Three numbers for each of `bins`, as files store them.
    pub(crate) fn packed(bins: impl Iterator<Item = Bin>) -> Vec<u32> {
        bins.flat_map(|bin| [bin.chrom.index() as u32, bin.start, bin.end]).collect()
    }

    /// The inverse of [`Bin::packed`], or `None` if the numbers are not those of bins.
    pub(crate) fn unpacked(numbers: &[u32]) -> Option<Vec<Bin>> {
        let bin = |&[chrom, start, end]: &[u32; 3]| {
            let chrom = Chrom::numbered(chrom as usize + 1).filter(|_| start <= end && end <= i32::MAX as u32)?;
            Some(Bin { chrom, start, end })
        };
        numbers.as_chunks().0.iter().map(bin).collect()
    }

    /// The bases that it shares with `other`.
    pub fn overlap(self, other: Bin) -> u32 {
        if self.chrom == other.chrom { self.end.min(other.end).saturating_sub(self.start.max(other.start)) } else { 0 }
    }
}

/// Such as `chr8:127.5-129 Mb`.
impl std::fmt::Display for Bin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let megabases = |position: u32| (f64::from(position) / 1e4).round() / 100.0;
        write!(f, "chr{}:{}-{} Mb", self.chrom, megabases(self.start), megabases(self.end))
    }
}

impl Grid {
    /// The finest bin size. Every grid's is a multiple of it.
    pub const FINEST_BIN: u32 = 500_000;
    /// The coarsest bin size.
    pub const COARSEST_BIN: u32 = 5_000_000;

    /// The grid of `bin_size` bases, if that is a multiple of 500 kb up to 5 Mb.
    pub fn new(build: Build, bin_size: u32) -> Option<Grid> {
        let fits =
            (Self::FINEST_BIN..=Self::COARSEST_BIN).contains(&bin_size) && bin_size.is_multiple_of(Self::FINEST_BIN);
        fits.then(|| Self::tile(build, bin_size))
    }

    /// The 500 kb grid of `build`.
    pub fn finest(build: Build) -> Grid {
        Self::tile(build, Self::FINEST_BIN)
    }

    /// The grid that tumours, noise models, templates and the network share: hg19 at 500 kb.
    pub fn model() -> Grid {
        Self::finest(Build::Hg19)
    }

    fn tile(build: Build, bin_size: u32) -> Grid {
        let mut starts = [0; Chrom::COUNT + 1];
        for chrom in Chrom::all() {
            starts[chrom.index() + 1] = starts[chrom.index()] + build.length(chrom).div_ceil(bin_size) as u16;
        }
        Grid { build, bin_size, starts }
    }

    /// The reference build.
    pub fn build(&self) -> Build {
        self.build
    }

    /// The width of a whole bin, in bases.
    pub fn bin_size(&self) -> u32 {
        self.bin_size
    }

    /// How many 500 kb bins make one of this grid's.
    pub fn coarseness(&self) -> usize {
        (self.bin_size / Self::FINEST_BIN) as usize
    }

    /// The number of bins, X and Y included.
    pub fn bin_count(&self) -> usize {
        self.starts[Chrom::COUNT].into()
    }

    /// The number of bins on chromosomes 1-22, which come first.
    pub fn autosomal_bins(&self) -> usize {
        self.starts[Chrom::AUTOSOMES].into()
    }

    /// The indices of `chrom`'s bins.
    pub fn range(&self, chrom: Chrom) -> Range<usize> {
        self.starts[chrom.index()].into()..self.starts[chrom.index() + 1].into()
    }

    /// The index of the bin that holds the 0-based `position`, if the chromosome reaches it.
    pub fn index(&self, chrom: Chrom, position: u32) -> Option<usize> {
        (position < self.build.length(chrom)).then(|| self.range(chrom).start + (position / self.bin_size) as usize)
    }

    /// The first bin of `chrom`'s long arm.
    pub fn long_arm(&self, chrom: Chrom) -> usize {
        self.range(chrom).start + (super::centromere(self.build, chrom) / self.bin_size) as usize
    }

    /// The place of bin `index`, which must be below [`Grid::bin_count`].
    pub fn bin(&self, index: usize) -> Bin {
        let number = self.starts.partition_point(|&start| usize::from(start) <= index);
        let chrom = Chrom::numbered(number).expect("the bin lies on the grid");
        let start = (index - self.range(chrom).start) as u32 * self.bin_size;
        Bin { chrom, start, end: (start + self.bin_size).min(self.build.length(chrom)) }
    }

    /// Every bin, in order.
    pub fn bins(&self) -> impl Iterator<Item = Bin> + '_ {
        (0..self.bin_count()).map(|index| self.bin(index))
    }

    /// For each bin in order, the bins of this build's 500 kb grid that make it up.
    pub fn finest_parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (finest, step) = (Grid::finest(self.build), self.coarseness());
        Chrom::all().flat_map(move |chrom| {
            let range = finest.range(chrom);
            range.clone().step_by(step).map(move |first| first..(first + step).min(range.end))
        })
    }
}

impl TryFrom<(Build, u32)> for Grid {
    type Error = String;

    fn try_from((build, bin_size): (Build, u32)) -> Result<Grid, String> {
        Grid::new(build, bin_size)
            .ok_or_else(|| format!("bins of {bin_size} bases are not a multiple of 500 kb up to 5 Mb"))
    }
}

impl From<Grid> for (Build, u32) {
    fn from(grid: Grid) -> Self {
        (grid.build, grid.bin_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_and_indices_agree_on_every_grid() {
        for build in Build::ALL {
            for bin_size in [500_000, 1_000_000, 1_500_000, 5_000_000] {
                let grid = Grid::new(build, bin_size).unwrap();
                assert_eq!(grid.finest_parts().count(), grid.bin_count());
                for ((index, bin), parts) in grid.bins().enumerate().zip(grid.finest_parts()) {
                    assert_eq!(grid.index(bin.chrom, bin.end - 1), Some(index));
                    assert_eq!(Grid::finest(build).bin(parts.start).start, bin.start);
                    assert_eq!(Grid::finest(build).bin(parts.end - 1).end, bin.end);
                }
            }
        }
    }

    #[test]
    fn only_multiples_of_500_kb_up_to_5_mb_are_grids() {
        for bin_size in [0, 100_000, 750_000, 5_500_000] {
            assert_eq!(Grid::new(Build::Hg19, bin_size), None);
        }
    }
}
