//! Inherited copy-number variants, which have full amplitude and are not tumour.

use super::{Event, EventKind, Piece, Profile, Variant};
use crate::genome::Grid;

/// Inherited variants of autosomes are rarely longer, whole chromosomes aside.
const MAX_BASES: u32 = 20_000_000;
/// More events than this in one genome look like a tumour's amplicons.
const MAX_EVENTS: usize = 3;
/// A tumour whose copies are steps of this size, over this share of the genome, could have made the event.
const TUMOR_STEP: f32 = 0.06;
const MAX_ALTERED_SHARE: f32 = 0.04;
/// The chromosomes whose trisomies people are born with.
const VIABLE_TRISOMIES: [usize; 3] = [13, 18, 21];

/// Finds the events.
pub(super) fn other_causes(profile: &Profile) -> Vec<Event> {
    let (pieces, grid, noise) = (profile.autosomal_pieces(), profile.grid, profile.noise);
    // A bin that an event only partly covers pulls its ratio towards 1, hence the wide margins.
    let departs = |piece: &Piece, least: f32| {
        let shift = (piece.ratio - 1.0).abs();
        shift > least && shift * (piece.measured as f32).sqrt() > 4.0 * noise
    };
    let stands_out = |piece: &Piece| departs(piece, 0.2);
    let bins = |keep: &dyn Fn(&Piece) -> bool| {
        pieces.iter().filter(|piece| keep(piece)).map(|piece| piece.measured).sum::<usize>() as f32
    };
    if bins(&|piece| departs(piece, TUMOR_STEP) && !stands_out(piece)) > MAX_ALTERED_SHARE * bins(&|_| true) {
        return Vec::new();
    }
    let side = |piece: &Piece| (grid.bin(piece.bins.start).chrom, stands_out(piece), piece.ratio > 1.0);
    let runs = pieces.chunk_by(|a, b| side(a) == side(b)).filter(|run| stands_out(&run[0]));
    match runs.map(|run| classify(run, pieces, grid)).collect::<Option<Vec<_>>>() {
        Some(events) if events.len() <= MAX_EVENTS => events,
        _ => Vec::new(),
    }
}

/// The event that a run of outlying pieces is, or `None` if inheritance cannot explain it.
fn classify(run: &[Piece], all: &[Piece], grid: Grid) -> Option<Event> {
    let measured: usize = run.iter().map(|piece| piece.measured).sum();
    let ratio = run.iter().map(|piece| piece.ratio * piece.measured as f32).sum::<f32>() / measured as f32;
    let (first, last) = (grid.bin(run[0].bins.start), grid.bin(run[run.len() - 1].bins.end - 1));
    let chrom = first.chrom;
    let on_chrom: usize =
        all.iter().filter(|piece| grid.range(chrom).contains(&piece.bins.start)).map(|piece| piece.measured).sum();
    let bins = run[0].bins.start..run[run.len() - 1].bins.end;
    let event = |variant| Event::new(EventKind::Inherited(variant), grid, bins, [ratio, 1.0, run[0].variance.sqrt()]);
    if VIABLE_TRISOMIES.contains(&(chrom.index() + 1)) && 10 * measured >= 8 * on_chrom && (1.35..1.7).contains(&ratio)
    {
        return Some(event(Variant::Trisomy));
    }
    let plausible = last.end - first.start <= MAX_BASES && ratio < 1.75;
    plausible.then(|| event(if ratio < 1.0 { Variant::Deletion } else { Variant::Duplication }))
}
