//! The pictures of a sample and of a cohort.

mod fragments;
mod genome;
mod intervals;
mod landscape;
mod posterior;
mod trial;

pub(super) use fragments::fragments;
pub(super) use genome::{DOUBTFUL, genome};
pub(super) use intervals::intervals;
pub(super) use landscape::Landscape;
pub(super) use posterior::posterior;
pub(super) use trial::{look, spider, waterfall};
