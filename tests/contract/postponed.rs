//! Deferred and delayed events.

use crate::prelude::*;

chart!(Client: Statechart, SlowClient: EnterUpdate => {
    Offline(defer(Hit(_)), on_event(Cue("up"), Online)),
    Dialing(parent = Offline, on_event(Cue("fail"), Waiting), on_event(Hit(0), stay, action = say("zero"))),
    Waiting(parent = Offline, defer(Cue("up"))),
    Online(on_event(Hit(9), Offline), on_event(Hit(1..), stay, action = say_event)),
});

#[test]
fn deferred_events_are_offered_again_oldest_first_once_the_states_change() {
    both!(Client, |m| {
        m.start();
        assert_eq!([m.send(Hit(1)), m.send(Hit(2))], ["", ""]);
        assert_eq!(m.cue("up"), "-Dialing -Offline +Online (Some(Hit(1))) (Some(Hit(2)))");
        assert_eq!(m.deferred_events().count(), 0);
    });
}

#[test]
fn a_pending_first_phase_runs_before_a_deferred_event_is_offered() {
    both!(SlowClient, |m| {
        m.tick();
        m.send(Hit(1));
        assert_eq!(m.cue("up"), "-Offline -Dialing +Online (Some(Hit(1)))");
    });
}

#[test]
fn the_deepest_state_decides_between_an_edge_and_a_deferral() {
    both!(Client, |m| {
        m.start();
        assert_eq!(m.send(Hit(0)), "(zero)");
        m.cue("fail");
        assert_eq!(m.cue("up"), "");
        assert_eq!(Vec::from_iter(m.deferred_events()), [&Cue("up")]);
    });
}

#[test]
fn an_event_that_is_deferred_again_keeps_its_position() {
    both!(Client, |m| {
        m.start();
        for hit in [1, 9, 2, 3] {
            m.send(Hit(hit));
        }
        assert_eq!(
            m.cue("up"),
            "-Dialing -Offline +Online (Some(Hit(1))) -Online +Offline +Dialing"
        );
        m.send(Hit(4));
        m.cue("fail");
        assert_eq!(Vec::from_iter(m.deferred_events()), [&Hit(2), &Hit(3), &Hit(4)]);
    });
}

#[test]
fn a_deferred_event_that_the_new_states_do_not_take_is_ignored() {
    both!(Client, |m| {
        m.start_in("Waiting");
        m.send(Hit(0));
        assert_eq!(m.switch("Online"), "-Waiting -Offline +Online");
        assert_eq!(m.deferred_events().count(), 0);
    });
}

#[test]
fn past_the_limit_the_sender_gets_an_error_and_the_queue_is_kept() {
    both!(Client, |m| {
        m.start();
        (10..1034).for_each(|hit| assert_eq!(m.send(Hit(hit)), ""));
        let error = m.machine.send(&mut m.probe, Hit(5)).unwrap_err();
        assert_eq!(error, Error::TooManyEvents { kind: "deferred", limit: 1024 });
        let expected = String::from_iter((10..1034).map(|hit| format!(" (Some(Hit({hit})))")));
        assert_eq!(m.cue("up"), format!("-Dialing -Offline +Online{expected}"));
    });
}

#[test]
fn a_copy_has_the_deferred_events_and_a_stop_drops_them() {
    both!(Client, |m| {
        m.start();
        m.send(Hit(1));
        assert_eq!(m.fork().cue("up"), "-Dialing -Offline +Online (Some(Hit(1)))");
        m.stop();
        m.start();
        assert_eq!(m.cue("up"), "-Dialing -Offline +Online");
    });
}

chart!(Combo: Statechart => {
    Jab(defer(Hit(_), timeout = millis(150)), after(millis(400), Idle)),
    Idle(on_event(Hit(_), Hook, guard = is_strong, action = say_event)),
    Hook,
});

fn is_strong(_: &Probe, step: &Step<Event>) -> bool {
    matches!(step.event(), Some(Hit(5..)))
}

#[test]
fn a_buffered_input_lasts_its_timeout_at_any_frame_rate() {
    for (pressed_at, hit, expected) in
        [(240, 7, "Idle"), (250, 7, "Hook"), (390, 7, "Hook"), (390, 2, "Idle")]
    {
        for dt in [1, 16, 33, 1000] {
            both!(Combo, |m| {
                m.tick_by(millis(pressed_at));
                m.send(Hit(hit));
                (0..1000 / dt).for_each(|_| _ = m.tick_by(millis(dt)));
                assert_eq!(m.path(), expected, "pressed at {pressed_at} ms, with a dt of {dt} ms");
            });
        }
    }
}

chart!(Split: Statechart => {
    Both(kind = Parallel),
    Left(parent = Both),
    L1(parent = Left, defer(Hit(_)), on_event(Cue("go"), L2)),
    L2(parent = Left, on_event(Hit(_), stay, action = say_event)),
    Right(parent = Both, on_event(Hit(1), stay, action = say("right")), defer(Hit(2))),
});

#[test]
fn an_event_is_deferred_once_and_only_if_no_region_takes_it() {
    both!(Split, |m| {
        m.start();
        assert_eq!([m.send(Hit(1)), m.send(Hit(2))], ["(right)", ""]);
        assert_eq!(m.cue("go"), "-L1 +L2 (Some(Hit(2)))");
    });
}

