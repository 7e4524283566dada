//! The smallest hierarchy, under the rule that gives entering a tick of its own.
//!
//! `cargo run --example hero -- ..www..` has one character a tick: `w` while the key is held.

use std::error::Error;
use std::time::Duration;

use hfsm_core::{EnterUpdate, Life, Machine, Own, StateBuilder, States, Step, Trace};

#[derive(Default)]
pub struct Player {
    holds_w: bool,
    x: f32,
}

fn holds_w(player: &Player, _: &Step) -> bool {
    player.holds_w
}

fn released_w(player: &Player, _: &Step) -> bool {
    !player.holds_w
}

pub struct Hero;

impl StateBuilder<Life, Own<Player>> for Hero {
    fn build(&self, states: &mut States<Life, Own<Player>>) {
        states.add("Ground");
        states.add("Idle").parent("Ground").when(holds_w, "Move");
        states
            .add("Move")
            .parent("Ground")
            .on(Life::Update, |player, step| player.x += 5.0 * step.dt().as_secs_f32())
            .when(released_w, "Idle");
        states.start("Idle");
    }
}

pub fn story(keys: &str) -> Result<String, Box<dyn Error>> {
    let mut hero = Machine::new(Hero.chart(EnterUpdate)?).observed_by(Trace::new());
    let mut player = Player::default();
    for key in keys.chars() {
        player.holds_w = key.eq_ignore_ascii_case(&'w');
        hero.tick(&mut player, Duration::from_millis(100))?;
    }
    Ok(hero.observer().to_string())
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story(&std::env::args().nth(1).unwrap_or_else(|| "..www..".to_owned()))?);
    Ok(())
}
