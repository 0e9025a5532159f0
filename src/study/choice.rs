//! Lets a part be written as just its name.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

fn parse<T: DeserializeOwned, E: Error>(written: Value) -> Result<T, E> {
    let tagged = if written.is_string() { json!({"kind": written}) } else { written };
    T::deserialize(tagged).map_err(E::custom)
}

pub(super) fn optional<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Option::<Value>::deserialize(deserializer)?.map(parse).transpose()
}

pub(super) fn list<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Vec::<Value>::deserialize(deserializer)?.into_iter().map(parse).collect()
}
