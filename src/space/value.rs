use std::fmt;

use serde::{Deserialize, Serialize};

/// The setting of one parameter, in the user's units.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "a parameter's value must be a number, a string or a boolean")]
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

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Numbers are equal whether or not they were written as whole ones.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Flag(a), Self::Flag(b)) => a == b,
            _ => self.as_number().is_some() && self.as_number() == other.as_number(),
        }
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
