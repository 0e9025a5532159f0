//! At most so many of some parameters in use.

use serde::{Deserialize, Serialize};

use super::linear::lack_of_order;
use super::rules::TOLERANCE;
use super::{Axis, Space};
use crate::{Error, Result};

/// A limit on how many of some parameters are other than exactly zero.
///
/// ```
/// use bayesopt::{Cardinality, Space};
///
/// let two_of_three = Cardinality::at_most(2, ["x0", "x1", "x2"]).least(0.05);
/// let space = Space::from_bounds([0.0..=1.0, 0.0..=1.0, 0.0..=1.0])?.cardinality(two_of_three)?;
/// assert!(space.contains(&space.encode([0.3, 0.0, 0.7])?));
/// assert!(!space.contains(&space.encode([0.3, 0.1, 0.6])?));
/// assert!(!space.contains(&space.encode([0.3, 0.0, 0.01])?));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cardinality {
    /// The parameters, each of which can be zero.
    pub of: Vec<String>,
    /// How many of them may be in use.
    pub max: usize,
    /// The least amount, of either sign, of one that is in use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub least: Option<f64>,
}

impl Cardinality {
    /// At most `max` of the named parameters.
    pub fn at_most(max: usize, of: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { of: of.into_iter().map(Into::into).collect(), max, least: None }
    }

    /// Sets the least amount of one that is in use.
    #[must_use]
    pub fn least(self, amount: f64) -> Self {
        Self { least: Some(amount), ..self }
    }
}

/// Every parameter that some cardinality names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ingredients {
    members: Vec<Ingredient>,
    /// The most that may be in use in each group.
    most: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Ingredient {
    pub index: usize,
    /// The coordinate of 0.
    pub zero: f64,
    least: f64,
    /// The coordinates at which amounts in use begin, below and above `zero`.
    gap: (f64, f64),
    groups: Vec<usize>,
}

impl Ingredient {
    fn new(index: usize, axis: &Axis, least: f64, groups: Vec<usize>) -> Result<Self> {
        let refusal = |fault: &str| {
            Error::parameter(axis.name(), format!("{fault}, so it cannot be in a cardinality"))
        };
        lack_of_order(axis).map_or(Ok(()), |fault| Err(refusal(fault)))?;
        let amount = |x: f64| axis.decode(x).as_number().unwrap_or(f64::NAN);
        let zero = axis.to_coordinate(0.0).map(|x| axis.snap(x)).ok().filter(|&x| amount(x) == 0.0);
        let zero = zero.ok_or_else(|| refusal("0 is not one of its settings"))?;
        // Bisection finds the very first setting that is enough, whatever the steps and the rounding.
        let first_towards = |end: f64, beyond: f64| match amount(end).abs() >= least {
            _ if least == 0.0 => zero,
            false => beyond,
            true => {
                let halve = |(short, enough): (f64, f64), _| match short.midpoint(enough) {
                    middle if amount(middle).abs() >= least => (short, middle),
                    middle => (middle, enough),
                };
                axis.snap((0..100).fold((zero, end), halve).1)
            }
        };
        let gap =
            (first_towards(0.0, f64::NEG_INFINITY), first_towards(axis.bounds().1, f64::INFINITY));
        if gap.0.is_infinite() && gap.1.is_infinite() {
            return Err(refusal(&format!("it never reaches the `least` of {least}")));
        }
        Ok(Self { index, zero, least, gap, groups })
    }

    /// The coordinates of 0 and of the least amount in use.
    pub fn first_step(&self) -> (f64, f64) {
        (self.zero, if self.gap.1.is_finite() { self.gap.1 } else { self.gap.0 })
    }

