//! How earlier studies guide a search: they choose its first points, and then weight its scores by
//! ever less, as a prior over the optimum does in πBO (Hvarfner et al., 2022).

use ndarray::{Array1, ArrayView2, ArrayViewMut2, Axis, concatenate};

use super::{Batch, Round};
use crate::Result;
use crate::defaults::tuned::BREADTH;
use crate::defaults::tuned::related::*;
use crate::numeric::linalg::rows_of;
use crate::numeric::vector::{largest, range};
use crate::search::Score;
use crate::surrogate::Model;

/// A study's agreement is judged on this many of the latest results.
const COMPARED: usize = 64;

/// Σ weight × max(mean, floor), over the models of some earlier studies.
pub(super) struct Consensus(Vec<(Model, f64, f64)>);

impl Score for Consensus {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let mut total = Array1::zeros(x.nrows());
        gradients.iter_mut().for_each(|gradients| gradients.fill(0.0));
        for (model, weight, floor) in &self.0 {
            let mean = model.mean(x)?;
            if let Some(gradients) = &mut gradients {
                let counts =
                    mean.mapv(|mean| weight * f64::from(mean > *floor)).insert_axis(Axis(1));
                *gradients += &(model.predict_with_gradients(x)?.1.mean * counts);
            }
            total.scaled_add(*weight, &mean.mapv(|mean| mean.max(*floor)));
        }
        Ok(total)
    }
}

impl Round<'_> {
    /// The log of the weight that the earlier studies put on each point. Each counts by how well it
    /// ranks today's results, so one that misleads soon counts for nothing.
    pub(super) fn guidance(&self) -> Result<Option<Consensus>> {
        let (history, related) = (&self.history, &self.setup.related);
        if related.is_empty() {
            return Ok(None);
        }
        let strength = STRENGTH / (history.ids.len().max(1) as f64).sqrt() / related.len() as f64;
        let mut terms = Vec::new();
        for model in related.iter() {
            let trust = self.trust_in(model)?;
            terms.extend(
                (trust > 0.0).then(|| (model.clone(), strength * trust, f64::NEG_INFINITY)),
            );
        }
        Ok(Some(Consensus(terms)))
    }

    /// How well a study's model ranks today's results, from −1 to 1.
    pub(super) fn trust_in(&self, study: &Model) -> Result<f64> {
        let (x, values) = (self.history.x.view(), self.history.values.column(0));
        let measured = (0..values.len()).rev().filter(|&row| !values[row].is_nan());
        let rows: Vec<usize> = measured.take(COMPARED).collect();
        let merit = |&row: &usize| self.setup.objectives[0].merit(values[row]);
        let merits = Vec::from_iter(rows.iter().map(merit));
        Ok(agreement(&study.mean(rows_of(x, &rows).view())?, &merits))
    }
}

/// Kendall's τ, with each pair counted by the gap between its predictions, and drawn towards full
/// agreement while those gaps are few and small.
fn agreement(predicted: &Array1<f64>, merits: &[f64]) -> f64 {
    let prior = GOOD_FAITH * merits.len() as f64;
    let (mut agreed, mut all) = (prior, prior + f64::MIN_POSITIVE);
    for (a, b) in (0..merits.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let gap = predicted[a] - predicted[b];
        agreed += gap * (f64::from(merits[a] > merits[b]) - f64::from(merits[a] < merits[b]));
        all += gap.abs();
    }
    agreed / all
}

impl Batch<'_> {
    /// Adds the first points of a greedy portfolio: each does most for the earlier studies that the
    /// points before it serve worst. The last is the centre: without a contrast, studies that lead
    /// to a flat, bad region are never found out.
    pub(crate) fn fill_from_related(&mut self) -> Result<()> {
        let (round, related) = (self.round(), &self.round().setup.related);
        let best_of = |model: &Model| {
            model.data().x().row(largest(&model.data().y().to_vec(), 1)[0]).to_vec()
        };
        let anchors =
            Vec::from_iter(related.iter().map(|model| round.region.snap(&best_of(model))));
        self.fill_with(|batch| {
            let index = round.history.ids.len() + batch.each_awaited().count();
            if related.is_empty() || index >= first_points(related.len()) {
                return Ok(None);
            }
            let region = batch.region();
            let centre = region.place(&vec![0.5; region.bounds().len()]);
            if index + 1 == first_points(related.len())
                && region.space().ordered_axes().next().is_some()
                && region.space().pool().is_none()
                && region.contains(&centre)
                && batch.is_open(&centre)
            {
                return Ok(Some(centre));
            }
            let tried = concatenate![Axis(0), round.history.x, batch.awaited()];
            let term =
                |model: &Model| Ok((model.clone(), 1.0, range(&model.mean(tried.view())?).1));
            let mut terms = related.iter().map(term).collect::<Result<Vec<_>>>()?;
            // Once every study is served, what they agree on decides.
            terms.extend(related.iter().map(|model| (model.clone(), CONSENSUS, f64::NEG_INFINITY)));
            Ok(batch.search(&Consensus(terms), &region, &anchors, BREADTH)?.map(|found| found.x))
        })
    }
}
