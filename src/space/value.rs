use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The setting of one parameter, in the user's units.
///
/// Numbers are equal whether or not they were written as whole ones, and text in any Unicode form.
///
/// ```
/// use bayesopt::Value;
///
/// assert_eq!(Value::from(1), Value::from(1.0));
/// assert_eq!(Value::from("caf\u{e9}"), Value::from("cafe\u{301}"));
/// ```
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Real(f64),
    /// The name of a level.
    Text(String),
    /// A level that is on or off.
    Flag(bool),
}

impl Value {
    /// The number, if this is one.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            Self::Text(_) | Self::Flag(_) => None,
        }
    }

    /// The number, if this is a whole one.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(value) => Some(value),
            Self::Real(value) if value == value as i64 as f64 => Some(value as i64),
            _ => None,
        }
    }

    /// A number that stands for a category, as a whole one if it can be.
    pub(crate) fn code(number: f64) -> Self {
        Self::Real(number).as_integer().map_or(Self::Real(number), Self::Integer)
    }

    /// Text that two values share if a person would take them for the same level.
    pub(crate) fn key(&self) -> String {
        // Adding 0 makes −0 the same as 0.
        let number = self.as_number().map(|number| (number + 0.0).to_string());
        number.unwrap_or_else(|| self.to_string().nfc().collect())
    }

    /// The same, but text that spells a number is that number: "1.0" is the level 1.
    pub(crate) fn loose_key(&self) -> String {
        let spelt =
            self.as_text().and_then(|text| text.parse().ok()).filter(|it: &f64| it.is_finite());
        spelt.map_or_else(|| self.key(), |number| Self::Real(number).key())
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => {
                a == b || !(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc())
            }
            (Self::Flag(a), Self::Flag(b)) => a == b,
            _ => self.as_number().is_some() && self.as_number() == other.as_number(),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar)
    }
}

struct Scalar;

impl<'de> Visitor<'de> for Scalar {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a string or a boolean")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or(Value::Real(number as f64), Value::Integer))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    /// Under serde_json's `arbitrary_precision`, which any crate may turn on, a number comes as a map.
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        let number = serde_json::Number::deserialize(MapAccessDeserializer::new(map)).ok();
        let value = number.and_then(|number| number.as_f64()).map(Value::Real);
        value.ok_or_else(|| de::Error::invalid_type(Unexpected::Map, &self))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(f64 => Real, i64 => Integer, i32 => Integer, &str => Text, String => Text, bool => Flag);
