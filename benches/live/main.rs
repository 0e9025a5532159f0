//! The evaluations that it takes to tune simulated machines, and to solve two standard problems.
//!
//! `cargo bench --bench live -- [SECTION] [SEEDS] [STRATEGY]`, where a section is `safe`, `strain`,
//! `steps`, `knowledge`, `means`, `drift`, `constraints` or `front`. The strategy is `auto` or
//! `standard`.

mod beam;
mod drift;
mod knowledge;
mod nelder_mead;
mod prior_means;
mod standard_problems;

use std::error::Error;
use std::sync::Arc;

use bayesopt::strategy::{Auto, Standard, Strategy};

/// What a section is run with.
struct Plan {
    seeds: u64,
    strategy: Arc<dyn Strategy>,
}

impl Plan {
    fn each_seed<T>(&self, run: impl Fn(u64) -> bayesopt::Result<T>) -> bayesopt::Result<Vec<T>> {
        (0..self.seeds).map(run).collect()
    }
}

type Section = fn(&Plan) -> bayesopt::Result<()>;

const SECTIONS: [(&str, Section); 8] = [
    ("safe", beam::safely),
    ("strain", beam::under_strain),
    ("steps", beam::in_small_steps),
    ("knowledge", knowledge::report),
    ("means", prior_means::report),
    ("drift", drift::report),
    ("constraints", standard_problems::gramacy),
    ("front", standard_problems::branin_currin),
];

/// The least, the median and the greatest.
fn summary(values: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let last = values.len() - 1;
    [values[0], 0.5 * (values[last / 2] + values[last.div_ceil(2)]), values[last]]
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let wanted = arguments.next();
    let seeds = arguments.next().map_or(Ok(10), |seeds| seeds.parse())?.max(1);
    let strategy: Arc<dyn Strategy> = match arguments.next().as_deref() {
        None | Some("auto") => Arc::new(Auto::default()),
        Some("standard") => Arc::new(Standard::default()),
        Some(other) => return Err(format!("there is no strategy `{other}` here").into()),
    };
    let plan = Plan { seeds, strategy };
    for (name, section) in SECTIONS {
        if wanted.as_deref().is_none_or(|wanted| wanted == name) {
            println!("{name}: [least, median, greatest] of {seeds} seeds");
            section(&plan)?;
        }
    }
    Ok(())
}
