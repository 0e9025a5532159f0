//! The command line: thin layers on the library's public API.

mod pipe;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Bayesian optimisation of expensive functions.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Ask and tell from any language: one JSON request a line in, one answer a line out
    Pipe,
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Pipe => pipe::serve(std::io::stdin().lock(), std::io::stdout().lock()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
