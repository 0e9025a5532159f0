//! The model of an outcome that is a formula.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::{Data, Gradients, Model, Posterior, Prediction, Scale};
use crate::numeric::vector::range;
use crate::space::Expression;
use crate::{Random, Result, Space};

/// A belief with no doubt.
#[derive(Clone)]
struct Computed {
    formula: Arc<Expression>,
    space: Space,
    scale: Scale,
    /// What stands in where the formula has no finite value: worse than any result.
    undefined: f64,
}

impl Model {
    /// The formula itself, on the scale of its values so far.
    pub(crate) fn computed(formula: &Expression, data: &Data) -> Self {
        let (formula, space) = (Arc::new(formula.clone()), data.space().clone());
        let undefined = range(data.y()).0 - 1.0;
        Self::new(data, Computed { formula, space, scale: *data.scale(), undefined })
    }
}

impl Posterior for Computed {
    fn name(&self) -> String {
        "formula".into()
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let mean = x.rows().into_iter().map(|x| {
            let value = self.scale.to_model(self.formula.value_at(&x.to_vec(), &self.space));
            if value.is_finite() { value.clamp(-1e100, 1e100) } else { self.undefined }
        });
        Ok(Prediction { mean: mean.collect(), variance: Array1::zeros(x.nrows()) })
    }

    fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        let (mut mean, variance) = (Array2::zeros(x.dim()), Array2::zeros(x.dim()));
        let stretch = self.scale.stretch(0.0) * if self.scale.is_increasing() { 1.0 } else { -1.0 };
        let is_ordered = |&&axis: &&usize| !self.space.axes()[axis].is_categorical();
        for (x, mut gradient) in x.rows().into_iter().map(|x| x.to_vec()).zip(mean.rows_mut()) {
            for &axis in self.formula.axes().iter().filter(is_ordered) {
                let slope = stretch * self.formula.slope_at(&x, axis, &self.space);
                gradient[axis] = if slope.is_finite() { slope } else { 0.0 };
            }
        }
        Ok((self.predict(x)?, Gradients { mean, variance }))
    }

    fn covariance(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(Array2::zeros((a.nrows(), b.nrows())))
    }

    fn covariance_gradient(
        &self,
        a: ArrayView2<f64>,
        _: ArrayView2<f64>,
        _: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        Ok(Array2::zeros(a.dim()))
    }

    fn condition(
        &self,
        _: ArrayView2<f64>,
        _: ArrayView1<f64>,
        _: f64,
    ) -> Result<Arc<dyn Posterior>> {
        Ok(Arc::new(self.clone()))
    }

    fn sample_path(&self, _: &mut Random) -> Result<Arc<dyn Posterior>> {
        Ok(Arc::new(self.clone()))
    }
}
