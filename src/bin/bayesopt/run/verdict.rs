//! What became of one trial, and how it is read from the program's output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use bayesopt::operation::Entry;
use bayesopt::{Optimizer, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, from_value};

use bayesopt::sheet::sd_field;

/// Only this much of the end of a file is read, since a simulator's log can be huge.
const TAIL_BYTES: u64 = 1 << 20;

/// What a keeper leaves for the run.
pub struct Report {
    pub verdict: Verdict,
    /// How long the program ran.
    pub seconds: Option<f64>,
    /// The outcomes that the study had when the program started. It cannot know of later ones.
    pub outcomes: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Number(f64),
    Object(Map<String, Value>),
    /// The point is bad, for this reason.
    Failed(String),
    /// The worker was lost, which says nothing about the point.
    Lost(String),
}

impl Verdict {
    /// The result at the end of a file, which messages call `name`.
    pub fn read(file: io::Result<File>, name: &str) -> Self {
        let text = match file.and_then(|file| tail(&file)) {
            Ok(text) => text,
            Err(error) => return Self::Failed(format!("{name} cannot be read: {error}")),
        };
        let text = text.trim_start_matches('\u{feff}');
        let Some(line) = last_line(text) else { return Self::Failed(format!("{name} is empty")) };
        match (line.parse::<f64>(), object(line).or_else(|_| object(text))) {
            (Ok(number), _) if number.is_finite() => Self::Number(number),
            (Ok(_), _) => Self::Failed(format!("the result was {line}")),
            (_, Ok(object)) => Self::Object(object),
            _ => Self::Failed(format!(
                "the last line of {name} is not a number or a JSON object: {}",
                shortened(line)
            )),
        }
    }
}

impl Report {
    /// One JSON object, with the verdict among its fields. serde's `flatten` would fail to read its
    /// numbers when another crate turns on serde_json's `arbitrary_precision`.
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        let mut fields = serde_json::to_value(&self.verdict)?;
        (fields["seconds"], fields["outcomes"]) =
            (self.seconds.into(), self.outcomes.clone().into());
        serde_json::to_vec(&fields)
    }

    pub fn from_json(bytes: &[u8]) -> serde_json::Result<Self> {
        let mut fields: Map<String, Value> = serde_json::from_slice(bytes)?;
        let mut take = |name| fields.remove(name).unwrap_or_default();
        let (seconds, outcomes) = (take("seconds").as_f64(), from_value(take("outcomes"))?);
        Ok(Self { verdict: from_value(fields.into())?, seconds, outcomes })
    }

    /// Closes an open trial, and returns the reason if it gave no result.
    pub fn record(&self, optimizer: &mut Optimizer, id: u64) -> Result<Option<String>> {
        let entry = match &self.verdict {
            Verdict::Lost(reason) => return optimizer.cancel(id).map(|()| Some(reason.clone())),
            Verdict::Failed(reason) => Err(reason.clone()),
            Verdict::Number(number) => {
                let first = optimizer.setup().measured_outcomes().into_iter().take(1);
                self.entry(&first.map(|name| (name.into(), (*number).into())).collect(), optimizer)
            }
            Verdict::Object(object) => self.entry(object, optimizer),
        };
        let tell =
            |entry: Entry| optimizer.tell(id, entry.measurement()).map_err(|it| it.to_string());
        if let Err(reason) = entry.and_then(tell) {
            optimizer.fail_at_cost(id, &reason, self.seconds)?;
        }
        Ok(optimizer.trial(id)?.reason().map(String::from))
    }

    /// The outcomes in an object, with their deviations. The program may print other fields too.
    fn entry(&self, object: &Map<String, Value>, optimizer: &Optimizer) -> Result<Entry, String> {
        let number = |name: &str| number_in(object, name);
        let unmeasured = object.get("unmeasured").and_then(Value::as_array);
        let mut entry = Entry { cost: self.seconds, ..Entry::default() };
        for name in optimizer.setup().measured_outcomes() {
            let is_new = self.outcomes.as_ref().is_some_and(|old| old.iter().all(|it| it != name));
            let is_listed = unmeasured.is_some_and(|names| names.iter().any(|it| it == name));
            if is_listed || (is_new && !object.contains_key(name)) {
                entry.unmeasured.insert(name.into());
                continue;
            }
            entry.values.extend(number(name)?.map(|value| (name.into(), value)));
            let sd = number(&sd_field(name, optimizer))?.flatten();
            entry.sd.get_or_insert_default().extend(sd.map(|sd| (name.into(), sd)));
        }
        Ok(entry)
    }
}

/// A field, if the object has it, and its number unless it is `null`.
pub fn number_in(object: &Map<String, Value>, name: &str) -> Result<Option<Option<f64>>, String> {
    let number = |value: &Value| match value.as_f64() {
        None if !value.is_null() => {
            Err(format!("`{name}` is not a number: {}", shortened(&value.to_string())))
        }
        number => Ok(number),
    };
    object.get(name).map(number).transpose()
}

/// A JSON object as Python prints it, where `NaN`, `Infinity` and `-Infinity` count as `null`.
pub fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    // Only numbers are taken from the object, so a text value that changes too does no harm.
    let swap = |text: String, word| {
        let pieces: Vec<&str> = text.split(word).collect();
        pieces[1..].iter().fold(pieces[0].to_owned(), |done, next| {
            let is_value = done.trim_end().ends_with([':', ',', '[']);
            done + if is_value { "null" } else { word } + next
        })
    };
    serde_json::from_str(text).or_else(|_| {
        serde_json::from_str(&["NaN", "-Infinity", "Infinity"].into_iter().fold(text.into(), swap))
    })
}

/// The last thing that a program wrote to a file, for a message.
pub fn last_words(file: &File) -> Option<String> {
    let text = tail(file).ok()?;
    let words = shortened(last_line(&text)?);
    let wants_terminal = ["/dev/tty", "terminal"].iter().any(|word| words.contains(word));
    Some(if wants_terminal { words + " (a trial has no terminal to read from)" } else { words })
}

fn tail(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn last_line(text: &str) -> Option<&str> {
    text.rsplit(['\n', '\r']).map(str::trim).find(|line| !line.is_empty())
}

fn shortened(line: &str) -> String {
    line.chars().filter(|letter| !letter.is_control()).take(200).collect()
}
