//! Limits on inputs, and batches under noise.

mod constraints;
