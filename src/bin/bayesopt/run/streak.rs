//! Telling a command that does not work from points that are bad.

use std::path::Path;

use anyhow::{Error, Result, anyhow};
use bayesopt::operation::Campaign;

/// The latest trials in a row that gave no result, with the reasons.
#[derive(Default)]
pub struct Streak(Vec<(u64, String)>);

impl Streak {
    pub fn add(&mut self, id: u64, failure: Option<String>) {
        match failure {
            Some(reason) => self.0.push((id, reason)),
            None => self.0.clear(),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A command that never works says nothing about the points, so its failures are withdrawn.
    /// Returns what to tell the user, if there were any.
    pub fn withdraw(&self, campaign: &mut Campaign, folders: &Path) -> Result<Option<Error>> {
        self.0.iter().try_for_each(|(id, _)| campaign.withdraw(*id))?;
        Ok(self.0.last().map(|(last, reason)| {
            anyhow!(
                "the command keeps failing ({} in a row), so those trials are withdrawn; if so \
                 many points can really be bad, raise --max-failures or --trials\n\
                 trial {last}: {reason}\neach trial's output is in {}",
                self.len(),
                folders.display()
            )
        }))
    }
}
