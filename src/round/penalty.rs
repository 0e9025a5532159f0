//! Values such as 1e9 that a simulator returns to mean "this did not work".

use ndarray::Axis;

use super::History;
use crate::defaults::tuned::PENALTY_OCTAVES;
use crate::numeric::vector::range;
use crate::{Constraint, Problem};

impl History {
    /// Turns penalties into failures, so that they cannot flatten the model of the ordinary values.
    pub(crate) fn fail_penalties(&mut self, problem: &Problem) {
        for (column, outcome) in problem.outcomes().into_iter().enumerate() {
            if problem.is_formula(outcome) {
                continue;
            }
            let values = self.values.column(column);
            let merits: Vec<f64> = match (problem.objective(outcome), problem.constraint(outcome)) {
                (Some(objective), _) => {
                    values.iter().map(|&value| objective.merit(value)).collect()
                }
                (None, Some(Constraint { max: Some(_), .. })) => {
                    values.iter().map(|value| -value).collect()
                }
                _ => values.to_vec(),
            };
            let is_allowed = |value| {
                problem.objective(outcome).is_none()
                    && problem.constraint(outcome).is_some_and(|it| it.holds(value))
            };
            for row in penalties(self, &merits).unwrap_or_default() {
                if !is_allowed(self.values[[row, column]]) {
                    self.failed[row] = true;
                    self.values[[row, column]] = f64::NAN;
                }
            }
        }
    }
}

fn penalties(history: &History, merits: &[f64]) -> Option<Vec<usize>> {
    let best = range(merits).1;
    let octave = |merit: f64| ((0.5 * best - 0.5 * merit).abs().to_bits() >> 52) as usize;
    let mut counts = [0; 2048];
    merits.iter().filter(|&&merit| merit < best).for_each(|&merit| counts[octave(merit)] += 1);
    let occupied: Vec<usize> = (0..counts.len()).filter(|&octave| counts[octave] > 0).collect();
    // From the lowest gap up, so that penalties of several sizes go together.
    occupied.windows(2).filter(|pair| pair[1] - pair[0] > PENALTY_OCTAVES).find_map(|pair| {
        let known = (0..merits.len()).filter(|&row| !merits[row].is_nan());
        let (ordinary, extreme): (Vec<_>, Vec<_>) =
            known.partition(|&row| octave(merits[row]) <= pair[0]);
        let constant = extreme.iter().all(|&row| merits[row] == merits[extreme[0]]);
        let plausible = ordinary.len() >= 3 && (constant || extreme.len() * 10 <= merits.len());
        (plausible && is_spread_out(history, &ordinary)).then_some(extreme)
    })
}

/// Results that have converged on an optimum also lie far from all the rest, but close together.
fn is_spread_out(history: &History, rows: &[usize]) -> bool {
    let width = |(low, high): (f64, f64)| high - low;
    let chosen = history.x.select(Axis(0), rows);
    let shares = chosen
        .columns()
        .into_iter()
        .zip(history.x.columns())
        .map(|(some, all)| (width(range(some)), width(range(all))));
    let wide = shares.filter(|(some, all)| *some >= 0.1 * all).count();
    wide * 5 >= history.x.ncols() * 4
}
