//! The due timers of a machine that has too many to search anew for each one that fires.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::chart::{EdgeId, StateId, TransitionDomain};

/// A due `every` or `after` edge. The order of the fields is the order of firing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimerKey {
    pub lateness: Reverse<i64>,
    pub is_timeout: bool,
    pub state: StateId,
    pub edge: EdgeId,
}

/// While it is open, it has a key for every due timer outside its changed domains. Keys are not removed
/// when their timers end, so a reader must verify the first.
pub(crate) struct TimerHeap {
    keys: BinaryHeap<Reverse<TimerKey>>,
    changed_domains: Vec<TransitionDomain>,
    is_open: bool,
}

impl TimerHeap {
    pub const CLOSED: Self =
        Self { keys: BinaryHeap::new(), changed_domains: Vec::new(), is_open: false };

    /// Opens the heap. Returns `true` if it was closed, and so is empty.
    pub fn open(&mut self) -> bool {
        !core::mem::replace(&mut self.is_open, true)
    }

    pub fn close(&mut self) {
        self.keys.clear();
        self.changed_domains.clear();
        self.is_open = false;
    }

    /// Records that the states of `domain` are being replaced.
    #[inline]
    pub fn add_changed_domain(&mut self, domain: TransitionDomain) {
        if self.is_open {
            self.changed_domains.push(domain);
        }
    }

    pub fn take_changed_domain(&mut self) -> Option<TransitionDomain> {
        self.changed_domains.pop()
    }

    pub fn push(&mut self, key: TimerKey) {
        self.keys.push(Reverse(key));
    }

    pub fn first(&self) -> Option<TimerKey> {
        self.keys.peek().map(|&Reverse(key)| key)
    }

    /// Removes the first key. A state that has entered again can have left duplicates, which go too.
    pub fn remove_first(&mut self) {
        let first = self.keys.pop();
        while first.is_some() && self.keys.peek() == first.as_ref() {
            self.keys.pop();
        }
    }
}
