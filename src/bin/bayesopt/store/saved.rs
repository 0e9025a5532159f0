//! The state file: a [`bayesopt::SavedStudy`] with one more field.

use anyhow::Result;
use bayesopt::operation::Campaign;
use bayesopt::{OptimizerBuilder, State, Study, Trial};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Written<'a> {
    optimizer: State,
    study: &'a Study,
    replaced: &'a [Trial],
}

/// The settings always come from the study file, so the saved ones are not read.
#[derive(Deserialize)]
struct Read {
    optimizer: State,
    #[serde(default)]
    replaced: Vec<Trial>,
}

pub(super) fn from_json(study: Study, builder: OptimizerBuilder, json: &[u8]) -> Result<Campaign> {
    let Read { optimizer, replaced } = serde_json::from_slice(json)?;
    Ok(Campaign { study, optimizer: builder.resume(optimizer)?, replaced })
}

pub fn to_json(Campaign { study, optimizer, replaced }: &Campaign) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Written { optimizer: optimizer.state(), study, replaced })?)
}
