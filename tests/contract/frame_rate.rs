//! Timers give the same result however time is cut into ticks.

use crate::prelude::*;

const DAY: Duration = Duration::from_hours(24);
const LOW_LIMITS: Limits = Limits { cascade: 1, ..Limits::DEFAULT };

chart!(Paced: Statechart, Deferred: EnterUpdate => {
    Done,
    Gun(after(millis(100), Gun, action = say("shot"))),
    A(after(secs(1), B)),
    B(after(secs(1), C)),
    C(after(secs(1), Done)),
    Job(when(flag("dead"), Dead), after(secs(8), TimedOut)),
    Work(parent = Job, after(secs(5), Succeeded)),
    TimedOut,
    Succeeded,
    Dead,
    Burst(every(millis(10), say("run")), after(millis(100), Done)),
    Volley(every(millis(100), say("run")), after(millis(300), Done)),
    Outer(after(secs(3), Done)),
    Inner(parent = Outer, every(secs(1), say("run"))),
    Daily(every(DAY, say("run"))),
    Month(after(DAY.saturating_mul(30), Done)),
    Link(after(millis(110), Link, action = say("link"))),
    Wait(after(secs(1), Instant), on_event(Cue("go"), A)),
    Instant(after(Duration::ZERO, Done)),
    Gate(after(secs(1), A, guard = flag("open"))),
    Both(kind = Parallel),
    Left(parent = Both, every(millis(300), say("left"))),
    Right(parent = Both, every(millis(200), say("right"))),
});

/// How often `text` is logged in `tick_count` ticks of `dt` after entering `state`.
fn count_remarks<D: Chart<Life = Phase, Context = Probed>>(
    m: &mut Rig<D>,
    (state, text): (&str, &str),
    dt: Duration,
    tick_count: u32,
) -> usize {
    m.start_in("Done");
    m.start_in(state);
    (0..tick_count).map(|_| m.tick_by(dt).matches(text).count()).sum()
}

#[test]
fn a_self_edge_fires_600_times_a_minute_at_any_frame_rate() {
    both!(Paced, |m| {
        for dt in [10, 16, 33] {
            let tick_count = 60_000_u32.div_ceil(dt);
            assert_eq!(count_remarks(&mut m, ("Gun", "shot"), millis(dt.into()), tick_count), 600);
        }
        assert_eq!(count_remarks(&mut m, ("Gun", "shot"), secs(1) / 30, 1800), 600);
    });
}

#[test]
fn ten_delays_in_a_row_end_on_the_tick_that_reaches_their_sum() {
    both!(Paced, |m| {
        for (hertz, tick_count) in [(30, 33), (144, 159)] {
            let dt = secs(1) / hertz;
            assert_eq!(count_remarks(&mut m, ("Link", "link"), dt, tick_count - 1), 9);
            assert_eq!(count_remarks(&mut m, ("Link", "link"), dt, tick_count), 10);
        }
    });
}

#[test]
fn one_tick_fires_the_timers_of_states_entered_on_the_way_without_updating_them() {
    both!(Paced, |m| {
        m.start_in("A");
        assert_eq!(m.tick_by(millis(3250)), "A -A +B -B +C -C +Done");
        assert_eq!(m.time_in("Done"), Some(millis(250)));
    });
}

#[test]
fn the_earlier_deadline_wins_across_levels_but_a_parents_condition_outranks_both() {
    both!(Paced, |m| {
        m.start_in("Job");
        assert_eq!(m.fork().tick_by(secs(10)), "Job Work -Work -Job +Succeeded");
        m.flags(&["dead"]);
        assert_eq!(m.tick_by(secs(10)), "Job Work -Work -Job +Dead");
    });
}

#[test]
fn deadlines_interleave_across_regions_and_ties_go_in_document_order() {
    both!(Paced, |m| {
        m.start_in("Both");
        let expected = "Both Left Right (right) (left) (right) (left) (right)";
        assert_eq!(m.tick_by(millis(600)), expected);
    });
}

