//! The steps with which `auto` leaves its trust region.

use crate::Result;
use crate::defaults::tuned::{LONG_RUN, LONG_STUDY, plate};
use crate::round::subspace::Neighbourhood;
use crate::strategy::{Batch, Dsa, Memory, Outlook, Round};

/// A step that may leave the trust region.
#[derive(Clone, Copy)]
pub(super) enum Far {
    /// Over the whole space, on the model with the most evidence.
    Global,
    /// The same on a rougher model with wider deviations, since that one is too sure of far places.
    Bold,
    /// Along a few axes of the incumbent, over their whole ranges, as in dimension scheduling.
    Axes,
}

/// The kinds of step in the order of their turns, about the trust region's `centre`.
///
/// Ranges are usually drawn around the good settings, and then global steps do best alone. A centre on
/// a bound, or a category, says that they are not: other corners then deserve a look.
pub(super) fn cycle(round: &Round, centre: &[f64]) -> &'static [Far] {
    let (region, space) = (round.region(), round.region().space());
    let is_extreme = |axis: usize| {
        let (low, high) = region.bounds()[axis];
        let is_outer = centre[axis] <= low || centre[axis] >= high;
        space.is_active(axis, centre) && (is_outer || space.axes()[axis].is_categorical())
    };
    if is_long(round) {
        &[Far::Axes, Far::Axes, Far::Global, Far::Axes, Far::Axes, Far::Axes, Far::Bold, Far::Axes]
    } else if region.free_axes().any(is_extreme) {
        &[Far::Global, Far::Bold, Far::Axes]
    } else {
        &[Far::Global]
    }
}

/// How many of them must miss before local steps have another turn.
pub(super) fn run(round: &Round) -> usize {
    if is_long(round) { LONG_RUN } else { 1 }
}

fn is_long(round: &Round) -> bool {
    let results = round.history().ids.len();
    results > LONG_STUDY.0
        && results as f64 > LONG_STUDY.1 * round.setup().space().active_dimension()
}

/// The models behind each kind of step, fitted when an ask first needs them.
#[derive(Default)]
pub(super) struct Views {
    global: Option<Outlook>,
    bold: Option<Outlook>,
    axes: Option<Option<Neighbourhood>>,
}

impl Views {
    pub fn step(
        &mut self,
        kind: Far,
        memory: &mut Memory,
        batch: &mut Batch,
    ) -> Result<Option<Vec<f64>>> {
        let round = batch.round();
        // Each has a region of its own, so in a large batch none could share a search.
        if let Far::Axes = kind
            && batch.each_awaited().count() < plate::SMALL
            && let Some(near) = lazily(&mut self.axes, || Neighbourhood::new(round, memory))?
        {
            let step = Dsa::default().choose(round, near, batch)?;
            return near.pick(step, batch);
        }
        let outlook = match kind {
            Far::Bold => lazily(&mut self.bold, || batch.bold_outlook(memory))?,
            _ => lazily(&mut self.global, || batch.global_outlook(memory))?,
        };
        batch.or_anywhere(None, outlook)
    }
}

pub(super) fn lazily<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    Ok(match slot {
        Some(made) => made,
        empty => empty.insert(make()?),
    })
}
