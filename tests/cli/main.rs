//! Tests of the real binary.

mod causes;
mod count;
mod estimate;
mod formats;
mod gpu;
mod panel;
mod reference;
mod report;
mod robustness;
mod stored;
mod support;
mod track;
mod training;
mod validate;
