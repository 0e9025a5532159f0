//! What a sheet's columns are called, so that no two share a name.

use crate::Optimizer;
use crate::table::name::folded;

/// The columns that we add to a study's parameters and outcomes.
const OWN: [&str; 5] = ["id", "row", "cost", "status", "reason"];

/// The names of the parameters, dropped ones too, and the outcomes.
pub(super) fn quantities(optimizer: &Optimizer) -> Vec<String> {
    let parameters = optimizer.space().axes().iter().map(|axis| axis.name());
    let names = parameters.chain(optimizer.setup().outcomes()).map(String::from);
    names.chain(optimizer.setup().dropped.iter().cloned()).collect()
}

/// The column or JSON field that gives an outcome's noise: `yield_sd` for `yield`.
pub fn sd_field(outcome: &str, optimizer: &Optimizer) -> String {
    own(&format!("{outcome}_sd"), optimizer)
}

/// One of our own columns, which gives way to a parameter or an outcome of that name.
pub(super) fn own(name: &str, optimizer: &Optimizer) -> String {
    apart("trial_", name, &quantities(optimizer))
}

/// The column of the pool's labels, if it has any.
pub(super) fn label(optimizer: &Optimizer) -> Option<String> {
    Some(apart("pool_", optimizer.space().pool()?.label_column()?, &reserved(optimizer)))
}

/// The column of a note.
pub(super) fn note(name: &str, optimizer: &Optimizer) -> String {
    apart("note_", name, &reserved(optimizer))
}

/// Every heading that means something to the study, but for the pool's labels.
pub(super) fn reserved(optimizer: &Optimizer) -> Vec<String> {
    let mut names = quantities(optimizer);
    let deviations = optimizer.setup().outcomes().into_iter().map(|name| format!("{name}_sd"));
    let own = deviations.chain(OWN.map(String::from)).map(|name| apart("trial_", &name, &names));
    names.extend(Vec::from_iter(own));
    names
}

fn apart(prefix: &str, name: &str, taken: &[String]) -> String {
    let mut name = name.to_owned();
    while taken.iter().any(|other| folded(other) == folded(&name)) {
        name.insert_str(0, prefix);
    }
    name
}
