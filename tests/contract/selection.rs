//! What selection must neither skip nor repeat.

use std::cell::Cell;

use crate::prelude::*;

#[test]
fn a_request_from_an_action_between_top_level_states_is_served_under_a_bare_root() {
    chart!(Relay: Statechart => {
        First(on_event(Cue("go"), Second, action = say("act")), when(flag("go"), Second, action = say("act"))),
        Second,
        Third,
    });
    both!(Relay, |m| {
        m.start();
        m.on("(act)", |_, step| step.switch("Third"));
        let mut ticked = m.fork();
        assert_eq!(m.cue("go"), "-First (act) +Second -Second +Third");
        ticked.flags(&["go"]);
        assert_eq!(ticked.tick(), "First -First (act) +Second -Second +Third");
    });
}

thread_local! {
    static GUARD_CALL_COUNT: Cell<u32> = const { Cell::new(0) };
}

fn count_guard_call(probe: &Probe, step: &Step<Event>) -> bool {
    GUARD_CALL_COUNT.set(GUARD_CALL_COUNT.get() + 1);
    flag("open")(probe, step)
}

#[test]
fn a_guard_above_three_regions_is_evaluated_once_for_one_event() {
    chart!(Triple: Statechart => {
        All(kind = Parallel, on_event(Cue("go"), Out, guard = count_guard_call)),
        A(parent = All),
        B(parent = All),
        C(parent = All),
        Out,
    });
    both!(Triple, |m| {
        m.start();
        m.cue("go");
        assert_eq!((GUARD_CALL_COUNT.take(), m.path()), (1, "All A B C".into()));
        m.flags(&["open"]);
        assert_eq!(m.cue("go"), "-C -B -A -All +Out");
        assert_eq!(GUARD_CALL_COUNT.take(), 1);
    });
}

#[test]
fn a_stay_does_not_hide_a_forced_edge_and_the_two_do_not_alternate() {
    chart!(Boss: Statechart => {
        #[root(when(flag("hurt"), Phase2), when(flag("dead"), Dead, force))]
        Phase1,
        Phase2,
        Dead,
    });
    both!(Boss, |m| {
        m.start_in("Phase2");
        m.flags(&["hurt", "dead"]);
        assert_eq!([m.tick(), m.tick()], ["Phase2 -Phase2 +Dead", "Dead"]);
        m.flags(&["hurt"]);
        assert_eq!(m.tick(), "Dead -Dead +Phase2");
    });
}

#[test]
fn a_variant_of_another_chart_is_refused() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Pump {
        Running,
    }
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Door {
        Running,
    }
    let mut pump = Machine::new(Pump::chart());
    pump.start(&mut ()).unwrap();
    let error = Error::ForeignState { name: "Running".into() };
    assert_eq!(pump.switch(&mut (), Door::Running), Err(error));
    assert!(!pump.is_in(Door::Running));
    assert!(pump.is_in(Pump::Running) && pump.is_in("Running"));
}

#[test]
fn a_second_behavior_is_a_build_error() {
    #[derive(Clone)]
    struct Empty;
    impl Behavior<Life, Own<()>> for Empty {}

    let mut states = States::<Life, Own<()>>::new();
    states.add("Idle").behavior(Empty).behavior(Empty);
    let expected = [Mistake::SeveralBehaviors { state: "Idle".into() }];
    assert_eq!(states.chart(Statechart).unwrap_err().mistakes, expected);
}

#[test]
fn an_event_edge_from_a_parallel_state_to_a_descendant_leaves_only_its_region() {
    chart!(Split: Statechart => {
        All(kind = Parallel, on_event(Cue("go"), A2)),
        A(parent = All),
        A1(parent = A),
        A2(parent = A),
        B(parent = All),
    });
    both!(Split, |m| {
        m.start();
        assert_eq!(m.cue("go"), "-A1 +A2");
    });
}

/// Returns the leaves after one tick in `A1`, whose regions' parent has the edges that `add_edges` gives it.
fn tick_two_regions(add_edges: impl FnOnce(&mut State<Life>)) -> String {
    let mut states = States::<Life>::new();
    add_edges(states.add("Both").kind(Kind::Parallel));
    for region in ["A", "B"] {
        states.add(region).parent("Both");
        (1..=3).for_each(|number| _ = states.add(format!("{region}{number}")).parent(region));
    }
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    machine.tick(&mut (), secs(1)).unwrap();
    names(machine.leaves())
}

#[test]
fn a_forced_edge_holds_its_active_target_only_against_an_edge_that_would_leave_it() {
    let cases = [("A2", "A1", "A1 B1"), ("B2", "A1", "A1 B2"), ("A2", "A3", "A2 B1")];
    for (first_target, forced_target, expected) in cases {
        let leaves = tick_two_regions(|state| {
            state.when(|_, _| true, first_target);
            state.when(|_, _| true, forced_target).force();
        });
        assert_eq!(leaves, expected, "{first_target}, then {forced_target}");
    }
}
