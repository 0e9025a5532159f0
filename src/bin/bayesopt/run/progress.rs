//! What a run shows on standard error: a bar on a terminal, and otherwise a line for each new best.

use std::time::Duration;

use bayesopt::operation::Campaign;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::say;

pub struct Progress {
    bar: ProgressBar,
    best: Option<u64>,
}

impl Progress {
    pub fn new(trials: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(trials as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_secs(1));
        Self { bar, best: None }
    }

    pub fn say(&self, line: &str) {
        self.bar.suspend(|| say(line));
    }

    pub fn show(&mut self, campaign: &Campaign) {
        let name = &campaign.study.objectives[0].name;
        let best = campaign.optimizer.best().and_then(|best| Some((best.id(), best.value(name)?)));
        self.bar.set_position(campaign.finished() as u64);
        if let Some((id, value)) = best.filter(|(id, _)| self.best != Some(*id)) {
            let message = format!("best {name} = {value:?} (trial {id})");
            if self.bar.is_hidden() {
                let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(0));
                self.say(&format!("{done}/{all} {message}"));
            }
            self.bar.set_message(message);
            self.best = Some(id);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