    /// The part of `bounds` in which it is in use that is nearest to `x`, unless there is none.
    pub fn in_use(&self, x: f64, (low, high): (f64, f64)) -> Option<(f64, f64)> {
        if self.least == 0.0 {
            return Some((low, high)).filter(|&bounds| bounds != (self.zero, self.zero));
        }
        let sides = [(low.max(self.gap.1), high), (low, high.min(self.gap.0))];
        let distance = |&(low, high): &(f64, f64)| (x.clamp(low, high) - x).abs();
        let open = sides.into_iter().filter(|(low, high)| low <= high);
        open.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// How far `x` is from zero towards the amounts that `bounds` allow. It is infinite if they
    /// rule zero out.
    fn claim(&self, x: f64, (low, high): (f64, f64)) -> f64 {
        match x - self.zero {
            _ if !(low..=high).contains(&self.zero) => f64::INFINITY,
            offset if low == self.zero => offset,
            offset if high == self.zero => -offset,
            offset => offset.abs(),
        }
    }
}

impl Ingredients {
    pub(super) fn with(mut self, cardinality: &Cardinality, space: &Space) -> Result<Self> {
        let (group, least) = (self.most.len(), cardinality.least.unwrap_or(0.0));
        if cardinality.of.is_empty() || cardinality.max == 0 {
            return Err(Error::invalid(
                "a cardinality needs names in `of`, and a `max` of 1 or more",
            ));
        }
        if !(0.0..f64::INFINITY).contains(&least) {
            let fault =
                format!("a cardinality's `least` must be finite and not negative, not {least}");
            return Err(Error::invalid(fault));
        }
        for name in &cardinality.of {
            let index = space.index_of(name)?;
            let known = self.members.extract_if(.., |member| member.index == index).next();
            let (least, mut groups) =
                known.map_or((least, Vec::new()), |known| (known.least.max(least), known.groups));
            if groups.contains(&group) {
                return Err(Error::parameter(name, "it is listed twice in a cardinality"));
            }
            groups.push(group);
            self.members.push(Ingredient::new(index, &space.axes[index], least, groups)?);
        }
        self.most.push(cardinality.max);
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn members(&self) -> &[Ingredient] {
        &self.members
    }

    pub(super) fn group_count(&self) -> usize {
        self.most.len()
    }

    /// Whether few enough are in use at `x`, and enough of each.
    pub fn allow(&self, x: &[f64], space: &Space) -> bool {
        let mut room = self.most.clone();
        self.members.iter().filter(|member| x[member.index] != member.zero).all(|member| {
            let amount = space.value_at(x, member.index).and_then(|value| value.as_number());
            amount.is_none_or(|amount| {
                amount == 0.0
                    || amount.abs() >= member.least * (1.0 - TOLERANCE) && take(&mut room, member)
            })
        })
    }

    /// `bounds`, with all but the largest ingredients of `x` held at zero, and those kept to amounts
    /// that are enough. One of which there is very little is left out, unless this `is_generous`.
    pub fn support(&self, x: &[f64], bounds: &[(f64, f64)], is_generous: bool) -> Vec<(f64, f64)> {
        let claim = |member: &Ingredient| member.claim(x[member.index], bounds[member.index]);
        let mut ranked: Vec<_> =
            self.members.iter().map(|member| (claim(member), member)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut room, mut narrowed) = (self.most.clone(), bounds.to_vec());
        for (claim, member) in ranked {
            let (own, zero) = (bounds[member.index], member.zero);
            let is_wanted = |&(low, high): &(f64, f64)| {
                let gap = (zero.clamp(low, high) - zero).abs();
                is_generous || gap == 0.0 || claim >= 0.5 * gap
            };
            let used = member.in_use(x[member.index], own).filter(is_wanted);
            narrowed[member.index] = match used.filter(|_| take(&mut room, member)) {
                Some(used) => used,
                None if claim == f64::INFINITY => own,
                None => (zero, zero),
            };
        }
        narrowed
    }
}

/// Counts one more in use in each of its groups, if they all have room.
fn take(room: &mut [usize], member: &Ingredient) -> bool {
    let fits = member.groups.iter().all(|&group| room[group] > 0);
    member.groups.iter().for_each(|&group| room[group] -= usize::from(fits));
    fits
}
