//! Distances between points, and their derivatives.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};
use serde::{Deserialize, Serialize};

use super::{Hyperparameter, Tuning};
use crate::Space;
use crate::numeric::linalg::{entries, entries_mut, in_rows, product};
use crate::numeric::vector::vectorised;
use crate::space::Features;

/// The deviation of the prior on the logarithm of a descriptor's weight.
const WEIGHT_SPREAD: f64 = 2.0;

/// How a [`Stationary`](super::Stationary) kernel measures the distance r between two points.
///
/// Lengths are in coordinates, so 1 is a parameter's whole range. Along a categorical axis,
/// different levels are 1 apart. With [descriptors](crate::Descriptors) that is their average, and a
/// `descriptor.<parameter>.<index>` weighs each, beside the `own.<parameter>` that they do not explain.
///
/// ```
/// use bayesopt::kernel::{Metric, Stationary};
///
/// let one_length_for_all = Stationary::matern52().metric(Metric::Shared);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// One `length` for all axes.
    Shared,
    /// A `length.<parameter>` for each axis.
    #[default]
    PerAxis,
    /// r = ‖A(x − x′)‖ for a learnt triangular A, which follows valleys in any direction. Each axis
    /// has a length, and a `shear.<parameter>*<earlier parameter>` for each axis before it.
    Full,
    /// A length for each axis, and every axis is treated as categorical.
    Overlap,
}

impl Metric {
    pub(super) fn hyperparameters(self, space: &Space) -> Vec<Hyperparameter> {
        // Distances in a cube grow with the root of its dimension.
        let typical = 0.3 * space.active_dimension().sqrt();
        let length = |name: String| Hyperparameter::length(name, typical);
        if self == Self::Shared {
            return vec![length("length".into())];
        }
        let axes = space.axes();
        // The more parameters there are, the likelier it is that most are idle.
        let spread = (0.11 * (axes.len() as f64).sqrt()).clamp(0.5, 1.5);
        let lengths =
            axes.iter().map(|axis| length(format!("length.{}", axis.name())).pooled(spread));
        let shears = self.sheared_pairs(space).into_iter().map(|(row, column)| {
            Hyperparameter::real(format!("shear.{}*{}", axes[row].name(), axes[column].name()), 0.0)
                .prior(0.0, 1.0)
        });
        let weight = |name: String, typical: f64| {
            Hyperparameter::positive(name, typical).prior(typical, WEIGHT_SPREAD)
        };
        let weights = self.described(space).flat_map(|(axis, features)| {
            let name = axes[axis].name();
            let each =
                (0..features.rows.nrows()).map(move |row| format!("descriptor.{name}.{row}"));
            let own = weight(format!("own.{name}"), features.own);
            [own].into_iter().chain(each.map(move |name| weight(name, 1.0)))
        });
        lengths.chain(shears).chain(weights).collect()
    }

    pub(super) fn hyperparameter_count(self, space: &Space) -> usize {
        let weights = self.described(space).map(|(_, features)| features.weight_count());
        match self {
            Self::Shared => 1,
            _ => space.dimension() + self.sheared_pairs(space).len() + weights.sum::<usize>(),
        }
    }

    /// The axes whose descriptors it follows.
    fn described(self, space: &Space) -> impl Iterator<Item = (usize, &Features)> {
        let axes = space.axes().iter().enumerate().filter(move |_| self != Self::Overlap);
        axes.filter_map(|(index, axis)| Some((index, axis.features()?)))
    }

    fn is_nominal(self, space: &Space, axis: usize) -> bool {
        self == Self::Overlap || space.axes()[axis].is_categorical()
    }

    fn sheared_pairs(self, space: &Space) -> Vec<(usize, usize)> {
        let size = if self == Self::Full { space.dimension() } else { 0 };
        let pairs = (0..size).flat_map(|row| (0..row).map(move |column| (row, column)));
        pairs
            .filter(|&(row, column)| {
                !self.is_nominal(space, row) && !self.is_nominal(space, column)
            })
            .collect()
    }
}

/// A metric at given hyperparameters: the map z = A x, after which distance is Euclidean. The
/// features of described levels follow the axes in z.
pub(super) struct Embedding<'a> {
    metric: Metric,
    space: &'a Space,
    inverse_lengths: Vec<f64>,
    /// Each entry of z.
    entries: Vec<Entry<'a>>,
    /// A, where it is not diagonal.
    matrix: Option<Array2<f64>>,
}

