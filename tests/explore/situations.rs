//! What distinguishes two situations, and what does not.

use hfsm_core::{
    Behavior, EnterUpdate, ExploreError, Explorer, InWorld, Kind, Life, Name, Own, Statechart,
    States, Step,
};
use insta::assert_snapshot;

use crate::charts::{Cx, SECOND, create_explorer, list_sources};
use crate::rules::{Phase, Sluggish};

#[test]
fn age_and_previous_state_do_not_count_if_nothing_reads_them() {
    let explorer = create_explorer(|states| {
        states.add("A").on_event("x", "B").on_event("y", "C");
        states.add("B").on_event("y", "C");
        states.add("C").on_event("x", "A");
    });
    let exploration = explorer.events(["x", "y"]).tick(SECOND).explore().unwrap();
    assert_eq!(list_sources(&exploration), ["A | 0", "B | 0", "C | 0"]);
}

#[test]
fn previous_state_counts_once_a_hook_or_the_host_reads_it() {
    let declare = |states: &mut States<Life, Cx>| {
        states.add("A").on_event("x", "B").on_event("y", "C");
        states.add("B").on_event("y", "C");
        states.add("C");
    };
    let by_hook = create_explorer(|states| {
        declare(states);
        states.find("C").unwrap().check(|_, step| (*step.previous()? == "B").then_some("Secret"));
        states.add("Secret");
    });
    assert!(by_hook.events(["x", "y"]).tick(SECOND).explore().unwrap().find_missed().is_empty());

    let by_host =
        create_explorer(declare).call("back", |machine, cx| Ok(machine.revert(cx).is_ok()));
    let sources = list_sources(&by_host.events(["x", "y"]).explore().unwrap());
    assert!(
        sources.contains(&"C [previous A] | 0".into())
            && sources.contains(&"C [previous B] | 0".into())
    );
}

#[test]
fn history_timers_and_the_parked_request_count() {
    let explorer = create_explorer(|states| {
        states.add("On").on_event("power", "Off");
        states.add("Last").parent("On").kind(Kind::ShallowHistory);
        states.add("Low").parent("On").on_event("up", "High");
        states
            .add("High")
            .parent("On")
            .after_ticks(2, "Low")
            .force()
            .can_exit(|_, step| !step.is_heading_to("Low"));
        states.add("Off").on_event("power", "Last");
    });
    let explorer = explorer.events(["power", "up"]).tick(SECOND).call("park", |machine, cx| {
        if machine.is_in("High") { machine.park(cx, "Low").map(drop) } else { Ok(()) }
    });
    assert_snapshot!("history_and_parked", list_sources(&explorer.explore().unwrap()).join("\n"));
}

#[test]
fn timeout_that_stays_refused_does_not_make_the_search_infinite() {
    let explorer = create_explorer(|states| {
        states.add("A").after(SECOND, "B").guard(|value, _| *value == 1);
        states.add("B");
    });
    let exploration = explorer.tick(SECOND).change("allow", |value| *value = 1).explore().unwrap();
    assert_eq!(
        list_sources(&exploration),
        ["A | 0", "A | 1", "A [A after 1s: due] | 0", "A [A after 1s: due] | 1"]
    );
}

#[test]
fn rule_that_counts_ticks_has_one_situation_for_each_count_that_it_reads() {
    let mut states = States::<Phase>::new();
    states.add("A").on(Phase::Update, |_, _| {});
    let exploration =
        Explorer::new(states.chart(Sluggish).unwrap(), ()).tick(SECOND).explore().unwrap();
    let expected =
        ["A", "A [A.Wake pending]", "A [A.WindUp #1]", "A [A.WindUp #2]", "A [A.WindUp #3]"];
    assert_eq!(list_sources(&exploration), expected);
}

