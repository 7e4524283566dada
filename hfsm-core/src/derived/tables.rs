//! The tables of a derived chart, computed and validated while compiling.

use crate::chart::{
    Countdown, Edge, Effect, EventLimits, Features, Limits, Node, Outline, Shape, StateId, Table,
    compute_depths, compute_layout, countdown_flaw, edge_flaw, endless_leaf, state_flaw,
};
use crate::lifecycle::Lifecycle;
use crate::name::Name;
use crate::rule::RuleFacts;

/// The storage of a machine's lists. Only a build without `alloc` uses the capacities.
#[cfg(feature = "alloc")]
pub type CapacityFor<
    const A: usize,
    const B: usize,
    const C: usize,
    const D: usize,
    const E: usize,
    const F: usize,
    const G: usize,
    const H: usize,
> = crate::runtime::Heap;
#[cfg(not(feature = "alloc"))]
pub use crate::runtime::Fixed as CapacityFor;

/// Room for what hooks raise or request, unless the chart states a capacity.
const DEFAULT_QUEUE_CAPACITY: usize = 4;

#[doc(hidden)]
pub struct Tables<
    const NODES: usize,
    const EDGES: usize,
    const PATHS: usize,
    const COUNTDOWNS: usize,
> {
    nodes: [Node; NODES],
    edges: [Edge; EDGES],
    paths: [StateId; PATHS],
    countdowns: [Countdown; COUNTDOWNS],
    targets: &'static [StateId],
    shape: Shape,
    /// The parameters of [`CapacityFor`].
    pub capacities: [usize; 8],
}

