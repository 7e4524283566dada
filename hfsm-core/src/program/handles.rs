//! Handles of states, and the ways to walk them.

use core::ops::Range;
use core::time::Duration;

use super::{ContextIn, Program};
use crate::chart::{EdgeId, Features, Node, StateId};
use crate::name::Name;
use crate::runtime::{Runtime, TransitionInfo, View};

/// One state, with all the user's code that belongs to it.
pub trait StateHandle<P: Program>: Copy {
    /// The features that the state may have: exact if the handle is the state's own type.
    const FEATURES: Features;

    fn id(self) -> StateId;
    fn node(&self) -> &Node;

    /// Runs the closures and then the behavior for `phase`.
    fn execute(
        self,
        phase: P::Life,
        runtime: &mut Runtime<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    );

    fn run_action(
        self,
        edge: EdgeId,
        runtime: &mut Runtime<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    );

    /// The first of this state's `edges` whose event pattern matches and whose guards hold.
    fn find_passing_edge(
        self,
        edges: Range<u32>,
        view: &View<'_, P>,
        cx: &ContextIn<'_, P>,
    ) -> Option<EdgeId>;

    /// [`find_passing_edge`](Self::find_passing_edge) among those that no countdown disables.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_enabled_edge(
        self,
        edges: Range<u32>,
        view: &View<'_, P>,
        cx: &ContextIn<'_, P>,
    ) -> Option<EdgeId> {
        if const { Self::FEATURES.intersects(Features::COUNTDOWNS) }
            && self.node().has(Features::COUNTDOWNS)
        {
            return find_available_edge(self, edges, view, cx);
        }
        self.find_passing_edge(edges, view, cx)
    }

    /// Tests the pattern of the guarded event edge `edge`, and none of its guards.
    fn matches_event(self, edge: EdgeId, view: &View<'_, P>, cx: &ContextIn<'_, P>) -> bool;

    fn check(self, view: &View<'_, P>, cx: &ContextIn<'_, P>) -> Option<Name>;

    fn can_exit(
        self,
        view: &View<'_, P>,
        transition: &TransitionInfo<'_>,
        cx: &ContextIn<'_, P>,
    ) -> bool;

    fn choose(
        self,
        view: &View<'_, P>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<Name>;

    /// The delay of the `after_with` edge `edge`.
    fn compute_delay(
        self,
        edge: EdgeId,
        view: &View<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) -> Duration;

    /// Replaces the behavior's value with a new one, or drops the data that the state has built.
    fn reset_data(self, data: &mut P::Data);

    /// Builds the state's data, if it has a hook for that.
    fn build_data(
        self,
        runtime: &mut Runtime<'_, P>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    );

    /// The behavior's value as bytes, if the state has opted in to saving.
    #[cfg(feature = "serde")]
    fn save_data(
        self,
        data: &P::Data,
    ) -> Option<Result<alloc::vec::Vec<u8>, alloc::string::String>>;

    /// Replaces the behavior's value, if the state has opted in to saving.
    #[cfg(feature = "serde")]
    fn load_data(
        self,
        data: &mut P::Data,
        bytes: &[u8],
    ) -> Option<Result<(), alloc::string::String>>;
}

#[inline]
fn find_available_edge<P: Program>(
    state: impl StateHandle<P>,
    edges: Range<u32>,
    view: &View<'_, P>,
    cx: &ContextIn<'_, P>,
) -> Option<EdgeId> {
    let is_available =
        |&edge: &u32| view.configuration().find_blocking_countdown(EdgeId(edge)).is_none();
    edges.filter(is_available).find_map(|edge| state.find_passing_edge(edge..edge + 1, view, cx))
}

/// A closure over state handles of any type.
pub trait Visitor<P: Program> {
    type Output;
    /// States with none of these features are skipped.
    const FILTER: Features;

    /// Returns `Some` to end the walk.
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<Self::Output>;
}

/// Some states, with each parent before its children.
pub trait StateList<P: Program>: Copy {
    /// The features that these states may have.
    const FEATURES: Features;

    /// Visits the states whose depth is at least `first_depth`, in reverse if `CHILD_FIRST`.
    fn walk<const CHILD_FIRST: bool, V: Visitor<P>>(
        self,
        program: &P,
        first_depth: u16,
        visitor: &mut V,
    ) -> Option<V::Output>;
}

/// A leaf. As a list, it is the path from the root to it.
pub trait Leaf<P: Program>: StateList<P> {
    fn id(self) -> StateId;
}

/// A closure over leaves of any type.
#[doc(hidden)]
pub trait LeafVisitor<P: Program> {
    type Output;

    fn visit<L: Leaf<P>>(self, leaf: L) -> Self::Output;
}

/// Walks the path to `leaf` through its most specific handle. Where `leaf` is a constant, so is the path.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn walk_path<const CHILD_FIRST: bool, P: Program, V: Visitor<P>>(
    program: &P,
    leaf: StateId,
    first_depth: u16,
    visitor: &mut V,
) -> Option<V::Output> {
    struct WalkPath<'a, const CHILD_FIRST: bool, P, V>(&'a P, u16, &'a mut V);

    impl<const CHILD_FIRST: bool, P: Program, V: Visitor<P>> LeafVisitor<P>
        for WalkPath<'_, CHILD_FIRST, P, V>
    {
        type Output = Option<V::Output>;

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn visit<L: Leaf<P>>(self, leaf: L) -> Self::Output {
            leaf.walk::<CHILD_FIRST, V>(self.0, self.1, self.2)
        }
    }

    program.dispatch_leaf(leaf, WalkPath::<CHILD_FIRST, P, V>(program, first_depth, visitor))
}

/// A leaf that is known only at run time.
#[derive(Clone, Copy)]
pub struct DynamicLeaf(pub StateId);

impl<P: Program> Leaf<P> for DynamicLeaf {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn id(self) -> StateId {
        self.0
    }
}

impl<P: Program> StateList<P> for DynamicLeaf {
    const FEATURES: Features = P::FEATURES;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk<const CHILD_FIRST: bool, V: Visitor<P>>(
        self,
        program: &P,
        first_depth: u16,
        visitor: &mut V,
    ) -> Option<V::Output> {
        let states = program.outline().path(self.0).get(first_depth.into()..)?;
        states.walk::<CHILD_FIRST, V>(program, 0, visitor)
    }
}

/// The caller has already left out the states above `first_depth`.
impl<P: Program> StateList<P> for &[StateId] {
    const FEATURES: Features = P::FEATURES;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk<const CHILD_FIRST: bool, V: Visitor<P>>(
        self,
        program: &P,
        _: u16,
        visitor: &mut V,
    ) -> Option<V::Output> {
        if const { P::FEATURES.intersects(V::FILTER) } {
            let mut states = self.iter();
            while let Some(&id) = if CHILD_FIRST { states.next_back() } else { states.next() } {
                let state = program.get_state(id);
                if state.node().has(V::FILTER)
                    && let Some(output) = visitor.visit(state)
                {
                    return Some(output);
                }
            }
        }
        None
    }
}
