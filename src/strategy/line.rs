use std::sync::Arc;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::numeric::linalg::block;
use crate::round::subspace::{self, Move, Neighbourhood, direction};
use crate::strategy::{Auto, Batch, Memory, Round, Setup, Start, Strategy};
use crate::surrogate::Surrogate;

/// Which way a [`Line`] runs.
/// [`Line`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Direction {
    /// Towards a random point of the space.
    Random,
    /// Along each axis in turn.
    Coordinate,
    /// Up the slope of the posterior mean on every other step, and at random between, to keep the
    /// slope known.
    #[default]
    Ascent,
}

/// LineBO: each point is the best of the acquisition on a line through the incumbent.
///
/// A line cannot change a category, so those get steps of their own, in proportion to their number.
///
/// ```
/// use bayesopt::strategy::{Direction, Line};
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::minimize(Space::from_bounds([0.0..=1.0, 0.0..=1.0])?).initial_size(2);
/// let mut optimizer = builder.strategy(Line::new(Direction::Coordinate)).build()?;
/// optimizer.add([0.5, 0.5], 0.0)?;
/// optimizer.add([0.9, 0.1], 1.0)?;
/// let trial = optimizer.ask()?;
/// assert!(trial.real("x0")? == 0.5 || trial.real("x1")? == 0.5);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Line {
    /// Which way the lines run.
    pub direction: Direction,
}

impl Line {
    /// Lines in this direction.
    pub fn new(direction: Direction) -> Self {
        Self { direction }
    }

    fn choose(&self, round: &Round, near: &Neighbourhood, batch: &mut Batch) -> Result<Move> {
        let (region, turn) = (round.region(), batch.next_id() as usize);
        let free: Vec<usize> = region
            .free_axes()
            .filter(|&axis| region.space().is_active(axis, &near.centre))
            .collect();
        let Some(&drawn) = free.choose(batch.random()) else { return Ok(Move::Axes(free)) };
        Ok(match self.direction {
            Direction::Coordinate => Move::Axes(vec![free[turn % free.len()]]),
            _ if region.space().axes()[drawn].is_categorical() => Move::Axes(vec![drawn]),
            Direction::Ascent if turn.is_multiple_of(2) => {
                let (_, slopes) = near
                    .outlook
                    .beliefs()
                    .objective()
                    .predict_with_gradients(block(&near.centre))?;
                Move::Line(direction(
                    region,
                    &vec![0.0; near.centre.len()],
                    &slopes.mean.row(0).to_vec(),
                ))
            }
            _ => Move::Line(direction(region, &near.centre, &region.sample(batch.random()))),
        })
    }
}

impl Strategy for Line {
    fn check(&self, setup: &Setup) -> Result<()> {
        super::require_one_incumbent(self, setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        Auto {}.start(setup)
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        Auto {}.surrogate(setup)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        subspace::fill(round, memory, batch, |near, batch| self.choose(round, near, batch))
    }
}
