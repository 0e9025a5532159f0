//! The text in one row of a form.

use std::collections::BTreeMap;

use bayesopt::table::parse_number;
use serde::{Deserialize, Serialize};

use super::mistake::{Mistake, Result};

/// What was typed into a form, by the key of each row.
pub type Edits = BTreeMap<String, Fields>;

/// Text by the name of its field. A box that is ticked has some, and one that is not has none.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Fields(pub BTreeMap<String, String>);

impl Fields {
    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    /// The text just as it was typed, in which a final line break may matter.
    pub fn raw(&self, field: &str) -> &str {
        self.0.get(field).map_or("", String::as_str)
    }

    pub fn text(&self, field: &str) -> &str {
        self.raw(field).trim()
    }

    pub fn filled(&self, field: &str) -> Option<&str> {
        Some(self.text(field)).filter(|text| !text.is_empty())
    }

    pub fn is_on(&self, field: &str) -> bool {
        self.filled(field).is_some()
    }

    /// The fields whose names have this prefix, without it.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter_map(move |(name, text)| Some((name.strip_prefix(prefix)?, &**text)))
    }

    pub fn number(&self, field: &str) -> Result<Option<f64>> {
        self.filled(field).map(parse_number).transpose().map_err(|it| Mistake::from(it).at(field))
    }

    pub fn required(&self, field: &str) -> Result<f64> {
        self.number(field)?.ok_or_else(|| Mistake::new("enter a number").at(field))
    }

    pub fn whole<T: TryFrom<i64>>(&self, field: &str) -> Result<T> {
        let whole = bayesopt::Value::Real(self.required(field)?).as_integer();
        let whole = whole.ok_or_else(|| Mistake::new("enter a whole number").at(field))?;
        whole.try_into().map_err(|_| Mistake::new(format!("it cannot be {whole}")).at(field))
    }

    pub fn set(&mut self, field: &str, value: impl ToString) {
        self.0.insert(field.into(), value.to_string());
    }

    pub fn set_any(&mut self, field: &str, value: Option<impl ToString>) {
        value.into_iter().for_each(|value| self.set(field, value));
    }

    pub fn tick(&mut self, field: &str, is_on: bool) {
        self.set_any(field, is_on.then_some("yes"));
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Fields {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(field, text)| (field.into(), text.into())).collect())
    }
}
