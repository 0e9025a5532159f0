//! Giving a column of the results another role or name.

use crate::optimizer::recast::Recast;
use crate::table::name::find_name;
use crate::table::{is_no_result, parse_number};
use crate::{Optimizer, Problem, Value};

/// Readies the trials for a `problem` in which their setting, outcome or note `old` is called `new`, and
/// is a parameter, a measured outcome or else a note. Results that lack a new outcome have it unmeasured.
///
/// ```
/// use bayesopt::{Measurement, Objective, SavedStudy, operation::Campaign, sheet};
///
/// let mut campaign = Campaign::new(serde_json::from_str(r#"{
///     "parameters": [{"name": "heat", "type": "real", "low": 20, "high": 90}],
///     "objectives": [{"name": "yield", "goal": "maximize"}]
/// }"#)?)?;
/// campaign.optimizer.add([40.0], Measurement::from(71.5).note("HPLC", "99,2"))?;
/// let mut study = campaign.study.clone();
/// study.objectives.push(Objective::maximize("purity"));
/// sheet::recast(&mut campaign.optimizer, study.builder()?.build()?.setup(), "HPLC", "purity");
/// let mut optimizer = SavedStudy { study, state: campaign.optimizer.state() }.resume()?;
/// sheet::finish_renaming(&mut optimizer, "HPLC");
/// assert_eq!(optimizer.trial(0)?.value("purity"), Some(99.2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn recast(optimizer: &mut Optimizer, problem: &Problem, old: &str, new: &str) {
    let number = |value: &Value| {
        value.as_number().or_else(|| parse_number(value.as_text()?).ok()).map(Value::code)
    };
    let is_outcome = problem.measured_outcomes().contains(&new);
    let axis = problem.space().axes().iter().find(|it| it.name() == new);
    match axis.map(|it| it.parameter().levels()) {
        Some(Some(levels)) => {
            let names = Vec::from_iter(levels.iter().map(Value::to_string));
            optimizer.recast((old, new), Recast::Parameter(problem.space()), |value| {
                let text = value.to_string();
                let index = find_name(names.iter().map(String::as_str), &text);
                let level = index.map(|index| levels[index].clone()).or_else(|| number(&value));
                level.or_else(|| (!is_no_result(&text)).then_some(value))
            });
        }
        Some(None) => {
            optimizer.recast((old, new), Recast::Parameter(problem.space()), |it| number(&it))
        }
        None if is_outcome => optimizer.recast((old, new), Recast::Outcome, |it| number(&it)),
        None => optimizer.recast((old, new), Recast::Note, Some),
    }
}

/// Ends a renaming, once the study has been resumed with the new name: the trials keep nothing under the
/// `old` one, which is then free for another quantity. [`recast`] has an example.
pub fn finish_renaming(optimizer: &mut Optimizer, old: &str) {
    optimizer.forget(old);
}
