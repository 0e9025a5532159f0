//! `bayesopt serve`: a page for one study, for a browser on the same computer.
//!
//! The page sends what was typed, as text. All of it is read here, by the library's rules.

mod actions;
mod assets;
mod fields;
mod http;
mod mistake;
mod plots;
mod runs;
mod setup;
mod trials;
mod uploads;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::console::say;
use crate::run::{Launch, catch_signals};
use actions::Dashboard;

/// How often the server looks whether it is to stop, or can tidy up.
const TICK: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Options {
    /// The study file; if there is none yet, the page helps you to make it
    #[arg(default_value = "study.toml")]
    study: PathBuf,
    /// The port; 0 picks a free one
    #[arg(long, short, default_value_t = 8321)]
    port: u16,
    /// Leave the secret out of the address, so that every user of this computer can open it
    #[arg(long)]
    no_token: bool,
    #[command(flatten)]
    launch: Launch,
}

pub fn serve(Options { study, port, no_token, launch }: Options) -> Result<()> {
    let (dashboard, stop) = (Arc::new(Dashboard::open(&study, launch)?), catch_signals()?);
    let root = if no_token { "/".into() } else { format!("/{}/", token()?) };
    let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("port {port} cannot be used; choose another with --port"))?;
    listener.set_nonblocking(true)?;
    println!("http://{}{root}", listener.local_addr()?);
    say("open that address in a browser; Ctrl-C stops the dashboard");

    let router = http::router(dashboard.clone(), root);
    let server = std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        })
    });
    while !stop.load(Ordering::Relaxed) && !server.is_finished() {
        std::thread::sleep(TICK);
        dashboard.tidy();
    }
    dashboard.close()?;
    if server.is_finished() {
        server.join().ok().context("the server stopped")??;
    }
    Ok(())
}

fn token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).ok().context("the system gave no random numbers for the token")?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Text that changes whenever `contents` does.
fn version_of(contents: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// What the mutexes guard is whole between any two steps, so a panic cannot spoil it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
