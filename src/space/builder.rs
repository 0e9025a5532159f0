use std::ops::RangeInclusive;

use super::{Descriptors, Domain, Parameter, Space, Value};
use crate::Result;

/// Collects the parameters of a [`Space`], which has an example.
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
    pub fn when(self, parent: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        self.latest(|child| drop(child.when.insert(parent.into(), values)))
    }

    /// Gives numbers for each level of the latest parameter, by which its levels are alike.
    /// [`Descriptors`] has an example.
    pub fn descriptors(self, descriptors: impl Into<Descriptors>) -> Self {
        self.latest(|parameter| parameter.descriptors = Some(descriptors.into()))
    }

    /// Makes all trials of one ask share one value of the latest parameter.
    pub fn per_batch(self) -> Self {
        self.latest(|parameter| parameter.per_batch = true)
    }

    /// Gives the value that the latest parameter had in results from before it was added.
    pub fn earlier(self, value: impl Into<Value>) -> Self {
        self.latest(|parameter| parameter.earlier = Some(value.into()))
    }

    fn latest(mut self, change: impl FnOnce(&mut Parameter)) -> Self {
        self.parameters.last_mut().map(change);
        self
    }

    /// Makes the space, or names the parameter that is at fault.
    ///
    /// # Errors
    /// As for [`Space::new`].
    pub fn build(self) -> Result<Space> {
        Space::new(self.parameters)
    }
}
