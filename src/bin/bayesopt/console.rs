//! Messages for the person at the terminal.

use std::fmt::Display;
use std::io::{Write, stderr};

/// Writes a line to standard error. Unlike `eprintln!` it does not panic when nobody reads any more.
pub fn say(line: impl Display) {
    writeln!(stderr(), "{line}").ok();
}

/// An error and its causes, each said once: the library's messages already quote theirs.
pub fn explain(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |said, cause| {
        if said.contains(&cause) { said } else { format!("{said}: {cause}") }
    })
}
