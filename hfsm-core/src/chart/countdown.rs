//! Countdowns: timers that do not fire, but decide whether an edge or a choice is available.

use core::time::Duration;

use super::{EdgeId, Outline, StateId};

/// What starts a countdown, and what it prevents.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[doc(hidden)]
pub enum CountdownKind {
    /// Starts when its edge is taken or its choice exits, and disables that until it has elapsed.
    Cooldown,
    /// Runs while the condition of its `when` edge holds, and disables the edge until it has elapsed.
    Hold,
    /// Starts when its edge is taken, and disables the edge for the rest of the visit.
    Latch,
}

/// A row of a chart's countdowns, which are sorted by `state` and then by `edge`.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Countdown {
    pub(crate) kind: CountdownKind,
    pub(crate) duration: Duration,
    /// The source of `edge`, or the choice.
    pub(crate) state: StateId,
    /// `None` for the cooldown of a choice.
    pub(crate) edge: Option<EdgeId>,
    /// Its position among the countdowns in the visit of its owner. `compute_layout` sets it.
    pub(crate) index: u32,
}

impl Countdown {
    /// The edge with the id `edge` must be declared as guarded.
    pub const fn new(
        kind: CountdownKind,
        duration: Duration,
        state: StateId,
        edge: Option<u32>,
    ) -> Self {
        let edge = if let Some(id) = edge { Some(EdgeId(id)) } else { None };
        Self { kind, duration, state, edge, index: 0 }
    }

    /// The state in whose visit it is stored. A cooldown outlasts the visits of `state`.
    #[inline]
    pub(crate) const fn get_owner(&self) -> StateId {
        if matches!(self.kind, CountdownKind::Cooldown) { StateId::ROOT } else { self.state }
    }
}

impl Outline {
    /// How long `edge` is unavailable after it was taken.
    pub fn cooldown(&self, edge: EdgeId) -> Option<Duration> {
        self.find_duration(edge, CountdownKind::Cooldown)
    }

    /// How long the condition of `edge` must hold.
    pub fn held_for(&self, edge: EdgeId) -> Option<Duration> {
        self.find_duration(edge, CountdownKind::Hold)
    }

    fn find_duration(&self, edge: EdgeId, kind: CountdownKind) -> Option<Duration> {
        let mut countdowns = self.get_countdowns(self.edge(edge).source, Some(edge));
        countdowns.find(|countdown| countdown.kind == kind).map(|countdown| countdown.duration)
    }

    /// The countdowns of `edge`, whose source is `state`, or else of `state` as a choice.
    #[inline]
    pub(crate) fn get_countdowns(
        &self,
        state: StateId,
        edge: Option<EdgeId>,
    ) -> impl Iterator<Item = &Countdown> {
        let start = self.countdowns.partition_point(|row| (row.state, row.edge) < (state, edge));
        self.countdowns[start..]
            .iter()
            .take_while(move |row| (row.state, row.edge) == (state, edge))
    }

    /// The countdowns of `state` and of all its edges.
    #[inline]
    pub(crate) fn get_declared_countdowns(&self, state: StateId) -> &[Countdown] {
        let rows = &self.countdowns[self.countdowns.partition_point(|row| row.state < state)..];
        &rows[..rows.partition_point(|row| row.state == state)]
    }

    /// The countdowns in the visit of `state`, in the order of their indices.
    #[inline]
    pub(crate) fn get_owned_countdowns(&self, state: StateId) -> impl Iterator<Item = &Countdown> {
        let rows = if state == StateId::ROOT {
            &self.countdowns
        } else {
            self.get_declared_countdowns(state)
        };
        rows.iter().filter(move |row| row.get_owner() == state)
    }
}
