//! A boss with three phases, scripted attacks, a stagger and a leash, as a derived chart and as a file.
//!
//! ```text
//! cargo run --example boss
//! cargo run --features toml --example boss -- --file
//! ```

pub mod chart;
#[cfg(feature = "toml")]
pub mod file;

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use chart::{Boss, BossState, Event};
use clap::Parser;
use hfsm_core::{Chart, Machine, Own, Status};

const FRAME: Duration = Duration::from_millis(50);
/// How many frames the animation of a volley takes. It ends before the last shot.
const ANIMATION_FRAMES: u32 = 15;

/// Plays a scripted fight, and prints what the boss does.
#[derive(Parser)]
struct Arguments {
    /// Runs boss.toml and not the derived chart; needs `--features toml`
    #[arg(long)]
    file: bool,
}

/// Returns one line for each frame in which the boss changed its state or played an effect.
pub fn play_fight<D: Chart<Context = Own<Boss, Event>>>(mut machine: Machine<D>) -> Result<String> {
    let rng = fastrand::Rng::with_seed(1);
    let boss = &mut Boss { hp: 100, distance: 8.0, rng, effects: Vec::new() };
    let (mut log, mut last_leaf, mut animation_end) = (String::new(), None, 0);
    for frame in 1..600 {
        match frame {
            53 | 80 => _ = machine.send(boss, Event::Parried)?,
            140 => boss.hp = 55,
            // The first retreat is too short to count.
            220 | 240 => boss.distance = 40.0,
            230 | 290 => boss.distance = 4.0,
            340 => boss.hp = 20,
            420 => boss.hp = 0,
            _ => {}
        }
        if frame == animation_end {
            machine.send(boss, Event::AnimationEnded)?;
        }
        machine.tick(boss, FRAME)?;

        if boss.effects.iter().any(|effect| effect == "telegraph") {
            animation_end = frame + ANIMATION_FRAMES;
        }
        let leaf = machine.leaf_name().cloned();
        if leaf != last_leaf || !boss.effects.is_empty() {
            let (time, effects) = (FRAME * frame, boss.effects.join(" "));
            let line = format!(
                "{:5.2}s  {:<28}{effects}",
                time.as_secs_f32(),
                leaf.as_deref().unwrap_or("-")
            );
            writeln!(log, "{}", line.trim_end())?;
        }
        last_leaf = leaf;
        boss.effects.clear();
        if machine.status() == Status::Finished {
            break;
        }
    }
    Ok(log)
}

fn main() -> Result<()> {
    let log = match Arguments::parse().file {
        #[cfg(feature = "toml")]
        true => play_fight(Machine::new(file::load_chart()?))?,
        #[cfg(not(feature = "toml"))]
        true => anyhow::bail!("--file reads TOML; run with `--features toml`"),
        false => play_fight(Machine::new(BossState::chart()))?,
    };
    print!("{log}");
    Ok(())
}
