//! The entity events for states that enter and leave.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use hfsm_core::{Chart, Outline, Reason, Record, StateId};

/// The switch, push or pop that made a state enter or leave. `N` is the chart's type of names.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Transition<N> {
    /// The leaf that was left.
    pub source: N,
    /// The state that was named.
    pub target: N,
    /// The edge, hook or host that asked. The machine's `outline().explain(reason)` describes it.
    pub reason: Reason,
    /// The label of the edge, if it was an edge and has one.
    pub label: Option<Arc<str>>,
}

/// One state that has entered or left, and has not been announced yet.
pub(crate) struct Change<N> {
    pub kind: ChangeKind,
    pub state: N,
    pub transition: Option<Transition<N>>,
}

macro_rules! changes {
    ($($(#[$doc:meta])* $change:ident,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum ChangeKind {
            $($change,)*
        }

        $(
            $(#[$doc])*
            #[derive(EntityEvent, Clone, PartialEq, Debug)]
            #[non_exhaustive]
            pub struct $change<D: Chart<Name: Send + Sync>> {
                /// The entity that has the machine. It may have been despawned since.
                pub entity: Entity,
                /// The state: a variant of a derived chart, or the name in a built one.
                pub state: D::Name,
                /// The cause. `None` when the machine starts, stops or migrates.
                pub transition: Option<Transition<D::Name>>,
            }
        )*

        impl ChangeKind {
            /// `None` unless `record` reports that a state has entered or left.
            #[inline(always)]
            pub fn from_record(record: Record<'_>) -> Option<(Self, StateId)> {
                match record {
                    $(Record::$change(state) => Some((Self::$change, state)),)*
                    _ => None,
                }
            }

            #[inline(always)]
            pub fn to_record(self, state: StateId) -> Record<'static> {
                match self {
                    $(Self::$change => Record::$change(state),)*
                }
            }
        }

        /// An event has no key until it is first observed or triggered.
        pub(crate) fn may_be_observed<D: Chart<Name: Send + Sync>>(world: &World) -> bool {
            $(world.event_key::<$change<D>>().is_some())||*
        }

        pub(crate) fn trigger_change<D: Chart<Name: Send + Sync>>(
            world: &mut World,
            entity: Entity,
            Change { kind, state, transition }: Change<D::Name>,
        ) {
            match kind {
                $(ChangeKind::$change => world.trigger($change::<D> { entity, state, transition }),)*
            }
            world.flush();
        }
    };
}

changes! {
    /// The entity event for a state that has become active.
    Entered,
    /// The entity event for an active or suspended state that has exited.
    Exited,
    /// The entity event for a state that a push has suspended.
    Suspended,
    /// The entity event for a state that a pop has made active again.
    Resumed,
}

/// The transitions that are being executed together. With regions there can be several.
pub(crate) struct Microstep<N> {
    /// Each with the ids of its source and its target.
    transitions: Vec<([StateId; 2], Transition<N>)>,
    last_change: Option<ChangeKind>,
}

impl<N: Clone> Microstep<N> {
    pub const EMPTY: Self = Self { transitions: Vec::new(), last_change: None };

    pub fn clear(&mut self) {
        self.transitions.clear();
        self.last_change = None;
    }

    /// The transitions of a microstep are all reported before its first change.
    pub fn add_transition<D: Chart<Name = N>>(
        &mut self,
        chart: &Outline,
        ends: [StateId; 2],
        reason: Reason,
    ) {
        if self.last_change.is_some() {
            self.clear();
        }
        if ends.contains(&StateId::ROOT) {
            return;
        }
        let [source, target] = ends.map(|state| D::name_at(chart, state));
        let label = match reason {
            Reason::Edge(edge) => chart.label(edge).map(Arc::from),
            _ => None,
        };
        self.transitions.push((ends, Transition { source, target, reason, label }));
    }

    /// Returns the transition that has caused this change of `state`.
    pub fn find_transition(
        &mut self,
        chart: &Outline,
        kind: ChangeKind,
        state: StateId,
    ) -> Option<Transition<N>> {
        let is_entry = |kind| matches!(kind, ChangeKind::Entered | ChangeKind::Resumed);
        // Exits after the entries are those of a machine that finishes or fails.
        if self.last_change.is_some_and(is_entry) && !is_entry(kind) {
            self.clear();
        }
        self.last_change = Some(kind);
        // The transitions change disjoint subtrees, so the one with the nearest end is the cause.
        let mut ancestors = std::iter::successors(Some(state), |&state| chart.parent(state));
        ancestors.find_map(|ancestor| {
            let (_, transition) = (self.transitions.iter())
                .find(|(ends, _)| ends.iter().any(|&end| chart.contains(ancestor, end)))?;
            Some(transition.clone())
        })
    }
}
