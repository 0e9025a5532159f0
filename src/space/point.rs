use std::fmt;
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;
use crate::{Error, Result};

/// A setting of the parameters, in the user's units. In serde it is a map from names to values.
///
/// ```
/// use bayesopt::Point;
///
/// let named = Point::from([("rate", 0.1)]).with("solvent", "water");
/// assert_eq!(named.text("solvent")?, "water");
/// let in_the_order_of_the_space = Point::from([0.1, 2.5]);
/// assert_eq!(in_the_order_of_the_space.to_vec()?, [0.1, 2.5]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Point {
    /// Empty for plain numbers, until a space names them.
    pub(super) names: Arc<[String]>,
    pub(super) values: Vec<Value>,
}

impl Point {
    /// This point with one more value, or with one replaced.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.names = self.name_for_each();
        if let Some(index) = self.names.iter().position(|known| known == name) {
            self.values[index] = value.into();
        } else {
            self.names = self.names.iter().cloned().chain([name.to_owned()]).collect();
            self.values.push(value.into());
        }
        self
    }

    /// One name for each value. Plain numbers are named as by `Space::from_bounds`.
    fn name_for_each(&self) -> Arc<[String]> {
        if self.names.len() == self.values.len() {
            return self.names.clone();
        }
        let name = |index| self.names.get(index).cloned().unwrap_or_else(|| format!("x{index}"));
        (0..self.values.len()).map(name).collect()
    }

    /// This point with every named value of `other`.
    pub(crate) fn overlaid(self, other: &Self) -> Self {
        other.iter().fold(self, |point, (name, value)| point.with(name, value.clone()))
    }

    /// The same, or `other` itself if that is plain numbers.
    pub(crate) fn updated(self, other: &Self) -> Self {
        if other.names.len() < other.values.len() { other.clone() } else { self.overlaid(other) }
    }

    /// The value of a parameter of any type.
    ///
    /// # Errors
    /// If the point has no value for it, as when it is inactive.
    pub fn get(&self, name: &str) -> Result<&Value> {
        let found = self.iter().find(|(known, _)| *known == name);
        found
            .map(|(_, value)| value)
            .ok_or_else(|| Error::parameter(name, "the point has no value for it"))
    }

    /// The value of a numeric parameter.
    ///
    /// # Errors
    /// If the point has no value for it, or that is not a number.
    pub fn real(&self, name: &str) -> Result<f64> {
        self.get(name)?
            .as_number()
            .ok_or_else(|| Error::parameter(name, "its value is not a number"))
    }

    /// The value of a parameter that takes whole numbers.
    ///
    /// # Errors
    /// If the point has no value for it, or that is not a whole number.
    pub fn integer(&self, name: &str) -> Result<i64> {
        self.get(name)?
            .as_integer()
            .ok_or_else(|| Error::parameter(name, "its value is not a whole number"))
    }

    /// The value of a parameter whose levels are text.
    ///
    /// # Errors
    /// If the point has no value for it, or that is not text.
    pub fn text(&self, name: &str) -> Result<&str> {
        self.get(name)?.as_text().ok_or_else(|| Error::parameter(name, "its value is not text"))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Every value, in order.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// Every value as a number, in order.
    ///
    /// # Errors
    /// If a value is not a number.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        let number = |value: &Value| {
            value.as_number().ok_or_else(|| Error::invalid(format!("`{value}` is not a number")))
        };
        self.values.iter().map(number).collect()
    }

    /// Every name with its value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(&self.values)
    }
}

impl<N: Into<String>, V: Into<Value>> FromIterator<(N, V)> for Point {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let (names, values): (Vec<_>, _) =
            pairs.into_iter().map(|(name, value)| (name.into(), value.into())).unzip();
        Self { names: names.into(), values }
    }
}

impl<V: Into<Value>, const N: usize> From<[(&str, V); N]> for Point {
    fn from(pairs: [(&str, V); N]) -> Self {
        pairs.into_iter().collect()
    }
}

impl From<&[f64]> for Point {
    fn from(numbers: &[f64]) -> Self {
        Self { names: Arc::default(), values: numbers.iter().copied().map(Value::Real).collect() }
    }
}

impl<const N: usize> From<[f64; N]> for Point {
    fn from(numbers: [f64; N]) -> Self {
        numbers.as_slice().into()
    }
}

impl From<Vec<f64>> for Point {
    fn from(numbers: Vec<f64>) -> Self {
        numbers.as_slice().into()
    }
}

impl From<&Point> for Point {
    fn from(point: &Point) -> Self {
        point.clone()
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, value) in self.values.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            if let Some(name) = self.names.get(index) {
                write!(f, "{name} = ")?;
            }
            value.fmt(f)?;
        }
        Ok(())
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.name_for_each().iter().zip(&self.values))
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;

        impl<'de> Visitor<'de> for InOrder {
            type Value = Point;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map from parameter names to values")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Point, A::Error> {
                std::iter::from_fn(|| map.next_entry::<String, Value>().transpose()).collect()
            }
        }

        deserializer.deserialize_map(InOrder)
    }
}
