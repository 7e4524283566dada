//! From a blueprint to a chart: random edges, and the agent's hooks.

use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Built, EnterUpdate, Kind, Lifecycle, Limits, State, Statechart, States, To};

use crate::agent::{Agent, Cx, Event, Step, Tally, name};
use crate::blueprint::{Blueprint, Hooks, Node};
use crate::cases::{Draw, is_replay};
use crate::rules::{HandOver, Phase, Rule, Sluggish};

/// Low enough for random runs to pass them.
pub const LIMITS: Limits = Limits { cascade: 8, stack: 2 };

// The chances in percent that a condition, an `always` guard and any other guard hold.
pub const WHEN_CHANCE: u8 = 15;
pub const ALWAYS_CHANCE: u8 = 12;
pub const GUARD_CHANCE: u8 = 60;

/// The edges and the optional hooks of one state, from which both chart forms are made.
#[derive(Default)]
pub struct Wiring {
    pub edges: Vec<EdgeSpec>,
    pub has_behavior: bool,
    /// The phases that have a closure.
    pub closure_phases: Vec<Phase>,
    pub has_veto: bool,
    pub check: Option<Check>,
    /// The states that the `choose` hook picks from.
    pub choices: Option<Vec<usize>>,
    /// The state that an update hook passes to `Step::switch`.
    pub requested_state: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Check {
    AnyState,
    State(usize),
}

pub struct EdgeSpec {
    pub trigger: Trigger,
    pub destination: Destination,
    /// Distinguishes this edge's guards from the other guards of its state.
    pub salt: u64,
    pub has_guard: bool,
    pub has_action: bool,
    pub is_forced: bool,
    pub reenters: bool,
    /// An event edge defers its event instead, with this timeout.
    pub deferral: Option<Option<Duration>>,
    pub held_for: Option<Duration>,
    pub cooldown: Option<Duration>,
}

#[derive(Clone, Copy)]
pub enum Trigger {
    Start,
    When,
    After(Duration),
    AfterTicks(u32),
    AfterWith,
    Every(Duration),
    Always,
    Done(usize),
    Event(Event),
}

pub enum Destination {
    Stay,
    Revert,
    Push(usize),
    Pop,
    States(Vec<usize>),
}

impl Wiring {
    fn apply(self, state: &mut State<Phase, Cx>) {
        if self.has_behavior {
            state.saved_behavior(Tally::default());
        }
        for &phase in &self.closure_phases {
            state.on(phase, move |agent, step| agent.live(phase, step));
        }
        if let Some(target) = self.requested_state {
            state.on(Phase::Update, move |agent, step| {
                if agent.should_switch(step) {
                    step.switch(name(target));
                }
            });
        }
        if self.has_veto {
            state.can_exit(|agent, step| agent.allows(step, 1, 50));
        }
        match self.check {
            Some(Check::AnyState) => _ = state.check(Agent::suggest),
            Some(Check::State(target)) => {
                state.check(move |agent, step| agent.should_switch(step).then(|| name(target)));
            }
            None => {}
        }
        if let Some(among) = self.choices {
            state.choose(move |agent, _| agent.choose(&among));
        }
        self.edges.iter().for_each(|edge| edge.apply(state));
    }
}

impl EdgeSpec {
    fn new(trigger: Trigger, destination: Destination, salt: u64) -> Self {
        let (has_guard, has_action, is_forced, reenters) = Default::default();
        Self {
            trigger,
            destination,
            salt,
            has_guard,
            has_action,
            is_forced,
            reenters,
            deferral: None,
            held_for: None,
            cooldown: None,
        }
    }

