//! Telling a sheet, so that telling it again adds only what is new in it.

use super::Summary;
use super::amend::entry_of;
use super::claim::{Claim, Known};
use super::headings;
use super::matching::assign;
use super::notes::Gist;
use super::read::Reader;
use crate::operation::{Campaign, Entry};
use crate::table::Table;
use crate::{Error, Point, Result, Status, Trial};

/// How a sheet is told. The [module](super) has an example.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Let a row replace the result that its trial already has.
    pub amend: bool,
    /// The id column is not this study's, as in the export of another.
    pub past: bool,
}

/// Records the results in a table. Each row closes its pending trial, fills in a result that lacked
/// some outcomes, is known already, or is added as a new trial.
///
/// # Errors
/// If a row is faulty or ambiguous, or contradicts its trial's result. Nothing has changed.
pub fn tell(campaign: &mut Campaign, table: &Table, rules: Rules) -> Result<Summary> {
    let optimizer = &campaign.optimizer;
    let reader = Reader::new(table, optimizer, !rules.past)?;
    let (table, absent) = (&reader.table, reader.absent_outcomes());
    if rules.amend && reader.id.is_none() {
        return Err(table.error(format!(
            "--amend needs a column `{}`, to say which trials to correct; `export` lists the ids",
            headings::own("id", optimizer)
        )));
    }
    if absent.len() == optimizer.setup().measured_outcomes().len() {
        table.column(&absent[0])?;
    }
    let mut summary = Summary { absent, passed_over: table.passed_over()?, ..Summary::default() };
    let mut rows = Vec::new();
    for row in table.rows()? {
        let row = row?;
        match reader.entry(&row)? {
            Some(entry) => rows.push((row.line(), entry)),
            None => summary.empty += 1,
        }
    }
    let at = |line: u64| move |error: Error| table.error(format!("line {line}: {error}"));

    let mut claims = Vec::new();
    for (line, entry) in rows.iter().filter(|(_, entry)| entry.id.is_none()) {
        let point = entry.params.clone().unwrap_or_default();
        claims.push(Claim::new(entry, &point, optimizer).map_err(at(*line))?);
    }
    let taken = rows.iter().filter_map(|(_, entry)| entry.id).collect();
    let found = assign(&claims, campaign, taken, rules.past);
    let mut found = found.into_iter().zip(&claims);

    let absent_deviations = reader.absent_deviations();
    let mut teller = Teller { campaign: campaign.clone(), summary, absent_deviations };
    for (line, entry) in &rows {
        teller.summary.notes.extend(entry.notes.keys().cloned());
        let told = match entry.id {
            Some(id) => teller.tell_trial(id, entry.clone(), rules),
            None => match found.next() {
                Some((Some(trial), claim)) if trial.is_open() => {
                    // Settings that only rounding has put off a mixture or a pool are kept as suggested.
                    let params = entry.params.clone().filter(|_| !claim.is_stray);
                    teller.record(Entry { id: Some(trial.id()), params, ..entry.clone() })
                }
                Some((Some(trial), _)) => teller.update(trial, entry.clone()),
                _ => teller.record(entry.clone()),
            },
        };
        told.map_err(at(*line))?;
    }
    *campaign = teller.campaign;
    Ok(teller.summary)
}

/// A copy of the campaign, which replaces it once every row has been told.
struct Teller {
    campaign: Campaign,
    summary: Summary,
    absent_deviations: Vec<String>,
}

