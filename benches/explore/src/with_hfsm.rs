//! The rover in both chart forms.

use std::time::Duration;

use hfsm_core::{Chart, Explorer, Life, Own, Statechart, States, To};

use crate::model::{COMMANDS, Command, Position, SCAN_SECONDS};

const SCAN_TIME: Duration = Duration::from_secs(SCAN_SECONDS as u64);

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Position, Command>, rule = Statechart)]
enum Rover {
    #[state(on_event(Command::Halt, Parked))]
    Active,
    #[state(parent = Active, on_event(Command::Scan, Scanning))]
    #[state(on_event(Command::East, stay, action = |position, _| position.move_east()))]
    #[state(on_event(Command::North, stay, action = |position, _| position.move_north()))]
    Driving,
    #[state(parent = Active, after(SCAN_TIME, Driving))]
    Scanning,
    #[state(on_event(Command::Resume, Active))]
    Parked,
}

pub fn explore_derived(start: Position) -> usize {
    count_situations(Explorer::new(Rover::chart(), start))
}

pub fn explore_built(start: Position) -> usize {
    let mut states = States::<Life, Own<Position, Command>>::new();
    states.add("Active").on_event(Command::Halt, "Parked");
    (states.add("Driving").parent("Active").on_event(Command::Scan, "Scanning"))
        .on_event(Command::East, To::STAY)
        .action(|position, _| position.move_east())
        .on_event(Command::North, To::STAY)
        .action(|position, _| position.move_north());
    states.add("Scanning").parent("Active").after(SCAN_TIME, "Driving");
    states.add("Parked").on_event(Command::Resume, "Active");
    count_situations(Explorer::new(states.chart(Statechart).expect("the chart is valid"), start))
}

fn count_situations<D: Chart<Context = Own<Position, Command>>>(explorer: Explorer<D>) -> usize {
    let explorer = (explorer.events(COMMANDS).tick(Duration::from_secs(1)))
        .invariant("inside", |_, position| position.is_inside())
        .max_situations(u32::MAX);
    explorer.explore().expect("the invariant holds").situation_count()
}