#[test]
fn every_runs_until_the_timeout_that_ends_its_state() {
    both!(Paced, |m| {
        for dt in [16, 33] {
            assert_eq!(count_remarks(&mut m, ("Burst", "run"), millis(dt), 20), 10);
        }
        assert_eq!(count_remarks(&mut m, ("Volley", "run"), secs(120), 1), 3);
        assert_eq!(count_remarks(&mut m, ("Outer", "run"), secs(10), 1), 3);
    });
}

#[test]
fn a_daily_interval_runs_for_1000_years() {
    both!(Paced, |m| {
        assert_eq!(count_remarks(&mut m, ("Daily", "run"), DAY * 365, 1000), 365_000);
    });
}

#[test]
fn rounding_is_forgiven_by_at_most_ten_microseconds() {
    both!(Paced, |m| {
        m.start_in("Month");
        let tolerance = Duration::from_micros(10);
        assert_eq!(m.fork().tick_by(DAY * 30 - tolerance), "Month -Month +Done");
        assert_eq!(m.tick_by(DAY * 30 - tolerance - Duration::from_nanos(1)), "Month");
    });
}

#[test]
fn a_delay_of_zero_waits_for_the_next_tick() {
    both!(Paced, |m| {
        m.start_in("Wait");
        assert_eq!(m.tick_by(secs(5)), "Wait -Wait +Instant");
        assert_eq!(m.next_timeout(), Some(Duration::ZERO));
        assert_eq!(m.tick(), "Instant -Instant +Done");
    });
}

#[test]
fn a_timeout_that_its_guard_has_delayed_fires_at_the_end_of_the_tick() {
    both!(Paced, |m| {
        m.start_in("Gate");
        assert_eq!((m.tick_by(secs(5)), m.next_timeout()), ("Gate".into(), None));
        m.flags(&["open"]);
        assert_eq!(m.tick_by(secs(5)), "Gate -Gate +A");
        assert_eq!(m.time_in("A"), Some(Duration::ZERO));
    });
}

#[test]
fn a_state_whose_entry_takes_a_tick_ages_from_the_end_of_the_tick() {
    both!(Deferred, |m| {
        m.start_in("A");
        m.tick_by(secs(3));
        assert_eq!(m.time_in("B"), Some(Duration::ZERO));
    });
}

#[test]
fn a_host_without_frames_sleeps_until_the_next_timeout_and_advances_before_an_event() {
    both!(Paced, |m| {
        assert_eq!(m.next_timeout(), Some(Duration::ZERO));
        m.start();
        assert_eq!(m.next_timeout(), None);
        m.switch("Job");
        assert_eq!((m.advance(secs(2)), m.next_timeout()), (String::new(), Some(secs(3))));
        assert_eq!(m.advance(secs(60)), "-Work -Job +Succeeded");

        m.switch("Wait");
        assert_eq!(m.advance(millis(900)), "");
        m.cue("go");
        assert_eq!(m.tick_by(millis(200)), "A");
    });
}

chart!(Limited: Statechart => {
    #[limits = LOW_LIMITS]
    Beat(every(millis(250), say("run"))),
    Gun(after(millis(250), Gun, action = say("run"))),
});

#[test]
fn a_tick_past_the_limit_on_timers_fails_and_timers_keep_their_phase() {
    both!(Limited, |m| {
        for state in ["Beat", "Gun"] {
            m.start_in(state);
            assert!(!m.tick_by(millis(250 * 10_000)).contains('['));
            let error = Error::Backlog { state: state.into(), limit: 10_000 };
            let log = m.tick_by(DAY + millis(100));
            assert_eq!(log.matches("(run)").count(), 10_000);
            assert!(log.ends_with(&format!("[{error}]")));
            assert_eq!(m.next_timeout(), Some(millis(150)));
        }
    });
}
