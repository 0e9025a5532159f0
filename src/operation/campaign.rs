use crate::{Optimizer, Result, SavedStudy, Study, Trial};

/// A study's settings and all its trials: what requests act on. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// The settings.
    pub study: Study,
    /// The optimizer that they describe.
    pub optimizer: Optimizer,
    /// Results as they were before a correction, so that an old sheet does not bring them back.
    pub replaced: Vec<Trial>,
}

impl Campaign {
    /// A campaign with no trials.
    ///
    /// # Errors
    /// If the settings cannot work together.
    pub fn new(study: Study) -> Result<Self> {
        Ok(Self { optimizer: study.builder()?.build()?, study, replaced: Vec::new() })
    }

    /// The campaign that goes on from a saved study.
    ///
    /// # Errors
    /// If the settings cannot work together, or a trial does not fit them.
    pub fn resume(SavedStudy { state, study }: SavedStudy) -> Result<Self> {
        Ok(Self { optimizer: study.builder()?.resume(state)?, study, replaced: Vec::new() })
    }

    /// The settings and the state, to save.
    pub fn saved(&self) -> SavedStudy {
        SavedStudy { study: self.study.clone(), state: self.optimizer.state() }
    }

    /// How many trials are complete or have failed.
    pub fn finished(&self) -> usize {
        self.optimizer.finished()
    }

    /// Every result that was ever told, corrected and retracted ones included.
    pub fn ever_told(&self) -> impl Iterator<Item = &Trial> {
        self.optimizer.trials().iter().filter(|trial| !trial.is_open()).chain(&self.replaced)
    }
}
