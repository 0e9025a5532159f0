//! A scratch folder with a study in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

pub const STUDY: &str = r#"# Two inputs.
parameters = [
  { name = "a", type = "real", low = -1, high = 1 },
  { name = "b", type = "integer", low = 0, high = 9 },
]
objectives = [{ name = "y", goal = "minimize" }]
"#;

/// With this line no model is fitted, which keeps long runs quick.
pub const NO_MODEL: &str = "initial_design = { kind = 'sobol', size = 100000 }\n";

pub type Row = BTreeMap<String, String>;

/// The folder, and elsewhere a file for the messages of commands in the background.
pub struct Folder(tempfile::TempDir, tempfile::NamedTempFile);

/// A process that is ended when the test is, however that goes.
pub struct Background(pub Child);

impl Background {
    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id().cast_signed()), signal).unwrap();
    }

    /// Its exit status, once it has one.
    pub fn code(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap())
    }

    pub fn with(study: &str) -> Self {
        let folder = Self::empty();
        folder.write("study.toml", study);
        folder
    }

    /// A study of [`STUDY`], whose program is the shell script `sim`.
    pub fn with_script(script: &str) -> Self {
        let folder = Self::with(STUDY);
        folder.write("sim", script);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The words of `line`, with the study file put after the first.
    pub fn command(&self, line: &str) -> Command {
        let mut words: Vec<_> = line.split(' ').collect();
        words.insert(1, "study.toml");
        let mut command = Command::new(env!("CARGO_BIN_EXE_bayesopt"));
        command.args(words).current_dir(&self.0).env("RAYON_NUM_THREADS", "1");
        command
    }

    pub fn start(&self, line: &str) -> Background {
        let log = fs::File::options().append(true).open(&self.1).unwrap();
        Background(self.command(line).stdout(Stdio::piped()).stderr(log).spawn().unwrap())
    }

    /// What the commands that were [started](Self::start) have said.
    pub fn messages(&self) -> String {
        fs::read_to_string(&self.1).unwrap()
    }

    pub fn wait_for_lines(&self, name: &str, count: usize) {
        wait_until(name, || self.read(name).lines().count() == count);
    }

    pub fn wait_for_message(&self, part: &str) {
        wait_until(part, || self.messages().contains(part));
    }

    /// The trials in the state file alone, as the library loads it.
    pub fn saved(&self) -> Vec<bayesopt::Trial> {
        let saved = bayesopt::SavedStudy::load(self.path("study.state.json")).unwrap();
        saved.resume().unwrap().trials().to_vec()
    }

    /// The standard output of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Checks that a command fails, with a message that has each of these parts.
    pub fn refuses(&self, line: &str, parts: &[&str]) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{line}: {message}");
    }

    pub fn tell(&self, sheet: &str) {
        self.write("sheet.csv", sheet);
        self.ok("tell sheet.csv");
    }

    pub fn trials(&self) -> Vec<Row> {
        rows(&self.ok("export"))
    }

    /// One column of the export.
    pub fn column(&self, name: &str) -> Vec<String> {
        self.trials().into_iter().map(|row| row[name].clone()).collect()
    }
}

pub fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap()
}

/// The limit only keeps a broken test from hanging.
pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
