//! Finds out, before any trial is spent, whether the problem and its parts can work together.

use ndarray::{Array1, ArrayView2};

use crate::acquisition::Beliefs;
use crate::numeric::linalg::stack;
use crate::numeric::random::stream;
use crate::search::{Region, Search};
use crate::strategy::{Setup, Strategy};
use crate::surrogate::{Data, Model, Posterior, Prediction};
use crate::{Design, Error, Result, Space};

const RESULTS: usize = 8;
/// How many points are drawn to find which rule is to blame.
const WITNESSES: usize = 64;

/// Refuses rules and cardinalities within which no setting can be found.
pub(super) fn require_some_setting(space: &Space) -> Result<()> {
    let (region, mut random) = (Region::new(space), stream(0, 0));
    let centre = vec![0.5; space.dimension()];
    if !space.has_curved_edges() || Search::new(&region).place(&centre, &mut random).is_some() {
        return Ok(());
    }
    let mut breaches = std::collections::BTreeMap::<String, usize>::new();
    for x in (0..WITNESSES).map(|_| region.sample(&mut random)) {
        space.broken_rules(&x).for_each(|rule| *breaches.entry(rule.to_string()).or_default() += 1);
    }
    let cause = match breaches.into_iter().max_by_key(|(_, count)| *count) {
        Some((rule, _)) => format!("the rule `{rule}`"),
        None if space.ingredients().is_empty() => "the rules".into(),
        None => "the cardinality".into(),
    };
    Err(Error::invalid(format!(
        "no setting was found that satisfies {cause} together with the other limits on the inputs"
    )))
}

/// Refuses an objective that only means something to a strategy that seeks an optimum.
pub(super) fn require_seeker(strategy: &dyn Strategy, setup: &Setup) -> Result<()> {
    let mut objectives = setup.objectives().iter().filter(|_| !strategy.seeks_optimum());
    objectives.find(|it| it.value.is_some() || it.formula.is_some()).map_or(Ok(()), |objective| {
        let reason =
            format!("seeks no optimum, so `{}` cannot be a target or a formula", objective.name);
        Err(Error::component(strategy.name(), reason))
    })
}

/// Scores a few made-up results. The user's surrogate is fitted to them only if a mean and a variance
/// prove not to be enough. Any other fault may be theirs alone, so it is left for a real ask to find.
pub(super) fn rehearse(strategy: &dyn Strategy, setup: &Setup) -> Result<()> {
    let (first, space) = (&setup.objectives[0].name, &setup.space);
    let formula = setup.formula(first).filter(|_| setup.objectives.len() == 1);
    if formula.is_none() && setup.surrogate.is_none() {
        return Ok(());
    }
    let (region, dimension) = (Region::new(space), space.dimension());
    let point = |index| region.place(&Design::Sobol.point(index, RESULTS, dimension, 0));
    let x = stack((0..RESULTS).map(point), dimension);
    let data = Data::from_coordinates(space, x, Array1::linspace(0.0, 1.0, RESULTS))?;
    let acquisition = strategy.acquisition(setup);
    let score = |model: Model| {
        let beliefs = Beliefs::new(vec![model; setup.objectives.len()], Vec::new(), &region)?;
        acquisition.prepare(&beliefs, &mut stream(0, 0))?.evaluate(data.x(), None)
    };
    if let Some(formula) = formula {
        // An acquisition that seeks to learn the objective rates every point of a formula alike.
        let varies = |values: Array1<f64>| values.iter().any(|it| (it - values[0]).abs() > 1e-6);
        let model = Model::computed(formula, &data);
        if varies(model.mean(data.x())?) && !score(model).is_ok_and(varies) {
            let reason = format!("has nothing to learn of `{first}`, which is a formula");
            return Err(Error::component(acquisition.name(), reason));
        }
        return Ok(());
    }
    if let Err(Error::Unsupported(_)) = score(Model::new(&data, Bare))
        && let Err(Error::Unsupported(need)) = strategy.surrogate(setup).fit(&data).and_then(score)
    {
        let name = setup.surrogate.as_ref().map(|it| it.name()).unwrap_or_default();
        let reason = format!("needs {need}, which `{name}` does not offer");
        return Err(Error::component(acquisition.name(), reason));
    }
    Ok(())
}

/// The least that a posterior may offer.
struct Bare;

impl Posterior for Bare {
    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        Ok(Prediction { mean: Array1::zeros(x.nrows()), variance: Array1::ones(x.nrows()) })
    }
}
