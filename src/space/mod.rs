//! Parameters, points, and the coordinates in which models see them.

mod axis;
mod builder;
mod cardinality;
mod condition;
mod descriptors;
mod design;
mod expression;
mod judge;
mod lattice;
mod linear;
mod nearest;
mod parameter;
mod point;
mod polytope;
mod pool;
mod rows;
mod rules;
mod value;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2};

pub use axis::{Axis, Role};
pub use builder::SpaceBuilder;
pub use cardinality::Cardinality;
pub use descriptors::Descriptors;
pub use design::Design;
pub use linear::LinearConstraint;
pub use parameter::{Domain, Parameter};
pub use point::Point;
pub use pool::Pool;
pub use value::Value;

pub(crate) use descriptors::Features;
pub(crate) use expression::Expression;
pub(crate) use judge::RESOLUTION;
pub(crate) use polytope::Polytope;
pub(crate) use pool::Fingerprint;
#[cfg(feature = "csv")]
pub(crate) use pool::Levels;
pub(crate) use rows::Rows;

use crate::numeric::linalg::stack;
use crate::{Error, Result, limits};

/// The settings that may be tried. Cloning is cheap.
///
/// ```
/// let space = bayesopt::Space::builder()
///     .log("rate", 1e-5..=1.0)
///     .integer("layers", 1..=8)
///     .categorical("solvent", ["water", "ethanol"])
///     .build()?;
/// assert_eq!(space.dimension(), 3);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Space {
    axes: Arc<[Arc<Axis>]>,
    names: Arc<[String]>,
    rows: Option<Arc<Rows>>,
    rules: Arc<rules::Rules>,
    conditions: Arc<condition::Conditions>,
}

impl Space {
    /// Starts a space of named parameters.
    pub fn builder() -> SpaceBuilder {
        SpaceBuilder::default()
    }

