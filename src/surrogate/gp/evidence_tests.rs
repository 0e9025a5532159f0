//! The gradient of the evidence, against differences.

use ndarray::{Array2, Axis};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::evidence::{Evidence, NUGGET_FLOOR};
use crate::kernel::{Hyperparameter, Kernel, Metric, Stationary};
use crate::surrogate::Data;
use crate::{Space, mean};

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(96)
    })]

    #[test]
    fn the_gradient_is_the_slope(
        x in vec([0.0..1.0_f64, 0.0..1.0, 0.0..1.0], 2..20),
        shifts in vec(-1.0..1.0_f64, 9),
        metric in proptest::sample::select(vec![Metric::Shared, Metric::PerAxis, Metric::Full]),
        stated_noise in 0..3_usize,
        amplitude_is_fixed: bool,
    ) {
        let (space, x) = (Space::from_bounds(vec![0.0..=1.0; 3])?, Array2::from(x));
        let y = x.map_axis(Axis(1), |x| (4.0 * x[0]).sin() + x[1] * x[2]);
        // Noise is stated for no result, for some, or for all.
        let deviation = |row: usize| if row % 2 < stated_noise { 0.1 } else { f64::NAN };
        let deviations: Vec<f64> = (0..y.len()).map(deviation).collect();
        let data = Data::new(&space, x.view(), y.view())?.with_noise(&deviations)?;

        let kernel = Stationary::rational_quadratic().metric(metric);
        let amplitude = Hyperparameter::positive("amplitude", 2.0).prior(1.0, f64::INFINITY);
        let mut all = kernel.hyperparameters(&space)?;
        all.push(Hyperparameter::positive("noise_share", 0.01));
        all.push(if amplitude_is_fixed { amplitude.bounds(2.0, 2.0) } else { amplitude });
        let evidence = Evidence::new(&data, &kernel, &mean::Linear, &all)?;
        let evaluate = |moved: usize, step: f64| {
            let value = |(index, each): (usize, &Hyperparameter)| {
                let shift = shifts[index] + if index == moved { step } else { 0.0 };
                each.to_natural(each.to_fitted(each.start) + shift)
            };
            evidence.evaluate(all.iter().enumerate().map(value).collect(), NUGGET_FLOOR).unwrap()
        };

        let gradient = evidence.gradient(&evaluate(0, 0.0))?;
        for index in (0..all.len()).filter(|&index| !all[index].is_fixed()) {
            let slope = (evaluate(index, 1e-5).evidence - evaluate(index, -1e-5).evidence) / 2e-5;
            approx::assert_relative_eq!(gradient[index], slope, epsilon = 1e-5, max_relative = 1e-5);
        }
    }
}
