//! `bayesopt serve`: a page for one study, for a browser on the same computer.

mod actions;
mod assets;
mod components;
mod http;
mod plots;
mod setup;

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::console::say;

use actions::Dashboard;

pub fn serve(study: &Path, port: u16) -> Result<()> {
    let dashboard = Arc::new(Dashboard::open(study)?);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .await
            .with_context(|| format!("port {port} cannot be used; choose another with --port"))?;
        println!("http://{}/", listener.local_addr()?);
        say("open that address in a browser; Ctrl-C stops the dashboard");
        Ok(axum::serve(listener, http::router(dashboard)).await?)
    })
}
