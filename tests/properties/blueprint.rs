//! Random trees of states.

use std::sync::Arc;

use fastrand::Rng;
use hfsm_core::Kind;

use crate::agent::{Cast, NUMBERS};
use crate::cases::Draw;
use crate::rules::Rule;

#[derive(Clone, Debug)]
pub struct Blueprint {
    pub rule: Rule,
    pub style: Style,
    /// The root first, and every parent before its children.
    pub nodes: Vec<Node>,
}

/// What a chart may use. The engine takes short cuts for charts that lack a feature, so each is left
/// out of many.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub regions: bool,
    pub history: bool,
    pub finals: bool,
    pub conditions: bool,
    pub timers: bool,
    pub always: bool,
    pub pushes: bool,
    pub vetoes: bool,
    pub choices: bool,
    pub updates: bool,
    pub data: bool,
    /// Hooks that always name the same state, which a derived chart knows while compiling.
    pub constant_targets: bool,
    /// Deferred and delayed events.
    pub postpones: bool,
    /// Hooks that fail at random.
    pub fails: bool,
    /// Cooldowns and `held_for`.
    pub countdowns: bool,
    pub temper: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub number: usize,
    /// The root is its own parent.
    pub parent: usize,
    pub kind: Kind,
    pub hooks: Hooks,
    /// Decides the edges.
    pub seed: u64,
}

/// Which phases a state listens to, and how.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Hooks {
    None,
    AllButUpdate,
    Closures,
    Behavior,
}

impl Style {
    pub fn random(rng: &mut Rng) -> Self {
        Self {
            regions: rng.percent(55),
            history: rng.percent(55),
            finals: rng.percent(50),
            conditions: rng.percent(60),
            timers: rng.percent(75),
            always: rng.percent(40),
            pushes: rng.percent(50),
            vetoes: rng.percent(60),
            choices: rng.percent(35),
            updates: rng.percent(75),
            data: rng.percent(50),
            constant_targets: false,
            postpones: false,
            fails: false,
            countdowns: false,
            temper: rng.pick(&[0, 0, 2, 5, 15]),
        }
    }
}

impl Blueprint {
    pub fn random(rng: &mut Rng) -> Self {
        let mut blueprint = Self::with(rng.pick(&Rule::ALL), Style::random(rng), rng);
        let rng = &mut Rng::with_seed(blueprint.nodes[0].seed);
        (blueprint.style.postpones, blueprint.style.fails) = (rng.percent(35), rng.percent(35));
        // A cooldown gives an empty root a visit, which an edit could then add or remove unreported.
        blueprint.style.countdowns = blueprint.nodes[0].hooks != Hooks::None && rng.percent(70);
        blueprint
    }

    pub fn with(rule: Rule, style: Style, rng: &mut Rng) -> Self {
        let mut blueprint = Self { rule, style, nodes: Vec::new() };
        let hooks = if rng.bool() { Hooks::None } else { blueprint.random_hooks(rng) };
        blueprint.nodes.push(Node {
            number: 0,
            parent: 0,
            kind: Kind::Plain,
            hooks,
            seed: rng.u64(..),
        });
        for _ in 0..rng.u8(2..20) {
            blueprint.grow(rng);
        }
        blueprint.mend();
        blueprint
    }

    pub fn cast(&self) -> Arc<Cast> {
        let watched =
            self.nodes.iter().filter(|node| node.hooks != Hooks::None && !node.kind.is_history());
        Arc::new(Cast {
            rule: self.rule,
            states: self.below(0),
            watched: watched.map(|node| node.number).collect(),
            temper: self.style.temper,
            postpones: self.style.postpones,
            fails: self.style.fails,
        })
    }

    pub fn node(&self, number: usize) -> &Node {
        self.nodes.iter().find(|node| node.number == number).expect("a state of this blueprint")
    }

    /// The proper descendants of `outer`.
    pub fn below(&self, outer: usize) -> Vec<usize> {
        let mut found = Vec::new();
        for node in &self.nodes[1..] {
            if node.parent == outer || found.contains(&node.parent) {
                found.push(node.number);
            }
        }
        found
    }

    /// Whether one edge may name both: they lie in different regions of one state.
    pub fn can_coexist(&self, a: usize, b: usize) -> bool {
        let chain = |number| {
            let node = self.node(number);
            let start = if node.kind.is_history() { node.parent } else { number };
            Vec::from_iter(std::iter::successors(Some(start), |&state| {
                (state != 0).then(|| self.node(state).parent)
            }))
        };
        let (a, b) = (chain(a), chain(b));
        let common = *a.iter().find(|state| b.contains(state)).expect("the root is common");
        common != a[0] && common != b[0] && self.node(common).kind == Kind::Parallel
    }

    pub fn grow(&mut self, rng: &mut Rng) {
        self.add_state(NUMBERS, rng);
    }

    /// Adds a random state, unless its number would reach `number_limit`.
    pub fn add_state(&mut self, number_limit: usize, rng: &mut Rng) {
        let number = self.nodes.iter().map(|node| node.number + 1).max().unwrap_or(0);
        let (parent, kind, hooks) = (
            self.random_parent(self.nodes.len(), rng),
            self.random_kind(rng),
            self.random_hooks(rng),
        );
        if number < number_limit {
            self.nodes.push(Node { number, parent, kind, hooks, seed: rng.u64(..) });
        }
    }

    /// One of the first `count` states, with a liking for parallel ones.
    pub fn random_parent(&self, count: usize, rng: &mut Rng) -> usize {
        let weight = |node: &Node| match node.kind {
            Kind::Parallel => 4,
            Kind::Plain => 2,
            _ => 0,
        };
        let tickets = self.nodes[..count]
            .iter()
            .flat_map(|node| std::iter::repeat_n(node.number, weight(node)));
        rng.pick(&Vec::from_iter(tickets))
    }

    pub fn random_kind(&self, rng: &mut Rng) -> Kind {
        match rng.u8(..20) {
            0..4 if self.style.regions => Kind::Parallel,
            4..8 if self.style.finals => Kind::Final,
            8..10 if self.style.history => Kind::ShallowHistory,
            10..12 if self.style.history => Kind::DeepHistory,
            _ => Kind::Plain,
        }
    }

    fn random_hooks(&self, rng: &mut Rng) -> Hooks {
        match rng.u8(..8) {
            0 => Hooks::None,
            1..3 if self.style.data => Hooks::Behavior,
            3..7 if self.style.updates => Hooks::Closures,
            _ => Hooks::AllButUpdate,
        }
    }

    /// Makes plain each state whose kind does not fit its place.
    pub fn mend(&mut self) {
        for index in 1..self.nodes.len() {
            let Node { number, parent, kind, .. } = self.nodes[index];
            let has_children = self.nodes.iter().any(|node| node.parent == number);
            let has_ordinary_sibling =
                self.nodes[1..].iter().any(|node| node.parent == parent && !node.kind.is_history());
            let fits = match kind {
                Kind::Plain => true,
                Kind::Parallel => has_children,
                // As the first state, it would end most runs before they begin.
                Kind::Final => {
                    !has_children && self.node(parent).kind != Kind::Parallel && index > 1
                }
                Kind::ShallowHistory | Kind::DeepHistory => {
                    !has_children && parent != 0 && has_ordinary_sibling
                }
            };
            if !fits {
                self.nodes[index].kind = Kind::Plain;
            }
        }
    }
}
