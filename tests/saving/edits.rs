//! Moving a running machine to an edited chart.

use std::assert_matches;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::rig::*;

fn removed(name: &'static str) -> Loss {
    Loss::Removed(name.into())
}

#[test]
fn survivors_keep_their_time_and_data_and_see_no_hook() {
    let mut states = list("P P/A P/B");
    states.find("A").unwrap().behavior(Count(0));
    let mut machine = started(states.chart(Statechart).unwrap());
    machine.tick(&mut Log::new(), secs(6)).unwrap();

    let mut states = list("New P P/B P/C P/A");
    states.find("New").unwrap().behavior(Motto::default());
    states.find("A").unwrap().behavior(Count(100));
    let mut log = Log::new();
    assert!(machine.migrate(&mut log, &states.chart(Statechart).unwrap()).unwrap().is_seamless());
    assert_eq!(log, Log::new());
    assert_eq!((machine.time_in("A"), machine.data("A")), (Some(secs(6)), Some(&Count(1))));
    assert_eq!(hooks(|log| machine.switch(log, "C")), "-A +C");
}

#[test]
fn a_removed_state_exits_by_the_old_hooks_without_a_veto_and_the_default_comes_by_the_new() {
    let mut states = list("P P/A A/A1 P/B");
    states.find("A1").unwrap().can_exit(|_, _| false);
    let mut machine = started(states.chart(Statechart).unwrap()).observed_by(Trace::new());
    states.remove("A");
    states.find("B").unwrap().on(Phase::Enter, |log, _| log.push("(new)".into()));

    let mut log = Log::new();
    let migration = machine.migrate(&mut log, &states.chart(Statechart).unwrap()).unwrap();
    assert_eq!(log.join(" "), "-A1 -A +B (new)");
    assert_eq!(machine.observer().to_string(), "migrate: A1.Exit A.Exit B.Enter\n");
    assert_eq!(
        migration.to_string(),
        "the chart has no state `A`\nthe chart has no state `A1`\n`B` was entered by default\n"
    );
}

#[test]
fn a_state_with_another_parent_exits_with_its_descendants() {
    let mut machine = started(chart("P P/A A/A1 P/B Q"));
    let (log, lost) = migrate(&mut machine, &chart("P P/B Q Q/A A/A1"));
    assert_eq!(log, "-A1 -A +B");
    assert_eq!(lost, [Loss::Moved("A".into()), Loss::Stranded("A1".into())]);
}

#[test]
fn new_children_and_regions_are_entered() {
    let mut machine = started(chart("P| P/R P/S"));
    let mut states = list("P| P/Q Q/Q1 Q/Q2 P/R R/R1 P/S");
    states.find("P").unwrap().start("Q2");
    let moved = migrate(&mut machine, &states.chart(Statechart).unwrap());
    assert_eq!(moved, ("+Q +Q2 +R1".into(), vec![]));
    assert_eq!(words(machine.active()), "P Q Q2 R R1 S");
}

#[test]
fn of_regions_that_became_plain_siblings_the_first_stays() {
    let mut machine = started(chart("P| P/R P/S S/S1"));
    let (log, lost) = migrate(&mut machine, &chart("P P/R P/S S/S1"));
    assert_eq!(log, "-S1 -S");
    assert_eq!(lost, [Loss::Illegal("S".into()), Loss::Stranded("S1".into())]);
}

#[test]
fn each_region_keeps_its_previous_state_when_regions_are_reordered() {
    let mut machine = started(chart("P| P/R R/R1 R/R2 P/S S/S1 S/S2"));
    hooks(|log| machine.switch(log, "R2").and(machine.switch(log, "S2")));
    let mut states = list("P| P/S S/S1 S/S2 P/R R/R1 R/R2");
    states.find("R2").unwrap().on_event(0, To::REVERT);
    migrate(&mut machine, &states.chart(Statechart).unwrap());
    assert_eq!(hooks(|log| machine.send(log, 0)), "-R2 +R1");
}

