//! Tests of the real binary.

mod count;
mod estimate;
mod formats;
mod gpu;
mod panel;
mod reference;
mod report;
mod robustness;
mod support;
mod track;
mod training;
mod validate;
