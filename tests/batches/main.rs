//! Limits on inputs, and batches under noise.

mod constraints;
mod knowledge_gradient;
mod strategy;
