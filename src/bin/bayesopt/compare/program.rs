//! Playing on a program. Each play is a run of a study of its own, so it can be continued.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use bayesopt::Trial;
use bayesopt::store::{Store, to_toml};

use super::contender::Contender;
use crate::console::say;
use crate::run::{self, Launch};

/// The trials of one play, unless it was stopped.
pub fn play(
    contender: &Contender,
    seed: u64,
    trials: usize,
    launch: &Launch,
    parent: &Path,
    stop: &AtomicBool,
) -> Result<Option<Vec<Trial>>> {
    let (folder, study) = (contender.folder(parent, &launch.command)?, contender.seeded(seed));
    let path = folder.join(format!("{}-workers-seed-{}.toml", launch.workers, study.seed));
    let name = format!("{}, seed {}", contender.name, study.seed);
    if path.exists() {
        say(format!("{name}: reusing the trials in {}", folder.display()));
    } else {
        say(format!("playing {name}"));
        Store::new(&path).create(&to_toml(&study)?, |_| anyhow::Ok(()))?;
    }
    Ok(run::drive(&path, Some(trials), launch, stop)?.map(|campaign| {
        // An earlier comparison may have played for longer.
        let mut finished = 0;
        let is_within = |trial: &&Trial| {
            finished += usize::from(trial.is_finished());
            finished <= trials
        };
        campaign.optimizer.trials().iter().take_while(is_within).cloned().collect()
    }))
}
