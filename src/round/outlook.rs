use std::sync::Arc;

use super::{Batch, Memory, Scope};
use crate::acquisition::{Acquisition, Beliefs, NoisyExpectedImprovement, Pointwise, ScoreKind};
use crate::defaults::Purpose;
use crate::defaults::tuned::{BOLDNESS, JOINTLY_DRAWN, OVERVIEW, PLATEAU_BOLDNESS};
use crate::search::Found;
use crate::{Picking, Result, Role};

/// Beliefs and an acquisition, kept up to date with the points that are awaited as a batch grows.
/// [`Strategy`](crate::strategy::Strategy) has an example.
#[derive(Clone)]
pub struct Outlook {
    pub(super) beliefs: Beliefs,
    pub(super) acquisition: Arc<dyn Acquisition>,
    /// How many awaited points the beliefs account for.
    pub(super) accounted: usize,
    /// What else the last search found, best last, and how many more picks it may serve.
    pub(super) runners_up: Vec<Found>,
    pub(super) spare_picks: usize,
}

impl Outlook {
    /// An outlook from beliefs that know nothing of pending trials yet.
    pub fn new(beliefs: Beliefs, acquisition: Arc<dyn Acquisition>) -> Self {
        Self { beliefs, acquisition, accounted: 0, runners_up: Vec::new(), spare_picks: 0 }
    }

    /// The beliefs as of the latest score.
    pub fn beliefs(&self) -> &Beliefs {
        &self.beliefs
    }
}

impl Batch<'_> {
    /// The default view of the whole space. Over ranges its cost does not grow with the study.
    pub(crate) fn global_outlook(&self, memory: &mut Memory) -> Result<Outlook> {
        let round = self.round();
        let is_whole =
            round.setup.space.pool().is_some() || round.region.space().has_role(Role::Context);
        self.outlook(&if is_whole { round.everything() } else { round.overview(OVERVIEW) }, memory)
    }

    /// A view of the whole space that explores more.
    pub(crate) fn bold_outlook(&self, memory: &mut Memory) -> Result<Outlook> {
        let (round, setup) = (self.round(), self.round().setup);
        let beliefs = round.beliefs_in(
            &round.overview(OVERVIEW).named("bold"),
            &setup.surrogate_for(Purpose::Exploration),
            memory,
        )?;
        Ok(Outlook::new(beliefs, setup.acquisition_or(bold_improvement(BOLDNESS, 0.0))))
    }

    /// The default models of `scope`, and the default acquisition.
    ///
    /// Pretending that awaited results come out as predicted serves badly under noise, so while
    /// several are awaited that is noisy expected improvement, which without noise is the usual one.
    pub(crate) fn outlook(&self, scope: &Scope, memory: &mut Memory) -> Result<Outlook> {
        let (round, setup) = (self.round(), self.round().setup);
        let has_context = round.region.space().has_role(Role::Context);
        let purpose = if has_context { Purpose::Drift } else { Purpose::Search };
        let beliefs = round.beliefs_in(scope, &setup.surrogate_for(purpose), memory)?;
        let draws_jointly = setup.surrogate.is_none()
            && setup.diversity.kind == Picking::Conditioned
            && setup.objectives.len() == 1
            && setup.space.pool().is_none()
            && (2..=JOINTLY_DRAWN).contains(&(self.awaited().nrows() + self.remaining()));
        let acquisition = if draws_jointly {
            setup.acquisition_or(NoisyExpectedImprovement)
        } else if let Some(step) = round.step_below_plateau(beliefs.objective().scale()) {
            // Ripples in the model would promise tiny gains all over the plateau, and none beyond it.
            let boldness = if scope.is_local { PLATEAU_BOLDNESS } else { 1.0 };
            setup.acquisition_or(bold_improvement(boldness, step))
        } else {
            setup.acquisition()
        };
        Ok(Outlook::new(beliefs, acquisition))
    }
}

/// Expected improvement by at least `margin`, with deviations `boldness` times the model's.
fn bold_improvement(boldness: f64, margin: f64) -> Pointwise {
    Pointwise::new("bold expected improvement", ScoreKind::Log, move |at| {
        ((at.mean - at.best - margin) / (boldness * at.sd)).ln_normal_improvement() + at.sd.ln()
    })
}
