//! `after` and `every`.

use crate::prelude::*;

chart!(Clocks: Statechart => {
    Done,
    Second(after(secs(1), Done)),
    Hour(after(secs(3600), Done)),
    Never(after(Duration::MAX, Done)),
    Instant(after(Duration::ZERO, Done)),
    Count(after_ticks(3, Done)),
    Roll(after_with(roll, Done)),
    Chimes(after(secs(2), stay, action = say("two")), after(secs(1), stay, action = say("one"))),
    Beat(every(millis(250), say("beat"))),
    Outer(when(flag("tock"), Tock), after(secs(3), Done)),
    Tick(parent = Outer, after(secs(2), Tock)),
    Tock(parent = Outer, after(secs(2), Tick)),
    Blip(after(secs(1), revert)),
    Race(
        after(secs(5), stay, action = say("five seconds")),
        after_ticks(2, stay, action = say("two ticks")),
    ),
    Hum(every(Duration::from_micros(100), say("hum"))),
    Band(when(flag("solo"), Solo)),
    Drum(parent = Band, every(secs(1), say("drum"))),
    Intro(parent = Drum, after(secs(2), Solo)),
    Solo(parent = Drum, after(secs(2), Band)),
});

/// A second for each flag.
fn roll(probe: &mut Probe, _: &Step<Event>) -> Duration {
    probe.remark("roll");
    secs(probe.flags.len() as u64)
}

#[test]
fn after_fires_on_the_first_tick_at_or_past_its_delay() {
    both!(Clocks, |m| {
        m.start_in("Second");
        assert_eq!(m.fork().tick(), "Second -Second +Done");
        assert_eq!(m.fork().ticks_until("Done", millis(300)), 4);
        assert_eq!(m.fork().ticks_until("Done", millis(999)), 2);
        assert_eq!(m.ticks_until("Done", millis(1)), 1000);
    });
}

#[test]
fn after_forgives_the_rounding_of_dt() {
    both!(Clocks, |m| {
        m.start_in("Second");
        for hertz in [3, 7, 24, 30, 60, 90, 120, 144, 240] {
            let exact = secs(1) / hertz;
            let single = Duration::from_secs_f32(1.0 / hertz as f32);
            let double = Duration::from_secs_f64(1.0 / f64::from(hertz));
            for dt in [exact, single, double] {
                assert_eq!(m.fork().ticks_until("Done", dt), hertz, "{dt:?}");
            }
        }
        // These ticks fall 36 µs short of an hour, which is more than is forgiven.
        m.switch("Hour");
        assert_eq!(m.ticks_until("Done", secs(1) / 30), 30 * 3600 + 1);
    });
}

#[test]
fn after_ticks_counts_ticks_whatever_their_length() {
    both!(Clocks, |m| {
        m.tick();
        m.switch("Count");
        m.trigger(Phase::Update);
        for dt in [Duration::ZERO, secs(1), Duration::MAX] {
            assert_eq!(m.fork().ticks_until("Done", dt), 3, "{dt:?}");
        }
    });
}

#[test]
fn a_computed_delay_is_computed_once_on_each_entry() {
    both!(Clocks, |m| {
        m.start();
        m.flags(&["a", "b"]);
        assert_eq!(m.switch("Roll"), "-Done +Roll (roll)");
        m.flags(&["a", "b", "c", "d"]);
        assert_eq!([m.tick(), m.tick()], ["Roll", "Roll -Roll +Done"]);
        m.switch("Roll");
        assert_eq!(m.ticks_until("Done", secs(1)), 4);
    });
}

#[test]
fn timers_restart_on_reentry_and_end_with_their_state() {
    both!(Clocks, |m| {
        m.start_in("Second");
        m.tick_by(millis(900));
        m.reenter("Second");
        assert_eq!(m.tick_by(millis(900)), "Second");
        m.switch("Hour");
        assert_eq!(m.tick(), "Hour");
        m.switch("Second");
        assert_eq!(m.ticks_until("Done", millis(100)), 10);
    });
}

