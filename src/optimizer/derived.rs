//! What the study supplies to a trial, as opposed to what was told, and what it sets aside.

use super::Trial;
use crate::{Error, Point, Problem, Result};

impl Trial {
    /// Gives a trial that has a result the values of today's formulas, in place of any earlier ones.
    pub(super) fn compute(&mut self, problem: &Problem) -> Result<()> {
        self.result.values.retain(|name, _| !self.derived.remove(name));
        self.derived.retain(|name| self.point.get(name).is_ok());
        if self.result.values.is_empty() && self.result.unmeasured.is_empty() {
            return Ok(());
        }
        for (name, value) in problem.computed(&self.point) {
            if self.result.values.contains_key(name) {
                let reason = "it has measured values, so give the formula another name";
                return Err(Error::outcome(name, reason));
            }
            if value.is_finite() {
                self.result.values.insert(name.clone(), value);
                self.derived.insert(name.clone());
            }
        }
        Ok(())
    }

    /// Takes `point` for its settings, and finds their coordinates. Settings of dropped parameters
    /// are set aside, those of parameters that are back return, and any that are lacking are `earlier`.
    pub(super) fn settle(&mut self, point: &Point, problem: &Problem) -> Result<()> {
        let space = &problem.space;
        let earlier = space
            .axes()
            .iter()
            .filter_map(|axis| axis.parameter().earlier.as_ref().map(|value| (axis.name(), value)));
        let is_plain = problem.dropped.is_empty() && self.dropped.is_empty();
        if is_plain && earlier.clone().next().is_none() {
            return space.resolve(point).map(|resolved| (self.point, self.x) = resolved);
        }
        let is_dropped = |name: &str| {
            let was_dropped = self.dropped.get(name).is_ok() && space.index_of(name).is_err();
            was_dropped || problem.dropped.iter().any(|dropped| dropped == name)
        };
        let is_named = point.iter().count() == point.values().len();
        let named = if is_named { point.clone() } else { space.resolve(point)?.0 };
        let all = self.dropped.clone().overlaid(&named);
        let part = |dropped: bool| -> Point {
            let pairs = all.iter().filter(|(name, _)| is_dropped(name) == dropped);
            pairs.map(|(name, value)| (name, value.clone())).collect()
        };
        let (mut kept, dropped, mut derived) = (part(false), part(true), self.derived.clone());
        for (name, value) in earlier {
            // What the study supplied follows a correction to it, unless the user has said otherwise.
            let told = kept.get(name).ok();
            if told.is_none() || told == self.point.get(name).ok() && derived.contains(name) {
                kept = kept.with(name, value.clone());
                derived.insert(name.into());
            } else {
                derived.remove(name);
            }
        }
        (self.point, self.x) = space.resolve(&kept)?;
        (self.dropped, self.derived) = (dropped, derived);
        Ok(())
    }

    /// Settles under today's problem. A setting that a new condition makes inactive is set aside, and
    /// so returns if the condition goes.
    pub(super) fn resettle(&mut self, problem: &Problem) -> Result<()> {
        let (point, dropped) = (self.point.clone(), self.dropped.clone());
        self.settle(&point, problem)?;
        for axis in problem.space.axes().iter().filter(|it| !it.parameter().when.is_empty()) {
            let name = axis.name();
            if self.point.get(name).is_err()
                && !self.derived.contains(name)
                && let Ok(value) = point.get(name).or_else(|_| dropped.get(name))
            {
                self.dropped = std::mem::take(&mut self.dropped).with(name, value.clone());
            }
        }
        Ok(())
    }

    /// `error`, with its remedy if the cause is a parameter that was added or removed since.
    pub(super) fn with_remedy(&self, error: Error, problem: &Problem) -> Error {
        let Error::Parameter { name, .. } = &error else { return error };
        let reason = match (self.point.get(name), problem.space.index_of(name)) {
            (Ok(_), Err(_)) => {
                "it is gone from the study; list it in `dropped` to go on without it"
            }
            (Err(_), Ok(_)) => "the trial has no value for it; give the one it had as `earlier`",
            _ => return error,
        };
        Error::parameter(name, reason)
    }
}
