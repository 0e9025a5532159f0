//! Limits on the inputs beyond their bounds.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::cardinality::Ingredients;
use super::expression::excerpt;
use super::{Cardinality, Expression, LinearConstraint, Point, Polytope, Space, Value};
use crate::{Error, Result, limits};

/// Numbers that differ by no more than this share are equal, so that 0.1 + 0.2 <= 0.3.
pub(super) const TOLERANCE: f64 = 1e-12;

type Predicate = dyn Fn(&Point) -> bool + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Rules {
    polytope: Polytope,
    conditions: Vec<Rule>,
    ingredients: Ingredients,
    predicates: Vec<Arc<Predicate>>,
}

#[derive(Clone, Debug)]
struct Rule {
    expression: Expression,
    /// Whether it bounds a formula, in which an inactive parameter is 0.
    is_formula: bool,
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Rules");
        fields
            .field("rows", &self.polytope.rows)
            .field("conditions", &self.conditions)
            .field("ingredients", &self.ingredients)
            .field("predicates", &self.predicates.len())
            .finish()
    }
}

impl Space {
    /// The part of the space in which the constraints hold. Every suggestion and recommendation lies
    /// in it. A constraint that leaves no setting is refused.
    ///
    /// ```
    /// use bayesopt::{LinearConstraint, Space};
    ///
    /// let mixture = Space::from_bounds([0.0..=1.0, 0.0..=1.0, 0.0..=1.0])?.subject_to([
    ///     LinearConstraint::sum(["x0", "x1", "x2"]).equal_to(1.0),
    ///     LinearConstraint::weighted([("x0", 1.0), ("x1", -2.0)]).at_most(0.0),
    /// ])?;
    /// assert!(mixture.contains(&mixture.encode([0.2, 0.3, 0.5])?));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a constraint is ill defined, names a parameter that has no numbers, or leaves no setting.
    pub fn subject_to(
        mut self,
        constraints: impl IntoIterator<Item = LinearConstraint>,
    ) -> Result<Self> {
        let mut polytope = self.polytope().clone();
        for constraint in constraints {
            if polytope.rows.len() == limits::LINEAR_CONSTRAINTS {
                let most = limits::LINEAR_CONSTRAINTS;
                return Err(Error::invalid(format!(
                    "a space takes at most {most} linear constraints"
                )));
            }
            polytope = polytope.cut(&constraint, &self)?;
        }
        Arc::make_mut(&mut self.rules).polytope = polytope;
        Ok(self)
    }

    /// The part of the space in which `predicate` holds.
    ///
    /// It is called thousands of times an ask, and only within the bounds and the linear constraints.
    /// Points are found by trial, so state an equality or a very thin region as a [`rule`](Self::rule).
    ///
    /// ```
    /// let disc = bayesopt::Space::from_bounds([-1.0..=1.0, -1.0..=1.0])?
    ///     .feasible_if(|point| point.to_vec().is_ok_and(|x| x[0].hypot(x[1]) <= 1.0));
    /// assert!(!disc.contains(&disc.encode([0.9, 0.9])?));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    #[must_use]
    pub fn feasible_if(
        mut self,
        predicate: impl Fn(&Point) -> bool + Send + Sync + 'static,
    ) -> Self {
        Arc::make_mut(&mut self.rules).predicates.push(Arc::new(predicate));
        self
    }

    /// The part of the space in which a rule holds. Every suggestion and recommendation lies in it.
    /// The manual's page on spaces gives the language.
    ///
    /// ```
    /// let space = bayesopt::Space::builder()
    ///     .categorical("solvent", ["DCM", "water"])
    ///     .real("Temp (°C)", 20.0..=100.0)
    ///     .build()?
    ///     .rule(r#"solvent != "DCM" || `Temp (°C)` <= 39"#)?;
    /// let boiling = bayesopt::Point::from([("solvent", "DCM")]).with("Temp (°C)", 60);
    /// assert!(!space.contains(&space.encode(boiling)?));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text cannot be read, is not a condition, names an unknown parameter or level, or is
    /// past the [`limits`]. Rules that leave no setting are refused when the optimizer is built.
    pub fn rule(mut self, text: &str) -> Result<Self> {
        require_room(self.rules.conditions.len(), "rules")?;
        let expression = Expression::condition(text, &self)
            .map_err(|reason| Error::invalid(format!("rule `{}`: {reason}", excerpt(text))))?;
        Arc::make_mut(&mut self.rules).conditions.push(Rule { expression, is_formula: false });
        Ok(self)
    }

