//! Finds out, before any trial is spent, whether the user's surrogate offers what the acquisition needs.

use ndarray::{Array1, ArrayView2};

use crate::acquisition::Beliefs;
use crate::numeric::linalg::stack;
use crate::numeric::random::stream;
use crate::search::Region;
use crate::strategy::{Setup, Strategy};
use crate::surrogate::{Data, Model, Posterior, Prediction};
use crate::{Design, Error, Result};

const RESULTS: usize = 8;

/// Scores a few made-up results. The user's surrogate is fitted to them only if a mean and a variance
/// prove not to be enough. Any other fault may be theirs alone, so it is left for a real ask to find.
pub(super) fn rehearse(strategy: &dyn Strategy, setup: &Setup) -> Result<()> {
    let Some(surrogate) = &setup.surrogate else { return Ok(()) };
    let (region, dimension) = (Region::new(&setup.space), setup.space.dimension());
    let point = |index| region.place(&Design::Sobol.point(index, RESULTS, dimension, 0));
    let x = stack((0..RESULTS).map(point), dimension);
    let data = Data::from_coordinates(&setup.space, x, Array1::linspace(0.0, 1.0, RESULTS))?;
    let acquisition = strategy.acquisition(setup);
    let score = |model: Model| {
        let beliefs = Beliefs::new(vec![model; setup.objectives.len()], Vec::new(), &region)?;
        acquisition.prepare(&beliefs, &mut stream(0, 0))?.evaluate(data.x(), None)
    };
    if let Err(Error::Unsupported(_)) = score(Model::new(&data, Bare))
        && let Err(Error::Unsupported(need)) = strategy.surrogate(setup).fit(&data).and_then(score)
    {
        let reason = format!("needs {need}, which `{}` does not offer", surrogate.name());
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
