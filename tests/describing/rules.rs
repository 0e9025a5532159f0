use bayesopt::{Point, Space, limits};
use serde_json::json;

use crate::{Lab, assert_refused, bowl, cube, number, numbers, real, with};

fn bench() -> Space {
    let space = Space::builder()
        .real("x", -4.0..=4.0)
        .integer("n", 0..=9)
        .stepped("a", 0.0..=1.0, 0.1)
        .real("Temp (°C)", 0.0..=100.0)
        .categorical("solvent", ["DCM", "water"])
        .categorical("rinse", ["water", "oil"])
        .ordinal("size", ["small", "medium", "large"])
        .categorical("stirred", [true, false])
        .real("speed", 1.0..=5.0)
        .when("stirred", [true]);
    space.build().unwrap()
}

#[test]
fn rules_mean_what_they_say() {
    let point = Point::from([("x", -2.0), ("n", 3.0), ("a", 0.3), ("Temp (°C)", 37.0)])
        .with("solvent", "water")
        .with("rinse", "water")
        .with("size", "medium")
        .with("stirred", false);
    for (rule, holds) in [
        ("1 + 2 * n - 8 / 4 / 2 == 6", true),
        ("n / 2 == 1.5 && n == 3.0 && 1e1 > n", true),
        ("-x^2 == -4 && 2^3**2 == 512 && 2^-1 == .5 && pow(x, 3) == -8", true),
        ("a == 0.1 + 0.2 && a - 0.1 - 0.2 == 0", true),
        ("a < 0.1 + 0.2", false),
        ("log10(1000) == n && log2(8) == n && ln(exp(n)) == log(exp(3))", true),
        (
            "abs(x) == sqrt(4) && min(x, n, 0) == x && max(x, n) == n && floor(a) + ceil(a) == 1",
            true,
        ),
        ("`Temp (°C)` <= 37", true),
        ("x > 0 && n > 5 || n == 3", true),
        ("x > 0 && (n > 5 || n == 3)", false),
        ("!(solvent == \"DCM\") && 'water' == solvent && solvent == rinse", true),
        ("solvent != rinse", false),
        ("size >= \"medium\" && \"large\" > size && !(size < 'medium')", true),
        ("!stirred && stirred == false && if(stirred, 1, 2) + (n > 1) == 3", true),
        ("speed > 100", true),
        ("ln(x) < 1", false),
        ("!(ln(x) < 1)", false),
        ("ln(x) != 1", false),
        ("max(1, ln(x)) > 0", false),
        ("x <= 0 || ln(x) < 1", true),
    ] {
        let space = bench().rule(rule).unwrap();
        assert_eq!(space.contains(&space.encode(&point).unwrap()), holds, "{rule}");
    }
}

#[test]
fn a_faulty_rule_is_refused_with_its_cause() {
    for (rule, cause) in [
        ("", "expected a number"),
        ("x + 1", "condition"),
        ("x = 1", "`==`"),
        ("0 < x < 1", "`&&`"),
        ("(x < 1", "`)`"),
        ("x < 1; n", "at `; n`"),
        ("y < 1", "`y`"),
        ("Temp < 1", "backticks"),
        ("system(\"ls\") < 1", "no function `system`"),
        ("sqrt(x, n) < 1", "one argument"),
        ("solvent == \"DMC\"", "DCM, water"),
        ("solvent < \"DCM\"", "no order"),
        ("solvent + 1 < 2", "not numbers"),
        ("x == \"DCM\"", "level"),
        ("x && n < 1", "condition"),
    ] {
        assert_refused(bench().rule(rule), &[rule, cause]);
    }
}

#[test]
fn length_and_depth_are_limited() {
    let nested = |open: &str, close: &str, depth| {
        bench().rule(&format!("{}x{} < 1", open.repeat(depth), close.repeat(depth)))
    };
    for (open, close) in [("(", ")"), ("-", ""), ("abs(", ")"), ("1^", "")] {
        nested(open, close, limits::EXPRESSION_DEPTH).unwrap();
        assert_refused(nested(open, close, 1_500), &["deep"]);
    }
    let long = nested("x+", "", 4_900).unwrap();
    assert!(long.contains(&[0.0; 9]));
    assert_refused(nested("x+", "", 1_000_000), &["longer"]);
}

proptest::proptest! {
    #[test]
    fn any_text_is_read_or_refused(text in r#"(x|n|solvent|"DCM"|size|min|if|[-+*/^!(),<>=&|`'é1. ]){0,12}"#) {
        match bench().rule(&text) {
            Ok(space) => assert!(!space.contains(&[-1.0; 9]) && space.decode(&[0.0; 9]).real("x").is_ok()),
            Err(error) => assert!(!error.to_string().ends_with(": "), "{text}"),
        }
    }
}

