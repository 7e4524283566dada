//! Finds out whether a type is `Clone`, without requiring it.
//!
//! Method lookup prefers an inherent method whose bounds hold, and otherwise takes the trait's. This
//! cannot detect `Deserialize` too: lookup ignores lifetimes, so a type that borrows would not compile.

use core::marker::PhantomData;

#[doc(hidden)]
pub struct CloneProbe<T>(PhantomData<T>);

impl<T> CloneProbe<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Clone> CloneProbe<T> {
    #[inline(always)]
    pub fn get_clone(self) -> Option<fn(&T) -> T> {
        Some(T::clone)
    }
}

#[doc(hidden)]
pub trait NotClone<T>: Sized {
    #[inline(always)]
    fn get_clone(self) -> Option<fn(&T) -> T> {
        None
    }
}

impl<T> NotClone<T> for CloneProbe<T> {}
