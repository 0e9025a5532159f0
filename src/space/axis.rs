use std::sync::Arc;

use super::{Domain, Features, Parameter, Value};
use crate::{Error, Result};

/// Results further outside the bounds than this many ranges are modelled as being this far.
const FARTHEST: f64 = 1e6;

/// Who sets an axis, and to what end.
///
/// ```
/// let space = bayesopt::Space::from_bounds([0.0..=1.0])?;
/// assert_eq!(space.axes()[0].role(), bayesopt::Role::Design);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The strategy chooses it, and seeks its best value.
    #[default]
    Design,
    /// The caller holds it for this ask, so results at its other values belong to other conditions.
    Context,
}

/// How one parameter maps to the coordinate that models and searches use.
///
/// A range maps to [0, 1], through its logarithm if asked. Ordinal levels are spread evenly over
/// [0, 1]. A categorical coordinate is the level's index, of which only equality has meaning.
///
/// A *number* is the value in the user's units, or the level's index where the value has none.
///
/// ```
/// let space = bayesopt::Space::builder().real("heat", 20.0..=100.0).build()?;
/// assert_eq!(space.axes()[0].to_coordinate(40.0)?, 0.25);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Axis {
    parameter: Parameter,
    pub(super) role: Role,
    /// The ends of the range; for a list, of its indices.
    low: f64,
    high: f64,
    log: bool,
    step: Option<f64>,
    /// The levels of an ordinal parameter, if they are all numbers.
    numeric_levels: Option<Vec<f64>>,
    features: Option<Arc<Features>>,
    /// The index and the coordinate of the last level, which every search reads often.
    last: (u64, f64),
}

impl Axis {
    pub(super) fn new(parameter: Parameter) -> Result<Self> {
        parameter.validate()?;
        let (low, high, log, step) = match parameter.domain {
            Domain::Real { low, high, log, step } => (low, high, log, coarsened(low, high, step)),
            Domain::Integer { low, high, log } => (low as f64, high as f64, log, Some(1.0)),
            Domain::Ordinal { ref values } | Domain::Categorical { ref values } => {
                (0.0, (values.len() - 1) as f64, false, Some(1.0))
            }
        };
        let numeric_levels = match &parameter.domain {
            Domain::Ordinal { values } => values.iter().map(Value::as_number).collect(),
            _ => None,
        };
        let features = match (&parameter.descriptors, &parameter.domain) {
            (None, _) => Ok(None),
            (Some(given), Domain::Categorical { values }) => {
                Features::new(given, values).map(|features| Some(Arc::new(features)))
            }
            (Some(_), _) => Err("only a categorical parameter takes `descriptors`".into()),
        };
        let features = features.map_err(|reason| Error::parameter(&parameter.name, reason))?;
        let role = Role::Design;
        let last = (0, 1.0);
        let mut axis =
            Self { parameter, role, low, high, log, step, numeric_levels, features, last };
        if !axis.is_continuous() {
            // The allowance keeps the last step of a range such as 0..=0.3 by 0.1.
            let steps = |step| ((high - low) / step * (1.0 + 4.0 * f64::EPSILON) + 1e-9) as u64;
            let index = step.map_or(0, steps);
            axis.last = (index, axis.level(index));
        }
        if let Some(Err(Error::Parameter { reason, .. })) =
            axis.parameter.earlier.as_ref().map(|value| axis.encode(value))
        {
            return Err(axis.refusal(format!("as its `earlier` value, {reason}")));
        }
        Ok(axis)
    }

    /// What its descriptors say of how alike its levels are.
    pub(crate) fn features(&self) -> Option<&Features> {
        self.features.as_deref()
    }

    /// The parameter that this axis stands for.
    pub fn parameter(&self) -> &Parameter {
        &self.parameter
    }

    /// The parameter's name.
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    /// Who sets it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its coordinate while it is inactive: the middle of the range, or the first category.
    pub(super) fn rest(&self) -> f64 {
        if self.is_categorical() { 0.0 } else { self.snap(0.5) }
    }

    /// Whether the coordinate is a level's index rather than a position.
    pub fn is_categorical(&self) -> bool {
        matches!(self.parameter.domain, Domain::Categorical { .. })
    }

