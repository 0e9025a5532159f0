//! The largest inputs that are accepted. Anything larger is refused at once.

/// Parameters in a space.
pub const PARAMETERS: usize = 1_000;
/// Linear constraints on a space.
pub const LINEAR_CONSTRAINTS: usize = 200;
/// Trials in a study.
pub const TRIALS: usize = 1_000_000;
/// Trials in one ask.
pub const BATCH: usize = 1_000;
/// Results in an exact Gaussian process, whose memory grows with their square.
pub const EXACT_RESULTS: usize = 10_000;
/// Bytes in one request to the pipe.
pub const REQUEST_BYTES: usize = 256 << 20;
