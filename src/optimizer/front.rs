//! The trade-offs among several objectives.

use super::{Optimizer, Trial};
use crate::numeric::pareto;
use crate::{Error, Point, Result};

impl Optimizer {
    /// The feasible trials that no other beats on one objective without losing on another, by their
    /// measured values. The best on the first objective comes first.
    ///
    /// ```
    /// use bayesopt::{Objective, Optimizer, Space};
    ///
    /// let mut optimizer = Optimizer::builder(Space::from_bounds([0.0..=1.0])?)
    ///     .objective(Objective::minimize("cost"))
    ///     .objective(Objective::maximize("strength"))
    ///     .build()?;
    /// optimizer.add([0.1], [("cost", 1.0), ("strength", 2.0)])?;
    /// optimizer.add([0.5], [("cost", 2.0), ("strength", 1.0)])?;
    /// optimizer.add([0.9], [("cost", 3.0), ("strength", 5.0)])?;
    /// assert_eq!(optimizer.pareto().len(), 2);
    /// assert_eq!(optimizer.hypervolume_from(&[4.0, 0.0])?, 9.0);
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    pub fn pareto(&self) -> Vec<&Trial> {
        let feasible: Vec<&Trial> = self.feasible().collect();
        let front = pareto::front(&self.merits(feasible.iter().copied()));
        front.into_iter().map(|index| feasible[index]).collect()
    }

    /// The value of each objective from which [`hypervolume`](Self::hypervolume) is measured: its
    /// [`reference`](crate::Objective::reference), or else one just short of the front's worst value.
    /// An inferred one moves with the front, and there is none until a result is feasible.
    pub fn reference_point(&self) -> Option<Vec<f64>> {
        // The round has set the penalties aside.
        let all = self.round(&Point::default()).ok()?.merits().1;
        let front: Vec<_> =
            pareto::front(&all).into_iter().map(|index| all[index].clone()).collect();
        let objectives = self.setup.objectives();
        if front.is_empty() {
            return objectives.iter().map(|each| each.reference).collect();
        }
        let along = |axis: usize, points: &[Vec<f64>]| {
            points.iter().map(|merits| merits[axis]).collect::<Vec<_>>()
        };
        let inferred = |axis| pareto::reference_for(&along(axis, &front), along(axis, &all));
        let reference = |(axis, each): (usize, &crate::Objective)| {
            each.reference.unwrap_or_else(|| each.with_merit(inferred(axis)))
        };
        Some(objectives.iter().enumerate().map(reference).collect())
    }

    /// The volume between the front and the [`reference_point`](Self::reference_point), in the
    /// product of the objectives' units. It is 0 while nothing is feasible.
    ///
    /// # Errors
    /// As for [`hypervolume_from`](Self::hypervolume_from).
    pub fn hypervolume(&self) -> Result<f64> {
        self.reference_point().map_or(Ok(0.0), |reference| self.hypervolume_from(&reference))
    }

    /// The same from any point, given as a value for each objective. It is exact, so it is refused
    /// for a large front in many objectives.
    ///
    /// # Errors
    /// If `reference` is not a finite value for each objective, or the front is too large.
    pub fn hypervolume_from(&self, reference: &[f64]) -> Result<f64> {
        let objectives = self.setup.objectives();
        if reference.len() != objectives.len() || !reference.iter().all(|value| value.is_finite()) {
            return Err(Error::invalid(format!(
                "a reference point needs a finite value for each of the {} objectives",
                objectives.len()
            )));
        }
        let reference: Vec<f64> =
            objectives.iter().zip(reference).map(|(each, &value)| each.merit(value)).collect();
        pareto::hypervolume(self.merits(self.feasible()), &reference).ok_or_else(|| {
            Error::invalid("the front has too many points and objectives for an exact hypervolume")
        })
    }

    pub(super) fn merits<'a>(&self, trials: impl IntoIterator<Item = &'a Trial>) -> Vec<Vec<f64>> {
        let merits = |trial: &Trial| {
            let objectives = self.setup.objectives().iter();
            objectives.filter_map(|each| Some(each.merit(trial.value(&each.name)?))).collect()
        };
        trials.into_iter().map(merits).collect()
    }
}
