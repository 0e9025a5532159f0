//! How well each play was doing after each trial, and what that comes to over the seeds.

use anyhow::Result;
use bayesopt::sheet::Sheet;
use bayesopt::{Event, Objective, Optimizer, Trial, Value};

use super::contender::Contender;

/// The trials of each of one contender's plays.
pub struct Plays {
    pub name: String,
    pub blank: Optimizer,
    pub trials: Vec<Vec<Trial>>,
}

/// A score after each finished trial. There is none until a result is feasible.
type Curve = Vec<Option<f64>>;

pub struct Scores {
    /// What a score is: the objective's best value, or with several the hypervolume.
    pub label: String,
    objective: Objective,
    pub target: Option<f64>,
    /// Each contender's name, and a curve for each of its plays.
    pub rows: Vec<(String, Vec<Curve>)>,
}

impl Plays {
    pub fn new(contender: &Contender, trials: Vec<Vec<Trial>>) -> Self {
        Self { name: contender.name.clone(), blank: contender.blank.optimizer.clone(), trials }
    }

    /// What `read` finds after each finished trial of each play.
    fn curves(&self, read: impl Fn(&Optimizer) -> Result<Option<f64>>) -> Result<Vec<Curve>> {
        let curve = |trials: &Vec<Trial>| {
            let (mut optimizer, mut curve) = (self.blank.clone(), Vec::new());
            for trial in trials {
                optimizer.replay(Event::Told(trial.clone()))?;
                if trial.is_finished() {
                    curve.push(read(&optimizer)?);
                }
            }
            Ok(curve)
        };
        self.trials.iter().map(curve).collect()
    }
}

impl Scores {
    pub fn new(played: &[Plays], target: Option<f64>) -> Result<Self> {
        let objectives = played[0].blank.setup().objectives();
        let (label, objective, reference) = match objectives {
            [only] => (format!("best {}", only.name), only.clone(), None),
            _ => (
                "hypervolume".into(),
                Objective::maximize("volume"),
                Some(reference(played, objectives)),
            ),
        };
        let read = |optimizer: &Optimizer| match (optimizer.best(), &reference) {
            (Some(_), Some(reference)) => Ok(Some(optimizer.hypervolume_from(reference)?)),
            (best, _) => Ok(best.and_then(|best| best.value(&objectives[0].name))),
        };
        let rows = played.iter().map(|plays| Ok((plays.name.clone(), plays.curves(read)?)));
        let scores = Self { label, objective, target, rows: rows.collect::<Result<_>>()? };
        let first = scores.quartiles(&scores.rows[0].1, usize::MAX)[1];
        Ok(Self { target: target.or(first), ..scores })
    }

    /// The poorer quartile, the median and the better quartile after `trials`. Each is the score of
    /// a play. One that ended sooner keeps its last score.
    pub fn quartiles(&self, curves: &[Curve], trials: usize) -> [Option<f64>; 3] {
        let score = |curve: &Curve| *curve[..trials.min(curve.len())].last()?;
        let mut scores = Vec::from_iter(curves.iter().map(score));
        scores.sort_by(|a, b| self.merit(*a).total_cmp(&self.merit(*b)));
        let last = scores.len() - 1;
        [last / 4, last / 2, last - last / 4].map(|rank| scores[rank])
    }

    pub fn sheet(&self) -> Sheet {
        let header =
            "setting,plays,median,poor_quartile,good_quartile,target,reached,median_trials";
        let reaches = |it: &Option<f64>| it.is_some() && self.merit(*it) >= self.merit(self.target);
        let row = |(name, curves): &(String, Vec<Curve>)| {
            let [poor, median, good] = self.quartiles(curves, usize::MAX);
            let mut needed =
                Vec::from_iter(curves.iter().filter_map(|it| it.iter().position(reaches)));
            needed.sort_unstable();
            // Plays that never reach the target come last, so the median may be one of them.
            let typical = needed.get(curves.len() / 2).map(|&index| (index + 1) as f64);
            let [plays, reached] = [curves.len(), needed.len()].map(|count| Some(count as f64));
            let numbers = [plays, median, poor, good, self.target, reached, typical];
            let numbers = numbers.map(|number| number.map(Value::from));
            [Some(name.as_str().into())].into_iter().chain(numbers).collect()
        };
        Sheet::new(
            header.split(',').map(String::from).collect(),
            self.rows.iter().map(row).collect(),
        )
    }

    fn merit(&self, score: Option<f64>) -> f64 {
        score.map_or(f64::NEG_INFINITY, |score| self.objective.merit(score))
    }
}

/// One point from which to measure every play: the worst of the references that they would each take.
fn reference(played: &[Plays], objectives: &[Objective]) -> Vec<f64> {
    let own = |plays: &Plays, trials: &[Trial]| {
        let mut optimizer = plays.blank.clone();
        trials.iter().try_for_each(|trial| optimizer.replay(Event::Told(trial.clone()))).ok()?;
        optimizer.reference_point()
    };
    let all = played.iter().flat_map(|plays| plays.trials.iter().filter_map(|it| own(plays, it)));
    let worse = |a: Vec<f64>, b: Vec<f64>| {
        let pairs = objectives.iter().zip(a.into_iter().zip(b));
        pairs.map(|(it, (a, b))| if it.merit(a) < it.merit(b) { a } else { b }).collect()
    };
    all.reduce(worse).unwrap_or_default()
}
