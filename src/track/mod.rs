//! A patient's draws, each tested against the copy-number pattern of the one with most tumour.
//!
//! Looking for one known pattern is several times more sensitive than looking for any tumour.

mod background;
mod change;
mod cohort;
mod comparison;
mod draw;
mod drift;
mod error;
mod fit;
mod level;
mod pairing;
mod parameters;
mod patients;
mod pattern;
mod pool;
mod reading;
mod response;
mod strays;
#[cfg(test)]
mod tests;
mod tissue;
mod tracker;

pub use change::{Change, Trend};
pub use draw::{Draw, Tracked};
pub use error::TrackError;
pub use patients::{by_patient, check_landmark};
pub use pattern::Pattern;
pub use reading::{Basis, Flag, Reading};
pub use response::{Response, ResponseClass, ResponseRule};
pub use tissue::Tissue;
pub use tracker::Tracker;
