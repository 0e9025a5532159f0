//! What the page can ask for, and the answer to each request.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use bayesopt::operation::{Campaign, Entry};
use bayesopt::sheet::{self, Rules};
use bayesopt::store::{Files, Store};
use bayesopt::table::Table;
use bayesopt::{Point, Trial};
use serde::Deserialize;
use serde_json::{Value, from_slice, json};

use super::plots;
use super::setup::{self, Uploads};
use crate::run::control;

pub struct Dashboard {
    files: Files,
    store: Mutex<Store>,
    uploads: Mutex<Uploads>,
}

/// Marks an error with the position of the entry that caused it.
#[derive(Debug, thiserror::Error)]
#[error("nothing was saved")]
pub struct AtRow(pub usize);

/// The requests that carry a few plain fields.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Pulse {},
    Overview {},
    Pause { paused: bool },
    Ask { count: usize },
    Pick { row: usize },
    Results(Vec<Entry>),
    Withdraw { id: u64 },
    Predict { params: Point },
    Slices { params: Point, outcome: String },
    Quality { outcome: String },
    Importances {},
    Map {},
}

impl Dashboard {
    /// A study file that is missing is for the page to make, but one that is faulty is an error.
    pub fn open(study: &Path) -> Result<Self> {
        let mut store = Store::new(study);
        if study.exists() {
            store.read()?;
        }
        Ok(Self { files: store.files().clone(), store: store.into(), uploads: Mutex::default() })
    }

    pub fn act(&self, action: &str, body: Vec<u8>) -> Result<Value> {
        match action {
            "upload_results" => locked(&self.uploads).take_results(body),
            "upload_pool" => locked(&self.uploads).take_pool(body),
            "create" => {
                locked(&self.uploads).create(&locked(&self.store), from_slice(&body)?).map(done)
            }
            "settings" => {
                let changes = from_slice(&body)?;
                locked(&self.store).edit(|text| setup::with_changes(text, &changes)).map(done)
            }
            "tell" => {
                let table = Table::from_bytes("the file", body)?;
                let summary = self.update(|it| Ok(sheet::tell(it, &table, Rules::default())?))?;
                Ok(json!({"summary": summary.to_string()}))
            }
            _ => self.answer(serde_json::from_value(json!({action: from_slice::<Value>(&body)?}))?),
        }
    }

    fn answer(&self, request: Request) -> Result<Value> {
        match request {
            Request::Pulse {} => self.pulse(),
            Request::Overview {} => Ok(overview(&*self.read()?, &self.files)),
            Request::Pause { paused } => control::set_paused(&self.files, paused).map(done),
            Request::Ask { count } => {
                let ask = bayesopt::Ask::count(count).by_hand();
                Ok(json!({"added": self.update(|it| Ok(it.optimizer.ask_with(&ask)?))?.len()}))
            }
            Request::Pick { row } => self.update(|it| Ok(it.optimizer.ask_row(row)?)).map(done),
            Request::Results(entries) => self.update(|campaign| {
                for (row, entry) in entries.iter().enumerate() {
                    campaign.record(entry).context(AtRow(row))?;
                }
                Ok(json!({}))
            }),
            Request::Withdraw { id } => self.update(|it| Ok(it.withdraw(id)?)).map(done),
            Request::Predict { params } => plots::prediction(&self.read()?.optimizer, &params),
            Request::Slices { params, outcome } => {
                plots::slices(&self.read()?.optimizer, &outcome, &params)
            }
            Request::Quality { outcome } => {
                Ok(json!(self.read()?.optimizer.cross_validate(&outcome)?))
            }
            Request::Importances {} => Ok(json!(self.read()?.optimizer.importances()?)),
            Request::Map {} => plots::map(&self.read()?.optimizer),
        }
    }

    pub fn download(&self, name: &str) -> Result<Vec<u8>> {
        let campaign = self.read()?;
        let optimizer = &campaign.optimizer;
        let sheet = match name {
            "study.toml" => return Ok(self.files.study_text()?.into()),
            "model.json" => return Ok(serde_json::to_vec(&campaign.saved())?),
            "results.csv" => sheet::results(optimizer, &Vec::from_iter(optimizer.trials())),
            "batch.csv" => sheet::batch(optimizer, &Vec::from_iter(optimizer.pending())),
            _ => bail!("there is no download of that name"),
        };
        // The mark tells Excel that the file is in UTF-8.
        Ok(["\u{feff}".into(), sheet.to_csv()?].concat())
    }

    /// The little that the page asks for every second.
    fn pulse(&self) -> Result<Value> {
        let (files, mut store) = (&self.files, locked(&self.store));
        let exists = files.study().exists();
        let revision =
            exists.then(|| store.read().map(|_| store.revision().to_string())).transpose()?;
        let (live, paused) = (control::is_live(files), control::is_paused(files));
        Ok(json!({"revision": revision, "live": live, "paused": paused}))
    }

    /// The store is free again as soon as this returns, so slow plots hold nothing up.
    fn read(&self) -> Result<Arc<Campaign>> {
        Ok(locked(&self.store).read()?)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Campaign) -> Result<T>) -> Result<T> {
        let mut store = locked(&self.store);
        // The server is ended by a signal, so it has no last chance to do this.
        store.update(change).inspect(|_| drop(store.checkpoint()))
    }
}

/// What the mutexes guard is checked against the files on every use, so a panic cannot spoil it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn done<T>(_: T) -> Value {
    json!({})
}

/// All that the page shows without a model.
fn overview(Campaign { study, optimizer, .. }: &Campaign, files: &Files) -> Value {
    let space = optimizer.space();
    json!({
        "file": files.study().file_name().map(|name| name.to_string_lossy()),
        "parameters": Vec::from_iter(space.axes().iter().map(|axis| axis.parameter())),
        "objectives": study.objectives,
        "outcomes": optimizer.setup().outcomes(),
        "poolRows": space.pool().map(|pool| pool.len()),
        "settings": {
            "strategy": study.strategy,
            "kernel": study.kernel,
            "acquisition": study.acquisition,
            "batch": study.batch,
        },
        "trials": optimizer.trials(),
        "feasible": Vec::from_iter(optimizer.feasible().map(Trial::id)),
        "best": optimizer.best().map(Trial::id),
        "front": Vec::from_iter(optimizer.pareto().into_iter().map(Trial::id)),
        "notes": optimizer.report().notes,
    })
}
