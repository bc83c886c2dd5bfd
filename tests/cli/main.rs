//! Tests of the real binary.

mod capture;
mod causes;
mod count;
mod estimate;
mod formats;
mod genes;
mod gpu;
mod normal;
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
