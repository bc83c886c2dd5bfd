//! Tumour fraction and ploidy of cell-free DNA, with calibrated intervals.
//!
//! ```
//! use ctfrac::estimate::{Call, Estimator};
//! use ctfrac::input::{self, ReadOptions};
//! use ctfrac::network::Model;
//!
//! let sample = input::read("examples/plasma.wig".as_ref(), &ReadOptions::default())?;
//! let result = Estimator::new(Model::shipped()).estimate(&sample);
//! assert_eq!(result.call, Call::Detected);
//! assert!(result.tumor_fraction.contains(0.08));
//! # Ok::<(), input::InputError>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | read reads, counts or ratios | [`input::read`] |
//! | read a capture library, or with a matched normal | [`input::read_targets`], [`input::MatchedNormal`] |
//! | estimate | [`estimate::Estimator`] |
//! | call segments and genes | [`estimate::segments::CopyNumber`], [`estimate::GeneCaller`] |
//! | build or use a lab's panel | [`panel::Panel::build`], [`panel::Panel::from_patients`], [`panel::Assay`] |
//! | follow a patient's draws | [`track::Tracker`], [`track::Response`] |
//! | write the command's tables and pages | [`report::Summary`], [`report::write_sample`] |
//! | load or save a model, noise model or panel | [`archive::Stored`] |
//! | fit a noise model | [`noise::NoiseModel::fit_folders`] |
//! | simulate samples | [`train::Recipe::world`], then [`simulate::Simulator`] |
//! | train | [`train::train`] |
//! | measure accuracy and calibration | [`validate`] |
//!
//! The API is these items and what they need. Parallel work runs on the current rayon pool.

#![warn(missing_docs, unnameable_types)]

pub mod archive;
pub mod estimate;
mod files;
#[cfg(test)]
mod fixtures;
pub mod genome;
pub mod input;
#[doc(hidden)]
pub mod internal;
pub mod network;
pub mod noise;
mod numeric;
pub mod panel;
pub mod profile;
pub mod random;
pub mod report;
pub mod simulate;
pub mod track;
pub mod train;
pub mod tumor;
pub mod validate;