#[test]
fn the_timers_of_one_state_are_independent_and_fire_once() {
    both!(Clocks, |m| {
        m.start_in("Chimes");
        assert_eq!(m.fork().tick_by(secs(9)), "Chimes (one) (two)");
        assert_eq!([m.tick(), m.tick(), m.tick()], ["Chimes (one)", "Chimes (two)", "Chimes"]);
    });
}

#[test]
fn a_parents_timer_runs_on_while_its_children_switch() {
    both!(Clocks, |m| {
        m.start_in("Outer");
        let ticks = [m.tick(), m.tick(), m.tick()];
        assert_eq!(
            ticks,
            ["Outer Tick", "Outer Tick -Tick +Tock", "Outer Tock -Tock -Outer +Done"]
        );
    });
}

#[test]
fn an_outranked_timer_stays_due() {
    both!(Clocks, |m| {
        m.start_in("Outer");
        m.flags(&["tock"]);
        assert_eq!(m.tick_by(secs(3)), "Outer Tick -Tick +Tock");
        assert_eq!(m.tick_by(Duration::ZERO), "Outer Tock -Tock -Outer +Done");
    });
}

#[test]
fn a_timer_can_revert() {
    both!(Clocks, |m| {
        m.start_in("Tock");
        m.switch("Blip");
        assert_eq!(m.tick(), "Blip -Blip +Outer +Tock");
    });
}

#[test]
fn every_repeats_without_drift_and_catches_up() {
    both!(Clocks, |m| {
        m.start_in("Beat");
        let beats = [(); 10].map(|()| m.tick_by(millis(100)).matches("beat").count());
        assert_eq!(beats, [0, 0, 1, 0, 1, 0, 0, 1, 0, 1]);
        assert_eq!(m.tick_by(millis(750)), "Beat (beat) (beat) (beat)");
        let beats: usize = (0..6000).map(|_| m.tick_by(secs(1) / 60).matches("beat").count()).sum();
        assert_eq!(beats, 400);
    });
}

#[test]
fn a_tick_of_no_time_updates_and_fires_only_what_is_due() {
    both!(Clocks, |m| {
        for state in ["Second", "Beat"] {
            m.start_in(state);
            assert_eq!([(); 3].map(|()| m.tick_by(Duration::ZERO)), [state; 3]);
            assert_eq!(m.time_in(state), Some(Duration::ZERO));
        }
        assert_eq!(m.switch("Instant"), "-Beat +Instant");
        assert_eq!(m.tick_by(Duration::ZERO), "Instant -Instant +Done");
    });
}

#[test]
fn timers_work_after_ticks_of_the_longest_duration() {
    both!(Clocks, |m| {
        for _ in 0..10 {
            m.start_in("Hour");
            assert_eq!(m.tick_by(Duration::MAX), "Hour -Hour +Done");
            m.switch("Second");
            assert_eq!(m.ticks_until("Done", secs(1) / 30), 30);
        }
    });
}

#[test]
fn time_in_state_saturates() {
    both!(Clocks, |m| {
        for _ in 0..10 {
            m.tick_by(Duration::MAX);
            assert!(m.time_in("Done") > Some(secs(100 * 365 * 24 * 3600)));
        }
    });
}

#[test]
fn the_longest_delay_does_not_wrap_around() {
    both!(Clocks, |m| {
        m.tick();
        m.switch("Never");
        assert_eq!([m.tick(), m.tick_by(secs(1 << 30))], ["Never"; 2]);
    });
}

#[test]
fn a_shortfall_that_rounding_cannot_explain_is_not_forgiven() {
    both!(Clocks, |m| {
        m.start_in("Second");
        assert_eq!(m.ticks_until("Done", secs(1) / 30 - Duration::from_nanos(400)), 31);
    });
}

#[test]
fn half_a_tick_is_never_forgiven_however_short_the_ticks() {
    both!(Clocks, |m| {
        m.start_in("Hum");
        // The period is 2,000 and 1,562.5 of these ticks.
        for (nanos, ticks) in [(50, 2000), (64, 1563)] {
            let mut m = m.fork();
            let first = (1..).find(|_| m.tick_by(Duration::from_nanos(nanos)) != "Hum");
            assert_eq!(first, Some(ticks));
        }
    });
}

