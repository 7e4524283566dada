//! What an event causes can read it, and only chains of causes count against the cascade limit.

use crate::prelude::*;

fn is_large_hit(_: &Probe, step: &Step<Event>) -> bool {
    matches!(step.event(), Some(Hit(500..)))
}

chart!(Router: Statechart, Deferred: EnterUpdate => {
    Idle(on_event(Hit(500), Route), on_event(Cue("act"), stay, action = say("act"))),
    Route(always(Large, guard = is_large_hit), always(Idle)),
    Large,
    Reader(on(Phase::Enter, say_event)),
});

#[test]
fn an_always_guard_sees_the_event_that_entered_its_state() {
    both!(Router, |m| {
        m.start();
        assert_eq!(m.send(Hit(500)), "-Idle +Route -Route +Large");
    });
}

#[test]
fn a_switch_that_an_action_requests_sees_the_event() {
    both!(Router, |m| {
        m.start();
        m.on("(act)", |_, step| step.switch("Reader"));
        assert_eq!(m.cue("act"), r#"(act) -Idle +Reader (Some(Cue("act")))"#);
    });
}

#[test]
fn a_payload_reaches_an_entry_that_would_wait_for_a_tick() {
    both!(Deferred, |m| {
        m.start();
        assert_eq!(m.switch_with("Reader", Hit(3)), "+Idle -Idle +Reader (Some(Hit(3)))");
    });
}

#[test]
fn a_hook_may_raise_more_events_than_the_cascade_limit() {
    both!(Router, |m| {
        m.start();
        m.on("Idle", |_, step| (0..5000).for_each(|_| step.raise(Cue("act"))));
        assert_eq!(m.tick(), format!("Idle{}", " (act)".repeat(5000)));
    });
}

#[test]
fn events_that_multiply_end_in_an_error() {
    let mut states = States::<Life, Own<u32, u8>>::new();
    states.add("Breed").on_event(0, To::STAY).action(|handled_count, step| {
        *handled_count += 1;
        (0..100).for_each(|_| step.raise(0));
    });
    let (mut machine, mut handled_count) = (Machine::new(states.chart(Statechart).unwrap()), 0);
    let error = Error::Cascade { limit: 1000, cycle: vec!["Breed".into()] };
    assert_eq!(machine.send(&mut handled_count, 0), Err(error));
    assert_eq!(handled_count, 10_001);
}
