//! A rule with a hand-over: each gait of a horse starts at the speed that the one before it had reached.
//!
//! A switch runs `Leave` and `Exit` on the old state, then `TakeOver`, `Prepare` and `Enter` on the new
//! one. The old state's data lives until the last of these.

use std::error::Error;
use std::time::Duration;

use hfsm_core::{Behavior, Chart, Entry, LifeRule, Lifecycle, Machine, Own, Step, Switch};

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    TakeOver,
    Prepare,
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    Leave,
    #[life(exit)]
    Exit,
}

pub struct HandOver;

impl LifeRule<Phase> for HandOver {
    const FIRST: Phase = Phase::TakeOver;
    const SWITCH: Switch<Phase> = Switch {
        before_exit: &[Phase::Leave],
        entry: Entry::AtOnce { then: &[Phase::Prepare, Phase::Enter] },
        ..Switch::STATECHART
    };
}

#[derive(Clone)]
struct Gait {
    speed: f32,
    top_speed: f32,
    grip: f32,
}

impl Gait {
    fn up_to(top_speed: f32) -> Self {
        Self { speed: 0.0, top_speed, grip: 0.0 }
    }
}

impl Behavior<Phase, Own<String>> for Gait {
    fn execute(&mut self, phase: Phase, log: &mut String, step: &mut Step) {
        match phase {
            Phase::TakeOver => {
                if let Some(old) = step.source().and_then(|source| step.data::<Gait>(source)) {
                    self.speed = old.speed;
                }
            }
            // Slowing down is quicker than speeding up.
            Phase::Prepare => self.grip = if self.speed > self.top_speed { 1.0 } else { 0.5 },
            Phase::Update => self.speed += self.grip * (self.top_speed - self.speed),
            _ => {}
        }
        *log += &format!("{:<6} {:<8} {:>4.1} m/s\n", step.state(), phase.name(), self.speed);
    }
}

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(life = Phase, context = Own<String>, rule = HandOver)]
pub enum Horse {
    #[state(behavior = Gait, init = Gait::up_to(2.0), after_ticks(2, Gallop))]
    Walk,
    #[state(behavior = Gait, init = Gait::up_to(12.0), after_ticks(1, Trot))]
    Gallop,
    #[state(behavior = Gait, init = Gait::up_to(4.0))]
    Trot,
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let (mut horse, mut log) = (Machine::new(Horse::chart()), String::new());
    for _ in 0..5 {
        horse.tick(&mut log, Duration::from_secs(1))?;
    }
    Ok(log)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
