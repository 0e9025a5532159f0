//! Ask/tell Bayesian optimisation of expensive functions.
//!
//! Describe the inputs as a [`Space`], then let an [`Optimizer`] say what to try and tell it what came
//! out. Its parts are traits, each with a module: [`kernel`], [`mean`], [`surrogate`], [`acquisition`]
//! and [`strategy`].
//!
//! Three scales appear throughout. Callers work in the *user's units*. Parts see points as
//! *coordinates* (see [`Axis`]) and values on the *model's scale*, where they are standardised and
//! larger is better (see [`surrogate::Scale`]).

#![deny(unsafe_code)]
#![warn(missing_docs, clippy::missing_errors_doc)]

pub mod acquisition;
mod defaults;
mod error;
pub mod kernel;
pub mod limits;
#[cfg(doctest)]
mod manual;
pub mod mean;
mod numeric;
pub mod operation;
mod optimizer;
mod problem;
mod round;
pub mod search;
#[cfg(feature = "csv")]
pub mod sheet;
mod solver;
mod space;
#[cfg(feature = "store")]
pub mod store;
pub mod strategy;
pub mod study;
pub mod surrogate;
#[cfg(feature = "csv")]
pub mod table;
mod tagged;
pub mod testing;

pub use {argmin, ndarray, rand};

pub use error::{Error, Result};
pub use numeric::{Deadline, Dual, Random};
pub use optimizer::{
    Ask, Event, Measurement, Observation, Optimizer, OptimizerBuilder, Report, State, Status, Stop,
    StopReason, Trial,
};
pub use problem::{
    Constraint, Diversity, EarlyStopping, Fidelity, Goal, Objective, Picking, Problem, Reach,
};
pub use solver::Interrupted;
pub use space::{
    Axis, Cardinality, Descriptors, Design, Domain, LinearConstraint, Parameter, Point, Pool, Role,
    Space, SpaceBuilder, Value,
};
pub use study::{SavedStudy, Study};
