//! The knowledge gradient and noisy improvement at work in an optimizer.

use std::collections::BTreeSet;
use std::time::Duration;

use bayesopt::acquisition::{ExpectedImprovement, NoisyExpectedImprovement};
use bayesopt::ndarray::{Array1, Array2, ArrayView2};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::{BatchKnowledgeGradient, Standard};
use bayesopt::surrogate::{Data, Fitting, Model, Posterior, Prediction, Surrogate};
use bayesopt::{
    Ask, Constraint, Objective, Optimizer, OptimizerBuilder, Point, Pool, Random, Result, Space,
};

fn square() -> Space {
    Space::from_bounds([0.0..=1.0, 0.0..=1.0]).unwrap()
}

fn by_knowledge(space: Space) -> OptimizerBuilder {
    Optimizer::minimize(space).strategy(BatchKnowledgeGradient::default())
}

fn both_ways(space: Space) -> [OptimizerBuilder; 2] {
    let standard = Optimizer::minimize(space.clone()).strategy(Standard::default());
    [by_knowledge(space), standard.acquisition(NoisyExpectedImprovement)]
}

fn bowl(point: &Point) -> f64 {
    10.0 * ((point.real("x0").unwrap() - 0.3).powi(2) + (point.real("x1").unwrap() - 0.6).powi(2))
}

/// Runs batches of four under uniform noise of the given half-width.
fn run(builder: OptimizerBuilder, rounds: usize, noise: f64, f: fn(&Point) -> f64) -> Optimizer {
    let (mut optimizer, mut random) = (builder.build().unwrap(), Random::seed_from_u64(5));
    for _ in 0..rounds {
        for trial in optimizer.ask_batch(4).unwrap() {
            let error = noise * random.random_range(-1.0..1.0);
            optimizer.tell(trial.id(), f(trial.point()) + error).unwrap();
        }
    }
    optimizer
}

fn distinct(optimizer: &Optimizer) -> usize {
    optimizer.trials().iter().map(|trial| trial.point().to_string()).collect::<BTreeSet<_>>().len()
}

#[test]
fn the_recommendation_is_far_closer_than_the_noise_whether_that_is_learnt_or_given() {
    for builder in both_ways(square()) {
        for builder in [builder.clone(), builder.noise(0.5 / 3f64.sqrt())] {
            let regret =
                |seed| bowl(&run(builder.clone().seed(seed), 8, 0.5, bowl).recommend().unwrap());
            let mean = (0..4).map(regret).sum::<f64>() / 4.0;
            assert!(mean < 0.08, "{mean}");
        }
    }
}

#[test]
fn exact_results_with_the_optimum_in_a_corner_are_never_repeated() {
    for builder in both_ways(square()) {
        let optimizer = run(builder, 10, 0.0, |point| point.to_vec().unwrap().iter().sum());
        assert_eq!(distinct(&optimizer), 40);
        assert!(optimizer.recommend().unwrap().to_vec().unwrap().iter().sum::<f64>() < 1e-3);
    }
}

#[test]
fn equal_results_do_not_stop_the_search() {
    for builder in both_ways(square()) {
        assert_eq!(distinct(&run(builder, 5, 0.0, |_| 3.0)), 20);
    }
}

#[test]
fn batches_of_any_size_are_full() {
    let optimizer = run(by_knowledge(square()), 4, 0.5, bowl);
    for ask in [1, 16, 70].map(Ask::count).into_iter().chain([Ask::count(9).within(Duration::ZERO)])
    {
        let mut optimizer = optimizer.clone();
        let size = optimizer.ask_with(&ask).unwrap().len();
        assert!([1, 16, 70, 9].contains(&size) && distinct(&optimizer) == 16 + size);
    }
}

#[test]
fn single_asks_keep_away_from_pending_trials() {
    for builder in both_ways(square()) {
        let mut optimizer = run(builder, 3, 0.05, bowl);
        let points: Vec<_> =
            (0..6).map(|_| optimizer.ask().unwrap().point().to_vec().unwrap()).collect();
        for (index, a) in points.iter().enumerate() {
            assert!(
                points[..index].iter().all(|b| (a[0] - b[0]).hypot(a[1] - b[1]) > 1e-3),
                "{points:?}"
            );
        }
    }
}

