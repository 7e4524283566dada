//! A cube that idles and runs for random spells, and hops over a post that is in its way.
//!
//! The global state measures the distance for all the others. The hop reverts to whatever it interrupted.

use std::error::Error;
use std::fmt::Write;
use std::time::Duration;

use hfsm_core::{Life, Machine, Own, StateBuilder, Statechart, States, To};

const POST_X: f32 = 12.0;
const FRAME: Duration = Duration::from_millis(100);

pub struct Body {
    x: f32,
    distance: f32,
    rng: fastrand::Rng,
}

pub struct Cube;

impl StateBuilder<Life, Own<Body>> for Cube {
    fn build(&self, states: &mut States<Life, Own<Body>>) {
        states
            .root()
            .on(Life::Update, |cube, _| cube.distance = (POST_X - cube.x).abs())
            .when(|cube, _| cube.distance < 1.0, "Hop");
        states
            .add("Idle")
            .after_with(|cube, _| Duration::from_millis(cube.rng.u64(8_000..=16_000)), "Run");
        states
            .add("Run")
            .on(Life::Update, |cube, step| cube.x += step.dt().as_secs_f32())
            .after_with(|cube, _| Duration::from_millis(cube.rng.u64(5_000..=10_000)), "Idle");
        states
            .add("Hop")
            .on(Life::Update, |cube, step| cube.x += 3.0 * step.dt().as_secs_f32())
            .after(Duration::from_secs(1), To::REVERT);
    }
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut cube = Machine::new(Cube.chart(Statechart)?);
    let mut body = Body { x: 0.0, distance: POST_X, rng: fastrand::Rng::with_seed(7) };
    let mut story = String::new();
    for frame in 1..=700 {
        let before = cube.leaf();
        cube.tick(&mut body, FRAME)?;
        if let Some(state) = cube.leaf().filter(|state| Some(state) != before.as_ref()) {
            let time = (FRAME * frame).as_secs_f32();
            writeln!(story, "{time:>4.1} s  {state:<4}  {:>4.1} m from the post", body.distance)?;
        }
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
