//! The points that are known to be safe.

use ndarray::{Array1, ArrayView1, ArrayView2};

use super::Safe;
use super::margin::Margin;
use crate::numeric::linalg::{block, stack};
use crate::numeric::vector::largest;
use crate::search::Region;
use crate::space::RESOLUTION;
use crate::strategy::{Memory, Round};
use crate::surrogate::Model;
use crate::{Error, Result, Space};

/// The most unsafe results, latest first, that are kept clear of.
const HAZARDS: usize = 1_000;

/// Where every margin's pessimistic bound holds, away from every unsafe result.
pub(super) struct SafeSet {
    space: Space,
    margins: Vec<Margin>,
    /// The coordinates of the modelled results that were safe.
    results: Vec<Vec<f64>>,
    /// Each result that failed or broke a limit, with the squared distance to keep from it.
    hazards: Vec<(Vec<f64>, f64)>,
}

impl SafeSet {
    pub fn new(
        settings: &Safe,
        round: &Round,
        rows: &[usize],
        memory: &mut Memory,
    ) -> Result<Self> {
        let (history, setup) = (round.history(), round.setup());
        let limits = setup.measured_constraints().flat_map(|each| {
            [(each.min, 1.0), (each.max, -1.0)]
                .map(|(limit, side)| Some((each.name.as_str(), limit?, side)))
        });
        let margins =
            limits.flatten().map(|limit| Margin::new(settings, round, limit, rows, memory));
        let is_safe: Vec<bool> =
            (0..history.ids.len()).map(|row| history.is_feasible(row, setup)).collect();
        let point = |row: usize| history.x.row(row).to_vec();
        // A model cannot place a cliff. So the ground is given up as far back as the safe results that
        // were known then; later ones do not shrink it, or the search would creep up to the edge.
        let hazard = |row: usize| {
            let distance =
                |other| setup.space().squared_distance(history.x.row(row), history.x.row(other));
            let nearest =
                |count| (0..count).filter(|&other| is_safe[other]).map(distance).reduce(f64::min);
            let nearest = nearest(row).or_else(|| nearest(is_safe.len())).unwrap_or(f64::INFINITY);
            (point(row), (0.8 * nearest).min(0.25 * settings.length.powi(2)).max(RESOLUTION))
        };
        Ok(Self {
            space: setup.space().clone(),
            margins: margins.collect::<Result<_>>()?,
            results: rows.iter().filter(|&&row| is_safe[row]).map(|&row| point(row)).collect(),
            hazards: (0..is_safe.len())
                .rev()
                .filter(|&row| !is_safe[row])
                .take(HAZARDS)
                .map(hazard)
                .collect(),
        })
    }

    fn is_near_hazard(&self, x: ArrayView1<f64>) -> bool {
        self.hazards.iter().any(|(at, keep)| self.space.squared_distance(x, at.into()) < *keep)
    }

    /// Whether each point is in the set.
    pub fn contains(&self, x: ArrayView2<f64>) -> Result<Vec<bool>> {
        let mut safe: Vec<bool> = x.rows().into_iter().map(|x| !self.is_near_hazard(x)).collect();
        for margin in &self.margins {
            safe.iter_mut().zip(margin.holds(x)?).for_each(|(safe, holds)| *safe &= holds);
        }
        Ok(safe)
    }

    /// The sum of the logarithms of the expected margins at each point.
    pub fn ln_margins(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        self.margins.iter().try_fold(Array1::zeros(x.nrows()), |sum, margin| {
            Ok(sum + margin.model.mean(x)?.mapv(|mean| mean.max(f64::MIN_POSITIVE).ln()))
        })
    }

    /// Whether some margin, going on as it slopes at the point `x`, ends within `distance` along `heading`.
    pub fn blocks(
        &self,
        x: ArrayView2<f64>,
        heading: ArrayView2<f64>,
        distance: f64,
    ) -> Result<bool> {
        let step = &heading * distance / heading.powi(2).sum().sqrt();
        self.margins.iter().try_fold(false, |any, margin| {
            let (at, slopes) = margin.model.predict_with_gradients(x)?;
            Ok(any || at.mean[0] + (slopes.mean * &step).sum() < 0.0)
        })
    }

    /// Whether an optimistic result at `x` would bring `beyond` into the set.
    pub fn might_expand(&self, x: &[f64], beyond: &[f64]) -> Result<bool> {
        let clear = !self.is_near_hazard(beyond.into());
        self.margins
            .iter()
            .try_fold(clear, |all, margin| Ok(all && margin.might_hold(block(x), block(beyond))?))
    }

    /// The most variance that any margin will have at each point, once the `awaited` results are in.
    /// They only steer the choice: no bound leans on a result that has not come.
    pub fn doubt(&self, x: ArrayView2<f64>, awaited: ArrayView2<f64>) -> Result<Array1<f64>> {
        let mut doubt = Array1::from_elem(x.nrows(), f64::MIN_POSITIVE);
        for Margin { model, .. } in &self.margins {
            let informed = match awaited.nrows() {
                0 => model.clone(),
                _ => model.fantasise(awaited, model.mean(awaited)?.view())?,
            };
            doubt.zip_mut_with(&informed.predict(x)?.variance, |most, variance| {
                *most = most.max(*variance)
            });
        }
        Ok(doubt)
    }

    /// The safe results that are still in the set once moved into `region`, best first by `objective`.
    /// There is at least one.
    pub fn footholds(&self, region: &Region, objective: &Model) -> Result<Vec<Vec<f64>>> {
        let moved = self.results.iter().map(|x| region.snap(x)).filter(|x| region.contains(x));
        let moved = stack(moved, self.space.dimension());
        let (safe, means) = (self.contains(moved.view())?, objective.mean(moved.view())?.to_vec());
        let ranked = largest(&means, means.len()).into_iter().filter(|&row| safe[row]);
        let footholds: Vec<_> = ranked.map(|row| moved.row(row).to_vec()).collect();
        if footholds.is_empty() {
            return Err(Error::Stuck(
                "no setting is known to be safe here: the safe results are too near a limit for their \
                 noise, or too far from the bounds, the context or the current setting; tell a safe \
                 result, or state the noise"
                    .into(),
            ));
        }
        Ok(footholds)
    }
}