#[test]
fn an_optimum_on_a_curved_edge_is_found() {
    // The nearest points to (0.9, 0.9) within a disc, under a hyperbola and on a circle.
    let off_disc = (0.9 * 2_f64.sqrt() - 0.8).powi(2);
    for (rule, least) in [
        ("x0^2 + x1^2 <= 0.64", off_disc),
        ("x0 * x1 <= 0.36", 0.18),
        ("x0^2 + x1^2 == 0.64", off_disc),
    ] {
        let mut lab = Lab::new(cube(2, json!({"rules": [rule]})));
        for x in lab.run(22, 1, bowl(&[0.9])).iter().map(numbers) {
            let is_product = rule.contains('*');
            assert!(if is_product { x[0] * x[1] <= 0.36 } else { x[0].hypot(x[1]) < 0.8 + 1e-11 });
        }
        assert!(lab.best("y") - least < 1e-5, "{rule}: {}", lab.best("y") - least);
    }
}

#[test]
fn a_level_brings_its_own_limit() {
    let solvent = json!({"name": "solvent", "type": "categorical", "values": ["DCM", "water"]});
    let rules = ["solvent != \"DCM\" || heat <= 39"];
    let mut lab = Lab::new(cube(
        0,
        json!({"parameters": [solvent, real("heat", 20.0, 100.0)], "rules": rules}),
    ));
    let bonus = |params: &serde_json::Value| if params["solvent"] == "DCM" { 100.0 } else { 0.0 };
    lab.run(12, 1, |params| json!({"y": -bonus(params) - number(&params["heat"])}));
    assert!((-139.0..-138.9999).contains(&lab.best("y")), "{}", lab.best("y"));
    assert!(number(&lab.read("recommend")["params"]["heat"]) <= 39.0);
}

#[test]
fn the_edge_of_a_rule_is_followed_within_a_branch() {
    let kind = json!({"name": "kind", "type": "categorical", "values": [0, 1]});
    let child = |name| with(real(name, 0.0, 1.0), json!({"when": {"kind": [1]}}));
    let more = json!({"parameters": [kind, child("a"), child("b")], "rules": ["a * b <= 0.36"]});
    let mut lab = Lab::new(cube(0, more));
    lab.run(25, 1, |params| {
        if params["kind"] == 0 { json!({"y": 1}) } else { bowl(&[1.0, 0.9, 0.9])(params) }
    });
    assert!((0.18..0.1801).contains(&lab.best("y")), "{}", lab.best("y"));
}

#[test]
fn rules_that_leave_almost_nothing_get_suggestions() {
    let mut speck =
        Lab::new(cube(3, json!({"rules": ["(x0 - 0.3)^2 + (x1 - 0.7)^2 + x2^2 <= 1e-10"]})));
    let seen = speck.run(8, 1, bowl(&[0.0]));
    assert!(seen.len() == 8 && seen.iter().all(|x| (number(&x["x1"]) - 0.7).abs() <= 1e-5));

    // One setting in 5²⁰ meets them all.
    let choice =
        |at| json!({"name": format!("c{at}"), "type": "categorical", "values": [1, 2, 3, 4, 5]});
    let rules = Vec::from_iter((0..20).map(|at| format!("c{at} == 4")));
    let mut one = Lab::new(cube(
        0,
        json!({"parameters": Vec::from_iter((0..20).map(choice)), "rules": rules}),
    ));
    assert_eq!(numbers(&one.run(1, 1, bowl(&[0.0]))[0]), [4.0; 20]);

    let whole = |name| json!({"name": name, "type": "integer", "low": 1, "high": 12});
    let mut few = Lab::new(cube(
        0,
        json!({"parameters": [whole("a"), whole("b")], "rules": ["a * b == 12"]}),
    ));
    let asked = few.call(json!({"op": "ask", "count": 9}));
    assert_eq!((asked["trials"].as_array().unwrap().len(), &asked["exhausted"]), (6, &json!(true)));
}

#[test]
fn rules_that_leave_nothing_are_refused_by_name() {
    let study = cube(2, json!({"rules": ["x0 < 0.9", "x0 * x1 > 1"]}));
    assert_refused(Lab::try_new(study.clone()), &["no setting", "`x0 * x1 > 1`"]);
    let mut lab = Lab::new(with(study, json!({"rules": ["x0 * x1 > 0.5"]})));
    assert_refused(
        lab.try_call(json!({"op": "ask", "context": {"x0": 0.2}})),
        &["no setting", "context"],
    );
}

#[test]
fn a_result_counts_if_it_breaks_a_rule_only_by_rounding() {
    let mut lab = Lab::new(cube(2, json!({"rules": ["x0 * x1 <= 0.25"]})));
    lab.add(json!({"x0": 0.501, "x1": 0.5}), json!({"y": 2}));
    lab.add(json!({"x0": 0.6, "x1": 0.5}), json!({"y": 1}));
    assert_eq!(lab.best("y"), 2.0);
}
