//! How well a row of a sheet fits a trial that the study already has.

use super::notes::Gists;
use crate::operation::Entry;
use crate::optimizer::rounding::rounding_error;
use crate::space::RESOLUTION;
use crate::{Domain, Error, Optimizer, Point, Result, Space, Status, Trial};

/// Rounding explains a difference of at most this share of a range.
const MOST_ROUNDING: f64 = 0.025;

/// Why a row may be taken for a trial, the surest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// The same settings, values and notes.
    Copy,
    /// The same settings and values, with notes added, dropped or reworded.
    Edited,
    /// The same, but one has outcomes that the other lacks.
    Overlaps,
    /// The row has only outcomes that the trial lacks, and notes that agree.
    Completes,
    /// The same, under another date, as for a late assay.
    CompletesLater,
    /// The trial is pending, at just these settings.
    Awaited,
    /// The same settings and values under another date: a replicate, unless the sheet is an old one.
    Redated,
    /// The values fit, and the settings are rounded to ones that could not have been suggested.
    Strayed,
    /// The values fit, and the settings are rounded, or else they are a new point close by.
    Rounded,
    /// The trial is pending, and the settings are rounded.
    AwaitedRounded,
}

/// A trial that a row may be taken for.
pub(super) struct Known<'a> {
    pub trial: &'a Trial,
    pub x: Vec<f64>,
    notes: Gists<'a>,
}

impl<'a> Known<'a> {
    /// `None` for a withdrawn trial that no longer suits the space.
    pub fn new(trial: &'a Trial, space: &Space) -> Option<Self> {
        Some(Self { trial, x: space.encode(trial.point()).ok()?, notes: Gists::of(trial.notes()) })
    }
}

/// What a row says was done, and what came out.
pub(super) struct Claim<'a> {
    entry: &'a Entry,
    pub x: Vec<f64>,
    /// How far each coordinate may be from one that was rounded to it.
    pub slack: Vec<f64>,
    /// Whether its settings could not have been suggested.
    pub is_stray: bool,
    has_failed: bool,
    notes: Gists<'a>,
}

impl<'a> Claim<'a> {
    /// The claim of an entry, whose settings in full are `point`.
    pub fn new(entry: &'a Entry, point: &Point, optimizer: &Optimizer) -> Result<Self> {
        let space = optimizer.space();
        let x = coordinates(point, space)?;
        let is_row = space.rows().map(|rows| rows.find(&x).is_some());
        let slack = space.axes().iter().zip(&x).map(|(axis, &x)| {
            let is_real = matches!(axis.parameter().domain, Domain::Real { .. });
            let written = point.real(axis.name()).ok().filter(|_| is_real && is_row != Some(true));
            // On a log scale the way down is the longer one.
            let least = written.map(|number| axis.to_coordinate(number - rounding_error(number)));
            RESOLUTION
                + least.map_or(0.0, |least| (x - least.unwrap_or(f64::MIN)).min(MOST_ROUNDING))
        });
        let is_lost = |name: &String| entry.values.get(name) == Some(&None);
        Ok(Self {
            slack: slack.collect(),
            is_stray: is_row == Some(false) || !space.contains(&x),
            has_failed: optimizer.setup().objectives().iter().any(|it| is_lost(&it.name)),
            notes: Gists::of(&entry.notes),
            entry,
            x,
        })
    }

    /// How it fits a trial, and the largest difference in any coordinate.
    pub fn fit(&self, known: &Known) -> Option<(Fit, f64)> {
        let (trial, distance) = (known.trial, self.distance(&known.x)?);
        let is_exact = distance <= RESOLUTION;
        let is_other_row =
            trial.label().is_some() && self.entry.row.is_some_and(|row| Some(row) != trial.row());
        let fit = match trial.status() {
            Status::Pending if is_other_row => return None,
            Status::Pending if is_exact => Fit::Awaited,
            Status::Pending => Fit::AwaitedRounded,
            _ => match self.fit_of_result(known, is_other_row)? {
                fit if is_exact => fit,
                Fit::Redated => return None,
                _ if self.is_stray => Fit::Strayed,
                _ => Fit::Rounded,
            },
        };
        Some((fit, if is_exact { 0.0 } else { distance }))
    }

    /// Whether it contradicts nothing in the result of its own trial.
    pub fn agrees_with(&self, known: &Known) -> bool {
        self.distance(&known.x).is_some() && self.fit_of_result(known, false).is_some()
    }

    fn distance(&self, x: &[f64]) -> Option<f64> {
        let mut gaps =
            self.x.iter().zip(x).map(|(own, other)| (own - other).abs()).zip(&self.slack);
        gaps.try_fold(0.0, |most, (gap, &slack)| (gap <= slack).then_some(gap.max(most)))
    }

    fn fit_of_result(&self, Known { trial, notes, .. }: &Known, is_other_row: bool) -> Option<Fit> {
        let (mut shared, mut new) = (0, 0);
        for (name, value) in &self.entry.values {
            match (*value, trial.value(name)) {
                // A spreadsheet keeps 15 digits, and may save only 10.
                (Some(a), Some(b)) if (a - b).abs() <= 1e-9 * b.abs() => shared += 1,
                (_, Some(_)) => return None,
                (value, None) => new += usize::from(value.is_some()),
            }
        }
        // A failure that was retracted still has its reason.
        let had_failed = trial.status() != Status::Complete && trial.reason().is_some();
        let is_apart = || is_other_row || self.notes.are_at_odds(notes);
        if shared == 0 && !self.has_failed {
            let fit = if is_apart() { Fit::CompletesLater } else { Fit::Completes };
            return (trial.status() == Status::Complete && !is_other_row).then_some(fit);
        }
        Some(match () {
            () if had_failed != self.has_failed => return None,
            () if is_apart() => Fit::Redated,
            () if new > 0 || self.entry.unmeasured.iter().any(|it| trial.value(it).is_some()) => {
                Fit::Overlaps
            }
            () if self.notes.are_same(notes) => Fit::Copy,
            () => Fit::Edited,
        })
    }
}

/// The coordinates of a row's settings. They may be from before a parameter was added or dropped,
/// and in a pool's space may have new categories.
pub(super) fn coordinates(given: &Point, space: &Space) -> Result<Vec<f64>> {
    let settings = space.axes().iter().map(|axis| axis.parameter()).filter_map(|parameter| {
        let value = given.get(&parameter.name).ok().or(parameter.earlier.as_ref())?;
        Some((&parameter.name, value.clone()))
    });
    let point: &Point = &settings.collect();
    space.encode(point).or_else(|_| space.admitting(point)?.encode(point)).map_err(|error| {
        match error {
            Error::Parameter { name, .. } if point.get(&name).is_err() => Error::invalid(format!(
                "there is no value for `{name}`: its cell is empty, or no column has that name"
            )),
            other => other,
        }
    })
}