impl<const NODES: usize, const EDGES: usize, const PATHS: usize, const COUNTDOWNS: usize>
    Tables<NODES, EDGES, PATHS, COUNTDOWNS>
{
    /// `declared` is in the order of the edges' ids, by which the generated hooks know them. The
    /// capacities are those that the chart states.
    pub const fn new<L: Lifecycle>(
        mut nodes: [Node; NODES],
        declared: [Edge; EDGES],
        targets: &'static [StateId],
        mut countdowns: [Countdown; COUNTDOWNS],
        rule: &RuleFacts<L>,
        [request_capacity, event_capacity, stack_capacity, deferred_capacity, delayed_capacity]: [Option<usize>; 5],
    ) -> Self {
        let stack_capacity =
            unwrap_or(stack_capacity, count_pushed_states::<NODES>(&declared, targets));
        let features = Features::from_rule(rule)
            .or(Features::STACK.only_if(cfg!(feature = "alloc") || stack_capacity > 0));
        let (mut edges, mut paths) = (declared, [StateId::ROOT; PATHS]);
        compute_depths(&mut nodes);
        let shape = compute_layout(
            &mut nodes,
            &declared,
            &mut edges,
            targets,
            &mut paths,
            &mut countdowns,
            features,
        );
        let (mut id, mut has_deferral) = (0, false);
        while id < EDGES {
            has_deferral |= edges[id].defers;
            let first_id = nodes[edges[id].source.index()].edges[0];
            assert!(
                first_id + edges[id].slot == id as u32,
                "the derive sorts edges as the layout does"
            );
            id += 1;
        }

        let lane_count = shape.lane_count as usize;
        // Each lane can complete its region and the parallel state around it in one microstep.
        let done_event_count =
            if shape.features.intersects(Features::DONE_EDGES) { 2 * lane_count } else { 0 };
        let default_limits = if cfg!(feature = "alloc") {
            EventLimits::DEFAULT
        } else {
            EventLimits {
                deferred: if has_deferral { DEFAULT_QUEUE_CAPACITY } else { 0 },
                delayed: 0,
            }
        };
        let capacities = [
            unwrap_or(request_capacity, DEFAULT_QUEUE_CAPACITY + lane_count - 1),
            unwrap_or(event_capacity, DEFAULT_QUEUE_CAPACITY + done_event_count),
            stack_capacity,
            stack_capacity * (shape.word_count as usize + 1),
            NODES,
            2 * lane_count,
            unwrap_or(deferred_capacity, default_limits.deferred),
            unwrap_or(delayed_capacity, default_limits.delayed),
        ];
        Self { nodes, edges, paths, countdowns, targets, shape, capacities }
    }

    /// How many words a machine has.
    pub const fn word_count(&self) -> usize {
        self.shape.word_count as usize
    }

    /// These tables with the rest of a chart's description. `qualified_states` is `None` if it has
    /// no sub-chart and no sequence.
    #[expect(clippy::too_many_arguments, reason = "only the derive calls it")]
    #[cfg_attr(not(feature = "testing"), expect(unused_variables))]
    pub const fn outline(
        &'static self,
        names: &'static [Name],
        by_name: &'static [StateId],
        qualified_states: Option<&'static [(StateId, StateId)]>,
        former_names: &'static [(Name, StateId)],
        labels: &'static [Name],
        overlaps: &'static [(StateId, [usize; 3])],
        limits: Limits,
        key: u32,
    ) -> Outline {
        Outline {
            nodes: Table::Static(&self.nodes),
            edges: Table::Static(&self.edges),
            targets: Table::Static(self.targets),
            paths: Table::Static(&self.paths),
            names: Table::Static(names),
            by_name: Table::Static(by_name),
            qualified_states: Table::Static(if let Some(states) = qualified_states {
                states
            } else {
                &[]
            }),
            has_scopes: qualified_states.is_some(),
            countdowns: Table::Static(&self.countdowns),
            former_names: Table::Static(former_names),
            labels: Table::Static(labels),
            #[cfg(feature = "testing")]
            overlaps,
            #[cfg(feature = "alloc")]
            locations: Table::Static(&[]),
            shape: self.shape,
            limits,
            event_limits: EventLimits { deferred: self.capacities[6], delayed: self.capacities[7] },
            key,
        }
    }

    /// What is wrong with each state, for the derive to report under its variant.
    pub const fn state_flaws(&self) -> [Option<&'static str>; NODES] {
        let (mut flaws, mut seen) = ([None; NODES], [StateId::ROOT; NODES]);
        let mut i = 0;
        while i < NODES {
            let state = StateId(i as u16);
            if let Some(flaw) = state_flaw(&self.nodes, state) {
                flaws[i] = Some(flaw.message());
            }
            if i > 0
                && let Some(leaf) =
                    endless_leaf(&self.nodes, &self.edges, &self.shape, state, &mut seen)
            {
                flaws[leaf.index()] = Some(
                    "`always` edges lead from this state back to it for ever; guard one of them",
                );
            }
            i += 1;
        }
        flaws
    }

    /// What is wrong with the edge `id`, for the derive to report under its attribute.
    pub const fn edge_flaw(&self, id: usize) -> Option<&'static str> {
        let mut index = 0;
        while index < COUNTDOWNS {
            if matches!(self.countdowns[index].edge, Some(edge) if edge.index() == id)
                && let Some(message) = self.countdown_flaw(index)
            {
                return Some(message);
            }
            index += 1;
        }
        match edge_flaw(&self.nodes, &self.edges[id], self.targets) {
            Some(flaw) => Some(flaw.message()),
            None => None,
        }
    }

    /// What is wrong with the countdown at `index`.
    pub const fn countdown_flaw(&self, index: usize) -> Option<&'static str> {
        match countdown_flaw(&self.nodes, &self.edges, &self.countdowns[index]) {
            Some(flaw) => Some(flaw.message()),
            None => None,
        }
    }
}

/// A state is pushed at most once at a time, so this bounds the stack that the edges can build.
const fn count_pushed_states<const NODES: usize>(edges: &[Edge], targets: &[StateId]) -> usize {
    let (mut is_pushed, mut count, mut i) = ([false; NODES], 0, 0);
    while i < edges.len() {
        if matches!(edges[i].effect, Effect::Push) {
            let target = targets[edges[i].targets.0 as usize].index();
            count += !is_pushed[target] as usize;
            is_pushed[target] = true;
        }
        i += 1;
    }
    count
}

const fn unwrap_or(value: Option<usize>, default: usize) -> usize {
    if let Some(value) = value { value } else { default }
}