#[test]
fn an_owed_first_phase_comes_before_the_exit_and_stays_owed_to_survivors() {
    let slow = |text| list(text).chart(EnterUpdate).unwrap();
    let mut machine = started(slow("P| P/R P/S"));
    assert_eq!(migrate(&mut machine, &slow("P| P/R P/T")).0, "+P +S -S");
    assert_eq!(hooks(|log| machine.tick(log, secs(1))), "+R +T");
}

#[test]
fn owed_phases_are_paid_before_a_move_to_a_rule_that_owes_nothing() {
    let mut machine = started(list("P P/A").chart(EnterUpdate).unwrap());
    assert_eq!(migrate(&mut machine, &chart("P P/A")), ("+P +A".into(), vec![]));
}

#[test]
fn a_phase_goes_on_unless_the_new_rule_never_gives_it() {
    let mut machine = started(list("A").chart(Heavy).unwrap());
    hooks(|log| machine.tick(log, secs(1)));
    migrate(&mut machine, &list("B A").chart(Heavy).unwrap());
    let (_, lost) = migrate(&mut machine.clone(), &chart("A"));
    assert_eq!(lost, [Loss::Phase { state: "A".into(), phase: "WindUp".into() }]);
    assert_eq!(hooks(|log| (0..5).try_for_each(|_| machine.tick(log, secs(1)))), "~A ~A");
}

fn paused() -> Machine<Plan> {
    let mut machine = started(chart("Game Game/Walk Game/Run Menu"));
    hooks(|log| machine.tick(log, secs(2)).and(machine.push(log, "Menu")));
    hooks(|log| machine.tick(log, secs(5)));
    machine
}

#[test]
fn suspended_states_stay_frozen_and_resume() {
    let mut machine = paused();
    let moved = migrate(&mut machine, &chart("Menu Game Game/Run Game/Walk"));
    assert_eq!(moved, (String::new(), vec![]));
    assert_eq!(hooks(|log| machine.pop(log)), "-Menu >Game >Walk");
    assert_eq!(machine.time_in("Walk"), Some(secs(2)));
}

#[test]
fn a_removed_suspended_state_exits_and_its_stand_in_is_suspended() {
    let mut machine = paused();
    let moved = migrate(&mut machine, &chart("Game Game/Run Menu"));
    let lost = vec![removed("Walk"), Loss::Previous("Walk".into())];
    assert_eq!(moved, ("-Walk +Run <Run".into(), lost));
    assert_eq!(hooks(|log| machine.pop(log)), "-Menu >Game >Run");
}

#[test]
fn removing_a_pushed_state_exits_what_it_had_suspended() {
    let (log, lost) = migrate(&mut paused(), &chart("Game Game/Walk"));
    assert_eq!(log, "-Menu -Walk -Game +Game +Walk");
    let stranded = ["Game", "Walk"].map(|name| Loss::Stranded(name.into()));
    assert_eq!(lost, [[removed("Menu"), Loss::Push("Menu".into())], stranded].concat());
}

#[test]
fn a_pushed_state_stays_when_all_that_it_suspended_is_removed() {
    let mut machine = paused();
    assert_eq!(migrate(&mut machine, &chart("Menu")).0, "-Walk -Game");
    assert_eq!(machine.pop(&mut Log::new()), Err(Error::EmptyStack));
}

#[test]
fn a_lower_stack_limit_drops_the_oldest_push() {
    let mut machine = started(chart("A B C"));
    hooks(|log| machine.push(log, "B").and(machine.push(log, "C")));
    let mut states = list("A B C");
    states.limits(Limits { stack: 1, ..Limits::DEFAULT });
    assert_eq!(migrate(&mut machine, &states.chart(Statechart).unwrap()).0, "-A");
    assert_eq!(words(machine.suspended()), "B");
}

#[test]
fn dangling_history_previous_state_and_parked_request_are_cleared_and_reported() {
    let mut states = list("P P/H* P/A P/B Q Gone");
    states.find("Q").unwrap().can_exit(|_, step| !step.is_heading_to("Gone"));
    let mut machine = started(states.chart(Statechart).unwrap());
    hooks(|log| machine.switch(log, "B").and(machine.switch(log, "Q")));
    hooks(|log| machine.park(log, "Gone"));

    let (_, lost) = migrate(&mut machine, &chart("P P/H* P/A Q"));
    assert_eq!(
        lost,
        [Loss::History("P".into()), Loss::Previous("B".into()), Loss::Parked("Gone".into())]
    );
    assert_eq!((machine.previous(), machine.parked()), (None, None));
    assert_eq!(hooks(|log| machine.switch(log, "H")), "-Q +P +A");
}

