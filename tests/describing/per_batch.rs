use serde_json::json;

use crate::{Lab, bowl, cube, number, real, with};

#[test]
fn a_batch_shares_a_value_that_the_model_chooses() {
    let shared = with(real("x0", 0.0, 1.0), json!({"per_batch": true}));
    let mut lab = Lab::new(cube(0, json!({"parameters": [shared, real("x1", 0.0, 1.0)]})));
    let seen = lab.run(7, 4, bowl(&[0.3]));
    for plate in seen.chunks(4) {
        assert!(plate.iter().all(|well| well["x0"] == plate[0]["x0"]));
        assert!(plate[1..].iter().all(|well| well["x1"] != plate[0]["x1"]));
    }
    assert!(seen.len() == 28 && lab.best("y") < 1e-3, "{}", lab.best("y"));
}

#[test]
fn each_ask_chooses_anew_and_says_why_it_is_short() {
    let heat = json!({"name": "heat", "type": "ordinal", "values": [20, 60], "per_batch": true});
    let base = json!({"name": "base", "type": "categorical", "values": ["a", "b", "c"]});
    let mut lab = Lab::new(cube(0, json!({"parameters": [heat, base]})));
    let [first, second, third] = [(); 3].map(|()| lab.call(json!({"op": "ask", "count": 4})));
    let heat = |asked: &serde_json::Value| number(&asked["trials"][2]["params"]["heat"]);
    assert_eq!(heat(&first) + heat(&second), 80.0);
    assert!(first["exhausted"].is_null() && first["reason"].as_str().unwrap().contains("shares"));
    assert_eq!(third, json!({"trials": [], "exhausted": true}));
}
