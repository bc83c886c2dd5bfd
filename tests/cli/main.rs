//! Tests of the real binary.

mod count;
mod estimate;
mod formats;
mod gpu;
mod reference;
mod report;
mod support;
mod validate;
