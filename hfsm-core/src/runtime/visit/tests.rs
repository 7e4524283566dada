use super::{Clock, MAX_NANOS, Progress};
use crate::runtime::fixture::{Fixture, PERIOD, TICK_TIMEOUT, TIMEOUT};

fn get_deadlines(fixture: &Fixture) -> [Option<i64>; 4] {
    let visit = fixture.view().visit(fixture.get_id("Timed"));
    fixture.get_timers().map(|timer| visit.get_deadline(timer))
}

fn get_due_flags(fixture: &Fixture, dt: u64) -> [bool; 4] {
    let visit = fixture.view().visit(fixture.get_id("Timed"));
    fixture.get_timers().map(|timer| visit.is_due(timer, dt))
}

#[test]
fn begin_arms_every_timer_but_the_computed_one() {
    let expected = [Some(PERIOD as i64), Some(TIMEOUT as i64), Some(TICK_TIMEOUT.into()), None];
    assert_eq!(get_deadlines(&Fixture::in_regions()), expected);
}

#[test]
fn each_timer_is_due_from_its_deadline_on() {
    let mut fixture = Fixture::in_regions();
    for (nanos, expected) in [
        (PERIOD - 1, [false, false, false, false]),
        (1, [true, false, true, false]),
        (TIMEOUT - PERIOD - 1, [true, false, true, false]),
        (1, [true, true, true, false]),
    ] {
        fixture.tick(nanos);
        assert_eq!(get_due_flags(&fixture, 0), expected);
    }
}

#[test]
fn a_timer_tolerates_rounding_in_proportion_to_dt() {
    let dt = 5 * 1024;
    for (shortfall, expected) in [(5, true), (6, false)] {
        let mut fixture = Fixture::in_regions();
        fixture.tick(TIMEOUT - shortfall);
        assert_eq!(get_due_flags(&fixture, dt)[1], expected, "{shortfall} ns early");
    }
}

#[test]
fn a_disarmed_or_postponed_timer_is_not_due() {
    let mut fixture = Fixture::in_regions();
    let (state, [interval, timeout, tick_timeout, _]) =
        (fixture.get_id("Timed"), fixture.get_timers());
    fixture.tick(TIMEOUT);
    fixture.tick(0);
    fixture.edit().visit(state).skip_periods(interval, TIMEOUT / PERIOD + 1);
    fixture.edit().visit(state).disarm_timer(timeout);
    fixture.edit().visit(state).disarm_timer(tick_timeout);
    assert_eq!(get_due_flags(&fixture, 0), [false; 4]);
    assert_eq!(
        get_deadlines(&fixture),
        [Some((PERIOD * (TIMEOUT / PERIOD + 2)) as i64), None, None, None]
    );
}

#[test]
fn the_most_overdue_timer_ranks_first_and_ties_keep_their_order() {
    let mut fixture = Fixture::in_regions();
    let (state, [_, timeout, tick_timeout, computed]) =
        (fixture.get_id("Timed"), fixture.get_timers());
    fixture.edit().visit(state).set_deadline(computed, Some(TIMEOUT as i64));
    (0..3).for_each(|_| fixture.tick(TIMEOUT / 2));

    // The tick timeout is one tick overdue, and the others `TIMEOUT / 2`.
    for (dt, expected) in
        [(TIMEOUT, [tick_timeout, timeout, computed]), (1, [timeout, computed, tick_timeout])]
    {
        let mut timers = [computed, tick_timeout, timeout];
        timers.sort_by_key(|&timer| fixture.view().visit(state).rank_timer(timer, dt));
        assert_eq!(timers, expected);
    }
}

#[test]
fn progress_round_trips_at_the_limits_of_its_fields() {
    let mut fixture = Fixture::in_regions();
    let state = fixture.get_id("Timed");
    for (phase, is_entry_pending, tick_count) in
        [(u16::MAX, false, 0), (0, true, 0), (0, false, u32::MAX)]
    {
        let progress = Progress { phase, is_entry_pending, tick_count };
        fixture.edit().visit(state).set_progress(progress);
        assert_eq!(fixture.view().visit(state).progress(), progress);
    }
}

#[test]
fn rebase_keeps_the_age_and_the_deadlines_across_a_clock_that_wraps() {
    let mut fixture = Fixture::in_regions();
    fixture.tick(100);
    let (old_clock, expected) = (fixture.clock, get_deadlines(&fixture));
    fixture.clock = Clock { nanos: 7, ticks: old_clock.ticks + 1000 };
    fixture.edit().rebase(old_clock);
    assert_eq!(fixture.view().visit(fixture.get_id("Timed")).age(), 100);
    assert_eq!(get_deadlines(&fixture), expected);
}

#[test]
fn rebase_clamps_the_age_and_moves_the_deadlines_with_it() {
    let mut fixture = Fixture::in_regions();
    let excess = PERIOD + 1;
    fixture.clock.nanos += MAX_NANOS + excess;
    let clock = fixture.clock;
    fixture.edit().rebase(clock);
    assert_eq!(fixture.view().visit(fixture.get_id("Timed")).age(), MAX_NANOS);
    assert_eq!(get_deadlines(&fixture)[..2], [Some(0), Some((TIMEOUT - excess) as i64)]);
}
