//! Trials as CSV: the sheets that people fill in, and the results that they hand back.

mod read;
mod tell;
mod write;

use crate::Optimizer;

use read::Reader;
pub use read::points;
pub use tell::{Rules, Summary, tell};
pub use write::{Sheet, batch, predictions, results};

/// The column or JSON field that gives an outcome's noise.
pub fn sd_field(outcome: &str, optimizer: &Optimizer) -> String {
    own_column(&format!("{outcome}_sd"), optimizer)
}

/// The name of one of our own columns, which gives way to a parameter or an outcome of that name.
fn own_column(name: &str, optimizer: &Optimizer) -> String {
    let parameters = optimizer.space().axes().iter().map(|axis| axis.name());
    let taken: Vec<_> = parameters.chain(optimizer.setup().outcomes()).collect();
    let mut name = name.to_owned();
    while taken.iter().any(|other| other.eq_ignore_ascii_case(&name)) {
        name.insert_str(0, "trial_");
    }
    name
}

/// Text that a spreadsheet will not run as a formula.
fn defused(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.into() }
}