struct Entry<'a> {
    axis: usize,
    /// Whether only equality counts. The map leaves such an entry as it is.
    is_nominal: bool,
    /// Its value at each level, if it is a feature.
    feature: Option<ArrayView1<'a, f64>>,
    /// What its part of r² is multiplied by, and that hyperparameter's position if it is one.
    weight: f64,
    position: Option<usize>,
}

impl<'a> Embedding<'a> {
    pub fn new(metric: Metric, Tuning { space, values }: Tuning<'a>) -> Self {
        let (dimension, pairs) = (space.dimension(), metric.sheared_pairs(space));
        let length = |axis| values[if metric == Metric::Shared { 0 } else { axis }];
        let inverse_lengths: Vec<f64> = (0..dimension).map(|axis| length(axis).recip()).collect();
        let plain = |axis| {
            let is_nominal = metric.is_nominal(space, axis);
            Entry { axis, is_nominal, feature: None, weight: 1.0, position: None }
        };
        let mut entries: Vec<_> = (0..dimension).map(plain).collect();
        let mut positions = (dimension + pairs.len()..).take_while(|_| metric != Metric::Shared);
        let mut weighted = |entry: Entry<'a>, typical: f64| {
            let position = positions.next();
            Entry { weight: position.map_or(typical, |at| values[at]), position, ..entry }
        };
        for (axis, features) in metric.described(space) {
            entries[axis] = weighted(plain(axis), features.own);
            for row in features.rows.rows() {
                let entry = Entry { is_nominal: false, feature: Some(row), ..plain(axis) };
                entries.push(weighted(entry, 1.0));
            }
        }
        let mut embedding = Self { metric, space, inverse_lengths, entries, matrix: None };
        if metric == Metric::Full {
            let mut matrix = Array2::from_diag(
                &(0..dimension).map(|axis| embedding.stretch(axis)).collect::<ndarray::Array1<_>>(),
            );
            for ((row, column), shear) in pairs.into_iter().zip(&values[dimension..]) {
                matrix[[row, column]] = shear * embedding.inverse_lengths[row];
            }
            embedding.matrix = Some(matrix);
        }
        embedding
    }

    pub fn has_nominal_axes(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_nominal)
    }

    fn stretch(&self, axis: usize) -> f64 {
        if self.entries[axis].is_nominal { 1.0 } else { self.inverse_lengths[axis] }
    }

    /// What an entry's part of r² is in proportion to.
    fn gain(&self, entry: &Entry) -> f64 {
        entry.weight * self.inverse_lengths[entry.axis].powi(2)
    }

    /// z for each point, with one row for each entry so that loops over points are contiguous.
    pub fn embed(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let z = match &self.matrix {
            Some(matrix) => product(matrix.view(), x.t()),
            None => {
                let mut z = in_rows(x.t().to_owned());
                for (axis, mut row) in z.rows_mut().into_iter().enumerate() {
                    row *= self.stretch(axis);
                }
                z
            }
        };
        if self.entries.len() == z.nrows() {
            return z;
        }
        Array2::from_shape_fn((self.entries.len(), x.nrows()), |(row, point)| {
            let entry = &self.entries[row];
            entry.feature.map_or_else(
                || z[[row, point]],
                |feature| {
                    let level = (x[[point, entry.axis]] as usize).min(feature.len() - 1);
                    self.gain(entry).sqrt() * feature[level]
                },
            )
        })
    }

    /// Aᵀ g for each row g: a gradient in z as one in x.
    pub fn pull_back(&self, mut rows: Array2<f64>) -> Array2<f64> {
        if let Some(matrix) = &self.matrix {
            return product(rows.view(), matrix.view());
        }
        rows *= &ndarray::aview1(&self.inverse_lengths);
        rows
    }

    /// r² between every embedded point of `a` and of `b`.
    pub fn squared_distances(&self, a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
        let count = b.ncols();
        let mut squares = Array2::zeros((a.ncols(), count));
        if count == 0 {
            return squares;
        }
        let along = Vec::from_iter(entries(b).chunks_exact(count));
        let (nominal, ordered): (Vec<_>, Vec<_>) =
            (0..along.len()).partition(|&entry| self.entries[entry].is_nominal);
        // Four at a time, since the loop is bound by its stores.
        let (fours, rest) = ordered.as_chunks::<4>();
        let rows = entries_mut(&mut squares).chunks_exact_mut(count);
        vectorised(
            #[inline(always)]
            || {
                for (row, point) in rows.zip(a.columns()) {
                    for &four in fours {
                        add_squared_gaps(row, four.map(|entry| (point[entry], along[entry])));
                    }
                    for &entry in rest {
                        add_squared_gaps(row, [(point[entry], along[entry])]);
                    }
                    for &entry in &nominal {
                        let (own, apart) = (point[entry], self.gain(&self.entries[entry]));
                        for (square, &other) in row.iter_mut().zip(along[entry]) {
                            *square += if other == own { 0.0 } else { apart };
                        }
                    }
                }
            },
        );
        squares
    }

    /// Σⱼ mᵢⱼ ∂r²(aᵢ, bⱼ)/∂aᵢ in z, with one row for each point of `a`.
    fn pull(&self, a: &Array2<f64>, b: &Array2<f64>, slopes: &Array2<f64>) -> Array2<f64> {
        let mut pull = product(slopes.view(), b.t());
        for ((mut row, point), total) in
            pull.rows_mut().into_iter().zip(a.columns()).zip(slopes.sum_axis(Axis(1)))
        {
            for ((slope, own), entry) in row.iter_mut().zip(point).zip(&self.entries) {
                *slope = if entry.is_nominal { 0.0 } else { 2.0 * (total * own - *slope) };
            }
        }
        pull
    }

    /// Adds Σⱼ mᵢⱼ ∂r²(aᵢ, bⱼ)/∂aᵢ in x.
    pub fn add_input_gradient(
        &self,
        a: &Array2<f64>,
        b: &Array2<f64>,
        slopes: &Array2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let along_axes = self.pull(a, b, slopes).slice_move(s![.., ..self.inverse_lengths.len()]);
        gradient += &self.pull_back(along_axes);
    }

    /// Adds Σᵢⱼ mᵢⱼ ∂r²(xᵢ, xⱼ)/∂θ, for symmetric m and `z` the embedding of `x`.
    pub fn add_hyper_gradient(
        &self,
        x: ArrayView2<f64>,
        z: &Array2<f64>,
        slopes: &Array2<f64>,
        gradient: &mut [f64],
    ) {
        // A point enters r² as either argument, and by symmetry equally.
        let pull = 2.0 * self.pull(z, z, slopes);
        for (row, entry) in self.entries.iter().enumerate() {
            let along = z.row(row);
            let per_log_stretch = if entry.is_nominal {
                2.0 * self.gain(entry) * sum_where_different(slopes, &along.to_vec())
            } else {
                // The pulls sum to zero, so centring changes only the rounding, for the better.
                pull.column(row).dot(&(&along - along.mean().unwrap_or(0.0)))
            };
            gradient[if self.metric == Metric::Shared { 0 } else { entry.axis }] -=
                per_log_stretch * self.inverse_lengths[entry.axis];
            if let Some(position) = entry.position {
                gradient[position] += 0.5 * per_log_stretch / entry.weight;
            }
        }
        if self.matrix.is_some() {
            let centred = &x - &x.row(0);
            let per_entry = product(pull.t(), centred.view());
            let shears = &mut gradient[self.inverse_lengths.len()..];
            for ((row, column), slope) in
                self.metric.sheared_pairs(self.space).into_iter().zip(shears)
            {
                *slope += per_entry[[row, column]] * self.inverse_lengths[row];
            }
        }
    }
}

/// Adds to `squares` those of the gaps between a point's entries and the others'.
#[inline(always)]
fn add_squared_gaps<const N: usize>(squares: &mut [f64], entries: [(f64, &[f64]); N]) {
    let count = squares.len();
    let entries = entries.map(|(own, others)| (own, &others[..count]));
    for at in 0..count {
        let add =
            |sum, (own, others): &(f64, &[f64])| sum + (others[at] - own) * (others[at] - own);
        squares[at] = entries.iter().fold(squares[at], add);
    }
}

/// Σᵢⱼ mᵢⱼ over the pairs whose levels differ.
fn sum_where_different(slopes: &Array2<f64>, levels: &[f64]) -> f64 {
    let mut totals = vec![0.0; levels.len()];
    vectorised(
        #[inline(always)]
        || {
            for (row, own) in entries(slopes).chunks_exact(levels.len()).zip(levels) {
                for ((total, slope), other) in totals.iter_mut().zip(row).zip(levels) {
                    *total += if other == own { 0.0 } else { *slope };
                }
            }
        },
    );
    totals.iter().sum()
}
