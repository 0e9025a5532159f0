//! Trials as sheets: those that people fill in, and the results that they hand back.
//!
//! ```
//! use bayesopt::operation::Campaign;
//! use bayesopt::sheet::{self, Rules};
//! use bayesopt::table::Table;
//!
//! let mut campaign = Campaign::new(serde_json::from_str(r#"{
//!     "parameters": [{"name": "heat", "type": "real", "low": 20, "high": 90}],
//!     "objectives": [{"name": "yield", "goal": "maximize"}]
//! }"#)?)?;
//! let table = Table::from_bytes("results", "heat;yield;operator\n40;71,5 %;Ana\n".into())?;
//! assert_eq!(sheet::tell(&mut campaign, &table, Rules::default())?.recorded, 1);
//! assert_eq!(sheet::tell(&mut campaign, &table, Rules::default())?.known, 1);
//!
//! let optimizer = &campaign.optimizer;
//! let export = sheet::results(optimizer, &Vec::from_iter(optimizer.trials()));
//! assert_eq!(export.to_csv()?, b"id,heat,yield,status,reason,operator\n0,40,71.5,complete,,Ana\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod amend;
mod claim;
mod headings;
mod matching;
mod notes;
mod read;
mod recast;
mod save;
mod summary;
mod tell;
mod write;

pub use amend::{addition, amendment, setting};
pub use headings::sd_field;
pub use read::points;
pub use recast::{finish_renaming, recast};
pub use save::Sheet;
pub use summary::Summary;
pub use tell::{Rules, tell};
pub use write::{batch, predict, predictions, results};
