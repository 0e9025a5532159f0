//! Formulates a drug: a solvent and at most two of six additives, on plates that have one temperature
//! each. The cost is a formula, and the assay of stability comes a plate late.

use bayesopt::{
    Cardinality, Constraint, Measurement, Objective, Optimizer, Point, Result, Space, Trial,
};

const ADDITIVES: [&str; 6] = ["peg", "tween", "sucrose", "citrate", "arginine", "mannitol"];
/// Each solvent's dielectric constant and boiling point.
const SOLVENTS: [(&str, [f64; 2]); 5] = [
    ("water", [80.1, 100.0]),
    ("glycerol", [42.5, 290.0]),
    ("propylene glycol", [32.0, 188.0]),
    ("ethanol", [24.5, 78.0]),
    ("acetone", [20.7, 56.0]),
];

/// Stands in for the quick measurement.
fn solubility(recipe: &Point) -> Result<f64> {
    let solvent = recipe.text("solvent")?;
    let polarity = SOLVENTS.iter().find(|it| it.0 == solvent).map_or(0.0, |it| it.1[0]);
    let helped = 1.0 + 0.3 * recipe.real("tween")? + 0.1 * recipe.real("peg")?;
    Ok(0.4 * recipe.real("heat")? * helped * (-((polarity - 30.0) / 25.0).powi(2)).exp())
}

/// Stands in for the slow one: the percentage that is left after storage.
fn stability(recipe: &Point) -> Result<f64> {
    let guarded = 1.0 + 0.5 * recipe.real("sucrose")?;
    Ok(100.0 - (recipe.real("heat")? - 20.0) / (2.0 * guarded))
}

fn main() -> Result<()> {
    let mut space = Space::builder().real("heat", 20.0..=70.0).per_batch();
    space = space.categorical("solvent", SOLVENTS.map(|it| it.0)).descriptors(SOLVENTS);
    let space =
        (ADDITIVES.iter().fold(space, |space, name| space.real(name, 0.0..=5.0)).build()?)
            .cardinality(Cardinality::at_most(2, ADDITIVES).least(0.2))?
            .rule(r#"solvent != "acetone" || heat <= 45"#)?;
    let cost = "2 * peg + 4 * tween + sucrose + citrate + 6 * arginine + mannitol";
    let mut optimizer = Optimizer::builder(space)
        .objective(Objective::maximize("solubility").range(0.0..))
        .constraint(Constraint::at_least("stability", 92.0).range(0.0..=100.0))
        .constraint(Constraint::at_most("cost", 20.0).formula(cost))
        .build()?;

    let mut in_storage: Vec<Trial> = Vec::new();
    for plate in 1..=9 {
        // The last round only collects the assays that are still out.
        let wells = optimizer.ask_batch(if plate < 9 { 6 } else { 0 })?;
        for well in &wells {
            let quick = Measurement::from([("solubility", solubility(well.point())?)]);
            optimizer.tell(well.id(), quick.unmeasured("stability").note("plate", plate))?;
        }
        for well in std::mem::replace(&mut in_storage, wells) {
            optimizer.tell(well.id(), [("stability", stability(well.point())?)])?;
        }
    }

    if let Some(best) = optimizer.best() {
        println!("plate {}: {:.1?}", best.notes()["plate"], best.values());
        for (name, value) in best.point().iter().filter(|(_, it)| it.as_number() != Some(0.0)) {
            println!("{name:>9} {value}");
        }
    }
    for (name, share) in optimizer.importances()?.into_iter().filter(|it| it.1 > 0.05) {
        println!("{name} explains {:.0}% of the solubility", 100.0 * share);
    }
    Ok(())
}
