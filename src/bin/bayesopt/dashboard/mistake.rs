//! What the page shows beside a field: a fault in the user's words, or a question with its answers.

use bayesopt::Error;
use serde::Serialize;

use super::fields::Fields;

pub type Result<T, E = Mistake> = std::result::Result<T, E>;

/// The library speaks of the study file's keys and the command line's options. These are the page's words.
const WORDING: [(&str, &str); 22] = [
    ("the saved state cannot be used: ", ""),
    ("; give the one it had as `earlier`", ". What was its value in the earlier trials?"),
    ("; set `decimal` to `point` or `comma`", ""),
    ("; for past results, leave the id empty or use --past", ""),
    ("; use --amend to change that, or leave the id empty for a replicate", ""),
    ("; use --amend to give it another", ""),
    ("; give NaN or `failed` if it could not be measured, or list it as `unmeasured`", ""),
    (". Correct it, or list the column under `categorical` or `ignore`", ""),
    ("; amend it to change that", ""),
    ("the context's ", ""),
    ("the point has no value for it", "it needs a value"),
    ("the result has no value for it", "it needs a value"),
    ("`when`", "condition"),
    ("`earlier`", "earlier"),
    ("`per_batch`", "shared by a batch"),
    ("`early_stopping` needs 2 `steps`", "a curve needs 2 steps"),
    ("`min` must be below `max`", "its lower limit must be below its upper"),
    ("a `min`, a `max` or both", "a lower limit, an upper one or both"),
    ("`cost_budget` must", "the budget must"),
    ("`min_distance`", "the least distance"),
    ("target `value`", "target"),
    ("its sd", "its deviation"),
];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Mistake {
    pub message: String,
    /// The key of the row, and the field in it, beside which it belongs.
    pub row: Option<String>,
    pub field: Option<String>,
    pub choices: Vec<Choice>,
    /// The parameter or outcome that the library blamed.
    #[serde(skip)]
    pub quantity: Option<String>,
}

/// An answer to a question: what to type into its row or, with nothing, to forget what was typed.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    label: String,
    set: Option<Fields>,
}

impl Mistake {
    /// A sentence. Names between backticks get quotation marks.
    pub fn new(text: impl AsRef<str>) -> Self {
        let mut message = quoted(text.as_ref());
        // A file's name keeps its case.
        let is_plain = message.split(' ').next().is_some_and(|word| !word.contains(['.', '/']));
        if let Some(first) = message.get_mut(..1).filter(|_| is_plain) {
            first.make_ascii_uppercase();
        }
        message.extend((!message.ends_with(['.', '?'])).then_some('.'));
        Self { message, ..Self::default() }
    }

    pub fn at(self, field: &str) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn in_row(self, key: &str) -> Self {
        Self { row: Some(key.into()), ..self }
    }

    pub fn choice<'a>(
        mut self,
        label: impl AsRef<str>,
        set: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let (label, set) = (quoted(label.as_ref()), Some(set.into_iter().collect()));
        self.choices.push(Choice { label, set });
        self
    }

    pub fn or_discard(mut self, label: &str) -> Self {
        self.choices.push(Choice { label: label.into(), set: None });
        self
    }
}

pub fn quoted(text: &str) -> String {
    let mut marks = ['“', '”'].into_iter().cycle();
    text.chars().map(|each| if each == '`' { marks.next().unwrap_or(each) } else { each }).collect()
}

impl From<Error> for Mistake {
    fn from(error: Error) -> Self {
        let (text, quantity) = plainly(&error);
        let text = WORDING.iter().fold(text, |text, (theirs, ours)| text.replace(theirs, ours));
        Self { quantity, ..Self::new(text) }
    }
}

/// An error without its wrappings, and the quantity at fault.
fn plainly(error: &Error) -> (String, Option<String>) {
    match error {
        Error::Parameter { name, reason } | Error::Outcome { name, reason } => {
            (format!("`{name}`: {reason}"), Some(name.clone()))
        }
        Error::Settings { source, .. } if let Some(cause) = source.downcast_ref() => plainly(cause),
        Error::Unfit { id, source } => {
            let (text, quantity) = plainly(source);
            (format!("trial {id} does not fit. {text}"), quantity)
        }
        Error::NoResults => ("this appears with the first results".into(), None),
        Error::Exhausted => ("every setting has been tried or is awaited".into(), None),
        other => (other.to_string(), None),
    }
}

impl From<anyhow::Error> for Mistake {
    fn from(error: anyhow::Error) -> Self {
        Self::new(crate::console::explain(&error))
    }
}

impl From<serde_json::Error> for Mistake {
    fn from(error: serde_json::Error) -> Self {
        Self::new(format!("the page and the dashboard disagree; reload the page ({error})"))
    }
}
