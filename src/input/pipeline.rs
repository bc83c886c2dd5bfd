//! Decodes the pieces of a stream in parallel and uses them in order, in bounded memory.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

use crate::input::Fault;

/// One thread reads and one counts at a time, so more workers than this would only wait.
const MAX_WORKERS: usize = 16;
/// Enough for a worker to carry on while another finishes an earlier piece.
const PIECES_PER_WORKER: usize = 3;

/// Calls `fill` until it returns false, `decode` on each filled piece, and `consume` on those in order.
/// Pieces are reused. The first fault in the stream's order is the result, whatever the number of threads.
///
/// The caller is a worker too, and waits only on workers that are running, so this is safe inside other rayon work.
pub(super) fn run<Piece: Default + Send>(
    fill: impl FnMut(&mut Piece) -> Result<bool, Fault> + Send,
    decode: impl Fn(&mut Piece) -> Result<(), Fault> + Sync,
    consume: impl FnMut(&Piece) -> Result<(), Fault> + Send,
) -> Result<(), Fault> {
    let (sender, spares) = mpsc::channel();
    let source = Mutex::new(Some((fill, spares, 0_u64..)));
    let recycler = Mutex::new(Some(sender));
    let sink = Mutex::new((consume, BTreeMap::new(), 0, Ok(())));
    let recycle = |piece: Piece| {
        // Sending fails once the source has closed, when no more pieces are wanted.
        let _ = recycler.lock().map(|sender| sender.as_ref().map(|sender| sender.send(piece)));
    };
    let take = || {
        let mut source = source.lock().ok()?;
        let (fill, spares, numbers) = source.as_mut()?;
        let (mut piece, number) = (spares.recv().ok()?, numbers.next()?);
        let filled = fill(&mut piece);
        if !matches!(filled, Ok(true)) {
            *source = None;
        }
        Some((number, filled.map(|more| more.then_some(piece)).transpose()?))
    };
    let work = || -> Option<()> {
        let _closer = Closer(&recycler);
        (0..PIECES_PER_WORKER).for_each(|_| recycle(Piece::default()));
        loop {
            let (number, piece) = take()?;
            let piece = piece.and_then(|mut piece| decode(&mut piece).map(|()| piece));
            let mut sink = sink.lock().ok()?;
            let (consume, waiting, next, outcome) = &mut *sink;
            waiting.insert(number, piece);
            while let Some(piece) = outcome.as_ref().ok().and_then(|()| waiting.remove(next)) {
                *outcome = piece.and_then(|piece| consume(&piece).map(|()| recycle(piece)));
                *next += 1;
            }
            outcome.as_ref().ok()?;
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(MAX_WORKERS) {
            scope.spawn(|_| work().unwrap_or_default());
        }
        work();
    });
    sink.into_inner().expect("a worker's panic has already propagated").3
}

/// Wakes the workers that wait for a piece when any worker stops: at the end, at a fault, or in a panic.
struct Closer<'a, Piece>(&'a Mutex<Option<Sender<Piece>>>);

impl<Piece> Drop for Closer<'_, Piece> {
    fn drop(&mut self) {
        let _ = self.0.lock().map(|mut sender| sender.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    /// The pieces that were consumed, and the outcome, when those from `bad` on fail to decode.
    fn count_to_500(bad: u32) -> (Vec<u32>, Result<(), Fault>) {
        let (mut numbers, mut seen) = (0..500, Vec::new());
        let fill = |piece: &mut u32| Ok(numbers.next().map(|number| *piece = number).is_some());
        let decode = |piece: &mut u32| {
            std::thread::yield_now();
            if *piece >= bad { Err(Fault::Corrupt(piece.to_string())) } else { Ok(()) }
        };
        let outcome = run(fill, decode, |&piece| {
            seen.push(piece);
            Ok(())
        });
        (seen, outcome)
    }

    #[test]
    fn pieces_and_faults_keep_their_order_inside_other_parallel_work() {
        for threads in [1, 2, 5] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                [0, 7, 250, 499, 500, 500].into_par_iter().for_each(|bad| {
                    let (seen, outcome) = count_to_500(bad);
                    assert_eq!(seen, Vec::from_iter(0..bad));
                    let expected = (bad < 500).then(|| Fault::Corrupt(bad.to_string()).to_string());
                    assert_eq!(outcome.err().map(|fault| fault.to_string()), expected);
                });
            });
        }
    }
}
