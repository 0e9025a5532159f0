use approx::assert_relative_eq;
use bayesopt::acquisition::{Acquisition, Beliefs, HypervolumeImprovement, Scalarized};
use bayesopt::ndarray::{Array1, Array2, array};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::search::Region;
use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
use bayesopt::{Constraint, Measurement, Objective, Optimizer, OptimizerBuilder, Random};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_gradient, assert_refused, cube, drive, resumed};

fn maximizing(objectives: usize, dimension: usize) -> OptimizerBuilder {
    let each = (0..objectives).map(|index| Objective::maximize(&format!("f{index}")));
    each.fold(Optimizer::builder(cube(dimension)), OptimizerBuilder::objective)
}

fn measured(values: impl IntoIterator<Item = f64>) -> Measurement {
    values.into_iter().enumerate().map(|(index, value)| (format!("f{index}"), value)).collect()
}

fn holding(points: &[Vec<f64>]) -> Optimizer {
    let mut optimizer = maximizing(points[0].len(), 1).build().unwrap();
    for point in points {
        optimizer.add([0.5], measured(point.clone())).unwrap();
    }
    optimizer
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn front_and_hypervolume_agree_with_counting(
        points in (1..=5usize).prop_flat_map(|count| vec(vec((-1..=4).prop_map(f64::from), count), 1..14))
    ) {
        let (optimizer, count) = (holding(&points), points[0].len());
        let covers = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| a >= b);
        let corner = |cell: usize| (0..count).map(|axis| (cell >> (2 * axis) & 3) as f64 + 1.0).collect::<Vec<_>>();
        let cells = (0..1 << (2 * count)).filter(|&cell| points.iter().any(|point| covers(point, &corner(cell))));
        prop_assert_eq!(optimizer.hypervolume_from(&vec![0.0; count]).unwrap(), cells.count() as f64);

        let mut front: Vec<usize> = optimizer.pareto().iter().map(|trial| trial.id() as usize).collect();
        front.sort_unstable();
        let is_beaten = |point: &Vec<f64>| points.iter().any(|other| covers(other, point) && other != point);
        prop_assert_eq!(front, (0..points.len()).filter(|&row| !is_beaten(&points[row])).collect::<Vec<_>>());
    }
}

fn random_beliefs(objectives: usize, random: &mut Random) -> Beliefs {
    let x = Array2::from_shape_simple_fn((7, 2), || random.random());
    let model = |_| {
        let data = Data::from_coordinates(
            &cube(2),
            x.clone(),
            Array1::from_shape_simple_fn(7, || random.random()),
        );
        GaussianProcess::default()
            .fix("length", 0.2)
            .fix("noise_share", 0.01)
            .fit(&data.unwrap())
            .unwrap()
    };
    Beliefs::new((0..objectives).map(model).collect(), Vec::new(), &Region::new(&cube(2))).unwrap()
}

#[test]
fn expected_improvement_of_hypervolume_agrees_with_sampling() {
    const DRAWS: usize = 6_000;
    let (mut random, x) = (Random::seed_from_u64(3), array![[0.3, 0.6]]);
    for objectives in 2..=4 {
        let beliefs = random_beliefs(objectives, &mut random);
        let (front, reference) = (beliefs.front(), beliefs.reference_point());
        let draws: Vec<_> = beliefs
            .objectives()
            .iter()
            .map(|model| model.sample(x.view(), DRAWS, &mut random).unwrap())
            .collect();
        let before = holding(&front);
        let gain = |draw: usize| {
            let mut after = before.clone();
            after.add([0.5], measured(draws.iter().map(|draws| draws[[draw, 0]]))).unwrap();
            after.hypervolume_from(&reference).unwrap()
        };
        let gains = (0..DRAWS).map(gain).collect::<Array1<f64>>()
            - before.hypervolume_from(&reference).unwrap();
        let score = HypervolumeImprovement.prepare(&beliefs, &mut random).unwrap();
        let (found, error) = (
            score.evaluate(x.view(), None).unwrap()[0].exp(),
            gains.std(1.0) / (DRAWS as f64).sqrt(),
        );
        assert!(error < 0.1 * found);
        assert_relative_eq!(found, gains.mean().unwrap(), epsilon = 4.0 * error);
    }
}

#[test]
fn gradients_agree_with_differences() {
    let (mut random, x) = (Random::seed_from_u64(4), array![[0.3, 0.6], [0.9, 0.1], [0.5, 0.45]]);
    for (acquisition, objectives) in
        [(&HypervolumeImprovement as &dyn Acquisition, 3), (&Scalarized, 5)]
    {
        let beliefs = random_beliefs(objectives, &mut random);
        assert_gradient(&*acquisition.prepare(&beliefs, &mut random).unwrap(), x.view());
    }
}

