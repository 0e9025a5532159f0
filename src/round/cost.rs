//! Gain for its cost: scores are divided by a power of the cost that a model expects.

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use super::Round;
use crate::Result;
use crate::defaults::tuned::costs::*;
use crate::mean::Linear;
use crate::numeric::linalg::rows_of;
use crate::search::Score;
use crate::surrogate::{Data, GaussianProcess, Model, Surrogate};

/// −power × ln cost, up to a constant.
#[derive(Clone)]
pub(crate) struct Cheapness {
    ln_cost: Model,
    /// The power, for each unit of the model's scale.
    slope: f64,
}

impl Score for Cheapness {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        if let Some(mut gradients) = gradients {
            gradients.assign(&(self.ln_cost.predict_with_gradients(x)?.1.mean * -self.slope));
        }
        Ok(self.ln_cost.mean(x)? * -self.slope)
    }
}

impl Round<'_> {
    /// The log of the weight that its cost puts on each point, if costs are weighed and some are known.
    pub(super) fn cheapness(&self) -> Result<Option<Cheapness>> {
        if !self.setup.weighs_costs {
            return Ok(None);
        }
        if let Some(known) = self.cheapness.get() {
            return Ok(known.clone());
        }
        let history = &self.history;
        // A crash is often quick, which must not make its neighbours look like bargains.
        let is_told = |&row: &usize| history.costs[row].is_normal() && !history.failed[row];
        let rows = Vec::from_iter((0..history.ids.len()).rev().filter(is_told).take(RESULTS));
        let mut found = None;
        if rows.len() >= FEWEST {
            let ln_costs = rows.iter().map(|&row| history.costs[row].ln()).collect();
            let x = rows_of(history.x.view(), &rows);
            let data = Data::from_coordinates(&self.setup.space, x, ln_costs)?;
            let ln_cost = GaussianProcess::default().mean(Linear).fit(&data)?;
            found = Some(Cheapness { slope: POWER / ln_cost.scale().stretch(0.0), ln_cost });
        }
        Ok(self.cheapness.get_or_init(|| found).clone())
    }
}
