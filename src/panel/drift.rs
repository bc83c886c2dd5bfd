//! The drift that a panel of capture libraries tells the network of. It is how a lab's own libraries set its limit of
//! detection, since no simulation knows every kit.

use rayon::prelude::*;

use crate::estimate::{Call, Estimator};
use crate::numeric::quantile;
use crate::profile::{Profile, Sequencing};

/// The multiples of the measured drift that are tried. A control that is called even at the last looks like cancer.
const WIDENINGS: [f32; 7] = [1.0, 1.2, 1.45, 1.75, 2.1, 2.5, 3.0];
/// Patients' draws are chosen for being the quieter half, so the lab's libraries drift about this much more.
const ALL_OVER_QUIET: f32 = 2.0;

/// From the `profiles` of a panel's libraries, each corrected with the others.
///
/// It is their upper quartile, widened until none of the cancer-free controls is called. Setting those aside instead
/// would leave the quiet ones, and make the panel surer than its lab's libraries allow.
pub(super) fn of_libraries(estimator: &Estimator, profiles: &[Profile], are_cancer_free: bool) -> f32 {
    let measured = quantile(profiles.iter().map(Profile::own_drift), 0.75);
    if !are_cancer_free {
        return ALL_OVER_QUIET * measured;
    }
    let least_to_clear = |profile: &Profile| {
        WIDENINGS.into_iter().map(|widening| widening * measured).find(|&drift| {
            let told = Profile { sequencing: Sequencing::OffTarget { drift: Some(drift) }, ..profile.clone() };
            estimator.estimate_profile(String::new(), told).call != Call::Detected
        })
    };
    // One new library in n + 1 is worse than all of n controls, so few controls need a margin.
    let margin = 1.0 + (profiles.len() as f32).sqrt().recip();
    margin * profiles.par_iter().filter_map(least_to_clear).reduce(|| measured, f32::max)
}
