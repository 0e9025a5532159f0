//! How a keeper waits, at no cost while nothing happens.

use std::process::ExitStatus;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::claim::Post;
use super::curve::Relay;
use super::program::Program;

/// How often a keeper without a run looks whether it is still wanted.
const POLL: Duration = Duration::from_millis(250);

/// What wakes a keeper.
enum Alarm {
    /// The program may have ended.
    #[cfg(unix)]
    Child,
    /// The keeper was told to end.
    #[cfg(unix)]
    Signal,
    /// The run has stopped or died.
    Unleashed,
}

pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
    CalledOff,
}

/// Sleeps until something happens to the program, the run or the keeper.
pub struct Watch<'a> {
    post: &'a Post,
    alarms: mpsc::Receiver<Alarm>,
    /// Keeps the channel open, so that waiting on it always sleeps.
    _sender: Sender<Alarm>,
    is_unleashed: bool,
    is_signalled: bool,
}

impl<'a> Watch<'a> {
    pub fn new(post: &'a Post) -> io::Result<Self> {
        let (sender, alarms) = mpsc::channel();
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGCHLD, SIGINT, SIGTERM};

            let mut signals = signal_hook::iterator::Signals::new([SIGCHLD, SIGINT, SIGTERM])?;
            let (sender, alarm) =
                (sender.clone(), |it| if it == SIGCHLD { Alarm::Child } else { Alarm::Signal });
            thread::Builder::new()
                .spawn(move || signals.forever().try_for_each(|it| sender.send(alarm(it))))?;
        }
        let unleash = sender.clone();
        thread::Builder::new().spawn(move || {
            io::copy(&mut io::stdin(), &mut io::sink()).ok();
            unleash.send(Alarm::Unleashed)
        })?;
        Ok(Self { post, alarms, _sender: sender, is_unleashed: false, is_signalled: false })
    }

    /// With a `relay` it keeps looking, since the run may stop the trial at any step.
    pub fn wait(
        &mut self,
        program: &mut Program,
        limit: Option<Duration>,
        mut relay: Option<Relay>,
    ) -> io::Result<Ending> {
        let start = Instant::now();
        loop {
            let status = program.status()?;
            if let Some(relay) = &mut relay {
                relay.pass_on(start.elapsed().as_secs_f64(), status.is_some())?;
            }
            if let Some(status) = status {
                return Ok(Ending::Exited(status));
            }
            let may_be_unwanted = self.is_unleashed || relay.is_some();
            if self.is_signalled || (may_be_unwanted && !self.post.is_wanted()) {
                return Ok(Ending::CalledOff);
            }
            let left = limit.unwrap_or(Duration::MAX).saturating_sub(start.elapsed());
            if let Some(limit) = limit.filter(|_| left.is_zero()) {
                return Ok(Ending::TimedOut(limit));
            }
            let nap = match (cfg!(unix) && relay.is_none(), self.is_unleashed) {
                (true, false) => Duration::MAX,
                (true, true) => POLL,
                // Nothing announces that a program has ended, or has printed a step.
                (false, _) => (start.elapsed() / 20).clamp(Duration::from_millis(1), POLL),
            };
            if let Ok(alarm) = self.alarms.recv_timeout(left.min(nap)) {
                self.heed(alarm);
            }
        }
    }

    pub fn is_called_off(&mut self) -> bool {
        while let Ok(alarm) = self.alarms.try_recv() {
            self.heed(alarm);
        }
        self.is_signalled || !self.post.is_wanted()
    }

    fn heed(&mut self, alarm: Alarm) {
        match alarm {
            #[cfg(unix)]
            Alarm::Child => {}
            #[cfg(unix)]
            Alarm::Signal => self.is_signalled = true,
            Alarm::Unleashed => self.is_unleashed = true,
        }
    }
}
