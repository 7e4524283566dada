//! Records the enemy's fight, and writes a page that plays it back.
//!
//! `cargo run --example replay -- OUT.html`, then open the file in a browser.

#[allow(dead_code)]
#[path = "enemy/main.rs"]
pub mod enemy;

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use enemy::chart::Enemy;
use hfsm_core::{Error, Machine, Recorder};

/// Writes a page that plays back the enemy's fight.
#[derive(Parser)]
struct Arguments {
    /// The HTML file to write.
    out: PathBuf,
}

pub fn page() -> Result<String, Error> {
    let mut machine = Machine::new(Enemy::chart()).observed_by(Recorder::new());
    let mut body = enemy::Body::new(7);
    for frame in 1..=enemy::FRAMES {
        enemy::play(frame, &mut machine, &mut body)?;
        machine.observer_mut().note(&body.picture);
    }
    Ok(machine.observer().html(machine.outline(), "The enemy's fight"))
}

fn main() -> anyhow::Result<()> {
    let Arguments { out } = Arguments::parse();
    std::fs::write(&out, page()?).with_context(|| format!("cannot write {}", out.display()))?;
    println!("Wrote {}. Open it in a browser.", out.display());
    Ok(())
}
