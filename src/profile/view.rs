//! The parts of a profile that one consumer wants.

use super::{Event, EventKind, Log2Ratios, Piece, Profile, Ratios};

/// The weighted autosomal bins of a profile, with some of its events taken out.
#[derive(Clone, Debug)]
pub struct View {
    /// A ratio per autosomal bin.
    pub ratio: Ratios,
    /// The autosomal pieces.
    pub pieces: Vec<Piece>,
}

impl Profile {
    /// The events that `keep` accepts stay as measured. Of the others, a focal one takes its neighbours' level, and
    /// one with another cause is left out.
    pub fn view(&self, keep: impl Fn(&Event) -> bool) -> View {
        let mut ratio = self.weighted_log2().linear();
        for event in self.events.iter().filter(|event| event.chrom.is_autosome() && !keep(event)) {
            ratio.0[event.bins.clone()].fill(if event.kind == EventKind::Focal { event.around } else { f32::NAN });
        }
        View { ratio, pieces: self.pieces_keeping(self.autosomal_pieces(), keep) }
    }

    /// The view that the estimate rests on, which keeps no event.
    pub fn damped(&self) -> View {
        self.view(|_| false)
    }

    /// What a cancer-free control says of its lab, per autosomal bin. Focal events stay, since many are the lab's.
    pub fn as_control(&self) -> Log2Ratios {
        let mut log2 = self.weighted_log2();
        self.other_causes().for_each(|event| log2.0[event.bins.clone()].fill(f32::NAN));
        log2
    }

    /// Those of `pieces` that lie in no event but the ones that `keep` accepts. A kept focal event is a piece of its own.
    pub fn pieces_keeping(&self, pieces: &[Piece], keep: impl Fn(&Event) -> bool) -> Vec<Piece> {
        let focal: Vec<&Event> = self.events.iter().filter(|e| e.kind == EventKind::Focal && keep(e)).collect();
        let mut kept = Vec::with_capacity(pieces.len());
        for piece in pieces.iter().filter(|piece| self.other_cause_at(piece.bins.start).is_none_or(&keep)) {
            let place = |bin: usize| focal.binary_search_by_key(&bin, |event| event.bins.start);
            if place(piece.bins.start).is_err() && place(piece.bins.start) == place(piece.bins.end - 1) {
                kept.push(piece.clone());
                continue;
            }
            let measured = piece.bins.clone().filter(|&bin| self.weights[bin] > 0.0);
            let bins: Vec<_> = measured.map(|bin| (bin, place(bin).ok().map(|at| focal[at].ratio))).collect();
            kept.extend(bins.chunk_by(|a, b| a.1.is_some() == b.1.is_some()).map(|run| {
                let total: Option<f32> = run.iter().map(|bin| bin.1).sum();
                let ratio = total.map_or(piece.ratio, |total| total / run.len() as f32);
                Piece::over(run.iter().map(|bin| bin.0), ratio, &self.weights)
            }));
        }
        kept
    }

    fn weighted_log2(&self) -> Log2Ratios {
        let bins = self.log2[..self.grid.autosomal_bins()].iter().zip(&self.weights);
        Log2Ratios(bins.map(|(&log2, &weight)| if weight > 0.0 { log2 } else { f32::NAN }).collect())
    }
}
