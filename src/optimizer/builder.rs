use std::sync::Arc;

use super::rehearsal::{rehearse, require_seeker, require_some_setting};
use super::{Optimizer, State};
use crate::acquisition::Acquisition;
use crate::kernel::Kernel;
use crate::mean::Mean;
use crate::strategy::{Auto, Memory, Setup, Strategy};
use crate::surrogate::Surrogate;
use crate::{
    Constraint, Design, Diversity, EarlyStopping, Error, Fidelity, Objective, Point, Reach, Result,
    Space, limits,
};

/// Collects the parts of an [`Optimizer`]. A part that is chosen here is never replaced.
/// [`Optimizer`] has an example.
#[derive(Clone)]
#[must_use]
pub struct OptimizerBuilder {
    setup: Setup,
    strategy: Arc<dyn Strategy>,
    seed: Option<u64>,
    pool_may_change: bool,
    related: Vec<Vec<(Point, f64)>>,
}

impl OptimizerBuilder {
    pub(super) fn new(space: Space) -> Self {
        Self {
            setup: Setup::new(space),
            strategy: Arc::new(Auto::default()),
            seed: None,
            pool_may_change: false,
            related: Vec::new(),
        }
    }

    /// Sets the seed, from which every random choice follows. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Adds an objective.
    pub fn objective(mut self, objective: Objective) -> Self {
        self.setup.problem.objectives.push(objective);
        self
    }

    /// Adds a constraint on an outcome.
    pub fn constraint(mut self, constraint: Constraint) -> Self {
        self.setup.problem.constraints.push(constraint);
        self
    }

    /// States the deviation of the noise, in the user's units, on the measured objectives so far.
    pub fn noise(mut self, deviation: f64) -> Self {
        self.setup
            .problem
            .objectives
            .iter_mut()
            .filter(|objective| objective.formula.is_none())
            .for_each(|objective| objective.noise = Some(deviation));
        self
    }

    /// Sets the kernel of every outcome's Gaussian process.
    pub fn kernel(mut self, kernel: impl Kernel + 'static) -> Self {
        self.setup.kernel = Some(Arc::new(kernel));
        self
    }

    /// Sets the objective's prior mean.
    pub fn mean(mut self, mean: impl Mean + 'static) -> Self {
        self.setup.mean = Some(Arc::new(mean));
        self
    }

    /// Sets the objectives' whole model, instead of a kernel and a mean.
    pub fn surrogate(mut self, surrogate: impl Surrogate + 'static) -> Self {
        self.setup.surrogate = Some(Arc::new(surrogate));
        self
    }

    /// Sets the acquisition.
    pub fn acquisition(mut self, acquisition: impl Acquisition + 'static) -> Self {
        self.setup.acquisition = Some(Arc::new(acquisition));
        self
    }

    /// Sets the strategy. The default is [`Auto`].
    pub fn strategy(self, strategy: impl Strategy + 'static) -> Self {
        Self { strategy: Arc::new(strategy), ..self }
    }

    /// Sets how the first points are spread.
    pub fn initial_design(mut self, design: Design) -> Self {
        self.setup.design = Some(design);
        self
    }

    /// Sets how many results there must be before a model takes over. Outside results count.
    pub fn initial_size(mut self, size: usize) -> Self {
        self.setup.design_size = Some(size);
        self
    }

    /// Makes each trial a curve of this many steps, which [`Optimizer::progress`] may stop early.
    pub fn early_stopping(mut self, steps: u32) -> Self {
        self.setup.problem.early_stopping = Some(EarlyStopping { steps });
        self
    }

    /// Names a parameter that trades cost for accuracy, such as a number of epochs. An ask chooses it
    /// by gain for its [cost](crate::Measurement::cost), and only results at `target` can be best.
    pub fn fidelity(mut self, parameter: &str, target: f64) -> Self {
        self.setup.problem.fidelity = Some(Fidelity { parameter: parameter.into(), target });
        self
    }

    /// Refuses to ask once the trials have [spent](Optimizer::spent) this much, in the unit of their
    /// [costs](crate::Measurement::cost). Pending trials count for what they are expected to cost.
    pub fn cost_budget(mut self, budget: f64) -> Self {
        self.setup.problem.cost_budget = Some(budget);
        self
    }

