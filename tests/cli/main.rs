//! Tests of the real binary.

mod estimate;
mod support;