    /// A space of real parameters named `x0`, `x1` and so on.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_bounds(bounds: impl IntoIterator<Item = RangeInclusive<f64>>) -> Result<Self> {
        let add = |builder: SpaceBuilder, (index, range)| builder.real(&format!("x{index}"), range);
        bounds.into_iter().enumerate().fold(Self::builder(), add).build()
    }

    /// A space of the given parameters.
    ///
    /// # Errors
    /// If there are none or too many, a name is used twice, or one is ill defined.
    pub fn new(parameters: Vec<Parameter>) -> Result<Self> {
        if !(1..=limits::PARAMETERS).contains(&parameters.len()) {
            let (most, given) = (limits::PARAMETERS, parameters.len());
            return Err(Error::invalid(format!(
                "a space takes 1 to {most} parameters, not {given}"
            )));
        }
        let names: Arc<[String]> =
            parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let mut seen = BTreeSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(Error::parameter(name, "the name is used twice"));
        }
        let axes = parameters.into_iter().map(|parameter| Axis::new(parameter).map(Arc::new));
        let (axes, rules) = (axes.collect::<Result<_>>()?, Arc::default());
        Self { axes, names, rows: None, rules, conditions: Arc::default() }.with_conditions()
    }

    /// The number of parameters, and so of coordinates.
    pub fn dimension(&self) -> usize {
        self.axes.len()
    }

    /// The axes, in the order of the parameters.
    pub fn axes(&self) -> &[Arc<Axis>] {
        &self.axes
    }

    /// The position of a parameter among the axes.
    ///
    /// # Errors
    /// If no parameter has this name.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|known| known == name).ok_or_else(|| {
            Error::parameter(
                name,
                format!("there is no such parameter; there are {}", self.names.join(", ")),
            )
        })
    }

    /// The coordinates of a point, which may lie outside the bounds.
    ///
    /// # Errors
    /// If a value is lacking, is for no parameter, or does not suit its parameter.
    pub fn encode(&self, point: impl Into<Point>) -> Result<Vec<f64>> {
        Ok(self.resolve(&point.into())?.1)
    }

    /// The coordinates of each point, in rows.
    pub(crate) fn encode_all(
        &self,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Array2<f64>> {
        let rows = points.into_iter().map(|point| self.encode(point));
        Ok(stack(rows.collect::<Result<Vec<_>>>()?, self.dimension()))
    }

    /// The valid point nearest to `coordinates`, without its inactive parameters.
    pub fn decode(&self, coordinates: &[f64]) -> Point {
        let axes = self.axes.iter().zip(coordinates);
        if !self.has_conditions() {
            let values = axes.map(|(axis, &x)| axis.decode(x)).collect();
            return Point { names: self.names.clone(), values };
        }
        let x: Vec<f64> = axes.map(|(axis, &x)| axis.snap(x)).collect();
        let active = (0..x.len()).filter(|&axis| self.is_active(axis, &x));
        let values = active.map(|axis| self.axes[axis].decode(x[axis])).collect();
        Point { names: self.active_names(&x), values }
    }

    /// The numbers, in the user's units, at `coordinates`. See [`Axis::to_number`].
    pub fn to_numbers(&self, coordinates: ArrayView1<f64>) -> Vec<f64> {
        self.axes.iter().zip(coordinates).map(|(axis, &x)| axis.to_number(x)).collect()
    }

    /// The point with this space's names, order and types and without its inactive parameters, and
    /// its coordinates.
    pub(crate) fn resolve(&self, point: &Point) -> Result<(Point, Vec<f64>)> {
        let in_order =
            point.names.is_empty() && !point.values.is_empty() || point.names == self.names;
        let given: Vec<Option<&Value>> = if in_order {
            point.values.iter().map(Some).collect()
        } else {
            point.names.iter().try_for_each(|name| self.index_of(name).map(drop))?;
            self.names.iter().map(|name| point.get(name).ok()).collect()
        };
        if given.len() != self.dimension() || given.iter().flatten().count() != point.values.len() {
            let (given, wanted) = (point.values.len(), self.dimension());
            return Err(Error::invalid(format!(
                "the point has {given} values for {wanted} parameters"
            )));
        }
        let encode = |(axis, value): (&Arc<Axis>, Option<&Value>)| {
            axis.encode(value.map_or_else(|| point.get(axis.name()), Ok)?)
        };
        // A fault counts only in an active parameter, which takes all the coordinates to know.
        let encoded: Vec<_> = self.axes.iter().zip(given).map(encode).collect();
        let x = encoded.iter().map(|each| each.as_ref().map_or(f64::NAN, |(_, x)| *x));
        let x = self.canonical(x.collect());
        let active = encoded.into_iter().enumerate().filter(|(axis, _)| self.is_active(*axis, &x));
        let values = active.map(|(_, each)| Ok(each?.0)).collect::<Result<_>>()?;
        Ok((Point { names: self.active_names(&x), values }, x))
    }

    /// The coordinates of another study's point. A parameter that it lacks is at rest, and one of its own
    /// is passed over. There are none if it shares no parameter, or has a value that means nothing here.
    pub(crate) fn place_foreign(&self, point: &Point) -> Option<Vec<f64>> {
        if point.names.is_empty() {
            return self.encode(point).ok();
        }
        let place = |axis: &Arc<Axis>| {
            point
                .get(axis.name())
                .map_or(Some(axis.rest()), |value| Some(axis.encode(value).ok()?.1))
        };
        let x = self.axes.iter().map(place).collect::<Option<_>>()?;
        self.names.iter().any(|name| point.get(name).is_ok()).then(|| self.canonical(x))
    }

    fn active_names(&self, x: &[f64]) -> Arc<[String]> {
        if !self.has_conditions() {
            return self.names.clone();
        }
        let active = (0..self.dimension()).filter(|&axis| self.is_active(axis, x));
        active.map(|axis| self.names[axis].clone()).collect()
    }

    /// This space with another role for one axis.
    pub(crate) fn with_role(mut self, axis: usize, role: Role) -> Self {
        Arc::make_mut(&mut Arc::make_mut(&mut self.axes)[axis]).role = role;
        self
    }

    /// Whether some axis has this role.
    pub fn has_role(&self, role: Role) -> bool {
        self.axes.iter().any(|axis| axis.role == role)
    }

    /// The axes along which all trials of one ask share a value.
    pub(crate) fn per_batch_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.dimension()).filter(|&axis| self.axes[axis].parameter().per_batch)
    }

    /// The axes along which a function has a slope: all but the categorical ones.
    pub(crate) fn ordered_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.dimension()).filter(|&axis| !self.axes[axis].is_categorical())
    }

    /// Offsets from the middle of the space, and 0 along categorical axes.
    pub(crate) fn centred(&self, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(x.dim(), |(i, axis)| {
            if self.axes[axis].is_categorical() { 0.0 } else { x[[i, axis]] - 0.5 }
        })
    }

    /// The space of the axes at `indices` alone.
    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        Self {
            axes: indices.iter().map(|&index| self.axes[index].clone()).collect(),
            names: indices.iter().map(|&index| self.names[index].clone()).collect(),
            rows: None,
            rules: Arc::default(),
            conditions: Arc::default(),
        }
    }
}
