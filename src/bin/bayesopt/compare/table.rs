//! Playing on a table of finished results: its rows are the pool, and each is revealed when asked for.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bayesopt::operation::{Campaign, Entry};
use bayesopt::sheet::{self, Rules};
use bayesopt::study::PoolChoice;
use bayesopt::table::Table;
use bayesopt::{Optimizer, Trial, limits};

use super::contender::Contender;
use super::score::Plays;
use crate::console::say;

pub struct Replay<'a> {
    contender: &'a Contender,
    /// The table's results. Its finished trials are the rows of the pool.
    recorded: Optimizer,
    repeats: usize,
    pool: PoolChoice,
}

impl<'a> Replay<'a> {
    pub fn new(contender: &'a Contender, table: &Table, parent: &Path) -> Result<Self> {
        let mut campaign = contender.blank.clone();
        sheet::tell(&mut campaign, table, Rules { past: true, ..Rules::default() })?;
        let (mut recorded, mut seen) = (campaign.optimizer, HashSet::new());
        // A play tries a setting once, so the record must not gain by repeating one.
        let is_repeat =
            |trial: &&Trial| !seen.insert((format!("{:?}", trial.point()), trial.row()));
        let repeats = Vec::from_iter(finished(&recorded).filter(is_repeat).map(Trial::id));
        repeats.iter().try_for_each(|&id| recorded.retract(id))?;
        ensure!(recorded.finished() > 1, "the table needs results at two settings or more");

        let path = contender.folder(parent, &[])?.join(format!("pool-{}.csv", std::process::id()));
        let rows = sheet::results(&recorded, &Vec::from_iter(finished(&recorded))).to_csv()?;
        std::fs::write(&path, rows).with_context(|| path.display().to_string())?;
        Ok(Self { contender, recorded, repeats: repeats.len(), pool: PoolChoice::new(path) })
    }

    /// The table in its own order.
    pub fn as_recorded(&self) -> Plays {
        if self.repeats > 0 {
            say(format!("left out {} rows that repeat an earlier row's settings", self.repeats));
        }
        let plays = Plays::new(self.contender, vec![self.recorded.trials().to_vec()]);
        Plays { name: "as recorded".into(), ..plays }
    }

    /// The trials of one play, asked for `batch` at a time.
    pub fn play(&self, seed: u64, trials: Option<usize>, batch: usize) -> Result<Vec<Trial>> {
        let (mut study, space) = (self.contender.seeded(seed), self.recorded.space());
        study.parameters = space.axes().iter().map(|axis| axis.parameter().clone()).collect();
        (study.pool, study.replicates) = (Some(self.pool.clone()), false);
        let rows = Vec::from_iter(finished(&self.recorded));
        let trials = trials.unwrap_or(rows.len());
        // With one objective, nothing is left to find after the table's best.
        let best = self.recorded.best().filter(|_| study.objectives.len() == 1);
        let (mut campaign, mut is_found) = (Campaign::new(study)?, false);
        while !is_found && campaign.finished() < trials {
            let count = batch.min(trials - campaign.finished()).min(limits::BATCH);
            let asked = campaign.optimizer.ask_batch(count)?;
            if asked.is_empty() {
                break;
            }
            for trial in asked {
                let row = trial.row().and_then(|row| rows.get(row));
                let row = *row.context("a trial is not a row of the table")?;
                campaign.tell(&Entry { id: Some(trial.id()), ..self.result(row) })?;
                is_found |= best.is_some_and(|best| best.id() == row.id());
            }
        }
        Ok(campaign.optimizer.trials().to_vec())
    }

    fn result(&self, row: &Trial) -> Entry {
        let result = row.result().clone();
        let outcomes = self.recorded.setup().measured_outcomes().into_iter();
        let measured = outcomes.filter(|name| !result.unmeasured.contains(*name));
        let values = measured.map(|name| (name.into(), row.value(name))).collect();
        let (sd, unmeasured, cost) = (Some(result.sd), result.unmeasured, result.cost);
        Entry { values, sd, unmeasured, cost, ..Entry::default() }
    }
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        std::fs::remove_file(&self.pool.path).ok();
    }
}

fn finished(optimizer: &Optimizer) -> impl Iterator<Item = &Trial> {
    optimizer.trials().iter().filter(|trial| trial.is_finished())
}
