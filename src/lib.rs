//! Tumour fraction and ploidy of cell-free DNA, with calibrated intervals.

#![warn(missing_docs)]

pub mod files;
pub mod genome;
pub mod input;
pub mod random;
pub mod tumor;
