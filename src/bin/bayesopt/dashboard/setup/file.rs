//! Changing the study file, so that all that is not changed stays as it was written.

use bayesopt::Study;
use bayesopt::store::to_toml;
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::describe::{PARTS, general};
use super::{Form, STUDY};
use crate::dashboard::mistake::{Mistake, Result};

/// The settings in a study file, with paths as they are written.
pub fn parse(text: &str) -> Result<Study> {
    toml_edit::de::from_str(text).map_err(unusable)
}

fn unusable(error: impl std::fmt::Display) -> Mistake {
    Mistake::new(format!("the study file cannot be used: {error}"))
}

/// The text of the study file with the settings of `study`, and the parts that the form chooses.
pub fn rewritten(form: &Form, study: &Study) -> Result<String> {
    let text = if form.campaign.is_some() { form.text.clone() } else { to_toml(study)? };
    let mut document: DocumentMut = text.parse().map_err(unusable)?;
    if form.campaign.is_some() {
        let [old, new] = [&form.old, study].map(toml_edit::ser::to_document);
        merge_tables(
            document.as_table_mut(),
            old.map_err(unusable)?.as_table(),
            new.map_err(unusable)?.as_table(),
        );
    }
    let saved = general(&form.old);
    for row in form.rows_of(STUDY) {
        for (part, _) in
            PARTS.into_iter().filter(|(part, _)| row.fields.text(part) != saved.text(part))
        {
            let may_drop = row.fields.is_on(&format!("drop_{part}"));
            choose(&mut document, part, row.fields.text(part), may_drop)?;
        }
    }
    Ok(document.to_string())
}

/// Sets a part's kind. Its options stay if the new kind has them too, and otherwise go only by consent.
fn choose(document: &mut DocumentMut, part: &str, kind: &str, may_drop: bool) -> Result<()> {
    let written =
        document.get(part).and_then(Item::as_table_like).into_iter().flat_map(|it| it.iter());
    let options = written.filter(|&(key, _)| key != "kind").map(|(key, _)| format!("`{key}`"));
    let options = Vec::from_iter(options).join(", ");
    if !options.is_empty() {
        assign(&mut document[part]["kind"], &toml_edit::value(kind));
        if parse(&document.to_string()).is_ok() {
            return Ok(());
        } else if !may_drop {
            return Err(Mistake::new(format!("the study file sets {options} for the present choice, which the new one does not have"))
                .choice("Delete those options", [(&*format!("drop_{part}"), "yes")])
                .in_row(STUDY)
                .at(part));
        }
    }
    match kind {
        "" => drop(document.remove(part)),
        _ => put(document.as_table_mut(), part, &toml_edit::value(kind)),
    }
    Ok(())
}

fn is_same(a: &Item, b: &Item) -> bool {
    a.to_string().trim() == b.to_string().trim()
}

/// Makes in `written` the changes that lead from `old` to `new`.
fn merge_tables(written: &mut dyn TableLike, old: &dyn TableLike, new: &dyn TableLike) {
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        written.remove(key);
    }
    for (key, new) in new.iter() {
        let is_merged = match (written.get_mut(key), old.get(key)) {
            (_, Some(old)) if is_same(old, new) => true,
            (Some(written), Some(old)) => merge(written, old, new).is_some(),
            _ => false,
        };
        if !is_merged {
            put(written, key, new);
        }
    }
}

/// The same for tables, or lists of them. It does nothing to anything else.
fn merge(written: &mut Item, old: &Item, new: &Item) -> Option<()> {
    if let Some((old, new)) = old.as_table_like().zip(new.as_table_like()) {
        merge_tables(written.as_table_like_mut()?, old, new);
        return Some(());
    }
    let (old, new) = (old.as_array()?, new.as_array()?);
    let name = |it: &Value| it.as_inline_table()?.get("name")?.as_str().map(String::from);
    let mut items = Vec::new();
    for value in new {
        let is_it = |it: &Value| match name(it) {
            None => it.to_string().trim() == value.to_string().trim(),
            own => own == name(value),
        };
        let at = old.iter().position(is_it);
        let mut item = at.and_then(|at| written.get(at).cloned()).unwrap_or_else(|| value.into());
        let old = at.and_then(|at| old.get(at)?.as_inline_table());
        if let (Some(item), Some(old), Some(new)) =
            (item.as_table_like_mut(), old, value.as_inline_table())
        {
            merge_tables(item, old, new);
        }
        items.push((at, item));
    }
    match written {
        Item::ArrayOfTables(tables) if !items.is_empty() => {
            // Tables are written in the order of their places in the file, which must not undo ours.
            let is_in_order = items.iter().filter_map(|(at, _)| *at).is_sorted();
            *tables = items.into_iter().filter_map(|(_, item)| item.into_table().ok()).collect();
            tables.iter_mut().filter(|_| !is_in_order).for_each(|table| table.set_position(None));
        }
        Item::Value(Value::Array(array)) => {
            let last = array.iter().last().and_then(|it| it.decor().prefix()?.as_str());
            let indent =
                last.and_then(|it| it.rfind('\n').map(|at| &it[at..])).unwrap_or(" ").to_owned();
            array.clear();
            for (at, item) in items {
                let value = item.into_value().ok()?;
                array.push_formatted(if at.is_some() {
                    value
                } else {
                    value.decorated(&*indent, "")
                });
            }
        }
        _ => return None,
    }
    Some(())
}

fn put(table: &mut dyn TableLike, key: &str, new: &Item) {
    match table.get_mut(key) {
        Some(item) if item.is_value() => assign(item, new),
        _ => {
            table.remove(key);
            table.insert(key, new.clone());
        }
    }
}

/// Replaces a value, and keeps the comment beside it.
fn assign(item: &mut Item, new: &Item) {
    let old = std::mem::replace(item, new.clone());
    if let Some((new, old)) = item.as_value_mut().zip(old.as_value()) {
        *new.decor_mut() = old.decor().clone();
    }
}
