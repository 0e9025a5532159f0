//! The rows of a new study's form: one for each column of the results and the pool.

use bayesopt::table::{Column, Kind, Role, format_list};

use super::sheet::Sheet;
use super::{Form, QUANTITY, Row, describe};
use crate::dashboard::fields::Edits;
use crate::dashboard::mistake::Mistake;
use crate::dashboard::uploads::deviation_of;

/// An outcome whose name has one of these words is taken to be better when it is less.
const UNWANTED: [&str; 7] = ["cost", "price", "loss", "error", "impurity", "waste", "toxicity"];
/// The most levels that are quoted from a column.
const QUOTED: usize = 6;

fn key(heading: &str) -> String {
    format!("{QUANTITY}:={heading}")
}

pub fn rows(results: Option<&Sheet>, pool: Option<&Sheet>, edits: &Edits) -> Vec<Row> {
    let mut rows = Vec::new();
    for (sheet, column) in columns_of(results) {
        rows.push(Row { in_results: Some(column.name.clone()), ..guess(sheet, column) });
    }
    // The surest matches are made first, so that a looser one takes no column that they need.
    let mut spare = Vec::from_iter(columns_of(pool));
    for strictness in 0..3 {
        for row in rows.iter_mut().filter(|row| row.in_pool.is_none()) {
            let heading = row.in_results.clone().unwrap_or_default();
            let is_same = |&(pool, column): &(&Sheet, &Column)| match strictness {
                0 => edits.get(&row.key).is_some_and(|it| it.raw("same") == column.name),
                1 => column.name == heading,
                _ => {
                    pool.table.heading_of(&heading) == Some(&column.name)
                        || results.and_then(|it| it.table.heading_of(&column.name))
                            == Some(&heading)
                }
            };
            let Some((pool, column)) = spare.iter().position(is_same).map(|at| spare.remove(at))
            else {
                continue;
            };
            if row.role() == "input" {
                // The pool has more rows to judge by.
                *row = Row {
                    key: row.key.clone(),
                    in_results: Some(heading),
                    ..candidate(pool, column)
                };
            }
            row.in_pool = Some(column.name.clone());
            row.overlay(edits.get(&key(&column.name)));
        }
    }
    for (pool, column) in spare {
        let mut row = candidate(pool, column);
        if row.role() == "outcome" {
            row.seen = row.seen.map(|seen| seen + ". A pool's values do not count as results");
            // The results say what is measured.
            row.fields.set_any("role", results.map(|_| "note"));
        }
        rows.push(row);
    }

    let role_of = |row: &Row| {
        edits.get(&row.key).and_then(|it| it.filled("role")).unwrap_or(row.role()).to_owned()
    };
    let name_of = |row: &Row| {
        edits.get(&row.key).and_then(|it| it.filled("name")).unwrap_or(row.name()).to_owned()
    };
    let outcomes = rows.iter().enumerate().filter(|(_, row)| role_of(row) == "outcome");
    let outcomes = Vec::from_iter(outcomes.map(|(at, row)| (at, name_of(row))));
    let all = Vec::from_iter(outcomes.iter().map(|(_, name)| &**name));
    for (at, row) in rows.iter_mut().enumerate().filter(|(_, row)| !row.edited.has("of")) {
        let before = &all[..outcomes.partition_point(|&(other, _)| other < at)];
        row.fields.set_any("of", deviation_of(row.name(), before, &all));
    }
    for role in ["input", "outcome"] {
        let key = format!("{QUANTITY}:{role}");
        if edits.contains_key(&key) || rows.iter().all(|row| role_of(row) != role) {
            rows.push(Row::new(key, describe::blank(role)));
        }
    }
    rows
}

fn columns_of(sheet: Option<&Sheet>) -> impl Iterator<Item = (&Sheet, &Column)> {
    sheet.into_iter().flat_map(|sheet| sheet.overview.columns.iter().map(move |it| (sheet, it)))
}

fn candidate(pool: &Sheet, column: &Column) -> Row {
    let mut row = Row { in_pool: Some(column.name.clone()), ..guess(pool, column) };
    if column.is_role_by_place && column.kind != Kind::Empty {
        row.fields.set("role", "input");
    }
    row
}

