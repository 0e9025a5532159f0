//! The promises that hold for every strategy and part, through the public API.

mod answers;
mod awkward_spaces;
mod awkward_values;
mod batches;
mod bookkeeping;
mod composition;
mod conditions;
mod crossings;
mod evidence;
#[cfg(feature = "cli")]
mod fuzz;
mod lab;
mod mathematics;
mod parts;
#[cfg(feature = "cli")]
mod pipe;
mod reference;
mod saving;
mod solver;
mod stopping;
