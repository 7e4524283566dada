//! Random charts whose hooks work on a context with few values, so that a search can end.

use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Behavior, Built, EnterUpdate, Kind, Own, State, Statechart, States, To};

use crate::agent::{Event, Step, name, number};
use crate::blueprint::{Blueprint, Hooks, Node, Style};
use crate::cases::Draw;
use crate::rules::{HandOver, Phase, Rule, Sluggish};
use crate::wiring::{Destination, EdgeSpec, LIMITS, Trigger};

pub type Chart = Built<Phase, Cx>;
type Cx = Own<u8, Event>;

/// How many values the context has.
pub const VALUE_COUNT: u8 = 3;
pub const DT: Duration = Duration::from_millis(10);
/// The age that some guards wait for.
pub const GUARD_AGE: Duration = Duration::from_millis(30);

/// State data that counts its phases modulo 3, and vetoes at 2.
#[derive(Clone, Hash, Default, Debug, serde::Serialize, serde::Deserialize)]
pub struct Counter(pub u8);

impl Behavior<Phase, Cx> for Counter {
    fn execute(&mut self, _: Phase, _: &mut u8, _: &mut Step) {
        self.0 = (self.0 + 1) % 3;
    }

    fn can_exit(&self, _: &u8, _: &Step) -> bool {
        self.0 != 2
    }
}

pub fn draw_chart(rng: &mut Rng) -> Chart {
    let mut blueprint = Blueprint::with(rng.pick(&Rule::ALL), Style::random(rng), rng);
    blueprint.nodes.truncate(rng.usize(4..12));
    // Few random trees this small have history. `mend` makes the state plain where it does not fit.
    let (number, parent) = (blueprint.nodes.len(), rng.pick(&blueprint.nodes).parent);
    let kind = rng.pick(&[Kind::ShallowHistory, Kind::DeepHistory]);
    blueprint.nodes.push(Node { number, parent, kind, hooks: Hooks::None, seed: rng.u64(..) });
    blueprint.mend();
    let mut states = States::new();
    states.limits(LIMITS);
    for node in &blueprint.nodes {
        let state = match (node.number, node.parent) {
            (0, _) => states.root(),
            (number, 0) => states.add(name(number)).kind(node.kind),
            (number, parent) => states.add(name(number)).kind(node.kind).parent(name(parent)),
        };
        add_hooks(state, &blueprint, node, rng);
    }
    let chart = match blueprint.rule {
        Rule::Sluggish => states.chart(Sluggish),
        Rule::HandOver => states.chart(HandOver),
        Rule::EnterUpdate => states.chart(EnterUpdate),
        Rule::Statechart => states.chart(Statechart),
    };
    chart.unwrap()
}

fn add_hooks(state: &mut State<Phase, Cx>, blueprint: &Blueprint, node: &Node, rng: &mut Rng) {
    let wiring = blueprint.draw_wiring(node);
    let (target, value) = (name(rng.pick(&blueprint.below(0))), rng.u8(..VALUE_COUNT));
    if wiring.has_behavior {
        state.saved_behavior(Counter::default());
    }
    if wiring.has_veto {
        state.can_exit(move |context, _| *context != value);
    }
    if let Some(choices) = wiring.choices {
        state.choose(move |context, _| {
            choices.get(usize::from(*context)).map(|&choice| name(choice))
        });
    }
    if !wiring.closure_phases.is_empty() {
        let request = rng.u8(..8);
        state.on(Phase::Update, move |context, step| match request {
            _ if *context != value => {}
            0 => step.park(&target),
            1 => step.raise(Event(0)),
            2 if step.previous() == Some(&target) => advance_value(context, step),
            3 => step.revert(),
            _ => {}
        });
    }
    wiring.edges.iter().for_each(|edge| add_edge(state, edge));
    if !node.kind.is_history() && rng.bool() {
        // The last state is usually history.
        state.on_event(Event::random(rng), name(blueprint.nodes.len() - 1));
        state.on_event(Event::random(rng), name(rng.pick(&blueprint.below(0))));
    }
}

fn advance_value(context: &mut u8, _: &mut Step) {
    *context = (*context + 1) % VALUE_COUNT;
}

fn add_edge(state: &mut State<Phase, Cx>, spec: &EdgeSpec) {
    let salt = spec.salt;
    let guard = move |context: &u8, step: &Step| match salt % 5 {
        4 => step.previous().is_some_and(|previous| number(previous).is_multiple_of(2)),
        3 => step.time_in_state() >= GUARD_AGE,
        value => u64::from(*context) == value,
    };
    // Half ticks, so that a wait and a tick differ but have a large common divisor.
    let round = |span: Duration| DT / 2 * (span.as_millis() as u32).div_ceil(8);
    let to = match spec.destination {
        Destination::States(ref targets) => targets.iter().map(|&target| name(target)).collect(),
        Destination::Push(target) => To::push(name(target)),
        Destination::Pop => To::POP,
        Destination::Revert => To::REVERT,
        Destination::Stay => To::STAY,
    };
    let edge = match spec.trigger {
        Trigger::Event(event) => state.on_event(event, to),
        Trigger::Done(awaited) => state.on_done_of(name(awaited), to),
        Trigger::Always => state.always(to).guard(guard),
        Trigger::When => state.when(guard, to),
        Trigger::Every(period) => state.every(round(period), advance_value),
        Trigger::After(delay) => state.after(round(delay), to),
        Trigger::AfterTicks(tick_count) => state.after_ticks(tick_count, to),
        Trigger::AfterWith => state.after_with(|context, _| DT * u32::from(*context), to),
        Trigger::Start => state.start(to),
    };
    let edge = if spec.has_guard { edge.guard(guard) } else { edge };
    let edge = if spec.has_action { edge.action(advance_value) } else { edge };
    let edge = if spec.is_forced { edge.force() } else { edge };
    if spec.reenters {
        edge.reenter();
    }
}