    fn apply(&self, state: &mut State<Phase, Cx>) {
        let salt = self.salt;
        let guard = |chance| move |agent: &Agent, step: &Step| agent.allows(step, salt, chance);
        if let (Trigger::Event(deferred), Some(timeout)) = (self.trigger, self.deferral) {
            state.defer(move |&event| event == deferred, timeout);
            return;
        }
        let to = match &self.destination {
            Destination::Stay => To::STAY,
            Destination::Revert => To::REVERT,
            Destination::Push(target) => To::push(name(*target)),
            Destination::Pop => To::POP,
            Destination::States(targets) => targets.iter().copied().map(name).collect(),
        };
        let mut edge = match self.trigger {
            Trigger::Start => state.start(to),
            Trigger::When => state.when(guard(WHEN_CHANCE), to),
            Trigger::After(delay) => state.after(delay, to),
            Trigger::AfterTicks(tick_count) => state.after_ticks(tick_count, to),
            Trigger::AfterWith => state.after_with(Agent::delay, to),
            Trigger::Every(period) => state.every(period, Agent::repeat),
            Trigger::Always => state.always(to).guard(guard(ALWAYS_CHANCE)),
            Trigger::Done(awaited) => state.on_done_of(name(awaited), to),
            Trigger::Event(event) => state.on_event(event, to),
        };
        if self.has_guard {
            edge = edge.guard(guard(GUARD_CHANCE));
        }
        if self.has_action {
            edge = edge.action(Agent::act);
        }
        if let Some(duration) = self.held_for {
            edge = edge.held_for(duration);
        }
        if let Some(duration) = self.cooldown {
            edge = edge.cooldown(duration);
        }
        if self.is_forced {
            edge = edge.force();
        }
        if self.reenters {
            edge.reenter();
        }
    }
}

impl Blueprint {
    pub fn chart(&self) -> Built<Phase, Cx> {
        self.build(&self.create_states())
    }

    pub fn create_states(&self) -> States<Phase, Cx> {
        if is_replay() {
            println!("{:?} {:?}", self.rule, self.style);
            self.nodes.iter().for_each(|node| println!("{node:?}"));
        }
        let mut states = States::new();
        states.clone_events().save_events().limits(LIMITS);
        for node in &self.nodes {
            let state = match node.number {
                0 => states.root(),
                number => states.add(name(number)).kind(node.kind),
            };
            if node.parent != 0 {
                state.parent(name(node.parent));
            }
            self.draw_wiring(node).apply(state);
        }
        states
    }

