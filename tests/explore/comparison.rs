//! `Machine::is_equivalent` and `Machine::stable_hash`.

use hfsm_core::{Chart, Comparator, Machine, Own, Trace};

use crate::charts::{Knight, Order, SECOND, build_knight};

fn pause_in_mid_swing<D: Chart<Context = Own<u8, Order>>>(mut machine: Machine<D>) -> Machine<D> {
    machine.send(&mut 1, Order::Attack).unwrap();
    machine.tick(&mut 1, SECOND).unwrap();
    machine.send(&mut 1, Order::Pause).unwrap();
    machine
}

#[test]
fn hash_is_pinned_and_the_same_for_both_chart_forms() {
    let derived = pause_in_mid_swing(Machine::new(Knight::chart()));
    let built = pause_in_mid_swing(Machine::new(build_knight()));
    assert_eq!(derived.stable_hash(), built.stable_hash());
    // Peers with different builds compare these values, so a change belongs in the changelog.
    let with_context = Comparator::new().compute_hash(&built, &(7_usize, -1_i16, "map"));
    assert_eq!(
        [built.stable_hash(), with_context],
        [Ok(377766552989723506), Ok(2699091928441837989)]
    );
}

#[test]
fn clock_and_observer_do_not_count() {
    let mut restarted = Machine::new(Knight::chart());
    restarted.tick(&mut 1, 100 * SECOND).unwrap();
    restarted.stop(&mut 1).unwrap();
    restarted.start(&mut 1).unwrap();
    let restarted = pause_in_mid_swing(restarted).observed_by(Trace::new());
    let fresh = pause_in_mid_swing(Machine::new(Knight::chart()));
    assert_eq!(fresh.is_equivalent(&restarted), Ok(true));
    assert_eq!(fresh.stable_hash(), restarted.stable_hash());
}

#[test]
fn one_nanosecond_in_a_suspended_timer_counts() {
    let mut late = Machine::new(Knight::chart());
    late.send(&mut 1, Order::Attack).unwrap();
    late.tick(&mut 1, std::time::Duration::from_nanos(1)).unwrap();
    let [late, punctual] = [late, Machine::new(Knight::chart())].map(pause_in_mid_swing);
    assert_eq!(late.is_equivalent(&punctual), Ok(false));
    assert_ne!(late.stable_hash(), punctual.stable_hash());
}

#[test]
fn machines_of_different_charts_are_not_equivalent() {
    let (first, second) = (Machine::new(build_knight()), Machine::new(build_knight()));
    assert_eq!(
        (first.is_equivalent(&first.clone()), first.is_equivalent(&second)),
        (Ok(true), Ok(false))
    );
}
