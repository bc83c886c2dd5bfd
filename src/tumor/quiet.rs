//! Tumours with a few large events and no small ones. Simulated histories and published tumours include too few of
//! these.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Bulk;
use super::layout::{BINS_PER_MB, LAYOUT};
use crate::random::{Rng, chance, log_uniform, poisson};

impl Bulk {
    /// A tumour with about three events. A lone event is a whole arm or chromosome, since in real plasma a shorter one
    /// is far likelier to come from the donor's healthy cells.
    pub fn quiet(rng: &mut Rng) -> Bulk {
        let (events, baseline) = (1 + poisson(rng, 2.0_f32), if chance(rng, 0.06) { 4.0 } else { 2.0 });
        let mut copies = vec![baseline; LAYOUT.bins];
        for event in 0..events {
            let place = &LAYOUT.autosomes[rng.random_range(0..LAYOUT.autosomes.len())];
            let (first, last) = (place.bins.start, place.bins.end);
            let length = ((log_uniform(rng, 6.0, 60.0) * BINS_PER_MB as f32) as usize).min((last - first) / 2);
            let start = rng.random_range(first..last - length);
            // The short arms of 13-15, 21 and 22 are not measured.
            let has_short_arm = LAYOUT.usable.iter().any(|run| (first..place.centromere).contains(&run.start));
            let shapes = [
                first..last,
                place.centromere..last,
                first..if has_short_arm { place.centromere } else { last },
                last - length..last,
                start..start + length,
                start..start + length,
            ];
            let bins = shapes[rng.random_range(0..if events == 1 { 3 } else { shapes.len() })].clone();
            let size = match rng.random::<f32>() {
                draw if draw < 0.12 && event > 0 => rng.random_range(0.2..0.9),
                draw if draw > 0.93 => 2.0,
                _ => 1.0,
            };
            let change = if size < baseline && chance(rng, 0.55) { -size } else { size };
            copies[bins].fill(baseline + change);
        }
        Bulk::new(copies)
    }

    /// A tumour with three to fourteen changes of whole arms or chromosomes, as kidney and neuroendocrine tumours have.
    /// In most, some of the changes are subclonal. Few are doubled, because published calls take so simple a genome to
    /// be undoubled.
    pub(super) fn of_whole_arms(rng: &mut Rng) -> Bulk {
        let (events, is_doubled) = (rng.random_range(3..=14), chance(rng, 0.06));
        let (late, cells) =
            (if chance(rng, 0.75) { rng.random_range(0.1..0.6) } else { 0.0 }, rng.random_range(0.1..0.9));
        let mut copies = vec![if is_doubled { 4.0 } else { 2.0 }; LAYOUT.bins];
        for (event, place) in LAYOUT.autosomes.sample(rng, events).enumerate() {
            let (first, last) = (place.bins.start, place.bins.end);
            let bins = [first..last, first..last, first..place.centromere, place.centromere..last]
                [rng.random_range(0..4)]
            .clone();
            let size = match (event >= 2 && chance(rng, late), is_doubled) {
                (true, _) => cells,
                (false, true) if chance(rng, 0.5) => 2.0,
                _ => 1.0,
            };
            let change = if chance(rng, 0.55) { -size } else { size };
            copies[bins].iter_mut().for_each(|copies| *copies += change);
        }
        Bulk::new(copies)
    }
}
