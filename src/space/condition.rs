//! Parameters that are active only under some settings of others.
//!
//! An inactive axis rests at one coordinate, so that each setting has one canonical form, and
//! distances within a branch run along its active axes alone.

use std::sync::Arc;

use super::{Axis, Domain, Space};
use crate::{Error, Result};

/// A parent's axis, and the coordinates at which it lets a child be active.
type Term = (usize, Vec<f64>);

/// For each axis, every term that must hold: its own and those of its ancestors. It is empty in a
/// space with no conditions.
#[derive(Debug, Default)]
pub(super) struct Conditions(Vec<Vec<Term>>);

impl Conditions {
    pub fn new(space: &Space) -> Result<Self> {
        let own = space.axes().iter().map(|axis| terms(axis, space));
        let own = own.collect::<Result<Vec<_>>>()?;
        if own.iter().all(Vec::is_empty) {
            return Ok(Self::default());
        }
        let with_ancestors = |child: usize| {
            let (mut line, mut next) = (vec![child], 0);
            while let Some(&axis) = line.get(next) {
                for &(parent, _) in &own[axis] {
                    if parent == child {
                        return Err(Error::parameter(
                            space.axes()[child].name(),
                            "its `when` leads back to itself",
                        ));
                    }
                    line.extend((!line.contains(&parent)).then_some(parent));
                }
                next += 1;
            }
            Ok(line.into_iter().flat_map(|axis| own[axis].clone()).collect())
        };
        (0..own.len()).map(with_ancestors).collect::<Result<_>>().map(Self)
    }
}

fn terms(child: &Axis, space: &Space) -> Result<Vec<Term>> {
    let refusal = |fault: String| Error::parameter(child.name(), format!("in its `when`, {fault}"));
    let term = |(name, values): (&String, &Vec<_>)| {
        let index = space.index_of(name).map_err(|error| refusal(error.to_string()))?;
        let parent = &space.axes()[index];
        if matches!(parent.parameter().domain, Domain::Real { .. }) {
            return Err(refusal(format!("`{name}` must be categorical, ordinal or an integer")));
        }
        if values.is_empty() {
            return Err(refusal(format!("`{name}` has no values")));
        }
        let level = |value| match parent.encode(value) {
            Ok((_, x)) if parent.snap(x) == x => Ok(x),
            Ok(_) => Err(refusal(format!("`{name}` is never {value}"))),
            Err(error) => Err(refusal(error.to_string())),
        };
        Ok((index, values.iter().map(level).collect::<Result<_>>()?))
    };
    child.parameter().when.iter().map(term).collect()
}

impl Space {
    /// Whether the parameter at position `axis` has a value at the coordinates `x`.
    pub fn is_active(&self, axis: usize, x: &[f64]) -> bool {
        let holds = |(parent, levels): &Term| x.get(*parent).is_some_and(|x| levels.contains(x));
        self.conditions.0.get(axis).is_none_or(|terms| terms.iter().all(holds))
    }

    /// `x` with every inactive axis at rest, which is how models and searches must see it.
    pub fn canonical(&self, mut x: Vec<f64>) -> Vec<f64> {
        // An inactive parent's coordinate decides nothing, so the order does not matter.
        for axis in 0..self.conditions.0.len().min(x.len()) {
            if !self.is_active(axis, &x) {
                x[axis] = self.axes[axis].rest();
            }
        }
        x
    }

    /// Whether some parameter is not always active.
    pub fn has_conditions(&self) -> bool {
        !self.conditions.0.is_empty()
    }

    /// Whether other parameters depend on this one.
    pub(crate) fn is_parent(&self, axis: usize) -> bool {
        self.conditions.0.iter().flatten().any(|(parent, _)| *parent == axis)
    }

    /// How many parameters are active on average, were every parent drawn at random.
    pub(crate) fn active_dimension(&self) -> f64 {
        let share = |(parent, levels): &Term| {
            levels.len() as f64 / self.axes[*parent].level_count().unwrap_or(1) as f64
        };
        let chance =
            |axis| self.conditions.0.get(axis).into_iter().flatten().map(share).product::<f64>();
        (0..self.dimension()).map(chance).sum()
    }

    pub(super) fn with_conditions(self) -> Result<Self> {
        Ok(Self { conditions: Arc::new(Conditions::new(&self)?), ..self })
    }
}
