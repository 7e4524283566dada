//! `held_for` and `cooldown` on edges.

use crate::prelude::*;

chart!(Guard: Statechart => {
    #[root(on_event(Cue("stun"), push(Stunned)))]
    Awake(when(flag("far"), Return, held_for = secs(2)), when(flag("near"), Attack)),
    Patrol(parent = Awake, on_event(Cue("dash"), Dash, cooldown = secs(3))),
    Dash(parent = Awake, after(secs(1), Patrol)),
    Return(parent = Awake),
    Attack(parent = Awake),
    Stunned(on_event(Cue("wake"), pop)),
});

#[test]
fn a_held_condition_counts_from_the_first_tick_on_which_it_holds() {
    both!(Guard, |guard| {
        guard.tick_by(secs(10));
        guard.flags(&["far"]);
        guard.tick();
        assert_eq!(guard.next_timeout(), Some(secs(2)));
        assert_eq!(guard.tick_by(millis(1999)), "Awake Patrol");
        assert_eq!(guard.tick_by(millis(1)), "Awake Patrol -Patrol +Return");
    });
}

#[test]
fn a_break_starts_the_count_again() {
    both!(Guard, |guard| {
        for flags in [&["far"][..], &["far"], &[], &["far"], &["far"]] {
            guard.flags(flags);
            guard.tick();
        }
        assert_eq!(guard.path(), "Awake Patrol");
        assert_eq!(guard.tick(), "Awake Patrol -Patrol +Return");
    });
}

#[test]
fn a_held_condition_keeps_its_rank_and_stays() {
    both!(Guard, |guard| {
        guard.flags(&["far", "near"]);
        guard.tick();
        assert_eq!(guard.path(), "Awake Attack");
        assert_eq!(guard.tick_by(secs(2)), "Awake Attack -Attack +Return");
        assert_eq!(guard.tick_by(secs(5)), "Awake Return");
    });
}

#[test]
fn rounding_of_the_frame_time_is_forgiven() {
    both!(Guard, |guard| {
        guard.flags(&["far"]);
        assert_eq!(guard.ticks_until("Return", secs(1) / 30), 61);
    });
}

#[test]
fn a_push_freezes_a_held_condition_but_not_a_cooldown() {
    both!(Guard, |guard| {
        guard.cue("dash");
        guard.flags(&["far"]);
        guard.tick();
        guard.cue("stun");
        guard.tick_by(secs(10));
        guard.cue("wake");
        assert_eq!(guard.tick(), "Awake Patrol");
        assert_eq!(guard.cue("dash"), "-Patrol +Dash");
    });
}

#[test]
fn a_cooldown_outlasts_the_visit_and_ends_with_the_run() {
    both!(Guard, |guard| {
        guard.cue("dash");
        guard.tick();
        assert_eq!(guard.next_timeout(), Some(secs(2)));
        guard.tick_by(millis(1999));
        assert_eq!(guard.cue("dash"), "[ignored]");
        guard.tick_by(millis(1));
        assert_eq!(guard.next_timeout(), None);
        assert_eq!(guard.cue("dash"), "-Patrol +Dash");

        guard.stop();
        guard.start();
        assert_eq!(guard.cue("dash"), "-Patrol +Dash");
    });
}

#[test]
fn an_explanation_tells_the_time_that_is_left() {
    both!(Guard, |guard| {
        guard.cue("dash");
        guard.flags(&["far"]);
        guard.tick();
        let on_event = guard.explain_event(&guard.probe, Cue("dash")).unwrap().to_string();
        assert!(
            on_event.contains("cooldown 3s") && on_event.contains("cools down for 2s"),
            "{on_event}"
        );
        let on_tick = guard.explain(&guard.probe).unwrap().to_string();
        assert!(
            on_tick.contains("for 2s") && on_tick.contains("must hold for 2s more"),
            "{on_tick}"
        );
    });
}

#[test]
fn a_misplaced_option_is_one_mistake() {
    let describe = |declare: fn(&mut State<Life>)| {
        let mut states = States::new();
        declare(states.add("A"));
        states.add("B").parent("A");
        states.chart(Statechart).unwrap_err().to_string()
    };
    assert_eq!(
        describe(|state| _ = state.after(secs(1), "B").held_for(secs(1))),
        format!("`A`: {}", Flaw::HeldWithoutCondition)
    );
    assert_eq!(
        describe(|state| _ = state.start("B").cooldown(secs(1))),
        format!("`A`: {}", Flaw::MisplacedCooldown)
    );
}
