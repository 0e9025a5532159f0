//! Making a study file from the page, and changing its settings.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use bayesopt::Study;
use bayesopt::sheet::{self, Rules};
use bayesopt::store::Store;
use bayesopt::table::Table;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toml_edit::DocumentMut;
use toml_edit::ser::ValueSerializer;

/// The parts of a study file that the page may change.
const SETTINGS: [&str; 4] = ["strategy", "kernel", "acquisition", "batch"];
/// A column with more distinct values than this is not offered as a list.
const MOST_LEVELS: usize = 200;

/// The files that were uploaded for a study that does not exist yet.
#[derive(Default)]
pub struct Uploads {
    results: Option<Table>,
    pool: Option<Vec<u8>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewStudy {
    study: Study,
    /// Whether to start from the uploaded results.
    results: bool,
}

impl Uploads {
    pub fn take_results(&mut self, bytes: Vec<u8>) -> Result<Value> {
        let table = Table::from_bytes("the results", bytes)?;
        let summary = summary(&table)?;
        self.results = Some(table);
        Ok(summary)
    }

    pub fn take_pool(&mut self, bytes: Vec<u8>) -> Result<Value> {
        let summary = summary(&Table::from_bytes("the pool", bytes.clone())?)?;
        self.pool = Some(bytes);
        Ok(summary)
    }

    /// Writes the study's files: all of them, or none.
    pub fn create(
        &mut self,
        store: &Store,
        NewStudy { mut study, results }: NewStudy,
    ) -> Result<()> {
        let results = results.then(|| self.results.as_ref().context("upload the results again"));
        let results = results.transpose()?;
        let path = store.files().study().with_extension("pool.csv");
        if let Some(pool) = &mut study.pool {
            ensure!(!path.exists(), "{} already exists: move it away first", path.display());
            pool.path = path.file_name().unwrap_or_default().into();
            std::fs::write(&path, self.pool.as_ref().context("upload the pool again")?)?;
        }
        let created = bayesopt::store::to_toml(&study).map_err(Into::into).and_then(|text| {
            store.create(&text, |campaign| {
                let rules = Rules { past: true, ..Rules::default() };
                results.map(|table| sheet::tell(campaign, table, rules)).transpose()?;
                Ok(())
            })
        });
        match created {
            Ok(()) => *self = Self::default(),
            Err(_) if study.pool.is_some() => std::fs::remove_file(&path)?,
            Err(_) => {}
        }
        created
    }
}

/// What a column holds, for the user to choose its role by.
#[derive(Default)]
struct Column {
    numbers: Vec<f64>,
    words: usize,
    levels: BTreeSet<String>,
}

fn summary(table: &Table) -> Result<Value> {
    let names = table.columns().iter().filter(|name| !name.is_empty());
    let mut columns: Vec<_> = names.map(|name| (name, Column::default())).collect();
    let mut rows = 0;
    for row in table.rows()? {
        let row = row?;
        rows += 1;
        for (name, column) in &mut columns {
            let text = row.text(name)?;
            match row.number(name) {
                Ok(number) => column.numbers.extend(number),
                Err(_) => column.words += 1,
            }
            if column.levels.len() <= MOST_LEVELS && !text.is_empty() {
                column.levels.insert(text.into());
            }
        }
    }
    let columns = columns.into_iter().map(|(name, column)| column.describe(name));
    Ok(json!({"rows": rows, "columns": Vec::from_iter(columns)}))
}

impl Column {
    fn describe(mut self, name: &str) -> Value {
        self.numbers.sort_by(f64::total_cmp);
        // A few words among numbers are slips, which are reported when the study is made.
        let is_numeric = self.numbers.len() > self.words;
        self.numbers.dedup();
        let (count, levels) = if is_numeric {
            (self.numbers.len(), json!(self.numbers))
        } else {
            (self.levels.len(), json!(self.levels))
        };
        json!({
            "name": name,
            "range": is_numeric.then(|| [self.numbers.first(), self.numbers.last()]),
            "whole": self.numbers.iter().all(|number| number.fract() == 0.0),
            "levels": (count <= MOST_LEVELS).then_some(levels),
        })
    }
}

/// A study file with some settings replaced or, where null, removed. The rest stays as it was written.
pub fn with_changes(text: &str, changes: &Map<String, Value>) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    for (name, value) in changes {
        ensure!(
            SETTINGS.contains(&name.as_str()),
            "`{name}` can be changed in the study file only"
        );
        if value.is_null() {
            document.remove(name);
        } else {
            document[name] = value.serialize(ValueSerializer::new())?.into();
        }
    }
    Ok(document.to_string())
}
