//! The points that may turn out to be the best.

use ndarray::{Array2, ArrayView2, Axis, concatenate};

use super::fantasies::{Fantasies, draws, result_noise, winners};
use crate::acquisition::{Acquisition, Beliefs, PosteriorMean};
use crate::numeric::linalg::{in_rows, stack};
use crate::numeric::vector::largest;
use crate::search::{Breadth, Course, Search};
use crate::{Deadline, Random, Result};

const BREADTH: Breadth = Breadth { samples: 256, starts: 4, steps: 30 };
const RESULTS: usize = 16;
/// Optima are drawn for this many outcomes of this many imagined results.
const OPTIMA: usize = 32;
const IMAGINED: usize = 48;

/// A finite set that stands for the whole region in the maximum of a future posterior mean.
#[derive(Clone)]
pub(crate) struct Contenders {
    pub(super) points: Array2<f64>,
}

impl Contenders {
    /// A region with no more settings than this is quicker to take whole than to sample.
    pub const WHOLE: usize = 128;

    /// The optimum of the mean, the promising results, and optima that more results may bring; and
    /// all the settings, if there are no more than `whole`.
    pub fn new(
        beliefs: &Beliefs,
        whole: usize,
        deadline: Deadline,
        random: &mut Random,
    ) -> Result<Self> {
        let (region, anchors) = (beliefs.region(), beliefs.anchors());
        let search =
            Search { anchors: &anchors, breadth: BREADTH, deadline, ..Search::new(region) };
        let mut contenders = Self { points: stack(&anchors, region.space().dimension()) };
        if region.space().pool().is_none() {
            let mean = PosteriorMean.prepare(beliefs, random)?;
            contenders.admit(beliefs, search.maximize(&*mean, random)?.map(|found| found.x))?;
        }
        contenders.admit(beliefs, promising_results(beliefs, RESULTS)?)?;
        let scattered = search.scatter(random)?;
        if scattered.len() <= whole {
            contenders.admit(beliefs, scattered.clone())?;
        }
        let optima = contenders.optima(beliefs, scattered, deadline, random)?;
        contenders.admit(beliefs, optima)?;
        Ok(contenders)
    }

    /// Sampled optima of the posterior. The draws are shrunk by factors from 0 to 1, because one batch
    /// moves the optimum only a part of the way to the true one.
    fn optima(
        &self,
        beliefs: &Beliefs,
        scattered: Vec<Vec<f64>>,
        deadline: Deadline,
        random: &mut Random,
    ) -> Result<Vec<Vec<f64>>> {
        let (model, dimension) = (beliefs.objective(), self.points.ncols());
        let scattered = probably_feasible(beliefs, stack(scattered, dimension).view())?;
        let cloud = in_rows(concatenate![Axis(0), self.points, scattered]);
        if cloud.is_empty() {
            return Ok(Vec::new());
        }
        let count = IMAGINED.min(cloud.nrows());
        let imagined: Vec<usize> = (0..count).map(|index| index * cloud.nrows() / count).collect();
        let mut draws = draws(OPTIMA, count, random);
        for (index, mut draw) in draws.rows_mut().into_iter().enumerate() {
            draw *= index as f64 / OPTIMA as f64;
        }
        let imagined = in_rows(cloud.select(Axis(0), &imagined));
        let fantasies = Fantasies::new(model, imagined, result_noise(model), draws)?;
        let mut starts = winners(&fantasies.means(cloud.view())?);
        if Course::new(beliefs.region(), 1, 0.0).is_some() {
            // Far optima would otherwise crowd out the small moves of the present one.
            let present = starts[0];
            starts.iter_mut().step_by(2).for_each(|start| *start = present);
        }
        fantasies.peaks(cloud.select(Axis(0), &starts).view(), beliefs.region(), deadline)
    }

    /// Adds those of `points` that are new and probably feasible.
    pub(super) fn admit(
        &mut self,
        beliefs: &Beliefs,
        points: impl IntoIterator<Item = Vec<f64>>,
    ) -> Result<()> {
        let offered = probably_feasible(beliefs, stack(points, self.points.ncols()).view())?;
        let mut kept: Vec<_> = self.points.rows().into_iter().map(|x| x.to_vec()).collect();
        for x in offered.rows() {
            if !kept.iter().any(|other| beliefs.region().space().is_same(x, other)) {
                kept.push(x.to_vec());
            }
        }
        self.points = stack(kept, self.points.ncols());
        Ok(())
    }
}

/// The `count` results with the highest upper bounds.
pub(super) fn promising_results(beliefs: &Beliefs, count: usize) -> Result<Vec<Vec<f64>>> {
    let results = beliefs.results();
    if results.is_empty() {
        return Ok(Vec::new());
    }
    let at = beliefs.objective().predict(results)?;
    let bounds = at.mean + 2.0 * at.variance.sqrt();
    Ok(largest(&bounds.to_vec(), count).into_iter().map(|row| results.row(row).to_vec()).collect())
}

/// The rows of `x` that are in the region and probably meet each limit.
pub(super) fn probably_feasible(beliefs: &Beliefs, x: ArrayView2<f64>) -> Result<Array2<f64>> {
    if x.is_empty() {
        return Ok(x.to_owned());
    }
    let rows = beliefs.probably_feasible(x)?.into_iter().map(|row| x.row(row).to_vec());
    Ok(stack(rows.filter(|x| beliefs.region().contains(x)), x.ncols()))
}
