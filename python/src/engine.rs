//! One study, as Python holds it.

use std::path::{self, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bayesopt::operation::{Answer, Campaign, Request};
use bayesopt::sheet::{self, Rules};
use bayesopt::store::{Store, to_toml};
use bayesopt::table::Table;
use bayesopt::{Error, Result, Study};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::home::Home;
use crate::worker::{self, Reply};

#[pyclass(frozen, module = "bayesopt._native")]
pub struct Engine(Arc<Mutex<Home>>);

#[pymethods]
impl Engine {
    /// A study in memory, from its settings.
    #[staticmethod]
    fn start(py: Python<'_>, settings: String) -> PyResult<Self> {
        Self::new(py, move || Ok(Home::Memory(Campaign::new(study(&settings)?)?.into())))
    }

    /// A study in memory, from its saved state.
    #[staticmethod]
    fn resume(py: Python<'_>, state: String) -> PyResult<Self> {
        Self::new(py, move || Ok(Home::Memory(Campaign::resume(parse(&state)?)?.into())))
    }

    /// The study of a study file.
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Self::new(py, move || {
            let mut store = Store::new(path);
            store.read()?;
            Ok(Home::Folder(store.into()))
        })
    }

    /// Answers one of the pipe's requests.
    fn perform(&self, py: Python<'_>, request: String) -> PyResult<String> {
        self.with_reply(py, move |home, reply| {
            let request = parse(&request);
            let opens = matches!(request, Ok(Request::Ask { .. } | Request::Pick { .. }));
            let answer = request.and_then(|request| home.perform(request));
            let ids = match &answer {
                Ok(Answer::Asked(asked)) if opens => asked.trials.iter().map(|it| it.id).collect(),
                _ => Vec::new(),
            };
            // After Ctrl-C nobody will evaluate these. If this fails, they merely stay pending.
            if !reply.send(answer.and_then(|answer| text(&answer))) {
                for id in ids {
                    home.perform(Request::Cancel { id }).ok();
                }
            }
        })
    }

    /// The settings, and the parameters and outcomes that follow from them.
    fn describe(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |home| {
            let campaign = home.read()?;
            let axes = campaign.optimizer.space().axes().iter();
            text(&json!({
                "settings": campaign.study,
                "parameters": Vec::from_iter(axes.map(|axis| axis.parameter())),
                "measured": campaign.optimizer.setup().measured_outcomes(),
                "finished": campaign.finished(),
            }))
        })
    }

    /// Every trial, as a sheet.
    fn results(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |home| {
            let optimizer = &home.read()?.optimizer;
            text(&sheet::results(optimizer, &Vec::from_iter(optimizer.trials())))
        })
    }

    /// Records the results in a sheet, and says what became of its rows.
    fn tell_sheet(
        &self,
        py: Python<'_>,
        name: String,
        contents: &[u8],
        amend: bool,
        past: bool,
    ) -> PyResult<String> {
        let contents = contents.to_vec();
        self.with(py, move |home| {
            let table = Table::from_bytes(&name, contents)?;
            text(&home.update(|campaign| sheet::tell(campaign, &table, Rules { amend, past }))?)
        })
    }

    /// Makes a new study file with these settings and this study's trials.
    fn save(&self, py: Python<'_>, path: PathBuf, settings: String) -> PyResult<()> {
        self.with(py, move |home| {
            let original = home.read()?;
            Store::new(path).create(&to_toml(&parse(&settings)?)?, |copy| {
                copy.optimizer = copy.study.builder()?.resume(original.optimizer.state())?;
                copy.replaced.clone_from(&original.replaced);
                Ok(())
            })
        })
    }
}

impl Engine {
    fn new(py: Python<'_>, home: impl FnOnce() -> Result<Home> + Send + 'static) -> PyResult<Self> {
        let home = worker::run(py, |reply| _ = reply.send(home()))?;
        Ok(Self(Arc::new(Mutex::new(home))))
    }

    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Home) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.with_reply(py, |home, reply| _ = reply.send(job(home)))
    }

    fn with_reply<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Home, Reply<T>) + Send + 'static,
    ) -> PyResult<T> {
        let home = self.0.clone();
        // A change is made in one step at its end, so a panic leaves the study sound.
        worker::run(py, move |reply| {
            job(&mut home.lock().unwrap_or_else(PoisonError::into_inner), reply)
        })
    }
}

/// Settings that mean the same whatever the working folder becomes.
fn study(settings: &str) -> Result<Study> {
    let mut study: Study = parse(settings)?;
    for path in study.paths_mut() {
        *path =
            path::absolute(&path).map_err(|source| Error::File { path: path.clone(), source })?;
    }
    Ok(study)
}

/// The caller never sees the JSON, so a fault is placed by its field and not by its column.
fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let place = format!(" at line {} column {}", error.inner().line(), error.inner().column());
        Error::Invalid(error.to_string().replace(&place, ""))
    })
}

fn text(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Invalid(error.to_string()))
}
