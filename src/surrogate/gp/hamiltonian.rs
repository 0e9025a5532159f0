//! Hyperparameters drawn from their posterior, by Hamiltonian Monte Carlo (Neal, 2011).
//!
//! The chain starts at the mode, so a few dozen steps tune it. The No-U-Turn samplers on offer take
//! hundreds, which is more than a whole ask.

use rand::RngExt;

use super::evidence::{Evaluation, Evidence};
use crate::numeric::random::gaussian;
use crate::numeric::vector::dot;
use crate::{Deadline, Random};

const LEAPS: usize = 6;
/// The moves that tune the length of a leap, and those from one draw to the next.
const TUNING: usize = 6;
const THINNING: usize = 2;
const FIRST_LEAP: f64 = 0.15;
/// The share of moves that should be accepted.
const ACCEPTANCE: f64 = 0.7;

impl Evidence<'_> {
    /// Up to `count` draws, from a chain that starts at `mode`.
    pub fn sample(
        &self,
        mode: &Evaluation,
        count: usize,
        deadline: Deadline,
        random: &mut Random,
    ) -> Vec<Evaluation> {
        let (mut current, mut leap, mut draws) = (mode.clone(), FIRST_LEAP, Vec::new());
        for turn in (0..TUNING + THINNING * count).take_while(|_| !deadline.has_passed()) {
            // A leap of varying length cannot fall in with a period of the motion.
            let moved = self.trajectory(&current, leap * random.random_range(0.7..1.3), random);
            let chance = moved.as_ref().map_or(0.0, |(_, ln_odds)| ln_odds.min(0.0).exp());
            if let Some((end, _)) = moved.filter(|_| random.random::<f64>() < chance) {
                current = end;
            }
            match turn.checked_sub(TUNING) {
                None => leap *= (chance - ACCEPTANCE).exp(),
                Some(since) if (since + 1) % THINNING == 0 => draws.push(current.clone()),
                Some(_) => {}
            }
        }
        draws
    }

    /// The end of some leapfrog steps from a random momentum, and the log odds of accepting it.
    fn trajectory(
        &self,
        start: &Evaluation,
        leap: f64,
        random: &mut Random,
    ) -> Option<(Evaluation, f64)> {
        let (mut position, bounds) = (self.position(start), self.bounds());
        let is_free = |&(low, high): &(f64, f64)| f64::from(low < high);
        let mut momentum: Vec<f64> =
            bounds.iter().map(|range| is_free(range) * gaussian(random)).collect();
        let before = start.evidence - 0.5 * dot(&momentum, &momentum);
        let mut at = start.clone();
        for step in 0..=LEAPS {
            let kick = if step == 0 || step == LEAPS { 0.5 * leap } else { leap };
            for ((momentum, slope), range) in
                momentum.iter_mut().zip(self.gradient(&at).ok()?).zip(&bounds)
            {
                *momentum += is_free(range) * kick * slope;
            }
            if step == LEAPS {
                break;
            }
            for ((x, momentum), &(low, high)) in position.iter_mut().zip(&mut momentum).zip(&bounds)
            {
                *x += leap * *momentum;
                // It bounces off the bounds.
                if *x < low || *x > high {
                    (*x, *momentum) =
                        ((2.0 * x.clamp(low, high) - *x).clamp(low, high), -*momentum);
                }
            }
            at = self.at(&position).ok()?;
        }
        let after = at.evidence - 0.5 * dot(&momentum, &momentum);
        Some((at, after - before)).filter(|(_, ln_odds)| !ln_odds.is_nan())
    }
}
