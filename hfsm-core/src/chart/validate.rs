//! The structural rules of a chart, written once for the builder and the derive.

use core::fmt;

use super::layout::{Shape, get_finishing_state, is_descendant};
use super::{
    Class, Countdown, CountdownKind, Edge, Effect, Features, Kind, MAX_DEPTH, Node, StateId,
    Trigger,
};

/// A structural rule that a state or one of its edges breaks.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Flaw {
    /// The state is more than [`MAX_DEPTH`] levels deep.
    TooDeep,
    /// A final or history state has children.
    HasChildren,
    /// A parallel state has no region, or a parent no child but history.
    NoChildren,
    /// A final state is the direct child of a parallel one.
    FinalRegion,
    /// A history state has hooks, or edges other than its default.
    ActiveHistory,
    /// A history state is a child of the root.
    RootHistory,
    /// The state has more than one default.
    TwoDefaults,
    /// A default is not a descendant.
    DefaultOutside,
    /// A default has a guard, or pushes, pops or reverts.
    ConditionalDefault,
    /// A history state's default is history of the same parent.
    HistoryDefaultsToHistory,
    /// Two targets of an edge cannot be active together.
    TargetsInOneRegion,
    /// An `every` has a period of zero.
    ZeroPeriod,
    /// An edge waits for a state that can never be done.
    NeverDone,
    /// An edge that is not a `when` has `held_for`.
    HeldWithoutCondition,
    /// A default has a cooldown.
    MisplacedCooldown,
    /// The child that is entered when no choice is available has a cooldown.
    DefaultWithCooldown,
    /// The root or a history state has a weight.
    MisplacedWeight,
    /// The regions of a parallel state have weights.
    WeightedRegions,
    /// A fixed weight is negative, infinite or not a number.
    InvalidWeight,
    /// The state has `random`, and no child with a weight.
    NoWeights,
    /// The root, a parent, or a parallel, final or history state has steps.
    MisplacedSteps,
    /// A `repeat` has a count of zero.
    ZeroRepeats,
}

