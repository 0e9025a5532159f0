//! The largest inputs that are accepted. Anything larger is refused at once.

/// Parameters in a space.
pub const PARAMETERS: usize = 1_000;
/// Descriptors of one level.
pub const DESCRIPTORS: usize = 10_000;
/// Linear constraints on a space.
pub const LINEAR_CONSTRAINTS: usize = 200;
/// Rules on a space, and cardinalities.
pub const RULES: usize = 200;
/// Bytes in a rule or a formula.
pub const EXPRESSION_BYTES: usize = 10_000;
/// How deep brackets, prefixes and powers nest in a rule or a formula.
pub const EXPRESSION_DEPTH: usize = 32;
/// Trials in a study.
pub const TRIALS: usize = 1_000_000;
/// Trials in one ask.
pub const BATCH: usize = 1_000;
/// Results in an exact Gaussian process, whose memory grows with their square.
pub const EXACT_RESULTS: usize = 10_000;
/// Bytes that an `.xlsx` or `.ods` workbook unpacks to.
pub const WORKBOOK_BYTES: usize = 256 << 20;
/// Bytes in one request to the pipe.
pub const REQUEST_BYTES: usize = 64 << 20;
/// Values in one request to the pipe, counted by its commas and opening brackets. Reading one
/// takes up to 420 bytes, so a request takes less than 1 GB.
pub const REQUEST_VALUES: usize = 2_000_000;
