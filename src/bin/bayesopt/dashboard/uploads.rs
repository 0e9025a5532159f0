//! The files that pages have sent. Each page names its own, so none gets another's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use bayesopt::table::{Column, DecimalMark, Overview, Table};

use super::fields::Fields;
use super::mistake::{Mistake, Result};
use super::{locked, version_of};

/// The oldest files are forgotten once they come to more than this.
const KEPT_BYTES: usize = 256 << 20;
/// The field `read:COLUMN\tCELL` holds what such a cell means.
pub const READ: &str = "read:";
/// What that field holds while the user has not said.
pub const UNANSWERED: &str = "?";

#[derive(Default)]
pub struct Uploads(Mutex<VecDeque<Arc<Upload>>>);

pub struct Upload {
    id: String,
    pub name: String,
    pub bytes: Vec<u8>,
    table: OnceLock<Result<Table>>,
    /// A large sheet takes a while to survey, and is asked about at every keystroke.
    surveyed: Mutex<Option<(String, Arc<Overview>)>>,
}

impl Uploads {
    /// Returns the id by which to ask for the file.
    pub fn keep(&self, name: String, bytes: Vec<u8>) -> String {
        let (id, mut all) = (version_of((&name, &bytes)), locked(&self.0));
        all.retain(|it| it.id != id);
        let (table, surveyed) = Default::default();
        all.push_back(Arc::new(Upload { id: id.clone(), name, bytes, table, surveyed }));
        while all.iter().map(|it| it.bytes.len()).sum::<usize>() > KEPT_BYTES {
            all.pop_front();
        }
        id
    }

    /// The file whose id is in a row's field, if there is one.
    pub fn named_in(&self, fields: &Fields, field: &str) -> Result<Option<Arc<Upload>>> {
        let find = |id: &str| {
            let found = locked(&self.0).iter().find(|it| it.id == id).cloned();
            let lost = "the dashboard no longer has this file; choose it again";
            found.ok_or_else(|| Mistake::new(lost).at(field))
        };
        fields.filled(field).map(find).transpose()
    }
}

impl Upload {
    /// The sheet, with the worksheet, the decimal mark and the spellings that the user has stated.
    pub fn table(&self, stated: &Fields) -> Result<Table> {
        let read = || Ok(Table::from_bytes(&self.name, self.bytes.clone())?);
        let mut table = self.table.get_or_init(read).clone()?;
        if let Some(name) = stated.filled("worksheet") {
            table = table.worksheet(name)?;
        }
        table = match stated.text("decimal") {
            "point" => table.with_decimal_mark(DecimalMark::Point),
            "comma" => table.with_decimal_mark(DecimalMark::Comma),
            _ => table,
        };
        for (column, written, meant) in readings(stated) {
            if table.has(column) {
                table = table.respelt(column, written, meant)?;
            }
        }
        Ok(table)
    }

    pub fn overview(&self, stated: &Fields) -> Result<Arc<Overview>> {
        let (version, mut surveyed) = (version_of(stated), locked(&self.surveyed));
        let overview = match surveyed.take() {
            Some((known, overview)) if known == version => overview,
            _ => Arc::new(self.table(stated)?.overview()?),
        };
        Ok(surveyed.insert((version, overview)).1.clone())
    }
}

/// The field that says what a cell of a column means.
pub fn reading_field(column: &Column, cell: &str) -> String {
    format!("{READ}{}\t{cell}", column.name)
}

/// Each column and cell whose meaning the user has stated, with that meaning.
pub fn readings(stated: &Fields) -> impl Iterator<Item = (&str, &str, &str)> {
    stated.under(READ).filter(|&(_, meant)| meant != UNANSWERED).filter_map(|(place, meant)| {
        place.split_once('\t').map(|(column, written)| (column, written, meant))
    })
}

/// Asks whether a cell is a misspelling of a level, unless the user has said that it is not.
pub fn spelling_question(
    column: &Column,
    (cell, like): (&str, &str),
    stated: &Fields,
) -> Option<Mistake> {
    let field = reading_field(column, cell);
    (stated.raw(&field) != cell).then(|| {
        Mistake::new(format!("the sheet has `{cell}` under `{}`. Is that `{like}`?", column.name))
            .at(&field)
            .choice(format!("Yes, it is `{like}`"), [(&*field, like)])
            .choice("No, it is something else", [(&*field, cell)])
    })
}

/// Asks what a cell such as `<5` or `n.d.` means, among the numbers of a result.
pub fn meaning_question(column: &Column, line: u64, cell: &str) -> Mistake {
    let (field, name) = (reading_field(column, cell), &column.name);
    let text = format!("line {line} has `{cell}` under `{name}`, which is not a number");
    Mistake::new(format!("{text}. What does it mean?"))
        .at(&field)
        .choice("Zero", [(&*field, "0")])
        .choice("Not measured", [(&*field, "")])
        .choice("The experiment failed", [(&*field, "failed")])
}

/// Offers the two decimal marks as answers.
pub fn with_marks(question: Mistake) -> Mistake {
    question
        .choice("Decimals follow a comma", [("decimal", "comma")])
        .choice("Decimals follow a point", [("decimal", "point")])
}

/// The outcome whose deviation a column holds: the one that its heading names, or else the nearest
/// of those that stand before it.
pub fn deviation_of<'a>(heading: &str, before: &[&'a str], all: &[&'a str]) -> Option<&'a str> {
    let is_named = |name: &&&str| {
        let bare = name.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase();
        let spaced =
            |text: &str| format!(" {} ", text.replace(|it: char| !it.is_alphanumeric(), " "));
        spaced(&heading.to_lowercase()).contains(&spaced(&bare))
    };
    all.iter().filter(is_named).max_by_key(|it| it.len()).or(before.last()).or(all.first()).copied()
}
