//! Soldiers share one chart, and a commander's order takes effect within the step that gives it.

use std::error::Error;
use std::fmt::Write;

use hfsm_core::{Built, Crowd, Entry, Life, LifeRule, Own, StateBuilder, States, Switch};

/// A switch runs Exit, Enter and Update at once. Whoever is in the state already just updates.
pub struct Drilled;

impl LifeRule<Life> for Drilled {
    const SWITCH: Switch<Life> = Switch {
        entry: Entry::AtOnce { then: &[Life::Update] },
        on_stay: &[Life::Update],
        ..Switch::STATECHART
    };
    const STEADY: bool = true;
}

pub struct Soldier {
    name: &'static str,
    x: i32,
    phases: String,
}

pub struct Orders;

impl StateBuilder<Life, Own<Soldier>> for Orders {
    fn build(&self, states: &mut States<Life, Own<Soldier>>) {
        for (name, pace) in [("Hold", 0), ("Advance", 2), ("Retreat", -3)] {
            let state = states.add(name).on(Life::Update, move |soldier, _| soldier.x += pace);
            for phase in [Life::Enter, Life::Update, Life::Exit] {
                state.on(phase, move |soldier, _| soldier.phases += &format!(" {name}.{phase}"));
            }
        }
    }
}

/// A line for each soldier, with the phases since the last roll call.
fn roll_call(squad: &mut Crowd<Built<Life, Own<Soldier>>>) -> String {
    let mut lines = Vec::from_iter(squad.iter_mut().map(|(_, Soldier { name, x, phases })| {
        format!("  {name:<3} x={x:+}{}\n", std::mem::take(phases))
    }));
    // A crowd's own order is unspecified.
    lines.sort();
    lines.concat()
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut squad = Crowd::new(Orders.chart(Drilled)?);
    let everyone = ["Ash", "Bo", "Cy", "Dee"]
        .map(|name| squad.spawn(Soldier { name, x: 0, phases: String::new() }));
    let (scouts, rearguard) = everyone.split_at(2);

    for id in everyone {
        squad.with(&(), id, |machine, soldier| machine.start(soldier))?;
    }

    let mut story = format!("Fall in!\n{}", roll_call(&mut squad));
    for (who, group, order) in [
        ("Scouts", scouts, "Advance"),
        ("Squad", &everyone, "Advance"),
        ("Rearguard", rearguard, "Retraet"),
        ("Rearguard", rearguard, "Retreat"),
    ] {
        match squad.switch(&(), group, order) {
            Ok(switched) => writeln!(story, "{who}, {order}! {switched} switched")?,
            Err(error) => writeln!(story, "{who}, {order}! Refused: {error}")?,
        }
        story += &roll_call(&mut squad);
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
