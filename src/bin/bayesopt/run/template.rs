//! The user's command, with `{name}` where a trial's values go.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use bayesopt::{Point, Space, Trial};

/// The names that stand for something other than a parameter, unless a parameter has that name.
const BUILT_IN: [&str; 6] = ["input", "output", "dir", "id", "row", "label"];

pub struct Template {
    words: Vec<String>,
    parameters: Vec<String>,
    has_pool: bool,
    has_labels: bool,
}

impl Template {
    pub fn new(words: &[String], space: &Space) -> Self {
        let parameters = space.axes().iter().map(|axis| axis.name().into()).collect();
        let has_pool = space.pool().is_some();
        let has_labels = space.pool().is_some_and(|pool| pool.label_column().is_some());
        Self { words: words.to_vec(), parameters, has_pool, has_labels }
    }

    fn mentions(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.contains(&format!("{{{name}}}")))
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter == name)
    }

    /// Whether the command has the built-in of this name.
    pub fn takes(&self, name: &str) -> bool {
        self.mentions(name) && !self.is_parameter(name)
    }

    /// The file `{input}`. An inactive parameter has an empty line, so the others keep their places.
    pub fn input(&self, point: &Point) -> String {
        self.parameters.iter().map(|name| setting(point, name) + "\n").collect()
    }

    /// The parameters that the command is never given. If it also has braces round an unknown name,
    /// that is taken for a misspelling. Otherwise such braces are the program's own, as in awk.
    pub fn unused(&self) -> Result<Vec<String>> {
        if self.has_pool && !self.has_labels && self.takes("label") {
            bail!("the command has {{label}}, but the pool has no column of labels: use {{row}}");
        }
        let has_all =
            self.takes("input") || self.has_pool && (self.takes("row") || self.takes("label"));
        let names = self.parameters.iter().cloned();
        let unused: Vec<_> = names.filter(|name| !has_all && !self.mentions(name)).collect();
        let is_unknown = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
                && !BUILT_IN.contains(name)
                && !self.is_parameter(name)
        };
        let pieces = self.words.iter().flat_map(|word| word.split('{').skip(1));
        let unknown = pieces.filter_map(|piece| Some(piece.split_once('}')?.0)).find(is_unknown);
        if let (Some(unknown), Some(missing)) = (unknown, unused.first()) {
            bail!(
                "the command has {{{unknown}}}, which is not a parameter, and lacks {{{missing}}}"
            );
        }
        Ok(unused)
    }

    /// The program and its arguments for one trial. What is put in is never searched for braces.
    pub fn fill(&self, trial: &Trial, folder: &Path) -> Vec<OsString> {
        let point = trial.point();
        let meaning = |name: &str| -> Option<OsString> {
            match name {
                _ if self.is_parameter(name) => Some(setting(point, name).into()),
                "input" | "output" => Some(folder.join(name).into()),
                "dir" => Some(folder.into()),
                "id" => Some(trial.id().to_string().into()),
                "row" => trial.row().map(|row| row.to_string().into()),
                "label" if self.has_labels => Some(trial.label().unwrap_or_default().into()),
                _ => None,
            }
        };
        let fill = |word: &String| {
            let (mut filled, mut rest) = (OsString::new(), word.as_str());
            while let Some((before, after)) = rest.split_once('{') {
                let known =
                    after.split_once('}').and_then(|(name, end)| Some((meaning(name)?, end)));
                let (text, end) = known.unwrap_or(("{".into(), after));
                filled.push(before);
                filled.push(text);
                rest = end;
            }
            filled.push(rest);
            filled
        };
        self.words.iter().filter(|word| !self.is_idle_option(word, point)).map(fill).collect()
    }

    /// Whether a word is like `--depth={depth}`, for an inactive parameter. Few programs would take
    /// `--depth=`, so the word is left out.
    fn is_idle_option(&self, word: &str, point: &Point) -> bool {
        word.strip_suffix('}').and_then(|word| word.split_once("={")).is_some_and(|(key, name)| {
            !key.contains([' ', '{']) && self.is_parameter(name) && point.get(name).is_err()
        })
    }
}

/// A parameter's value, or nothing if it is inactive.
fn setting(point: &Point, name: &str) -> String {
    point.get(name).map(ToString::to_string).unwrap_or_default()
}
