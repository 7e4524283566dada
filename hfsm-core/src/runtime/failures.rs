//! The entries that have failed in the current call.
//!
//! The configuration stays structurally complete, so the engine's walks need no second form. But the
//! states below a failed one are *skipped*: they get no phase, and are not reported as entered or exited.

use super::{Buffer, Capacity};
use crate::chart::{Outline, StateId};

pub(crate) struct FailedEntries<C: Capacity> {
    entries: C::PerLane<FailedEntry>,
    /// The state whose hook has failed last.
    pub last_source: Option<StateId>,
    /// An edge is being taken for the failure of this state.
    pub routed_state: Option<StateId>,
}

#[derive(Clone, Copy)]
pub(crate) struct FailedEntry {
    pub state: StateId,
    /// Its data could not be built, so it is skipped itself.
    pub skips_self: bool,
}

impl<C: Capacity> FailedEntries<C> {
    pub const EMPTY: Self = Self { entries: Buffer::EMPTY, last_source: None, routed_state: None };

    #[inline]
    pub fn first(&self) -> Option<FailedEntry> {
        self.entries.first().copied()
    }

    pub fn contains(&self, state: StateId) -> bool {
        self.entries.iter().any(|entry| entry.state == state)
    }

    pub fn add(&mut self, entry: FailedEntry) {
        self.entries.push(entry);
    }

    /// Records `entry` if a hook of its state is the last to have failed. Returns `true` if so.
    pub fn add_if_failed(&mut self, entry: FailedEntry) -> bool {
        let has_failed = self.last_source.take() == Some(entry.state);
        if has_failed {
            self.add(entry);
        }
        has_failed
    }

    pub fn is_skipped(&self, outline: &Outline, state: StateId) -> bool {
        self.entries.iter().any(|entry| {
            outline.contains(entry.state, state) && (entry.skips_self || entry.state != state)
        })
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(FailedEntry) -> bool) {
        self.entries.retain(|entry| keeps(*entry));
    }
}
