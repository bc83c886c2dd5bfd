//! Bootstrap intervals for cases that share tumours and controls.

use rand::RngExt;

use super::Case;
use crate::random::Rng;
use crate::validate::stats::bootstrap;

/// Owen's pigeonhole bootstrap, which resamples tumours and controls. Resampling cases would treat 3,000 mixtures of a
/// few controls as 3,000 independent samples. Its intervals err on the wide side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resampler {
    pub controls: usize,
    pub tumors: usize,
    pub seed: u64,
}

impl Resampler {
    /// The 95% interval of `statistic`.
    pub fn interval(&self, cases: &[&Case], statistic: impl Fn(&[&Case]) -> f64 + Sync) -> [f64; 2] {
        bootstrap(self.seed, |rng| {
            let (controls, tumors) = (times_drawn(self.controls, rng), times_drawn(self.tumors, rng));
            let copies = |case: &Case| {
                controls[case.detail.control_index] * case.detail.tumor_index.map_or(1, |tumor| tumors[tumor])
            };
            statistic(&cases.iter().flat_map(|&case| std::iter::repeat_n(case, copies(case))).collect::<Vec<_>>())
        })
    }
}

fn times_drawn(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut times = vec![0; count];
    (0..count).for_each(|_| times[rng.random_range(0..count)] += 1);
    times
}
