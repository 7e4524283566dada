//! A transition as data: as it is requested, as it is decided, and as its hooks see it.

use core::ops::Range;

use super::{Buffer, Capacity};
use crate::chart::{EdgeId, Effect, Features, Outline, Reason, StateId, TransitionDomain};

/// Where a transition is requested to go.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// To this state, unless it is active.
    State(StateId),
    /// To this state, restarting it if it is active.
    Reenter(StateId),
    /// To the targets of the edge that is the request's reason.
    Edge,
    Push(StateId),
    Pop,
    Previous,
}

impl Target {
    pub fn state(self) -> Option<StateId> {
        match self {
            Self::State(target) | Self::Reenter(target) | Self::Push(target) => Some(target),
            Self::Edge | Self::Pop | Self::Previous => None,
        }
    }
}

/// How a request treats a veto.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VetoPolicy {
    Respect,
    Ignore,
    /// Parks the request, to retry it on each tick.
    Retry,
}

#[derive(Clone, Copy)]
pub(crate) struct TransitionRequest {
    /// The state that asks; the root for the host.
    pub source: StateId,
    pub target: Target,
    pub policy: VetoPolicy,
    pub reason: Reason,
}

impl TransitionRequest {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_check(source: StateId, target: StateId) -> Self {
        Self {
            source,
            target: Target::State(target),
            policy: VetoPolicy::Respect,
            reason: Reason::Check(source),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_edge(outline: &Outline, id: EdgeId) -> Self {
        let edge = outline.edge(id);
        let target = match edge.effect {
            _ if !outline.has(Features::DYNAMIC_DOMAINS) => Target::Edge,
            Effect::Switch => Target::Edge,
            Effect::Push => Target::Push(edge.target),
            Effect::Pop => Target::Pop,
            Effect::Revert => Target::Previous,
        };
        let policy = if edge.forced { VetoPolicy::Ignore } else { VetoPolicy::Respect };
        Self { source: edge.source, target, policy, reason: Reason::Edge(id) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn edge(&self) -> Option<EdgeId> {
        if let Reason::Edge(edge) = self.reason { Some(edge) } else { None }
    }
}

/// A transition that has been decided. A request yields one for each region that it switches.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub domain: TransitionDomain,
    /// The first active leaf of the domain.
    pub source_leaf: StateId,
    /// The state that was named, or the first of several.
    pub target: StateId,
    pub kind: TransitionKind,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TransitionKind {
    Switch,
    Push,
    /// Of this pushed state.
    Pop(StateId),
}

impl Transition {
    /// A switch in `domain` that the host causes without naming a state, as at a start or a stop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn by_host(domain: TransitionDomain, source_leaf: StateId) -> Self {
        Self {
            domain,
            source_leaf,
            target: StateId::ROOT,
            kind: TransitionKind::Switch,
            reason: Reason::Host,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn edge(&self) -> Option<EdgeId> {
        if let Reason::Edge(edge) = self.reason { Some(edge) } else { None }
    }
}

/// The states that a microstep exits or suspends.
#[derive(Clone, Copy)]
pub(crate) enum ExitSet<'a> {
    /// The ancestors of `leaf` that are below `parent`, and `leaf` itself.
    Chain {
        parent: StateId,
        leaf: StateId,
    },
    List(&'a [StateId]),
}

impl<'a> ExitSet<'a> {
    pub const EMPTY: Self = Self::List(&[]);

    pub fn as_slice(self, outline: &'a Outline) -> &'a [StateId] {
        match self {
            Self::Chain { parent, leaf } => outline.lane_path(leaf, outline.node(parent).depth + 1),
            Self::List(states) => states,
        }
    }

    pub fn contains(self, outline: &Outline, state: StateId) -> bool {
        match self {
            Self::Chain { parent, leaf } => state > parent && outline.contains(state, leaf),
            Self::List(states) => states.contains(&state),
        }
    }
}

/// What hooks can read about the transition that runs them.
#[derive(Clone, Copy)]
pub struct TransitionInfo<'a> {
    pub(crate) source_leaf: StateId,
    pub(crate) target: StateId,
    pub(crate) exit_set: ExitSet<'a>,
    /// The first and last id of the states that have exited but are still in the configuration.
    pub(crate) exited: (StateId, StateId),
}

impl<'a> TransitionInfo<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(transition: &Transition, exit_set: ExitSet<'a>) -> Self {
        let Transition { source_leaf, target, .. } = *transition;
        Self { source_leaf, target, exit_set, exited: (StateId::ROOT, StateId::ROOT) }
    }

    #[inline]
    pub(crate) fn has_exited(&self, state: StateId) -> bool {
        self.exited.0 <= state && state <= self.exited.1
    }
}

/// The lists of a microstep that is more than one chain for another. A machine reuses them.
pub(crate) struct Scratch<C: Capacity> {
    pub transitions: C::PerLane<Transition>,
    /// One for each transition.
    pub slices: C::PerLane<TransitionSlices>,
    /// In the order of their actions.
    pub edges: C::PerLane<EdgeId>,
    pub exit_states: C::PerState<StateId>,
    /// The work list of an exit set with suspended states; empty once that is computed.
    pub unlisted_states: C::PerState<StateId>,
    /// One for each lane of each transition; the root where a lane stays unused.
    pub entry_leaves: C::PerLane<StateId>,
    /// The default edges whose actions run, each after the entry of its state.
    pub default_actions: C::PerState<(StateId, EdgeId)>,
    /// The pushed states whose suspended states exit.
    pub abandoned: C::Frames<StateId>,
}

/// One transition's part of the lists in [`Scratch`].
pub(crate) struct TransitionSlices {
    pub exit_states: Range<usize>,
    pub entry_leaves: Range<usize>,
    pub default_actions: Range<usize>,
}

impl<C: Capacity> Scratch<C> {
    pub const EMPTY: Self = Self {
        transitions: Buffer::EMPTY,
        slices: Buffer::EMPTY,
        edges: Buffer::EMPTY,
        exit_states: Buffer::EMPTY,
        unlisted_states: Buffer::EMPTY,
        entry_leaves: Buffer::EMPTY,
        default_actions: Buffer::EMPTY,
        abandoned: Buffer::EMPTY,
    };

    #[cfg(feature = "alloc")]
    pub(super) fn clear(&mut self) {
        self.transitions.clear();
        self.slices.clear();
        self.edges.clear();
        self.exit_states.clear();
        self.entry_leaves.clear();
        self.default_actions.clear();
        self.abandoned.clear();
    }
}