fn guess(sheet: &Sheet, column: &Column) -> Row {
    let mut fields = describe::blank(match column.role {
        Role::Input if column.kind != Kind::Empty => "input",
        Role::Outcome => "outcome",
        Role::Deviation => "deviation",
        Role::Label => "label",
        _ => "note",
    });
    fields.set("name", &column.name);
    fields.set(
        "type",
        match column.kind {
            Kind::Integer => "integer",
            Kind::Real | Kind::Empty => "real",
            _ => "categorical",
        },
    );
    fields.set_any("low", column.range.map(|[low, _]| low));
    fields.set_any("high", column.range.map(|[_, high]| high));
    let levels = sheet.levels(column);
    fields.set("levels", format_list(&levels));
    let name = column.name.to_lowercase();
    if name.split(|it: char| !it.is_alphabetic()).any(|word| UNWANTED.contains(&word)) {
        fields.set("goal", "minimize");
    }
    Row { seen: Some(contents(column, &levels)), ..Row::new(key(&column.name), fields) }
}

fn contents(column: &Column, levels: &[String]) -> String {
    let mut text = match (column.kind, column.range) {
        (Kind::Empty, _) => return "empty".into(),
        (_, Some([low, high])) => format!("numbers from {low} to {high}"),
        (Kind::Integer | Kind::Real, None) => "numbers".into(),
        _ if levels.is_empty() => "many different texts".into(),
        _ if levels.len() > QUOTED => {
            format!("{} and {} more", levels[..QUOTED].join(" · "), levels.len() - QUOTED)
        }
        _ => levels.join(" · "),
    };
    text.extend(column.unit.iter().map(|unit| format!(", in {unit}")));
    text.extend((column.blank > 0).then(|| format!("; {} empty", column.blank)));
    text
}

/// The doubts about each sheet's cells, and about inputs that only one of the two sheets has.
pub fn questions(form: &Form) -> Vec<Mistake> {
    let mut questions = Vec::<Mistake>::new();
    for row in form.rows_of(QUANTITY) {
        // Of a pool, only the inputs are read.
        let (results, pool) =
            (form.results.as_ref(), form.pool.as_ref().filter(|_| row.role() == "input"));
        let columns = [results.zip(row.in_results.as_ref()), pool.zip(row.in_pool.as_ref())];
        let own = columns
            .into_iter()
            .flatten()
            .flat_map(|(sheet, heading)| sheet.questions(heading, row));
        let slips = results.zip(pool).and_then(|(results, pool)| results.slips(row, pool));
        for question in own.chain(slips.unwrap_or_default()) {
            // One answer settles every cell with the same text, and a decimal mark the whole sheet.
            let is_same = |it: &Mistake| {
                it.field.is_some() && (&it.row, &it.field) == (&question.row, &question.field)
            };
            if !questions.iter().any(is_same) {
                questions.push(question);
            }
        }
    }
    if form.pool.is_none() {
        return questions;
    }
    let unmatched = Vec::from_iter(form.in_role("input").filter(|row| row.in_results.is_none()));
    let strays = Vec::from_iter(form.in_role("input").filter(|row| row.in_pool.is_none()));
    for row in strays.iter().filter(|row| !row.name().is_empty()) {
        let question = Mistake::new(format!(
            "the pool has no column `{}`, so it cannot be an input. What is it?",
            row.name()
        ));
        let others = unmatched
            .iter()
            .filter(|_| row.in_results.is_some())
            .filter_map(|it| it.in_pool.as_deref());
        let question = others.fold(question, |it, other| {
            it.choice(format!("The pool's `{other}`"), [("same", other)])
        });
        let question = question
            .choice("An outcome", [("role", "outcome")])
            .choice("A note", [("role", "note")]);
        questions.push(question.in_row(&row.key));
    }
    let is_named = form
        .in_role("label")
        .any(|row| row.in_results.is_some() && (row.in_pool.is_some() || row.name() == "row"));
    for row in unmatched.iter().filter(|_| form.results.is_some() && strays.is_empty() && !is_named)
    {
        let question = Mistake::new(format!(
            "the results have no column `{}`, so nothing can be learnt about it",
            row.name()
        ));
        questions.push(question.choice("Do not use it", [("role", "note")]).in_row(&row.key));
    }
    questions
}
