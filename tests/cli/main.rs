//! The command line and the dashboard's server, used as a person would use them.
#![cfg(all(feature = "cli", unix))]

mod compare;
mod deaths;
mod folder;
mod run;
mod serve;
mod sheets;
mod upgrade;
mod workbooks;
