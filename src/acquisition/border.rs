//! Where the objective is best along the borders of the limits.
//!
//! Once the limits are well known, a score weighted by them is a knife edge along which a gradient
//! climb only crawls. Projected gradient steps on the models themselves go straight to its end.

use ndarray::{Array1, ArrayView1};

use super::{Beliefs, Limit};
use crate::Result;
use crate::numeric::linalg::stack;
use crate::numeric::projection::{Slab, shortest};
use crate::search::Region;
use crate::surrogate::{Gradients, Prediction};

/// The first steps, in widths of the region. A long one is a linear programme, and ends in a corner.
const FIRST_STEPS: [f64; 4] = [0.1, 1.0, 10.0, 300.0];
/// How many deviations inside each border to aim.
const MARGINS: [f64; 2] = [1.0, 2.5];
/// Each step is this share of the last, so that the final ones only mend the curvature of the borders.
const DECAY: f64 = 0.1;
const STEPS: usize = 8;

impl Beliefs {
    /// Points of `region` on the way from the incumbent to the best mean that keeps within the limits.
    pub(crate) fn along_borders(&self, region: &Region) -> Result<Vec<Vec<f64>>> {
        let is_wanted = self.objectives().len() == 1
            && !self.limits().is_empty()
            && region.space().pool().is_none();
        let Some(incumbent) = self.incumbent().filter(|_| is_wanted) else { return Ok(Vec::new()) };
        let (space, start) = (region.space(), region.snap(&incumbent.x));
        let moves =
            |&axis: &usize| space.axes()[axis].is_continuous() && space.is_active(axis, &start);
        let axes: Vec<usize> = region.free_axes().filter(moves).collect();
        let width = axes
            .iter()
            .map(|&axis| region.bounds()[axis])
            .fold(0.0, |most, (low, high)| f64::max(most, high - low));
        let plans =
            FIRST_STEPS.iter().flat_map(|step| MARGINS.map(|margin| (step * width, margin)));
        let plans: Vec<(f64, f64)> = plans.filter(|_| !axes.is_empty()).collect();
        let mut points = vec![start.clone(); plans.len()];
        for turn in (0..STEPS).take_while(|_| !plans.is_empty()) {
            let x = stack(&points, start.len());
            let uphill = self.objective().predict_with_gradients(x.view())?.1.mean;
            let limits =
                self.limits().iter().map(|limit| limit.model.predict_with_gradients(x.view()));
            let limits = limits.collect::<Result<Vec<_>>>()?;
            for (row, (point, &(step, margin))) in points.iter_mut().zip(&plans).enumerate() {
                let wish = unit(uphill.row(row), &axes).0 * (step * DECAY.powi(turn as i32));
                let slabs =
                    self.limits().iter().zip(&limits).flat_map(|(limit, belief)| {
                        limit.tangents(belief, row, margin, &axes, &wish)
                    });
                let room = |(&axis, wish): (&usize, &f64)| {
                    let (low, high) = region.bounds()[axis];
                    (low - point[axis] - wish, high - point[axis] - wish)
                };
                let room: Vec<_> = axes.iter().zip(&wish).map(room).collect();
                let mended =
                    wish.clone() + Array1::from(shortest(&room, &slabs.collect::<Vec<_>>()));
                axes.iter()
                    .zip(mended)
                    .filter(|(_, by)| by.is_finite())
                    .for_each(|(&axis, by)| point[axis] += by);
                *point = region.snap(point);
            }
        }
        Ok(points)
    }
}

impl Limit {
    /// The limit, straightened about one point, as conditions on what is added to the step `wish`.
    fn tangents(
        &self,
        (at, slopes): &(Prediction, Gradients),
        row: usize,
        margin: f64,
        axes: &[usize],
        wish: &Array1<f64>,
    ) -> Vec<Slab> {
        let (scale, sd) = (self.model.scale(), at.variance[row].sqrt().max(1e-12));
        let sign = if scale.is_increasing() { 1.0 } else { -1.0 };
        let tangent = |(bound, side): (Option<f64>, f64)| {
            let room = side * (at.mean[row] - scale.to_model(bound?)) - margin * sd;
            let slope =
                side * &slopes.mean.row(row) - 0.5 * margin / sd * &slopes.variance.row(row);
            let (normal, length) = unit(slope.view(), axes);
            let low = -room / length - normal.dot(wish);
            low.is_finite().then(|| Slab {
                normal: normal.to_vec(),
                low,
                high: f64::INFINITY,
                rounding: 1e-12,
            })
        };
        [(self.min, sign), (self.max, -sign)].into_iter().filter_map(tangent).collect()
    }
}

/// The part of a vector along `axes`, scaled to length 1 unless it is 0, and its length.
fn unit(vector: ArrayView1<f64>, axes: &[usize]) -> (Array1<f64>, f64) {
    let part: Array1<f64> = axes.iter().map(|&axis| vector[axis]).collect();
    let length = part.dot(&part).sqrt();
    (part / length.max(f64::MIN_POSITIVE), length)
}
