//! The result of each edge, as `Machine::explain` predicts it and as an `Explainer` reports it.

use crate::prelude::*;

#[derive(Default)]
struct ResultLog(Vec<String>);

impl Observer for ResultLog {
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        if let Record::Considered { .. } = record {
            self.0.push(record.explain(chart).to_string());
        }
    }
}

type Explained<D> = Machine<D, (Explainer, ResultLog)>;

/// The lines that an explainer reports for `call` on a copy of the machine.
fn observe_call<D: Chart<Life = Phase, Context = Probed>, T>(
    rig: &Rig<D>,
    call: impl FnOnce(&mut Explained<D>, &mut Probe) -> T,
) -> Vec<String> {
    let mut machine = rig.machine.clone().observed_by(Default::default());
    call(&mut machine, &mut rig.probe.clone());
    std::mem::take(&mut machine.observer_mut().1.0)
}

/// The prediction for a tick without time, which the real tick must confirm.
fn explain_tick<D: Chart<Life = Phase, Context = Probed>>(rig: &Rig<D>) -> Vec<String> {
    let predicted = rig.machine.explain(&rig.probe).unwrap().to_string();
    let observed = observe_call(rig, |machine, probe| machine.tick(probe, Duration::ZERO));
    assert_eq!(Vec::from_iter(predicted.lines()), observed);
    observed
}

/// The prediction for `event`, which the real call must confirm.
fn explain_event<D: Chart<Life = Phase, Context = Probed>>(
    rig: &Rig<D>,
    event: Event,
) -> Vec<String> {
    let predicted = rig.machine.explain_event(&rig.probe, event).unwrap().to_string();
    let mut observed = observe_call(rig, |machine, probe| machine.send(probe, event));
    observed.retain(|line| !line.contains("(always"));
    assert_eq!(Vec::from_iter(predicted.lines()), observed);
    observed
}

chart!(Soldier: Statechart => {
    Alive(
        when(flag("dead"), Dead, force, label = "dead"),
        after(secs(10), Dead, guard = flag("old"), label = "old"),
        on_event(Hit(_), stay, label = "hit")
    ),
    Fight(
        parent = Alive,
        when(flag("angry"), Swing, label = "angry"),
        when(flag("scared"), Flee, label = "scared"),
        on_event(Cue("run"), Flee, label = "run"),
        on_event(Hit(_), Flee, guard = flag("scared"), label = "hit")
    ),
    Swing(parent = Fight, after(secs(2), Flee), check = answer),
    Flee(parent = Alive, after(secs(1), stay), on_event(Cue("back"), pop, label = "back")),
    Dead,
});

#[test]
fn false_guards_and_pending_timers_are_listed_parent_first() {
    both!(Soldier, |m| {
        m.tick_by(millis(500));
        assert_eq!(
            explain_tick(&m),
            [
                "Alive -> Dead (when dead, forced): guard is false",
                "Alive -> Dead (after 10s [old]): due in 9.5s",
                "Fight -> Swing (when angry): guard is false",
                "Fight -> Flee (when scared): guard is false",
                "Swing -> Flee (after 2s): due in 1.5s",
            ]
        );
    });
}

#[test]
fn a_stay_hides_a_later_condition() {
    both!(Soldier, |m| {
        m.start();
        m.flags(&["angry", "scared"]);
        assert_eq!(
            explain_tick(&m)[2..4],
            [
                "Fight -> Swing (when angry): stays, as its target is active",
                "Fight -> Flee (when scared): hidden by Fight -> Swing (when angry)",
            ]
        );
    });
}

#[test]
fn a_request_that_stays_hides_the_conditions_of_its_state() {
    both!(Soldier, |m| {
        m.start();
        m.on("Fight", |_, step| step.switch("Swing"));
        assert_eq!(
            observe_call(&m, |machine, probe| machine.tick(probe, secs(2)))[2..],
            [
                "Fight -> Swing (when angry): hidden by a request of Fight that stays",
                "Fight -> Flee (when scared): hidden by a request of Fight that stays",
                "Swing -> Flee (after 2s): taken",
            ]
        );
    });
}

#[test]
fn a_parent_outranks_the_conditions_of_its_children() {
    both!(Soldier, |m| {
        m.start();
        m.flags(&["dead", "scared"]);
        assert_eq!(
            explain_tick(&m),
            [
                "Alive -> Dead (when dead, forced): taken",
                "Alive -> Dead (after 10s [old]): due in 10s",
                "Fight -> Swing (when angry): outranked by Alive -> Dead (when dead, forced)",
                "Fight -> Flee (when scared): outranked by Alive -> Dead (when dead, forced)",
                "Swing -> Flee (after 2s): due in 2s",
            ]
        );
    });
}

