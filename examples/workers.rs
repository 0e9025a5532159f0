//! Sixteen workers in a tokio service. Each takes a new trial as soon as it finishes one.

use std::error::Error;
use std::time::Duration;

use bayesopt::{Optimizer, Space, Trial};
use tokio::task::{JoinSet, block_in_place};

const WORKERS: usize = 16;
const BUDGET: usize = 96;

/// Stands in for a remote job: it takes a varying time, and diverges at high rates.
async fn train(trial: &Trial) -> Result<f64, Box<dyn Error + Send + Sync>> {
    let (rate, layers) = (trial.real("rate")?, trial.integer("layers")?);
    tokio::time::sleep(Duration::from_millis(5 * layers.unsigned_abs())).await;
    if rate > 0.3 {
        return Err("training diverged".into());
    }
    Ok((rate.log10() + 1.6).powi(2) + 0.1 * (layers - 3).pow(2) as f64)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let space = Space::builder().log("rate", 1e-5..=1.0).integer("layers", 1..=8).build()?;
    let mut optimizer = Optimizer::minimize(space).build()?;
    let mut jobs = JoinSet::new();
    loop {
        let idle = (WORKERS - jobs.len()).min(BUDGET - optimizer.trials().len());
        // Asking computes, so it must not hold up the runtime's other tasks. Telling only records.
        for trial in block_in_place(|| optimizer.ask_batch(idle))? {
            jobs.spawn(async move { (trial.id(), train(&trial).await) });
        }
        match jobs.join_next().await.transpose()? {
            Some((id, Ok(loss))) => optimizer.tell(id, loss)?,
            Some((id, Err(reason))) => optimizer.fail(id, &reason.to_string())?,
            None => break,
        }
    }
    println!("best of {BUDGET}: {}", optimizer.recommend()?);
    Ok(())
}
