use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use super::incumbent::Incumbents;
use super::{Limit, Success};
use crate::numeric::linalg::{in_rows, rows_of, stack};
use crate::numeric::pareto;
use crate::numeric::vector::{largest, range};
use crate::search::{Found, Region, Score};
use crate::surrogate::Model;
use crate::{Error, Result};

/// With one objective, the incumbent is sought among about this many of the best feasible results.
const CONTENDERS: usize = 256;

/// Everything that is believed when a point is picked. It keeps three things apart: what is known of
/// each outcome, the chance of success, and the incumbent or front.
///
/// ```
/// use bayesopt::acquisition::Beliefs;
/// use bayesopt::search::Region;
/// use bayesopt::{Optimizer, Space};
///
/// let mut optimizer = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?).build()?;
/// for x in [0.1, 0.5, 0.9] {
///     optimizer.add([x], 2.0 * x)?;
/// }
/// let beliefs = Beliefs::new(vec![optimizer.model("value")?], vec![], &Region::new(optimizer.space()))?;
/// assert_eq!(beliefs.incumbent().map(|found| found.x[0]), Some(0.9));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone)]
pub struct Beliefs {
    objectives: Vec<Model>,
    limits: Vec<Limit>,
    success: Option<Success>,
    incumbents: Incumbents,
    region: Region,
    /// The best feasible results in the region.
    results: Array2<f64>,
    /// Each objective's reference in the user's units, where there is one.
    references: Vec<Option<f64>>,
    pending: Array2<f64>,
}

impl Beliefs {
    /// Beliefs from a model of each objective and of each limit. The incumbent is sought among the
    /// results in `region`; along axes that the region holds, results are read at the held value.
    ///
    /// # Errors
    /// If there is no objective, or a model belongs to another space or misbehaves.
    pub fn new(objectives: Vec<Model>, limits: Vec<Limit>, region: &Region) -> Result<Self> {
        let first =
            objectives.first().ok_or_else(|| Error::invalid("beliefs need an objective"))?.clone();
        let (x, dimension) = (first.data().x(), region.space().dimension());
        if x.ncols() != dimension {
            return Err(Error::invalid("the model and the region belong to different spaces"));
        }
        let ranked = largest(&first.data().y().to_vec(), x.nrows());
        let ranked = ranked.into_iter().map(|row| region.held(x.row(row)));
        let mut inside: Vec<_> = ranked.clone().filter(|x| region.contains(x)).collect();
        if inside.is_empty() {
            inside = ranked.map(|x| region.snap(&x)).collect();
        }
        let mut beliefs = Self {
            references: vec![None; objectives.len()],
            objectives,
            limits,
            success: None,
            incumbents: Incumbents::default(),
            region: region.clone(),
            results: Array2::zeros((0, dimension)),
            pending: Array2::zeros((0, dimension)),
        };
        let mut feasible = Vec::new();
        for block in inside.chunks(CONTENDERS) {
            let rows = beliefs.probably_feasible(stack(block, dimension).view())?;
            feasible.extend(rows.into_iter().map(|row| &block[row]));
            if beliefs.objectives.len() == 1 && feasible.len() >= CONTENDERS {
                break;
            }
        }
        beliefs.results = stack(feasible, dimension);
        beliefs.incumbents.admit(&beliefs.objectives, beliefs.results.view())?;
        Ok(beliefs)
    }

    pub(crate) fn with_references(self, references: Vec<Option<f64>>) -> Self {
        Self { references, ..self }
    }

    /// The model of the first objective, which is usually the only one.
    pub fn objective(&self) -> &Model {
        &self.objectives[0]
    }

    /// The model of each objective.
    pub fn objectives(&self) -> &[Model] {
        &self.objectives
    }

    /// The constraints on outcomes.
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    /// Once a trial has failed, the log probability that one succeeds.
    pub fn success(&self) -> Option<impl Score + use<>> {
        self.success.clone()
    }

    /// The region in which points are sought.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The probably feasible result with the best posterior mean, so that a lucky value does not lead.
    pub fn incumbent(&self) -> Option<&Found> {
        self.incumbents.leaders.first()
    }

    /// The incumbent's mean on the model's scale; while nothing is feasible, the worst value.
    pub fn best(&self) -> f64 {
        self.incumbent().map_or_else(|| range(self.objective().data().y()).0, |found| found.value)
    }

