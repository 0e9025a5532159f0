//! The user's parts, and every recipe and tuned number that stands in for those not chosen.

pub(crate) mod models;
mod setup;

pub use setup::{Setup, Start};