chart!(Alarm: Statechart => {
    #[root(on_event(Hit(_), stay, action = say_event), on_event(Cue("cancel"), stay, action = say("cancel")))]
    Early(after(secs(2), Late), when(flag("dead"), Dead)),
    Late,
    Dead,
});

fn schedule_hits(_: &mut Probe, step: &mut Step<Event>) {
    for (seconds, hit) in [(3, 4), (1, 1), (2, 2), (2, 3)] {
        step.raise_after(secs(seconds), Hit(hit));
    }
}

#[test]
fn delayed_events_fire_in_deadline_order_with_the_timers() {
    both!(Alarm, |m| {
        m.on("+Early", schedule_hits);
        m.start();
        assert_eq!(m.next_timeout(), Some(secs(1)));
        assert_eq!(
            m.fork().advance(secs(5)),
            "(Some(Hit(1))) -Early +Late (Some(Hit(2))) (Some(Hit(3))) (Some(Hit(4)))"
        );
        assert_eq!(
            m.tick_by(millis(2500)),
            "Early (Some(Hit(1))) -Early +Late (Some(Hit(2))) (Some(Hit(3)))"
        );
        assert_eq!(Vec::from_iter(m.delayed_events()), [(millis(500), &Hit(4))]);
        assert_eq!(m.tick_by(millis(500)), "Late (Some(Hit(4)))");
        assert_eq!(m.next_timeout(), None);
    });
}

#[test]
fn a_condition_outranks_a_delayed_event() {
    both!(Alarm, |m| {
        m.on("+Early", schedule_hits);
        m.flags(&["dead"]);
        assert_eq!(m.tick(), "+Early Early -Early +Dead (Some(Hit(1)))");
    });
}

#[test]
fn a_cancelled_event_never_fires() {
    both!(Alarm, |m| {
        m.on("+Early", schedule_hits);
        m.on("(cancel)", |probe, step| {
            probe.remark(step.cancel(|event| matches!(event, Hit(..=3))))
        });
        m.start();
        assert_eq!(m.cue("cancel"), "(cancel) (3)");
        assert_eq!(m.advance(secs(9)), "-Early +Late (Some(Hit(4)))");
    });
}

chart!(Metronome: Statechart => {
    Beat(on_event(Hit(_), stay, action = say("beat"))),
});

#[test]
fn a_delayed_event_that_renews_itself_keeps_its_phase_at_any_frame_rate() {
    for dt in [10, 16, 33, 6000] {
        both!(Metronome, |m| {
            m.on("(beat)", |_, step| step.raise_after(millis(100), Hit(0)));
            m.send(Hit(0));
            let log = String::from_iter((0..6000_u64.div_ceil(dt)).map(|_| m.tick_by(millis(dt))));
            assert_eq!(log.matches("beat").count(), 60, "with a dt of {dt} ms");
        });
    }
}

#[test]
fn a_delay_of_zero_waits_for_the_next_tick() {
    both!(Metronome, |m| {
        m.on("(beat)", |_, step| step.raise_after(Duration::ZERO, Hit(0)));
        assert_eq!(m.send(Hit(0)), "+Beat (beat)");
        assert_eq!(m.next_timeout(), Some(Duration::ZERO));
        assert_eq!([m.tick(), m.tick()], ["Beat (beat)", "Beat (beat)"]);
    });
}

chart!(Loop: Statechart => {
    Ping(on_event(Hit(_), Pong, action = say("again"))),
    Pong(defer(Hit(_)), on_event(Cue("back"), Ping)),
});

#[test]
fn events_that_defer_each_other_for_ever_end_in_an_error() {
    let mut machine = Machine::new(Loop::chart());
    let mut probe = Probe::default();
    probe.scripts.push(("(again)", |probe, step| {
        probe.log.clear();
        step.raise(Hit(0));
        step.raise(Cue("back"));
    }));
    std::assert_matches!(machine.send(&mut probe, Hit(0)), Err(Error::Cascade { .. }));
}

#[test]
fn accepts_tells_what_send_would_return_and_runs_no_action() {
    both!(Client, |m| {
        assert!(!m.accepts(&m.probe, Cue("up")), "a machine that has not started");
        m.start();
        let events = [Cue("up"), Cue("unknown"), Hit(0), Hit(1)];
        assert_eq!(events.map(|event| m.accepts(&m.probe, event)), [true, false, true, true]);
        m.stubborn(&["Offline"]);
        assert!(!m.accepts(&m.probe, Cue("up")), "a vetoed edge");
        assert_eq!((m.probe.log.as_str(), m.deferred_events().count()), ("", 0));
    });
}

#[test]
fn a_migration_that_enters_a_state_offers_it_the_deferred_events() {
    let mut states = States::<Life, Own<(), u8>>::new();
    states.add("Busy").defer(|_| true, None);
    states.add("Idle").on_event(7, "Served");
    states.add("Served");
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    machine.send(&mut (), 7).unwrap();
    states.remove("Busy");
    machine.migrate(&mut (), &states.chart(Statechart).unwrap()).unwrap();
    assert_eq!(names(machine.leaves()), "Served");
}
