//! Random edges on a random tree: the model from which every contender is emitted.
//!
//! A target is never the source, its ancestor or its descendant. Every style therefore exits the
//! same states for an edge, and no edge is a stay.

use std::ops::Range;

use fastrand::Rng;

use crate::scenario::{Scenario, Style};
use crate::tree::{StateId, Tree};

/// The number of variants of the benchmark's `Event`.
pub const EVENT_COUNT: usize = 8;

/// The number of states that `Style::Stack` adds, which is also the maximum depth of the stack.
pub const STACK_CAPACITY: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// A leaf, or a parent that is entered through its default.
    State(StateId),
    /// The history state of this parent.
    History(StateId),
    Push(StateId),
    Pop,
    /// No transition. The source's update hook runs as the edge's action.
    Stay,
}

/// A random delay of `min_ticks` plus a number of `random_bits` bits.
#[derive(Clone, Copy)]
pub struct Delay {
    pub min_ticks: u8,
    pub random_bits: u32,
}

const LEAF_DELAY: Delay = Delay { min_ticks: 16, random_bits: 5 };
const PARENT_DELAY: Delay = Delay { min_ticks: 32, random_bits: 6 };
const CHURN_DELAY: Delay = Delay { min_ticks: 1, random_bits: 0 };

/// One of the agent's countdowns. Entering the edge's source sets it, and updating decrements it.
#[derive(Clone, Copy)]
pub struct Countdown {
    pub index: usize,
    pub delay: Delay,
}

pub struct Edge {
    pub source: StateId,
    pub target: Target,
    /// The input of the edge's condition. Only an unguarded event edge has none.
    pub countdown: Option<Countdown>,
    /// The index of the triggering event, under `Style::Events`.
    pub event_index: usize,
}

pub struct Chart {
    pub style: Style,
    pub tree: Tree,
    /// The edges of one source are in declaration order.
    pub edges: Vec<Edge>,
}

impl Chart {
    /// The tree depends only on `seed` and the shape, so styles are comparable and a filter changes
    /// no chart.
    pub fn generate(Scenario { shape, style }: Scenario, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut chart = Self { style, tree: Tree::generate(shape, rng), edges: Vec::new() };

        let mut targets = vec![Vec::new(); chart.tree.get_states().len()];
        for region in &chart.tree.regions {
            chart.choose_targets(region.clone(), &mut targets, rng);
        }
        if style == Style::Stack {
            chart.add_pushed_states(&mut targets, rng);
        }
        for (source, targets) in targets.into_iter().enumerate() {
            chart.add_edges(source, targets, rng);
        }
        chart
    }

    /// Gives each leaf of `region` one to three targets, and a third of its parents one.
    fn choose_targets(&self, region: Range<StateId>, targets: &mut [Vec<Target>], rng: &mut Rng) {
        // The last edges of the leaves form one cycle, which makes every state reachable.
        let mut leaves = self.tree.get_leaves(region.clone());
        rng.shuffle(&mut leaves);
        for (&leaf, &next_leaf) in leaves.iter().zip(leaves.iter().cycle().skip(1)) {
            for _ in 0..rng.usize(0..3) {
                targets[leaf].extend(self.choose_target(leaf, region.clone(), rng));
            }
            targets[leaf].push(Target::State(next_leaf));
        }

        let mut parents = Vec::from_iter(region.clone().filter(|state| !leaves.contains(state)));
        parents.retain(|&state| !self.tree.is_parallel() || state != region.start);
        rng.shuffle(&mut parents);
        for &parent in &parents[..parents.len().div_ceil(3)] {
            targets[parent].extend(self.choose_target(parent, region.clone(), rng));
        }
    }

    /// Picks a target in `region`: a parent with probability 1/2, if `source` can target one.
    fn choose_target(
        &self,
        source: StateId,
        region: Range<StateId>,
        rng: &mut Rng,
    ) -> Option<Target> {
        let tree = &self.tree;
        let (leaves, parents): (Vec<_>, Vec<_>) = region
            .filter(|&state| !tree.is_within(state, source) && !tree.is_within(source, state))
            .partition(|&state| tree.is_leaf(state));
        let uses_history = self.style == Style::History;
        match rng.choice(parents) {
            Some(parent) if uses_history => Some(Target::History(parent)),
            Some(parent) if rng.bool() => Some(Target::State(parent)),
            _ => rng.choice(leaves).map(Target::State),
        }
    }