    /// With several objectives, their means on the models' scales at each probably feasible result
    /// that no other dominates.
    pub fn front(&self) -> Vec<Vec<f64>> {
        self.incumbents.means()
    }

    /// The point on the models' scales from which hypervolume is measured: each objective's
    /// reference, or else a value short of the [`front`](Self::front).
    pub fn reference_point(&self) -> Vec<f64> {
        let front = self.front();
        let along = |(axis, (model, given)): (usize, (&Model, &Option<f64>))| {
            let sign = if model.scale().is_increasing() { 1.0 } else { -1.0 };
            let merits = front.iter().map(|point| sign * model.scale().to_user(point[axis]));
            let all = model.data().values().mapv(|value| sign * value).to_vec();
            let inferred = || sign * pareto::reference_for(&merits.collect::<Vec<_>>(), all);
            model.scale().to_model(given.unwrap_or_else(inferred)).clamp(-1e9, 1e9)
        };
        self.objectives.iter().zip(&self.references).enumerate().map(along).collect()
    }

    /// The incumbent and its runners-up, or the front, near which searches look closely.
    pub fn anchors(&self) -> Vec<Vec<f64>> {
        let Incumbents { leaders, front } = &self.incumbents;
        if front.is_empty() {
            leaders.iter().map(|leader| leader.x.clone()).collect()
        } else {
            front.iter().map(|(x, _)| x.clone()).collect()
        }
    }

    pub(super) fn results(&self) -> ArrayView2<'_, f64> {
        self.results.view()
    }

    /// Points whose results are awaited, and which the models know nothing of.
    pub fn pending(&self) -> ArrayView2<'_, f64> {
        self.pending.view()
    }

    /// The log probability that every limit holds, at each point.
    ///
    /// # Errors
    /// If a model misbehaves.
    pub fn ln_feasibility(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let add = |total: Array1<f64>, limit: &Limit| Ok(total + limit.evaluate(x, None)?);
        self.limits.iter().try_fold(Array1::zeros(x.nrows()), add)
    }

    /// The rows of `x` at which each limit probably holds. Their chances are not multiplied, or a
    /// result on two bounds would never count.
    pub(crate) fn probably_feasible(&self, x: ArrayView2<f64>) -> Result<Vec<usize>> {
        let mut rows: Vec<usize> = (0..x.nrows()).collect();
        for limit in &self.limits {
            let mut holds = limit.holds(rows_of(x, &rows).view())?.into_iter();
            rows.retain(|_| holds.next() == Some(true));
        }
        Ok(rows)
    }

    /// These beliefs with `x` added to the pending points.
    ///
    /// # Errors
    /// If the points belong to another space.
    pub fn with_pending(mut self, x: ArrayView2<f64>) -> Result<Self> {
        let joined = concatenate(Axis(0), &[self.pending.view(), x]);
        self.pending = in_rows(
            joined.map_err(|_| Error::invalid("the pending points belong to another space"))?,
        );
        Ok(self)
    }

    /// These beliefs as if the results at `x` had come out as predicted: the kriging believer.
    ///
    /// # Errors
    /// If a model misbehaves.
    pub fn expecting(mut self, x: ArrayView2<f64>) -> Result<Self> {
        if x.nrows() == 0 {
            return Ok(self);
        }
        let feasible = rows_of(x, &self.probably_feasible(x)?);
        self.incumbents.admit(&self.objectives, feasible.view())?;
        // The limits too, or a batch that seeks feasibility would seek it in one place.
        let limits = self.limits.iter_mut().map(|limit| &mut limit.model);
        for model in self.objectives.iter_mut().chain(limits) {
            *model = model.fantasise(x, model.mean(x)?.view())?;
        }
        Ok(self)
    }

    /// These beliefs with the chance of success. Where that blames a failure on its point, nothing is
    /// left to learn or to gain there; a failure that struck at random says nothing.
    pub(crate) fn with_success(mut self, success: Success) -> Result<Self> {
        let (x, mut ceiling) = (success.blamed()?, self.best());
        for model in self.objectives.iter_mut().filter(|_| x.nrows() > 0) {
            let values = model.mean(x.view())?.mapv(|mean| mean.min(ceiling));
            (*model, ceiling) = (model.fantasise(x.view(), values.view())?, f64::INFINITY);
        }
        Ok(Self { success: Some(success), ..self })
    }
}
