//! The parts of a profile that one consumer wants.

use super::{Event, EventKind, Log2Ratios, Piece, Profile, Ratios};
use crate::numeric::{known, mean};

/// The view that the estimate rests on.
#[derive(Clone, Debug)]
pub struct View {
    /// A ratio per autosomal bin, with no event kept.
    pub ratio: Ratios,
    /// The [tumour's pieces](Profile::tumor_pieces).
    pub pieces: Vec<Piece>,
}

impl Profile {
    /// The weighted autosomal bins. The events that `keep` accepts stay as measured. Of the others, a focal one takes its neighbours' level, and
    /// one with another cause is left out.
    pub(crate) fn ratios_keeping(&self, keep: impl Fn(&Event) -> bool) -> Ratios {
        let mut ratio = self.weighted_log2().linear();
        for event in self.events.iter().filter(|event| event.chrom.is_autosome() && !keep(event)) {
            ratio.0[event.bins.clone()].fill(if event.kind == EventKind::Focal { event.around } else { f32::NAN });
        }
        ratio
    }

    /// The profile with focal events damped, and those with other causes left out.
    pub fn damped(&self) -> View {
        View { ratio: self.ratios_keeping(|_| false), pieces: self.tumor_pieces() }
    }

    /// The mean ratio of the [damped](Profile::damped) view.
    pub(crate) fn damped_mean(&self) -> f32 {
        mean(&known(&self.ratios_keeping(|_| false)))
    }

    /// What a cancer-free control says of its lab, per autosomal bin. Focal events stay, since many are the lab's.
    pub(crate) fn as_control(&self) -> Log2Ratios {
        let mut log2 = self.weighted_log2();
        self.other_causes().for_each(|event| log2.0[event.bins.clone()].fill(f32::NAN));
        log2
    }

    /// The autosomal pieces that no other cause than the tumour explains.
    pub fn tumor_pieces(&self) -> Vec<Piece> {
        self.autosomal_pieces()
            .iter()
            .filter(|piece| self.other_cause_at(piece.bins.start).is_none())
            .cloned()
            .collect()
    }

    fn weighted_log2(&self) -> Log2Ratios {
        let bins = self.log2[..self.grid.autosomal_bins()].iter().zip(&self.weights);
        Log2Ratios(bins.map(|(&log2, &weight)| if weight > 0.0 { log2 } else { f32::NAN }).collect())
    }
}
