//! Searches through the incumbent in a few dimensions, on one model of its neighbourhood.

use serde::{Deserialize, Serialize};

use super::outlook::{fill_globally, incumbent_id};
use super::{Batch, Memory, Outlook, Round};
use crate::Result;
use crate::numeric::linalg::stack;
use crate::numeric::vector::largest;
use crate::search::{Breadth, Found, Region, score_all};

const KEY: &str = "trail";
const BREADTH: Breadth = Breadth { samples: 48, starts: 2, steps: 12 };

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
pub(crate) struct Stance {
    pub centre: Vec<f64>,
    /// From an earlier incumbent to this one, if it has moved.
    pub drift: Option<Vec<f64>>,
    pub outlook: Outlook,
}

impl Stance {
    /// The incumbent by posterior mean, and the model of its neighbourhood, unless no result is feasible.
    fn take(round: &Round, memory: &mut Memory) -> Result<Option<Self>> {
        let (setup, history) = (round.setup(), round.history());
        let Some(best) = round.merits().best() else { return Ok(None) };
        let mut trail: Trail = memory.get(KEY).unwrap_or_default();
        let held = trail
            .incumbents
            .last()
            .and_then(|&id| history.row_of(id))
            .filter(|_| trail.leader == history.ids[best]);
        let anchor = round.region().snap(&history.x.row(held.unwrap_or(best)).to_vec());
        let dimension = setup.space().dimension();
        let scope = round.neighbourhood(&anchor, (6 * dimension).clamp(16, 160));
        let beliefs = round.beliefs_in(&scope, &setup.light_surrogate(), memory)?;
        let centre = beliefs.incumbent().map_or(anchor, |found| found.x.clone());
        trail.leader = history.ids[best];
        trail.incumbents.extend(incumbent_id(round, &scope, &beliefs));
        trail.incumbents.dedup();
        trail.incumbents.drain(..trail.incumbents.len().saturating_sub(2 * dimension));
        memory.set(KEY, &trail);
        let earlier = trail.incumbents.first().and_then(|&id| history.row_of(id));
        let drift =
            earlier.map(|row| direction(round.region(), &history.x.row(row).to_vec(), &centre));
        let drift = drift.filter(|drift| drift.iter().any(|&along| along != 0.0));
        Ok(Some(Self { centre, drift, outlook: Outlook::new(beliefs, setup.acquisition()) }))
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
    mut choose: impl FnMut(&Stance, &mut Batch) -> Result<Move>,
) -> Result<()> {
    let Some(mut stance) = Stance::take(round, memory)? else {
        return fill_globally(round, memory, batch);
    };
    while batch.remaining() > 0 && !batch.is_out_of_time() {
        let mut found = match choose(&stance, batch)? {
            Move::Axes(axes) => batch.find(
                &mut stance.outlook,
                &slice(batch.region(), &stance.centre, &axes),
                BREADTH,
            )?,
            Move::Line(direction) => best_on_line(batch, &mut stance, &direction)?,
        };
        if found.is_none() {
            found = batch.find(&mut stance.outlook, &batch.region(), super::outlook::BREADTH)?;
        }
        let Some(found) = found else { break };
        batch.push(found.x)?;
    }
    batch.spread_if_out_of_time()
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
    stance: &mut Stance,
    direction: &[f64],
) -> Result<Option<Found>> {
    const STEPS: i32 = 24;
    let (region, score) = (batch.region(), batch.score(&mut stance.outlook)?);
    let longest =
        direction.iter().fold(f64::MIN_POSITIVE, |longest, along| along.abs().max(longest));
    let at = |place: f64| {
        let distance = (place / f64::from(STEPS)).powi(5) / longest;
        region.snap(
            &stance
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
