//! The threads that parallel work runs on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const CHECK_SIGNALS_EVERY: Duration = Duration::from_millis(100);

/// rayon's global threads, or new ones in a fork, as `multiprocessing` makes, where those are gone.
#[derive(Clone, Copy)]
pub struct Workers(Option<&'static ThreadPool>);

impl Workers {
    /// The first call, at import, notes which process is the original.
    pub fn of_process() -> PyResult<Workers> {
        static CURRENT: LazyLock<Mutex<(u32, Workers)>> =
            LazyLock::new(|| Mutex::new((std::process::id(), Workers(None))));
        let mut current = CURRENT.lock().expect("nothing panics under the lock");
        if current.0 != std::process::id() {
            let pool = ThreadPoolBuilder::new().build().map_err(|cause| PyOSError::new_err(cause.to_string()))?;
            *current = (std::process::id(), Workers(Some(Box::leak(Box::new(pool)))));
        }
        Ok(current.1)
    }

    pub fn run<T: Send>(self, job: impl FnOnce() -> T + Send) -> T {
        match self.0 {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Does `job` for all `items` with the GIL released. Ctrl-C ends it after the items in hand.
    pub fn map<I: Send, T: Send>(self, py: Python<'_>, items: Vec<I>, job: impl Fn(I) -> T + Sync) -> PyResult<Vec<T>> {
        let stopped = AtomicBool::new(false);
        let unless_stopped = |item| (!stopped.load(Ordering::Relaxed)).then(|| job(item));
        py.detach(|| {
            let (running, ended) = mpsc::channel::<()>();
            std::thread::scope(|scope| {
                let work = scope.spawn(|| {
                    let _running = running;
                    self.run(|| items.into_par_iter().filter_map(unless_stopped).collect())
                });
                while ended.recv_timeout(CHECK_SIGNALS_EVERY) == Err(RecvTimeoutError::Timeout) {
                    Python::attach(|py| py.check_signals()).inspect_err(|_| stopped.store(true, Ordering::Relaxed))?;
                }
                Ok(work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}
