//! The knowledge gradient of a whole batch, and its climb.
//!
//! Each draw takes the best of one shared set of points: the contenders, the pending points and the
//! batch. The gradient is that of the draws' means, each at its winner.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};

use rand::seq::index::sample;

use super::Contenders;
use super::contenders::probably_feasible;
use super::fantasies::{Fantasies, covariance_gradient, draws, result_noise, winners};
use crate::acquisition::Beliefs;
use crate::numeric::linalg::{in_rows, product};
use crate::search::Course;
use crate::{Deadline, Random, Result};

const DRAWS: usize = 256;
/// The climb takes turns: so many draws' winners are refined, then the batch moves so many steps.
const TURNS: usize = 3;
const REFINED: usize = 32;
const STEPS: usize = 12;

/// The knowledge gradient of a batch, with the pending points, under fixed draws.
pub(super) struct Joint<'a> {
    beliefs: &'a Beliefs,
    contenders: Contenders,
    draws: Array2<f64>,
}

impl<'a> Joint<'a> {
    pub fn new(
        beliefs: &'a Beliefs,
        mut contenders: Contenders,
        (count, size): (usize, usize),
        random: &mut Random,
    ) -> Result<Self> {
        let pending = beliefs.pending();
        contenders.admit(beliefs, pending.rows().into_iter().map(|x| x.to_vec()))?;
        Ok(Self { beliefs, contenders, draws: draws(count, pending.nrows() + size, random) })
    }

    fn fantasies(&self, batch: ArrayView2<f64>) -> Result<Fantasies> {
        let (model, pending) = (self.beliefs.objective(), self.beliefs.pending());
        let points = in_rows(concatenate![Axis(0), pending, batch]);
        Fantasies::new(model, points, result_noise(model), self.draws.clone())
    }

    /// Adds to the contenders the optimum after each of the first `count` draws.
    pub fn refine(
        &mut self,
        batch: ArrayView2<f64>,
        count: usize,
        deadline: Deadline,
    ) -> Result<()> {
        let fantasies = self.fantasies(batch)?;
        let inside = probably_feasible(self.beliefs, batch)?;
        let choices = in_rows(concatenate![Axis(0), self.contenders.points, inside]);
        let winners = winners(&fantasies.means(choices.view())?);
        let starts = choices.select(Axis(0), &winners[..count.min(winners.len())]);
        let peaks = fantasies.peaks(starts.view(), self.beliefs.region(), deadline)?;
        self.contenders.admit(self.beliefs, peaks)
    }

    /// The value on the model's scale, and its gradient in a row for each point of the batch.
    pub fn evaluate(&self, batch: ArrayView2<f64>) -> Result<(f64, Array2<f64>)> {
        let fantasies = self.fantasies(batch)?;
        let Fantasies { model, points, root, draws } = &fantasies;
        // The choices end with all the fantasies' points, of which those outside the region never win.
        let choices = in_rows(concatenate![Axis(0), self.contenders.points, *points]);
        let (first_point, first_own) =
            (choices.nrows() - points.nrows(), choices.nrows() - batch.nrows());
        let (mut means, loadings) =
            (model.mean(choices.view())?, fantasies.loadings(choices.view())?);
        for row in first_point..choices.nrows() {
            if !self.beliefs.region().contains(&choices.row(row).to_vec()) {
                means[row] = f64::NEG_INFINITY;
            }
        }
        let after = fantasies.shifted(&means, &loadings);
        let leader = winners(&means.clone().insert_axis(Axis(0)))[0];

        let (share, mut value) = (1.0 / draws.nrows() as f64, 0.0);
        let (mut per_mean, mut per_loading) =
            (Array1::zeros(means.len()), Array2::zeros(loadings.dim()));
        per_mean[leader] = -1.0;
        for (draw, winner) in winners(&after).into_iter().enumerate() {
            // The leader's own shifts cancel in pairs. Taking them off keeps every term at least 0.
            value += share * (after[[draw, winner]] - after[[draw, leader]]);
            per_mean[winner] += share;
            per_loading.row_mut(winner).scaled_add(share, &draws.row(draw));
        }

        // The loadings depend on the batch through L as well: this is the slope in L Lᵀ.
        let mut per_root = -product(per_loading.t(), loadings.view());
        per_root.indexed_iter_mut().for_each(|((row, column), entry)| {
            *entry *= if column == row { 0.5 } else { f64::from(column < row) };
        });
        let per_own = root.backward(root.backward(per_root).reversed_axes());
        let per_cross = root.backward(per_loading);
        let own = first_own - first_point..;
        let mut weights = in_rows(per_cross.slice(s![.., own.clone()]).t().to_owned());
        let among_points = (&per_own + &per_own.t()) + per_cross.slice(s![first_point.., ..]);
        weights.slice_mut(s![.., first_point..]).scaled_add(1.0, &among_points.slice(s![own, ..]));
        let through_means = model.predict_with_gradients(batch)?.1.mean
            * per_mean.slice(s![first_own..]).insert_axis(Axis(1));
        Ok((value, through_means + covariance_gradient(model, batch, choices.view(), &weights)?))
    }
}

