//! Running the library off Python's thread, so that other threads, Ctrl-C and `fork` all work.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, process, thread};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::exception;

/// How often a waiting caller looks for a signal.
const PATIENCE: Duration = Duration::from_millis(50);
/// As much as the main thread of a program has.
const STACK_BYTES: usize = 8 << 20;

static JOBS: AtomicUsize = AtomicUsize::new(0);
static FORKS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// This thread's pool, and the process that it belongs to. rayon's global pool would have no
    /// threads after a fork. In a shared one, a job that holds a study's lock could steal another
    /// that waits for it.
    static POOL: Cell<Option<(u32, ThreadPool)>> = const { Cell::new(None) };
}

/// Hands a job's outcome to its caller.
pub struct Reply<T>(mpsc::SyncSender<bayesopt::Result<T>>);

impl<T> Reply<T> {
    /// Returns whether the caller was still waiting.
    pub fn send(self, outcome: bayesopt::Result<T>) -> bool {
        self.0.send(outcome).is_ok()
    }
}

/// Waits for a job's reply without the GIL. After a signal such as Ctrl-C, the job ends by itself.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(Reply<T>) + Send + 'static,
) -> PyResult<T> {
    let (pool, running) = (take_pool()?, Running::start(py));
    // With no buffer, a reply is either taken or known to be unwanted.
    let (sender, mut receiver) = mpsc::sync_channel(0);
    pool.spawn(move || {
        job(Reply(sender));
        drop(running);
    });
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(PATIENCE)) {
            Ok(outcome) => {
                POOL.set(Some((process::id(), pool)));
                return outcome.map_err(|error| exception(py, &error));
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("bayesopt has a bug: see standard error"));
            }
        }
    }
}

fn take_pool() -> PyResult<ThreadPool> {
    match POOL.take() {
        Some((owner, pool)) if owner == process::id() => return Ok(pool),
        // Dropping it would call on threads that this process does not have.
        inherited => mem::forget(inherited),
    }
    // Without a handler, a panic would abort the interpreter.
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES).panic_handler(drop);
    builder.build().map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// Counts a job for as long as it may hold a lock.
struct Running;

impl Running {
    fn start(py: Python<'_>) -> Self {
        // The GIL keeps a fork from starting between the check and the count.
        wait_for_none(py, &FORKS);
        JOBS.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        JOBS.fetch_sub(1, SeqCst);
    }
}

/// Lets all jobs end and holds new ones back, since a child would inherit their locks for ever.
#[pyfunction]
pub fn before_fork(py: Python<'_>) {
    FORKS.fetch_add(1, SeqCst);
    wait_for_none(py, &JOBS);
}

/// Lets jobs start again.
#[pyfunction]
pub fn after_fork(in_child: bool) {
    FORKS.store(if in_child { 0 } else { FORKS.load(SeqCst).saturating_sub(1) }, SeqCst);
}

fn wait_for_none(py: Python<'_>, count: &AtomicUsize) {
    while count.load(SeqCst) > 0 {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
    }
}
