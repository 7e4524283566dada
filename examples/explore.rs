//! A gas burner whose fan must run whenever it heats. Exploration finds the five inputs that break
//! this rule, and then lists every transition of the corrected chart.

use std::error::Error;
use std::time::Duration;

use hfsm_core::{BuildError, Built, Explorer, Kind, Life, Own, Statechart, States};

#[derive(PartialEq, Debug)]
enum Thermostat {
    Cold,
    Warm,
}

#[derive(Clone, Hash, Default, Debug)]
struct Valve {
    is_open: bool,
}

type Burner = Own<Valve, Thermostat>;

fn create_states() -> States<Life, Burner> {
    let mut states = States::<Life, Burner>::new();
    states.add("On").kind(Kind::Parallel);

    states.add("Flame").parent("On");
    states.add("Idle").parent("Flame").on_event(Thermostat::Cold, "Purging");
    states.add("Firing").parent("Flame").on_event(Thermostat::Warm, "Idle");
    // The fan clears the chamber before the gas is lit.
    states.add("Purging").parent("Firing").after(Duration::from_secs(10), "Heating");
    (states.add("Heating").parent("Firing"))
        .on(Life::Enter, |valve, _| valve.is_open = true)
        .on(Life::Exit, |valve, _| valve.is_open = false);

    states.add("Fan").parent("On");
    states.add("Still").parent("Fan").on_event(Thermostat::Cold, "Blowing");
    states.add("Blowing").parent("Fan").on_event(Thermostat::Warm, "Cooling");
    // The fan runs on to carry off the remaining heat.
    states.add("Cooling").parent("Fan").after(Duration::from_secs(60), "Still");
    states
}

fn create_explorer(
    states: &States<Life, Burner>,
) -> Result<Explorer<Built<Life, Burner>>, BuildError> {
    Ok(Explorer::new(states.chart(Statechart)?, Valve::default())
        .events([Thermostat::Cold, Thermostat::Warm])
        .wait_for_timer()
        .invariant("no gas without the fan", |burner, valve| {
            !(valve.is_open && burner.is_in("Still"))
        })
        .always_reachable("everything off", |burner, _| {
            burner.is_in("Idle") && burner.is_in("Still")
        }))
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut states = create_states();
    let counterexample =
        create_explorer(&states)?.explore().err().ok_or("the mistake was not found")?;

    // The mistake: a call for heat does not cancel the fan's run-on timer.
    states.find("Cooling").ok_or("no state `Cooling`")?.on_event(Thermostat::Cold, "Blowing");
    let exploration = create_explorer(&states)?.explore()?;
    let table = exploration.build_table();
    Ok(format!("{counterexample}\n\n== the corrected chart ==\n{exploration}\n{table}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
