//! Broken properties, errors and panics, and their counterexamples.

use hfsm_core::{
    Chart, Counterexample, Error, Explorable, ExploreError, Explorer, Failure, Life, To,
};
use insta::assert_snapshot;

use crate::charts::{Knight, Order, SECOND, add_knight_inputs, create_explorer};

#[track_caller]
fn find_counterexample<D: Chart<Context: Explorable>>(explorer: &Explorer<D>) -> Counterexample {
    match explorer.explore() {
        Err(ExploreError::Failed(counterexample)) => *counterexample,
        other => panic!("expected a counterexample, found {other:?}"),
    }
}

#[test]
fn counterexample_has_the_code_of_a_scenario_with_the_same_trace() {
    let explorer = add_knight_inputs(Explorer::new(Knight::chart(), 1))
        .invariant_after_tick("dead once hp is 0", |knight, hp| {
            *hp > 0 || knight.is_in(Knight::Dead)
        });
    let counterexample = find_counterexample(&explorer);
    assert_snapshot!("paused_knight", counterexample);

    let mut scenario = explorer.create_scenario();
    scenario.start().send(Order::Pause).apply(&explorer, "hit").ticks(1);
    assert_eq!(scenario.to_string(), counterexample.trace);
}

#[test]
fn invariant_after_tick_lets_conditions_see_a_change_first() {
    let explorer = Explorer::new(Knight::chart(), 1).change("hit", |hp| *hp = 0).tick(SECOND);
    let is_consistent =
        |knight: &hfsm_core::TestMachine<Knight>, hp: &u8| *hp > 0 || knight.is_in("Dead");
    assert_eq!(
        explorer.clone().invariant_after_tick("dead", is_consistent).explore().unwrap().depth(),
        2
    );
    assert_eq!(find_counterexample(&explorer.invariant("dead", is_consistent)).inputs, ["hit"]);
}

#[test]
fn invariant_after_tick_is_checked_when_a_tick_leads_to_a_known_situation() {
    let explorer = create_explorer(|states| _ = states.add("A")).tick(SECOND);
    let counterexample = find_counterexample(&explorer.invariant_after_tick("never", |_, _| false));
    assert_eq!(counterexample.inputs, ["tick 1s"]);
}

#[test]
fn unreachable_goal_gives_the_nearest_situation_that_has_lost_it() {
    let explorer = create_explorer(|states| {
        states.add("Start").on_event("a", "Middle").on_event("b", "Done");
        states.add("Middle").on_event("a", "Start").on_event("b", "Left");
        states.add("Left").on_event("a", "Right");
        states.add("Right").on_event("a", "Left");
        states.add("Done");
    });
    let explorer =
        explorer.events(["a", "b"]).always_reachable("Done", |machine, _| machine.is_in("Done"));
    let counterexample = find_counterexample(&explorer);
    assert_eq!(counterexample.failure, Failure::Unreachable("Done".into()));
    assert_eq!(counterexample.situation.as_deref(), Some("Left | 0"));
    assert!(counterexample.scenario.ends_with(".send(\"a\")\n    .send(\"b\");"));
}

#[test]
fn error_of_the_machine_is_a_failure() {
    let explorer = create_explorer(|states| {
        states.add("Game").on_event("menu", To::push("Menu")).after(2 * SECOND, "Menu");
        states.add("Menu").on_event("back", To::POP);
    });
    let counterexample = find_counterexample(&explorer.events(["menu", "back"]).tick(SECOND));
    assert_eq!(counterexample.failure, Failure::Error(Error::EmptyStack));
    assert_snapshot!("empty_stack", counterexample);
}

#[test]
fn panic_in_a_hook_is_a_failure_with_the_trace_up_to_it() {
    let explorer = create_explorer(|states| {
        states.add("A").after(SECOND, "B");
        states.add("B").on(Life::Enter, |ammo, _| assert!(*ammo == 0, "ammo is {ammo}"));
    });
    let counterexample =
        find_counterexample(&explorer.wait_for_timer().change("load", |ammo| *ammo = 1));
    assert_snapshot!("panic", counterexample);
}

#[test]
fn failure_at_the_start_has_no_inputs_and_an_empty_exploration() {
    let explorer =
        create_explorer(|states| _ = states.add("A").on(Life::Enter, |_, _| panic!("at once")));
    let counterexample = find_counterexample(&explorer);
    assert_eq!(
        (counterexample.failure, counterexample.inputs),
        (Failure::Panic("at once".into()), vec![])
    );

    let exploration = explorer.explore_partially();
    assert_eq!(exploration.build_table().to_string(), "incomplete: the run panicked: at once\n");
    assert!(
        exploration.find_paths_to_states().is_empty()
            && exploration.find_covering_paths().is_empty()
    );
    assert!(
        exploration.to_string().starts_with("incomplete: the run panicked: at once\nsituations: 0")
    );
}

#[test]
fn panic_in_a_predicate_is_a_failure() {
    let explorer = create_explorer(|states| _ = states.add("A")).change("set", |index| *index = 1);
    let counterexample =
        find_counterexample(&explorer.invariant("index", |_, index| [true][usize::from(*index)]));
    assert!(
        matches!(counterexample.failure, Failure::Panic(message) if message.contains("out of bounds"))
    );
    assert_eq!(counterexample.inputs, ["set"]);
}

#[test]
fn event_with_a_payload_and_a_second_dt_are_applied_by_name() {
    let explorer = (Explorer::new(Knight::chart(), 1).tick(SECOND / 4).tick(SECOND))
        .events([Order::Taunt { volume: 9 }, Order::Attack])
        .invariant("never back", |knight, _| knight.previous() != Some(Knight::Swing));
    let script = find_counterexample(&explorer).scenario;
    assert!(script.ends_with(r#".apply(&explorer, "send Taunt { volume: 9 }");"#), "{script}");

    let explorer =
        (Explorer::new(Knight::chart(), 1).tick(SECOND / 4).tick(SECOND).events([Order::Attack]))
            .invariant("young", |knight, _| knight.time_in(Knight::Swing) < Some(SECOND));
    assert!(find_counterexample(&explorer).scenario.ends_with(r#".apply(&explorer, "tick 1s");"#));
}

#[test]
fn ambiguous_inputs_and_an_invariant_that_is_never_checked_are_refused() {
    let explorer = create_explorer(|states| _ = states.add("A"));
    let error = explorer.clone().events(["go", "go"]).explore().unwrap_err();
    assert_snapshot!(error, @r#"two inputs are named `send "go"`; remove or rename one"#);
    let error = explorer.invariant_after_tick("rule", |_, _| false).explore().unwrap_err();
    assert_snapshot!(error, @"`rule` is checked after ticks, but no input ticks; add `tick` or `wait_for_timer`");
}

#[test]
#[should_panic = "no input is named `hti` in Explorer { inputs: [hit], .. }"]
fn scenario_refuses_an_unknown_input() {
    let explorer = Explorer::new(Knight::chart(), 1).change("hit", |hp| *hp = 0);
    explorer.create_scenario().apply(&explorer, "hti");
}