impl Teller {
    /// Tells a row that has an id.
    fn tell_trial(&mut self, id: u64, mut entry: Entry, rules: Rules) -> Result<()> {
        let Campaign { optimizer, replaced, .. } = &self.campaign;
        let trial = optimizer.trial(id)?;
        if trial.is_open() {
            return self.record(entry);
        }
        if rules.amend {
            let old = entry_of(trial, optimizer);
            let is_absent = |name: &String| self.summary.absent.contains(name);
            entry.values.extend(old.values.into_iter().filter(|(name, _)| is_absent(name)));
            let is_kept = |name: &String| {
                self.absent_deviations.contains(name)
                    && matches!(entry.values.get(name), Some(Some(_)))
            };
            let kept =
                Vec::from_iter(old.sd.into_iter().flatten().filter(|(name, _)| is_kept(name)));
            entry.sd.get_or_insert_default().extend(kept);
            return self.record(entry);
        }
        let fits = |version: &&Trial| {
            let point = entry.params.iter().fold(version.point().clone(), Point::overlaid);
            let claim = Claim::new(&entry, &point, optimizer).ok();
            let known = Known::new(version, optimizer.space());
            claim.zip(known).is_some_and(|(claim, known)| claim.agrees_with(&known))
        };
        let older = replaced.iter().filter(|it| it.id() == id);
        let version = [trial].into_iter().chain(older).find(fits).cloned();
        match version {
            Some(version) => self.update(&version, entry),
            None if trial.status() == Status::Retracted => {
                Err(Error::trial(id, "its result was retracted; use --amend to give it another"))
            }
            None => Err(Error::trial(
                id,
                "it already has a different result or other settings; use --amend to change that, \
                 or leave the id empty for a replicate",
            )),
        }
    }

    /// Gives a trial this result, or adds one.
    fn record(&mut self, mut entry: Entry) -> Result<()> {
        let optimizer = &self.campaign.optimizer;
        let absent = self.summary.absent.iter().filter(|name| !entry.values.contains_key(*name));
        entry.unmeasured.extend(absent.cloned());
        match entry.id {
            Some(_) => entry.row = None,
            None => entry.params = entry.params.filter(|_| entry.row.is_none()),
        }
        let old = entry.id.map(|id| optimizer.trial(id).cloned()).transpose()?;
        let id = entry.id.unwrap_or(optimizer.trials().len() as u64);
        self.campaign.record(&entry)?;
        let (trial, space) = (self.campaign.optimizer.trial(id)?, self.campaign.optimizer.space());
        if old.as_ref() == Some(trial) {
            self.summary.known += 1;
        } else {
            self.summary.recorded += 1;
            let is_outside = space.encode(trial.point()).is_ok_and(|x| !space.contains(&x));
            self.summary.outside += usize::from(is_outside);
        }
        Ok(())
    }

    /// Adds to a trial the outcomes, notes and cost that are new since it was told as `version`.
    fn update(&mut self, version: &Trial, mut entry: Entry) -> Result<()> {
        let (optimizer, id) = (&mut self.campaign.optimizer, version.id());
        let old = optimizer.trial(id)?.clone();
        if old.is_finished() {
            let is_late = |name: &str| old.value(name).or(version.value(name)).is_none();
            entry.values.retain(|name, value| value.is_some() && is_late(name));
            if !entry.values.is_empty() {
                let mut whole = entry_of(&old, optimizer);
                let sd = entry.sd.into_iter().flatten().filter(|(name, _)| is_late(name));
                whole.sd.get_or_insert_default().extend(sd);
                whole.unmeasured.retain(|name| !entry.values.contains_key(name));
                whole.values.extend(entry.values);
                match old.status() {
                    Status::Complete => optimizer.tell(id, whole.measurement())?,
                    _ => optimizer.amend(id, whole.measurement())?,
                }
            }
            let told = |name: &String| {
                [&old, version].map(|it| it.notes().get(name)).into_iter().flatten()
            };
            entry
                .notes
                .retain(|name, note| told(name).all(|it| !Gist::of(it).is_same(&Gist::of(note))));
            optimizer.annotate(
                id,
                entry.notes,
                entry.cost.filter(|_| old.result().cost.is_none()),
            )?;
            if let Some(row) = entry.row {
                optimizer.identify(id, row)?;
            }
        }
        let is_changed = *optimizer.trial(id)? != old;
        *(if is_changed { &mut self.summary.updated } else { &mut self.summary.known }) += 1;
        Ok(())
    }
}
