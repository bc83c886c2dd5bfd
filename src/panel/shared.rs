//! Whether a cohort shares a background that the model lacks, which a panel would remove.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::estimate::{Call, Estimate};
use crate::genome::Grid;
use crate::numeric::{add_scaled, dot};

/// Fewer samples may all be one patient's, and are too few for a useful panel.
const LEAST_SAMPLES: usize = 8;
/// More would not change the answer.
const MOST_SAMPLES: usize = 200;
/// Removing this share of the variance lowers the noise by a tenth.
const NOTABLE_SHARE: f32 = 0.2;

/// Adds up samples' bin-to-bin changes, which tumours hardly touch. Share one between threads.
#[derive(Debug, Default)]
pub struct SharedBackground(Mutex<HashMap<Grid, (usize, Vec<f32>)>>);

impl SharedBackground {
    /// Takes note of one sample.
    pub fn add(&self, Estimate { profile, call, .. }: &Estimate) {
        let mut by_grid = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (count, total) =
            by_grid.entry(profile.grid).or_insert_with(|| (0, vec![0.0; profile.grid.autosomal_bins()]));
        if *count < MOST_SAMPLES && *call != Call::Unreliable {
            let limit = 4.0 * profile.noise;
            let step = |[a, b]: &[f32; 2]| if (b - a).is_nan() { 0.0 } else { (b - a).clamp(-limit, limit) };
            let steps: Vec<f32> = profile.damped().ratio.array_windows().map(step).collect();
            add_scaled(total, dot(&steps, &steps).sqrt().max(1e-9).recip(), &steps);
            *count += 1;
        }
    }

    /// The share of the bin-to-bin variance that two samples have in common, if that is worth a panel.
    pub fn notable_share(&self) -> Option<f32> {
        let by_grid = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (count, total) =
            by_grid.values().max_by_key(|(count, _)| *count).filter(|(count, _)| *count >= LEAST_SAMPLES)?;
        let share = (dot(total, total) - *count as f32) / (count * (count - 1)) as f32;
        (share > NOTABLE_SHARE).then_some(share)
    }
}
