//! Your own phases and your own rule: a golem winds up for three ticks before it does anything.
//!
//! The rule moves each state through `WindUp`. The host drives `FixedUpdate`, here twice a tick.

use std::error::Error;
use std::fmt::Write;
use std::time::Duration;

use hfsm_core::{LifeRule, Lifecycle, Machine, Own, StateBuilder, States, Switch};

const FRAME: Duration = Duration::from_millis(500);

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    #[life(enter)]
    Enter,
    WindUp,
    #[life(update)]
    Update,
    FixedUpdate,
    #[life(exit)]
    Exit,
}

pub struct Ponderous;

impl LifeRule<Phase> for Ponderous {
    const SWITCH: Switch<Phase> = Switch::STATECHART;

    fn advance(&self, phase: Phase, ticks_in_phase: u32) -> Phase {
        match (phase, ticks_in_phase) {
            (Phase::Enter, _) | (Phase::WindUp, ..3) => Phase::WindUp,
            _ => Phase::Update,
        }
    }
}

#[derive(Default)]
pub struct Body {
    x: f32,
    speed: f32,
    deed: &'static str,
}

pub struct Golem;

impl StateBuilder<Phase, Own<Body>> for Golem {
    fn build(&self, states: &mut States<Phase, Own<Body>>) {
        states
            .add("March")
            .on(Phase::WindUp, |golem, _| golem.deed = "leans forward")
            .on(Phase::Update, |golem, _| (golem.deed, golem.speed) = ("marches", 2.0))
            .on(Phase::FixedUpdate, |golem, step| golem.x += golem.speed * step.dt().as_secs_f32())
            .on(Phase::Exit, |golem, _| (golem.deed, golem.speed) = ("halts", 0.0))
            .when(|golem, _| golem.x >= 2.0, "Smash");
        states
            .add("Smash")
            .on(Phase::WindUp, |golem, _| golem.deed = "raises its fists")
            .on(Phase::Update, |golem, _| golem.deed = "smashes the gate");
    }
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut golem = Machine::new(Golem.chart(Ponderous)?);
    let (mut body, mut story) = (Body::default(), String::new());
    for tick in 1..=10 {
        golem.trigger(&mut body, Phase::FixedUpdate, FRAME / 2)?;
        golem.trigger(&mut body, Phase::FixedUpdate, FRAME / 2)?;
        golem.tick(&mut body, FRAME)?;
        writeln!(story, "{tick:>2} x={:.1} {}", body.x, body.deed)?;
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
