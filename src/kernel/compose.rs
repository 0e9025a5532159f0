//! Kernels made of other kernels.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};

use super::{Hyperparameter, InputWarped, Kernel, Tuning};
use crate::{Error, Result, Space};

/// Ways to combine kernels.
///
/// Where both sides have a hyperparameter of one name, the right side's gains a `'`.
///
/// ```
/// use bayesopt::kernel::{KernelExt, Linear, Pairwise, Stationary};
///
/// let daily = Pairwise::periodic(24.0).on(["hour"]);
/// let kernel = Stationary::matern52().on(["flow", "heat"]).times(daily).plus(Linear);
/// ```
pub trait KernelExt: Kernel + Sized {
    /// The kernel of a sum of two functions.
    fn plus<K: Kernel>(self, other: K) -> Sum<Self, K> {
        Sum(self, other)
    }

    /// The kernel under which points are alike only if they are under both.
    fn times<K: Kernel>(self, other: K) -> Product<Self, K> {
        Product(self, other)
    }

    /// This kernel on inputs whose ranges are warped as the results suggest.
    fn warped(self) -> InputWarped<Self> {
        InputWarped(self)
    }

    /// This kernel on the named parameters alone.
    fn on(self, parameters: impl IntoIterator<Item = impl Into<String>>) -> Restricted<Self> {
        Restricted { kernel: self, parameters: parameters.into_iter().map(Into::into).collect() }
    }
}

impl<K: Kernel> KernelExt for K {}

/// k₁ + w k₂, with w fitted as `weight`. Made by [`KernelExt::plus`].
/// [`KernelExt`] has an example.
#[derive(Clone, Debug)]
pub struct Sum<A, B>(A, B);

/// k₁ k₂. Made by [`KernelExt::times`].
/// [`KernelExt`] has an example.
#[derive(Clone, Debug)]
pub struct Product<A, B>(A, B);

/// A kernel that sees only some parameters. Made by [`KernelExt::on`].
/// [`KernelExt`] has an example.
#[derive(Clone, Debug)]
pub struct Restricted<K> {
    kernel: K,
    parameters: Vec<String>,
}

fn joined(mut left: Vec<Hyperparameter>, right: Vec<Hyperparameter>) -> Vec<Hyperparameter> {
    for mut added in right {
        while left.iter().any(|known| known.name == added.name) {
            added.name.insert(added.family().len(), '\'');
        }
        left.push(added);
    }
    left
}

fn split<'a>(tuning: Tuning<'a>, left: &impl Kernel) -> (Tuning<'a>, Tuning<'a>) {
    let (first, second) = tuning.values.split_at(left.hyperparameter_count(tuning.space));
    (Tuning { values: first, ..tuning }, Tuning { values: second, ..tuning })
}

impl<A: Kernel, B: Kernel> Sum<A, B> {
    fn split<'a>(&self, tuning: Tuning<'a>) -> (Tuning<'a>, f64, Tuning<'a>) {
        let (left, rest) = split(tuning, &self.0);
        (left, rest.values[0], Tuning { values: &rest.values[1..], ..rest })
    }
}

impl<A: Kernel, B: Kernel> Kernel for Sum<A, B> {
    fn name(&self) -> String {
        format!("({} + {})", self.0.name(), self.1.name())
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        let weight = Hyperparameter::positive("weight", 1.0).prior(1.0, 3.0).bounds(1e-8, 1e8);
        Ok(joined(
            joined(self.0.hyperparameters(space)?, vec![weight]),
            self.1.hyperparameters(space)?,
        ))
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.0.hyperparameter_count(space) + 1 + self.1.hyperparameter_count(space)
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (left, weight, right) = self.split(tuning);
        let mut sum = self.0.covariance(left, a, b);
        sum.scaled_add(weight, &self.1.covariance(right, a, b));
        sum
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let (left, weight, right) = self.split(tuning);
        let (left_gradient, rest) = gradient.split_at_mut(left.values.len());
        self.0.add_hyper_gradient(left, x, weights, left_gradient);
        rest[0] += (self.1.covariance(right, x, x) * weights).sum();
        self.1.add_hyper_gradient(right, x, (&weights * weight).view(), &mut rest[1..]);
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let (left, weight, right) = self.split(tuning);
        self.0.add_input_gradient(left, a, b, weights, gradient.view_mut());
        self.1.add_input_gradient(right, a, b, (&weights * weight).view(), gradient);
    }

