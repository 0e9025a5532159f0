//! Making a study, and changing it.
//!
//! A form is rows of text fields. They start as what the study or the uploaded sheets say, and the page
//! sends only the fields that were edited. So another upload keeps the user's choices, and whatever is
//! not edited stays in the study file as it was written.

mod columns;
mod describe;
mod file;
mod plan;
mod quantity;
mod save;
mod sheet;

use std::sync::Arc;

use bayesopt::Study;
use bayesopt::operation::Campaign;
use bayesopt::store::Files;
use bayesopt::table::parse_list;
use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{Edits, Fields};
use super::mistake::{Mistake, Result};
use super::uploads::Uploads;
use super::version_of;
use plan::Plan;
pub use save::save;
use sheet::Sheet;

/// The key of the row that holds the settings of the study as a whole.
const STUDY: &str = "study";
/// The kinds of row of which there may be several. The key `KIND:=NAME` is a row that was there,
/// and `KIND:+ANYTHING` one that the user added.
const QUANTITY: &str = "quantity";
const SUM: &str = "sum";
const CARDINALITY: &str = "cardinality";
const RELATED: &str = "related";

#[derive(Default, Serialize)]
struct Row {
    key: String,
    fields: Fields,
    /// The fields that the user has edited.
    #[serde(skip)]
    edited: Fields,
    /// What its column holds.
    seen: Option<String>,
    /// Its list of levels, as it is understood.
    levels: Vec<String>,
    /// What the saved study calls it, and its role there.
    #[serde(skip)]
    was: Option<(String, String)>,
    /// The headings of its columns.
    in_results: Option<String>,
    in_pool: Option<String>,
}

impl Row {
    fn new(key: String, fields: Fields) -> Self {
        Self { key, fields, ..Self::default() }
    }

    fn overlay(&mut self, edited: Option<&Fields>) {
        for fields in [&mut self.fields, &mut self.edited] {
            fields.0.extend(edited.cloned().unwrap_or_default().0);
        }
    }

    fn is_edited(&self) -> bool {
        !self.edited.0.is_empty()
    }

    fn name(&self) -> &str {
        // A saved name is taken just as it is.
        if self.edited.has("name") { self.fields.text("name") } else { self.fields.raw("name") }
    }

    fn role(&self) -> &str {
        self.fields.text("role")
    }
}

struct Form {
    /// The study file and its settings, which are empty if there is none.
    text: String,
    old: Study,
    campaign: Option<Arc<Campaign>>,
    rows: Vec<Row>,
    results: Option<Sheet>,
    pool: Option<Sheet>,
    /// Faults and questions, all of which must be settled.
    mistakes: Vec<Mistake>,
}

impl Form {
    fn new(
        files: &Files,
        campaign: Option<Arc<Campaign>>,
        edits: &Edits,
        uploads: &Uploads,
    ) -> Result<Self> {
        let text = if campaign.is_some() { files.study_text()? } else { String::new() };
        let old = if campaign.is_some() { file::parse(&text)? } else { Study::default() };
        let mut mistakes = Vec::from_iter(conflict(&text, edits));
        let [results, pool] = ["results", "pool"].map(|key| {
            let read = Sheet::read(key, edits.get(key)?, uploads);
            read.map_err(|it| mistakes.push(it.in_row(key))).ok()?
        });
        let mut rows = describe::rows(&old, campaign.as_deref());
        if campaign.is_none() {
            rows.extend(columns::rows(results.as_ref(), pool.as_ref(), edits));
        }
        let added = edits.keys().filter(|key| key.contains(":+") && !key.contains(":="));
        rows.extend(added.map(|key| Row::new(key.clone(), describe::blank("input"))));
        for row in &mut rows {
            row.overlay(edits.get(&row.key));
            row.levels =
                parse_list(row.fields.raw("levels")).into_iter().map(String::from).collect();
            if let (Some(pool), Some((name, _))) = (&pool, &row.was) {
                row.in_pool = pool.table.heading_of(name).map(String::from);
            }
        }
        rows.retain(|row| !row.fields.is_on("removed"));
        let mut form = Self { text, old, campaign, rows, results, pool, mistakes };
        form.mistakes.extend(columns::questions(&form));
        Ok(form)
    }

    fn rows_of(&self, kind: &'static str) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(move |row| row.key.split(':').next() == Some(kind))
    }

    /// The quantities in a role, but for blank rows that were left alone.
    fn in_role(&self, role: &'static str) -> impl Iterator<Item = &Row> + Clone {
        let is_used = |row: &&Row| row.is_edited() || !row.name().is_empty();
        self.rows_of(QUANTITY).filter(move |row| row.role() == role).filter(is_used)
    }

    /// Whether the inputs' ranges and levels are whatever the pool has.
    fn is_from_pool(&self) -> bool {
        (self.pool.is_some() || self.old.pool.is_some()) && self.old.parameters.is_empty()
    }
}

/// The question to ask if the study file is no longer the one that the edits were made to.
fn conflict(text: &str, edits: &Edits) -> Option<Mistake> {
    let (seen, latest) = (edits.get(STUDY)?.filled("version")?, version_of(text));
    let question = if seen == latest {
        return None;
    } else if seen == version_of("") {
        Mistake::new("this study has been made elsewhere meanwhile, so it cannot be made here too")
    } else {
        Mistake::new("the set-up was changed elsewhere while you edited it. The form now shows those changes, with yours on top")
            .choice("Keep my changes", [("version", &*latest)])
    };
    Some(question.or_discard("Forget my changes").in_row(STUDY).at("version"))
}

/// The form with these edits, and all that stands in the way of saving it.
pub fn review(
    files: &Files,
    campaign: Option<Arc<Campaign>>,
    edits: &Edits,
    uploads: &Uploads,
) -> Result<Value> {
    let form = Form::new(files, campaign, edits, uploads)?;
    let faults = Plan::new(&form, files, uploads).err().unwrap_or_default();
    let summary = |sheet: &Option<Sheet>| sheet.as_ref().map(Sheet::summary);
    Ok(json!({
        "version": version_of(&form.text),
        "exists": form.campaign.is_some(),
        "hasTrials": form.campaign.as_ref().is_some_and(|it| !it.optimizer.trials().is_empty()),
        "fromPool": form.is_from_pool(),
        "poolFile": form.old.pool.as_ref().map(|pool| pool.path.to_string_lossy()),
        "sheets": {"results": summary(&form.results), "pool": summary(&form.pool)},
        "rows": form.rows,
        "mistakes": Vec::from_iter(form.mistakes.iter().chain(&faults)),
    }))
}
