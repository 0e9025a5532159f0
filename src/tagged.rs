//! Enums that are written as a map in which one entry names the variant.
//!
//! serde's own `tag` buffers every entry first. That loses the place of a mistake, and fails on
//! numbers when any crate in the build turns on serde_json's `arbitrary_precision`. Here entries after
//! the tag are read where they stand, and those before it wait as JSON values.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{
    DeserializeSeed, EnumAccess, Error, IntoDeserializer, MapAccess, Unexpected, VariantAccess,
    Visitor,
};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

/// The tag of a part, which may also be written as just its name.
const KIND: &str = "kind";

/// Declares an enum, and implements `Deserialize` for it with the given tag. An enum that is also
/// `Serialize` states the tag to serde as usual.
macro_rules! tagged {
    ($tag:literal, $(#[$attribute:meta])* pub enum $name:ident $variants:tt) => {
        $(#[$attribute])*
        pub enum $name $variants

        const _: () = {
            type Declared = $name;

            #[derive(serde::Deserialize)]
            #[serde(remote = "Declared", rename_all = "snake_case", deny_unknown_fields)]
            enum Mirror $variants

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(inner: D) -> Result<Self, D::Error> {
                    Mirror::deserialize($crate::tagged::Tagged { tag: $tag, inner })
                }
            }
        };
    };
}
pub(crate) use tagged;

/// Starts any complaint with the path to its place, such as `objectives[1].goal`.
pub(crate) fn located<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    serde_path_to_error::deserialize(deserializer).map_err(|error| {
        match error.path().iter().len() {
            0 => error.into_inner(),
            _ => D::Error::custom(error),
        }
    })
}

/// A deserializer that shows a tagged map as an enum, or the visitor that does so.
pub(crate) struct Tagged<T> {
    pub tag: &'static str,
    pub inner: T,
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Tagged<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(Tagged { tag: self.tag, inner: visitor })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Tagged<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}a map with `{}`", if self.tag == KIND { "a name, or " } else { "" }, self.tag)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<V::Value, E> {
        if self.tag != KIND {
            return Err(E::invalid_type(Unexpected::Str(name), &self));
        }
        self.visit_map(MapDeserializer::new([(KIND, name)].into_iter()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut rest: A) -> Result<V::Value, A::Error> {
        let mut waiting = Vec::new();
        while let Some(key) = rest.next_key::<String>()? {
            if key == self.tag {
                waiting.reverse();
                return self.inner.visit_enum(Entries { waiting, rest });
            }
            waiting.push((key, rest.next_value()?));
        }
        Err(A::Error::missing_field(self.tag))
    }
}

/// A map that has been read up to its tag.
struct Entries<A> {
    /// Those before the tag, last first.
    waiting: Vec<(String, Json)>,
    rest: A,
}

impl<'de, A: MapAccess<'de>> EnumAccess<'de> for Entries<A> {
    type Error = A::Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(
        mut self,
        seed: S,
    ) -> Result<(S::Value, Self), A::Error> {
        Ok((self.rest.next_value_seed(seed)?, self))
    }
}

impl<'de, A: MapAccess<'de>> VariantAccess<'de> for Entries<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        Err(A::Error::invalid_type(Unexpected::Map, &"a unit variant"))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        seed.deserialize(MapAccessDeserializer::new(self))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        match self.waiting.last() {
            Some((key, _)) => seed.deserialize(key.as_str().into_deserializer()).map(Some),
            None => self.rest.next_key_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        match self.waiting.pop() {
            Some((key, value)) => seed
                .deserialize(value)
                .map_err(|error| A::Error::custom(format_args!("`{key}`: {error}"))),
            None => self.rest.next_value_seed(seed),
        }
    }
}
