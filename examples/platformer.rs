//! Movement and weapon as parallel regions, a pause menu with deep history, and a buffered jump.

use std::error::Error;
use std::fmt::Write;
use std::time::Duration;

use hfsm_core::{Kind, Life, Machine, Own, StateBuilder, Statechart, States, Step};

#[derive(PartialEq, Debug)]
pub enum Button {
    Fire,
    Pause,
}

#[derive(Default)]
pub struct Body {
    height: i32,
    climb: i32,
    shots: u32,
}

type Game = Own<Body, Button>;

fn has_landed(body: &Body, _: &Step<Button>) -> bool {
    body.height == 0 && body.climb < 0
}

struct Movement;

impl StateBuilder<Life, Game> for Movement {
    fn build(&self, states: &mut States<Life, Game>) {
        states.add("Ground");
        // A state of its own, so that coming back to `Air` from the menu gives no second push.
        states.add("Jump").on(Life::Enter, |body, _| body.climb = 2).always("Air");
        states
            .add("Air")
            .on(Life::Update, |body, _| {
                body.height += body.climb;
                body.climb -= 1;
            })
            .can_exit(has_landed)
            .when(has_landed, "Ground");
    }
}

struct Weapon;

impl StateBuilder<Life, Game> for Weapon {
    fn build(&self, states: &mut States<Life, Game>) {
        states.add("Ready").on_event(Button::Fire, "Reload").action(|body, _| body.shots += 1);
        states.add("Reload").after_ticks(2, "Ready");
    }
}

pub struct Platformer;

impl StateBuilder<Life, Game> for Platformer {
    fn build(&self, states: &mut States<Life, Game>) {
        states.add("Playing").kind(Kind::Parallel).on_event(Button::Pause, "Menu").force();
        states.nest("Movement", &Movement).parent("Playing");
        states.nest("Weapon", &Weapon).parent("Playing");
        states.add("Resume").parent("Playing").kind(Kind::DeepHistory);
        states.add("Menu").on_event(Button::Pause, "Resume");
    }
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut game = Machine::new(Platformer.chart(Statechart)?);
    let (mut body, mut story) = (Body::default(), String::new());
    // One key a tick: jump, fire, pause or none.
    for key in ".jfp.pj......".chars() {
        match key {
            // `Air` refuses until it lands, and a parked request is tried again on every tick.
            'j' => _ = game.park(&mut body, "Jump")?,
            'f' => _ = game.send(&mut body, Button::Fire)?,
            'p' => _ = game.send(&mut body, Button::Pause)?,
            _ => {}
        }
        game.tick(&mut body, Duration::from_millis(100))?;

        let states = Vec::from_iter(game.leaves()).join(" + ");
        let buffered = if game.parked().is_some() { " (jump buffered)" } else { "" };
        writeln!(
            story,
            "{key} {states:<14} height={} shots={}{buffered}",
            body.height, body.shots
        )?;
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