    /// Makes `states` a chart under this blueprint's rule.
    pub fn build(&self, states: &States<Phase, Cx>) -> Built<Phase, Cx> {
        match self.rule {
            Rule::Statechart => states.chart(Statechart),
            Rule::EnterUpdate => states.chart(EnterUpdate),
            Rule::HandOver => states.chart(HandOver),
            Rule::Sluggish => states.chart(Sluggish),
        }
        .unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn draw_wiring(&self, node: &Node) -> Wiring {
        let rng = &mut Rng::with_seed(node.seed);
        let mut wiring = Wiring::default();
        wiring.edges.extend(self.draw_default(node, &mut rng.fork()));
        if node.kind.is_history() {
            return wiring;
        }
        self.draw_hooks(&mut wiring, node, &mut rng.fork());
        // A root with nothing at all is left out of every chain.
        if node.number != 0 || node.hooks != Hooks::None {
            for _ in 0..rng.u8(..5) {
                wiring.edges.push(self.draw_edge(node, &mut rng.fork()));
            }
        }
        wiring
    }

    fn draw_default(&self, node: &Node, rng: &mut Rng) -> Option<EdgeSpec> {
        let mut among = self.below(node.number);
        if node.kind.is_history() {
            among = self.below(node.parent);
            among.retain(|&other| {
                !(self.node(other).kind.is_history() && self.node(other).parent == node.parent)
            });
        }
        (!among.is_empty() && rng.percent(40)).then(|| {
            let edge = EdgeSpec::new(Trigger::Start, self.draw_targets(&among, rng), 0);
            EdgeSpec { has_action: rng.percent(25), ..edge }
        })
    }

    fn draw_hooks(&self, wiring: &mut Wiring, node: &Node, rng: &mut Rng) {
        match node.hooks {
            Hooks::None => return,
            Hooks::Behavior => wiring.has_behavior = true,
            Hooks::Closures | Hooks::AllButUpdate => {
                wiring.closure_phases = Phase::ALL.to_vec();
                (wiring.closure_phases)
                    .retain(|&phase| phase != Phase::Update || node.hooks == Hooks::Closures);
            }
        }
        wiring.has_veto = self.style.vetoes && rng.percent(35);
        wiring.check = (self.style.conditions && rng.percent(15)).then_some(Check::AnyState);
        let mut among = self.below(node.number);
        if self.style.choices && !among.is_empty() && rng.percent(40) {
            // Now and then a bad choice, so that a switch fails half way through its planning.
            among.extend(rng.percent(20).then(|| rng.pick(&self.below(0))));
            wiring.choices = Some(among);
        }
        if self.style.constant_targets {
            match (rng.u8(..4), rng.pick(&self.below(0))) {
                (0, target) => wiring.check = Some(Check::State(target)),
                (1, target) => wiring.requested_state = Some(target),
                _ => {}
            }
        }
    }

    fn can_finish(&self, number: usize) -> bool {
        let mut children =
            self.nodes[1..].iter().filter(|node| node.parent == number && !node.kind.is_history());
        match self.node(number).kind {
            Kind::Parallel => children.all(|region| self.can_finish(region.number)),
            _ => children.any(|child| child.kind == Kind::Final),
        }
    }

    fn draw_edge(&self, node: &Node, rng: &mut Rng) -> EdgeSpec {
        let (style, destination) = (self.style, self.draw_destination(node, &mut rng.fork()));
        let (salt, span) = (rng.u64(..), Duration::from_millis(rng.u64(..60)));
        let awaited = rng.pick(&[node.number, node.number, node.parent]);
        let can_be_done = style.finals && awaited != 0 && self.can_finish(awaited);
        let trigger = match rng.u8(..16) {
            0 | 1 if style.conditions => Trigger::When,
            2 | 3 if style.timers => Trigger::After(span),
            4 if style.timers => Trigger::AfterTicks(rng.u32(..5)),
            5 if style.timers => Trigger::AfterWith,
            6 if style.timers => Trigger::Every(span + Duration::from_millis(3)),
            7 | 8 if style.always => Trigger::Always,
            9..12 if can_be_done => Trigger::Done(awaited),
            _ => Trigger::Event(Event::random(rng)),
        };
        EdgeSpec {
            has_guard: rng.percent(25),
            has_action: rng.percent(40),
            is_forced: rng.percent(15),
            reenters: rng.percent(20),
            deferral: (style.postpones && rng.percent(30)).then(|| rng.bool().then_some(span)),
            held_for: (style.countdowns && matches!(trigger, Trigger::When) && rng.bool())
                .then(|| span / 8),
            cooldown: (style.countdowns && rng.percent(30)).then(|| span * 2),
            ..EdgeSpec::new(trigger, destination, salt)
        }
    }

    fn draw_destination(&self, node: &Node, rng: &mut Rng) -> Destination {
        let among = self.below(if rng.percent(60) { node.parent } else { 0 });
        match rng.u8(..20) {
            0 | 1 => Destination::Stay,
            2 => Destination::Revert,
            3..6 if self.style.pushes => Destination::Push(rng.pick(&among)),
            6 | 7 if self.style.pushes => Destination::Pop,
            _ => self.draw_targets(&among, rng),
        }
    }

    fn draw_targets(&self, among: &[usize], rng: &mut Rng) -> Destination {
        let mut targets = vec![rng.pick(among)];
        for _ in 0..if self.style.regions && rng.bool() { 3 } else { 0 } {
            let another = rng.pick(among);
            if targets.iter().all(|&target| self.can_coexist(target, another)) {
                targets.push(another);
            }
        }
        Destination::States(targets)
    }
}
