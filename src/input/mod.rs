//! Readers for every input format. Each gives a [`Sample`]: binned counts or ratios.

mod sample;

pub use sample::{Coverage, ReadStats, Sample, Unit};
