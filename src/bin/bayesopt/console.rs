//! Messages for the person at the terminal.

use std::fmt::Display;
use std::io::{Write, stderr};

/// Writes a line to standard error. Unlike `eprintln!` it does not panic when nobody reads any more.
pub fn say(line: impl Display) {
    writeln!(stderr(), "{line}").ok();
}