#[test]
fn any_number_of_objectives_gathers_on_the_front() {
    // Each objective wants its own point on a segment of the line x1 = 0.3.
    for objectives in [2, 3, 4, 6] {
        let measure = |x: &[f64]| {
            let miss = |index| x[0] - 0.2 - 0.6 * index as f64 / (objectives - 1) as f64;
            measured((0..objectives).map(|index| -miss(index).powi(2) - (x[1] - 0.3).powi(2)))
        };
        let mut optimizer = maximizing(objectives, 2).build().unwrap();
        let late = drive(&mut optimizer, 12, 2, measure).split_off(12);
        let on_front: Vec<f64> =
            late.iter().filter(|x| (x[1] - 0.3).abs() < 0.05).map(|x| x[0]).collect();
        assert!(on_front.len() >= 9, "{objectives}: {late:?}");
        assert!(
            on_front.iter().any(|&x| x < 0.45) && on_front.iter().any(|&x| x > 0.55),
            "{late:?}"
        );
    }
}

#[test]
fn a_reference_and_a_constraint_confine_a_noisy_front() {
    let builder = Optimizer::builder(cube(1))
        .objective(Objective::minimize("cost").reference(60.0))
        .objective(Objective::maximize("gain").reference(0.0))
        .constraint(Constraint::at_least("flow", 0.3));
    let (mut optimizer, mut random) = (builder.clone().build().unwrap(), Random::seed_from_u64(5));
    assert_eq!((optimizer.pareto().len(), optimizer.hypervolume().unwrap()), (0, 0.0));
    let measure = |x: &[f64]| {
        [("cost", 100.0 * x[0]), ("gain", x[0] + random.random_range(-0.01..0.01)), ("flow", x[0])]
    };
    let late = drive(&mut optimizer, 18, 1, measure).split_off(8);
    assert!(late.iter().all(|x| (0.29..0.61).contains(&x[0])), "{late:?}");
    assert!(optimizer.pareto().iter().all(|trial| trial.values()["flow"] >= 0.3));
    assert_eq!(optimizer.reference_point(), Some(vec![60.0, 0.0]));
    assert_relative_eq!(optimizer.hypervolume().unwrap(), 13.5, max_relative = 0.07);
    assert_eq!(resumed(&builder, &optimizer).ask().unwrap(), optimizer.ask().unwrap());
}

#[test]
fn an_inferred_reference_counts_the_ends_of_the_front() {
    let optimizer = holding(&[vec![1.0, 5.0], vec![3.0, 2.0], vec![0.0, 0.0]]);
    let reference = optimizer.reference_point().unwrap();
    assert!((-2.0..1.0).contains(&reference[0]) && (-3.0..2.0).contains(&reference[1]));
    assert!(holding(&[vec![1.0, 5.0]]).hypervolume().unwrap() > 0.0);
}

#[test]
fn what_cannot_work_is_refused() {
    assert_refused(maximizing(7, 1).acquisition(HypervolumeImprovement).build(), "2 to 6");
    assert_refused(maximizing(1, 1).acquisition(Scalarized).build(), "two objectives");
    assert_refused(
        maximizing(2, 1).acquisition(bayesopt::acquisition::Thompson).build(),
        "one objective",
    );
    assert_refused(
        maximizing(0, 1).objective(Objective::minimize("y").reference(1.0)).build(),
        "several",
    );
    assert_refused(
        maximizing(1, 1).objective(Objective::minimize("y").reference(f64::NAN)).build(),
        "finite",
    );
    assert_refused(holding(&[vec![1.0, 2.0]]).hypervolume_from(&[0.0]), "each of the 2");
    assert_refused(
        holding(&[vec![1.0, 2.0]]).should_stop(&bayesopt::Stop::after(9).or_gain_below(0.1)),
        "one objective",
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_pipe_reads_the_front_and_takes_the_current_setting() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let requests = r#"{"op":"new","study":{"parameters":[{"name":"x","type":"real","low":0,"high":9}],"objectives":[{"name":"a","goal":"minimize"},{"name":"b","goal":"maximize"}],"max_step":{"x":0.5}}}
        {"op":"tell","params":{"x":1},"values":{"a":1,"b":2}}
        {"op":"tell","params":{"x":2},"values":{"a":2,"b":1}}
        {"op":"pareto","reference":{"a":4,"b":0}}
        {"op":"pareto","reference":{"a":4}}
        {"op":"ask","current":{"x":8}}"#;
    let mut pipe = Command::new(env!("CARGO_BIN_EXE_bayesopt"))
        .arg("pipe")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    pipe.stdin.take().unwrap().write_all(requests.as_bytes()).unwrap();
    let output = String::from_utf8(pipe.wait_with_output().unwrap().stdout).unwrap();
    let answers: Vec<serde_json::Value> =
        output.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(answers[3]["front"].as_array().unwrap().len(), 1);
    assert_eq!(
        (&answers[3]["front"][0]["params"]["x"], &answers[3]["hypervolume"]),
        (&1.0.into(), &6.0.into())
    );
    assert!(answers[4]["error"].as_str().unwrap().contains("each objective"));
    assert!((answers[5]["trials"][0]["params"]["x"].as_f64().unwrap() - 8.0).abs() <= 0.5);
}