#[test]
fn pending_entry_counts_and_a_trigger_delivers_it() {
    let mut states = States::<Phase>::new();
    states.add("A").on(Phase::Enter, |_, _| {}).on(Phase::Render, |_, _| {});
    let explorer =
        Explorer::new(states.chart(EnterUpdate).unwrap(), ()).trigger(Phase::Render, SECOND);
    assert_snapshot!(explorer.explore().unwrap().build_table(), @r"
    start -> A [A.Enter pending]

    A
      trigger Render 1s -> A: A.Render

    A [A.Enter pending]
      trigger Render 1s -> A: A.Enter A.Render
    ");
}

#[derive(Clone, Hash, Debug)]
struct Combo(u8);

impl Behavior<Life, Cx> for Combo {
    fn execute(&mut self, phase: Life, _: &mut u8, _: &mut Step<&'static str>) {
        self.0 += u8::from(phase == Life::Update);
    }

    fn check(&self, _: &u8, _: &Step<&'static str>) -> Option<Name> {
        (self.0 == 2).then(|| "Done".into())
    }
}

#[test]
fn data_counts_and_must_be_registered() {
    let explorer = create_explorer(|states| {
        states.add("Hit").behavior(Combo(0));
        states.add("Done");
    });
    let explorer = explorer.tick(SECOND);
    assert!(
        explorer.explore().unwrap_err().to_string().starts_with("cannot compare the data of `Hit`")
    );
    let by_hash = explorer.clone().data::<Combo>().explore().unwrap();
    assert_eq!(list_sources(&by_hash), ["Hit [Hit = Combo(0)] | 0", "Hit [Hit = Combo(1)] | 0"]);
    let by_key = explorer.data_by(|combo: &Combo| combo.0).explore().unwrap();
    assert_eq!(list_sources(&by_key), ["Hit [Hit = 0] | 0", "Hit [Hit = 1] | 0"]);
}

#[test]
fn abstraction_merges_contexts_that_are_not_hash() {
    let mut states = States::<Life, Own<f32>>::new();
    states.add("Far").when(|distance, _| *distance < 5.0, "Near");
    states.add("Near").when(|distance, _| *distance >= 5.0, "Far");
    let exploration =
        Explorer::abstracted(states.chart(Statechart).unwrap(), 9.0, |distance| *distance < 5.0)
            .change("approach", |distance| *distance /= 3.0)
            .change("retreat", |distance| *distance += 7.0)
            .tick(SECOND)
            .explore();
    assert_eq!(
        list_sources(&exploration.unwrap()),
        ["Far | false", "Far | true", "Near | false", "Near | true"]
    );
}

#[test]
fn borrowed_context_is_explored_as_a_pair_of_agent_and_world() {
    let mut states = States::<Life, InWorld<u8, bool>>::new();
    states.add("Dry").when(|cx, _| *cx.world, "Wet");
    states.add("Wet").on(Life::Enter, |cx, _| *cx.agent = 1);
    let explorer = Explorer::new(states.chart(Statechart).unwrap(), (0, false))
        .change("rain", |(_, is_raining)| *is_raining = true)
        .tick(SECOND);
    assert_eq!(explorer.explore().unwrap().situation_count(), 3);
    assert_eq!(explorer.create_scenario().apply(&explorer, "rain").ticks(1).context(), &(1, true));
}

#[test]
fn deferred_and_delayed_events_count() {
    let explorer = create_explorer(|states| {
        states.clone_events();
        let is_first_job = |value: &u8, _: &Step<_>| *value == 0;
        (states.add("Busy").on(Life::Enter, |_, step| step.raise_after(2 * SECOND, "ready")))
            .defer(|event| *event == "job", None)
            .label("job")
            .guard(is_first_job)
            .action(|value, _| *value = 1)
            .on_event("ready", "Idle");
        states.add("Idle").on_event("job", "Done");
        states.add("Done");
    });
    let explorer = explorer.events(["job"]).tick(SECOND);
    assert!(matches!(explorer.explore(), Err(ExploreError::OpaqueData(_))));
    assert_snapshot!("postponed", explorer.data::<&str>().explore().unwrap().build_table());
}

#[test]
fn machine_that_cannot_be_cloned_fails_with_the_reason() {
    let explorer = create_explorer(|states| {
        states.add("A").on_event("go", "B");
        states.add("B").data(|_, _| Ok(7_u8));
    });
    assert_snapshot!("not_cloneable", explorer.events(["go"]).data::<u8>().explore().unwrap_err());
}
