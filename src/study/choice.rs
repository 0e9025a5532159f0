//! Lets settings that have a `kind` be written as just that.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

pub(super) fn optional<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let parse = |written: Value| {
        let tagged = if written.is_string() { json!({"kind": written}) } else { written };
        T::deserialize(tagged).map_err(D::Error::custom)
    };
    Option::<Value>::deserialize(deserializer)?.map(parse).transpose()
}
