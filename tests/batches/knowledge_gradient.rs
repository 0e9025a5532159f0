use bayesopt::acquisition::{
    Acquisition, Beliefs, ExpectedImprovement, KnowledgeGradient, NoisyExpectedImprovement,
};
use bayesopt::kernel::Stationary;
use bayesopt::ndarray::{Array1, Array2, Axis, array, s};
use bayesopt::rand::SeedableRng;
use bayesopt::search::Region;
use bayesopt::strategy::BatchKnowledgeGradient;
use bayesopt::surrogate::{Data, GaussianProcess, Model, Surrogate};
use bayesopt::{Optimizer, Random, Space, mean};

const NOISE: f64 = 0.3;

fn square() -> Space {
    Space::from_bounds([0.0..=1.0, 0.0..=1.0]).unwrap()
}

fn process() -> GaussianProcess {
    let process = GaussianProcess::new(Stationary::matern52()).mean(mean::Zero);
    process.fix("length", 0.3).fix("amplitude", 1.0)
}

fn results() -> (Array2<f64>, Array1<f64>) {
    let x = array![[0.1, 0.2], [0.8, 0.3], [0.4, 0.9], [0.5, 0.5], [0.9, 0.8], [0.2, 0.6]];
    (x, array![0.3, 1.0, -0.4, 0.8, 0.1, -0.9])
}

fn fixed_model(space: &Space, noise: f64) -> Model {
    let (x, y) = results();
    let data = Data::new(space, x.view(), y.view()).unwrap().with_noise(&[noise]).unwrap();
    process().fit(&data.unscaled()).unwrap()
}

fn value(model: &Model, batch: &[[f64; 2]]) -> f64 {
    KnowledgeGradient::value(model, batch.iter().copied()).unwrap()
}

/// The score of `x` given the pending points, with its gradient.
fn score(
    acquisition: &dyn Acquisition,
    model: &Model,
    pending: &[[f64; 2]],
    x: [f64; 2],
    seed: u64,
) -> (f64, Vec<f64>) {
    let beliefs = Beliefs::new(vec![model.clone()], vec![], &Region::new(model.data().space()));
    let beliefs = beliefs.unwrap().with_pending(Array2::from(pending.to_vec()).view()).unwrap();
    let score = acquisition.prepare(&beliefs, &mut Random::seed_from_u64(seed)).unwrap();
    let mut gradient = Array2::zeros((1, 2));
    let values = score.evaluate(Array2::from(vec![x]).view(), Some(gradient.view_mut())).unwrap();
    (values[0], gradient.row(0).to_vec())
}

fn mean_worth(of: &dyn Acquisition, model: &Model, pending: &[[f64; 2]], x: [f64; 2]) -> f64 {
    (0..64).map(|seed| score(of, model, pending, x, seed).0.exp()).sum::<f64>() / 64.0
}

fn grid() -> (Space, Array2<f64>) {
    let space = Space::builder().stepped("a", 0.0..=1.0, 0.1).stepped("b", 0.0..=1.0, 0.1);
    let level = |(row, axis): (usize, usize)| [row / 11, row % 11][axis] as f64 / 10.0;
    (space.build().unwrap(), Array2::from_shape_fn((121, 2), level))
}

#[test]
fn one_point_on_a_finite_set_matches_the_integral_of_the_envelope() {
    let (space, all) = grid();
    let model = fixed_model(&space, NOISE);
    let means = model.mean(all.view()).unwrap();
    let top = |values: &Array1<f64>| values.fold(f64::NEG_INFINITY, |top, &value| top.max(value));
    for x in [[0.6, 0.3], [0.8, 0.3], [0.0, 1.0]] {
        let at = Array2::from(vec![x]);
        let sd = (model.predict(at.view()).unwrap().variance[0] + NOISE * NOISE).sqrt();
        let slopes = &model.posterior().covariance(all.view(), at.view()).unwrap().column(0) / sd;
        let term = |z: f64| (top(&(&means + z * &slopes)) - top(&means)) * (-0.5 * z * z).exp();
        let integral: f64 = (-8_000..=8_000).map(|node| term(f64::from(node) * 1e-3)).sum();
        let exact = integral * 1e-3 / std::f64::consts::TAU.sqrt();
        let scored = score(&KnowledgeGradient, &model, &[], x, 0).0.exp();
        approx::assert_relative_eq!(scored, exact, max_relative = 1e-4);
        approx::assert_abs_diff_eq!(value(&model, &[x]), exact, epsilon = 1e-3);
    }
}

/// The references come from botorch_reference.py.
#[test]
fn values_agree_with_botorch() {
    let model = fixed_model(&square(), NOISE);
    let references: [(&[[f64; 2]], f64); 3] = [
        (&[[0.6, 0.3]], 0.1369),
        (&[[0.3, 0.1], [0.95, 0.5]], 0.1888),
        (&[[0.6, 0.2], [0.7, 0.5], [0.95, 0.1], [0.1, 0.9]], 0.3460),
    ];
    for (batch, reference) in references {
        approx::assert_relative_eq!(value(&model, batch), reference, max_relative = 0.02);
    }
}

