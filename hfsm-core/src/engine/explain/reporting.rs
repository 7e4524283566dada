//! The engine's selection, run through handles that report each evaluation to an explainer.

use core::cell::RefCell;
use core::ops::Range;
use core::time::Duration;

use crate::chart::{EdgeId, Features, Node, Reason, StateId, Trigger};
use crate::engine::condition::is_condition_a_stay;
use crate::engine::countdown::explain_refusal;
use crate::engine::event::{self, Stimulus};
use crate::engine::select::{self, Candidate, Round};
use crate::name::Name;
use crate::observer::{EdgeResult, Explainer};
use crate::program::{ContextIn, DynamicLeaf, Leaf, Program, StateHandle, StateList, Visitor};
use crate::runtime::{Runtime, TransitionInfo, View};

#[inline(never)]
pub(super) fn select_candidate<P: Program>(
    view: &View<'_, P>,
    explainer: &mut Explainer,
    leaf: StateId,
    cursor: Candidate,
    cx: &ContextIn<'_, P>,
) -> Option<Candidate> {
    let leaf = Reporting { inner: (DynamicLeaf(leaf), view), explainer: &RefCell::new(explainer) };
    select::select_candidate::<true, _, _>(view, leaf, cursor, Round::Tick, cx)
}

#[inline(never)]
pub(super) fn select_edge<P: Program>(
    view: &View<'_, P>,
    explainer: &mut Explainer,
    leaf: StateId,
    first_depth: u16,
    stimulus: Stimulus,
    last: Option<EdgeId>,
    cx: &ContextIn<'_, P>,
) -> Option<EdgeId> {
    let leaf = Reporting { inner: (DynamicLeaf(leaf), view), explainer: &RefCell::new(explainer) };
    event::select_edge(view, leaf, first_depth, stimulus, last, cx)
}

/// Wraps a leaf, the visitor of its walk, and each handle that the visitor receives.
#[derive(Clone, Copy)]
struct Reporting<'r, 'e, T> {
    inner: T,
    explainer: &'r RefCell<&'e mut Explainer>,
}

impl<P: Program> Leaf<P> for Reporting<'_, '_, (DynamicLeaf, &View<'_, P>)> {
    fn id(self) -> StateId {
        self.inner.0.0
    }
}

impl<P: Program> StateList<P> for Reporting<'_, '_, (DynamicLeaf, &View<'_, P>)> {
    const FEATURES: Features = P::FEATURES;

    fn walk<const CHILD_FIRST: bool, V: Visitor<P>>(
        self,
        program: &P,
        first_depth: u16,
        visitor: &mut V,
    ) -> Option<V::Output> {
        let Self { inner: (leaf, view), explainer } = self;
        let visitor = &mut Reporting { inner: (visitor, view), explainer };
        leaf.walk::<CHILD_FIRST, _>(program, first_depth, visitor)
    }
}

impl<P: Program, V: Visitor<P>> Visitor<P> for Reporting<'_, '_, (&mut V, &View<'_, P>)> {
    type Output = V::Output;
    const FILTER: Features = V::FILTER;

    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<V::Output> {
        let Self { inner: (visitor, view), explainer } = self;
        // A real call has delivered the first phase of each state that it asks, but a dry run cannot.
        if state.node().has(Features::VISIT) && view.is_entry_pending(state.id()) {
            return None;
        }
        let output = visitor.visit(Reporting { inner: state, explainer });
        if output.is_none() {
            explainer.borrow_mut().pass_state(state.id(), view.outline());
        }
        output
    }
}

/// Only `find_enabled_edge` differs from the inner handle.
impl<P: Program, S: StateHandle<P>> StateHandle<P> for Reporting<'_, '_, S> {
    const FEATURES: Features = S::FEATURES;

    fn find_enabled_edge(
        self,
        edges: Range<u32>,
        view: &View<'_, P>,
        cx: &ContextIn<'_, P>,
    ) -> Option<EdgeId> {
        let enabled = self.inner.find_enabled_edge(edges.clone(), view, cx);
        let mut explainer = self.explainer.borrow_mut();
        for edge in edges.map(EdgeId).take_while(|&edge| Some(edge) != enabled) {
            explainer.set_result(Reason::Edge(edge), explain_refusal(view, edge));
        }
        let edge = enabled?;
        if view.outline().edge(edge).trigger == Trigger::When && is_condition_a_stay(view, edge) {
            explainer.set_result(Reason::Edge(edge), EdgeResult::Stay);
        } else {
            explainer.set_enabled(edge);
        }
        enabled
    }

    fn id(self) -> StateId {
        self.inner.id()
    }

    fn node(&self) -> &Node {
        self.inner.node()
    }

    fn execute(
        self,
        phase: P::Life,
        runtime: &mut Runtime<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.inner.execute(phase, runtime, transition, cx);
    }

    fn run_action(
        self,
        edge: EdgeId,
        runtime: &mut Runtime<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.inner.run_action(edge, runtime, transition, cx);
    }

    fn find_passing_edge(
        self,
        edges: Range<u32>,
        view: &View<'_, P>,
        cx: &ContextIn<'_, P>,
    ) -> Option<EdgeId> {
        self.inner.find_passing_edge(edges, view, cx)
    }

    fn matches_event(self, edge: EdgeId, view: &View<'_, P>, cx: &ContextIn<'_, P>) -> bool {
        self.inner.matches_event(edge, view, cx)
    }

    fn check(self, view: &View<'_, P>, cx: &ContextIn<'_, P>) -> Option<Name> {
        self.inner.check(view, cx)
    }

    fn can_exit(
        self,
        view: &View<'_, P>,
        transition: &TransitionInfo<'_>,
        cx: &ContextIn<'_, P>,
    ) -> bool {
        self.inner.can_exit(view, transition, cx)
    }

    fn choose(
        self,
        view: &View<'_, P>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<Name> {
        self.inner.choose(view, transition, cx)
    }

    fn compute_delay(
        self,
        edge: EdgeId,
        view: &View<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) -> Duration {
        self.inner.compute_delay(edge, view, transition, cx)
    }

    fn reset_data(self, data: &mut P::Data) {
        self.inner.reset_data(data);
    }

    fn build_data(
        self,
        runtime: &mut Runtime<'_, P>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.inner.build_data(runtime, transition, cx);
    }

    #[cfg(feature = "serde")]
    fn save_data(self, data: &P::Data) -> Option<crate::codec::Encoded> {
        self.inner.save_data(data)
    }

    #[cfg(feature = "serde")]
    fn load_data(self, data: &mut P::Data, bytes: &[u8]) -> Option<crate::codec::Decoded> {
        self.inner.load_data(data, bytes)
    }
}
