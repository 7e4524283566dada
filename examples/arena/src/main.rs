//! A terminal game: gather the gems among 300 guards, who are one `Crowd` on the chart in `chart.rs`.
//!
//! `cargo run --release --example arena`

mod app;
mod chart;
mod game;
mod history;
mod terminal;
#[cfg(test)]
mod tests;
mod view;

use std::process::ExitCode;

use clap::Parser;

/// Gather the gems among 300 guards, and watch their state machines.
#[derive(Parser)]
struct Arguments {
    /// Decides where the guards and the gems are. Random unless given.
    #[arg(long)]
    seed: Option<u64>,
}

fn run() -> anyhow::Result<()> {
    let seed = Arguments::parse().seed.unwrap_or_else(|| fastrand::u64(..));
    terminal::play(&mut app::App::new(seed, ".".into())?)
}

fn main() -> ExitCode {
    // Returning the error would bury it under a backtrace wherever `RUST_BACKTRACE` is set.
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
