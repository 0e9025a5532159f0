//! Reads the pipe's requests, performs them as typed operations, and prints the last one's seconds.

use std::time::Instant;

use bayesopt::operation::{Request, Session};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut session, mut seconds) = (Session::default(), 0.0);
    for request in serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter() {
        let (request, start): (Request, _) = (request?, Instant::now());
        session.perform(request)?;
        seconds = start.elapsed().as_secs_f64();
    }
    println!("{seconds}");
    Ok(())
}
