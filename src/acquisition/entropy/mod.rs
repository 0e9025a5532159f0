//! Entropy searches: what a result is expected to reveal about the optimum, in nats.

mod max_value;
mod predictive;
mod propagation;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

pub use max_value::MaxValueEntropy;
pub use predictive::PredictiveEntropy;

use super::pointwise::formula_score;
use super::{Beliefs, require_one_objective};
use crate::numeric::linalg::block;
use crate::search::{Breadth, Found, Search};
use crate::{Error, Random, Result};

const DEFAULT_SAMPLES: usize = 12;
const MOST_SAMPLES: usize = 10_000;

fn check(name: String, samples: usize, objectives: usize) -> Result<()> {
    if !(1..=MOST_SAMPLES).contains(&samples) {
        return Err(Error::component(
            name,
            format!("takes 1 to {MOST_SAMPLES} `samples`, not {samples}"),
        ));
    }
    require_one_objective(name, objectives)
}

/// The best probably feasible point of each of `count` functions drawn from the objective's model.
fn sample_optima(beliefs: &Beliefs, count: usize, random: &mut Random) -> Result<Vec<Found>> {
    let anchors = beliefs.anchors();
    let is_open =
        |x: &[f64]| beliefs.probably_feasible(block(x)).is_ok_and(|rows| !rows.is_empty());
    let breadth = Breadth { samples: 96, starts: 2, steps: 15 };
    let search =
        Search { anchors: &anchors, is_open: &is_open, breadth, ..Search::new(beliefs.region()) };
    let optimum = |seed: u64| {
        let mut random = Random::seed_from_u64(seed);
        let path = beliefs.objective().sample_path(&mut random)?;
        let mut found = search.maximize(&*formula_score(&path, |drawn, _| drawn), &mut random)?;
        // So brief a search can fall short of the results themselves.
        for x in &anchors {
            let value = path.mean(block(x))?[0];
            if found.as_ref().is_none_or(|found| value > found.value) {
                found = Some(Found { x: x.clone(), value });
            }
        }
        found.ok_or(Error::NoResults)
    };
    let seeds: Vec<u64> = (0..count).map(|_| random.random()).collect();
    seeds.into_par_iter().map(optimum).collect()
}