#[test]
fn the_value_is_never_negative_and_never_falls_as_points_are_added() {
    let batch = [[0.2, 0.6], [0.2, 0.6], [0.6, 0.3], [0.0, 1.0], [3.0, -2.0], [0.9, 0.1]];
    for noise in [0.0, NOISE] {
        let model = fixed_model(&square(), noise);
        let values: Vec<f64> = (1..=6).map(|size| value(&model, &batch[..size])).collect();
        assert!(values[0] >= 0.0 && values[5] > 0.2, "{values:?}");
        assert!(values.windows(2).all(|pair| pair[1] >= 0.98 * pair[0] - 1e-4), "{values:?}");
    }
    assert!(KnowledgeGradient::value(&fixed_model(&square(), NOISE), [[0.0; 2]; 0]).is_err());
}

#[test]
fn the_value_is_in_the_users_units_whichever_way_is_better() {
    let value_under = |factor: f64| {
        let builder = if factor > 0.0 { Optimizer::maximize } else { Optimizer::minimize };
        let builder = builder(square()).surrogate(process()).noise(NOISE * factor.abs());
        let (mut optimizer, (x, y)) = (builder.build().unwrap(), results());
        for (x, y) in x.rows().into_iter().zip(y) {
            optimizer.add(x.to_vec(), factor * y + 7.0).unwrap();
        }
        value(&optimizer.model("value").unwrap(), &[[0.6, 0.3], [0.9, 0.1]])
    };
    approx::assert_relative_eq!(value_under(-1e3), 1e3 * value_under(1.0), max_relative = 1e-3);
}

#[test]
fn the_score_given_pending_points_is_what_the_point_adds_to_their_value() {
    let model = fixed_model(&grid().0, NOISE);
    let batch = [[0.6, 0.2], [0.7, 0.5], [0.9, 0.1]];
    let added = value(&model, &batch) - value(&model, &batch[..2]);
    let scored = mean_worth(&KnowledgeGradient, &model, &batch[..2], batch[2]);
    approx::assert_relative_eq!(scored, added, max_relative = 0.04);
}

#[test]
fn noisy_improvement_matches_brute_force_and_without_noise_the_formula() {
    let (model, pending, x) = (fixed_model(&square(), NOISE), [[0.6, 0.2], [0.7, 0.5]], [0.9, 0.1]);
    let mut points = results().0;
    points.append(Axis(0), Array2::from(vec![pending[0], pending[1], x]).view()).unwrap();
    let draws = model.sample(points.view(), 100_000, &mut Random::seed_from_u64(3)).unwrap();
    let improvement = draws.map_axis(Axis(1), |draw| {
        (draw[8] - draw.slice(s![..8]).fold(f64::NEG_INFINITY, |top, &f| top.max(f))).max(0.0)
    });
    let scored = mean_worth(&NoisyExpectedImprovement, &model, &pending, x);
    approx::assert_relative_eq!(scored, improvement.mean().unwrap(), max_relative = 0.03);

    let model = fixed_model(&square(), 0.0);
    for x in [[0.9, 0.1], [0.2, 0.601]] {
        let [noisy, plain] =
            [&NoisyExpectedImprovement as &dyn Acquisition, &ExpectedImprovement::default()]
                .map(|acquisition| score(acquisition, &model, &[], x, 0).0);
        approx::assert_relative_eq!(noisy, plain, max_relative = 1e-3);
    }
}

#[test]
fn gradients_match_differences_with_and_without_pending_points() {
    let model = fixed_model(&square(), NOISE);
    for acquisition in [&KnowledgeGradient as &dyn Acquisition, &NoisyExpectedImprovement] {
        for pending in [&[][..], &[[0.6, 0.2], [0.7, 0.5]]] {
            for [a, b] in [[0.85, 0.15], [0.3, 0.7], [0.62, 0.41]] {
                let at =
                    |da: f64, db: f64| score(acquisition, &model, pending, [a + da, b + db], 0);
                let step = 1e-6;
                let differences =
                    [at(step, 0.0).0 - at(-step, 0.0).0, at(0.0, step).0 - at(0.0, -step).0];
                let differences = differences.map(|rise| rise / (2.0 * step));
                approx::assert_relative_eq!(
                    at(0.0, 0.0).1[..],
                    differences,
                    epsilon = 1e-5,
                    max_relative = 1e-4
                );
            }
        }
    }
}

#[test]
fn batches_chosen_jointly_are_worth_more_than_those_picked_one_by_one() {
    let total = |choose: &dyn Fn(bayesopt::OptimizerBuilder) -> bayesopt::OptimizerBuilder| -> f64 {
        let worth = |seed| {
            let builder =
                Optimizer::maximize(square()).surrogate(process()).noise(NOISE).seed(seed);
            let (mut optimizer, (x, y)) = (choose(builder).build().unwrap(), results());
            for (x, y) in x.rows().into_iter().zip(y) {
                optimizer.add(x.to_vec(), y).unwrap();
            }
            let trials = optimizer.ask_batch(4).unwrap();
            let points = trials.iter().map(|trial| trial.point());
            KnowledgeGradient::value(&optimizer.model("value").unwrap(), points).unwrap()
        };
        (0..6).map(worth).sum()
    };
    let joint = total(&|builder| builder.strategy(BatchKnowledgeGradient::default()));
    let one_by_one = total(&|builder| {
        builder.strategy(bayesopt::strategy::Standard::default()).acquisition(KnowledgeGradient)
    });
    assert!(joint > one_by_one, "{joint} against {one_by_one}");
}
