//! The trials: showing them, and recording what is typed or uploaded.

mod columns;
mod overview;
mod rows;
mod sheets;
mod typed;

pub use columns::cells_of;
pub use overview::overview;
pub use rows::{Selection, rows};
pub use sheets::tell;
pub use typed::{ask, in_cell, point, save, withdraw};

/// Changes whenever the trial does, so that a page can tell whether it saw the latest.
pub fn version(trial: &bayesopt::Trial) -> String {
    super::version_of(serde_json::to_vec(trial).ok())
}
