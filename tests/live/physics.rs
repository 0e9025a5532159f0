use bayesopt::strategy::Standard;
use bayesopt::{Objective, Optimizer, mean};

use crate::{beam, cube, drive};

#[test]
fn a_calibrated_model_finds_how_far_off_the_knobs_are_in_any_units() {
    for (objective, unit) in [(Objective::maximize("y"), 1e-9), (Objective::minimize("y"), -1e9)] {
        let model = move |x: &[f64]| {
            assert!(x.iter().all(|x| (0.0..=1.0).contains(x)));
            unit * beam(x, 0.5)
        };
        let mut optimizer = Optimizer::builder(cube(2))
            .objective(objective)
            .strategy(Standard::default())
            .mean(mean::Calibrated(model))
            .build()
            .unwrap();
        drive(&mut optimizer, 16, 1, |x| unit * beam(&[x[0] - 0.04, x[1] + 0.02], 0.5));
        let model = optimizer.model("y").unwrap();
        let [a, b] = ["shift.x0", "shift.x1"].map(|name| model.fit().hyperparameters[name]);
        assert!((3.0..5.0).contains(&a) && (-3.0..-1.0).contains(&b), "{a}, {b}");
    }
}
