//! What snapshots need to know of their chart: the names, parents and timers of the states that they
//! mention. All agents of a crowd share one.
//!
//! With the `serde` feature these types are part of save format 2, whose fields cannot change.

use alloc::vec::Vec;

#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use super::timers::Timer;
use crate::chart::{Outline, StateId};
#[cfg(feature = "serde")]
use crate::codec::portable::{Bytes, deserialize_u32};
use crate::lifecycle::Lifecycle;
use crate::name::Name;
use crate::program::Program;

#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct Schema {
    /// The root comes first.
    pub states: Vec<StateEntry>,
    /// Empty under a rule that does not count phases.
    pub phases: Vec<Name>,
    pub extensions: Vec<Extension>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct StateEntry {
    pub name: Name,
    /// `None` at the top level.
    pub parent: Option<Name>,
    pub timers: Vec<Timer>,
}

/// An index into [`Schema::states`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(transparent))]
pub(crate) struct StateIndex(
    #[cfg_attr(feature = "serde", serde(deserialize_with = "deserialize_u32"))] pub u32,
);

impl StateIndex {
    pub const ROOT: Self = Self(0);
}

/// A field that is added without a new format version. A release that does not know `name` reports
/// it as a [`Loss`](super::Loss).
#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct Extension {
    pub name: Name,
    #[cfg(feature = "serde")]
    pub data: Bytes,
}

/// The name of the extension of a snapshot that holds its deferred and delayed events.
pub(crate) const POSTPONED_EVENTS: &str = "postponed_events";
/// The name of the extension of a snapshot that holds the events that a host has not sent yet.
pub(crate) const QUEUED_EVENTS: &str = "queued_events";

impl Schema {
    #[inline]
    pub fn get_name(&self, state: StateIndex) -> &Name {
        &self.states[state.0 as usize].name
    }
}

/// Adds each state of one chart to a schema when a snapshot first mentions it, so that the schema does
/// not grow with the size of the chart.
pub(crate) struct SchemaBuilder {
    pub schema: Schema,
    /// By [`StateId`], up to the highest that has been added.
    indices: Vec<Option<StateIndex>>,
    /// By [`StateIndex`].
    ids: Vec<StateId>,
}

impl SchemaBuilder {
    pub fn new<P: Program>(program: &P) -> Self {
        let phases = if program.rule().steady { &[] } else { P::Life::ALL };
        let phases = phases.iter().map(|phase| phase.name().into()).collect();
        let schema = Schema { states: Vec::new(), phases, extensions: Vec::new() };
        let mut builder = Self { schema, indices: Vec::new(), ids: Vec::new() };
        builder.add_state(program.outline(), StateId::ROOT);
        builder
    }

    #[inline]
    pub fn intern_state(&mut self, outline: &Outline, state: StateId) -> StateIndex {
        self.indices
            .get(state.index())
            .copied()
            .flatten()
            .unwrap_or_else(|| self.add_state(outline, state))
    }

    /// The inverse of [`intern_state`](Self::intern_state).
    pub fn get_id(&self, state: StateIndex) -> StateId {
        self.ids[state.0 as usize]
    }

    #[cold]
    fn add_state(&mut self, outline: &Outline, state: StateId) -> StateIndex {
        let index = StateIndex(self.ids.len() as u32);
        self.indices.resize(self.indices.len().max(state.index() + 1), None);
        self.indices[state.index()] = Some(index);
        self.ids.push(state);
        self.schema.states.push(StateEntry {
            name: outline.name(state).clone(),
            parent: outline.node(state).parent.unless_root().map(|id| outline.name(id).clone()),
            timers: Timer::describe_all(outline, state),
        });
        index
    }
}
