use std::collections::BTreeMap;

use serde::Serialize;

use super::Entry;
use crate::study::PoolChoice;
use crate::tagged::tagged;
use crate::{Point, SavedStudy, Study};

tagged! {
    "op",
    /// One thing to do to a study, or to ask about it. The manual's page on the pipe describes each.
    ///
    /// ```
    /// let request: bayesopt::operation::Request = serde_json::from_str(r#"{"op": "ask", "count": 4}"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, Serialize)]
    #[serde(tag = "op", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum Request {
        /// Starts a study, in place of any earlier one.
        New {
            /// Its settings.
            #[serde(deserialize_with = "crate::tagged::located")]
            study: Box<Study>,
        },
        /// Takes up a saved study, in place of any earlier one.
        Resume {
            /// What [`State`](Self::State) gave.
            state: Box<SavedStudy>,
        },
        /// Opens trials.
        Ask {
            /// How many, if not one.
            count: Option<usize>,
            /// Parameters to hold.
            context: Option<Point>,
            /// Where the machine is now.
            current: Option<Point>,
            /// A deadline.
            seconds: Option<f64>,
        },
        /// Opens a trial for a row of the pool.
        Pick {
            /// The row, counted from 0.
            row: usize,
        },
        /// Records a result.
        Tell(Entry),
        /// Reports a trial's values after one of its steps, and asks whether to stop it.
        Progress {
            /// The trial.
            id: u64,
            /// The step, counted from 1.
            step: u32,
            /// The values so far. `None` marks one that failed.
            values: BTreeMap<String, Option<f64>>,
            /// What the trial has taken so far.
            cost: Option<f64>,
        },
        /// Replaces a result.
        Amend(Entry),
        /// Withdraws a result.
        Retract {
            /// The trial.
            id: u64,
        },
        /// Records that a trial's point is bad.
        Fail {
            /// The trial.
            id: u64,
            /// Why.
            reason: Option<String>,
        },
        /// Gives up a trial without blaming its point.
        Cancel {
            /// The trial.
            id: u64,
        },
        /// Takes later trials from another pool.
        Pool {
            /// The pool.
            pool: PoolChoice,
        },
        /// The trials that await a result.
        Pending {},
        /// Every trial.
        History {},
        /// The best result that meets the constraints.
        Best {},
        /// The Pareto front of the results.
        Pareto {
            /// Where to measure the hypervolume from, by objective.
            reference: Option<BTreeMap<String, f64>>,
        },
        /// The model's optimum.
        Recommend {
            /// Parameters to hold.
            context: Option<Point>,
            /// Whether to choose among the results only.
            #[serde(default)]
            tried: bool,
        },
        /// Every outcome's prediction at some points or rows.
        Predict {
            /// The points.
            params: Option<Vec<Point>>,
            /// The rows of the pool, in place of points.
            rows: Option<Vec<usize>>,
        },
        /// The acquisition's scores.
        Scores {
            /// Without these, every row of the pool.
            params: Option<Vec<Point>>,
        },
        /// Every outcome's cross-validation.
        Validate {},
        /// Each parameter's share of every outcome's variation.
        Importances {},
        /// What the latest ask chose.
        Report {},
        /// The study, to save.
        State {},
    }
}

impl Request {
    /// Whether it only asks about the study, so that [`Campaign::read`](super::Campaign::read) answers it.
    pub fn is_question(&self) -> bool {
        matches!(
            self,
            Self::Pending { .. }
                | Self::History { .. }
                | Self::Best { .. }
                | Self::Pareto { .. }
                | Self::Recommend { .. }
                | Self::Predict { .. }
                | Self::Scores { .. }
                | Self::Validate { .. }
                | Self::Importances { .. }
                | Self::Report { .. }
                | Self::State { .. }
        )
    }
}
