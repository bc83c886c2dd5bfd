//! Decodes the chunks of a stream in parallel and uses them in order, in bounded memory.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

use crate::input::Fault;

/// Reading and consuming are each serial, so more workers than this would only wait.
const MAX_WORKERS: usize = 16;
/// Enough for a worker to carry on while another finishes an earlier chunk.
const CHUNKS_PER_WORKER: usize = 3;

/// Calls `fill` until it returns false, `decode` on each filled chunk, and `consume` on those in order.
/// Chunks are reused. The first fault in the stream's order is the result, whatever the number of threads.
///
/// The caller is a worker too, and waits only on workers that are running, so this is safe inside other rayon work.
pub(super) fn run<Chunk: Default + Send>(
    fill: impl FnMut(&mut Chunk) -> Result<bool, Fault> + Send,
    decode: impl Fn(&mut Chunk) -> Result<(), Fault> + Sync,
    consume: impl FnMut(&Chunk) -> Result<(), Fault> + Send,
) -> Result<(), Fault> {
    let (sender, spares) = mpsc::channel();
    let source = Mutex::new(Some((fill, spares, 0_u64..)));
    let recycler = Mutex::new(Some(sender));
    let sink = Mutex::new((consume, BTreeMap::new(), 0, Ok(())));
    let recycle = |chunk: Chunk| {
        // Sending fails once the source has closed, when no more chunks are wanted.
        let _ = recycler.lock().map(|sender| sender.as_ref().map(|sender| sender.send(chunk)));
    };
    let take = || {
        let mut source = source.lock().ok()?;
        let (fill, spares, numbers) = source.as_mut()?;
        let (mut chunk, number) = (spares.recv().ok()?, numbers.next()?);
        let filled = fill(&mut chunk);
        if !matches!(filled, Ok(true)) {
            *source = None;
        }
        Some((number, filled.map(|more| more.then_some(chunk)).transpose()?))
    };
    let work = || -> Option<()> {
        let _closer = Closer(&recycler);
        (0..CHUNKS_PER_WORKER).for_each(|_| recycle(Chunk::default()));
        loop {
            let (number, chunk) = take()?;
            let chunk = chunk.and_then(|mut chunk| decode(&mut chunk).map(|()| chunk));
            let mut sink = sink.lock().ok()?;
            let (consume, waiting, next, outcome) = &mut *sink;
            waiting.insert(number, chunk);
            while let Some(chunk) = outcome.as_ref().ok().and_then(|()| waiting.remove(next)) {
                *outcome = chunk.and_then(|chunk| consume(&chunk).map(|()| recycle(chunk)));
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

/// Wakes the workers that wait for a chunk when any worker stops: at the end, at a fault, or in a panic.
struct Closer<'a, Chunk>(&'a Mutex<Option<Sender<Chunk>>>);

impl<Chunk> Drop for Closer<'_, Chunk> {
    fn drop(&mut self) {
        let _ = self.0.lock().map(|mut sender| sender.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    /// The chunks that were consumed, and the outcome, when those from `bad` on fail to decode.
    fn count_to_500(bad: u32) -> (Vec<u32>, Result<(), Fault>) {
        let (mut numbers, mut seen) = (0..500, Vec::new());
        let fill = |chunk: &mut u32| Ok(numbers.next().map(|number| *chunk = number).is_some());
        let decode = |chunk: &mut u32| {
            std::thread::yield_now();
            if *chunk >= bad { Err(Fault::Corrupt(chunk.to_string())) } else { Ok(()) }
        };
        let outcome = run(fill, decode, |&chunk| {
            seen.push(chunk);
            Ok(())
        });
        (seen, outcome)
    }

    #[test]
    fn chunks_and_faults_keep_their_order_inside_other_parallel_work() {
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
