use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use crate::numeric::linalg::in_rows;
use crate::numeric::pareto;
use crate::numeric::vector::largest;
use crate::search::{Found, Region};
use crate::surrogate::Model;
use crate::{Dual, Error, Result};

/// With more results than this, only the best are considered for the incumbent.
const CONTENDERS: usize = 256;
const LEADERS: usize = 5;

/// A modelled outcome that must stay within bounds, in the user's units.
#[derive(Clone)]
pub struct Limit {
    /// The outcome's model.
    pub model: Model,
    /// The least value allowed.
    pub min: Option<f64>,
    /// The greatest value allowed.
    pub max: Option<f64>,
}

impl Limit {
    /// The log probability that the limit holds, given a belief on the model's scale.
    pub fn ln_probability(&self, mean: Dual, sd: Dual) -> Dual {
        let scale = self.model.scale();
        let sign = if scale.is_increasing() { 1.0 } else { -1.0 };
        let margin = |bound: f64, side: f64| {
            side * sign * (mean - scale.to_model(bound).clamp(-1e100, 1e100)) / sd
        };
        match (self.min.map(|min| margin(min, 1.0)), self.max.map(|max| margin(max, -1.0))) {
            (Some(a), Some(b)) => {
                // Φ(near) − Φ(−far), with the larger term taken out so that neither underflows.
                let (near, far) = (a.min(b).ln_normal_cdf(), (-a.max(b)).ln_normal_cdf());
                near + (1.0 - (far - near).exp()).max(1e-12).ln()
            }
            (Some(only), None) | (None, Some(only)) => only.ln_normal_cdf(),
            (None, None) => 0.0.into(),
        }
    }
}

/// Everything that is believed when a point is picked.
#[derive(Clone)]
pub struct Beliefs {
    objectives: Vec<Model>,
    limits: Vec<Limit>,
    region: Region,
    /// The best results in the region, from which the leaders were chosen.
    results: Array2<f64>,
    leaders: Vec<Found>,
    /// With several objectives, the coordinates and the means of the points on the front.
    front: Vec<(Vec<f64>, Vec<f64>)>,
    /// Each objective's reference in the user's units, where one is given.
    references: Vec<Option<f64>>,
    pending: Array2<f64>,
}

impl Beliefs {
    /// Beliefs from a model of each objective and of each limit. The incumbent is sought among the
    /// results in `region`; along axes that the region holds, results are read at the held value.
    pub fn new(objectives: Vec<Model>, limits: Vec<Limit>, region: &Region) -> Result<Self> {
        let first =
            objectives.first().ok_or_else(|| Error::invalid("beliefs need an objective"))?.clone();
        let (x, dimension) = (first.data().x(), region.space().dimension());
        if x.ncols() != dimension {
            return Err(Error::invalid("the model and the region belong to different spaces"));
        }
        let moved = |row: usize| region.held(x.row(row));
        let ranked = largest(&first.data().y().to_vec(), x.nrows()).into_iter().map(moved);
        let most = if objectives.len() == 1 { CONTENDERS } else { x.nrows() };
        let mut contenders: Vec<_> =
            ranked.clone().filter(|x| region.contains(x)).take(most).collect();
        if contenders.is_empty() {
            contenders = ranked.take(most).map(|x| region.snap(&x)).collect();
        }
        let results = crate::numeric::linalg::stack(contenders, dimension);
        let pending = Array2::zeros((0, dimension));
        let (leaders, front, references) = (Vec::new(), Vec::new(), vec![None; objectives.len()]);
        let mut beliefs = Self {
            objectives,
            limits,
            region: region.clone(),
            results: results.clone(),
            leaders,
            front,
            references,
            pending,
        };
        beliefs.admit(results.view())?;
        Ok(beliefs)
    }

    /// Adds those of `x` that are probably feasible to the leaders.
    fn admit(&mut self, x: ArrayView2<f64>) -> Result<()> {
        let (means, feasible) = (self.objective().mean(x)?, self.probably_feasible(x)?);
        if self.objectives.len() > 1 {
            self.extend_front(x.select(Axis(0), &feasible).view())?;
        }
        self.leaders.extend(
            feasible.into_iter().map(|row| Found { x: x.row(row).to_vec(), value: means[row] }),
        );
        self.leaders.sort_by(|a, b| b.value.total_cmp(&a.value));
        self.leaders.dedup();
        self.leaders.truncate(LEADERS);
        Ok(())
    }

    fn extend_front(&mut self, x: ArrayView2<f64>) -> Result<()> {
        let means =
            self.objectives.iter().map(|model| model.mean(x)).collect::<Result<Vec<_>>>()?;
        let member = |row| (x.row(row).to_vec(), means.iter().map(|means| means[row]).collect());
        self.front.extend((0..x.nrows()).map(member));
        self.front =
            pareto::front(&self.front()).into_iter().map(|kept| self.front[kept].clone()).collect();
        Ok(())
    }

