//! The steps that a program prints on its way to a result. Its keeper passes them on to the run.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use bayesopt::operation::Entry;
use bayesopt::{Optimizer, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::verdict::{number_in, object};

/// A longer line is no step, and is not kept in memory.
const LINE_BYTES: u64 = 1 << 20;

/// One line of a program's output that has a `step`.
#[derive(Serialize, Deserialize)]
pub struct Step {
    fields: Map<String, Value>,
    /// How long the program had run.
    seconds: f64,
}

impl Step {
    /// Tells the optimizer, which may then stop the trial if `may_stop`. An error says what is wrong
    /// with the line.
    pub fn record(&self, optimizer: &mut Optimizer, id: u64, may_stop: bool) -> Result<(), String> {
        if !optimizer.trial(id).is_ok_and(|trial| trial.status() == Status::Pending) {
            return Ok(());
        }
        let step = number_in(&self.fields, "step")?.flatten();
        let step = step.filter(|&step| f64::from(step as u32) == step);
        let step = step.ok_or("`step` must be a whole number, counted from 1")? as u32;
        let mut entry = Entry { cost: Some(self.seconds), ..Entry::default() };
        for name in optimizer.setup().measured_outcomes() {
            entry.values.extend(number_in(&self.fields, name)?.map(|value| (name.into(), value)));
        }
        let recorded = if may_stop {
            optimizer.progress(id, step, entry.measurement()).map(drop)
        } else {
            optimizer.record_step(id, step, entry.measurement())
        };
        recorded.map_err(|error| error.to_string())
    }
}

/// The lines of a file that is still being written.
pub struct Lines {
    file: BufReader<File>,
    unfinished: Vec<u8>,
}

impl Lines {
    pub fn new(file: File) -> Self {
        Self { file: BufReader::new(file), unfinished: Vec::new() }
    }

    /// Reads each line that was finished since the last call. If the file `is_whole`, its end finishes one.
    pub fn read<T>(
        &mut self,
        is_whole: bool,
        mut parse: impl FnMut(&str) -> Option<T>,
    ) -> io::Result<Vec<T>> {
        // A program may print faster than this reads, so it goes no further than today's end.
        let left = self.file.get_ref().metadata()?.len();
        let left = left.saturating_sub(io::Seek::stream_position(&mut self.file)?);
        let (mut new, mut parsed) = ((&mut self.file).take(left), Vec::new());
        loop {
            let count = (&mut new).take(LINE_BYTES).read_until(b'\n', &mut self.unfinished)?;
            let is_long = self.unfinished.len() as u64 >= LINE_BYTES;
            if self.unfinished.ends_with(b"\n") || is_long || (is_whole && count == 0) {
                let text = String::from_utf8_lossy(&self.unfinished);
                parsed.extend(text.split('\r').filter_map(&mut parse));
                self.unfinished.clear();
            }
            if count == 0 {
                return Ok(parsed);
            }
        }
    }
}

/// A keeper's side: it copies the steps among its program's `output` to the file that the run reads.
pub struct Relay {
    pub output: Lines,
    pub steps: File,
}

impl Relay {
    pub fn pass_on(&mut self, seconds: f64, has_ended: bool) -> io::Result<()> {
        let step = |line: &str| {
            let line = line.trim_start_matches('\u{feff}');
            let fields = line.contains("\"step\"").then(|| object(line).ok())??;
            fields.contains_key("step").then_some(Step { fields, seconds })
        };
        for step in self.output.read(has_ended, step)? {
            self.steps.write_all((serde_json::to_string(&step)? + "\n").as_bytes())?;
        }
        Ok(())
    }
}