#[test]
fn a_veto_names_its_state_for_edges_check_hooks_and_parked_requests() {
    both!(Soldier, |m| {
        m.start();
        m.stubborn(&["Swing"]);
        m.flags(&["scared"]);
        m.tick_by(secs(3));
        m.park("Dead");
        m.probe.answer = Some("Dead");
        assert_eq!(
            explain_tick(&m)[3..],
            [
                "Fight -> Flee (when scared): vetoed by Swing",
                "parked: vetoed by Swing",
                "Swing -> Flee (after 2s): vetoed by Swing",
                "check of Swing: vetoed by Swing",
            ]
        );
    });
}

#[test]
fn a_long_tick_reports_each_timer_that_it_reaches() {
    both!(Soldier, |m| {
        m.start_in("Flee");
        assert_eq!(
            observe_call(&m, |machine, probe| machine.tick(probe, secs(11)))[1..],
            ["Alive -> Dead (after 10s [old]): guard is false", "Flee (after 1s): taken"]
        );
        m.tick_by(secs(11));
        assert_eq!(explain_tick(&m)[2], "Flee (after 1s): has fired already");
    });
}

#[test]
fn an_event_tells_a_wrong_pattern_from_a_false_guard() {
    both!(Soldier, |m| {
        m.start();
        assert_eq!(
            explain_event(&m, Hit(1)),
            [
                "Fight -> Flee (on run): pattern does not match",
                "Fight -> Flee (on hit): guard is false",
                "Alive (on hit): taken",
            ]
        );
        m.flags(&["scared"]);
        assert_eq!(
            explain_event(&m, Hit(1))[1..],
            [
                "Fight -> Flee (on hit): taken",
                "Alive (on hit): outranked by Fight -> Flee (on hit)"
            ]
        );
        assert!(explain_event(&m, Cue("?")).iter().all(|line| line.ends_with("does not match")));
    });
}

#[test]
fn an_edge_that_fails_is_an_error_of_explain_and_a_result_of_the_call() {
    both!(Soldier, |m| {
        m.start_in("Flee");
        let predicted = m.explain_event(&m.probe, Cue("back")).unwrap_err();
        assert_eq!(
            observe_call(&m, |machine, probe| {
                assert_eq!(machine.send(probe, Cue("back")), Err(predicted));
            })[0],
            "Flee (on back, pop): failed"
        );
    });
}

#[test]
fn explain_changes_nothing_and_says_if_the_machine_is_not_running() {
    both!(Soldier, |m| {
        assert_eq!(m.explain(&m.probe).unwrap().to_string(), "the machine has not started\n");
        m.start();
        m.flags(&["dead"]);
        let trace = m.observer().to_string();
        assert_eq!(m.explain(&m.probe).unwrap().results()[0].1, EdgeResult::Taken);
        assert_eq!((m.path(), m.observer().to_string()), ("Alive Fight Swing".into(), trace));
    });
}

chart!(Tank: Statechart => {
    Body(kind = Parallel, on_event(Hit(_), Wreck, label = "hit")),
    Tracks(parent = Body),
    Drive(parent = Tracks, on_event(Hit(1..), Stuck, label = "hit"), when(flag("mud"), Stuck, label = "mud")),
    Stuck(parent = Tracks, after_ticks(3, Drive), always(Drive, guard = flag("towed"), label = "towed")),
    Turret(parent = Body),
    Aim(parent = Turret, on_event(Hit(2), Wreck, label = "big hit"), when(flag("mud"), Wreck, label = "mud")),
    Wreck,
});

#[test]
fn regions_each_take_an_edge_and_a_conflict_names_its_winner() {
    both!(Tank, |m| {
        m.start();
        assert_eq!(
            explain_event(&m, Hit(2)),
            [
                "Drive -> Stuck (on hit): taken",
                "Aim -> Wreck (on big hit): outranked by Drive -> Stuck (on hit)",
                "Body -> Wreck (on hit): outranked by Drive -> Stuck (on hit)",
            ]
        );
        assert_eq!(
            observe_call(&m, |machine, probe| machine.send(probe, Hit(1)))[3..],
            ["Stuck -> Drive (always [towed]): guard is false"]
        );
        m.flags(&["mud"]);
        assert_eq!(
            explain_tick(&m),
            ["Drive -> Stuck (when mud): taken", "Aim -> Wreck (when mud): taken"]
        );
    });
}

