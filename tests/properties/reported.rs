//! Faults that the random runs have found, each cut down to a small chart.

use std::time::Duration;

use hfsm_core::{EnterUpdate, Kind, Life, Machine, Own, Statechart, States};

const TICK: Duration = Duration::from_millis(10);

type Log = Vec<&'static str>;

#[test]
fn a_history_default_acts_only_when_its_parent_is_entered() {
    let mut states = States::<Life, Own<Log>>::new();
    states.add("Outside");
    states.add("Parent");
    states.add("First").parent("Parent").on_event((), "Last");
    states.add("Second").parent("Parent");
    let history = states.add("Last").parent("Parent").kind(Kind::ShallowHistory);
    history.start("Second").action(|log, _| log.push("default"));
    let (mut from_outside, mut log) = (Machine::new(states.chart(Statechart).unwrap()), Log::new());
    let mut from_inside = from_outside.clone();

    from_inside.switch(&mut log, "First").unwrap();
    from_inside.send(&mut log, ()).unwrap();
    assert!(from_inside.is_in("Second") && log.is_empty());

    from_outside.switch(&mut log, "Last").unwrap();
    assert!(from_outside.is_in("Second") && log == ["default"]);
}

#[test]
fn check_asks_no_veto_of_a_state_that_has_not_had_its_first_phase() {
    let mut states = States::<Life, Own<bool>>::new();
    states.root().when(|leave, _| *leave, "Away");
    states.add("Idle");
    states.add("Stubborn").can_exit(|_, _| false);
    states.add("Away");
    let mut machine = Machine::new(states.chart(EnterUpdate).unwrap());
    machine.switch(&mut false, "Stubborn").unwrap();
    assert_eq!(machine.check(&true).unwrap().unwrap(), "Away");

    machine.tick(&mut false, TICK).unwrap();
    assert_eq!(machine.check(&true), Ok(None));
}

#[test]
fn overdue_timers_keep_their_order_when_a_machine_joins_a_new_crowd() {
    use std::time::Duration;

    use hfsm_core::{Crowd, Life, Machine, Own, Statechart, States};

    let mut states = States::<Life, Own<bool>>::new();
    let wait = states.add("Wait").can_exit(|free, _| *free);
    wait.after(Duration::from_millis(50), "Second").after_ticks(1, "First");
    states.add("First");
    states.add("Second");
    let chart = states.chart(Statechart).unwrap();
    let (mut machine, dt) = (Machine::new(chart.clone()), Duration::from_millis(10));
    (0..10).for_each(|_| machine.tick(&mut false, dt).unwrap());

    let mut crowd = Crowd::new(chart);
    let id = crowd.insert(machine, true).unwrap();
    crowd.tick(&(), dt).unwrap();
    assert_eq!(crowd.leaf(id).unwrap(), "First");
}
