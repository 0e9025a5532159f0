//! What the page can ask for, and who answers each request.

use std::path::Path;
use std::sync::{Arc, Mutex};

use bayesopt::operation::Campaign;
use bayesopt::sheet;
use bayesopt::store::{Files, Store};
use serde::Deserialize;
use serde_json::{Value, json};

use super::fields::{Edits, Fields};
use super::mistake::{Mistake, Result};
use super::runs::Runs;
use super::uploads::Uploads;
use super::{locked, plots, setup, trials, version_of};
use crate::run::{Launch, control};

pub struct Dashboard {
    files: Files,
    /// Reading has a store of its own, so that it never waits for a slow ask.
    reader: Mutex<Store>,
    writer: Mutex<Store>,
    /// The reader's revision, and the version of the study that it had then.
    version: Mutex<(u64, String)>,
    runs: Mutex<Runs>,
    pub uploads: Uploads,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Pulse {},
    Overview {},
    Rows(trials::Selection),
    Review(Edits),
    SetUp(Edits),
    Ask(Fields),
    Pick { row: usize },
    Save(Edits),
    Tell(Fields),
    Withdraw { id: u64, version: String },
    Start(Fields),
    Pause { paused: bool },
    Stop {},
    Predict(Fields),
    Slices { at: Fields, outcome: String },
    Recommend {},
    Quality { outcome: String },
    Importances { outcome: String },
    Map {},
}

impl Dashboard {
    /// A study file that is missing is for the page to make, but one that is faulty is an error.
    pub fn open(study: &Path, launch: Launch) -> anyhow::Result<Self> {
        let mut reader = Store::new(study).keeping_good_settings();
        if study.exists() {
            reader.read()?;
        }
        let files = reader.files().clone();
        Ok(Self {
            reader: reader.into(),
            writer: Store::new(study).into(),
            version: Mutex::default(),
            runs: Runs::new(files.clone(), launch).into(),
            uploads: Uploads::default(),
            files,
        })
    }

    pub fn act(&self, action: &str, body: &[u8]) -> Result<Value> {
        let request = json!({action: serde_json::from_slice::<Value>(body)?});
        let (files, uploads) = (&self.files, &self.uploads);
        match serde_json::from_value(request)? {
            Request::Pulse {} => Ok(self.pulse()),
            Request::Overview {} => Ok(trials::overview(&*self.read()?)),
            Request::Rows(selection) => Ok(trials::rows(&self.read()?.optimizer, &selection)),
            Request::Review(edits) => setup::review(files, self.read_any()?, &edits, uploads),
            Request::SetUp(edits) => setup::save(&mut locked(&self.writer), &edits, uploads),
            Request::Ask(fields) => self.update(|it| trials::ask(it, &fields)),
            Request::Pick { row } => self.update(|it| Ok(json!(it.optimizer.ask_row(row)?.id()))),
            Request::Save(edits) => self.update(|it| trials::save(it, &edits)),
            Request::Tell(fields) => self.update(|it| trials::tell(it, &fields, uploads)),
            Request::Withdraw { id, version } => {
                self.update(|it| trials::withdraw(it, id, &version))
            }
            Request::Start(fields) => self.start(&fields),
            Request::Pause { paused } => Ok(json!(control::set_paused(files, paused)?)),
            Request::Stop {} => Ok(json!(locked(&self.runs).stop())),
            Request::Predict(at) => plots::prediction(&*self.read()?, &at),
            Request::Slices { at, outcome } => {
                plots::slices(&self.read()?.optimizer, &outcome, &at)
            }
            Request::Recommend {} => plots::recommendation(&self.read()?.optimizer),
            Request::Quality { outcome } => plots::quality(&self.read()?.optimizer, &outcome),
            Request::Importances { outcome } => {
                Ok(json!(self.read()?.optimizer.importances_of(&outcome)?))
            }
            Request::Map {} => plots::map(&self.read()?.optimizer),
        }
    }

    pub fn download(&self, name: &str) -> Result<Vec<u8>> {
        let campaign = self.read()?;
        let optimizer = &campaign.optimizer;
        let sheet = match name {
            "study.toml" => return Ok(self.files.study_text()?.into()),
            "model.json" => return Ok(serde_json::to_vec(&campaign.saved())?),
            "results.csv" | "results.xlsx" => {
                sheet::results(optimizer, &Vec::from_iter(optimizer.trials()))
            }
            "batch.csv" | "batch.xlsx" => {
                sheet::batch(optimizer, &Vec::from_iter(optimizer.pending()))
            }
            _ => return Err(Mistake::new("there is no download of that name")),
        };
        // The mark tells Excel that the text is in UTF-8.
        Ok(if name.ends_with("xlsx") {
            sheet.to_xlsx()?
        } else {
            ["\u{feff}".into(), sheet.to_csv()?].concat()
        })
    }

    /// Folds the journal into the state, once nothing has changed for a while.
    pub fn tidy(&self) {
        if let Some(mut writer) =
            self.writer.try_lock().ok().filter(|_| self.files.journal().exists())
        {
            // If this fails, the journal still has every change.
            writer.checkpoint_if_idle().ok();
        }
    }

    pub fn close(&self) -> anyhow::Result<()> {
        locked(&self.runs).stop_and_wait();
        let mut writer = locked(&self.writer);
        if self.files.journal().exists() {
            writer.checkpoint()?;
        }
        Ok(())
    }

    /// The little that the page asks for every second.
    fn pulse(&self) -> Value {
        let study = self.files.study();
        let version = study.exists().then(|| self.version()).transpose();
        let fault = locked(&self.reader).settings_fault().map(ToString::to_string);
        let fault = version.as_ref().err().map(ToString::to_string).or(fault);
        json!({
            "file": study.file_name().map(|name| name.to_string_lossy()),
            "place": version_of(std::path::absolute(study).ok()),
            "version": version.as_ref().ok(),
            "fault": fault,
            "run": locked(&self.runs).state(),
        })
    }

    /// Unlike the store's revision, this stays as it is through a checkpoint.
    fn version(&self) -> bayesopt::Result<String> {
        let mut reader = locked(&self.reader);
        let (campaign, mut known) = (reader.read()?, locked(&self.version));
        if known.0 != reader.revision() || known.1.is_empty() {
            let (trials, pool) = (campaign.optimizer.trials(), campaign.optimizer.space().pool());
            let contents = (serde_json::to_vec(trials).ok(), pool.map(|it| it.len()));
            *known = (reader.revision(), version_of((contents, self.files.study_text()?)));
        }
        Ok(known.1.clone())
    }

    fn start(&self, fields: &Fields) -> Result<Value> {
        let trials = self.read()?.finished().saturating_add(fields.whole("trials")?);
        Ok(json!(locked(&self.runs).start(trials)?))
    }

    /// The store is free again as soon as this returns, so slow plots hold nothing up.
    fn read(&self) -> Result<Arc<Campaign>> {
        Ok(locked(&self.reader).read()?)
    }

    fn read_any(&self) -> Result<Option<Arc<Campaign>>> {
        self.files.study().exists().then(|| self.read()).transpose()
    }

    fn update(&self, change: impl FnOnce(&mut Campaign) -> Result<Value>) -> Result<Value> {
        locked(&self.writer).update(change)
    }
}
