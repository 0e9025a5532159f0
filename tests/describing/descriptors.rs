use bayesopt::kernel::{Kernel, MainEffects, Metric, Stationary};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::testing::check_kernel;
use bayesopt::{Optimizer, Point, Random, Space};
use serde_json::json;

use crate::{Lab, assert_refused, cube, real, with};

/// Random descriptors for each of some levels.
fn table(levels: usize, descriptors: usize) -> Vec<(String, Vec<f64>)> {
    let mut random = Random::seed_from_u64(1);
    let row = |level| (format!("L{level}"), (0..descriptors).map(|_| random.random()).collect());
    (0..levels).map(row).collect()
}

fn described(name: &str, table: &[(String, Vec<f64>)]) -> bayesopt::SpaceBuilder {
    let levels = table.iter().map(|(level, _)| level.as_str());
    Space::builder().categorical(name, levels).descriptors(table.to_vec())
}

#[test]
fn kernels_and_their_gradients_are_right_on_described_levels() {
    let space = described("ligand", &table(5, 3)).real("x", 0.0..=1.0).categorical("base", [1, 2]);
    let space = space
        .real("z", 0.0..=1.0)
        .categorical("salt", ["L0", "L1", "L2"])
        .descriptors(table(3, 40));
    let space = space.build().unwrap();
    let point = |at: i32| {
        Point::from([("x", f64::from(at) / 9.0), ("z", f64::from(at * at % 7) / 7.0)])
            .with("ligand", format!("L{}", at % 5))
            .with("base", 1 + at % 2)
            .with("salt", format!("L{}", at % 3))
    };
    let metrics = [Metric::Shared, Metric::PerAxis, Metric::Full, Metric::Overlap];
    let stationary = metrics.map(|metric| Stationary::matern52().metric(metric));
    let main_effects = MainEffects::default();
    for kernel in stationary.iter().map(|it| it as &dyn Kernel).chain([&main_effects as _]) {
        check_kernel(kernel, &space, (0..9).map(point)).unwrap();
    }
}

/// The mean error on 20 untried levels of 50, of a function of the first descriptor.
fn error_on_untried(table: &[(String, Vec<f64>)]) -> f64 {
    let mut optimizer =
        Optimizer::maximize(described("ligand", table).build().unwrap()).build().unwrap();
    let at = |level: &String| Point::from([("ligand", level.as_str())]);
    for (level, row) in &table[..30] {
        optimizer.add(at(level), row[0]).unwrap();
    }
    let estimate = optimizer.predict(table[30..].iter().map(|(level, _)| at(level))).unwrap();
    table[30..].iter().zip(estimate.mean).map(|((_, row), mean)| (row[0] - mean).abs()).sum::<f64>()
        / 20.0
}

#[test]
fn untried_levels_are_predicted_from_the_descriptors_that_matter() {
    // Guessing the mean errs by 0.25.
    let few = error_on_untried(&table(50, 4));
    assert!(few < 0.02, "{few}");
    // Thirty noisy copies in other units, one that is constant, and 270 that are useless.
    let mut many = table(50, 301);
    for (_, row) in &mut many {
        (1..30).for_each(|copy| row[copy] = 1e6 * (row[0] + 0.3 * row[copy]));
        row[300] = 7.0;
    }
    let many = error_on_untried(&many);
    assert!(many < 0.1, "{many}");
}

#[test]
fn faulty_descriptors_are_refused_by_name() {
    let base = json!({"name": "base", "type": "categorical", "values": ["a", "b"]});
    for (parameter, descriptors, words) in [
        (&base, json!({"a": [1]}), &["`base`", "`b` has no descriptors"][..]),
        (&base, json!({"a": [1], "b": [1, 2]}), &["`base`", "`b` has 2"]),
        (&base, json!({"a": [], "b": []}), &["`base`", "not 0"]),
        (&base, json!({"a": [1], "b": [null]}), &["parameters[0].descriptors", "b[0]"]),
        (&real("heat", 0.0, 1.0), json!({"a": [1]}), &["`heat`", "categorical"]),
    ] {
        let parameter = with(parameter.clone(), json!({"descriptors": descriptors}));
        assert_refused(Lab::try_new(cube(0, json!({"parameters": [parameter]}))), words);
    }
}

#[cfg(feature = "csv")]
#[test]
fn a_file_gives_the_same_study_as_its_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("solvents.csv");
    let space = |descriptors| {
        let solvent = json!({"name": "solvent", "type": "categorical", "values": ["water", "DMF"], "descriptors": descriptors});
        let study: bayesopt::Study =
            serde_json::from_value(cube(0, json!({"parameters": [solvent]}))).unwrap();
        study
            .builder()
            .and_then(|builder| builder.build())
            .map(|it| it.space().axes()[0].parameter().clone())
    };
    std::fs::write(
        &path,
        "SMILES;Solvent;Polarity;Boils\nO;water;80,1;100\nCN(C)C=O;DMF;36,7;153\n",
    )
    .unwrap();
    let numbers = json!({"water": [80.1, 100], "DMF": [36.7, 153]});
    assert_eq!(space(json!(path)).unwrap(), space(numbers).unwrap());
    std::fs::write(&path, "name,polarity,boils\nwater,80.1,100\nDMF,,153\n").unwrap();
    assert_refused(space(json!(path)), &["solvents.csv", "line 3", "`polarity`"]);
}
