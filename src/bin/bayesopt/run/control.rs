//! How other processes see that a run is going on, and pause it.

use std::fs::File;

use anyhow::Result;
use bayesopt::store::Files;

/// Every run holds a shared lock on this file.
const LIVE: &str = "live";
/// No trial starts while this file exists.
const PAUSED: &str = "paused";

/// Shows that a run is going on, until the file is dropped.
pub(super) fn announce(files: &Files) -> Result<File> {
    if !is_live(files) {
        set_paused(files, false)?;
    }
    let file = files.open_work(LIVE)?;
    file.lock_shared()?;
    Ok(file)
}

pub fn is_live(files: &Files) -> bool {
    File::options().write(true).open(files.work(LIVE)).is_ok_and(|file| file.try_lock().is_err())
}

pub fn is_paused(files: &Files) -> bool {
    files.work(PAUSED).exists()
}

pub fn set_paused(files: &Files, paused: bool) -> Result<()> {
    Ok(if paused { files.open_work(PAUSED).map(drop) } else { files.remove_work(PAUSED) }?)
}
