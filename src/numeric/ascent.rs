//! Projected L-BFGS within bounds.
//!
//! The caller evaluates, so that many climbs can advance together and share one matrix product.

use std::collections::VecDeque;

use super::vector::dot;

const REMEMBERED_STEPS: usize = 16;
const BACKTRACKS: usize = 6;

/// How far a climb moves, and when it stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The largest change of a coordinate in the first step.
    pub first_step: f64,
    /// The largest change of a coordinate in any step.
    pub longest_step: f64,
    /// Two steps in a row that gain less than this end the climb.
    pub tolerance: f64,
}

/// One climb towards a local maximum.
pub(crate) struct Ascent<'a> {
    bounds: &'a [(f64, f64)],
    pace: Pace,
    /// The best point so far.
    pub point: Vec<f64>,
    /// Its value: −∞ until one is reported.
    pub value: f64,
    gradient: Vec<f64>,
    trial: Vec<f64>,
    /// Each step, with the fall in the gradient along it and the product of the two.
    curvature: VecDeque<(Vec<f64>, Vec<f64>, f64)>,
    backtracks: usize,
    stalls: usize,
    finished: bool,
}

impl<'a> Ascent<'a> {
    pub fn new(start: &[f64], bounds: &'a [(f64, f64)], pace: Pace) -> Self {
        let point: Vec<f64> =
            start.iter().zip(bounds).map(|(x, &(low, high))| x.max(low).min(high)).collect();
        Self {
            bounds,
            pace,
            trial: point.clone(),
            point,
            value: f64::NEG_INFINITY,
            gradient: Vec::new(),
            curvature: VecDeque::new(),
            backtracks: 0,
            stalls: 0,
            finished: false,
        }
    }

    /// The point to evaluate next, unless the climb is over.
    pub fn trial(&self) -> Option<&[f64]> {
        (!self.finished).then_some(&self.trial)
    }

    /// Takes the value and gradient at the trial point. Anything not finite counts as a fall.
    pub fn report(&mut self, value: f64, gradient: &[f64]) {
        let usable = value.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        if self.gradient.is_empty() {
            self.finished = !usable;
            self.value = value.max(f64::NEG_INFINITY);
            self.gradient = gradient.to_vec();
            return self.aim(self.pace.first_step);
        }
        let step: Vec<f64> =
            self.trial.iter().zip(&self.point).map(|(to, from)| to - from).collect();
        let promised = dot(&step, &self.gradient);
        let gain = if usable { value - self.value } else { f64::NEG_INFINITY };
        if gain > 1e-4 * promised.max(0.0) {
            self.advance(step, value, gradient);
        } else {
            self.backtrack(&step, promised, gain);
        }
    }

    fn advance(&mut self, step: Vec<f64>, value: f64, gradient: &[f64]) {
        let fall: Vec<f64> = (0..step.len())
            .map(|i| if step[i] == 0.0 { 0.0 } else { self.gradient[i] - gradient[i] })
            .collect();
        let (bend, length) = (dot(&step, &fall), longest(&step));
        if bend > 1e-10 * (dot(&step, &step) * dot(&fall, &fall)).sqrt() {
            self.curvature.truncate(REMEMBERED_STEPS - 1);
            self.curvature.push_front((step, fall, bend));
        } else {
            // The slope is steepening, so what was learnt of the curvature would only hold us back.
            self.curvature.clear();
        }
        self.stalls = if value - self.value < self.pace.tolerance { self.stalls + 1 } else { 0 };
        self.finished = self.stalls == 2;
        self.backtracks = 0;
        self.value = value;
        self.point.copy_from_slice(&self.trial);
        self.gradient.copy_from_slice(gradient);
        self.aim(3.0 * length);
    }

    fn backtrack(&mut self, step: &[f64], promised: f64, gain: f64) {
        if promised <= 0.0 && !self.curvature.is_empty() {
            // The bounds bent the step downhill; the gradient itself cannot be bent so.
            self.curvature.clear();
            return self.aim(longest(step));
        }
        self.backtracks += 1;
        self.finished = self.backtracks > BACKTRACKS || promised < 0.1 * self.pace.tolerance;
        let top_of_parabola = 0.5 * promised / (promised - gain);
        let fraction = if top_of_parabola > 0.1 { top_of_parabola.min(0.5) } else { 0.1 };
        self.move_trial(step, fraction);
    }

    /// Sets the next trial; `blind_length` is how far to go while nothing is known of the curvature.
    fn aim(&mut self, blind_length: f64) {
        let free: Vec<f64> = (self.point.iter().zip(&self.gradient).zip(self.bounds))
            .map(|((&x, &slope), &(low, high))| {
                f64::from(if slope > 0.0 { x < high } else { x > low })
            })
            .collect();
        let mut direction: Vec<f64> =
            self.gradient.iter().zip(&free).map(|(slope, free)| slope * free).collect();
        self.apply_inverse_curvature(&mut direction);
        direction.iter_mut().zip(&free).for_each(|(along, free)| *along *= free);
        let length = longest(&direction);
        let wanted = if self.curvature.is_empty() { blind_length } else { length };
        let fraction = wanted.min(self.pace.longest_step) / length;
        self.finished |= !fraction.is_finite();
        self.move_trial(&direction, fraction);
    }

    /// The two-loop recursion.
    fn apply_inverse_curvature(&self, direction: &mut [f64]) {
        let Some((_, latest_fall, latest_bend)) = self.curvature.front() else { return };
        let mut shares = [0.0; REMEMBERED_STEPS];
        for ((step, fall, bend), share) in self.curvature.iter().zip(&mut shares) {
            *share = dot(step, direction) / bend;
            direction.iter_mut().zip(fall).for_each(|(along, fall)| *along -= *share * fall);
        }
        let scale = latest_bend / dot(latest_fall, latest_fall);
        direction.iter_mut().for_each(|along| *along *= scale);
        for ((step, fall, bend), share) in self.curvature.iter().zip(shares).rev() {
            let correction = share - dot(fall, direction) / bend;
            direction.iter_mut().zip(step).for_each(|(along, step)| *along += correction * step);
        }
    }

    fn move_trial(&mut self, direction: &[f64], fraction: f64) {
        for (i, &(low, high)) in self.bounds.iter().enumerate() {
            self.trial[i] = (self.point[i] + fraction * direction[i]).max(low).min(high);
        }
    }
}

fn longest(step: &[f64]) -> f64 {
    step.iter().fold(0.0, |longest, along| along.abs().max(longest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn climb_rosenbrock(bounds: &[(f64, f64)]) -> Vec<f64> {
        let pace = Pace { first_step: 0.1, longest_step: 1.0, tolerance: 1e-14 };
        let mut ascent = Ascent::new(&[-1.2, 1.0], bounds, pace);
        for _ in 0..150 {
            let Some(&[x, y]) = ascent.trial() else { break };
            let valley = y - x * x;
            let gradient = [400.0 * x * valley + 2.0 * (1.0 - x), -200.0 * valley];
            ascent.report(-100.0 * valley * valley - (1.0 - x).powi(2), &gradient);
        }
        ascent.point
    }

    #[test]
    fn reaches_the_top_inside_the_bounds_or_on_them() {
        approx::assert_abs_diff_eq!(
            climb_rosenbrock(&[(-2.0, 2.0); 2])[..],
            [1.0, 1.0],
            epsilon = 1e-5
        );
        approx::assert_abs_diff_eq!(
            climb_rosenbrock(&[(-2.0, 0.5), (-2.0, 2.0)])[..],
            [0.5, 0.25],
            epsilon = 1e-5
        );
    }
}
