//! A committee of models, whose disagreement is its uncertainty.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::RngExt;
use rayon::prelude::*;

use crate::numeric::linalg::product;
use crate::numeric::random::stream;
use crate::surrogate::{Data, Fitting, Model, Posterior, Prediction, Surrogate};
use crate::{Error, Result, Space};

const MOST_MEMBERS: usize = 1_000;

/// Surrogates that are each fitted to a bootstrap sample of the results. The mean is that of their
/// means and the variance is their disagreement, so a member needs no variance of its own.
///
/// ```
/// use bayesopt::kernel::Stationary;
/// use bayesopt::surrogate::{Committee, GaussianProcess};
///
/// let rough = GaussianProcess::new(Stationary::matern12());
/// let committee = Committee::of(4, GaussianProcess::default()).and(4, rough);
/// ```
#[derive(Clone)]
pub struct Committee {
    /// Each kind of member, with how many there are of it.
    kinds: Vec<(usize, Arc<dyn Surrogate>)>,
}

impl Committee {
    /// A committee of `count` copies of `surrogate`.
    pub fn of(count: usize, surrogate: impl Surrogate + 'static) -> Self {
        Self { kinds: Vec::new() }.and(count, surrogate)
    }

    /// Adds `count` copies of another surrogate.
    #[must_use]
    pub fn and(mut self, count: usize, surrogate: impl Surrogate + 'static) -> Self {
        self.kinds.push((count, Arc::new(surrogate)));
        self
    }

    fn members(&self) -> Result<Vec<&Arc<dyn Surrogate>>> {
        let all = self.kinds.iter().flat_map(|(count, kind)| std::iter::repeat_n(kind, *count));
        let members: Vec<_> = all.take(MOST_MEMBERS + 1).collect();
        if !(2..=MOST_MEMBERS).contains(&members.len()) {
            return Err(Error::component(
                self.name(),
                format!("takes 2 to {MOST_MEMBERS} members"),
            ));
        }
        Ok(members)
    }
}

impl Surrogate for Committee {
    fn check(&self, space: &Space) -> Result<()> {
        self.members()?.iter().try_for_each(|member| member.check(space))
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        let fit = |(index, member): (usize, &Arc<dyn Surrogate>)| {
            let fitting = Fitting { deadline: fitting.deadline, ..Fitting::default() };
            member.refit(&data.select(&bootstrap(data.len(), index)), fitting)
        };
        let members =
            self.members()?.into_par_iter().enumerate().map(fit).collect::<Result<_>>()?;
        Ok(Model::new(data, Votes { members, scale: *data.scale() }))
    }
}

/// The rows that a draw with replacement hits. Each counts once, since exact repeats would persuade
/// a model that there is no noise.
fn bootstrap(count: usize, member: usize) -> Vec<usize> {
    let mut random = stream(member as u64, count as u64);
    let mut rows: Vec<usize> = (0..count).map(|_| random.random_range(0..count)).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

struct Votes {
    members: Vec<Model>,
    scale: crate::surrogate::Scale,
}

impl Votes {
    /// The mean vote at each point, and a row for each member of offsets from it, scaled so that
    /// their products sum to covariances.
    fn count(&self, x: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
        let mut votes = Array2::zeros((self.members.len(), x.nrows()));
        for (mut row, member) in votes.rows_mut().into_iter().zip(&self.members) {
            // A member may have warped the results in its own way.
            let common = |mean: f64| self.scale.to_model(member.scale().to_user(mean));
            row.assign(&member.mean(x)?.mapv(common));
        }
        let size = self.members.len() as f64;
        let mean = votes.sum_axis(Axis(0)) / size;
        let offsets = (votes - &mean) / (size - 1.0).sqrt();
        Ok((mean, offsets))
    }
}

impl Posterior for Votes {
    fn name(&self) -> String {
        "Committee".into()
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let (mean, offsets) = self.count(x)?;
        Ok(Prediction { mean, variance: offsets.powi(2).sum_axis(Axis(0)) })
    }

    fn noise_variance(&self) -> f64 {
        let each = self.members.iter().map(|member| member.posterior().noise_variance());
        each.sum::<f64>() / self.members.len() as f64
    }

    fn covariance(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(product(self.count(a)?.1.t(), self.count(b)?.1.view()))
    }
}
