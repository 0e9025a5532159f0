//! The parameter, objective or constraint that a row describes.

use bayesopt::table::{parse_list, parse_number};
use bayesopt::{Constraint, Domain, Objective, Parameter, Value};

use super::Row;
use crate::dashboard::mistake::{Mistake, Result};

/// The row's parameter, with the descriptors of the `old` one.
pub fn parameter(row: &Row, old: Option<&Parameter>) -> Result<Parameter> {
    let (fields, log) = (&row.fields, row.fields.is_on("log"));
    let known = old.and_then(Parameter::levels).unwrap_or_default();
    let levels = || match values(fields.raw("levels"), known) {
        levels if levels.is_empty() => {
            Err(Mistake::new("list its levels, such as `water, ethanol`").at("levels"))
        }
        levels => Ok(levels),
    };
    let domain = match fields.text("type") {
        "integer" => {
            Domain::Integer { low: fields.whole("low")?, high: fields.whole("high")?, log }
        }
        "ordinal" => Domain::Ordinal { values: levels()? },
        "categorical" => Domain::Categorical { values: levels()? },
        _ => {
            let (low, high) = (fields.required("low")?, fields.required("high")?);
            Domain::Real { low, high, log, step: fields.number("step")? }
        }
    };
    let mut parameter = Parameter::new(row.name(), domain);
    for line in fields.raw("when").lines().filter(|line| !line.trim().is_empty()) {
        let fault = || {
            Mistake::new("write an input, `=` and its values, as in `solvent = water, ethanol`")
                .at("when")
        };
        let (parent, list) = line.split_once('=').ok_or_else(fault)?;
        let known = old.and_then(|it| it.when.get(parent.trim())).map_or(&[][..], Vec::as_slice);
        parameter.when.insert(parent.trim().into(), values(list, known));
    }
    parameter.earlier = match parameter.levels() {
        Some(levels) => {
            fields.filled("earlier").and_then(|text| values(&format!("{text}\n"), levels).pop())
        }
        None => fields.number("earlier")?.map(number),
    };
    parameter.per_batch = fields.is_on("per_batch");
    let is_described = fields.is_on("file_name") && fields.text("type") == "categorical";
    parameter.descriptors = old.and_then(|it| it.descriptors.clone()).filter(|_| is_described);
    Ok(parameter)
}

fn number(number: f64) -> Value {
    Value::Real(number).as_integer().map_or(Value::Real(number), Value::Integer)
}

/// A list's items: numbers if all are, and otherwise text. One that is `known` keeps its type.
fn values(text: &str, known: &[Value]) -> Vec<Value> {
    let items = parse_list(text);
    // `007` is a name, and `5%` would lose its sign.
    let as_number = |item: &str| {
        let is_padded =
            item.starts_with('0') && item[1..].starts_with(|it: char| it.is_ascii_digit());
        parse_number(item).ok().filter(|_| !is_padded && !item.ends_with('%')).map(number)
    };
    let are_numbers = items.iter().all(|item| as_number(item).is_some());
    let value = |&item: &&str| {
        let known = known.iter().find(|it| it.to_string() == item).cloned();
        known.or_else(|| as_number(item).filter(|_| are_numbers)).unwrap_or_else(|| item.into())
    };
    items.iter().map(value).collect()
}

pub fn outcome(row: &Row) -> Result<(Option<Objective>, Option<Constraint>)> {
    let (fields, name) = (&row.fields, row.name());
    let (least, most) = (fields.number("least")?, fields.number("most")?);
    let range =
        least.or(most).map(|_| (least.unwrap_or(f64::NEG_INFINITY), most.unwrap_or(f64::INFINITY)));
    let known = (fields.number("noise")?, range, fields.filled("formula").map(String::from));
    let mut limits = Constraint::at_least(name, 0.0);
    (limits.min, limits.max) = (fields.number("min")?, fields.number("max")?);
    let has_limits = limits.min.or(limits.max).is_some();
    let mut objective = match fields.text("goal") {
        "limit" if has_limits => {
            (limits.noise, limits.range, limits.formula) = known;
            return Ok((None, Some(limits)));
        }
        "limit" => return Err(Mistake::new("give a lower limit, an upper one or both").at("min")),
        "minimize" => Objective::minimize(name),
        "target" => Objective::target(name, fields.required("value")?),
        _ => Objective::maximize(name),
    };
    (objective.noise, objective.range, objective.formula) = known;
    (objective.weight, objective.reference) =
        (fields.number("weight")?, fields.number("reference")?);
    Ok((Some(objective), has_limits.then_some(limits)))
}
