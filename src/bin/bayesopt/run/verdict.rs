//! What became of one trial, and how it is read from the program's output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use bayesopt::operation::Entry;
use bayesopt::{Measurement, Optimizer, Result, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use bayesopt::sheet::sd_field;

/// Only this much of the end of a file is read, since a simulator's log can be huge.
const TAIL_BYTES: u64 = 1 << 20;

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
    pub fn read(path: &Path, name: &str) -> Self {
        let text = match tail(path) {
            Ok(text) => text,
            Err(error) => return Self::Failed(format!("{name} cannot be read: {error}")),
        };
        let text = text.trim_start_matches('\u{feff}');
        let Some(line) = last_line(text) else { return Self::Failed(format!("{name} is empty")) };
        match (
            line.parse::<f64>(),
            serde_json::from_str(line).or_else(|_| serde_json::from_str(text)),
        ) {
            (Ok(number), _) if number.is_finite() => Self::Number(number),
            (Ok(_), _) => Self::Failed(format!("the result was {line}")),
            (_, Ok(object)) => Self::Object(object),
            _ => Self::Failed(format!(
                "the last line of {name} is not a number or a JSON object: {}",
                shortened(line)
            )),
        }
    }

    /// Tells the optimizer, and returns the reason if the trial gave no result.
    pub fn record(&self, optimizer: &mut Optimizer, id: u64) -> Result<Option<String>> {
        // Someone else may have closed the trial meanwhile, and then their word stands.
        if !matches!(optimizer.trial(id)?.status(), Status::Pending | Status::Cancelled) {
            return Ok(None);
        }
        let told = match self {
            Self::Lost(reason) => return optimizer.cancel(id).map(|()| Some(reason.clone())),
            Self::Failed(reason) => Err(reason.clone()),
            Self::Number(number) => Ok(Measurement::from(*number)),
            Self::Object(object) => measurement(object, optimizer),
        };
        let told =
            told.and_then(|told| optimizer.tell(id, told).map_err(|error| error.to_string()));
        if let Err(reason) = told {
            optimizer.fail(id, &reason)?;
        }
        Ok(optimizer.trial(id)?.reason().map(String::from))
    }
}

/// The outcomes in an object, with their deviations. The program may print other fields too.
fn measurement(object: &Map<String, Value>, optimizer: &Optimizer) -> Result<Measurement, String> {
    let number = |name: &str| match object.get(name) {
        None => Ok(None),
        Some(Value::Null) => Ok(Some(None)),
        Some(value) => value
            .as_f64()
            .map(|value| Some(Some(value)))
            .ok_or_else(|| format!("`{name}` is not a number: {}", shortened(&value.to_string()))),
    };
    let mut entry = Entry::default();
    for name in optimizer.setup().outcomes() {
        entry.values.extend(number(name)?.map(|value| (name.into(), value)));
        entry
            .sd
            .get_or_insert_default()
            .extend(number(&sd_field(name, optimizer))?.flatten().map(|sd| (name.into(), sd)));
    }
    Ok(entry.measurement())
}

/// The last thing that a program wrote to a file, for a message.
pub fn last_words(path: &Path) -> Option<String> {
    last_line(&tail(path).ok()?).map(shortened)
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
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
