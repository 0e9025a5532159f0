//! The user's parts, and every recipe and tuned number that stands in for those not chosen.

mod models;
pub(crate) mod related;
mod setup;
pub(crate) mod tuned;

pub use setup::{Setup, Start};

pub(crate) use models::Purpose;
