//! A chart's states and edges, without its hooks.

use core::fmt;

use super::layout::is_descendant;
use super::{
    Class, Countdown, Edge, EdgeId, Effect, Features, Kind, Node, Reason, Shape, StateId, Table,
    Trigger,
};
use crate::name::Name;

/// The most states that a chart can have, not counting the root.
pub const MAX_STATES: usize = u16::MAX as usize;

/// The deepest that a state can be nested. A top-level state has depth 1.
pub const MAX_DEPTH: usize = 256;

/// The limits that a chart can adjust.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Limits {
    /// How long a chain of steps, each caused by the one before, may be. One call may take 1,000 times
    /// as many steps in all, and fire 10,000 times as many timers.
    pub cascade: u32,
    /// How many states may be pushed at once.
    pub stack: u32,
}

impl Limits {
    /// A cascade of 1,000 steps and a stack of 64 entries.
    pub const DEFAULT: Self = Self { cascade: 1000, stack: 64 };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How many postponed events of each kind a machine may hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EventLimits {
    pub deferred: usize,
    pub delayed: usize,
}

impl EventLimits {
    /// With a heap.
    pub const DEFAULT: Self = Self { deferred: 1024, delayed: 1024 };
}

/// The description of a chart: its tree and its declared edges. The same for both chart forms.
///
/// Its methods panic if given an id from another chart that is out of range for this one.
#[derive(Clone, Debug)]
pub struct Outline {
    pub(crate) nodes: Table<Node>,
    pub(crate) edges: Table<Edge>,
    pub(crate) targets: Table<StateId>,
    pub(crate) countdowns: Table<Countdown>,
    pub(crate) paths: Table<StateId>,
    pub(crate) names: Table<Name>,
    /// Every state but the root, sorted by the length of its name and then by the name.
    pub(crate) by_name: Table<StateId>,
    /// Each state whose name begins with that of its scope, after that scope. Sorted by the scope
    /// and then by the name.
    pub(crate) qualified_states: Table<(StateId, StateId)>,
    /// The chart has a sub-chart or a sequence.
    pub(crate) has_scopes: bool,
    /// Each former name with its state, sorted by name.
    pub(crate) former_names: Table<(Name, StateId)>,
    /// One per edge, in declared order; empty where there is none.
    pub(crate) labels: Table<Name>,
    /// For the lint of a derived chart, sorted: a state, one of its event edges, an alternative of that
    /// edge's pattern, and an earlier edge whose pattern covers it. Edges count from the state's first.
    #[cfg(feature = "testing")]
    pub(crate) overlaps: &'static [(StateId, [usize; 3])],
    /// In a built chart, where each edge's closure was given, in the order of `labels`. A location is not a
    /// label, because saves identify timers by their labels, and lines move.
    #[cfg(feature = "alloc")]
    pub(crate) locations: Table<Option<&'static core::panic::Location<'static>>>,
    pub(crate) shape: Shape,
    pub(crate) limits: Limits,
    pub(crate) event_limits: EventLimits,
    /// The [key](crate::name::Hint::chart_key) of a derived chart; zero for a built one.
    pub(crate) key: u32,
}

impl Outline {
    /// Every state in document order, starting with the root.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + DoubleEndedIterator + use<> {
        (0..self.nodes.len()).map(|index| StateId(index as u16))
    }

    /// The name of `state`. The root's is `Root`.
    #[inline]
    pub fn name(&self, state: StateId) -> &Name {
        &self.names[state.index()]
    }

    /// What sort of node `state` is.
    pub fn kind(&self, state: StateId) -> Kind {
        self.node(state).kind
    }

    /// The parent of `state`: the root for a top-level state, `None` for the root.
    pub fn parent(&self, state: StateId) -> Option<StateId> {
        state.unless_root().map(|state| self.node(state).parent)
    }

    /// The children of `state` in document order, history included.
    pub fn children(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let last = self.node(state).last;
        let after = move |before: StateId| (before < last).then(|| StateId(before.0 + 1));
        core::iter::successors(after(state), move |&child| after(self.node(child).last))
    }