    pub(crate) fn with_references(self, references: Vec<Option<f64>>) -> Self {
        Self { references, ..self }
    }

    /// With several objectives, their means on the models' scales at each probably feasible result
    /// that no other dominates.
    pub fn front(&self) -> Vec<Vec<f64>> {
        self.front.iter().map(|(_, means)| means.clone()).collect()
    }

    /// The point on the models' scales from which hypervolume is measured: each objective's
    /// reference, or else a value just short of the [`front`](Self::front).
    pub fn reference_point(&self) -> Vec<f64> {
        let inferred = pareto::reference_for(&self.front(), &vec![1.0; self.objectives.len()]);
        (self.objectives.iter().zip(&self.references).zip(inferred))
            .map(|((model, given), inferred)| {
                given.map_or(inferred, |value| model.scale().to_model(value))
            })
            .map(|value| value.clamp(-1e9, 1e9))
            .collect()
    }

    /// The model of the first objective, which is usually the only one.
    pub fn objective(&self) -> &Model {
        &self.objectives[0]
    }

    /// The model of each objective.
    pub fn objectives(&self) -> &[Model] {
        &self.objectives
    }

    /// The constraints on outcomes, then, once a trial has failed, the need to succeed.
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    /// The region in which points are sought.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The probably feasible result with the best posterior mean, so that a lucky value does not lead.
    pub fn incumbent(&self) -> Option<&Found> {
        self.leaders.first()
    }

    /// The incumbent's mean on the model's scale; while nothing is feasible, the worst value.
    pub fn best(&self) -> f64 {
        self.incumbent().map_or_else(
            || crate::numeric::vector::range(self.objective().data().y()).0,
            |found| found.value,
        )
    }

    /// The incumbent and its runners-up, or the front, near which searches look closely.
    pub fn anchors(&self) -> Vec<Vec<f64>> {
        if !self.front.is_empty() {
            return self.front.iter().map(|(x, _)| x.clone()).collect();
        }
        self.leaders.iter().map(|leader| leader.x.clone()).collect()
    }

    pub(super) fn results(&self) -> ArrayView2<'_, f64> {
        self.results.view()
    }

    /// Points whose results are awaited, and which the models know nothing of.
    pub fn pending(&self) -> ArrayView2<'_, f64> {
        self.pending.view()
    }

    /// The log probability that every limit holds, at each point.
    pub fn ln_feasibility(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let mut total = Array1::zeros(x.nrows());
        for limit in &self.limits {
            total += &crate::search::Score::evaluate(limit, x, None)?;
        }
        Ok(total)
    }

    /// The rows of `x` that meet every limit more likely than not.
    pub(crate) fn probably_feasible(&self, x: ArrayView2<f64>) -> Result<Vec<usize>> {
        let feasibility = self.ln_feasibility(x)?;
        Ok((0..x.nrows()).filter(|&row| feasibility[row] >= 0.5_f64.ln()).collect())
    }

    /// These beliefs with `x` added to the pending points.
    pub fn with_pending(mut self, x: ArrayView2<f64>) -> Result<Self> {
        let joined = concatenate(Axis(0), &[self.pending.view(), x]);
        self.pending = in_rows(
            joined.map_err(|_| Error::invalid("the pending points belong to another space"))?,
        );
        Ok(self)
    }

    /// These beliefs as if the results at `x` had come out as predicted.
    pub fn expecting(self, x: ArrayView2<f64>) -> Result<Self> {
        if x.nrows() == 0 {
            return Ok(self);
        }
        let mut beliefs = self.supposing(x, f64::INFINITY)?;
        beliefs.admit(x)?;
        // Otherwise a batch that seeks feasibility would seek it in one place.
        for Limit { model, .. } in &mut beliefs.limits {
            *model = model.fantasise(x, model.mean(x)?.view())?;
        }
        Ok(beliefs)
    }

    /// These beliefs with nothing left to learn at the failed points `x`, nor to gain there.
    pub(crate) fn without_hope_at(self, x: ArrayView2<f64>) -> Result<Self> {
        let ceiling = self.best();
        if x.nrows() == 0 { Ok(self) } else { self.supposing(x, ceiling) }
    }

    fn supposing(mut self, x: ArrayView2<f64>, ceiling: f64) -> Result<Self> {
        for (index, model) in self.objectives.iter_mut().enumerate() {
            let ceiling = if index == 0 { ceiling } else { f64::INFINITY };
            *model = model.fantasise(x, model.mean(x)?.mapv(|mean| mean.min(ceiling)).view())?;
        }
        Ok(self)
    }
}
