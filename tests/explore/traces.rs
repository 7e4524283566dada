//! Traces that list only the hooks that exist, or omit payloads, and the scenario steps for timers.

use hfsm_core::{Life, Machine, Scenario, Trace};
use insta::assert_snapshot;

use crate::charts::{Knight, Order, SECOND, build_chart};

#[test]
fn trace_lists_only_switches_and_existing_hooks_without_payloads() {
    let trace = Trace::folded().hooks_only(&Knight::chart()).without_payloads();
    let mut scenario = Scenario::new(Knight::chart(), 1, SECOND).traced_by(trace);
    scenario.ticks(3).send(Order::Taunt { volume: 1 }).send(Order::Attack).wait_for_timer();
    assert_snapshot!(scenario, @r"
    3 ticks:
    send Taunt:  # Taunt ignored
    send Attack:  # Idle -> Swing (on Attack)
    -- wait 2s
    tick: Swing.Exit  # Swing -> Idle (after 2s)
    ");
}

#[test]
fn string_events_are_not_cut() {
    let chart =
        build_chart(|states| _ = states.add("A").on(Life::Enter, |_, step| step.raise("b(1)")));
    let trace = Trace::new().hooks_only(&chart).without_payloads();
    assert_snapshot!(Scenario::new(chart, 0, SECOND).traced_by(trace).start(), @r#"start: A.Enter  # "b(1)" raised; "b(1)" ignored"#);
}

#[test]
fn every_phase_is_listed_after_a_migration() {
    let [old, new] = [(); 2].map(|()| build_chart(|states| _ = states.add("A")));
    let mut machine = Machine::new(old.clone()).observed_by(Trace::new().hooks_only(&old));
    machine.tick(&mut 0, SECOND).unwrap();
    _ = machine.migrate(&mut 0, &new).unwrap();
    machine.tick(&mut 0, SECOND).unwrap();
    assert_eq!(machine.observer().to_string(), "migrate:\n2 A.Update\n");
}

#[test]
#[should_panic = "`wait_for_timer` found no running timer"]
fn waiting_without_a_timer_panics() {
    Scenario::new(Knight::chart(), 1, SECOND).start().wait_for_timer();
}
