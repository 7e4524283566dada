//! The part of a machine that every call reads.

use crate::chart::StateId;

/// Where a machine is in its run.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug, strum::Display, strum::EnumString)]
pub enum Status {
    /// Not started yet. The first tick, trigger, event or switch starts it.
    #[default]
    Fresh,
    /// Started, with a legal set of active states.
    Running,
    /// Stopped by the host. No state is active.
    Stopped,
    /// Stopped in a final child of the root, which it still reports.
    Finished,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    /// The deepest active state of the first lane.
    pub(super) leaf: StateId,
    pub(super) previous: StateId,
    flags: u8,
    /// A byte of its own, so that a call only stores it. Found set when a call begins, it means that
    /// a hook panicked.
    is_in_call: bool,
}

/// The two bits of the status are zero while the machine is running.
const STATUS: u8 = 0b11;
const PARKED: u8 = 1 << 2;
const STACK: u8 = 1 << 3;
const PENDING_ENTRIES: u8 = 1 << 4;
const POSTPONED: u8 = 1 << 5;

impl Header {
    pub const FRESH: Self =
        Self { leaf: StateId::ROOT, previous: StateId::ROOT, flags: 1, is_in_call: false };

    #[inline(always)]
    pub fn leaf(&self) -> StateId {
        self.leaf
    }

    #[inline(always)]
    pub fn status(&self) -> Status {
        match self.flags & STATUS {
            0 => Status::Running,
            1 => Status::Fresh,
            2 => Status::Stopped,
            _ => Status::Finished,
        }
    }

    #[inline]
    pub fn set_status(&mut self, status: Status) {
        self.flags = self.flags & !STATUS
            | match status {
                Status::Running => 0,
                Status::Fresh => 1,
                Status::Stopped => 2,
                Status::Finished => 3,
            };
    }

    /// Returns `true` if the machine is running, is not poisoned, and has no parked request and no
    /// postponed event.
    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.flags & (STATUS | PARKED | POSTPONED) | u8::from(self.is_in_call) == 0
    }

    #[inline(always)]
    pub fn is_in_call(&self) -> bool {
        self.is_in_call
    }

    #[inline(always)]
    pub fn set_in_call(&mut self, is_in_call: bool) {
        self.is_in_call = is_in_call;
    }

    #[inline(always)]
    pub fn has_parked(&self) -> bool {
        self.flags & PARKED != 0
    }

    #[inline(always)]
    pub fn has_postponed(&self) -> bool {
        self.flags & POSTPONED != 0
    }

    #[inline(always)]
    pub fn has_stack(&self) -> bool {
        self.flags & STACK != 0
    }

    /// Returns `true` if the machine's queues hold something between calls.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn has_persistent_queues(&self) -> bool {
        self.flags & (STACK | PARKED | POSTPONED) != 0
    }

    /// Returns `true` if some active state may not have had its first phase.
    #[inline(always)]
    pub fn has_pending_entries(&self) -> bool {
        self.flags & PENDING_ENTRIES != 0
    }

    #[inline(always)]
    pub fn set_has_pending_entries(&mut self, value: bool) {
        self.set_flag(PENDING_ENTRIES, value);
    }

    pub(super) fn set_has_parked(&mut self, value: bool) {
        self.set_flag(PARKED, value);
    }

    pub(super) fn set_has_postponed(&mut self, value: bool) {
        self.set_flag(POSTPONED, value);
    }

    pub(super) fn set_has_stack(&mut self, value: bool) {
        self.set_flag(STACK, value);
    }

    #[inline(always)]
    fn set_flag(&mut self, flag: u8, value: bool) {
        self.flags = if value { self.flags | flag } else { self.flags & !flag };
    }
}
