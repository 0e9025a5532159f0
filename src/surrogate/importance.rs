use ndarray::{Array2, ArrayView2};

use super::Model;
use crate::Result;
use crate::numeric::random::sobol;

const SAMPLES: usize = 256;

impl Model {
    /// Each parameter's share of the variation of the posterior mean over the space. They sum to 1.
    ///
    /// These are total Sobol' indices on the model's scale, so an interaction counts for each parameter
    /// in it. A flat model gives equal shares.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn importances(&self) -> Result<Vec<f64>> {
        let axes = self.data().space().axes();
        let draw = |scramble| {
            Array2::from_shape_fn((SAMPLES, axes.len()), |(row, axis)| {
                let (share, along) = (sobol(row, axis, scramble), &axes[axis]);
                along
                    .level_count()
                    .map_or(share, |count| along.level((share * count as f64) as u64))
            })
        };
        self.importances_between(draw(0).view(), draw(1).view())
    }

    /// The same, from how the mean at each row of `base` changes as one axis takes its value in `other`.
    pub(crate) fn importances_between(
        &self,
        base: ArrayView2<f64>,
        other: ArrayView2<f64>,
    ) -> Result<Vec<f64>> {
        let before = self.mean(base)?;
        let effect = |axis: usize| {
            let mut moved = base.to_owned();
            moved.column_mut(axis).assign(&other.column(axis));
            Ok((self.mean(moved.view())? - &before).powi(2).sum() + f64::MIN_POSITIVE)
        };
        let effects = (0..base.ncols()).map(effect).collect::<Result<Vec<f64>>>()?;
        let total: f64 = effects.iter().sum();
        Ok(effects.into_iter().map(|effect| effect / total).collect())
    }
}
