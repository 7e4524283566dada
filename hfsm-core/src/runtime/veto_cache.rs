//! The answers of veto hooks to transitions that exit many regions. Without them, each region whose edge
//! leaves a parallel state would ask all the others.

use alloc::vec::Vec;

use super::{Clock, Transition};
use crate::chart::StateId;

/// A transition's span, parent and target: all by which a veto hook can tell it from another.
type Key = [StateId; 3];

/// The engine clears it whenever a hook or a transition may have changed what a veto hook reads.
pub(crate) struct VetoCache {
    /// Sorted by key, with the state that vetoes.
    answers: Vec<(Key, Option<StateId>)>,
    /// The time at which the answers were given.
    clock: Clock,
}

impl VetoCache {
    pub const EMPTY: Self = Self { answers: Vec::new(), clock: Clock::START };

    /// The state that vetoes `transition`, if the answer at `clock` is known.
    pub fn get(&self, transition: &Transition, clock: Clock) -> Option<Option<StateId>> {
        let index = self.search(transition).ok().filter(|_| clock == self.clock)?;
        Some(self.answers[index].1)
    }

    pub fn insert(&mut self, transition: &Transition, clock: Clock, answer: Option<StateId>) {
        if core::mem::replace(&mut self.clock, clock) != clock {
            self.clear();
        }
        if let Err(index) = self.search(transition) {
            self.answers.insert(index, (get_key(transition), answer));
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.answers.clear();
    }

    fn search(&self, transition: &Transition) -> Result<usize, usize> {
        self.answers.binary_search_by_key(&get_key(transition), |&(key, _)| key)
    }
}

fn get_key(transition: &Transition) -> Key {
    [transition.domain.span, transition.domain.parent, transition.target]
}
