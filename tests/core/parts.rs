//! Parts from outside the crate: good ones work, and faulty ones are named.

use std::sync::Arc;

use bayesopt::acquisition::{Pointwise, ScoreKind};
use bayesopt::kernel::{Hyperparameter, Pairwise, Stationary};
use bayesopt::ndarray::{Array1, ArrayView2, array};
use bayesopt::surrogate::{
    Data, Fitting, GaussianProcess, Gradients, Model, Posterior, Prediction, Surrogate,
};
use bayesopt::testing::{check_acquisition, check_kernel, check_surrogate};
use bayesopt::{Dual, OptimizerBuilder, Result, Space, mean};

use crate::lab::*;

const POINTS: [[f64; 1]; 5] = [[0.0], [0.15], [0.4], [0.8], [1.0]];

fn line() -> Space {
    Space::from_bounds([0.0..=1.0]).unwrap()
}

fn data() -> Data {
    Data::new(&line(), array![[0.1], [0.5], [0.9]].view(), array![1.0, 3.0, 2.0].view()).unwrap()
}

/// The same number with a slope that is 5% off.
fn skewed(number: Dual) -> Dual {
    number.chain(number.value, 1.05)
}

pub fn cauchy() -> Stationary {
    let tail = Hyperparameter::positive("tail", 1.0).bounds(0.1, 20.0);
    Stationary::new("cauchy", [tail], |r2, [tail]| (1.0 + r2).powf(-tail))
}

/// A surrogate that gives a mean and a variance and nothing else, as a forest would.
pub struct Bare;
struct BarePosterior(Model);

impl Surrogate for Bare {
    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        Ok(Model::new(data, BarePosterior(GaussianProcess::default().refit(data, fitting)?)))
    }
}

impl Posterior for BarePosterior {
    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        self.0.predict(x)
    }
}

/// The mean x², with the gradient that it is told to claim.
#[derive(Clone)]
struct Parabola {
    slope: f64,
    variance: f64,
}

impl Surrogate for Parabola {
    fn refit(&self, data: &Data, _: Fitting) -> Result<Model> {
        Ok(Model::new(data, self.clone()))
    }
}

impl Posterior for Parabola {
    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let variance = Array1::from_elem(x.nrows(), self.variance);
        Ok(Prediction { mean: x.column(0).powi(2), variance })
    }

    fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        Ok((self.predict(x)?, Gradients { mean: &x * self.slope, variance: &x * 0.0 }))
    }
}

#[test]
fn the_kernel_check_catches_each_fault() {
    let own = || [Hyperparameter::positive("rate", 1.0)];
    let check = |kernel: Pairwise| check_kernel(&kernel, &line(), POINTS);
    let bump = |offset: Dual, rate: Dual| (-rate * offset * offset).exp();
    check(Pairwise::new("k", own(), move |a, b, [rate]| bump(a[0] - b[0], rate))).unwrap();
    for (kernel, fault) in [
        (
            Pairwise::new("k", own(), move |a, b, [rate]| bump(a[0] - b[0], skewed(rate))),
            "wrong gradient for `rate`",
        ),
        (
            Pairwise::new("k", own(), move |a, b, [rate]| bump(skewed(a[0]) - b[0], rate)),
            "wrong gradient along `x0`",
        ),
        (Pairwise::new("k", [], |a, b, []| (a[0] - b[0]).abs()), "not positive semi-definite"),
        (Pairwise::new("k", [], |a, b, []| (a[0] - b[0]).exp()), "not symmetric"),
        (Pairwise::new("k", [], |a, b, []| a[0] / b[0]), "NaN"),
    ] {
        assert_refused(check(kernel), fault);
    }
}

#[test]
fn the_acquisition_check_catches_each_fault() {
    let check = |kind, formula: fn(Dual, Dual) -> Dual| {
        let acquisition = Pointwise::new("a", kind, move |at| formula(at.mean, at.sd));
        check_acquisition(&acquisition, &data(), POINTS)
    };
    check(ScoreKind::Signed, |mean, sd| mean + sd).unwrap();
    assert_refused(check(ScoreKind::Signed, |mean, sd| mean + skewed(sd)), "wrong gradient");
    assert_refused(check(ScoreKind::NonNegative, |mean, _| mean), "negative");
    assert_refused(check(ScoreKind::Log, |mean, _| mean.ln()), "NaN");
}

#[test]
fn the_surrogate_check_catches_each_fault() {
    let check = |slope, variance| check_surrogate(&Parabola { slope, variance }, &data(), POINTS);
    check(2.0, 1.0).unwrap();
    check_surrogate(&Bare, &data(), POINTS).unwrap();
    assert_refused(check(2.1, 1.0), "wrong gradient of the mean");
    assert_refused(check(2.0, -1.0), "negative variance");
}

