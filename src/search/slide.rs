//! A gradient climb that keeps to a region.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{Found, Region};
use crate::numeric::linalg::{entries, in_rows, stack};
use crate::numeric::{Ascent, Pace};
use crate::{Deadline, Result};

/// The step, in coordinates, by which a gradient is bent along the faces that a point lies on.
const PROBE: f64 = 1e-6;
/// A trial that the constraints move by more than this share of its step has met a new face.
const DIVERTED: f64 = 0.1;

/// The continuous axes of a region, along which some points are to move together.
pub(crate) struct Course<'a> {
    region: &'a Region,
    axes: Vec<usize>,
    /// The bounds along those axes, once for each point.
    bounds: Vec<(f64, f64)>,
    pace: Pace,
}

impl<'a> Course<'a> {
    /// The course for `count` points, unless no continuous axis is free or only a pool's rows are
    /// allowed. A climb on it ends once its steps gain less than `tolerance`.
    pub fn new(region: &'a Region, count: usize, tolerance: f64) -> Option<Self> {
        let is_continuous = |&axis: &usize| region.space().axes()[axis].is_continuous();
        let axes: Vec<usize> = region.free_axes().filter(is_continuous).collect();
        let bounds: Vec<_> = axes.iter().map(|&axis| region.bounds()[axis]).collect();
        let width = bounds.iter().map(|(low, high)| high - low).reduce(f64::max)?;
        let pace = Pace { first_step: 0.02 * width, longest_step: 0.5 * width, tolerance };
        let course = Self { region, axes, bounds: bounds.repeat(count), pace };
        region.space().pool().is_none().then_some(course)
    }

    /// Starts a climb from the rows of `start`.
    pub fn slide(&self, start: ArrayView2<f64>) -> Slide<'_> {
        let ascent = Ascent::new(&self.along(start), &self.bounds, self.pace);
        let (best, trial) = (start.to_owned(), in_rows(start.to_owned()));
        let mut slide = Slide { course: self, ascent, best, value: f64::NEG_INFINITY, trial };
        slide.aim();
        slide
    }

    /// Climbs from each row of `starts` by itself. `evaluate` gives the values and gradients at one
    /// point for each of the listed climbs.
    pub fn slide_each(
        &self,
        starts: ArrayView2<f64>,
        steps: usize,
        deadline: Deadline,
        evaluate: impl Fn(&[usize], ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>)>,
    ) -> Result<Vec<Found>> {
        let mut slides: Vec<_> =
            starts.axis_chunks_iter(Axis(0), 1).map(|x| self.slide(x)).collect();
        for _ in 0..steps {
            let going: Vec<_> =
                (0..slides.len()).filter(|&i| slides[i].trial().is_some()).collect();
            if going.is_empty() || deadline.has_passed() {
                break;
            }
            let trials = stack(going.iter().map(|&i| entries(&slides[i].trial)), starts.ncols());
            let (values, gradients) = evaluate(&going, trials.view())?;
            let reports = values.into_iter().zip(gradients.axis_chunks_iter(Axis(0), 1));
            for (&index, (value, gradient)) in going.iter().zip(reports) {
                slides[index].report(value, gradient);
            }
        }
        let end = |slide: Slide| Found { x: slide.best.row(0).to_vec(), value: slide.value };
        Ok(slides.into_iter().map(end).collect())
    }

    fn along(&self, points: ArrayView2<f64>) -> Vec<f64> {
        let rows = 0..points.nrows();
        rows.flat_map(|row| self.axes.iter().map(move |&axis| points[[row, axis]])).collect()
    }

    /// The nearest point to `x` within the edges of the space, moving along the course only.
    fn project(&self, x: &[f64]) -> Option<Vec<f64>> {
        let mut bounds: Vec<_> = x.iter().map(|&x| (x, x)).collect();
        self.axes.iter().for_each(|&axis| bounds[axis] = self.region.bounds()[axis]);
        self.region.space().nearest(x, &bounds)
    }

    /// Removes from `slopes`, the gradient at `x` along the course, what points over an edge.
    fn bend(&self, x: &[f64], slopes: &mut [f64]) {
        let reach = PROBE / slopes.iter().fold(0.0, |most, slope| slope.abs().max(most));
        let mut probe = x.to_vec();
        self.axes.iter().zip(&*slopes).for_each(|(&axis, slope)| probe[axis] += reach * slope);
        if let Some(probe) = reach.is_normal().then(|| self.project(&probe)).flatten() {
            for (&axis, slope) in self.axes.iter().zip(slopes) {
                *slope = (probe[axis] - x[axis]) / reach;
            }
        }
    }

    fn has_faces(&self) -> bool {
        self.region.space().has_edges()
    }
}

/// One climb on a [`Course`]. The caller evaluates, so that many can advance together.
pub(crate) struct Slide<'a> {
    course: &'a Course<'a>,
    ascent: Ascent<'a>,
    /// The best points so far, and their value: −∞ until one is reported.
    pub best: Array2<f64>,
    pub value: f64,
    trial: Array2<f64>,
}

impl Slide<'_> {
    /// The points to evaluate next, unless the climb is over.
    pub fn trial(&self) -> Option<ArrayView2<'_, f64>> {
        self.ascent.trial().map(|_| self.trial.view())
    }

    /// Takes the value at the trial points, and its gradient in a row for each.
    pub fn report(&mut self, value: f64, gradient: ArrayView2<f64>) {
        let course = self.course;
        let points = || self.trial.rows().into_iter().map(|row| row.to_vec());
        let is_inside = points().all(|x| course.region.contains(&x));
        let value = if is_inside { value } else { f64::NEG_INFINITY };
        let mut slopes = course.along(gradient);
        for (x, slopes) in points().zip(slopes.chunks_mut(course.axes.len())) {
            let axes = course.axes.iter().zip(slopes);
            axes.filter(|(axis, _)| !course.region.space().is_active(**axis, &x))
                .for_each(|(_, slope)| *slope = 0.0);
        }
        if course.has_faces() && value > self.value {
            for (x, slopes) in points().zip(slopes.chunks_mut(course.axes.len())) {
                course.bend(&x, slopes);
            }
            // The curvature learnt off a face says little about the way along it.
            let (from, to) = (course.along(self.best.view()), course.along(self.trial.view()));
            let step = distance(&from, &to);
            if self
                .ascent
                .trial()
                .is_some_and(|aimed| distance(aimed, &to) > DIVERTED * step + PROBE)
            {
                let first_step = (2.0 * step).max(0.1 * course.pace.first_step);
                self.ascent = Ascent::new(&to, &course.bounds, Pace { first_step, ..course.pace });
            }
        }
        self.ascent.report(value, &slopes);
        if value > self.value {
            self.value = value;
            self.best.assign(&self.trial);
        }
        self.aim();
    }

    fn aim(&mut self) {
        let (course, Some(aimed)) = (self.course, self.ascent.trial()) else { return };
        for (mut x, moved) in self.trial.rows_mut().into_iter().zip(aimed.chunks(course.axes.len()))
        {
            course.axes.iter().zip(moved).for_each(|(&axis, &moved)| x[axis] = moved);
            if course.region.space().has_conditions() {
                let canonical = course.region.space().canonical(x.to_vec());
                x.assign(&ndarray::aview1(&canonical));
            }
            if let Some(inside) = course.has_faces().then(|| course.project(&x.to_vec())).flatten()
            {
                x.assign(&ndarray::aview1(&inside));
            }
        }
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |most, (a, b)| (a - b).abs().max(most))
}
