//! Writing sheets.

use crate::{Error, Optimizer, Point, Result, Trial, Value};

use super::{defused, own_column, sd_field};

/// A heading, and how to get the cell under it.
type Column<'a, Row> = (String, Box<dyn Fn(&Row) -> String + 'a>);

/// Trials to be done, with an empty column for each outcome.
pub fn batch(optimizer: &Optimizer, trials: &[&Trial]) -> Sheet {
    write(&common_columns(optimizer), trials)
}

/// Trials with all that is known of them.
pub fn results(optimizer: &Optimizer, trials: &[&Trial]) -> Sheet {
    let mut columns = common_columns(optimizer);
    for name in optimizer.setup().outcomes() {
        if trials.iter().any(|trial| trial.deviations().contains_key(name)) {
            let sd = move |trial: &&Trial| number(trial.deviations().get(name).copied());
            columns.push((sd_field(name, optimizer), Box::new(sd)));
        }
    }
    let status = |trial: &&Trial| format!("{:?}", trial.status()).to_lowercase();
    columns.push((own_column("status", optimizer), Box::new(status)));
    let reason = |trial: &&Trial| trial.reason().unwrap_or_default().to_owned();
    columns.push((own_column("reason", optimizer), Box::new(reason)));
    write(&columns, trials)
}

/// Points, with each outcome's predicted mean and deviation and, once trials have failed, the
/// chance of success.
pub fn predictions(optimizer: &Optimizer, points: &[Point]) -> Result<Sheet> {
    let mut columns: Vec<Column<usize>> = Vec::new();
    for name in optimizer.space().axes().iter().map(|axis| axis.name()) {
        columns.push((name.into(), Box::new(|&row| setting(&points[row], name))));
    }
    for name in optimizer.setup().outcomes() {
        let estimate = optimizer.model(name)?.estimate(points)?;
        for (heading, cells) in [
            (own_column(&format!("{name}_mean"), optimizer), estimate.mean),
            (sd_field(name, optimizer), estimate.sd),
        ] {
            columns.push((heading, Box::new(move |&row| number(Some(cells[row])))));
        }
    }
    if let Some(chances) = optimizer.success_chances(points)? {
        let cell = move |&row: &usize| number(Some(chances[row]));
        columns.push((own_column("success", optimizer), Box::new(cell)));
    }
    Ok(write(&columns, &Vec::from_iter(0..points.len())))
}

fn common_columns<'a, 't>(optimizer: &'a Optimizer) -> Vec<Column<'a, &'t Trial>> {
    let mut columns: Vec<Column<&Trial>> =
        vec![(own_column("id", optimizer), Box::new(|trial| trial.id().to_string()))];
    if optimizer.space().pool().is_some() {
        let row = |trial: &&Trial| trial.row().map(|row| row.to_string()).unwrap_or_default();
        columns.push((own_column("row", optimizer), Box::new(row)));
    }
    for name in optimizer.space().axes().iter().map(|axis| axis.name()) {
        columns.push((name.into(), Box::new(|trial| setting(trial.point(), name))));
    }
    for name in optimizer.setup().outcomes() {
        columns.push((name.into(), Box::new(|trial| number(trial.value(name)))));
    }
    columns
}

fn setting(point: &Point, name: &str) -> String {
    match point.get(name) {
        Ok(Value::Real(value)) => number(Some(*value)),
        other => other.map(Value::to_string).unwrap_or_default(),
    }
}

/// The shortest text that reads back as the same number, with an exponent if it is extreme.
fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:?}").trim_end_matches(".0").to_owned()).unwrap_or_default()
}

fn write<Row>(columns: &[Column<Row>], rows: &[Row]) -> Sheet {
    let headings = columns.iter().map(|(heading, _)| heading.clone()).collect();
    let cells = rows.iter().map(|row| columns.iter().map(|(_, cell)| cell(row)).collect());
    Sheet(std::iter::once(headings).chain(cells).collect())
}

/// Rows under a header, ready to be saved.
#[derive(Clone, Debug)]
pub struct Sheet(Vec<Vec<String>>);

impl Sheet {
    /// The sheet as a CSV file.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.0 {
            let cells = row.iter().map(|cell| defused(cell));
            writer.write_record(cells).map_err(|error| Error::Table(error.to_string()))?;
        }
        writer.into_inner().map_err(|error| Error::Table(error.to_string()))
    }
}
