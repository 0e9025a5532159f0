//! Limits on the inputs beyond their bounds.

use std::fmt;
use std::sync::Arc;

use super::{LinearConstraint, Point, Polytope, Space};
use crate::{Error, Result, limits};

type Predicate = dyn Fn(&Point) -> bool + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Rules {
    polytope: Polytope,
    predicates: Vec<Arc<Predicate>>,
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Rules");
        fields
            .field("rows", &self.polytope.rows)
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
    /// Points are found by trial, so state an equality or a very thin region as a linear constraint.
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

    pub(crate) fn polytope(&self) -> &Polytope {
        &self.rules.polytope
    }

    /// Whether some settings within the bounds may be ruled out.
    pub(crate) fn has_rules(&self) -> bool {
        !self.polytope().is_whole() || !self.rules.predicates.is_empty()
    }

    /// Whether coordinates within the bounds satisfy the linear constraints and the predicates.
    pub(super) fn obeys_rules(&self, x: &[f64]) -> bool {
        !self.has_rules()
            || self.polytope().contains(x)
                && self.rules.predicates.iter().all(|holds| holds(&self.decode(x)))
    }
}
