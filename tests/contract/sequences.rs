//! Steps in a row inside one state.

use crate::prelude::*;

chart!(Archer: Statechart, SlowArcher: EnterUpdate => {
    #[root(on_event(Cue("stun"), push(Stunned)), on_event(Cue("flee"), Idle))]
    Idle(on_event(Cue("attack"), Volley)),
    Volley(
        run(say("aim")), wait(millis(500)), repeat(3, millis(200), say("shot")),
        wait_for(Cue("end")), run(say("recover")), on_done(Idle),
    ),
    Stunned(on_event(Cue("wake"), pop)),
});

fn count_remarks(log: &str, remark: &str) -> usize {
    log.matches(&format!("({remark})")).count()
}

#[test]
fn steps_run_in_order_and_the_state_is_then_done() {
    both!(Archer, |archer| {
        archer.start();
        assert_eq!(archer.cue("attack"), "-Idle +Volley (aim)");
        assert_eq!(archer.tick_by(millis(499)), "Volley");
        assert_eq!(archer.tick_by(millis(1)), "Volley (shot)");
        assert_eq!(archer.tick_by(millis(399)), "Volley (shot)");
        assert_eq!(archer.tick(), "Volley (shot)");
        assert_eq!(archer.leaf_name().unwrap(), "Volley.wait_for1");
        assert_eq!(archer.cue("end"), "(recover) -Volley +Idle");
    });
}

#[test]
fn a_repeat_runs_exactly_its_count_at_any_frame_rate_and_under_any_rule() {
    macro_rules! count_shots {
        ($chart:ident, $dt:ident) => {
            both!($chart, |archer| {
                archer.cue("attack");
                let log = String::from_iter((0..1000).map(|_| archer.tick_by($dt)));
                assert_eq!(count_remarks(&log, "shot"), 3, "{:?}", $dt);
                assert_eq!(
                    log.matches("-Volley").count(),
                    0,
                    "a step does not restart its sequence"
                );
            })
        };
    }
    for dt in [millis(1), secs(1) / 144, secs(1) / 30, millis(200), millis(333), secs(60)] {
        count_shots!(Archer, dt);
        count_shots!(SlowArcher, dt);
    }
}

#[test]
fn an_event_that_comes_early_is_kept_for_its_step() {
    both!(Archer, |archer| {
        archer.cue("attack");
        assert_eq!(archer.cue("end"), "");
        assert_eq!(archer.cue("end"), "[ignored]");
        assert_eq!(archer.tick(), "Volley (shot) (shot) (shot) (recover) -Volley +Idle");
    });
}

#[test]
fn an_early_event_does_not_outlast_an_interruption() {
    both!(Archer, |archer| {
        for cue in ["attack", "end", "flee", "attack"] {
            archer.cue(cue);
        }
        assert_eq!(archer.tick(), "Volley (shot) (shot) (shot)");
    });
}

#[test]
fn a_pushed_over_sequence_freezes_but_still_notes_its_event() {
    both!(Archer, |archer| {
        archer.cue("attack");
        archer.tick_by(millis(600));
        archer.cue("stun");
        assert_eq!(archer.tick(), "Stunned");
        assert!(archer.machine.accepts(&archer.probe, Cue("end")));
        assert_eq!(archer.cue("end"), "");
        assert_eq!(archer.cue("end"), "[ignored]");
        archer.cue("wake");
        assert_eq!(archer.tick_by(millis(299)), "Volley (shot)");
        assert_eq!(archer.tick_by(millis(1)), "Volley (shot) (recover) -Volley +Idle");
    });
}

chart!(Combo: Statechart => {
    Swing(
        repeat(1, secs(1), say("once")), wait_until(|probe: &Probe, _: &Step<Event>| probe.flags.contains(&"ready")), run(say("ready")),
        wait_for(Hit(_)), run(say_event), wait_for(Hit(_)), run(say_event),
    ),
});

#[test]
fn a_condition_that_holds_takes_no_time_and_each_wait_for_takes_one_event() {
    both!(Combo, |combo| {
        combo.flags(&["ready"]);
        assert_eq!(combo.start(), "+Swing (once)");
        assert_eq!(combo.tick_by(secs(5)), "Swing (ready)");
        assert_eq!(combo.send(Hit(1)), "(Some(Hit(1)))");
        assert_eq!(combo.send(Hit(2)), "(Some(Hit(2)))");
        assert_eq!(combo.leaf_name().unwrap(), "Swing.end");
    });
}

#[test]
fn a_derived_chart_reports_a_step_as_its_variant() {
    let (mut combo, probe) = (Machine::new(Combo::chart()), &mut Probe::default());
    combo.start(probe).unwrap();
    assert_eq!(combo.leaf(), Some(Combo::Swing));
    assert_eq!(Vec::from_iter(combo.active()), [Combo::Swing]);
    assert!(combo.is_in("Swing.repeat1"));
}

#[test]
fn each_misuse_is_one_mistake() {
    let describe = |declare: fn(&mut States<Life>)| {
        let mut states = States::new();
        states.add("A");
        declare(&mut states);
        states.chart(Statechart).unwrap_err().to_string()
    };
    let misplaced = format!(": {}", Flaw::MisplacedSteps);
    assert_eq!(describe(|states| _ = states.root().wait(secs(1))), format!("`Root`{misplaced}"));
    assert_eq!(
        describe(|states| {
            states.add("B").wait(secs(1));
            states.add("C").parent("B");
        }),
        format!("`B`{misplaced}")
    );
    assert_eq!(
        describe(|states| _ = states.add("B").repeat(0, secs(1), |_, _| {})),
        "`B`: `repeat` needs a count of 1 or more"
    );
    assert_eq!(
        describe(|states| _ = states.add("B").repeat(2, secs(0), |_, _| {})),
        format!("`B`: {}", Flaw::ZeroPeriod)
    );
}
