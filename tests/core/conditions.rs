//! Parameters that are active only under some settings of others.

use bayesopt::{Point, Study};
use serde_json::{Value as Json, json};

use crate::lab::{Lab, all_but, assert_refused, distinct, each, integer, real, study, with};

fn category(name: &str, values: [&str; 2]) -> Json {
    json!({"name": name, "type": "categorical", "values": values})
}

fn when(parameter: Json, parent: &str, value: Json) -> Json {
    with(parameter, json!({"when": {parent: [value]}}))
}

/// A child comes before its parent, since the order must not matter.
fn learners(leaf: impl Fn(&str) -> Json) -> [Json; 4] {
    [
        when(leaf("momentum"), "solver", json!("sgd")),
        category("model", ["tree", "net"]),
        when(leaf("depth"), "model", json!("tree")),
        when(category("solver", ["sgd", "adam"]), "model", json!("net")),
    ]
}

fn error(point: &Point) -> f64 {
    match (point.real("depth"), point.real("momentum")) {
        (Ok(depth), _) => 0.3 + depth,
        (_, Ok(momentum)) => (momentum - 0.9).powi(2),
        _ => 0.2,
    }
}

#[test]
fn trials_have_just_their_active_parameters_and_find_the_best_branch() {
    each(&all_but(&["safe", "explore"]), |strategy| {
        let lab = Lab::new(study(strategy, learners(|name| real(name, 0.0, 1.0)))).play(30, error);
        for trial in lab.resumed().optimizer.trials() {
            let names = Vec::from_iter(trial.point().iter().map(|(name, _)| name)).join(" ");
            assert!(["model depth", "model solver", "momentum model solver"].contains(&&*names));
        }
        assert_eq!(distinct(lab.optimizer.trials()), 30);
        // The knowledge gradient learns where the optimum is, and need not try it.
        let bar = if strategy == "knowledge_gradient" { 1e-2 } else { 1e-3 };
        assert!(lab.best() < bar, "{}", lab.best());
    });
}

#[test]
fn a_discrete_space_is_exhausted_after_each_setting_once() {
    let lab = Lab::new(study("auto", learners(|name| integer(name, 0, 2)))).play(30, error);
    assert_eq!((lab.optimizer.trials().len(), distinct(lab.optimizer.trials())), (7, 7));
}

#[test]
fn a_value_for_an_inactive_parameter_is_ignored_and_an_active_one_is_needed() {
    let mut lab = Lab::new(study("auto", learners(|name| real(name, 0.0, 1.0))));
    let tree = Point::from([("model", "tree")]).with("solver", "nonsense").with("momentum", 7.0);
    assert_refused(lab.optimizer.add(&tree, 1.0), "`depth`");
    let id = lab.add(tree.with("depth", 0.5), 1.0);
    assert_eq!(lab.optimizer.trial(id).unwrap().point().to_string(), "model = tree, depth = 0.5");
}

#[test]
fn a_condition_that_cannot_work_is_refused_by_name() {
    let (a, x) = (category("a", ["on", "off"]), real("x", 0.0, 1.0));
    let b = when(category("b", ["on", "off"]), "a", json!("on"));
    for (parameters, cause) in [
        ([when(a.clone(), "b", json!("on")), b], "leads back"),
        ([a.clone(), when(x.clone(), "a", json!("onn"))], "`onn`"),
        ([a.clone(), when(x.clone(), "c", json!("on"))], "`c`"),
        ([when(a, "x", json!(0.5)), x.clone()], "categorical, ordinal or an integer"),
        ([integer("n", 1, 3), when(x, "n", json!(4))], "never 4"),
    ] {
        let study: Study = serde_json::from_value(study("auto", parameters)).unwrap();
        assert_refused(study.builder(), cause);
    }
}