#[test]
fn shallow_history_outlives_the_leaf_in_which_it_was_left() {
    let mut machine = started(chart("P P/H? P/A P/B B/B1 Q"));
    hooks(|log| machine.switch(log, "B").and(machine.switch(log, "Q")));
    migrate(&mut machine, &chart("P P/H? P/A P/B B/B2 Q"));
    assert_eq!(hooks(|log| machine.switch(log, "H")), "-Q +P +B +B2");
}

#[test]
fn data_of_another_type_starts_afresh_and_is_reported() {
    let mut states = list("A");
    states.find("A").unwrap().behavior(Count(3));
    let mut machine = started(states.chart(Statechart).unwrap());
    let mut states = list("A");
    states.find("A").unwrap().behavior(Motto("new".into()));
    let (_, lost) = migrate(&mut machine, &states.chart(Statechart).unwrap());
    assert_matches!(&lost[..], [Loss::Data { state, .. }] if *state == "A");
    assert_eq!(machine.data("A"), Some(&Motto("new".into())));
}

#[test]
fn data_that_is_gained_or_given_up_in_mid_visit_is_reported_even_while_suspended() {
    let (bare, mut states) = (chart("A Menu"), list("A Menu"));
    states.root().behavior(Count(1));
    states.find("A").unwrap().behavior(Count(2));
    let mut machine = started(bare.clone());
    hooks(|log| machine.push(log, "Menu"));
    for chart in [states.chart(Statechart).unwrap(), bare] {
        let reason = "the state's behavior has another type";
        let lost =
            ["Root", "A"].map(|state| Loss::Data { state: state.into(), reason: reason.into() });
        assert_eq!(migrate(&mut machine, &chart), (String::new(), lost.into()));
    }
}

#[test]
fn an_event_raised_by_an_exit_and_a_new_always_edge_settle_in_the_new_chart() {
    let mut states = list("A");
    states.find("A").unwrap().on(Phase::Exit, |_, step| step.raise(7));
    let mut machine = started(states.chart(Statechart).unwrap());
    let mut states = list("B C D");
    states.find("B").unwrap().always("C");
    states.find("C").unwrap().on_event(7, "D");
    assert_eq!(migrate(&mut machine, &states.chart(Statechart).unwrap()).0, "-A +B -B +C -C +D");
}

#[test]
fn a_survivor_that_becomes_final_raises_no_notice_but_can_finish_the_machine() {
    let mut states = list("P P/A. B");
    states.find("P").unwrap().on_done("B");
    let mut machine = started(chart("P P/A B"));
    assert_eq!(migrate(&mut machine, &states.chart(Statechart).unwrap()), (String::new(), vec![]));

    let mut machine = started(chart("A"));
    assert_eq!(migrate(&mut machine, &chart("A.")), ("-A".into(), vec![]));
    assert_eq!(machine.status(), Status::Finished);
}

#[test]
fn a_bad_choice_is_reported_and_the_default_is_entered_instead() {
    let mut machine = started(chart("P"));
    let mut states = list("P P/A A/A1 Q");
    states.find("P").unwrap().choose(|_, _| Some("Q"));
    let migration = machine.migrate(&mut Log::new(), &states.chart(Statechart).unwrap()).unwrap();
    assert_eq!(migration.error, Some(Error::BadChoice { state: "P".into(), choice: "Q".into() }));
    assert_eq!(words(machine.active()), "P A A1");
}

#[test]
fn machines_that_are_not_running_move_without_hooks() {
    let mut fresh = Machine::new(chart("A"));
    assert_eq!(migrate(&mut fresh, &chart("B")), (String::new(), vec![]));
    assert_eq!(hooks(|log| fresh.start(log)), "+B");

    let mut finished = started(chart("End."));
    assert_eq!(migrate(&mut finished, &chart("A End.")), (String::new(), vec![]));
    assert_eq!((finished.status(), finished.is_in("End")), (Status::Finished, true));
    let moved = migrate(&mut finished, &chart("A"));
    assert_eq!(moved, (String::new(), vec![Loss::Finish("End".into())]));
    assert_eq!(finished.status(), Status::Stopped);
}

