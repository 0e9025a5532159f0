use std::ops::RangeInclusive;

use super::{Domain, Parameter, Space, Value};
use crate::Result;

/// Collects the parameters of a [`Space`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SpaceBuilder {
    parameters: Vec<Parameter>,
}

impl SpaceBuilder {
    /// Adds a number in a range.
    pub fn real(self, name: &str, range: RangeInclusive<f64>) -> Self {
        self.with(
            name,
            Domain::Real { low: *range.start(), high: *range.end(), log: false, step: None },
        )
    }

    /// Adds a positive number whose order of magnitude matters, such as a rate.
    pub fn log(self, name: &str, range: RangeInclusive<f64>) -> Self {
        self.with(
            name,
            Domain::Real { low: *range.start(), high: *range.end(), log: true, step: None },
        )
    }

    /// Adds a number that is set in steps from the start of its range.
    pub fn stepped(self, name: &str, range: RangeInclusive<f64>, step: f64) -> Self {
        self.with(
            name,
            Domain::Real { low: *range.start(), high: *range.end(), log: false, step: Some(step) },
        )
    }

    /// Adds a whole number in a range.
    pub fn integer(self, name: &str, range: RangeInclusive<i64>) -> Self {
        self.with(name, Domain::Integer { low: *range.start(), high: *range.end(), log: false })
    }

    /// Adds a choice from a list in which neighbours are alike.
    pub fn ordinal(self, name: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.with(name, Domain::Ordinal { values: values.into_iter().map(Into::into).collect() })
    }

    /// Adds a choice from a list that has no order.
    pub fn categorical(
        self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Self {
        self.with(
            name,
            Domain::Categorical { values: values.into_iter().map(Into::into).collect() },
        )
    }

    /// Adds a parameter of any domain.
    pub fn with(mut self, name: &str, domain: Domain) -> Self {
        self.parameters.push(Parameter::new(name, domain));
        self
    }

    /// Makes the latest parameter active only while `parent` is, and has one of these values.
    ///
    /// ```
    /// let space = bayesopt::Space::builder()
    ///     .categorical("model", ["tree", "net"])
    ///     .integer("depth", 1..=12).when("model", ["tree"])
    ///     .log("rate", 1e-4..=1.0).when("model", ["net"])
    ///     .build()?;
    /// assert_eq!(space.decode(&[0.0, 0.0, 0.5]).to_string(), "model = tree, depth = 1");
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    pub fn when(
        mut self,
        parent: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Self {
        if let Some(child) = self.parameters.last_mut() {
            child.when.insert(parent.into(), values.into_iter().map(Into::into).collect());
        }
        self
    }

    /// Makes the space, or names the parameter that is at fault.
    pub fn build(self) -> Result<Space> {
        Space::new(self.parameters)
    }
}
