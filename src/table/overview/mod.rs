//! A table as it was understood, to show before anything is made of it.

mod spelling;
mod tally;

use serde::Serialize;

use super::name::{folded, has_word, heads_remarks};
use super::{Table, is_no_result};
use crate::{Result, Value};
use tally::Tally;

/// A column with more distinct values than this has no list of them.
const MOST_LEVELS: usize = 200;
/// No more than this many doubts are listed for a column.
const MOST_DOUBTS: usize = 10;

/// What [`Table::overview`] found. In serde it is ready for a page to show.
///
/// ```
/// use bayesopt::table::{Kind, Role, Table};
///
/// let text = "Screen 4\nRun,heat,yield,SD\n,°C,%,%\n1,40,71.5,2\n2,60,PENDING,\n";
/// let overview = Table::from_bytes("results", text.into())?.overview()?;
/// assert_eq!((overview.rows, overview.passed_over.len()), (2, 2));
/// let roles = Vec::from_iter(overview.columns.iter().map(|column| column.role));
/// assert_eq!(roles, [Role::Label, Role::Input, Role::Outcome, Role::Deviation]);
/// assert_eq!(overview.columns[1].kind, Kind::Integer);
/// assert_eq!(overview.columns[1].range, Some([40.0, 60.0]));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// In a workbook, the worksheet that was read.
    pub worksheet: Option<String>,
    /// Every worksheet that is visible and not empty.
    pub worksheets: Vec<String>,
    /// The line of the header, counted from 1.
    pub header_line: u64,
    /// How many rows of data there are.
    pub rows: usize,
    /// The columns that have a heading.
    pub columns: Vec<Column>,
    /// The rows that are neither the header nor data.
    pub passed_over: Vec<PassedOver>,
}

/// A row of an [`Overview`] that is neither the header nor data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// Its line, counted from 1.
    pub line: u64,
    /// What it was taken for: `title`, `units` or `repeated header`.
    pub reason: &'static str,
    /// Its cells that are not empty.
    pub cells: Vec<String>,
}

/// A column of an [`Overview`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// What stands under the heading in a row of units.
    pub unit: Option<String>,
    /// What most of its cells hold.
    pub kind: Kind,
    /// What it is probably for, by its heading, its kind and its place.
    pub role: Role,
    /// Whether it is taken for an outcome only because of its place, which in a pool says nothing.
    pub is_role_by_place: bool,
    /// How many cells are empty or, among numbers, say `PENDING`, `failed` or the like.
    pub blank: usize,
    /// Its least and greatest number, if it is numeric.
    pub range: Option<[f64; 2]>,
    /// Its distinct values, unless there are over 200: numbers in order, or text as it first appears.
    /// Text that differs only in letter case, spacing or Unicode form is one value.
    pub levels: Option<Vec<Value>>,
    /// Each other spelling of one of those levels, and the level.
    pub variants: Vec<(String, String)>,
    /// The first ten things about it that only the user can settle.
    pub doubts: Vec<Doubt>,
}

/// What a [`Column`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Nothing yet.
    Empty,
    /// Whole numbers.
    Integer,
    /// Other numbers.
    Real,
    /// Dates or times.
    Date,
    /// Anything else.
    Text,
}

/// What a [`Column`] is probably for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A setting.
    Input,
    /// The last column that could be a measured number, one before a deviation, or one headed `yield` or the like.
    Outcome,
    /// The deviation of an outcome's noise.
    Deviation,
    /// The name or number of each row.
    Label,
    /// A date, an operator or a remark.
    Note,
}

/// A cell of a [`Column`] that only the user can settle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Doubt {
    /// The `cell` on this `line` is a number such as `1,250`, whose decimal mark must be stated.
    DecimalMark { line: u64, cell: String },
    /// The `cell` on this `line` is text among numbers.
    NotANumber { line: u64, cell: String },
    /// The `cell` on this `line` is one letter away from the commoner level `like`.
    Misspelt { line: u64, cell: String, like: String },
}

