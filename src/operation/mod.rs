//! Everything that can be done to a study, as typed requests and answers.
//!
//! The pipe, the command line and the dashboard all call these, so each rule is written once. In
//! serde they are the pipe's JSON.
//!
//! ```
//! use bayesopt::operation::{Answer, Campaign, Entry, Request};
//!
//! let mut campaign = Campaign::new(serde_json::from_str(r#"{
//!     "parameters": [{"name": "x", "type": "real", "low": 0, "high": 1}],
//!     "objectives": [{"name": "y", "goal": "minimize"}]
//! }"#)?)?;
//! let values = [("y".to_owned(), Some(1.5))].into();
//! campaign.perform(Request::Tell(Entry { params: Some([("x", 0.4)].into()), values, ..Entry::default() }))?;
//! let Answer::Best(best) = campaign.read(Request::Best {})? else { unreachable!() };
//! assert_eq!(best.id, Some(0));
//!
//! let suggestion = campaign.ask(&bayesopt::Ask::count(1))?.trials.remove(0);
//! assert_eq!(campaign.predict(&[suggestion.params])?.mean["y"].len(), 1);
//! assert_eq!(campaign.front(None)?.front.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod campaign;
mod entry;
mod perform;
mod read;
mod request;

pub use answer::{Answer, Asked, Best, Front, Predictions, Suggestion};
pub use campaign::Campaign;
pub use entry::Entry;
pub use perform::Session;
pub use request::Request;
