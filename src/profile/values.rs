//! Per-bin values on their two scales. Counts are a [`Coverage`](crate::input::Coverage).

use std::ops::Deref;

use multiversion::multiversion;

use crate::numeric::exp2;

/// A log2 ratio per bin. NaN is a bin with no value.
#[derive(Clone, Debug, PartialEq)]
pub struct Log2Ratios(pub Vec<f32>);

/// A linear ratio per bin. NaN is a bin with no value.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratios(pub Vec<f32>);

impl Log2Ratios {
    /// The same values on the linear scale.
    pub fn linear(mut self) -> Ratios {
        raise(&mut self.0);
        Ratios(self.0)
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn raise(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = exp2(*value));
}

impl Deref for Log2Ratios {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.0
    }
}

impl Deref for Ratios {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.0
    }
}
