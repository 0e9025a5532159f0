//! The library's errors as the exceptions of `bayesopt.errors`.

use bayesopt::Error;
use pyo3::prelude::*;
use pyo3::types::PyType;

pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let name = match error {
        Error::Parameter { .. } => "ParameterError",
        Error::Outcome { .. } => "OutcomeError",
        Error::Trial { .. } => "TrialError",
        Error::Invalid(_) | Error::Settings { .. } | Error::Unsupported(_) => "InvalidError",
        Error::Fit(_) | Error::Component { .. } => "ModelError",
        Error::NoResults => "NoResultsError",
        Error::Exhausted => "ExhaustedError",
        Error::Stuck(_) => "StuckError",
        Error::State(_) | Error::Unfit { .. } | Error::Damaged { .. } => "StateError",
        Error::Sheet { .. } | Error::Table(_) => "SheetError",
        Error::File { .. } => "FileError",
        _ => "Error",
    };
    let raise = || {
        let class = py.import("bayesopt.errors")?.getattr(name)?.cast_into::<PyType>()?;
        PyResult::Ok(PyErr::from_type(class, error.to_string()))
    };
    raise().unwrap_or_else(|failure| failure)
}
