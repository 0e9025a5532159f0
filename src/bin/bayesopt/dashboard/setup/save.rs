//! Saving a form: all of it, or nothing.

use std::fs;
use std::path::PathBuf;

use bayesopt::operation::Campaign;
use bayesopt::sheet::{self, Rules};
use bayesopt::store::Store;
use bayesopt::table::Table;
use bayesopt::{Optimizer, Study};
use serde_json::{Value, json};

use super::describe::PARTS;
use super::plan::{Attachment, Plan};
use super::{CARDINALITY, Form, QUANTITY, Row, STUDY, SUM, file};
use crate::dashboard::fields::Edits;
use crate::dashboard::mistake::{Mistake, Result};
use crate::dashboard::uploads::Uploads;

/// A word of the library's complaint, and the field that it is then about.
const QUANTITY_FIELDS: [(&str, &str); 11] = [
    ("earlier", "earlier"),
    ("condition", "when"),
    ("descriptor", "file"),
    ("formula", "formula"),
    ("“range”", "most"),
    ("“weight”", "weight"),
    ("“reference”", "reference"),
    ("noise", "noise"),
    ("limit", "max"),
    ("one of its values", "levels"),
    ("is not a number", "type"),
];
const STUDY_FIELDS: [(&str, &str); 6] = [
    ("Rule “", "rules"),
    ("rule “", "rules"),
    ("A curve", "steps"),
    ("“fidelity”", "fidelity"),
    ("The budget", "cost_budget"),
    ("least distance", "min_distance"),
];

pub fn save(store: &mut Store, edits: &Edits, uploads: &Uploads) -> Result<Value> {
    let files = store.files().clone();
    let campaign = files.study().exists().then(|| store.read()).transpose()?;
    let form = Form::new(&files, campaign, edits, uploads)?;
    form.mistakes.iter().try_for_each(|mistake| Err(mistake.clone()))?;
    let plan = Plan::new(&form, &files, uploads).map_err(|mut all| all.swap_remove(0))?;

    let mut contents =
        Vec::from_iter(plan.attached.iter().map(|it| (&it.path, it.upload.bytes.clone())));
    if let Some((sheet, pool)) = form.pool.as_ref().zip(plan.study.pool.as_ref()) {
        let names =
            form.rows.iter().filter_map(|row| Some((row.in_pool.as_ref()?, row.name().into())));
        let clean = renamed(&sheet.table, names).and_then(|table| {
            // A fault is to be found in the user's own file, whose lines are the ones that they know.
            let others = Vec::from_iter(pool.ignore.iter().chain(&pool.label).cloned());
            if form.is_from_pool() {
                table.pool(&pool.categorical, &others)?;
            }
            Ok(table.to_csv()?)
        });
        contents.push((&pool.path, clean.map_err(|it| it.in_row("pool"))?));
    }
    let mut written = Vec::<PathBuf>::new();
    let mut write = || {
        for (name, bytes) in &contents {
            written.push(files.folder().join(name));
            let path = files.folder().join(name);
            fs::write(&path, bytes).map_err(|source| bayesopt::Error::File { path, source })?;
        }
        if form.campaign.is_some() {
            change(store, &form, &plan.study)
        } else {
            create(store, &form, &plan.study)
        }
    };
    let saved = write();
    if saved.is_err() && files.study_text().unwrap_or_default() == form.text {
        written.iter().for_each(|path| drop(fs::remove_file(path)));
    }
    saved.map_err(|mistake| placed(plan.attached.iter().fold(mistake, in_attachment), &form))
}

/// A fault in a file is told under the name that the user knows it by.
fn in_attachment(mistake: Mistake, file: &Attachment) -> Mistake {
    match mistake.message.split_once(&*file.path.to_string_lossy()) {
        Some((_, rest)) => {
            Mistake::new(format!("{}{rest}", file.upload.name)).in_row(&file.row).at("file")
        }
        None => mistake,
    }
}

fn renamed<'a>(
    table: &Table,
    mut names: impl Iterator<Item = (&'a String, String)>,
) -> Result<Table> {
    Ok(names.try_fold(table.clone(), |table, (heading, name)| {
        if *heading == name || name.is_empty() { Ok(table) } else { table.renamed(heading, &name) }
    })?)
}

fn create(store: &Store, form: &Form, study: &Study) -> Result<Value> {
    let mut note = None;
    store.create(&file::rewritten(form, study)?, |campaign| {
        let Some(results) = &form.results else { return Ok(()) };
        let name = |row: &Row| match row.role() {
            "deviation" => sheet::sd_field(row.fields.raw("of"), &campaign.optimizer),
            "cost" => "cost".into(),
            _ => row.name().into(),
        };
        let names = form.rows.iter().filter_map(|row| Some((row.in_results.as_ref()?, name(row))));
        let told = renamed(&results.table, names).and_then(|table| {
            Ok(sheet::tell(campaign, &table, Rules { past: true, ..Rules::default() })?)
        });
        note = Some(format!("The study is made: {}.", told.map_err(|it| it.in_row("results"))?));
        Ok::<_, Mistake>(())
    })?;
    Ok(json!({"note": note}))
}