    /// Adds two states that pop themselves. The first may push the second, and each leaf with
    /// several edges pushes either in place of its first edge.
    fn add_pushed_states(&mut self, targets: &mut Vec<Vec<Target>>, rng: &mut Rng) {
        let pushed = [(); STACK_CAPACITY].map(|()| self.tree.add_top_level_leaf());
        for leaf_targets in targets.iter_mut().filter(|targets| targets.len() > 1) {
            leaf_targets[0] = Target::Push(pushed[rng.usize(..STACK_CAPACITY)]);
        }
        targets.extend([vec![Target::Push(pushed[1]), Target::Pop], vec![Target::Pop]]);
    }

    fn add_edges(&mut self, source: StateId, mut targets: Vec<Target>, rng: &mut Rng) {
        let is_leaf = self.tree.is_leaf(source);
        let cycle_index = is_leaf.then(|| targets.len() - 1);
        if self.style == Style::Events {
            targets.push(Target::Stay);
        }
        let mut event_indices = Vec::from_iter(0..EVENT_COUNT);
        rng.shuffle(&mut event_indices);

        let is_pushed = targets.contains(&Target::Pop);
        let first_index = self.find_free_countdown(source, is_pushed);
        for (index, (target, event_index)) in targets.into_iter().zip(event_indices).enumerate() {
            let is_on_cycle = Some(index) == cycle_index;
            let delay = match self.style {
                Style::Events if is_on_cycle || target == Target::Stay => None,
                Style::Churn if is_on_cycle => Some(CHURN_DELAY),
                _ => Some(if is_leaf { LEAF_DELAY } else { PARENT_DELAY }),
            };
            let countdown = delay.map(|delay| Countdown { index: first_index + index, delay });
            self.edges.push(Edge { source, target, countdown, event_index });
        }
    }

    /// Returns the first countdown index above those of the earlier states that can be active or
    /// suspended while `state` is active.
    fn find_free_countdown(&self, state: StateId, is_pushed: bool) -> usize {
        let is_concurrent = |other| {
            let mut regions = self.tree.regions.iter();
            let shares_region =
                regions.any(|range| range.contains(&state) && range.contains(&other));
            is_pushed || !shares_region || self.tree.is_within(state, other)
        };
        let edges = self.edges.iter().filter(|edge| is_concurrent(edge.source));
        edges.filter_map(|edge| Some(edge.countdown?.index + 1)).max().unwrap_or(0)
    }

    pub fn get_edges(&self, source: StateId) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.source == source)
    }

    /// Returns the edges of `leaf` and its ancestors in priority order: child first for an event,
    /// parent first for a tick.
    pub fn get_candidates(&self, leaf: StateId) -> Vec<&Edge> {
        let mut path = self.tree.get_path(leaf);
        if self.style == Style::Events {
            path.reverse();
        }
        path.into_iter().flat_map(|state| self.get_edges(state)).collect()
    }

    /// Returns the parents that have a history state.
    pub fn get_history_parents(&self) -> Vec<StateId> {
        let is_targeted =
            |state| self.edges.iter().any(|edge| edge.target == Target::History(state));
        self.tree.get_states().filter(|&state| is_targeted(state)).collect()
    }

    /// Returns `true` if the history state of `parent` is deep. Deep and shallow alternate.
    pub fn has_deep_history(&self, parent: StateId) -> bool {
        self.get_history_parents().iter().step_by(2).any(|&state| state == parent)
    }

    /// Returns the leaf that the history of `parent` restores after `parent` exits from `leaf`.
    pub fn get_restored_leaf(&self, parent: StateId, leaf: StateId) -> StateId {
        if self.has_deep_history(parent) {
            return leaf;
        }
        let child = self.tree.get_path(leaf)[self.tree.get_path(parent).len()];
        self.tree.get_initial_leaf(child)
    }

    /// Returns the history records that a transition from `leaf` to `target` writes, as pairs of a
    /// parent and the leaf to restore.
    pub fn compute_history_records(
        &self,
        leaf: StateId,
        target: StateId,
    ) -> Vec<(StateId, StateId)> {
        let exit_set = self.tree.compute_exit_set(leaf, target);
        let parents =
            self.get_history_parents().into_iter().filter(|state| exit_set.contains(state));
        parents.map(|parent| (parent, self.get_restored_leaf(parent, leaf))).collect()
    }
}