impl Flaw {
    #[doc(hidden)]
    pub const fn message(self) -> &'static str {
        match self {
            Self::TooDeep => "this state is more than 256 levels deep; flatten the chart",
            Self::HasChildren => {
                "a final or history state cannot have children; give them another parent"
            }
            Self::NoChildren => "this state needs a child that is not history; add one",
            Self::FinalRegion => "a final state cannot be a region; put it inside one",
            Self::ActiveHistory => {
                "history is never active, so it can have a default but no hooks or edges; move them to its parent"
            }
            Self::RootHistory => {
                "the root never exits, so its history stays empty; give this history a parent"
            }
            Self::TwoDefaults => "this state has more than one default; keep one",
            Self::DefaultOutside => "the default is not a descendant; name a state inside this one",
            Self::ConditionalDefault => {
                "a default cannot have a guard, push, pop or revert; use `choose` to pick at run time"
            }
            Self::HistoryDefaultsToHistory => {
                "the default of a history state cannot be history of the same parent; name an ordinary state"
            }
            Self::TargetsInOneRegion => {
                "two targets are in one region; name at most one per region"
            }
            Self::ZeroPeriod => {
                "`every` and `repeat` need a period above zero; use an update hook to act on each tick"
            }
            Self::NeverDone => {
                "the awaited state has no final child, so it is never done; add one, to each region if it has them"
            }
            Self::HeldWithoutCondition => {
                "`held_for` is how long a condition must hold; use it on a `when` edge"
            }
            Self::MisplacedCooldown => {
                "a default cannot have a `cooldown`; put it on an edge, or on a child with a `weight`"
            }
            Self::DefaultWithCooldown => {
                "this is its parent's default, which is entered when no choice is available, so it cannot have a `cooldown`; name another child with `start`"
            }
            Self::MisplacedWeight => {
                "the root and history cannot be a choice; put the `weight` on an ordinary child"
            }
            Self::WeightedRegions => {
                "all regions of a parallel state are entered, so they cannot have a `weight`; remove it"
            }
            Self::InvalidWeight => "a `weight` must be a finite number, and zero or more",
            Self::NoWeights => {
                "`random` picks among children by `weight`, and none has one; add weights"
            }
            Self::MisplacedSteps => {
                "steps become a state's children, so they need an ordinary state that has no others; move them to one"
            }
            Self::ZeroRepeats => "`repeat` needs a count of 1 or more",
        }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

pub(crate) const fn state_flaw(nodes: &[Node], state: StateId) -> Option<Flaw> {
    let node = &nodes[state.index()];
    let has_children = node.last.0 > state.0;
    let is_final = matches!(node.kind, Kind::Final);
    let defaults = node.edge_count(Class::Default);
    let edges = node.edges[Class::COUNT] - node.edges[0];
    Some(if node.depth as usize == MAX_DEPTH + 1 {
        Flaw::TooDeep
    } else if has_children && (is_final || node.kind.is_history()) {
        Flaw::HasChildren
    } else if node.is_leaf() && (has_children || node.is_parallel()) {
        Flaw::NoChildren
    } else if is_final && nodes[node.parent.index()].is_parallel() {
        Flaw::FinalRegion
    } else if node.kind.is_history() && (node.has(Features::HOOKS) || edges > defaults) {
        Flaw::ActiveHistory
    } else if node.kind.is_history() && node.parent.0 == 0 {
        Flaw::RootHistory
    } else if defaults > 1 {
        Flaw::TwoDefaults
    } else {
        return None;
    })
}

pub(crate) const fn edge_flaw(nodes: &[Node], edge: &Edge, targets: &[StateId]) -> Option<Flaw> {
    let is_default = matches!(edge.trigger, Trigger::Default);
    match edge.trigger {
        Trigger::Every(period) if period.is_zero() => return Some(Flaw::ZeroPeriod),
        Trigger::Done(state) if !can_finish(nodes, get_finishing_state(nodes, state)) => {
            return Some(Flaw::NeverDone);
        }
        Trigger::Default if edge.guarded || !matches!(edge.effect, Effect::Switch) => {
            return Some(Flaw::ConditionalDefault);
        }
        _ => {}
    }
    let scope = stands_for(nodes, edge.source);
    let mut i = edge.targets.0 as usize;
    while i < edge.targets.1 as usize {
        if is_default && !is_descendant(nodes, targets[i], scope) {
            return Some(Flaw::DefaultOutside);
        }
        if is_default && scope.0 != edge.source.0 && stands_for(nodes, targets[i]).0 == scope.0 {
            return Some(Flaw::HistoryDefaultsToHistory);
        }
        // Targets are in document order, so if any two clash then two neighbours do.
        if i > edge.targets.0 as usize && !can_coexist(nodes, targets[i - 1], targets[i]) {
            return Some(Flaw::TargetsInOneRegion);
        }
        i += 1;
    }
    None
}

pub(crate) const fn countdown_flaw(
    nodes: &[Node],
    edges: &[Edge],
    countdown: &Countdown,
) -> Option<Flaw> {
    let Some(edge) = countdown.edge else {
        let parent = &nodes[nodes[countdown.state.index()].parent.index()];
        let defaults = parent.edge_range(Class::Default);
        let default = if defaults.start < defaults.end {
            edges[defaults.start as usize].target
        } else {
            parent.first_child
        };
        let is_default =
            default.0 == countdown.state.0 || is_descendant(nodes, default, countdown.state);
        return if is_default { Some(Flaw::DefaultWithCooldown) } else { None };
    };
    match (countdown.kind, edges[edge.index()].trigger) {
        (CountdownKind::Hold, Trigger::When) => None,
        (CountdownKind::Hold, _) => Some(Flaw::HeldWithoutCondition),
        (_, Trigger::Default) => Some(Flaw::MisplacedCooldown),
        _ => None,
    }
}

/// Whether `state` has a final child or, if it is parallel, all its regions can finish.
const fn can_finish(nodes: &[Node], state: StateId) -> bool {
    let mut region = state.index();
    while region <= nodes[state.index()].last.index() {
        let node = &nodes[region];
        if node.is_parallel() || (node.kind.is_history() && region != state.index()) {
            region += 1;
        } else if node.has_final_child {
            region = node.last.index() + 1;
        } else {
            return false;
        }
    }
    true
}

/// History fills all of its parent; any other state stands for itself.
const fn stands_for(nodes: &[Node], state: StateId) -> StateId {
    let node = &nodes[state.index()];
    if node.kind.is_history() { node.parent } else { state }
}

const fn can_coexist(nodes: &[Node], a: StateId, b: StateId) -> bool {
    let (a, b) = (stands_for(nodes, a), stands_for(nodes, b));
    if a.0 == b.0 || is_descendant(nodes, a, b) || is_descendant(nodes, b, a) {
        return false;
    }
    let mut common = a;
    while !is_descendant(nodes, b, common) {
        common = nodes[common.index()].parent;
    }
    nodes[common.index()].is_parallel()
}

/// The leaf to which an `always` edge is certain to move `leaf`.
pub(crate) const fn next_certain_leaf(
    nodes: &[Node],
    edges: &[Edge],
    shape: &Shape,
    leaf: StateId,
) -> Option<StateId> {
    let node = &nodes[leaf.index()];
    if node.initial_leaf.0 != leaf.0
        || node.has(Features::TERMINAL)
        || (node.region.0 != 0 && shape.always_leaves_region)
    {
        return None;
    }
    let mut state = leaf;
    while !nodes[state.index()].has(Features::ALWAYS_EDGES) {
        if state.0 == 0 {
            return None;
        }
        state = nodes[state.index()].parent;
    }
    let edge = &edges[nodes[state.index()].edge_range(Class::Always).start as usize];
    if edge.guarded || edge.only_acts() || !matches!(edge.effect, Effect::Switch) {
        return None;
    }
    let next_leaf = nodes[edge.target.index()].initial_leaf;
    if next_leaf.0 == 0 { None } else { Some(next_leaf) }
}

/// A leaf on a cycle of certain `always` edges that passes through or follows `start`, unless an
/// earlier call has found it. `seen` starts zeroed and is shared between calls, in rising order.
pub(crate) const fn endless_leaf(
    nodes: &[Node],
    edges: &[Edge],
    shape: &Shape,
    start: StateId,
    seen: &mut [StateId],
) -> Option<StateId> {
    let mut leaf = start;
    while seen[leaf.index()].0 == 0 {
        seen[leaf.index()] = start;
        match next_certain_leaf(nodes, edges, shape, leaf) {
            Some(next) => leaf = next,
            None => return None,
        }
    }
    if seen[leaf.index()].0 == start.0 { Some(leaf) } else { None }
}