#[test]
fn explain_lists_tick_timers_and_always_edges() {
    both!(Tank, |m| {
        m.start_in("Stuck");
        m.tick();
        assert_eq!(
            Vec::from_iter(m.explain(&m.probe).unwrap().to_string().lines()),
            [
                "Stuck -> Drive (after 3 ticks): due in 2 ticks",
                "Aim -> Wreck (when mud): guard is false",
                "Stuck -> Drive (always [towed]): guard is false",
            ]
        );
    });
}

chart!(Sleeper: EnterUpdate => { Asleep(when(flag("noise"), Awake, label = "noise")), Awake, });

#[test]
fn explain_does_not_ask_a_state_before_its_first_phase() {
    both!(Sleeper, |m| {
        m.start();
        assert_eq!(
            m.explain(&m.probe).unwrap().to_string(),
            "Asleep -> Awake (when noise): waits for the first phase of its state\n"
        );
    });
}

#[test]
fn an_explainer_evaluates_no_guard_twice() {
    use std::cell::Cell;
    let count_call = |calls: &Cell<u32>, _: &Step<()>| calls.replace(calls.get() + 1) == u32::MAX;
    let mut states = States::<Life, Own<Cell<u32>>>::new();
    states.add("A").when(count_call, "B").on_event((), "B").guard(count_call);
    states.add("B");
    let (mut machine, mut calls) = (
        Machine::new(states.chart(Statechart).unwrap()).observed_by(Explainer::new()),
        Cell::new(0),
    );
    machine.tick(&mut calls, secs(1)).unwrap();
    machine.send(&mut calls, ()).unwrap();
    assert_eq!(calls.get(), 2);
}

#[test]
fn a_built_closure_is_named_by_its_file_and_line_which_is_not_its_label() {
    let mut states = States::<Life>::new();
    let line = line!();
    states.add("A").when(|_, _| false, "A");
    states.add("B").after_with(|_, _| secs(1), "A");
    states.add("C").on_match(|_| true, "A");
    states.add("D").when(|_, _| false, "A").label("named");
    let chart = states.chart(Statechart).unwrap();
    let outline = chart.outline();
    assert_eq!(
        Vec::from_iter(outline.edges().map(|edge| outline.explain(Reason::Edge(edge)).to_string())),
        [
            format!("when explaining.rs:{}", line + 1),
            format!("after explaining.rs:{}", line + 2),
            format!("on explaining.rs:{}", line + 3),
            "when named".into(),
        ]
    );
    assert_eq!(Vec::from_iter(outline.edges().filter_map(|edge| outline.label(edge))), ["named"]);
}

#[test]
fn a_prediction_goes_on_after_an_edge_that_only_acts_and_into_each_region_that_has_not_switched() {
    let mut states = States::<Life>::new();
    states.add("Both").kind(Kind::Parallel).when(|_, _| true, "A2");
    for region in ["A", "B"] {
        let [first, second] = [1, 2].map(|number| format!("{region}{number}"));
        states.add(region).parent("Both");
        let leaf = states.add(&first).parent(region);
        leaf.when(|_, _| true, To::STAY).action(|_, _| {});
        leaf.when(|_, _| true, &second);
        states.add(second).parent(region);
    }
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    machine.start(&mut ()).unwrap();
    let predicted = machine.explain(&()).unwrap().to_string();

    let mut machine = machine.observed_by(<(Explainer, ResultLog)>::default());
    machine.tick(&mut (), Duration::ZERO).unwrap();
    assert_eq!(names(machine.leaves()), "A2 B2");
    assert_eq!(Vec::from_iter(predicted.lines()), machine.observer().1.0);
}

#[test]
fn the_edges_that_a_failed_entry_keeps_from_being_asked_are_outranked() {
    let mut states = States::<Life, Own<(), u8>>::new();
    states.add("Both").kind(Kind::Parallel);
    states.add("A").parent("Both").on_event(0, "A1");
    states.add("A1").parent("A").when(|_, _| true, "A2").label("ready");
    states.add("A2").parent("A").on(Life::Enter, |_, _| Err(0));
    states.add("B").parent("Both").every(secs(1), |_, _| {});
    states.find("B").unwrap().when(|_, _| true, To::STAY).label("always");
    let machine = Machine::new(states.chart(Statechart).unwrap());
    let mut machine = machine.observed_by(<(Explainer, ResultLog)>::default());
    machine.tick(&mut (), secs(1)).unwrap();
    let results = machine.observer().1.0.iter().filter(|line| line.starts_with('B'));
    let results = Vec::from_iter(results.filter_map(|line| Some(line.split_once(": ")?.1)));
    assert_eq!(results, ["outranked by A1 -> A2 (when ready)"; 2]);
}
