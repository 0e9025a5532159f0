//! An uploaded sheet as it is understood, and what only the user can say about it.

use std::sync::Arc;

use bayesopt::table::{Column, Doubt, Overview, Table};
use serde_json::{Value, json};

use super::Row;
use crate::dashboard::fields::Fields;
use crate::dashboard::mistake::{Mistake, Result, quoted};
use crate::dashboard::uploads::{
    READ, UNANSWERED, Uploads, meaning_question, reading_field, readings, spelling_question,
    with_marks,
};

pub struct Sheet {
    /// The key of its row in the form.
    key: &'static str,
    stated: Fields,
    pub table: Table,
    pub overview: Arc<Overview>,
}

impl Sheet {
    pub fn read(key: &'static str, stated: &Fields, uploads: &Uploads) -> Result<Option<Self>> {
        let Some(upload) = uploads.named_in(stated, "file")? else { return Ok(None) };
        let (overview, mut stated) = (upload.overview(stated)?, stated.clone());
        // The study is to be told the worksheet that was shown.
        stated.set_any("worksheet", overview.worksheet.as_ref());
        for column in &overview.columns {
            for (variant, level) in &column.variants {
                let field = reading_field(column, variant);
                if !stated.has(&field) || stated.text(&field) == UNANSWERED {
                    stated.set(&field, level);
                }
            }
        }
        Ok(Some(Self { key, table: upload.table(&stated)?, stated, overview }))
    }

    pub fn column(&self, heading: &str) -> Option<&Column> {
        self.overview.columns.iter().find(|column| column.name == heading)
    }

    /// A column's levels, with the spellings that the user has said to be levels of their own.
    pub fn levels(&self, column: &Column) -> Vec<String> {
        let variants = column.variants.iter().map(|(variant, _)| variant.clone());
        let apart = variants.filter(|it| self.stated.raw(&reading_field(column, it)) == it);
        column.levels.iter().flatten().map(ToString::to_string).chain(apart).collect()
    }

    /// The doubts about a column that matter in the role and type that its row gives it.
    pub fn questions(&self, heading: &str, row: &Row) -> Vec<Mistake> {
        let Some(column) = self.column(heading) else { return Vec::new() };
        let is_list =
            row.role() == "input" && matches!(row.fields.text("type"), "categorical" | "ordinal");
        let is_number = !is_list && !matches!(row.role(), "label" | "note");
        let found = |line: &u64, cell: &str| format!("line {line} has `{cell}` under `{heading}`");
        let question = |doubt: &Doubt| match doubt {
            Doubt::DecimalMark { line, cell } if is_number => {
                let question = ". Which mark comes before this sheet's decimals?";
                Some(with_marks(Mistake::new(found(line, cell) + question).at("decimal")))
            }
            Doubt::NotANumber { line, cell } if is_number && row.role() == "input" => {
                let fault =
                    ", which is not a number. Correct the sheet, or make that input a category";
                Some(Mistake::new(found(line, cell) + fault))
            }
            Doubt::NotANumber { line, cell } if is_number => {
                Some(meaning_question(column, *line, cell))
            }
            Doubt::Misspelt { cell, like, .. } if is_list => {
                spelling_question(column, (cell, like), &self.stated)
            }
            _ => None,
        };
        column.doubts.iter().filter_map(question).map(|it| it.in_row(self.key)).collect()
    }

    /// The doubts about a column's levels that are nearly, but not quite, among the pool's.
    pub fn slips(&self, row: &Row, pool: &Self) -> Option<Vec<Mistake>> {
        let column = self.column(row.in_results.as_ref()?)?;
        let known = pool.levels(pool.column(row.in_pool.as_ref()?)?);
        let slips = column.slips_from(&known).into_iter();
        Some(
            slips
                .filter_map(|it| spelling_question(column, it, &self.stated))
                .map(|it| it.in_row(self.key))
                .collect(),
        )
    }

    /// What the page shows of the sheet itself.
    pub fn summary(&self) -> Value {
        let reading = |(column, written, meant): (&str, &str, &str)| {
            let is_variant =
                self.column(column).is_some_and(|it| it.variants.iter().any(|it| it.0 == written));
            let text = match meant {
                "" => format!("`{written}` under `{column}` is not measured."),
                _ if meant == written => {
                    format!("`{written}` under `{column}` is a level of its own.")
                }
                _ => format!("`{written}` under `{column}` is read as `{meant}`."),
            };
            let undo = if is_variant && meant != written { written } else { UNANSWERED };
            json!({"text": quoted(&text), "field": format!("{READ}{column}\t{written}"), "undo": undo})
        };
        let Overview { rows, worksheet, worksheets, header_line, passed_over, .. } =
            &*self.overview;
        json!({
            "rows": rows, "worksheet": worksheet, "worksheets": worksheets, "headerLine": header_line,
            "passedOver": passed_over, "readings": Vec::from_iter(readings(&self.stated).map(reading)),
        })
    }
}
