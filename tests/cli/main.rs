//! Tests of the real binary.

mod causes;
mod count;
mod estimate;
mod formats;
mod genes;
mod gpu;
mod outputs;
mod panel;
mod reference;
mod report;
mod robustness;
mod stored;
mod support;
mod synthetic;
mod track;
mod training;
mod trial;
mod validate;