    /// Whether every coordinate within the bounds is a valid setting.
    pub fn is_continuous(&self) -> bool {
        self.step.is_none() && self.low < self.high
    }

    /// How many settings there are, unless the axis is continuous.
    pub fn level_count(&self) -> Option<u64> {
        (!self.is_continuous()).then_some(self.last.0 + 1)
    }

    /// The least and greatest coordinates of valid settings.
    pub fn bounds(&self) -> (f64, f64) {
        (0.0, self.last.1)
    }

    /// The coordinate of the setting numbered `index`, on an axis that is not continuous.
    pub fn level(&self, index: u64) -> f64 {
        self.coordinate_of_position(self.position_of_level(index))
    }

    /// The index of the setting nearest to `coordinate`, on an axis that is not continuous.
    pub fn nearest_level(&self, coordinate: f64) -> u64 {
        let steps = (self.position(coordinate) - self.low) / self.step.unwrap_or(f64::INFINITY);
        (steps.round() as u64).min(self.last.0)
    }

    /// The coordinate of the valid setting nearest to `coordinate`.
    pub fn snap(&self, coordinate: f64) -> f64 {
        if self.is_continuous() {
            coordinate.clamp(0.0, 1.0)
        } else {
            self.level(self.nearest_level(coordinate))
        }
    }

    /// The number at a coordinate, neither rounded nor limited to the bounds.
    #[inline]
    pub fn to_number(&self, coordinate: f64) -> f64 {
        let position = self.position(coordinate);
        match self.numeric_levels.as_deref() {
            Some(&[only]) => only,
            Some(levels) => {
                let below = (position as usize).min(levels.len() - 2);
                let share = position - below as f64;
                (1.0 - share) * levels[below] + share * levels[below + 1]
            }
            None => position,
        }
    }

    /// How fast the number changes with the coordinate.
    pub(crate) fn slope(&self, coordinate: f64) -> f64 {
        const STEP: f64 = 1e-6;
        match self.numeric_levels {
            Some(_) => {
                (self.to_number(coordinate + STEP) - self.to_number(coordinate - STEP))
                    / (2.0 * STEP)
            }
            None if self.log => self.position(coordinate) * self.width(),
            None => self.width(),
        }
    }

    /// The coordinate of a number, which may lie outside the bounds.
    ///
    /// # Errors
    /// If it is not finite, not positive on a log scale, or neither a level nor among ordered ones.
    pub fn to_coordinate(&self, number: f64) -> Result<f64> {
        if !number.is_finite() || (self.log && number <= 0.0) {
            let kind = if self.log { "positive" } else { "finite" };
            return Err(self.refusal(format!("{number} is not a {kind} number")));
        }
        if self.is_categorical() && (number.fract() != 0.0 || number < 0.0 || number > self.high) {
            return Err(self.refusal(format!("{number} is not the index of one of its levels")));
        }
        let position = match &self.numeric_levels {
            Some(levels) => rank(levels, number).ok_or_else(|| self.unlisted(&number.into()))?,
            None => number,
        };
        Ok(self.coordinate_of_position(position).clamp(-FARTHEST, FARTHEST))
    }

    /// The valid setting nearest to `coordinate`.
    pub(crate) fn decode(&self, coordinate: f64) -> Value {
        if self.is_continuous() {
            return Value::Real(match coordinate {
                ..=0.0 => self.low,
                1.0.. => self.high,
                // In a range about zero, rounding would leave a trace of an unused ingredient.
                _ if !self.log && coordinate == self.coordinate_of_position(0.0) => 0.0,
                _ => self.position(coordinate).clamp(self.low, self.high),
            });
        }
        let index = self.nearest_level(coordinate);
        match &self.parameter.domain {
            Domain::Real { .. } => Value::Real(self.tidied(self.position_of_level(index))),
            Domain::Integer { low, .. } => Value::Integer(low + index as i64),
            Domain::Ordinal { values } | Domain::Categorical { values } => {
                values[index as usize].clone()
            }
        }
    }

