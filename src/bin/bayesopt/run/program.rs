//! Processes, as each system has them: a process group on Unix, and a job object on Windows.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// The user's program, with all that it starts.
pub struct Program(Box<dyn ChildWrapper>);

impl Program {
    pub fn start(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        // These end the program if its keeper is killed.
        #[cfg(target_os = "linux")]
        command.wrap(process_wrap::std::PropagateThreadDeath::default());
        #[cfg(windows)]
        command.wrap(process_wrap::std::KillOnDrop).wrap(process_wrap::std::JobObject);
        command.spawn().map(Self)
    }

    /// How the program itself ended, if it has, whatever its children do.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    /// Ends whatever is left of it. A step fails only when nothing is.
    pub fn end(mut self) {
        #[cfg(unix)]
        self.ask_to_end();
        self.0.start_kill().ok();
        self.0.inner_mut().wait().ok();
    }

    #[cfg(unix)]
    fn ask_to_end(&mut self) {
        use std::time::{Duration, Instant};

        use signal_hook::consts::{SIGCONT, SIGTERM};

        /// How long a program has to tidy up.
        const GRACE: Duration = Duration::from_secs(5);
        /// The same for children that outlive it. It is short because dead ones can look alive.
        const CHILDRENS_GRACE: Duration = Duration::from_millis(500);

        self.0.signal(SIGTERM).ok();
        let (start, mut grace) = (Instant::now(), GRACE);
        // SIGCONT lets a stopped process act on SIGTERM, and shows whether any is left.
        while start.elapsed() < grace && self.0.signal(SIGCONT).is_ok() {
            if self.status().is_ok_and(|status| status.is_some()) {
                grace = grace.min(start.elapsed() + CHILDRENS_GRACE);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// An exit status as a shell reports it: death by signal N is 128 + N.
pub fn code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// A command that starts this same binary.
pub fn own_command() -> io::Result<Command> {
    // This still works after the binary was replaced by an upgrade.
    let running = std::path::Path::new("/proc/self/exe");
    let is_usable = cfg!(target_os = "linux") && running.exists();
    let mut command =
        Command::new(if is_usable { running.into() } else { std::env::current_exe()? });
    #[cfg(unix)]
    std::os::unix::process::CommandExt::arg0(&mut command, "bayesopt");
    #[cfg(windows)]
    {
        // With a hidden console of its own, it is not ended by Ctrl-C or with the user's window.
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    Ok(command)
}

/// Leaves the terminal, so that closing it ends nothing, and a program that would read from it
/// gets an error instead of waiting for ever.
pub fn detach() -> io::Result<()> {
    #[cfg(unix)]
    nix::unistd::setsid()?;
    Ok(())
}
