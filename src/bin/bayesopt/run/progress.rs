//! What a run shows on standard error: a bar on a terminal, and otherwise a line for each new best.

use std::time::{Duration, Instant};

use bayesopt::operation::Campaign;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::say;

pub struct Progress {
    bar: ProgressBar,
    best: Option<u64>,
    /// Finding the best reads every trial, so in a long study it is not done every round.
    next_search: Instant,
    is_paused: bool,
    settings_fault: Option<String>,
    has_warned_of_steps: bool,
}

impl Progress {
    pub fn new(trials: Option<usize>) -> Self {
        let style = ProgressStyle::with_template(match trials {
            Some(_) => "{bar:30} {pos}/{len} {elapsed} {wide_msg}",
            None => "{pos} {elapsed} {wide_msg}",
        });
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = trials.map_or_else(ProgressBar::no_length, |all| ProgressBar::new(all as u64));
        let bar = bar.with_style(style);
        bar.enable_steady_tick(Duration::from_secs(1));
        Self {
            bar,
            best: None,
            next_search: Instant::now(),
            is_paused: false,
            settings_fault: None,
            has_warned_of_steps: false,
        }
    }

    pub fn say(&self, line: &str) {
        self.bar.suspend(|| say(line));
    }

    /// A program that gets its steps wrong does so every time, so this speaks once.
    pub fn warn_of_steps(&mut self, warning: &str) {
        if !std::mem::replace(&mut self.has_warned_of_steps, true) {
            self.say(&format!("warning: {warning}"));
        }
    }

    pub fn note_pause(&mut self, is_paused: bool) {
        if std::mem::replace(&mut self.is_paused, is_paused) != is_paused {
            self.say(if is_paused { "paused" } else { "continuing" });
        }
    }

    pub fn note_settings(&mut self, fault: Option<&bayesopt::Error>) {
        let fault = fault.map(ToString::to_string);
        if fault != self.settings_fault {
            self.say(&match &fault {
                Some(fault) => format!("warning: going on under the last good settings: {fault}"),
                None => "the study file is in order again".into(),
            });
            self.settings_fault = fault;
        }
    }

    pub fn show(&mut self, campaign: &Campaign) {
        self.bar.set_position(campaign.finished() as u64);
        let start = Instant::now();
        if start < self.next_search {
            return;
        }
        let name = &campaign.study.objectives[0].name;
        let best = campaign.optimizer.best().and_then(|best| Some((best.id(), best.value(name)?)));
        self.next_search = start + 20 * start.elapsed();
        if let Some((id, value)) = best.filter(|(id, _)| self.best != Some(*id)) {
            let message = format!("best {name} = {value:?} (trial {id})");
            if self.bar.is_hidden() {
                let all = self.bar.length().map(|all| format!("/{all}")).unwrap_or_default();
                self.say(&format!("{}{all} {message}", self.bar.position()));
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