impl Table {
    /// The table as it was understood: its columns, what they hold, and the rows passed over.
    ///
    /// # Errors
    /// As for [`rows`](Self::rows).
    pub fn overview(&self) -> Result<Overview> {
        let table = self.using_all_but_notes();
        let (mut tallies, mut rows) = (vec![Tally::default(); self.columns().len()], 0);
        for row in table.rows()? {
            let row = row?;
            tallies.iter_mut().enumerate().for_each(|(column, tally)| tally.add(&row, column));
            rows += 1;
        }
        let describe = |((tally, name), &at): ((Tally, &String), &usize)| {
            let mut units = self.layout.units.iter().map(|record| record.cell(at));
            tally.column(name, units.find(|unit| !is_no_result(unit)), rows)
        };
        let columns = tallies.into_iter().zip(self.columns()).zip(&self.layout.positions);
        let mut columns = Vec::from_iter(columns.map(describe));
        // As in `mean, SD, n`.
        for at in 1..columns.len() {
            let [before, column] = &mut columns[at - 1..=at] else { continue };
            match (before.role, column.role) {
                (Role::Input, Role::Deviation) if before.range.is_some() => {
                    (before.role, before.is_role_by_place) = (Role::Outcome, true);
                }
                (Role::Deviation, Role::Input) if folded(&column.name) == "n" => {
                    column.role = Role::Note
                }
                _ => {}
            }
        }
        let could_be_measured = |it: &&mut Column| {
            it.role == Role::Outcome || it.role == Role::Input && it.kind != Kind::Text
        };
        if let Some(last) = columns.iter_mut().rfind(could_be_measured) {
            last.is_role_by_place |= last.role == Role::Input;
            last.role = Role::Outcome;
        }
        Ok(Overview {
            worksheet: self.worksheet_name().map(String::from),
            worksheets: self.source.worksheets().iter().map(|it| it.name.clone()).collect(),
            header_line: self.layout.header.line,
            rows,
            columns,
            passed_over: self.passed_over()?,
        })
    }

    /// Dates and remarks may not decide the decimal mark.
    pub(super) fn using_all_but_notes(&self) -> Self {
        let is_used = |&column: &usize| role_by_heading(&self.columns()[column]).is_none();
        Self { used: (0..self.columns().len()).filter(is_used).collect(), ..self.clone() }
    }

    pub(crate) fn passed_over(&self) -> Result<Vec<PassedOver>> {
        let (layout, mut passed) = (&self.layout, Vec::new());
        let top = layout.top().count();
        for (index, record) in self.source.records(layout.view)?.enumerate() {
            let record = record?;
            let reason = match index {
                _ if index < layout.titles.len() => "title",
                _ if index > layout.titles.len() && index < top => "units",
                _ if index >= top && layout.is_repeated(&record) => "repeated header",
                _ => continue,
            };
            let cells = record.filled().map(|at| record.cell(at).into()).collect();
            passed.push(PassedOver { line: record.line, reason, cells });
        }
        Ok(passed)
    }
}

/// Whether a heading names something that is measured, and hardly ever set.
fn heads_outcome(heading: &str) -> bool {
    const WORDS: [&str; 12] = [
        "yield",
        "purity",
        "impurity",
        "conversion",
        "selectivity",
        "ee",
        "fitness",
        "titer",
        "titre",
        "objective",
        "response",
        "accuracy",
    ];
    has_word(heading, &WORDS)
}

fn role_by_heading(heading: &str) -> Option<Role> {
    const DEVIATIONS: [&str; 7] =
        ["sd", "std", "stdev", "stddev", "sem", "deviation", "uncertainty"];
    const NOTES: [&str; 7] = ["date", "datum", "timestamp", "operator", "status", "reason", "well"];
    const COUNTERS: [&str; 9] =
        ["run", "trial", "entry", "exp", "experiment", "no", "nr", "row", "index"];
    let is_counter = |word: &str| word.is_empty() || COUNTERS.contains(&word);
    if has_word(heading, &DEVIATIONS) {
        Some(Role::Deviation)
    } else if heads_remarks(heading) || has_word(heading, &NOTES) {
        Some(Role::Note)
    } else {
        let counts = folded(heading).split([' ', '_', '.', '#']).all(is_counter);
        (counts || has_word(heading, &["id"])).then_some(Role::Label)
    }
}
