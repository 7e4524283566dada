//! One branch that is nested several times.

use crate::prelude::*;

fn say_state(probe: &mut Probe, step: &mut Step<Event>) {
    probe.remark(step.state());
}

mod library {
    use super::*;

    #[derive(SubChart, Clone, Copy, PartialEq, Debug)]
    #[chart(parameters(TIMEOUT, ON_ARRIVAL = say("arrived")), on_event(Cue("again"), Walk))]
    pub enum Approach {
        #[state(on(Phase::Enter, say_state), after(TIMEOUT, Done), check = answer)]
        #[state(on_event(Cue("arrive"), Self::Arrived, action = ON_ARRIVAL))]
        Walk,
        #[state(kind = Final)]
        Arrived,
        #[state(kind = Final)]
        Done,
    }
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Phase, context = Probed, rule = Statechart)]
enum Hunter {
    #[state(nest = library::Approach { TIMEOUT: secs(1) })]
    #[state(on_done_of(Arrived, Stalk), on_done(Done))]
    Chase,
    #[state(nest = library::Approach { TIMEOUT: secs(2), ON_ARRIVAL: |probe, _| probe.remark("pounce") })]
    #[state(on_done_of(Done, Chase.Walk))]
    Stalk,
    #[state(on(Phase::Enter, say_state))]
    Done,
}

struct Approach {
    timeout: Duration,
    remark: &'static str,
}

impl StateBuilder<Phase, Probed> for Approach {
    fn build(&self, states: &mut States<Phase, Probed>) {
        states.root().on_event(Cue("again"), "Walk");
        (states.add("Walk").on(Phase::Enter, say_state).check(answer))
            .after(self.timeout, "Done")
            .on_event(Cue("arrive"), "Arrived")
            .action(say(self.remark));
        states.add("Arrived").kind(Kind::Final);
        states.add("Done").kind(Kind::Final);
    }
}

const FIRST: Approach = Approach { timeout: secs(1), remark: "arrived" };
const SECOND: Approach = Approach { timeout: secs(2), remark: "pounce" };

impl Hunter {
    fn list_states() -> States<Phase, Probed> {
        let mut states = States::new();
        states.nest("Chase", &FIRST).on_done_of("Arrived", "Stalk").on_done("Done");
        states.nest("Stalk", &SECOND).on_done_of("Done", "Chase.Walk");
        states.add("Done").on(Phase::Enter, say_state);
        states
    }

    fn built() -> Built<Phase, Probed> {
        Self::list_states().chart(Statechart).unwrap()
    }
}

fn list_names(outline: &Outline) -> String {
    names(outline.states().skip(1).map(|state| outline.name(state)))
}

#[test]
fn each_use_has_its_own_states_and_parameters_and_its_final_states_are_routed() {
    both!(Hunter, |hunter| {
        hunter.probe.visiting = ["Chase.Walk", "Stalk.Walk"].map(Name::from).into();
        assert_eq!(
            list_names(hunter.outline()),
            "Chase Chase.Walk Chase.Arrived Chase.Done Stalk Stalk.Walk Stalk.Arrived Stalk.Done Done"
        );
        assert_eq!(hunter.start(), "(Chase.Walk)");
        assert_eq!(hunter.cue("arrive"), "(arrived) (Stalk.Walk)");
        assert_eq!(hunter.cue("again"), "(Stalk.Walk)");
        assert_eq!(hunter.tick(), "");
        assert_eq!(hunter.tick(), "(Chase.Walk)");
        assert_eq!(hunter.tick(), "(Done)");
        hunter.switch("Stalk");
        assert_eq!(hunter.cue("arrive"), "(pounce)");
        hunter.probe.visiting.clear();
    });
}

#[test]
fn a_name_that_a_hook_gives_means_a_state_of_its_own_sub_chart() {
    both!(Hunter, |hunter| {
        hunter.probe.visiting = ["Chase.Walk", "Stalk.Walk"].map(Name::from).into();
        hunter.start_in("Stalk");
        hunter.probe.answer = Some("Arrived");
        hunter.tick();
        assert_eq!(hunter.leaf_name().unwrap(), "Stalk.Arrived");
        hunter.start_in("Stalk.Walk");
        hunter.probe.answer = Some("Done");
        assert_eq!(hunter.tick(), "(Chase.Walk)");
        hunter.probe.visiting.clear();
    });
}

#[test]
fn an_ambiguous_name_from_outside_is_an_error_that_shows_a_path() {
    both!(Hunter, |hunter| {
        hunter.start();
        assert!(hunter.is_in("Chase.Walk") && !hunter.is_in("Walk") && !hunter.is_in("Stalk.Walk"));
        assert!(hunter.switch("Walk").contains("did you mean `Chase.Walk`?"));
    });
    let mut states = Hunter::list_states();
    states.find("Done").unwrap().on_event(Cue("back"), "Walk");
    assert_eq!(
        states.chart(Statechart).unwrap_err().to_string(),
        "`Done` names `Walk`, which several sub-charts have; write its path, such as `Chase.Walk`"
    );
}

#[test]
fn a_name_that_occurs_once_stays_short_and_its_path_resolves_too() {
    let mut states = States::new();
    states.nest("Chase", &FIRST);
    states.add("Rest").on_event(Cue("go"), "Walk").on_event(Cue("skip"), "Chase.Arrived");
    let chart = states.chart(Statechart).unwrap();
    assert_eq!(list_names(chart.outline()), "Chase Walk Arrived Done Rest");
    assert_eq!(chart.outline().find("Chase.Walk"), chart.outline().find("Walk"));
    assert_eq!(chart.outline().find("Rest.Walk"), None);
}

#[test]
fn a_sub_chart_may_have_a_state_with_the_name_at_which_it_is_nested() {
    let mut states = States::new();
    states.nest("Walk", &FIRST);
    let chart = states.chart(Statechart).unwrap();
    assert_eq!(list_names(chart.outline()), "Walk Walk.Walk Arrived Done");
}

#[test]
fn a_machine_survives_a_second_use_of_its_sub_chart_and_the_removal_of_that() {
    let (mut states, probe) = (States::new(), &mut Probe::default());
    probe.visiting = ["Walk", "Chase.Walk"].map(Name::from).into();
    states.nest("Chase", &FIRST);
    let mut hunter = Machine::new(states.chart(Statechart).unwrap());
    hunter.tick(probe, millis(400)).unwrap();

    states.nest("Stalk", &SECOND);
    assert!(hunter.migrate(probe, &states.chart(Statechart).unwrap()).unwrap().is_seamless());
    assert_eq!(
        (hunter.leaf().unwrap(), hunter.next_timeout()),
        ("Chase.Walk".into(), Some(millis(600)))
    );

    assert_eq!(states.remove("Stalk").len(), 4);
    assert!(hunter.migrate(probe, &states.chart(Statechart).unwrap()).unwrap().is_seamless());
    assert_eq!((hunter.leaf().unwrap(), hunter.next_timeout()), ("Walk".into(), Some(millis(600))));
}

#[test]
fn removing_a_state_of_one_use_leaves_the_other_alone() {
    let mut states = Hunter::list_states();
    assert!(states.find("Walk").is_none());
    assert_eq!(states.remove("Chase.Done").len(), 1);
    let chart = states.chart(Statechart).unwrap();
    let count_edges = |name| chart.outline().edges_from(chart.outline().find(name).unwrap()).len();
    assert_eq!([count_edges("Chase.Walk"), count_edges("Stalk.Walk")], [1, 2]);
}
