//! Saves after every step, and picks the study up again as a restarted program would.

use std::path::Path;

use bayesopt::{Optimizer, Space, State};

/// Opens the study in `file`, or starts it, and takes it up to `budget` trials.
fn work(file: &Path, budget: usize) -> bayesopt::Result<Optimizer> {
    let builder = Optimizer::minimize(Space::builder().real("x", 0.0..=10.0).build()?).seed(3);
    let mut optimizer =
        if file.exists() { builder.resume(State::load(file)?)? } else { builder.build()? };
    while optimizer.trials().len() < budget {
        let trial = optimizer.ask()?;
        let x = trial.real("x")?;
        optimizer.tell(trial.id(), x.sin() + 0.1 * x)?;
        optimizer.state().save(file)?;
    }
    Ok(optimizer)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    work(&folder.path().join("interrupted.json"), 8)?;
    let resumed = work(&folder.path().join("interrupted.json"), 16)?;
    let unbroken = work(&folder.path().join("unbroken.json"), 16)?;

    assert_eq!(resumed.trials(), unbroken.trials());
    println!("both runs tried the same 16 points, and recommend {}", resumed.recommend()?);
    Ok(())
}
