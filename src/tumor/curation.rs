//! Prepares published tumours for training: rounds their copy numbers, drops failed fits, and weights them towards a
//! pan-cancer mix.

use super::bulk::Bulk;
use super::layout::LAYOUT;
use super::propensities::Propensities;
use crate::random::stream;

/// Nearer than this to a whole number, a copy number is clonal and the rest is measurement error.
const CLONAL_WITHIN: f32 = 0.35;
/// No [`kind`] of tumour is weighted up or down by more than this factor, so that a few tumours cannot dominate a
/// table.
const MOST_REWEIGHTING: f64 = 4.0;
const NEAR_DIPLOID_ALTERED: [f64; 4] = [0.1, 0.2, 0.3, 0.45];
const PLOIDIES: [f64; 5] = [2.3, 2.7, 3.1, 3.6, 4.2];

/// The number of kinds that [`kind`] tells apart.
pub(super) const KINDS: usize = NEAR_DIPLOID_ALTERED.len() + PLOIDIES.len() + 1;

/// The index of a group of similar tumours. Near-diploid ones are grouped by their altered share, and the others by
/// ploidy.
pub(super) fn kind(ploidy: f64, altered: f64) -> usize {
    match PLOIDIES.partition_point(|&bound| bound <= ploidy) {
        0 => NEAR_DIPLOID_ALTERED.partition_point(|&bound| bound <= altered),
        band => NEAR_DIPLOID_ALTERED.len() + band,
    }
}

/// Rounds the clonal bins. Gives `None` for a profile whose purity or ploidy was evidently fitted wrongly:
/// one with more homozygous loss than a cell survives, or with much of its genome between whole numbers.
pub(super) fn tidy(mut copies: Vec<f32>) -> Option<Bulk> {
    for copies in &mut copies {
        let whole = (*copies + 0.5) as u32 as f32;
        *copies = if (*copies - whole).abs() < CLONAL_WITHIN { whole } else { *copies };
    }
    let lost = LAYOUT.share(&copies, |copies| copies < 0.5);
    let between = LAYOUT.share(&copies, |copies| copies != copies as u32 as f32);
    (lost <= 0.015 && between <= 0.3).then(|| Bulk::new(copies))
}

/// A weight for each kind that brings a table with tumours of `kinds` towards the fitted mix.
pub(super) fn weights(kinds: &[usize], doubled_share: f64) -> [f64; KINDS] {
    const DRAWS: usize = 5000;
    let (mut wanted, mut rng) = ([0.0; KINDS], stream(0, 0));
    for _ in 0..DRAWS {
        let genome = Propensities::embedded().draw_genome(doubled_share, &mut rng);
        wanted[kind(genome.ploidy, genome.aberrant)] += 1.0 / DRAWS as f64;
    }
    std::array::from_fn(|kind| {
        let present = kinds.iter().filter(|&&other| other == kind).count().max(1) as f64 / kinds.len() as f64;
        (wanted[kind] / present).clamp(1.0 / MOST_REWEIGHTING, MOST_REWEIGHTING)
    })
}

/// The part of a sample's name that its patient's or cell line's other samples share.
pub(super) fn patient(name: &str) -> String {
    let mut key: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).collect();
    if key.starts_with("TCGA") {
        // Project, site and participant.
        key = key.chars().take(10).collect();
    } else if let Some(rest) = key.strip_prefix("PD") {
        // Sanger's PD8660a and PD8660a2.
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        key.truncate(if digits > 0 { 2 + digits } else { key.len() });
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_rounded_subclones_stay_and_failed_fits_go() {
        let with_start = |bins: usize, value: f32| {
            let mut copies = vec![2.1; LAYOUT.bins];
            copies[..bins].fill(value);
            tidy(copies)
        };
        assert_eq!(with_start(200, 2.5).unwrap().copies[199..201], [2.5, 2.0]);
        assert!(with_start(3000, 2.5).is_none() && with_start(200, 0.0).is_none());
    }

    #[test]
    fn samples_of_one_patient_share_a_key() {
        for [a, b] in [["PD8660a", "PD8660a2"], ["NCI-H1915", "ncih1915"], ["TCGA-A1-A0SB-01", "TCGA-A1-A0SB-06"]] {
            assert_eq!(patient(a), patient(b));
        }
        assert_ne!(patient("PD8660a"), patient("PD8661a"));
        assert_ne!(patient("PDX_one"), patient("PDX_two"));
    }
}