impl Contenders {
    /// Moves all the points of a batch at once to raise its knowledge gradient. Discrete axes stay.
    ///
    /// The first turn climbs from the `draft`, and from copies with every other point or all of them
    /// put on contenders at random. The later turns go on from the best.
    pub fn climb(
        self,
        beliefs: &Beliefs,
        draft: Array2<f64>,
        deadline: Deadline,
        random: &mut Random,
    ) -> Result<Array2<f64>> {
        let course = Course::new(beliefs.region(), draft.nrows(), 1e-3);
        let Some(course) = course.filter(|_| !draft.is_empty()) else { return Ok(draft) };
        let mut scattered = |stride: usize| {
            let mut batch = draft.clone();
            let chosen =
                sample(random, self.points.nrows(), self.points.nrows().min(draft.nrows()));
            for (row, contender) in chosen.into_iter().enumerate().step_by(stride) {
                batch.row_mut(row).assign(&self.points.row(contender));
            }
            batch
        };
        let mut batches = vec![draft.clone(), scattered(2), scattered(1)];
        let mut joint = Joint::new(beliefs, self, (DRAWS, draft.nrows()), random)?;
        for _ in (0..TURNS).take_while(|_| !deadline.has_passed()) {
            batches.iter().try_for_each(|batch| joint.refine(batch.view(), REFINED, deadline))?;
            let mut slides: Vec<_> =
                batches.iter().map(|batch| course.slide(batch.view())).collect();
            for slide in &mut slides {
                for _ in (0..STEPS).take_while(|_| !deadline.has_passed()) {
                    let Some(trial) = slide.trial() else { break };
                    let (value, gradient) = joint.evaluate(trial)?;
                    slide.report(value.ln(), (gradient / value).view());
                }
            }
            let best = slides
                .into_iter()
                .reduce(|best, next| if next.value > best.value { next } else { best });
            batches = best.into_iter().map(|slide| slide.best).collect();
        }
        Ok(batches.swap_remove(0))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::Space;
    use crate::kernel::{KernelExt, Linear, Stationary};
    use crate::numeric::random::stream;
    use crate::search::Region;
    use crate::surrogate::{Data, GaussianProcess, Surrogate};

    #[test]
    fn the_gradient_matches_differences() -> Result<()> {
        let space = Space::from_bounds([0.0..=1.0, 0.0..=1.0])?;
        let x = array![[0.1, 0.2], [0.8, 0.3], [0.4, 0.9], [0.5, 0.5], [0.9, 0.8]];
        let data = Data::new(&space, x.view(), array![0.3, 1.0, -0.4, 0.8, 0.1].view())?;
        let process = GaussianProcess::new(Stationary::matern52().plus(Linear));
        let model = process.fit(&data.with_noise(&[0.2])?)?;
        let beliefs = Beliefs::new(vec![model], Vec::new(), &Region::new(&space))?
            .with_pending(array![[0.7, 0.1]].view())?;
        let random = &mut stream(1, 0);
        let contenders = Contenders { points: x.clone() };
        let joint = Joint::new(&beliefs, contenders, (64, 3), random)?;
        let batch = array![[0.65, 0.4], [0.95, 0.05], [0.2, 0.6]];
        for ((row, axis), slope) in joint.evaluate(batch.view())?.1.indexed_iter() {
            let moved = |step: f64| {
                let mut moved = batch.clone();
                moved[[row, axis]] += step;
                joint.evaluate(moved.view()).map(|(value, _)| value)
            };
            let difference = (moved(1e-6)? - moved(-1e-6)?) / 2e-6;
            approx::assert_relative_eq!(*slope, difference, epsilon = 1e-7, max_relative = 1e-4);
            assert!(slope.abs() > 1e-5);
        }
        Ok(())
    }
}
