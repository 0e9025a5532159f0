use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::surrogate::Fit;

const MODEL: &str = "model/";
const CUTS: &str = "cuts";
const NOTES: &str = "notes";

/// What a strategy carries from one ask to the next. It is saved with the study.
///
/// It is emptied when a result is corrected or the settings change, so a strategy must be able to
/// start again from the history alone. It may come from a damaged file, so check what is read.
///
/// ```
/// let mut memory = bayesopt::strategy::Memory::default();
/// memory.set("radius", &0.25);
/// assert_eq!(memory.get("radius"), Some(0.25));
/// assert_eq!(memory.get::<String>("radius"), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Memory(BTreeMap<String, serde_json::Value>);

/// A fit, with the number of results at which it was last adjusted and last made thoroughly.
#[derive(Serialize, Deserialize)]
pub(crate) struct Remembered {
    pub surrogate: String,
    pub fit: Fit,
    pub adjusted_at: usize,
    pub restarted_at: usize,
}

impl Memory {
    /// What was kept under `key`, if it is there and of that type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.0.get(key)?).ok()
    }

    /// Keeps `value` under `key`. Numbers that are not finite cannot be read back.
    pub fn set(&mut self, key: &str, value: &impl Serialize) {
        self.0.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
    }

    /// Tells the user something about this ask, such as a fallback, through the optimizer's report.
    pub fn note(&mut self, text: impl Into<String>) {
        let mut notes = self.notes();
        notes.push(text.into());
        self.set(NOTES, &notes);
    }

    /// Gives `work` a memory of its own, which is kept under `key`. Its notes are passed on.
    pub(crate) fn within<T>(&mut self, key: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut inner: Self = self.get(key).unwrap_or_default();
        let done = work(&mut inner);
        self.0.extend([NOTES, CUTS].map(|key| inner.0.remove_entry(key)).into_iter().flatten());
        self.set(key, &inner);
        done
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        self.get(NOTES).unwrap_or_default()
    }

    pub(crate) fn clear_notes(&mut self) {
        self.0.remove(NOTES);
        self.0.remove(CUTS);
    }

    pub(crate) fn note_corners_cut(&mut self, text: String) {
        self.set(CUTS, &text);
        self.note(text);
    }

    pub(crate) fn corners_cut(&self) -> Option<String> {
        self.get(CUTS)
    }

    pub(crate) fn recall(&self, model: &str) -> Option<Remembered> {
        self.get(&format!("{MODEL}{model}"))
    }

    pub(crate) fn remember(&mut self, model: &str, fit: &Remembered) {
        self.set(&format!("{MODEL}{model}"), fit);
    }

    /// A copy under which each model's next fit is thorough.
    pub(crate) fn with_fits_due(&self) -> Self {
        let mut memory = self.clone();
        for (model, last) in self.models() {
            memory.remember(model, &Remembered { restarted_at: 0, ..last });
        }
        memory
    }

    fn models(&self) -> impl Iterator<Item = (&str, Remembered)> {
        let names = self.0.keys().filter_map(|key| key.strip_prefix(MODEL));
        names.filter_map(|name| Some((name, self.recall(name)?)))
    }

    pub(crate) fn fits(&self) -> BTreeMap<String, Fit> {
        self.models().map(|(name, last)| (name.into(), last.fit)).collect()
    }
}
