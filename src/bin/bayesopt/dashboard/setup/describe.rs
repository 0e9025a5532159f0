//! A study's settings as the rows of a form.

use std::collections::BTreeSet;

use bayesopt::operation::Campaign;
use bayesopt::table::format_list;
use bayesopt::{Descriptors, Domain, Parameter, Study, Value};
use serde_json::json;

use super::{CARDINALITY, QUANTITY, RELATED, Row, STUDY, SUM};
use crate::dashboard::fields::Fields;

/// The parts of a study that are chosen by their kind, each with the kind that is no choice at all.
pub const PARTS: [(&str, &str); 3] = [("strategy", "auto"), ("kernel", ""), ("acquisition", "")];

pub fn blank(role: &str) -> Fields {
    Fields::from_iter([("role", role), ("type", "real"), ("goal", "maximize")])
}

pub fn rows(study: &Study, campaign: Option<&Campaign>) -> Vec<Row> {
    let mut rows = vec![Row::new(STUDY.into(), general(study))];
    rows.extend(campaign.into_iter().flat_map(|it| quantities(study, it)));
    let mut add = |kind: &str, all: Vec<Fields>| {
        rows.extend(
            all.into_iter().enumerate().map(|(at, it)| Row::new(format!("{kind}:={at}"), it)),
        );
    };
    add(
        SUM,
        each(&study.linear_constraints, |sum, fields| {
            let term = |(name, &weight): (&String, &f64)| {
                if weight == 1.0 { name.clone() } else { format!("{weight} * {name}") }
            };
            fields.set("terms", format_list(&Vec::from_iter(sum.weights.iter().map(term))));
            fields.set_any("min", sum.min);
            fields.set_any("max", sum.max);
        }),
    );
    add(
        CARDINALITY,
        each(&study.cardinality, |limit, fields| {
            fields.set("terms", format_list(&limit.of));
            fields.set("max", limit.max);
            fields.set_any("least", limit.least);
        }),
    );
    add(
        RELATED,
        each(&study.related, |earlier, fields| {
            let path = earlier.path.as_ref().map(|path| path.display().to_string());
            fields.set(
                "file_name",
                path.unwrap_or(format!("{} results in the study file", earlier.results.len())),
            );
        }),
    );
    rows
}

fn each<T>(items: &[T], fill: impl Fn(&T, &mut Fields)) -> Vec<Fields> {
    let describe = |item| {
        let mut fields = Fields::default();
        fill(item, &mut fields);
        fields
    };
    items.iter().map(describe).collect()
}

pub fn general(study: &Study) -> Fields {
    let (mut fields, written) = (Fields::default(), json!(study));
    for (part, default) in PARTS.into_iter().chain([("batch", "conditioned")]) {
        fields.set_any(part, written[part]["kind"].as_str().filter(|&kind| kind != default));
    }
    fields.set_any("min_distance", study.batch.map(|it| it.min_distance).filter(|&it| it > 0.0));
    fields.set("rules", study.rules.join("\n"));
    fields.set_any("steps", study.early_stopping.map(|curve| curve.steps));
    fields.set_any("fidelity", study.fidelity.as_ref().map(|it| &it.parameter));
    fields.set_any("fidelity_target", study.fidelity.as_ref().map(|it| it.target));
    fields.set_any("cost_budget", study.cost_budget);
    fields.tick("weigh_costs", study.weigh_costs);
    fields.tick("replicates", study.replicates);
    fields
}

fn quantities(study: &Study, Campaign { optimizer, .. }: &Campaign) -> Vec<Row> {
    let (space, mut all) = (optimizer.space(), Vec::new());
    let inferred =
        space.axes().iter().map(|axis| axis.parameter()).filter(|_| study.parameters.is_empty());
    all.extend(study.parameters.iter().chain(inferred).map(|it| (&*it.name, input(it))));
    all.extend(optimizer.setup().outcomes().into_iter().map(|name| (name, outcome(study, name))));
    all.extend(
        space.pool().and_then(|pool| pool.label_column()).map(|name| (name, blank("label"))),
    );
    let noted = optimizer.trials().iter().flat_map(|trial| trial.notes().keys());
    let ignored = study.pool.iter().flat_map(|pool| &pool.ignore);
    for name in BTreeSet::from_iter(noted.chain(&study.dropped).chain(ignored)) {
        if all.iter().all(|(other, _)| other != name) {
            all.push((name, blank("note")));
        }
    }
    let row = |(name, mut fields): (&str, Fields)| {
        fields.set("name", name);
        let was = Some((name.into(), fields.text("role").into()));
        Row { was, ..Row::new(format!("{QUANTITY}:={name}"), fields) }
    };
    all.into_iter().map(row).collect()
}

fn listed(values: &[Value]) -> String {
    format_list(&Vec::from_iter(values.iter().map(Value::to_string)))
}

fn input(parameter: &Parameter) -> Fields {
    let mut fields = blank("input");
    let written = json!(parameter.domain);
    fields.set_any("type", written["type"].as_str());
    for field in ["low", "high", "step"] {
        fields.set_any(field, written[field].as_f64());
    }
    fields.tick(
        "log",
        matches!(
            parameter.domain,
            Domain::Real { log: true, .. } | Domain::Integer { log: true, .. }
        ),
    );
    fields.set_any("levels", parameter.levels().map(listed));
    let term = |(parent, values): (&String, &Vec<Value>)| {
        let (list, texts) = (listed(values), values.iter().map(Value::to_string));
        format!(
            "{parent} = {}",
            if list.contains('\n') { texts.map(|it| it + ";").collect() } else { list }
        )
    };
    fields.set("when", Vec::from_iter(parameter.when.iter().map(term)).join("\n"));
    fields.tick("per_batch", parameter.per_batch);
    fields.set_any("earlier", parameter.earlier.as_ref());
    fields.set_any(
        "file_name",
        parameter.descriptors.as_ref().map(|descriptors| match descriptors {
            Descriptors::File(path) => path.display().to_string(),
            Descriptors::Table(_) => "in the study file".into(),
        }),
    );
    fields
}

fn outcome(study: &Study, name: &str) -> Fields {
    let mut fields = blank("outcome");
    let objective = study.objectives.iter().find(|it| it.name == name);
    let constraint = study.constraints.iter().find(|it| it.name == name);
    let (objective, constraint) = (json!(objective), json!(constraint));
    fields.set("goal", objective["goal"].as_str().unwrap_or("limit"));
    for written in [constraint, objective] {
        for field in ["value", "min", "max", "noise", "reference", "weight"] {
            fields.set_any(field, written[field].as_f64());
        }
        fields.set_any("least", written["range"][0].as_f64());
        fields.set_any("most", written["range"][1].as_f64());
        fields.set_any("formula", written["formula"].as_str());
    }
    fields
}
