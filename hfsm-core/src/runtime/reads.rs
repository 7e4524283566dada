//! A log of reads of ages and of the previous state, which only affect a run if some code reads them.

use alloc::boxed::Box;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use crate::chart::StateId;

/// A value that hooks and the host can read.
#[derive(Clone, Copy)]
pub(crate) enum Read {
    Previous,
    Age(StateId),
}

/// The values that have been read. The flags are atomic because guards run on a shared machine.
pub(crate) struct ReadLog {
    previous: AtomicBool,
    /// By the index of the state.
    ages: Box<[AtomicBool]>,
    has_changed: AtomicBool,
}

impl ReadLog {
    pub fn new(state_count: usize) -> Self {
        let ages = (0..state_count).map(|_| AtomicBool::new(false)).collect();
        Self { previous: AtomicBool::new(false), ages, has_changed: AtomicBool::new(false) }
    }

    pub fn insert(&self, read: Read) {
        if let Some(flag) = self.get_flag(read).filter(|flag| !flag.load(Relaxed)) {
            flag.store(true, Relaxed);
            self.has_changed.store(true, Relaxed);
        }
    }

    pub fn contains(&self, read: Read) -> bool {
        self.get_flag(read).is_some_and(|flag| flag.load(Relaxed))
    }

    /// Returns `true` if a value has had its first read since [`clear_changed`](Self::clear_changed).
    #[inline]
    pub fn has_changed(&self) -> bool {
        self.has_changed.load(Relaxed)
    }

    pub fn clear_changed(&self) {
        self.has_changed.store(false, Relaxed);
    }

    fn get_flag(&self, read: Read) -> Option<&AtomicBool> {
        match read {
            Read::Previous => Some(&self.previous),
            Read::Age(state) => self.ages.get(state.index()),
        }
    }
}
