//! A case's chart, declared through the builder.

use hfsm_core::{Built, EdgeOptions, Kind, Life, Own, State, StateBuilder, States, Step, To};

use crate::case::{self, Action, Case, Transition};
use crate::script::Script;

pub type Scripted = Own<Script, String>;
pub type CaseChart = Built<Life, Scripted>;

impl StateBuilder<Life, Scripted> for Case {
    fn build(&self, states: &mut States<Life, Scripted>) {
        set_default(states.root(), &self.chart);
        for child in &self.chart.children {
            self.add(states, child, None);
        }
    }
}

impl Case {
    fn add(
        &self,
        states: &mut States<Life, Scripted>,
        from: &case::State,
        parent: Option<&String>,
    ) {
        let kind = match from.kind {
            case::Kind::Atomic | case::Kind::Compound => Kind::Plain,
            case::Kind::Parallel => Kind::Parallel,
            case::Kind::Final => Kind::Final,
            case::Kind::HistoryShallow => Kind::ShallowHistory,
            case::Kind::HistoryDeep => Kind::DeepHistory,
        };
        let state = states.add(&from.id).kind(kind);
        if let Some(parent) = parent {
            state.parent(parent);
        }
        if !kind.is_history() {
            state.on(Life::Enter, traced(format!("enter:{}", from.id), &from.on_entry));
            state.on(Life::Exit, traced(format!("exit:{}", from.id), &from.on_exit));
        }
        set_default(state, from);
        for transition in &from.transitions {
            self.add_edges(state, from, transition);
        }
        for child in &from.children {
            self.add(states, child, Some(&from.id));
        }
    }

    /// Done notices are not events to the library, so a transition that lists some becomes several edges.
    fn add_edges(
        &self,
        state: &mut State<Life, Scripted>,
        source: &case::State,
        transition: &Transition,
    ) {
        let to = || To::from_iter(&transition.targets);
        let Some(events) = transition.events.clone() else {
            return set_options(state.always(to()), source, transition);
        };
        let awaited =
            events.iter().filter_map(|event| self.chart.find(event.strip_prefix("done.state.")?));
        // SCXML lets a transition wait for what can never be done, which the builder reports as a mistake.
        for parent in awaited.filter(|awaited| can_finish(awaited)) {
            set_options(state.on_done_of(&parent.id, to()), source, transition);
        }
        set_options(state.on_match(move |event| events.contains(event), to()), source, transition);
    }
}

fn set_options(edge: EdgeOptions<Life, Scripted>, source: &case::State, transition: &Transition) {
    let guarded = transition.clone();
    let edge = edge
        .label(&transition.id)
        .guard(move |script, step| script.allows(&guarded, step))
        .action(traced(format!("take:{}", transition.id), &transition.raise));
    let internal = transition.internal
        && source.kind == case::Kind::Compound
        && transition.targets.iter().all(|target| source.find(target).is_some());
    if !internal && !transition.local {
        edge.reenter();
    }
}

fn set_default(state: &mut State<Life, Scripted>, from: &case::State) {
    let actions = from.initial_raise.clone();
    if !actions.is_empty() {
        state
            .start(To::from_iter(&from.initial))
            .action(move |script, step| script.run(&actions, step));
    } else if !from.initial.is_empty() {
        state.start(To::from_iter(&from.initial));
    }
}

fn traced(line: String, actions: &[Action]) -> impl Fn(&mut Script, &mut Step<String>) + use<> {
    let actions = actions.to_vec();
    move |script, step| {
        script.trace.push(line.clone());
        script.run(&actions, step);
    }
}

fn can_finish(state: &case::State) -> bool {
    let mut children = state.children.iter();
    match state.kind {
        case::Kind::Parallel => children.all(|region| {
            matches!(region.kind, case::Kind::HistoryShallow | case::Kind::HistoryDeep)
                || can_finish(region)
        }),
        _ => children.any(|child| matches!(child.kind, case::Kind::Final)),
    }
}
