//! States as types, so that each hook is a direct call.

use core::marker::PhantomData;
use core::ops::Range;
use core::time::Duration;

use super::{Declaration, Derived};
use crate::chart::{EdgeId, Features, Node, StateId};
use crate::name::Name;
use crate::program::{ContextOf, EventOf, StateHandle};
use crate::runtime::{Runtime, TransitionInfo, View};
use crate::step::{Step, create_guard_step, with_hook_step};

/// The user's code of one state, as the derive writes it. Only `AnyState` reads `state`, and an
/// `edge` is the index of an [`EdgeId`].
#[doc(hidden)]
#[expect(unused_variables)]
pub trait Hooks<D: Declaration>: 'static {
    /// `None` for `AnyState`.
    const ID: Option<StateId>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute(
        state: StateId,
        phase: D::Life,
        data: &mut D::Data,
        cx: &mut ContextOf<'_, D>,
        step: &mut Step<'_, EventOf<D>>,
    ) {
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build_data(
        state: StateId,
        data: &mut D::Data,
        cx: &mut ContextOf<'_, D>,
        step: &mut Step<'_, EventOf<D>>,
    ) {
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_action(
        state: StateId,
        edge: u32,
        data: &mut D::Data,
        cx: &mut ContextOf<'_, D>,
        step: &mut Step<'_, EventOf<D>>,
    ) {
    }

    /// The first edge in `first..end` whose pattern matches the step's event and whose guards hold.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_passing_edge(
        state: StateId,
        first: u32,
        end: u32,
        cx: &ContextOf<'_, D>,
        step: &Step<'_, EventOf<D>>,
    ) -> Option<u32> {
        None
    }

    /// Whether the pattern of the guarded event edge `edge` matches the step's event.
    fn matches_event(state: StateId, edge: u32, step: &Step<'_, EventOf<D>>) -> bool {
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check(
        state: StateId,
        data: &D::Data,
        cx: &ContextOf<'_, D>,
        step: &Step<'_, EventOf<D>>,
    ) -> Option<Name> {
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn can_exit(
        state: StateId,
        data: &D::Data,
        cx: &ContextOf<'_, D>,
        step: &Step<'_, EventOf<D>>,
    ) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn choose(
        state: StateId,
        data: &D::Data,
        cx: &mut ContextOf<'_, D>,
        step: &Step<'_, EventOf<D>>,
    ) -> Option<Name> {
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compute_delay(
        state: StateId,
        edge: u32,
        cx: &mut ContextOf<'_, D>,
        step: &Step<'_, EventOf<D>>,
    ) -> Duration {
        Duration::ZERO
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reset_data(state: StateId, data: &mut D::Data) {}

    #[cfg(feature = "serde")]
    fn save_data(
        state: StateId,
        data: &D::Data,
    ) -> Option<Result<alloc::vec::Vec<u8>, alloc::string::String>> {
        None
    }

    #[cfg(feature = "serde")]
    fn load_data(
        state: StateId,
        data: &mut D::Data,
        bytes: &[u8],
    ) -> Option<Result<(), alloc::string::String>> {
        None
    }
}

/// The handle of the state whose hooks are `H`.
pub struct Handle<D, H>(StateId, PhantomData<fn(D, H)>);

impl<D, H> Handle<D, H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn new(state: StateId) -> Self {
        Self(state, PhantomData)
    }
}

impl<D: Declaration, H: Hooks<D>> Handle<D, H> {
    const ID_OR_ROOT: StateId = if let Some(state) = H::ID { state } else { StateId::ROOT };
}

impl<D, H> Clone for Handle<D, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, H> Copy for Handle<D, H> {}

impl<D: Declaration, H: Hooks<D>> StateHandle<Derived<D>> for Handle<D, H> {
    const FEATURES: Features = match H::ID {
        Some(state) => D::OUTLINE.node(state).features,
        None => D::OUTLINE.shape.features,
    };

    #[inline(always)]
    fn id(self) -> StateId {
        if const { H::ID.is_some() } { Self::ID_OR_ROOT } else { self.0 }
    }

    #[inline(always)]
    fn node(&self) -> &Node {
        if const { H::ID.is_some() } {
            const { D::OUTLINE.node(Self::ID_OR_ROOT) }
        } else {
            D::OUTLINE.node(self.0)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute(
        self,
        phase: D::Life,
        runtime: &mut Runtime<'_, Derived<D>>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextOf<'_, D>,
    ) {
        with_hook_step(
            runtime,
            self.id(),
            transition,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |step, data| H::execute(self.id(), phase, data, cx, step),
        );
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_action(
        self,
        edge: EdgeId,
        runtime: &mut Runtime<'_, Derived<D>>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextOf<'_, D>,
    ) {
        with_hook_step(
            runtime,
            D::OUTLINE.resolve_history(self.id()),
            transition,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |step, data| H::run_action(self.id(), edge.0, data, cx, step),
        );
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_passing_edge(
        self,
        edges: Range<u32>,
        view: &View<'_, Derived<D>>,
        cx: &ContextOf<'_, D>,
    ) -> Option<EdgeId> {
        H::find_passing_edge(
            self.id(),
            edges.start,
            edges.end,
            cx,
            &create_guard_step(view, self.id(), None),
        )
        .map(EdgeId)
    }

    fn matches_event(
        self,
        edge: EdgeId,
        view: &View<'_, Derived<D>>,
        _: &ContextOf<'_, D>,
    ) -> bool {
        H::matches_event(self.id(), edge.0, &create_guard_step(view, self.id(), None))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check(self, view: &View<'_, Derived<D>>, cx: &ContextOf<'_, D>) -> Option<Name> {
        H::check(self.id(), view.data, cx, &create_guard_step(view, self.id(), None))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn can_exit(
        self,
        view: &View<'_, Derived<D>>,
        transition: &TransitionInfo<'_>,
        cx: &ContextOf<'_, D>,
    ) -> bool {
        H::can_exit(self.id(), view.data, cx, &create_guard_step(view, self.id(), Some(transition)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn choose(
        self,
        view: &View<'_, Derived<D>>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextOf<'_, D>,
    ) -> Option<Name> {
        H::choose(self.id(), view.data, cx, &create_guard_step(view, self.id(), Some(transition)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compute_delay(
        self,
        edge: EdgeId,
        view: &View<'_, Derived<D>>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextOf<'_, D>,
    ) -> Duration {
        H::compute_delay(self.id(), edge.0, cx, &create_guard_step(view, self.id(), transition))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reset_data(self, data: &mut D::Data) {
        H::reset_data(self.id(), data);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build_data(
        self,
        runtime: &mut Runtime<'_, Derived<D>>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextOf<'_, D>,
    ) {
        with_hook_step(
            runtime,
            self.id(),
            Some(transition),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |step, data| H::build_data(self.id(), data, cx, step),
        );
    }

    #[cfg(feature = "serde")]
    fn save_data(
        self,
        data: &D::Data,
    ) -> Option<Result<alloc::vec::Vec<u8>, alloc::string::String>> {
        H::save_data(self.id(), data)
    }

    #[cfg(feature = "serde")]
    fn load_data(
        self,
        data: &mut D::Data,
        bytes: &[u8],
    ) -> Option<Result<(), alloc::string::String>> {
        H::load_data(self.id(), data, bytes)
    }
}
