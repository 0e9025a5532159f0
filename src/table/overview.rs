//! A table as it was understood, to show before anything is made of it.

use std::collections::HashMap;

use serde::Serialize;

use super::name::{folded, has_word, heads_labels, heads_remarks};
use super::{Row, Table, is_failure, is_no_result};
use crate::{Result, Value};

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
    /// How many cells are empty or, among numbers, say `PENDING`, `failed` or the like.
    pub blank: usize,
    /// Its least and greatest number, if it is numeric.
    pub range: Option<[f64; 2]>,
    /// Its distinct values, unless there are over 200: numbers in order, or text as it first appears.
    /// Text that differs only in letter case, spacing or Unicode form is one value.
    pub levels: Option<Vec<Value>>,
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
    /// The last column that could be a measured number.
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
        // Dates and remarks may not decide the decimal mark.
        let is_used = |&column: &usize| role_by_heading(&self.columns()[column]).is_none();
        let table =
            Self { used: (0..self.columns().len()).filter(is_used).collect(), ..self.clone() };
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
        let could_be_measured = |it: &&mut Column| it.role == Role::Input && it.kind != Kind::Text;
        if let Some(last) = columns.iter_mut().rfind(could_be_measured) {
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

/// What has been seen of a column.
#[derive(Clone, Default)]
struct Tally {
    numbers: Vec<f64>,
    /// How many cells are text other than the words for no result, and how many of those are dates.
    words: usize,
    dates: usize,
    empty: usize,
    /// Each spelling, with its first line and its count, until there are too many.
    spellings: HashMap<String, (u64, usize)>,
    doubts: Vec<Doubt>,
}

impl Tally {
    fn add(&mut self, row: &Row, column: usize) {
        let (cell, line) = (row.cell(column), row.line());
        if cell.is_empty() {
            self.empty += 1;
            return;
        }
        if let Some((_, count)) = self.spellings.get_mut(cell) {
            *count += 1;
        } else if self.spellings.len() <= 4 * MOST_LEVELS {
            self.spellings.insert(cell.into(), (line, 1));
        }
        let doubt = match row.as_number(column) {
            Ok(Some(number)) => return self.numbers.push(number),
            Ok(None) if is_no_result(cell) || is_failure(cell) => return,
            Ok(None) => {
                self.words += 1;
                self.dates += usize::from(is_date(cell));
                Doubt::NotANumber { line, cell: cell.into() }
            }
            Err(_) => {
                self.numbers.push(f64::NAN);
                Doubt::DecimalMark { line, cell: cell.into() }
            }
        };
        self.doubts.extend((self.doubts.len() < MOST_DOUBTS).then_some(doubt));
    }

    fn column(mut self, name: &str, unit: Option<&str>, rows: usize) -> Column {
        let kind = match self.numbers.len() {
            0 if self.words == 0 => Kind::Empty,
            // A few words among numbers are slips.
            numbers if numbers < self.words && 2 * self.dates > self.words => Kind::Date,
            numbers if numbers < self.words => Kind::Text,
            _ if self.numbers.iter().all(|number| number.fract() == 0.0) => Kind::Integer,
            _ => Kind::Real,
        };
        let (mut blank, mut range) = (self.empty, None);
        let levels: Vec<Value> = if matches!(kind, Kind::Text | Kind::Date) {
            let levels = merged(self.spellings);
            self.doubts = if levels.len() <= MOST_LEVELS { misspelt(&levels) } else { Vec::new() };
            levels.into_iter().map(|level| level.text.into()).collect()
        } else {
            blank = rows - self.numbers.len() - self.words;
            self.numbers.retain(|number| !number.is_nan());
            self.numbers.sort_by(f64::total_cmp);
            self.numbers.dedup();
            range = self.numbers.first().zip(self.numbers.last()).map(|(&low, &high)| [low, high]);
            self.numbers.into_iter().map(Value::code).collect()
        };
        let is_unique =
            kind == Kind::Text && (levels.len() == rows || levels.len() > 4 * MOST_LEVELS);
        let role = role_by_heading(name).unwrap_or(match kind {
            Kind::Date => Role::Note,
            _ if is_unique && (heads_labels(name) || rows > super::pool::LABELLED_ROWS) => {
                Role::Label
            }
            Kind::Text if 2 * blank > rows => Role::Note,
            _ => Role::Input,
        });
        let levels = (levels.len() <= MOST_LEVELS).then_some(levels);
        let (name, unit) = (name.into(), unit.map(String::from));
        Column { name, unit, kind, role, blank, range, levels, doubts: self.doubts }
    }
}

/// Whether a cell is like `2027-01-05`, `5.1.27` or `14:30`.
fn is_date(cell: &str) -> bool {
    let is_joint = |each: char| "-./:T ".contains(each);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    cell.split(is_joint).all(is_digits) && (cell.split(is_joint).count() > 2 || cell.contains(':'))
}

struct Level {
    text: String,
    folded: Vec<char>,
    line: u64,
    count: usize,
}

/// The levels that some spellings stand for, in the order in which they appear.
fn merged(spellings: HashMap<String, (u64, usize)>) -> Vec<Level> {
    let (mut spellings, mut levels) = (Vec::from_iter(spellings), Vec::<Level>::new());
    spellings.sort_by_key(|&(_, (line, _))| line);
    for (text, (line, count)) in spellings {
        let folded = Vec::from_iter(folded(&text).chars());
        match levels.iter_mut().find(|level| level.folded == folded) {
            Some(level) => level.count += count,
            None => levels.push(Level { text, folded, line, count }),
        }
    }
    levels
}

fn misspelt(levels: &[Level]) -> Vec<Doubt> {
    let doubt = |level: &Level| {
        let is_like = |it: &&Level| it.count > level.count && is_slip(&level.folded, &it.folded);
        let like = levels.iter().find(is_like)?.text.clone();
        Some(Doubt::Misspelt { line: level.line, cell: level.text.clone(), like })
    };
    levels.iter().filter(|level| level.count == 1).filter_map(doubt).take(MOST_DOUBTS).collect()
}

/// Whether two words differ by one letter or space, or two swapped. `site 1` and `site 2` do not.
fn is_slip(a: &[char], b: &[char]) -> bool {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (left, right) = (&a[start..], &b[start..]);
    let end = left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count();
    let (left, right) = (&left[..left.len() - end], &right[..right.len() - end]);
    let is_swap = left.len() == 2 && left.iter().eq(right.iter().rev());
    b.len() > 4
        && (left.len().max(right.len()) == 1 || is_swap)
        && !left.iter().chain(right).any(|each| each.is_numeric())
}
