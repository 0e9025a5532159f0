//! Arithmetic that knows nothing of optimisation studies.

mod ascent;
mod deadline;
mod differences;
mod dual;
pub(crate) mod linalg;
pub(crate) mod normal;
pub(crate) mod pareto;
pub(crate) mod projection;
pub(crate) mod random;
pub(crate) mod vector;

pub(crate) use ascent::{Ascent, Pace};
pub use deadline::Deadline;
pub(crate) use differences::differences;
pub use dual::Dual;
pub use random::Random;