    fn variances(&self, tuning: Tuning, x: ArrayView2<f64>) -> Array1<f64> {
        let (left, weight, right) = self.split(tuning);
        self.0.variances(left, x) + weight * self.1.variances(right, x)
    }

    fn has_constant_variance(&self) -> bool {
        self.0.has_constant_variance() && self.1.has_constant_variance()
    }
}

impl<A: Kernel, B: Kernel> Kernel for Product<A, B> {
    fn name(&self) -> String {
        format!("{} × {}", self.0.name(), self.1.name())
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        Ok(joined(self.0.hyperparameters(space)?, self.1.hyperparameters(space)?))
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.0.hyperparameter_count(space) + self.1.hyperparameter_count(space)
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (left, right) = split(tuning, &self.0);
        self.0.covariance(left, a, b) * self.1.covariance(right, a, b)
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let (left, right) = split(tuning, &self.0);
        let (left_gradient, right_gradient) = gradient.split_at_mut(left.values.len());
        self.0.add_hyper_gradient(
            left,
            x,
            (self.1.covariance(right, x, x) * weights).view(),
            left_gradient,
        );
        self.1.add_hyper_gradient(
            right,
            x,
            (self.0.covariance(left, x, x) * weights).view(),
            right_gradient,
        );
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let (left, right) = split(tuning, &self.0);
        self.0.add_input_gradient(
            left,
            a,
            b,
            (self.1.covariance(right, a, b) * weights).view(),
            gradient.view_mut(),
        );
        self.1.add_input_gradient(
            right,
            a,
            b,
            (self.0.covariance(left, a, b) * weights).view(),
            gradient,
        );
    }

    fn variances(&self, tuning: Tuning, x: ArrayView2<f64>) -> Array1<f64> {
        let (left, right) = split(tuning, &self.0);
        self.0.variances(left, x) * self.1.variances(right, x)
    }

    fn has_constant_variance(&self) -> bool {
        self.0.has_constant_variance() && self.1.has_constant_variance()
    }
}

impl<K> Restricted<K> {
    /// The chosen axes, and their space. `hyperparameters` has refused any unknown name.
    fn select(&self, space: &Space) -> (Vec<usize>, Space) {
        let axes: Vec<usize> =
            self.parameters.iter().filter_map(|name| space.index_of(name).ok()).collect();
        let space = space.select(&axes);
        (axes, space)
    }
}

impl<K: Kernel> Kernel for Restricted<K> {
    fn name(&self) -> String {
        format!("{} on {}", self.kernel.name(), self.parameters.join(", "))
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        if self.parameters.is_empty() {
            return Err(Error::component(self.kernel.name(), "is restricted to no parameters"));
        }
        for (index, name) in self.parameters.iter().enumerate() {
            space.index_of(name)?;
            if self.parameters[..index].contains(name) {
                return Err(Error::parameter(name, "a kernel lists it twice"));
            }
        }
        self.kernel.hyperparameters(&self.select(space).1)
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.kernel.hyperparameter_count(&self.select(space).1)
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (axes, space) = &self.select(tuning.space);
        self.kernel.covariance(
            Tuning { space, ..tuning },
            a.select(Axis(1), axes).view(),
            b.select(Axis(1), axes).view(),
        )
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let (axes, space) = &self.select(tuning.space);
        self.kernel.add_hyper_gradient(
            Tuning { space, ..tuning },
            x.select(Axis(1), axes).view(),
            weights,
            gradient,
        );
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let (axes, space) = &self.select(tuning.space);
        let (a, b) = (a.select(Axis(1), axes), b.select(Axis(1), axes));
        let mut chosen = Array2::zeros(a.dim());
        self.kernel.add_input_gradient(
            Tuning { space, ..tuning },
            a.view(),
            b.view(),
            weights,
            chosen.view_mut(),
        );
        for (&axis, column) in axes.iter().zip(chosen.columns()) {
            gradient.column_mut(axis).scaled_add(1.0, &column);
        }
    }

    fn variances(&self, tuning: Tuning, x: ArrayView2<f64>) -> Array1<f64> {
        let (axes, space) = &self.select(tuning.space);
        self.kernel.variances(Tuning { space, ..tuning }, x.select(Axis(1), axes).view())
    }

    fn has_constant_variance(&self) -> bool {
        self.kernel.has_constant_variance()
    }
}