fn customised(strategy: &str, part: impl Fn(OptimizerBuilder) -> OptimizerBuilder) -> Result<Lab> {
    let lab = Lab::new(study(strategy, square()));
    Ok(Lab { optimizer: part(lab.study.builder()?).build()?, ..lab })
}

#[test]
fn a_part_that_returns_nan_is_named_and_nothing_is_lost() {
    type Part = fn(OptimizerBuilder) -> OptimizerBuilder;
    let parts: [(&str, Part); 5] = [
        ("sour", |b| b.kernel(Stationary::new("sour", [], |r2, []| (0.01 - r2).sqrt()))),
        ("sour", |b| b.acquisition(Pointwise::new("sour", ScoreKind::Log, |at| (-at.sd).ln()))),
        ("mean function", |b| b.mean(mean::Function(|_: &[f64]| f64::NAN))),
        ("Parabola", |b| b.surrogate(Parabola { slope: 2.0, variance: f64::NAN })),
        ("sour", |b| {
            b.kernel(Pairwise::new("sour", [], |a, b, []| (a[0] - b[0]).abs().ln() * 0.0))
        }),
    ];
    each(STRATEGIES, |strategy| {
        for (name, part) in parts {
            // A strategy that has no use for the part refuses it when built.
            let Ok(lab) = customised(strategy, part) else { continue };
            let mut optimizer = lab.fill(12, bowl).optimizer;
            let before = optimizer.state();
            assert_refused(optimizer.ask(), name);
            assert_eq!(optimizer.state(), before);
        }
    });
}

#[test]
fn an_indefinite_kernel_falls_back_and_says_so() {
    each(&all_but(&["safe"]), |strategy| {
        let kernel = || Pairwise::new("upside_down", [], |a, b, []| (a[0] - b[0]).abs() - 1.0);
        let mut lab = customised(strategy, |b| b.kernel(kernel())).unwrap().fill(12, bowl);
        assert_eq!(lab.optimizer.ask_batch(2).unwrap().len(), 2);
        let notes = lab.optimizer.report().notes.join("\n");
        assert!(notes.contains("`upside_down` is not positive definite"), "{notes}");
    });
}

#[test]
fn custom_parts_find_the_optimum() {
    let hopeful = Arc::new(Pointwise::new("hopeful", ScoreKind::Signed, |at| at.mean + at.sd));
    each(&["auto", "standard"], |strategy| {
        let lab = customised(strategy, |b| b.kernel(cauchy()).acquisition(hopeful.clone()));
        let lab = lab.unwrap().play(25, bowl);
        assert!(lab.best() < 1e-3);
        assert_ne!(lab.optimizer.model("y").unwrap().fit().hyperparameters["tail"], 1.0);
        assert!(customised(strategy, |b| b.surrogate(Bare)).unwrap().play(25, bowl).best() < 1e-3);
    });
}

#[test]
fn parts_that_cannot_work_are_refused_when_built() {
    use bayesopt::kernel::KernelExt;
    let build = |part: fn(OptimizerBuilder) -> OptimizerBuilder| customised("auto", part);
    assert_refused(build(|b| b.kernel(cauchy()).surrogate(Bare)), "its own kernel");
    assert_refused(build(|b| b.kernel(cauchy().on(["c"]))), "`c`");
    assert_refused(build(|b| b.kernel(Pairwise::periodic(-1.0))), "`period`");
    assert_refused(build(|b| b.surrogate(GaussianProcess::default().fix("tail", 1.0))), "`tail`");
    assert_refused(build(|b| b.noise(f64::NAN)), "noise");
}

#[test]
fn a_surrogate_with_no_covariance_works_or_is_refused_when_built() {
    let works_or_is_refused = |study: serde_json::Value| {
        let lab = Lab::new(study);
        match lab.study.builder().unwrap().surrogate(Bare).build() {
            Ok(optimizer) => {
                let mut lab = Lab { optimizer, ..lab }.fill(12, bowl);
                assert_eq!(lab.optimizer.ask_batch(2).unwrap().len(), 2);
            }
            refused => assert_refused(refused, "which `Bare` does not offer"),
        }
    };
    each(STRATEGIES, |strategy| works_or_is_refused(study(strategy, square())));
    each(ACQUISITIONS, |acquisition| {
        let choice = serde_json::json!({"acquisition": acquisition});
        works_or_is_refused(with(study("auto", square()), choice));
    });
}
