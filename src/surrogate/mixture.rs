//! A weighted set of posteriors, as the one Gaussian that has its mean and covariance.
//!
//! With weights wᵢ, and offsets δᵢ = μᵢ − μ from the mean μ = Σ wᵢ μᵢ:
//! Cov(a, b) = Σ wᵢ (Covᵢ(a, b) + δᵢ(a) δᵢ(b)). So where members disagree, it is unsure.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::RngExt;

use super::{Gradients, Posterior, Prediction};
use crate::{Random, Result};

/// A posterior and its weight.
pub(super) type Member = (f64, Arc<dyn Posterior>);

/// At least one member, all on one scale, with weights that sum to 1. The first is the heaviest.
pub(super) struct Mixture(pub Vec<Member>);

impl Mixture {
    fn each<T>(&self, ask: impl Fn(&dyn Posterior) -> Result<T>) -> Result<Vec<T>> {
        self.0.iter().map(|(_, member)| ask(&**member)).collect()
    }

    /// The weighted sum of an array for each member.
    fn sum<D: ndarray::Dimension>(
        &self,
        terms: impl IntoIterator<Item = ndarray::Array<f64, D>>,
    ) -> ndarray::Array<f64, D> {
        let weighted = terms.into_iter().zip(&self.0).map(|(term, (weight, _))| term * *weight);
        weighted.reduce(|sum, term| sum + term).expect("a mixture has a member")
    }

    /// δᵢ for each member.
    fn offsets(&self, means: Vec<Array1<f64>>) -> Vec<Array1<f64>> {
        let mean = self.sum(means.iter().cloned());
        means.into_iter().map(|own| own - &mean).collect()
    }

    fn merge(&self, each: &[Prediction]) -> Prediction {
        let mean = self.sum(each.iter().map(|own| own.mean.clone()));
        let variance = self.sum(each.iter().map(|own| (&own.mean - &mean).powi(2) + &own.variance));
        Prediction { mean, variance }
    }
}

fn column(vector: Array1<f64>) -> Array2<f64> {
    vector.insert_axis(Axis(1))
}

impl Posterior for Mixture {
    fn name(&self) -> String {
        self.0[0].1.name()
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        Ok(self.merge(&self.each(|member| member.predict(x))?))
    }

    fn mean(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        Ok(self.sum(self.each(|member| member.mean(x))?))
    }

    fn noise_variance(&self) -> f64 {
        self.0.iter().map(|(weight, member)| weight * member.noise_variance()).sum()
    }

    fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        let each = self.each(|member| member.predict_with_gradients(x))?;
        let (each, slopes): (Vec<_>, Vec<_>) = each.into_iter().unzip();
        let merged = self.merge(&each);
        // The offsets sum to 0, so the slope of μ drops out of that of δᵢ².
        let of_variance = |(own, slope): (&Prediction, &Gradients)| {
            &slope.mean * &column(2.0 * (&own.mean - &merged.mean)) + &slope.variance
        };
        let variance = self.sum(each.iter().zip(&slopes).map(of_variance));
        let mean = self.sum(slopes.into_iter().map(|slope| slope.mean));
        Ok((merged, Gradients { mean, variance }))
    }

    fn covariance(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        let at_a = self.offsets(self.each(|member| member.mean(a))?);
        let at_b = self.offsets(self.each(|member| member.mean(b))?);
        let between = self.sum(at_a.into_iter().zip(at_b).map(|(a, b)| column(a) * b));
        Ok(self.sum(self.each(|member| member.covariance(a, b))?) + between)
    }

    fn covariance_gradient(
        &self,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        let within = self.sum(self.each(|member| member.covariance_gradient(a, b, weights))?);
        let slopes = self.each(|member| Ok(member.predict_with_gradients(a)?.1.mean))?;
        let at_b = self.offsets(self.each(|member| member.mean(b))?);
        let between =
            slopes.into_iter().zip(at_b).map(|(slope, b)| slope * column(weights.dot(&b)));
        Ok(within + self.sum(between))
    }

    /// Each member takes in the results, and keeps its weight.
    fn condition(
        &self,
        x: ArrayView2<f64>,
        y: ArrayView1<f64>,
        noise: f64,
    ) -> Result<Arc<dyn Posterior>> {
        let members = self.each(|member| member.condition(x, y, noise))?;
        Ok(Arc::new(Self(self.0.iter().map(|(weight, _)| *weight).zip(members).collect())))
    }

    fn sample_path(&self, random: &mut Random) -> Result<Arc<dyn Posterior>> {
        let mut left: f64 = random.random();
        let is_drawn = |(weight, _): &&Member| {
            left -= weight;
            left <= 0.0
        };
        self.0.iter().find(is_drawn).unwrap_or(&self.0[0]).1.sample_path(random)
    }

    fn leave_one_out(&self) -> Result<Prediction> {
        Ok(self.merge(&self.each(|member| member.leave_one_out())?))
    }
}
