//! Where a machine keeps its states' data.

use core::any::Any;

use crate::chart::StateId;

/// Some states' data, found by state. A derived chart's is a tree of pairs, so that a hook can borrow
/// its own slot and lend out the rest as a handful of references.
#[doc(hidden)]
pub trait Slots {
    fn get(&self, state: StateId) -> Option<&dyn Any>;

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any>;

    /// Returns `false` if cloning would panic for the data of `state`.
    fn can_clone(&self, _state: StateId) -> bool {
        true
    }
}

/// The behavior of the state with the id `STATE`.
pub struct Slot<T, const STATE: u16>(pub T);

/// The data that the state with the id `STATE` builds on entry.
pub struct OwnedSlot<T, const STATE: u16>(pub Owned<T>);

/// Data that exists only during a visit, and need not be `Clone`.
#[doc(hidden)]
pub struct Owned<T> {
    pub value: Option<T>,
    pub clone_value: Option<fn(&T) -> T>,
}

impl<T> Owned<T> {
    pub(crate) fn can_clone(&self) -> bool {
        self.value.is_none() || self.clone_value.is_some()
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Owned<T> {
    pub fn encode(&self) -> crate::codec::Encoded {
        crate::codec::encode(self.value.as_ref().ok_or("it was not built in this visit")?)
    }

    pub fn decode(&mut self, bytes: &[u8]) -> crate::codec::Decoded {
        crate::codec::decode(bytes).map(|value| self.value = Some(value))
    }
}

impl<T> Clone for Owned<T> {
    fn clone(&self) -> Self {
        let clone_value = |value| match self.clone_value {
            Some(clone_value) => clone_value(value),
            None => panic!(
                "cannot clone a machine with the data `{}`: it is not `Clone`, or its builder did not call `cloned`",
                core::any::type_name::<T>()
            ),
        };
        Self { value: self.value.as_ref().map(clone_value), clone_value: self.clone_value }
    }
}

impl<T: Clone, const STATE: u16> Clone for Slot<T, STATE> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T, const STATE: u16> Clone for OwnedSlot<T, STATE> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Any, const STATE: u16> Slots for Slot<T, STATE> {
    fn get(&self, state: StateId) -> Option<&dyn Any> {
        (state.0 == STATE).then_some(&self.0)
    }

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any> {
        (state.0 == STATE).then_some(&mut self.0)
    }
}

impl<T: Any, const STATE: u16> Slots for OwnedSlot<T, STATE> {
    fn get(&self, state: StateId) -> Option<&dyn Any> {
        Some(self.0.value.as_ref().filter(|_| state.0 == STATE)?)
    }

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any> {
        Some(self.0.value.as_mut().filter(|_| state.0 == STATE)?)
    }

    fn can_clone(&self, state: StateId) -> bool {
        state.0 != STATE || self.0.can_clone()
    }
}

impl Slots for () {
    fn get(&self, _: StateId) -> Option<&dyn Any> {
        None
    }

    fn get_mut(&mut self, _: StateId) -> Option<&mut dyn Any> {
        None
    }
}

/// Unlike a tuple, it hands `clone_from` on to its halves.
pub struct Pair<A, B>(pub A, pub B);

impl<A: Clone, B: Clone> Clone for Pair<A, B> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
        self.1.clone_from(&source.1);
    }
}

impl<A: Slots, B: Slots> Slots for Pair<A, B> {
    fn get(&self, state: StateId) -> Option<&dyn Any> {
        self.0.get(state).or_else(|| self.1.get(state))
    }

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any> {
        self.0.get_mut(state).or_else(|| self.1.get_mut(state))
    }

    fn can_clone(&self, state: StateId) -> bool {
        self.0.can_clone(state) && self.1.can_clone(state)
    }
}

impl<T: Slots + ?Sized> Slots for &mut T {
    fn get(&self, state: StateId) -> Option<&dyn Any> {
        (**self).get(state)
    }

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any> {
        (**self).get_mut(state)
    }
}
