//! What a host such as the Bevy plugin needs around a save: its own queue, and remapped ids.

use std::time::Duration;

use hfsm_core::{Built, Life, LoadError, Loss, Machine, Own, SaveError, Statechart, States, Trace};

type Game = Own<Vec<u32>, u32>;

/// The root, `Fight` and `Idle` each hold an id, and `leaf` logs that of `Fight` when it enters.
fn create_chart(leaf: &'static str) -> Built<Life, Game> {
    let mut states = States::<Life, Game>::new();
    states.save_events();
    states.root().data(|_, _| Ok(1_u32)).saved();
    states.add("Fight").data(|_, _| Ok(2_u32)).saved();
    states.add(leaf).parent("Fight").on(Life::Enter, |log, step| {
        log.push(*step.data::<u32>("Fight").unwrap());
        step.raise_after(Duration::from_secs(1), 3);
    });
    states.add("Stunned");
    states.add("Idle").data(|_, _| Ok(9_u32)).saved();
    states.chart(Statechart).unwrap()
}

#[test]
fn queued_events_are_saved_in_order_and_must_be_split_off_before_a_load() {
    let chart = create_chart("Melee");
    let machine = Machine::new(chart.clone());
    let save = machine.save_with_queued_events(&[7, 5]).unwrap();
    let expected = LoadError::Misfit(vec![Loss::QueuedEvents]);
    assert_eq!(Machine::load(chart.clone(), &save).unwrap_err(), expected);
    let expected = (machine.save().unwrap(), vec![Ok(7), Ok(5)]);
    assert_eq!(save.split_queued_events(&chart).unwrap(), expected);
}

#[test]
fn queued_events_need_a_chart_that_saves_its_events() {
    let mut states = States::<Life, Game>::new();
    states.add("Idle");
    let machine = Machine::new(states.chart(Statechart).unwrap());
    assert_eq!(machine.save_with_queued_events(&[7]), Err(SaveError::UnsavedEvents));
}

#[test]
fn values_of_the_root_of_suspended_states_and_of_delayed_events_are_visited() {
    let (mut machine, mut ids) = (Machine::new(create_chart("Melee")), Vec::new());
    machine.visit_values_mut(|_| panic!("a machine that has not started has no values"));
    machine.push(&mut Vec::new(), "Stunned").unwrap();
    machine.visit_values_mut(|value| ids.extend(value.downcast_ref::<u32>().copied()));
    assert_eq!(ids, [1, 2, 3]);
}

#[test]
fn salvage_with_remaps_ids_before_a_hook_reads_them() {
    let (mut machine, mut log) = (Machine::new(create_chart("Melee")), Vec::new());
    machine.start(&mut log).unwrap();
    Machine::salvage_with(create_chart("Ranged"), &machine.save().unwrap(), &mut log, |loaded| {
        loaded.visit_values_mut(|value| *value.downcast_mut::<u32>().unwrap() += 100);
    })
    .unwrap();
    assert_eq!(log, [2, 102]);
}

#[test]
fn tick_reports_to_a_lent_observer_and_not_to_the_machines_own() {
    let mut machine = Machine::new(create_chart("Melee")).observed_by(Trace::new());
    let (mut twin, mut lent, dt) = (machine.clone(), Trace::new(), Duration::from_millis(10));
    machine.tick_observed_by(&mut Vec::new(), dt, &mut lent).unwrap();
    twin.tick(&mut Vec::new(), dt).unwrap();
    assert_eq!(lent.to_string(), twin.observer().to_string());
    assert_eq!(
        (machine.observer().to_string(), machine.time_in("Melee")),
        (String::new(), Some(dt))
    );
}
