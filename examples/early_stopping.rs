//! Tunes a learner by gradient descent, and stops the training runs that have no fair chance.

use bayesopt::{Optimizer, Result, Space, Status};

const EPOCHS: u32 = 40;
/// How sharply the loss curves along each weight.
const CURVATURES: [f64; 4] = [0.05, 0.3, 1.0, 4.0];

fn main() -> Result<()> {
    let space = Space::builder().log("rate", 1e-3..=1.0).real("momentum", 0.0..=0.95).build()?;
    let mut optimizer = Optimizer::minimize(space).early_stopping(EPOCHS).build()?;
    let mut epochs = 0;
    for _ in 0..30 {
        let trial = optimizer.ask()?;
        let (rate, momentum) = (trial.real("rate")?, trial.real("momentum")?);
        let (mut weights, mut speeds) = ([1.0; 4], [0.0; 4]);
        for epoch in 1..=EPOCHS {
            epochs += 1;
            let mut loss = 0.0;
            for ((weight, speed), curvature) in weights.iter_mut().zip(&mut speeds).zip(CURVATURES)
            {
                *speed = momentum * *speed - rate * curvature * *weight;
                *weight += *speed;
                loss += 0.5 * curvature * *weight * *weight;
            }
            if epoch == EPOCHS {
                optimizer.tell(trial.id(), f64::ln(loss))?;
            } else if optimizer.progress(trial.id(), epoch, f64::ln(loss))? {
                break;
            }
        }
    }

    let stopped = optimizer.trials().iter().filter(|trial| trial.status() == Status::Stopped);
    println!(
        "{} of 30 trials were stopped: {epochs} epochs in place of {}",
        stopped.count(),
        30 * EPOCHS
    );
    println!("{}", optimizer.recommend()?);
    Ok(())
}
