//! modAL's tutorial: five queries among 1,000 points, starting from one. The first three complete the
//! initial design, since a model of one point would settle on the nearest peak.

use bayesopt::acquisition::ExpectedImprovement;
use bayesopt::kernel::Stationary;
use bayesopt::ndarray::{Array1, Axis};
use bayesopt::{Optimizer, Pool, Space};

fn main() -> bayesopt::Result<()> {
    let x = Array1::<f64>::linspace(0.0, 20.0, 1_000);
    let y = x.mapv(|x| x.sin() / 2.0 - (10.0 - x).powi(2) / 50.0 + 2.0);
    let pool = Pool::from_array(x.insert_axis(Axis(1)))?;
    let mut optimizer = Optimizer::maximize(Space::from_pool(pool)?)
        .kernel(Stationary::matern32())
        .acquisition(ExpectedImprovement::default())
        .build()?;
    optimizer.add_row(150, y[150])?;
    for _ in 0..5 {
        let trial = optimizer.ask()?;
        let row = trial.row().expect("every suggestion is a row of the pool");
        optimizer.tell(trial.id(), y[row])?;
        println!("row {row:3}: {:.3}", y[row]);
    }
    if let Some(best) = optimizer.best() {
        println!("best: {}", best.point());
    }
    Ok(())
}