    /// The part of the space in which the formula for the outcome `name` lies within the bounds.
    pub(crate) fn bounding(
        mut self,
        formula: &Expression,
        name: &str,
        (min, max): (Option<f64>, Option<f64>),
    ) -> Self {
        let rule = Rule { expression: formula.between(name, min, max), is_formula: true };
        Arc::make_mut(&mut self.rules).conditions.push(rule);
        self
    }

    /// The part of the space in which only so many of some parameters are other than zero.
    /// [`Cardinality`] has an example.
    ///
    /// # Errors
    /// If a parameter is unknown, listed twice, or cannot be zero or as much as `least`.
    pub fn cardinality(mut self, cardinality: Cardinality) -> Result<Self> {
        require_room(self.rules.ingredients.group_count(), "cardinalities")?;
        let ingredients = self.rules.ingredients.clone().with(&cardinality, &self)?;
        Arc::make_mut(&mut self.rules).ingredients = ingredients;
        Ok(self)
    }

    pub(crate) fn polytope(&self) -> &Polytope {
        &self.rules.polytope
    }

    pub(crate) fn ingredients(&self) -> &Ingredients {
        &self.rules.ingredients
    }

    /// Whether some settings within the bounds may be ruled out.
    pub(crate) fn has_rules(&self) -> bool {
        self.has_edges() || !self.rules.predicates.is_empty()
    }

    /// Whether there are limits whose shape is known, so that a point can be moved into them.
    pub(crate) fn has_edges(&self) -> bool {
        !self.polytope().is_whole() || self.has_curved_edges()
    }

    /// Whether there are rules or cardinalities, which unlike the polytope may leave nothing unnoticed.
    pub(crate) fn has_curved_edges(&self) -> bool {
        !self.rules.conditions.is_empty() || !self.ingredients().is_empty()
    }

    /// Whether coordinates within the bounds satisfy every other limit on the inputs.
    pub(super) fn obeys_rules(&self, x: &[f64]) -> bool {
        !self.has_rules()
            || self.is_within_edges(x)
                && self.rules.predicates.iter().all(|holds| holds(&self.decode(x)))
    }

    /// The same, but for the predicates.
    pub(crate) fn is_within_edges(&self, x: &[f64]) -> bool {
        self.polytope().contains(x)
            && self.ingredients().allow(x, self)
            && self.broken_rules(x).next().is_none()
    }

    /// The rules that apply at `x`. One about an inactive parameter does not.
    pub(super) fn rules_at(&self, x: &[f64]) -> impl Iterator<Item = &Expression> {
        let is_active = |&axis: &usize| self.value_at(x, axis).is_some();
        let applies =
            move |rule: &&Rule| rule.is_formula || rule.expression.axes().iter().all(is_active);
        self.rules.conditions.iter().filter(applies).map(|rule| &rule.expression)
    }

    pub(crate) fn broken_rules(&self, x: &[f64]) -> impl Iterator<Item = &Expression> {
        self.rules_at(x).filter(|rule| rule.value_at(x, self) != 1.0)
    }

    /// The value that the user would see along one axis, unless it is inactive. A number between
    /// steps or beyond the bounds stays where it is.
    pub(super) fn value_at(&self, x: &[f64], axis: usize) -> Option<Cow<'_, Value>> {
        let (along, at) = (&self.axes[axis], x[axis]);
        self.is_active(axis, x).then(|| match along.parameter().levels() {
            _ if (along.snap(at) - at).abs() > TOLERANCE => Cow::Owned(along.to_number(at).into()),
            Some(levels) => Cow::Borrowed(&levels[along.nearest_level(at) as usize]),
            None => Cow::Owned(along.decode(at)),
        })
    }
}

fn require_room(count: usize, kind: &str) -> Result<()> {
    if count < limits::RULES {
        return Ok(());
    }
    Err(Error::invalid(format!("a space takes at most {} {kind}", limits::RULES)))
}