    /// Learns what each point [costs](crate::Measurement::cost), and prefers gain for its cost.
    pub fn weigh_costs(mut self, weighed: bool) -> Self {
        self.setup.problem.weighs_costs = weighed;
        self
    }

    /// Adds an earlier study of a similar problem, as its settings and its objective's values. Its
    /// scale, ranges and parameters may differ. It guides the search, and never counts as results.
    pub fn related(mut self, results: impl IntoIterator<Item = (impl Into<Point>, f64)>) -> Self {
        self.related
            .push(results.into_iter().map(|(point, value)| (point.into(), value)).collect());
        self
    }

    /// Lets a point be suggested again, which is useful when results are noisy.
    pub fn replicates(mut self, allowed: bool) -> Self {
        self.setup.problem.replicates = allowed;
        self
    }

    /// Limits the move along each parameter from the point last asked for or told, or from the
    /// [`current`](crate::Ask::current) setting. A batch comes in the order in which to run it.
    pub fn max_step(mut self, limit: impl Into<Reach>) -> Self {
        self.setup.problem.max_step = Some(limit.into());
        self
    }

    /// Prefers short moves: the acquisition is weighted by exp(−½ Σ (move/width)²).
    pub fn proximal(mut self, widths: impl Into<Reach>) -> Self {
        self.setup.problem.proximal = Some(widths.into());
        self
    }

    /// Sets how the points of a batch are kept from being alike.
    pub fn diversity(mut self, diversity: Diversity) -> Self {
        self.setup.problem.diversity = diversity;
        self
    }

    /// Names parameters that earlier trials had and the space has not, so that
    /// [`resume`](Self::resume) goes on without them. Trials keep their values, for if they come back.
    pub fn dropped(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.setup.problem.dropped.extend(names.into_iter().map(Into::into));
        self
    }

    /// Lets [`resume`](Self::resume) go on with a pool whose rows were changed, moved or removed.
    /// Trials keep their settings, and are given the rows that now have them.
    pub fn pool_may_change(self, allowed: bool) -> Self {
        Self { pool_may_change: allowed, ..self }
    }

    /// Makes the optimizer, or says why its parts cannot work together.
    ///
    /// # Errors
    /// If a setting is ill defined, two cannot work together, or the rules leave no setting.
    pub fn build(self) -> Result<Optimizer> {
        let Self { mut setup, strategy, seed, related, .. } = self;
        setup.validate()?;
        setup.problem.read_formulas()?;
        setup.related = setup.model_related(&related)?;
        let has_evidence =
            setup.fidelity.is_some() || setup.early_stopping.is_some() || !related.is_empty();
        if has_evidence && !(strategy.seeks_optimum() && strategy.start(&setup).is_some()) {
            return Err(Error::component(
                strategy.name(),
                "takes no `fidelity`, `early_stopping` or `related` studies",
            ));
        }
        if setup.weighs_costs && strategy.start(&setup).is_none() {
            return Err(Error::component(strategy.name(), "takes no `weigh_costs`"));
        }
        if setup.design_size.is_some_and(|size| size > limits::TRIALS) {
            return Err(Error::invalid(format!(
                "an initial design has at most {} points",
                limits::TRIALS
            )));
        }
        if (setup.design.is_some() || setup.design_size.is_some())
            && strategy.start(&setup).is_none()
        {
            return Err(Error::component(strategy.name(), "takes no initial design"));
        }
        strategy.check(&setup)?;
        require_seeker(&*strategy, &setup)?;
        require_some_setting(setup.space())?;
        strategy.surrogate(&setup).check(setup.space())?;
        rehearse(&*strategy, &setup)?;
        Ok(Optimizer {
            setup,
            strategy,
            seed: seed.unwrap_or(0),
            trials: Vec::new(),
            tally: Default::default(),
            last_told: None,
            memory: Memory::default(),
            events: None,
        })
    }

    /// Makes the optimizer, and continues a saved study with it.
    ///
    /// Under the same settings it suggests just what the original would have. Under others it keeps
    /// every trial and fits the models anew, or names the change that the trials cannot survive.
    ///
    /// # Errors
    /// As for [`build`](Self::build), or if a trial does not fit the settings or the pool has changed.
    pub fn resume(self, state: State) -> Result<Optimizer> {
        if !self.pool_may_change {
            state.require_same_pool(self.setup.space())?;
        }
        let seed = self.seed.unwrap_or(state.seed);
        self.seed(seed).build()?.restore(state)
    }
}