    /// Whether `inner` is `outer` or one of its descendants.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        outer <= inner && inner <= self.node(outer).last
    }

    /// What entering `state` leads to when nothing else is named: its declared default, or else its
    /// first child. For history, what it leads to on the first visit, if declared.
    pub fn defaults(&self, state: StateId) -> &[StateId] {
        let node = self.node(state);
        match self.edges_in(state, Class::Default).next().map(|edge| self.targets(edge)) {
            Some(targets @ [_, ..]) => targets,
            _ if node.is_leaf() || node.is_parallel() => &[],
            _ => core::slice::from_ref(&node.first_child),
        }
    }

    /// Whether `state` has a `choose` hook or a behavior, which may pick any descendant.
    pub fn may_choose(&self, state: StateId) -> bool {
        self.node(state).has(Features::CHOOSE_HOOKS)
    }

    /// Whether `state` has a `can_exit` hook or a behavior, which may veto.
    pub fn may_veto(&self, state: StateId) -> bool {
        self.node(state).has(Features::VETO_HOOKS)
    }

    /// Every declared edge: by source, then by kind of trigger, then as declared.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = EdgeId> + use<> {
        (0..self.edges.len() as u32).map(EdgeId)
    }

    /// The edges that `state` declares, in the order of [`edges`](Self::edges).
    pub fn edges_from(&self, state: StateId) -> impl ExactSizeIterator<Item = EdgeId> + use<> {
        let bounds = &self.node(state).edges;
        (bounds[0]..bounds[Class::COUNT]).map(EdgeId)
    }

    /// The edge with this id.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn edge(&self, edge: EdgeId) -> &Edge {
        &self.edges[edge.index()]
    }

    /// The targets of `edge`, in document order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn targets(&self, edge: EdgeId) -> &[StateId] {
        let (start, end) = self.edge(edge).targets;
        &self.targets[start as usize..end as usize]
    }

    /// The label of `edge`: the one declared, or else the name of its event or condition.
    pub fn label(&self, edge: EdgeId) -> Option<&str> {
        let edge = self.edge(edge);
        let declared = self.node(edge.source).edges[0] + edge.slot;
        Some(self.labels[declared as usize].as_str()).filter(|label| !label.is_empty())
    }

    /// `reason` in a few words, such as `when holds_w` or `after 1.5s`.
    pub fn explain(&self, reason: Reason) -> impl fmt::Display {
        fmt::from_fn(move |f| match reason {
            Reason::Edge(edge) => self.describe(edge, f),
            Reason::Check(state) => write!(f, "check of {}", self.name(state)),
            Reason::Request(state) => write!(f, "asked by {}", self.name(state)),
            Reason::Parked => f.write_str("parked"),
            Reason::Host => f.write_str("host"),
        })
    }

    fn describe(&self, id: EdgeId, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "alloc")]
        if let Some(location) = self.label(id).is_none().then(|| self.format_location(id)).flatten()
        {
            return self.describe_as(id, Some(&location), f);
        }
        self.describe_as(id, self.label(id), f)
    }

    /// The file name and line of the closure of `edge`, such as `guard.rs:12`.
    #[cfg(feature = "alloc")]
    fn format_location(&self, edge: EdgeId) -> Option<alloc::string::String> {
        let edge = self.edge(edge);
        let location =
            (*self.locations.get((self.node(edge.source).edges[0] + edge.slot) as usize)?)?;
        Some(alloc::format!("{}:{}", location.file().rsplit(['/', '\\']).next()?, location.line()))
    }

    fn describe_as(
        &self,
        id: EdgeId,
        label: Option<&str>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let edge = self.edge(id);
        match edge.trigger {
            Trigger::When => write!(f, "when {}", label.unwrap_or("condition")),
            Trigger::Event if edge.defers => write!(f, "defer {}", label.unwrap_or("event")),
            Trigger::Event => write!(f, "on {}", label.unwrap_or("event")),
            Trigger::After(delay) => write!(f, "after {delay:?}"),
            Trigger::AfterTicks(1) => f.write_str("after 1 tick"),
            Trigger::AfterTicks(ticks) => write!(f, "after {ticks} ticks"),
            Trigger::AfterComputed => write!(f, "after {}", label.unwrap_or("delay")),
            Trigger::Every(period) => write!(f, "every {period:?}"),
            Trigger::Done(state) => write!(f, "{} done", self.name(state)),
            Trigger::Always => f.write_str("always"),
            Trigger::Default => f.write_str("default"),
            Trigger::Hook => f.write_str("hook"),
        }?;
        if !matches!(edge.trigger, Trigger::When | Trigger::Event | Trigger::AfterComputed) {
            label.iter().try_for_each(|label| write!(f, " [{label}]"))?;
        }
        self.held_for(id).iter().try_for_each(|duration| write!(f, " for {duration:?}"))?;
        self.cooldown(id).iter().try_for_each(|duration| write!(f, ", cooldown {duration:?}"))?;
        if edge.effect != Effect::Switch {
            write!(f, ", {}", edge.effect)?;
        }
        if edge.forced { f.write_str(", forced") } else { Ok(()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn node(&self, state: StateId) -> &Node {
        &self.nodes.as_slice()[state.index()]
    }

    /// Returns `true` if the chart has any of `features`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn has(&self, features: Features) -> bool {
        self.shape.features.intersects(features)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn lane_count(&self) -> usize {
        self.shape.lane_count.into()
    }

    /// Returns `true` if `inner` is a proper descendant of `outer`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_descendant(&self, inner: StateId, outer: StateId) -> bool {
        is_descendant(&self.nodes, inner, outer)
    }

    /// The states from the root to `state`, indexed by depth.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn path(&self, state: StateId) -> &[StateId] {
        let node = self.node(state);
        &self.paths[node.path_offset as usize..][..=node.depth as usize]
    }

    /// The end of that path, from `first_depth` on, without the states of earlier lanes.
    #[inline]
    pub(crate) fn lane_path(&self, state: StateId, first_depth: u16) -> &[StateId] {
        let first_depth = first_depth.max(self.node(state).lane_depth);
        self.path(state).get(first_depth.into()..).unwrap_or_default()
    }

    /// The child of `outer` that is or contains `inner`.
    #[inline]
    pub(crate) fn child_towards(&self, outer: StateId, inner: StateId) -> StateId {
        self.path(inner)[self.node(outer).depth as usize + 1]
    }

    /// The parent of a history state, which stands for that parent; any other `state` itself.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn resolve_history(&self, state: StateId) -> StateId {
        let node = self.node(state);
        if self.has(Features::HISTORY) && node.kind.is_history() { node.parent } else { state }
    }

    #[inline]
    pub(crate) fn edges_in(
        &self,
        state: StateId,
        class: Class,
    ) -> impl ExactSizeIterator<Item = EdgeId> + DoubleEndedIterator + use<> {
        self.node(state).edge_range(class).map(EdgeId)
    }
}
