//! Paths as types: each state links to its parent's type, so a walk is a sequence of direct calls.

use core::marker::PhantomData;

use super::handles::{Handle, Hooks};
use super::{Declaration, Derived};
use crate::chart::{Features, StateId};
use crate::program::{Leaf, StateHandle, StateList, Visitor};

/// Consecutive states of a path, as a type.
pub trait Path<D: Declaration>: StateList<Derived<D>> {
    const NEW: Self;
    const LAST: StateId;
}

/// The state whose hooks are `H`, with the path to its parent. That is `()` for the root.
#[doc(hidden)]
pub struct Child<Parent, H>(PhantomData<(Parent, H)>);

/// The states of `A`, and then their descendants `B`. The derive cuts a long path into such pieces,
/// because it would otherwise nest past the compiler's recursion limit.
#[doc(hidden)]
pub struct Join<A, B>(PhantomData<(A, B)>);

macro_rules! impl_path_value {
    ($($path:ident),+) => {$(
        impl<A, B> $path<A, B> {
            #[doc(hidden)]
            pub const VALUE: Self = Self(PhantomData);
        }

        impl<A, B> Clone for $path<A, B> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<A, B> Copy for $path<A, B> {}

        impl<D: Declaration, A, B> Leaf<Derived<D>> for $path<A, B> where Self: Path<D> {
            #[inline(always)]
            fn id(self) -> StateId {
                <Self as Path<D>>::LAST
            }
        }
    )+};
}

impl_path_value!(Child, Join);

impl<D: Declaration> Path<D> for () {
    const NEW: Self = ();
    const LAST: StateId = StateId::ROOT;
}

impl<D: Declaration> StateList<Derived<D>> for () {
    const FEATURES: Features = Features::NONE;

    fn walk<const CHILD_FIRST: bool, V: Visitor<Derived<D>>>(
        self,
        _: &Derived<D>,
        _: u16,
        _: &mut V,
    ) -> Option<V::Output> {
        None
    }
}

impl<D: Declaration, Parent: Path<D>, H: Hooks<D>> Path<D> for Child<Parent, H> {
    const NEW: Self = Self::VALUE;
    const LAST: StateId = H::ID.expect("a path holds single states");
}

impl<D: Declaration, Parent: Path<D>, H: Hooks<D>> StateList<Derived<D>> for Child<Parent, H> {
    const FEATURES: Features = Parent::FEATURES.or(Handle::<D, H>::FEATURES);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk<const CHILD_FIRST: bool, V: Visitor<Derived<D>>>(
        self,
        program: &Derived<D>,
        first_depth: u16,
        visitor: &mut V,
    ) -> Option<V::Output> {
        if first_depth > const { D::OUTLINE.node(<Self as Path<D>>::LAST).depth } {
            return None;
        }
        if const { !CHILD_FIRST && Parent::FEATURES.intersects(V::FILTER) }
            && let output @ Some(_) =
                Parent::NEW.walk::<CHILD_FIRST, V>(program, first_depth, visitor)
        {
            return output;
        }
        if const { Handle::<D, H>::FEATURES.intersects(V::FILTER) }
            && let output @ Some(_) =
                visitor.visit(const { Handle::<D, H>::new(<Self as Path<D>>::LAST) })
        {
            return output;
        }
        if const { CHILD_FIRST && Parent::FEATURES.intersects(V::FILTER) } {
            return Parent::NEW.walk::<CHILD_FIRST, V>(program, first_depth, visitor);
        }
        None
    }
}

impl<D: Declaration, A: Path<D>, B: Path<D>> Path<D> for Join<A, B> {
    const NEW: Self = Self::VALUE;
    const LAST: StateId = B::LAST;
}

impl<D: Declaration, A: Path<D>, B: Path<D>> StateList<Derived<D>> for Join<A, B> {
    const FEATURES: Features = A::FEATURES.or(B::FEATURES);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk<const CHILD_FIRST: bool, V: Visitor<Derived<D>>>(
        self,
        program: &Derived<D>,
        first_depth: u16,
        visitor: &mut V,
    ) -> Option<V::Output> {
        if CHILD_FIRST {
            (B::NEW.walk::<CHILD_FIRST, V>(program, first_depth, visitor))
                .or_else(|| A::NEW.walk::<CHILD_FIRST, V>(program, first_depth, visitor))
        } else {
            (A::NEW.walk::<CHILD_FIRST, V>(program, first_depth, visitor))
                .or_else(|| B::NEW.walk::<CHILD_FIRST, V>(program, first_depth, visitor))
        }
    }
}
