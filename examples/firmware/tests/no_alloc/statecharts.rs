//! The features that plan in lists or report names, which have fixed sizes without a heap.

use std::mem::take;
use std::time::Duration;

use hfsm_core::{Chart, Error, Life, Limits, Machine, Own, Statechart, Step};

use crate::get_path;

fn log_state(log: &mut Vec<String>, step: &mut Step<char>) {
    log.push(step.state().to_string());
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Vec<String>, char>, rule = Statechart)]
enum Washer {
    #[state(kind = Parallel, on_done(Idle, action = log_state), on_event('p', Idle))]
    Running,
    #[state(parent = Running, start(Filling, action = log_state), on_done(stay, action = log_state))]
    Water,
    #[state(parent = Water, on_event('f' | 'a', Full))]
    Filling,
    #[state(parent = Water, kind = Final)]
    Full,
    #[state(parent = Running, start(Heating, action = log_state), on_done(stay, action = log_state))]
    Heater,
    #[state(parent = Heater, on_event('a', Hot))]
    Heating,
    #[state(parent = Heater, kind = Final)]
    Hot,
    #[state(parent = Running, start(Locking, action = log_state), on_done(stay, action = log_state))]
    Door,
    #[state(parent = Door, on_event('a', Locked))]
    Locking,
    #[state(parent = Door, kind = Final)]
    Locked,
    #[state(parent = Running, kind = DeepHistory)]
    Resume,
    #[state(on_event('r', Resume))]
    Idle,
}

#[test]
fn regions_run_their_default_actions_and_finish_in_one_microstep() {
    let (mut machine, mut log) = (Machine::new(Washer::chart()), Vec::new());
    machine.start(&mut log).unwrap();
    assert_eq!(get_path(&machine), "Running Water Filling Heater Heating Door Locking");
    assert_eq!(take(&mut log), ["Water", "Heater", "Door"]);

    machine.send(&mut log, 'a').unwrap();
    assert_eq!(log, ["Water", "Heater", "Door", "Running"]);
    assert_eq!(get_path(&machine), "Idle");
}

#[test]
fn deep_history_restores_every_region() {
    let (mut machine, mut log) = (Machine::new(Washer::chart()), Vec::new());
    for event in ['f', 'p', 'r'] {
        assert_eq!(machine.send(&mut log, event), Ok(true));
    }
    assert_eq!(get_path(&machine), "Running Water Full Heater Heating Door Locking");
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<String>, rule = Statechart)]
enum Lookup {
    #[state(on(Life::Update, |name, step| step.switch(name.as_str())))]
    Searching,
    AStateWithANameOfThirtyOneBytes,
}

#[test]
fn an_unknown_name_is_truncated_to_20_bytes_at_a_character_boundary() {
    for (name, expected) in [
        ("", ""),
        ("Searchin", "Searchin"),
        ("exactly twenty bytes", "exactly twenty bytes"),
        ("AStateWithANameOfThirtyOneByte", "AStateWithANameOfThi"),
        ("状態状態状態状態", "状態状態状態"),
    ] {
        let error = Error::UnknownState { name: expected.into(), suggestion: None };
        let mut machine = Machine::new(Lookup::chart());
        assert_eq!(machine.switch(&mut String::new(), name), Err(error.clone()));
        assert_eq!(machine.tick(&mut name.into(), Duration::ZERO), Err(error));
        assert_eq!(machine.leaf(), Some(Lookup::Searching));
    }
}

#[test]
fn a_known_name_may_be_longer_than_20_bytes() {
    let mut machine = Machine::new(Lookup::chart());
    machine.tick(&mut "AStateWithANameOfThirtyOneBytes".into(), Duration::ZERO).unwrap();
    assert_eq!(machine.leaf(), Some(Lookup::AStateWithANameOfThirtyOneBytes));
}

#[test]
fn a_cascade_stops_at_its_limit_and_leaves_the_queues_empty() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<u32>, rule = Statechart, limits = Limits { cascade: 10, stack: 0 })]
    enum Echo {
        #[state(on_event((), stay, action = |count, step| { *count += 1; step.raise(()) }))]
        Repeating,
    }

    let (mut machine, mut count) = (Machine::new(Echo::chart()), 0);
    // This variant has a second field with `alloc`, so the test compiles only without it.
    assert_eq!(machine.send(&mut count, ()), Err(Error::Cascade { limit: 10 }));
    machine.tick(&mut count, Duration::ZERO).unwrap();
    assert_eq!(count, 11);
}
