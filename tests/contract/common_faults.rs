//! Faults that are common in state machine libraries.

use crate::prelude::*;

chart!(Traps: Statechart => {
    #[root(start(Both))]
    A,
    B,
    C(when(flag("leave"), A)),
    Both(kind = Parallel, on_event(Hit(_), stay, action = say_event)),
    Left(parent = Both),
    Wait(
        parent = Left,
        always(Follow, guard = right_has_rung),
        on_event(Cue("quit"), A),
    ),
    Follow(parent = Left),
    Right(parent = Both),
    Timed(
        parent = Right,
        after(secs(10), Rung),
        on_event(Cue("hello"), Greeted),
        on_event(Cue("quit"), Greeted, action = say("too late")),
        on_event(Cue("again"), Timed),
        on_event(Cue("nudge"), stay, action = say("nudge")),
    ),
    Rung(parent = Right),
    Greeted(parent = Right),
    Fresh(kind = Parallel),
    North(parent = Fresh),
    N1(parent = North),
    N2(parent = North),
    South(parent = Fresh, start(S2)),
    S1(parent = South),
    S2(parent = South),
    #[history] Shallow(parent = Fresh, kind = ShallowHistory),
    #[history] Deep(parent = Fresh, kind = DeepHistory),
});

fn right_has_rung(_: &Probe, step: &Step<Event>) -> bool {
    step.is_in("Rung")
}

#[test]
fn an_enter_that_asks_to_go_back_makes_two_whole_hops_which_observers_see_in_order() {
    both!(Traps, |m| {
        m.start_in("A");
        m.on("+B", |_, step| step.switch("A"));
        m.observer_mut().take();
        assert_eq!(m.switch("B"), "-A +B -B +A");
        assert_eq!(
            m.observer().to_string(),
            "switch: A.Exit B.Enter B.Exit A.Enter  # A -> B (host); B -> A (asked by B)\n"
        );
    });
}

#[test]
fn an_event_raised_while_starting_reaches_a_later_region() {
    both!(Traps, |m| {
        m.on("+Wait", |_, step| step.raise(Cue("hello")));
        assert_eq!(m.start(), "+Both +Left +Wait +Right +Timed -Timed +Greeted");
    });
}

#[test]
fn events_that_two_regions_raise_at_once_arrive_in_order_with_their_own_payloads() {
    both!(Traps, |m| {
        m.start();
        m.on("Wait", |_, step| step.raise(Hit(1)));
        m.on("Timed", |_, step| step.raise(Hit(2)));
        assert_eq!(m.tick(), "Both Left Wait Right Timed (Some(Hit(1))) (Some(Hit(2)))");
    });
}

#[test]
fn a_region_gets_no_hook_after_an_earlier_one_took_the_event_out_of_the_parallel_state() {
    both!(Traps, |m| {
        m.start();
        assert_eq!([m.cue("quit"), m.tick()], ["-Timed -Right -Wait -Left -Both +A", "A"]);
    });
}

#[test]
fn a_timer_in_a_region_restarts_on_a_self_edge_but_not_on_an_action_only_edge() {
    for (cue, effect, fires_at) in [("again", "-Timed +Timed", 16), ("nudge", "(nudge)", 10)] {
        both!(Traps, |m| {
            m.tick_by(secs(6));
            assert_eq!(m.cue(cue), effect);
            assert_eq!(6 + m.ticks_until("Rung", secs(1)), fires_at);
        });
    }
}

#[test]
fn a_vetoed_condition_that_turns_false_before_the_veto_lifts_does_not_switch() {
    both!(Traps, |m| {
        m.start_in("C");
        m.flags(&["leave"]);
        m.stubborn(&["C"]);
        assert_eq!(m.tick(), "C");
        m.flags(&[]);
        m.stubborn(&[]);
        assert_eq!([m.tick(), m.tick()], ["C"; 2]);
    });
}

#[test]
fn a_guard_that_watches_another_region_is_asked_again_once_a_timer_has_moved_it() {
    both!(Traps, |m| {
        m.start();
        assert_eq!(m.tick_by(secs(10)), "Both Left Wait Right Timed -Timed +Rung -Wait +Follow");
    });
}

#[test]
fn history_of_a_parallel_state_that_was_never_visited_enters_the_default_of_every_region() {
    both!(Traps, |m| {
        m.start_in("A");
        for history in ["Shallow", "Deep"] {
            assert_eq!(m.fork().switch(history), "-A +Fresh +North +N1 +South +S2");
        }
    });
}

#[test]
fn history_of_a_parallel_state_remembers_every_region() {
    both!(Traps, |m| {
        for state in ["N2", "S1", "A"] {
            m.start_in(state);
        }
        assert_eq!(m.fork().switch("Deep"), "-A +Fresh +North +N2 +South +S1");
        assert_eq!(m.switch("Shallow"), "-A +Fresh +North +N1 +South +S2");
    });
}

#[test]
fn death_while_stunned_exits_the_suspended_states_once_each_and_empties_the_stack() {
    use crate::stack::Worker;

    both!(Worker, |m| {
        m.start();
        m.push("Chat");
        m.cue("stun");
        assert_eq!(m.force("Dead"), "-Dizzy -Stunned -Chat -Dig -Work -Alive +Dead");
        assert_eq!(m.suspended().count(), 0);
        assert_eq!([m.pop(), m.stop()], [format!("[{}]", Error::EmptyStack), "-Dead".into()]);
    });
}