fn change(store: &mut Store, form: &Form, study: &Study) -> Result<Value> {
    let (mut last, mut interim) = (study.clone(), study.clone());
    let is_input = |name: &String| form.in_role("input").any(|row| row.name() == name);
    let has_trials = form.campaign.iter().any(|it| !it.optimizer.trials().is_empty());
    let mut recasts = Vec::new();
    for row in form.rows_of(QUANTITY).filter(|row| has_trials && row.is_edited()) {
        let (name, role) = row.was.as_ref().map_or((row.name(), ""), |(name, role)| (name, role));
        let is_kept_as_note = row.role() == "note" && role != "outcome";
        if !is_kept_as_note
            && (row.role() == "outcome" && row.edited.has("formula")
                || (name, role) != (row.name(), row.role()))
        {
            recasts.push((name, row.name(), row));
        }
        if role == "input" && (row.role() != "input" || name != row.name()) {
            interim.dropped.push(name.into());
            last.dropped.extend(is_kept_as_note.then(|| name.into()));
        }
    }
    recasts.retain(|(.., row)| row.role() != "outcome" || !row.fields.is_on("formula"));
    let is_outcome = |name: &String| form.in_role("outcome").any(|row| row.name() == name);
    interim.dropped.retain(|name| !is_input(name));
    last.dropped.retain(|name| !is_input(name) && !is_outcome(name));
    // The trials are carried over under looser settings, which they then no longer need.
    interim.pool.iter_mut().for_each(|pool| pool.may_change |= study.pool != form.old.pool);

    let texts = [file::rewritten(form, &interim)?, file::rewritten(form, &last)?];
    if !recasts.is_empty() {
        let mut located = file::parse(&texts[0])?;
        located.paths_mut().for_each(|path| *path = store.files().folder().join(&path));
        let builder = located.builder()?;
        let fresh: Optimizer = builder.clone().build()?;
        store.update(|Campaign { optimizer, .. }| {
            recasts
                .iter()
                .for_each(|(old, new, _)| sheet::recast(optimizer, fresh.setup(), old, new));
            builder.resume(optimizer.state())
        })?;
    }
    let mut expected = &form.text;
    for text in &texts {
        if text != expected {
            let changed =
                || Mistake::new("the study file has just been changed elsewhere; save again");
            store.edit(|now| if now == expected { Ok(text.clone()) } else { Err(changed()) })?;
        }
        expected = text;
    }
    for (old, new, row) in recasts {
        if old != new && row.was.as_ref().is_some_and(|(_, role)| role == row.role()) {
            store.update(|campaign| {
                sheet::finish_renaming(&mut campaign.optimizer, old);
                Ok::<_, Mistake>(())
            })?;
        }
    }
    Ok(json!({"note": "The set-up is saved."}))
}

/// Puts a fault that the library found in the whole study beside the field that it is about.
fn placed(mistake: Mistake, form: &Form) -> Mistake {
    let field = |fields: &[(&str, &'static str)]| {
        fields.iter().find(|(word, _)| mistake.message.contains(word)).map(|&(_, field)| field)
    };
    let name = mistake.quantity.as_deref();
    let quantity =
        form.rows_of(QUANTITY).find(|row| Some(row.name()) == name && row.role() != "note");
    let kind = if mistake.message.contains("cardinality") { CARDINALITY } else { SUM };
    let mut limits = form.rows_of(kind).chain(form.rows_of(CARDINALITY));
    let limit = limits.find(|row| name.is_some_and(|name| row.fields.raw("terms").contains(name)));
    let is_limit =
        ["cardinality", "linear constraint"].iter().any(|it| mistake.message.contains(it));
    let blamed_part = |row: &Row| {
        let is_named = |kind: &str| mistake.message.to_lowercase().contains(kind);
        let mut parts = PARTS.into_iter().map(|(part, _)| part);
        parts.find(|part| {
            row.edited.filled(part).is_some_and(|kind| is_named(kind) || is_named(part))
        })
    };
    let (key, field) = match (field(&STUDY_FIELDS), quantity, limit) {
        _ if mistake.row.is_some() => return mistake,
        (_, _, Some(row)) if is_limit => (&*row.key, "terms"),
        (Some(field), ..) => (STUDY, field),
        (_, Some(row), _) => (&*row.key, field(&QUANTITY_FIELDS).unwrap_or("name")),
        (_, _, Some(row)) => (&*row.key, "terms"),
        _ if let Some(part) = form.rows_of(STUDY).find_map(blamed_part) => (STUDY, part),
        _ => return mistake,
    };
    mistake.in_row(key).at(field)
}