#[test]
fn a_failed_rebuild_leaves_the_old_chart_running() {
    let mut states = list("A B");
    let mut machine = started(states.chart(Statechart).unwrap());
    states.add("C").parent("Nowhere");
    assert!(states.chart(Statechart).is_err());
    assert_eq!(hooks(|log| machine.switch(log, "B")), "-A +B");
}

#[test]
fn a_panic_during_a_move_poisons_the_machine() {
    let mut states = list("A");
    states.find("A").unwrap().on(Phase::Exit, |_, _| panic!("on purpose"));
    let mut machine = started(states.chart(Statechart).unwrap());
    catch_unwind(AssertUnwindSafe(|| migrate(&mut machine, &chart("B")))).unwrap_err();
    assert_eq!(machine.migrate(&mut Log::new(), &chart("B")), Err(Error::Poisoned));
}

#[test]
fn a_crowd_moves_as_its_machines_would_and_keeps_its_handles() {
    let (old, new) = (chart("A B C Menu"), chart("Menu Menu/Top C A"));
    let mut crowd = Crowd::new(old.clone());
    let mut ids = Vec::from_fn(100, |_| crowd.spawn(Log::new()));
    let gone = ids.remove(50);
    crowd.despawn(&(), gone).unwrap();
    let mut twins = Vec::new();
    for (index, &id) in ids.iter().enumerate() {
        let play = |machine: &mut Machine<Plan>, log: &mut Log| {
            machine.switch(log, ["A", "B", "C"][index % 3])?;
            if index % 2 == 0 { machine.push(log, "Menu").map(drop) } else { Ok(()) }
        };
        crowd.with(&(), id, play).unwrap();
        let (machine, log) = twins.push_mut((Machine::new(old.clone()), Log::new()));
        play(machine, log).unwrap();
    }

    let reports = crowd.migrate(&(), &new).unwrap();
    crowd.tick(&(), secs(1)).unwrap();
    for (&id, (machine, log)) in ids.iter().zip(&mut twins) {
        let expected = machine.migrate(log, &new).unwrap();
        let report = reports.iter().find(|(agent, _)| *agent == id).map(|(_, report)| report);
        assert_eq!(report, Some(&expected).filter(|report| !report.is_seamless()));
        machine.stop(log).unwrap();
        assert_eq!(crowd.despawn(&(), id).as_ref(), Ok(&*log));
    }
    assert_eq!(crowd.agent(gone), None);
}

#[test]
fn a_sleeping_agent_wakes_for_a_retuned_timer() {
    let fuse = |delay| {
        let mut states = list("Lit Gone");
        states.find("Lit").unwrap().after(secs(delay), "Gone");
        states.chart(Statechart).unwrap()
    };
    let mut crowd = Crowd::new(fuse(100));
    let id = crowd.spawn(Log::new());
    crowd.tick(&(), secs(2)).unwrap();
    assert_eq!(crowd.migrate(&(), &fuse(3)), Ok(vec![]));
    crowd.tick(&(), secs(1)).unwrap();
    assert!(crowd.is_in(id, "Gone"));
}

#[test]
fn a_new_region_enters_the_default_that_its_parallel_state_names_for_it() {
    let create_chart = |regions: &[&'static str]| {
        let mut states = States::<Life>::new();
        let defaults = regions.iter().map(|region| format!("{region}2"));
        states.add("All").kind(Kind::Parallel).start(To::from_iter(defaults));
        for region in regions {
            states.add(*region).parent("All");
            (1..=2).for_each(|number| _ = states.add(format!("{region}{number}")).parent(*region));
        }
        states.chart(Statechart).unwrap()
    };
    let mut machine = Machine::new(create_chart(&["A", "B"]));
    machine.switch(&mut (), "A1").unwrap();
    machine.migrate(&mut (), &create_chart(&["A", "B", "C"])).unwrap();
    assert!(machine.leaves().eq(["A1", "B2", "C2"]));
}
