//! What every reader returns.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Serialize;

use super::{Capture, FineBins};
use crate::genome::{Grid, Sex};

/// One input file, binned.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The file's name less its known suffixes, unless a sample sheet gave another.
    pub name: String,
    /// The signal per bin.
    pub coverage: Coverage,
    /// What was counted, if the input held reads or fragments.
    pub reads: Option<ReadStats>,
    /// Whose it is, if a sample sheet says.
    pub patient: Option<String>,
    /// The sex that the user gave.
    pub sex: Sex,
    /// The signal in narrower bins, if [asked for](super::ReadOptions::fine_bin_size) and the input has it.
    pub fine: Option<Arc<FineBins>>,
    /// How it was made, if it is the off-target coverage of a capture library.
    pub capture: Option<Arc<Capture>>,
    /// The same patient's blood cells or normal tissue.
    pub normal: Option<Arc<Sample>>,
}

/// A sample with no name, of which nothing else is known.
impl From<Coverage> for Sample {
    fn from(coverage: Coverage) -> Sample {
        Sample {
            name: String::new(),
            coverage,
            reads: None,
            patient: None,
            sex: Sex::Unknown,
            fine: None,
            capture: None,
            normal: None,
        }
    }
}

/// A value for each bin of a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Coverage {
    /// The bins.
    pub grid: Grid,
    /// What the values measure.
    pub unit: Unit,
    /// One per bin of `grid`, X and Y included. NaN is a bin that the file does not give.
    /// A count or depth of 0 is treated as missing too.
    pub values: Vec<f32>,
}

impl Coverage {
    /// Whether bin `index` has a value, rather than being missing or empty.
    pub fn has_data(&self, index: usize) -> bool {
        let value = self.values[index];
        if self.unit == Unit::Log2Ratio { !value.is_nan() } else { value > 0.0 }
    }

    /// These counts in bins of `bin_size`, if they are counts of 500 kb bins and that is a grid's size.
    pub fn coarsened(&self, bin_size: u32) -> Option<Coverage> {
        let grid = Grid::new(self.grid.build(), bin_size)?;
        let sums = grid.finest_parts().map(|parts| self.values[parts].iter().sum());
        (self.unit == Unit::Count && self.grid.coarseness() == 1).then(|| Coverage {
            grid,
            unit: self.unit,
            values: sums.collect(),
        })
    }

    /// A short digest of the autosomal values, by which a control is known again under any file name.
    pub fn fingerprint(&self) -> String {
        let autosomes = self.values.iter().take(self.grid.autosomal_bins());
        crate::archive::digest([
            &autosomes.map(|&value| if value.is_nan() { 0.0 } else { value }).collect::<Vec<_>>()[..]
        ])
    }
}

/// What a [`Coverage`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// Reads or fragments in the bin.
    Count,
    /// Proportional to the count, with an unknown factor: mean depth, or a linear ratio.
    Depth,
    /// Log2 of the ratio to a typical bin.
    Log2Ratio,
}

/// The records of an alignment or fragment file, by what became of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ReadStats {
    /// All records in the file.
    pub records: u64,
    /// Fragments that went into the bins.
    pub counted: u64,
    /// The records left out, as a `snake_case` reason and a number. With `counted` they sum to `records`.
    pub left_out: Vec<(&'static str, u64)>,
    /// Fragments by length in bases, before any size selection. The last entry holds all longer ones too.
    /// Empty if the file gives no lengths.
    pub fragment_lengths: Vec<u64>,
    /// The fragment lengths that were kept, if any were selected.
    pub size_selection: Option<RangeInclusive<u32>>,
}

impl ReadStats {
    /// The median fragment length, and the share under 150 bp, before any size selection. `None` with no lengths.
    pub(crate) fn length_summary(&self) -> Option<(u32, f64)> {
        let (total, mut below) = (self.fragment_lengths.iter().sum::<u64>(), 0);
        let median = self.fragment_lengths.iter().position(|count| {
            below += count;
            2 * below >= total
        })?;
        Some((median as u32, self.fragment_lengths.iter().take(150).sum::<u64>() as f64 / total as f64))
    }
}
