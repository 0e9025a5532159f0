//! Schedules: which parameters [`Dsa`](super::Dsa) changes next.

use ndarray::{Axis, s};
use rand::RngExt;

use crate::error::type_label;
use crate::numeric::linalg::{eigenvalues, product};
use crate::numeric::vector::largest;
use crate::round::Round;
use crate::surrogate::Model;
use crate::{Error, Random, Result, Space};

/// What a schedule may go by.
/// [`Schedule`] has an example.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The study.
    pub round: &'a Round<'a>,
    /// The objective's model near the incumbent. The published algorithm has none.
    pub model: Option<&'a Model>,
    /// The id of the trial that the subset is for.
    pub number: u64,
    /// How many parameters will be drawn.
    pub size: usize,
}

impl Turn<'_> {
    fn dimension(&self) -> usize {
        self.round.setup().space().dimension()
    }
}

/// A weight for each parameter. A subset is drawn in proportion to them, without replacement.
///
/// ```
/// use bayesopt::strategy::{Dsa, schedule::{Schedule, Turn}};
/// use bayesopt::{Optimizer, Result, Space};
///
/// struct Alternate;
///
/// impl Schedule for Alternate {
///     fn weights(&self, turn: &Turn) -> Result<Vec<f64>> {
///         Ok(if turn.number % 2 == 0 { vec![1.0, 0.0] } else { vec![0.0, 1.0] })
///     }
/// }
///
/// let builder = Optimizer::minimize(Space::from_bounds([0.0..=1.0, 0.0..=1.0])?).initial_size(2);
/// let mut optimizer = builder.strategy(Dsa::default().subset_size(1).schedule(Alternate)).build()?;
/// optimizer.add([0.5, 0.5], 0.0)?;
/// optimizer.add([0.9, 0.1], 1.0)?;
/// let trial = optimizer.ask()?;
/// assert_eq!((trial.id(), trial.real("x1")?), (2, 0.5));
/// # Ok::<(), bayesopt::Error>(())
/// ```
pub trait Schedule: Send + Sync {
    /// What errors call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// Refuses a space in which it cannot work.
    ///
    /// # Errors
    /// If its settings do not suit the space.
    fn check(&self, _space: &Space) -> Result<()> {
        Ok(())
    }

    /// The weights, in the order of the space. A parameter of weight 0 is not drawn.
    ///
    /// # Errors
    /// If a model that it reads misbehaves.
    fn weights(&self, turn: &Turn) -> Result<Vec<f64>>;
}

/// The sorted axes of one subset, among those that are active at `centre`.
pub(super) fn draw(
    schedule: &dyn Schedule,
    turn: &Turn,
    centre: &[f64],
    random: &mut Random,
) -> Result<Vec<usize>> {
    let weights = schedule.weights(turn)?;
    if weights.len() != turn.dimension()
        || weights.iter().any(|weight| !(0.0..f64::INFINITY).contains(weight))
    {
        return Err(Error::component(
            schedule.name(),
            "must give each parameter a finite weight that is not negative",
        ));
    }
    let axes: Vec<usize> = turn
        .round
        .region()
        .free_axes()
        .filter(|&axis| weights[axis] > 0.0 && turn.round.setup().space().is_active(axis, centre))
        .collect();
    // The largest of ln u / w are a weighted sample without replacement.
    let keys: Vec<f64> =
        axes.iter().map(|&axis| random.random::<f64>().ln() / weights[axis]).collect();
    let mut subset: Vec<usize> =
        largest(&keys, turn.size).into_iter().map(|index| axes[index]).collect();
    subset.sort_unstable();
    Ok(subset)
}

/// Every parameter is as likely.
/// It is set as in the example of [`Weights`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Uniform;

impl Schedule for Uniform {
    fn weights(&self, turn: &Turn) -> Result<Vec<f64>> {
        Ok(vec![1.0; turn.dimension()])
    }
}

