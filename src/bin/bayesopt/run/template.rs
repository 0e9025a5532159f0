//! The user's command, with `{name}` where a trial's values go.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use bayesopt::{Space, Trial};

/// The names that stand for something other than a parameter, unless a parameter has that name.
const BUILT_IN: [&str; 4] = ["input", "output", "dir", "id"];

pub struct Template(pub Vec<String>);

impl Template {
    pub fn mentions(&self, name: &str) -> bool {
        self.0.iter().any(|word| word.contains(&format!("{{{name}}}")))
    }

    /// Whether the command takes the trial's file of this name.
    pub fn takes_file(&self, name: &str, trial: &Trial) -> bool {
        self.mentions(name) && trial.point().get(name).is_err()
    }

    /// The parameters that the command is never given. If it also has braces round an unknown name,
    /// that is taken for a misspelling. Otherwise such braces are the program's own, as in awk.
    pub fn unused<'a>(&self, space: &'a Space) -> Result<Vec<&'a str>> {
        let names = space.axes().iter().map(|axis| axis.name());
        let has_input = self.mentions("input") && space.index_of("input").is_err();
        let unused: Vec<_> = names.filter(|name| !has_input && !self.mentions(name)).collect();
        let is_unknown = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
                && !BUILT_IN.contains(name)
                && space.index_of(name).is_err()
        };
        let pieces = self.0.iter().flat_map(|word| word.split('{').skip(1));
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
        let meaning = |name: &str| -> Option<OsString> {
            match (trial.point().get(name), name) {
                (Ok(value), _) => Some(value.to_string().into()),
                (_, "input" | "output") => Some(folder.join(name).into()),
                (_, "dir") => Some(folder.into()),
                (_, "id") => Some(trial.id().to_string().into()),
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
        self.0.iter().map(fill).collect()
    }
}
