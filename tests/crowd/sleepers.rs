//! Agents that only wait on timers.

use std::cell::Cell;

use crate::rig::*;

/// Sends all to `Nap`, and expects each to leave it, and then `Doze`, on its exact tick.
fn nap_and_wake<D: Chart<Context = Game>>(crowd: &mut Crowd<D>, ids: &[AgentId]) {
    crowd.switch_all(&CALM, Guard::Nap).unwrap();
    hush(crowd);
    for tick in 1..=10 {
        crowd.tick(&CALM, SECOND).unwrap();
        assert_said(crowd, ids, |n| match tick - nap(n) as i32 {
            0 => "+Doze",
            3 => "+Rested",
            _ => "",
        });
    }
}

#[test]
fn sleepers_wake_on_their_exact_tick() {
    each_crowd!(|crowd, ids| { nap_and_wake(&mut crowd, &ids) });
}

#[test]
fn sleepers_forgive_the_rounding_of_dt() {
    each_crowd!(|crowd, ids| {
        crowd.switch_all(&CALM, Guard::Nap).unwrap();
        hush(&mut crowd);
        (1..60).for_each(|_| crowd.tick(&CALM, SECOND / 30).unwrap());
        assert_eq!(crowd.count(Guard::Nap), ids.len());
        crowd.tick(&CALM, SECOND / 30).unwrap();
        assert_said(&mut crowd, &ids, |n| if nap(n) == 2 { "+Doze" } else { "" });
    });
}

#[test]
fn longest_tick_ends_every_span_counts_as_one_tick_and_leaves_later_timers_exact() {
    each_crowd!(|crowd, ids| {
        crowd.switch_all(&CALM, Guard::Nap).unwrap();
        hush(&mut crowd);
        // Five of them take the clock all the way round.
        for expected in ["+Doze", "", "", "+Rested", ""] {
            crowd.tick(&CALM, Duration::MAX).unwrap();
            assert_said(&mut crowd, &ids, |_| expected);
        }
        nap_and_wake(&mut crowd, &ids);
    });
}

#[test]
fn sleeper_that_an_event_wakes_forgets_its_timer() {
    each_crowd!(|crowd, ids| {
        crowd.switch_all(&CALM, Guard::Nap).unwrap();
        crowd.tick(&CALM, SECOND).unwrap();
        hush(&mut crowd);
        crowd.send(&CALM, those(&ids, |n| n % 2 == 0), Cue::Whistle).unwrap();
        crowd.tick(&CALM, 10 * SECOND).unwrap();
        assert_said(&mut crowd, &ids, |n| ["+Awake +Idle idle", "+Doze"][n % 2]);
    });
}

#[test]
fn sleepers_age_while_nobody_looks() {
    each_crowd!(|crowd, ids| {
        crowd.switch_all(&CALM, Guard::Rested).unwrap();
        (0..7).for_each(|_| crowd.tick(&CALM, SECOND).unwrap());
        assert_eq!(crowd.machine(ids[5]).unwrap().time_in(Guard::Rested), Some(7 * SECOND));
    });
}

/// Its world counts the contexts that the crowd makes, which is how often it looks at an agent.
pub struct Counted;

impl Context for Counted {
    type Of<'a> = &'a mut u32;
    type Event = ();
}

impl Lend for Counted {
    type Agent = u32;
    type World<'w> = Cell<usize>;
    type Output = ();

    fn lend<'a>(
        seconds: &'a mut u32,
        looks: &'a Self::World<'_>,
        _: &'a Outbox<()>,
    ) -> Self::Of<'a> {
        looks.set(looks.get() + 1);
        seconds
    }
}

forms!(Seed: Life, Counted => {
    Buried(after_with(|seconds, _| **seconds * SECOND, Grown)),
    Grown(),
});

#[test]
fn tick_looks_only_at_the_sleepers_that_are_due() {
    each_form!(Seed, |chart| {
        for size in [150, 8300] {
            let mut seeds = Crowd::new(chart.clone());
            (0..size).for_each(|n| _ = seeds.spawn(if n % 50 == 0 { 4 } else { 1000 }));
            let looks = [(); 6].map(|()| {
                let looks = Cell::new(0);
                seeds.tick(&looks, SECOND).unwrap();
                looks.get()
            });
            // In a built chart, an agent is lent once in its group and once more for its timer.
            let lend_count = looks[3] / (size / 50);
            assert!(matches!(lend_count, 1 | 2), "{looks:?}");
            assert_eq!(looks, [size, 0, 0, lend_count * (size / 50), 0, 0]);
            assert_eq!(seeds.count(Seed::Grown), size / 50);
        }
    });
}