/// The user's weights, in the order of the space.
///
/// ```
/// use bayesopt::strategy::{Dsa, schedule::Weights};
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::minimize(Space::from_bounds([0.0..=1.0, 0.0..=1.0])?).initial_size(2);
/// let mut optimizer = builder.strategy(Dsa::default().subset_size(1).schedule(Weights(vec![0.0, 1.0]))).build()?;
/// optimizer.add([0.5, 0.5], 0.0)?;
/// optimizer.add([0.9, 0.1], 1.0)?;
/// assert_eq!(optimizer.ask()?.real("x0")?, 0.5);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Weights(pub Vec<f64>);

impl Schedule for Weights {
    fn check(&self, space: &Space) -> Result<()> {
        if self.0.len() != space.dimension() {
            return Err(Error::invalid(format!(
                "the schedule has {} `weights` for {} parameters",
                self.0.len(),
                space.dimension()
            )));
        }
        if let Some((axis, weight)) = space
            .axes()
            .iter()
            .zip(&self.0)
            .find(|(_, weight)| !(0.0..f64::INFINITY).contains(*weight))
        {
            return Err(Error::parameter(
                axis.name(),
                format!(
                    "the schedule's `weights` must be finite and not negative, but its own is {weight}"
                ),
            ));
        }
        if self.0.iter().all(|&weight| weight == 0.0) {
            return Err(Error::invalid("the schedule's `weights` are all zero"));
        }
        Ok(())
    }

    fn weights(&self, _: &Turn) -> Result<Vec<f64>> {
        Ok(self.0.clone())
    }
}

/// The published weights: the eigenvalues of the inputs' covariance, refreshed every 50 results.
///
/// They are handed to the parameters largest first, so they do not measure importance.
/// It is set as in the example of [`Weights`].
#[derive(Clone, Copy, Debug, Default)]
pub struct InputPca;

impl Schedule for InputPca {
    fn weights(&self, turn: &Turn) -> Result<Vec<f64>> {
        const REFRESH: usize = 50;
        let x = &turn.round.history().x;
        let x = x.slice(s![..x.nrows() / REFRESH * REFRESH, ..]);
        let Some(mean) = x.mean_axis(Axis(0)) else { return Uniform.weights(turn) };
        let centred = &x - &mean;
        let Some(spectrum) = eigenvalues(product(centred.t(), centred.view()).view()) else {
            return Uniform.weights(turn);
        };
        Ok(spectrum.into_iter().rev().map(|value| value.max(1e-12)).collect())
    }
}

/// Half by each parameter's share of the model's variation near the incumbent, and half uniform, so
/// that a parameter which looks idle is still tried.
/// It is set as in the example of [`Weights`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Importance;

impl Schedule for Importance {
    fn weights(&self, turn: &Turn) -> Result<Vec<f64>> {
        const PAIRS: usize = 16;
        let Some(model) = turn.model else { return Uniform.weights(turn) };
        let (x, even) = (model.data().x(), 1.0 / turn.dimension() as f64);
        let pairs = PAIRS.min(x.nrows());
        let shares = model
            .importances_between(x.slice(s![x.nrows() - pairs.., ..]), x.slice(s![..pairs, ..]))?;
        Ok(shares.into_iter().map(|share| share + even).collect())
    }
}

/// The parameters in order, a subset at a time. Each pass starts one further on, so that partners change.
/// It is set as in the example of [`Weights`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Cycle;

impl Schedule for Cycle {
    fn weights(&self, turn: &Turn) -> Result<Vec<f64>> {
        let free: Vec<usize> = turn.round.region().free_axes().collect();
        let mut weights = vec![0.0; turn.dimension()];
        let pass_length = free.len().div_ceil(turn.size).max(1);
        let (pass, place) =
            (turn.number as usize / pass_length, turn.number as usize % pass_length);
        let subset = free
            .iter()
            .cycle()
            .skip((pass + place * turn.size) % free.len().max(1))
            .take(turn.size);
        subset.for_each(|&axis| weights[axis] = 1.0);
        Ok(weights)
    }
}