    /// The value in this parameter's own type, with its coordinate.
    pub(crate) fn encode(&self, value: &Value) -> Result<(Value, f64)> {
        if let Some(levels) = self.parameter.levels() {
            let spelt_otherwise = || {
                let key = value.loose_key();
                let mut alike = (0..levels.len()).filter(|&at| levels[at].loose_key() == key);
                alike.next().filter(|_| alike.next().is_none())
            };
            match levels.iter().position(|level| level == value).or_else(spelt_otherwise) {
                Some(index) => return Ok((levels[index].clone(), self.level(index as u64))),
                None if self.numeric_levels.is_none() => return Err(self.unlisted(value)),
                None => {}
            }
        }
        let number =
            value.as_number().ok_or_else(|| self.refusal(format!("`{value}` is not a number")))?;
        let typed = match self.parameter.domain {
            Domain::Integer { .. } => Value::Integer(
                value
                    .as_integer()
                    .ok_or_else(|| self.refusal(format!("{value} is not a whole number")))?,
            ),
            _ => Value::Real(number),
        };
        Ok((typed, self.to_coordinate(number)?))
    }

    /// The place in the range; for a list, among its indices.
    fn position(&self, coordinate: f64) -> f64 {
        if self.is_categorical() {
            coordinate
        } else if self.log {
            (self.low.ln() + coordinate * self.width()).exp()
        } else {
            self.low + coordinate * self.width()
        }
    }

    fn coordinate_of_position(&self, position: f64) -> f64 {
        if self.is_categorical() {
            position
        } else if self.log {
            (position.ln() - self.low.ln()) / self.width()
        } else {
            (position - self.low) / self.width()
        }
    }

    fn position_of_level(&self, index: u64) -> f64 {
        (self.low + index as f64 * self.step.unwrap_or(0.0)).min(self.high)
    }

    /// A fixed parameter still needs a scale, for old results that had it elsewhere.
    fn width(&self) -> f64 {
        let width = if self.log { self.high.ln() - self.low.ln() } else { self.high - self.low };
        match width {
            0.0 if self.log || self.low == 0.0 => 1.0,
            0.0 => self.low.abs(),
            _ => width,
        }
    }

    /// Rounds a stepped value to the decimals of the step and the low bound: 0.3, not 0.30000000000000004.
    fn tidied(&self, number: f64) -> f64 {
        let decimals = |number: f64| number.to_string().split('.').nth(1).map_or(0, str::len);
        let places = decimals(self.low).max(self.step.map_or(0, decimals));
        format!("{number:.places$}")
            .parse()
            .map_or(number, |tidy: f64| (tidy + 0.0).clamp(self.low, self.high))
    }

    fn refusal(&self, reason: String) -> Error {
        Error::parameter(self.name(), reason)
    }

    fn unlisted(&self, value: &Value) -> Error {
        let levels: Vec<String> =
            self.parameter.levels().into_iter().flatten().take(20).map(Value::to_string).collect();
        self.refusal(format!("`{value}` is not one of its values ({})", levels.join(", ")))
    }
}

/// The step of a range: the spacing of its floats, if they are so few that different coordinates would
/// often give the same number.
fn coarsened(low: f64, high: f64, step: Option<f64>) -> Option<f64> {
    let largest = low.abs().max(high.abs());
    let spacing = largest - largest.next_down();
    let is_coarse = low < high && (high - low) / spacing <= 1e6;
    if is_coarse { Some(step.unwrap_or(0.0).max(spacing)) } else { step }
}

/// The index of `number` among `levels`: fractional between or beyond them, if they are sorted.
fn rank(levels: &[f64], number: f64) -> Option<f64> {
    if let Some(index) = levels.iter().position(|&level| level == number) {
        return Some(index as f64);
    }
    let &[first, second, ..] = levels else { return Some((number - levels[0]).signum()) };
    let precedes = |a: f64, b: f64| (a < b) == (first < second);
    levels.is_sorted_by(|&a, &b| precedes(a, b)).then(|| {
        let below =
            levels.partition_point(|&level| precedes(level, number)).clamp(1, levels.len() - 1) - 1;
        below as f64 + (number - levels[below]) / (levels[below + 1] - levels[below])
    })
}
