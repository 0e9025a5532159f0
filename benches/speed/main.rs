//! The cost of a kernel matrix, a fit, a prediction and a whole round.

use std::hint::black_box;
use std::time::Duration;

use bayesopt::kernel::{Hyperparameter, Kernel, Stationary, Tuning};
use bayesopt::ndarray::{Array1, Array2};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::Standard;
use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
use bayesopt::{Optimizer, OptimizerBuilder, Random, Space};
use criterion::{BatchSize, Criterion, SamplingMode, Throughput};

/// Results, and inputs.
const SIZES: [(usize, usize); 3] = [(50, 6), (200, 10), (500, 20)];

fn function(x: &[f64]) -> f64 {
    x.iter().zip(1..).map(|(x, k)| (x - 0.3).powi(2) + 0.2 * (9.0 * x).sin() / f64::from(k)).sum()
}

fn points(count: usize, dimension: usize) -> Array2<f64> {
    let mut random = Random::seed_from_u64(count as u64);
    Array2::from_shape_simple_fn((count, dimension), || random.random())
}

fn cube(dimension: usize) -> Space {
    Space::from_bounds(vec![0.0..=1.0; dimension]).unwrap()
}

fn models(criterion: &mut Criterion) {
    for (count, dimension) in SIZES {
        let (space, x, kernel) =
            (cube(dimension), points(count, dimension), Stationary::matern52());
        let y: Array1<f64> = x.rows().into_iter().map(|row| function(&row.to_vec())).collect();
        let data = Data::new(&space, x.view(), y.view()).unwrap();
        let tuning = Tuning { space: &space, values: &vec![0.5; dimension] };
        criterion.bench_function(&format!("kernel matrix/{count}x{dimension}"), |bencher| {
            bencher.iter(|| kernel.covariance(tuning, black_box(x.view()), x.view()));
        });
        criterion.bench_function(&format!("fit/{count}x{dimension}"), |bencher| {
            bencher.iter(|| GaussianProcess::default().fit(black_box(&data)).unwrap());
        });
        let (model, at) = (GaussianProcess::default().fit(&data).unwrap(), points(128, dimension));
        criterion.bench_function(&format!("predict 128/{count}x{dimension}"), |bencher| {
            bencher.iter(|| model.predict(black_box(at.view())).unwrap());
        });
    }
}

/// A kernel as a user would write it: no inlining hints, and a hyperparameter of its own.
fn custom_kernel() -> Stationary {
    let share = Hyperparameter::positive("share", 0.5).bounds(0.01, 1.0);
    Stationary::new("blend", [share], |r2, [share]| {
        let s = (3.0 * r2).sqrt();
        share * (1.0 + s) * (-s).exp() + (1.0 - share) / (1.0 + r2)
    })
}

fn play(optimizer: &mut Optimizer, rounds: usize) {
    for _ in 0..rounds {
        let trial = optimizer.ask().unwrap();
        optimizer.tell(trial.id(), function(&trial.point().to_vec().unwrap())).unwrap();
    }
}

/// Each sample is enough rounds to include the periodic refits, so read the throughput.
fn rounds(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rounds");
    for (count, dimension) in SIZES {
        let auto = || Optimizer::minimize(cube(dimension));
        let standard = || auto().strategy(Standard::default());
        let players: [(&str, OptimizerBuilder); 3] = [
            ("auto", auto()),
            ("standard", standard()),
            ("standard, custom kernel", standard().kernel(custom_kernel())),
        ];
        let rounds = count / 3;
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(rounds as u64));
        for (name, builder) in players {
            group.bench_function(format!("{name}/{count}x{dimension}"), |bencher| {
                let loaded = || {
                    let mut optimizer = builder.clone().build().unwrap();
                    for row in points(count, dimension).rows() {
                        optimizer.add(row.to_vec(), function(&row.to_vec())).unwrap();
                    }
                    play(&mut optimizer, 1);
                    optimizer
                };
                bencher.iter_batched_ref(loaded, |at| play(at, rounds), BatchSize::PerIteration);
            });
        }
    }
}

criterion::criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500));
    targets = models, rounds
}
criterion::criterion_main!(benches);
