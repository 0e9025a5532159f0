//! `bayesopt._native`: the library's requests and answers, as JSON, for the Python package.

#![forbid(unsafe_code)]

mod engine;
mod error;
mod home;
mod worker;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::engine::Engine;
    #[pymodule_export]
    use super::worker::{after_fork, before_fork};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