#[test]
fn a_resumed_study_and_any_number_of_threads_give_the_same_batch() {
    let mut optimizer = run(by_knowledge(square()), 4, 0.5, bowl);
    optimizer.ask().unwrap();
    let state = serde_json::to_string(&optimizer.state()).unwrap();
    let unbroken = optimizer.ask_batch(4).unwrap();
    for threads in [1, 5] {
        let mut resumed =
            by_knowledge(square()).resume(serde_json::from_str(&state).unwrap()).unwrap();
        let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(workers.install(|| resumed.ask_batch(4)).unwrap(), unbroken);
    }
}

#[test]
fn mixed_spaces_are_searched_along_every_kind_of_axis() {
    let space = Space::builder().real("x0", 0.0..=1.0).stepped("x1", 0.0..=1.0, 0.2);
    let space = space.categorical("c", ["a", "b", "c"]).build().unwrap();
    let f = |point: &Point| bowl(point) + f64::from(point.text("c").unwrap() != "b");
    for builder in both_ways(space) {
        assert!(f(&run(builder, 10, 0.1, f).recommend().unwrap()) < 0.1);
    }
}

#[test]
fn a_small_lattice_is_exhausted_or_with_replicates_repeated() {
    let space = Space::builder().stepped("x0", 0.0..=1.0, 0.3).stepped("x1", 0.0..=1.0, 0.3);
    for builder in both_ways(space.build().unwrap()) {
        assert_eq!(run(builder.clone(), 6, 0.3, bowl).trials().len(), 16);
        let optimizer = run(builder.replicates(true), 8, 0.3, bowl);
        assert_eq!(optimizer.trials().len(), 32);
        assert!(bowl(&optimizer.recommend().unwrap()) < 1e-9);
    }
}

#[test]
fn a_pool_gives_distinct_rows_and_a_good_recommendation() {
    let mut random = Random::seed_from_u64(1);
    let pool = Pool::from_array(Array2::from_shape_simple_fn((5_000, 2), || random.random()));
    for builder in both_ways(Space::from_pool(pool.unwrap()).unwrap()) {
        let optimizer = run(builder, 6, 0.1, bowl);
        let rows: BTreeSet<_> =
            optimizer.trials().iter().map(|trial| trial.row().unwrap()).collect();
        assert_eq!(rows.len(), 24);
        assert!(bowl(&optimizer.recommend().unwrap()) < 0.1);
    }
}

#[test]
fn an_outcome_constraint_is_met_even_when_no_early_result_meets_it() {
    for builder in both_ways(square()) {
        let mut optimizer = builder.constraint(Constraint::at_least("sum", 1.7)).build().unwrap();
        for _ in 0..9 {
            for trial in optimizer.ask_batch(4).unwrap() {
                let sum: f64 = trial.point().to_vec().unwrap().iter().sum();
                optimizer.tell(trial.id(), [("value", bowl(trial.point())), ("sum", sum)]).unwrap();
            }
        }
        let best = optimizer.recommend().unwrap();
        assert!(best.to_vec().unwrap().iter().sum::<f64>() > 1.699 && bowl(&best) < 3.5, "{best}");
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    let refusal = |builder: OptimizerBuilder| builder.build().unwrap_err().to_string();
    let other = by_knowledge(square()).acquisition(ExpectedImprovement::default());
    assert!(refusal(other).contains("has its own acquisition"));
    assert!(
        refusal(by_knowledge(square()).objective(Objective::maximize("z")))
            .contains("one objective")
    );

    struct Marginal;

    impl Posterior for Marginal {
        fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
            Ok(Prediction { mean: x.column(0).to_owned(), variance: Array1::ones(x.nrows()) })
        }
    }

    impl Surrogate for Marginal {
        fn refit(&self, data: &Data, _: Fitting) -> Result<Model> {
            Ok(Model::new(data, Marginal))
        }
    }

    let marginal = by_knowledge(square()).surrogate(Marginal);
    assert!(refusal(marginal).contains("needs a joint covariance"));
}
