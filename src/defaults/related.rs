//! Earlier studies as models over today's space.

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::Setup;
use super::models::RICH_KERNEL_AXES;
use crate::kernel::{Additive, KernelExt, MainEffects};
use crate::numeric::linalg::stack;
use crate::numeric::normal::quantile;
use crate::surrogate::{Data, GaussianProcess, Model, Surrogate};
use crate::{Error, Point, Result, Space};

/// Each model takes at most this many results, so that scoring a point under all of them is quick.
const RESULTS: usize = 100;
const MOST_STUDIES: usize = 100;

impl Setup {
    /// A model of each study's [`ranks`].
    pub(crate) fn model_related(&self, studies: &[Vec<(Point, f64)>]) -> Result<Arc<[Model]>> {
        if !studies.is_empty() && (self.objectives.len() > 1 || studies.len() > MOST_STUDIES) {
            return Err(Error::invalid(format!(
                "`related` takes one objective, and at most {MOST_STUDIES} studies"
            )));
        }
        // Each is fitted only once, and the first points rest on it alone, so a richer kernel pays.
        let surrogate = match self.space.dimension() {
            ..=RICH_KERNEL_AXES => {
                GaussianProcess::new(Additive.plus(MainEffects::default()).warped())
            }
            _ => GaussianProcess::new(MainEffects::default()),
        };
        let model = |(index, results): (usize, &Vec<(Point, f64)>)| {
            let finite = results.iter().filter(|(_, value)| value.is_finite());
            let placed = finite.filter_map(|(point, value)| {
                Some((self.space.place_foreign(point)?, self.objectives[0].merit(*value)))
            });
            let (x, merits): (Vec<_>, Vec<f64>) = placed.unzip();
            if x.len() < 2 {
                return Err(Error::invalid(format!(
                    "related study {index} needs two results or more with a finite value and a parameter of this study"
                )));
            }
            surrogate.fit(&ranks(&self.space, stack(x, self.space.dimension()), &merits)?)
        };
        let models: Vec<_> = studies.par_iter().enumerate().map(model).collect();
        models.into_iter().collect()
    }
}

/// Results as normal scores of their ranks, so that their scale does not matter.
pub(crate) fn ranks(space: &Space, x: Array2<f64>, merits: &[f64]) -> Result<Data> {
    let mut sorted = merits.to_vec();
    sorted.sort_by(f64::total_cmp);
    let score = |merit: &f64| {
        let ranks =
            sorted.partition_point(|it| it < merit) + sorted.partition_point(|it| it <= merit);
        quantile(0.5 * ranks as f64 / sorted.len() as f64)
    };
    Ok(Data::from_coordinates(space, x, merits.iter().map(score).collect())?
        .representative(RESULTS))
}
