//! Searches through the incumbent in a few dimensions, on one model of its neighbourhood.

use serde::{Deserialize, Serialize};

use super::{Batch, Memory, Outlook, Round};
use crate::Result;
use crate::defaults::Purpose;
use crate::defaults::tuned::{BREADTH, SUBSPACE_BREADTH};
use crate::numeric::linalg::stack;
use crate::numeric::vector::largest;
use crate::search::{Found, Region, score_all};

const KEY: &str = "trail";

/// Where to look, from the incumbent.
pub(crate) enum Move {
    /// Along these axes, over their whole ranges.
    Axes(Vec<usize>),
    /// Both ways along this direction.
    Line(Vec<f64>),
}

/// The incumbent, and the way it came.
#[derive(Default, Serialize, Deserialize)]
struct Trail {
    /// The best measured result when last looked at. It draws the search only when it changes, so that
    /// a lucky value cannot hold it.
    leader: u64,
    /// The ids of the latest incumbents, oldest first.
    incumbents: Vec<u64>,
}

/// What a move is chosen from.
pub(crate) struct Neighbourhood {
    pub centre: Vec<f64>,
    /// From an earlier incumbent to this one, if it has moved.
    pub drift: Option<Vec<f64>>,
    pub outlook: Outlook,
}

impl Neighbourhood {
    /// The incumbent by posterior mean, and the model of its neighbourhood, unless no result is feasible.
    pub fn new(round: &Round, memory: &mut Memory) -> Result<Option<Self>> {
        let (setup, history) = (round.setup(), round.history());
        let Some(best) = round.ranking().best() else { return Ok(None) };
        let mut trail: Trail = memory.get(KEY).unwrap_or_default();
        let held = trail
            .incumbents
            .last()
            .and_then(|&id| history.row_of(id))
            .filter(|_| trail.leader == history.ids[best]);
        let anchor = round.region().snap(&history.x.row(held.unwrap_or(best)).to_vec());
        let dimension = setup.space().active_dimension() as usize;
        let scope = round.neighbourhood(&anchor, (6 * dimension).clamp(16, 160)).named("subspace");
        let beliefs = round.beliefs_in(&scope, &setup.surrogate_for(Purpose::Subspace), memory)?;
        let centre = beliefs.incumbent().map_or(anchor, |found| found.x.clone());
        trail.leader = history.ids[best];
        trail.incumbents.extend(round.incumbent_id(&scope, &beliefs));
        trail.incumbents.dedup();
        trail.incumbents.drain(..trail.incumbents.len().saturating_sub(2 * dimension));
        memory.set(KEY, &trail);
        let earlier = trail.incumbents.first().and_then(|&id| history.row_of(id));
        let drift =
            earlier.map(|row| direction(round.region(), &history.x.row(row).to_vec(), &centre));
        let drift = drift.filter(|drift| drift.iter().any(|&along| along != 0.0));
        Ok(Some(Self { centre, drift, outlook: Outlook::new(beliefs, setup.acquisition()) }))
    }

    /// The best point of a move.
    pub fn pick(&mut self, step: Move, batch: &mut Batch) -> Result<Option<Vec<f64>>> {
        let found = match step {
            Move::Axes(axes) => {
                let region = slice(batch.region(), &self.centre, &axes);
                batch.find(&mut self.outlook, &region, SUBSPACE_BREADTH)?
            }
            Move::Line(direction) => best_on_line(batch, self, &direction)?,
        };
        batch.or_anywhere(found, &mut self.outlook)
    }
}

/// From one point towards another, along the free axes that have an order.
pub(crate) fn direction(region: &Region, from: &[f64], to: &[f64]) -> Vec<f64> {
    let mut direction = vec![0.0; from.len()];
    for axis in region.free_axes().filter(|&axis| !region.space().axes()[axis].is_categorical()) {
        direction[axis] = to[axis] - from[axis];
    }
    direction
}

/// Fills the batch with the best point of each move that `choose` gives. A move with no open point
/// gives way to a step over the whole space.
pub(crate) fn fill(
    round: &Round,
    memory: &mut Memory,
    batch: &mut Batch,
    mut choose: impl FnMut(&Neighbourhood, &mut Batch) -> Result<Move>,
) -> Result<()> {
    let Some(mut near) = Neighbourhood::new(round, memory)? else {
        return batch.fill(&mut batch.global_outlook(memory)?);
    };
    batch.fill_with(|batch| {
        let step = choose(&near, batch)?;
        near.pick(step, batch)
    })
}

impl Batch<'_> {
    /// The point that was found in a subspace or, if it had none open, the best anywhere.
    pub(crate) fn or_anywhere(
        &mut self,
        found: Option<Found>,
        outlook: &mut Outlook,
    ) -> Result<Option<Vec<f64>>> {
        let found = match found {
            None => self.find(outlook, &self.region(), BREADTH)?,
            found => found,
        };
        Ok(found.map(|found| found.x))
    }
}

/// The part of `region` in which only `axes` leave `centre`.
pub(crate) fn slice(region: Region, centre: &[f64], axes: &[usize]) -> Region {
    (0..centre.len())
        .filter(|axis| !axes.contains(axis))
        .fold(region, |region, axis| region.holding(axis, centre[axis]))
}

/// A grid along the line, closer near the incumbent, then a finer one about its best point.
fn best_on_line(
    batch: &mut Batch,
    near: &mut Neighbourhood,
    direction: &[f64],
) -> Result<Option<Found>> {
    const STEPS: i32 = 24;
    let (region, score) = (batch.region(), batch.score(&mut near.outlook)?);
    let longest =
        direction.iter().fold(f64::MIN_POSITIVE, |longest, along| along.abs().max(longest));
    let at = |place: f64| {
        let distance = (place / f64::from(STEPS)).powi(5) / longest;
        region.snap(
            &near
                .centre
                .iter()
                .zip(direction)
                .map(|(x, along)| x + distance * along)
                .collect::<Vec<_>>(),
        )
    };
    let best_of = |places: Vec<f64>| -> Result<Option<(f64, Found)>> {
        let points: Vec<Vec<f64>> = places.iter().map(|&place| at(place)).collect();
        let values = score_all(&score, stack(&points, direction.len()).view())?;
        let open = largest(&values, values.len())
            .into_iter()
            .find(|&index| region.contains(&points[index]) && batch.is_open(&points[index]));
        Ok(open
            .map(|index| (places[index], Found { x: points[index].clone(), value: values[index] })))
    };
    let Some((place, _)) = best_of((-STEPS..=STEPS).map(f64::from).collect())? else {
        return Ok(None);
    };
    Ok(best_of((-8..=8).map(|step| place + f64::from(step) / 9.0).collect())?
        .map(|(_, found)| found))
}