#[test]
fn a_count_of_ticks_and_a_span_that_fall_due_together_fire_earliest_first() {
    both!(Clocks, |m| {
        m.tick();
        m.switch("Race");
        m.tick();
        assert_eq!(m.tick_by(secs(9)), "Race (five seconds) (two ticks)");
    });
}

#[test]
fn a_timer_to_an_ancestor_keeps_it_and_enters_its_default() {
    both!(Clocks, |m| {
        m.start_in("Solo");
        assert_eq!(m.tick_by(secs(2)), "Band Drum Solo (drum) (drum) -Solo -Drum +Drum +Intro");
    });
}

#[test]
fn an_outranked_every_waits_for_the_next_tick_even_if_a_request_is_served() {
    both!(Clocks, |m| {
        m.start_in("Band");
        m.flags(&["solo"]);
        m.on("+Solo", |_, step| step.switch("Intro"));
        assert_eq!(m.tick(), "Band Drum Intro -Intro +Solo -Solo +Intro");
        m.flags(&[]);
        assert_eq!(m.tick_by(Duration::ZERO), "Band Drum Intro (drum)");
    });
}

#[test]
fn a_request_from_every_is_served_before_a_childs_timer_with_the_same_deadline() {
    both!(Clocks, |m| {
        m.start_in("Band");
        m.tick();
        m.on("(drum)", |_, step| step.switch("Done"));
        assert_eq!(m.tick(), "Band Drum Intro (drum) -Intro -Drum -Band +Done");
    });
}

chart!(Crystal: Statechart => {
    Ring(every(Duration::from_nanos(2), say("ring"))),
});

#[test]
fn a_whole_period_is_never_forgiven_however_long_the_tick() {
    both!(Crystal, |m| {
        m.start();
        assert_eq!(m.tick_by(Duration::from_nanos(20_480)).matches("(ring)").count(), 10_240);
    });
}

/// A chart without vetoes or an observer takes its first timer on a shorter path.
#[test]
fn the_first_timer_of_a_plain_chart_settles_at_its_deadline_and_later_ones_still_fire() {
    let mut states = States::<Life>::new();
    states.add("A").after(secs(1), "B");
    states.add("B").always("C");
    states.add("C").after(secs(2), "D");
    states.add("D");
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    machine.start(&mut ()).unwrap();
    machine.tick(&mut (), secs(7)).unwrap();
    assert_eq!(machine.time_in("D"), Some(secs(4)));
}

#[test]
fn an_event_that_an_update_raises_is_handled_before_the_timers_that_follow_a_timeout() {
    let mut states = States::<Life, Own<Vec<&'static str>, u8>>::new();
    states.root().on(Life::Update, |_, step| step.raise(0));
    states.add("A").after(secs(1), "B");
    states.add("B").after(secs(1), "Late").action(|log, _| log.push("timeout"));
    states.find("B").unwrap().on_event(0, To::STAY).action(|log, _| log.push("event"));
    states.add("Late");
    let (mut machine, mut log) = (Machine::new(states.chart(Statechart).unwrap()), Vec::new());
    machine.start(&mut log).unwrap();
    machine.tick(&mut log, secs(3)).unwrap();
    assert_eq!(log, ["event", "timeout"]);
}

#[test]
fn advance_delivers_a_pending_first_phase_before_it_fires_a_timer_of_that_state() {
    let mut states = States::<Life, Own<Vec<&'static str>>>::new();
    states.add("A").on(Life::Enter, |_, step| step.switch("B"));
    states.add("B").on(Life::Enter, |log, _| log.push("enter"));
    states.find("B").unwrap().every(secs(1), |log, _| log.push("every"));
    let (mut machine, mut log) = (Machine::new(states.chart(EnterUpdate).unwrap()), Vec::new());
    machine.advance(&mut log, secs(1)).unwrap();
    assert_eq!(log, ["enter", "every"]);
}
