//! A caster whose channelled skill refuses to be interrupted by anything but death.

use std::error::Error;
use std::time::Duration;

use hfsm_core::{Chart, Life, Machine, Outcome, Own, Statechart, Trace};

const CHANNEL_TIME: Duration = Duration::from_secs(2);

pub struct Vitals {
    hp: i32,
    deaths: u32,
}

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(context = Own<Vitals>, rule = Statechart)]
// This stays true, but a condition that names an active state does not enter it again.
#[chart(when(|vitals, _| vitals.hp <= 0, Dead, force, label = "no hp"))]
pub enum Caster {
    #[state(after(Duration::from_secs(3), Meditate))]
    Idle,
    #[state(on(Life::Update, |vitals, _| vitals.hp += 5))]
    Meditate,
    #[state(after(CHANNEL_TIME, Idle), can_exit = |_, step| step.time_in_state() >= CHANNEL_TIME)]
    Channel,
    #[state(after_ticks(1, Idle))]
    Blink,
    #[state(on(Life::Enter, |vitals, _| vitals.deaths += 1))]
    Dead,
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut caster = Machine::new(Caster::chart()).observed_by(Trace::new());
    let mut vitals = Vitals { hp: 50, deaths: 0 };
    let mut refusals = 0;
    for second in 1..=11 {
        let skill = match second {
            5 | 8 => Some(Caster::Channel),
            6 | 7 => Some(Caster::Blink),
            _ => None,
        };
        if let Some(skill) = skill
            && let Outcome::Vetoed(_) = caster.switch(&mut vitals, skill)?
        {
            refusals += 1;
        }
        if second == 8 {
            vitals.hp -= 100;
        }
        caster.tick(&mut vitals, Duration::from_secs(1))?;
    }
    Ok(format!("{}refusals: {refusals}, deaths: {}\n", caster.observer(), vitals.deaths))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
