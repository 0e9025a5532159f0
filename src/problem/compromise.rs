//! One choice among several objectives.

use super::Problem;
use crate::numeric::pareto;
use crate::numeric::vector::{largest, range};

/// The share of the summed shortfalls that breaks ties between equal worst ones.
const AUGMENTATION: f64 = 0.05;

impl Problem {
    /// The index of the best of some points, given each one's objectives, larger where better.
    ///
    /// Among several objectives it is the point of the front whose worst shortfall is least, by the
    /// augmented Chebyshev norm. A shortfall is a share of the front's extent, times its `weight`.
    pub(crate) fn compromise(&self, merits: &[Vec<f64>]) -> Option<usize> {
        if self.objectives.len() == 1 {
            return largest(&merits.concat(), 1).pop();
        }
        let front = pareto::front(merits);
        let ends = |axis: usize| range(front.iter().map(|&index| &merits[index][axis]));
        let ends: Vec<_> = (0..self.objectives.len()).map(ends).collect();
        let worth = |&index: &usize| {
            let terms = self.objectives.iter().zip(&ends).zip(&merits[index]);
            let shortfalls = terms.map(|((objective, (worst, best)), merit)| {
                let share = if worst < best { (best - merit) / (best - worst) } else { 0.0 };
                objective.weight.unwrap_or(1.0) * share
            });
            -shortfalls.clone().fold(0.0, f64::max) - AUGMENTATION * shortfalls.sum::<f64>()
        };
        largest(&Vec::from_iter(front.iter().map(worth)), 1).pop().map(|at| front[at])
    }
}
