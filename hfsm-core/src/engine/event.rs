//! Events, done events and `always` edges, by the SCXML algorithm: the deepest state first.

use super::Interpreter;
use super::countdown::find_suspended_latch;
use super::select::predict_transition;
use crate::chart::{
    Class, EdgeId, Features, StateId, TransitionDomain, Trigger, get_finishing_state,
};
use crate::error::Error;
use crate::observer::{Call, Observer, Record};
use crate::program::{ContextIn, DynamicLeaf, Leaf, LeafVisitor, Program, StateHandle, Visitor};
use crate::runtime::{CurrentEvent, EventIn, TransitionRequest, View};

/// What a microstep selects edges for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stimulus {
    /// The current event of the call.
    Event,
    /// The notice that this state is done.
    Done(StateId),
    Always,
}

/// How far the microstep of an event is.
#[derive(Clone, Copy)]
pub(crate) enum MicrostepProgress {
    Ignored,
    Handled,
    /// This edge is next.
    Take(EdgeId),
    /// This edge was vetoed or has failed.
    SelectAfter(EdgeId),
}

impl<'a, P: Program, O: Observer> Interpreter<'a, P, O> {
    /// Handles `event` and all that it causes. Returns `true` if an edge took it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send(
        &mut self,
        event: CurrentEvent<'a, EventIn<P>>,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<bool, Error> {
        let call = Call::Send(event.get().expect("`send` is given an event"));
        let has_pending_entries =
            may_use!(P, DEFERRED_ENTRY) && self.runtime.header.has_pending_entries();
        if has_pending_entries || !self.try_open_call(call) {
            core::hint::cold_path();
            self.begin_call(call, cx)?;
            self.flush_all_pending_entries(cx);
            if !self.runtime.call.pending.reset_if_empty() {
                self.isolate(|this| this.settle_failed_entries(cx));
                self.runtime.call.event = event;
                return self.isolate(|this| this.send_to_any_configuration(cx));
            }
            if !self.is_running() {
                self.runtime.call.event = event;
                return self.finish_send(false, cx);
            }
        }
        self.runtime.call.event = event;
        if uses!(P, self.outline(), REGIONS) {
            return self.isolate(|this| this.send_to_any_configuration(cx));
        }
        match self.program().dispatch_leaf(self.runtime.header.leaf(), SendToChain(self, cx)) {
            Ok(is_handled) => Ok(is_handled),
            Err(progress) => self.isolate(move |this| this.finish_microstep(progress, cx)),
        }
    }

    #[inline(never)]
    fn send_to_any_configuration(&mut self, cx: &mut ContextIn<'_, P>) -> Result<bool, Error> {
        let is_handled = self.is_running() && self.run_microstep(Stimulus::Event, cx).is_some();
        self.finish_send(is_handled, cx)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish_send(&mut self, is_handled: bool, cx: &mut ContextIn<'_, P>) -> Result<bool, Error> {
        if !is_handled {
            self.report_ignored();
        }
        self.finish_call(cx).map(|()| is_handled)
    }

    /// Selects the edge for the current event in a chart without regions, and takes it if that is simple.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin_microstep<L: Leaf<P>>(
        &mut self,
        leaf: L,
        cx: &mut ContextIn<'_, P>,
    ) -> MicrostepProgress {
        let may_have_suspended_latch =
            uses!(P, self.outline(), COUNTDOWNS) && self.view().has_stack();
        if may_have_suspended_latch || (const { O::HEARS_TICKS } && self.is_explaining()) {
            if self.isolate(|this| this.run_microstep(Stimulus::Event, cx)).is_some() {
                return MicrostepProgress::Handled;
            }
            self.report_ignored();
            return MicrostepProgress::Ignored;
        }
        #[cfg(feature = "alloc")]
        if const { !P::IS_STATIC }
            && let Some(program) = self.program().get_leaf_program(leaf.id())
        {
            let answer =
                crate::program::run_hooks(&program.event_probes, &mut self.runtime, None, cx);
            if let Some(crate::program::Answer::Edge(edge)) = answer {
                return MicrostepProgress::Take(edge);
            }
            self.report_ignored();
            return MicrostepProgress::Ignored;
        }
        let (program, visitor) = (self.program(), &mut BeginMicrostep(self, leaf.id(), cx));
        let Some(progress) = leaf.walk::<true, _>(program, 0, visitor) else {
            self.report_ignored();
            return MicrostepProgress::Ignored;
        };
        progress
    }

    /// Takes `edge` if it is a [chain transition](Self::try_chain_transition) from `leaf`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_chain_edge(
        &mut self,
        leaf: StateId,
        edge: EdgeId,
        cx: &mut ContextIn<'_, P>,
    ) -> MicrostepProgress {
        match self.try_chain_transition::<false>(
            leaf,
            TransitionRequest::from_edge(self.outline(), edge),
            cx,
        ) {
            None => MicrostepProgress::Take(edge),
            Some(result) if result.is_accepted() => MicrostepProgress::Handled,
            Some(_) => MicrostepProgress::SelectAfter(edge),
        }
    }

    /// Does what is left of the microstep of the sent event, and ends the call.
    #[inline(never)]
    pub fn finish_microstep(
        &mut self,
        mut progress: MicrostepProgress,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<bool, Error> {
        if const { !P::INLINES_TRANSITIONS }
            && let MicrostepProgress::Take(edge) = progress
        {
            progress = self.take_chain_edge(self.runtime.header.leaf(), edge, cx);
        }
        let is_handled = match progress {
            MicrostepProgress::Ignored => return self.finish_call(cx).map(|()| false),
            MicrostepProgress::Handled => true,
            MicrostepProgress::Take(edge) => {
                self.take_edges_from(Stimulus::Event, edge, false, cx).is_some()
            }
            MicrostepProgress::SelectAfter(edge) => {
                self.take_edges_from(Stimulus::Event, edge, true, cx).is_some()
            }
        };
        self.finish_send(is_handled, cx)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn report_ignored(&mut self) {
        if let Some(event) = self.runtime.call.event.get() {
            self.observer.observe(self.runtime.program.outline(), Record::Ignored(event));
        }
    }

    /// Takes the enabled edges, at most one per region, and returns the source of the first.
    #[inline(never)]
    pub(super) fn run_microstep(
        &mut self,
        stimulus: Stimulus,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        let source = self.observe_microstep(stimulus, cx, |this, cx| {
            if uses!(P, this.outline(), REGIONS) {
                return this.run_parallel_microstep(stimulus, cx);
            }
            let edge = this.select_next_edge(stimulus, None, cx)?;
            this.take_edges_from(stimulus, edge, false, cx)
        });
        if may_use!(P, COUNTDOWNS) && source.is_none() && stimulus == Stimulus::Event {
            return self.latch_suspended(cx);
        }
        source
    }

    /// Takes `edge`, unless that has been tried, or else the next enabled edge that is not vetoed.
    /// Returns the source of the one that was taken.
    #[inline(never)]
    fn take_edges_from(
        &mut self,
        stimulus: Stimulus,
        mut edge: EdgeId,
        mut is_tried: bool,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        while is_tried
            || !self
                .try_transition(TransitionRequest::from_edge(self.outline(), edge), cx)
                .is_accepted()
        {
            (edge, is_tried) = (self.select_next_edge(stimulus, Some(edge), cx)?, false);
        }
        Some(self.outline().edge(edge).source)
    }

    #[inline]
    fn select_next_edge(
        &mut self,
        stimulus: Stimulus,
        last: Option<EdgeId>,
        cx: &ContextIn<'_, P>,
    ) -> Option<EdgeId> {
        self.select_observed_edge(self.runtime.header.leaf(), 0, stimulus, last, cx)
    }

    /// Delivers the pending first phases of the states whose `always` guards are about to be asked.
    pub(super) fn flush_entries_with_always_edges(&mut self, cx: &mut ContextIn<'_, P>) {
        if may_use!(P, DEFERRED_ENTRY) && self.runtime.header.has_pending_entries() {
            let mut flush = |this: &mut Self, state| {
                if this.outline().node(state).has(Features::ALWAYS_EDGES) {
                    this.flush_pending_entries(state, false, cx);
                }
            };
            flush(self, StateId::ROOT);
            self.for_each_active_state(TransitionDomain::below(StateId::ROOT), flush);
        }
    }
}

/// Gives whether an edge took the event if that has closed the call, and otherwise what is left to do.
///
/// Unlike a `leaf_visitor!` it does not isolate the interpreter. Copying the event back would keep the
/// compiler from removing run-to-completion from a small program, which then takes 17 KB and not 0.5.
struct SendToChain<'r, 'a, 'c, P: Program, O>(
    &'r mut Interpreter<'a, P, O>,
    &'r mut ContextIn<'c, P>,
);

impl<P: Program, O: Observer> LeafVisitor<P> for SendToChain<'_, '_, '_, P, O> {
    type Output = Result<bool, MicrostepProgress>;

    #[inline]
    fn visit<L: Leaf<P>>(self, leaf: L) -> Self::Output {
        let Self(interpreter, cx) = self;
        let progress = interpreter.begin_microstep(leaf, cx);
        match progress {
            MicrostepProgress::Handled if interpreter.try_close_call() => Ok(true),
            MicrostepProgress::Ignored if interpreter.try_close_call() => Ok(false),
            _ => Err(progress),
        }
    }
}

/// Takes an edge where it is selected, before the paths of several states merge, so that it is still a
/// constant at `opt-level = "s"`.
struct BeginMicrostep<'r, 'a, 'c, P: Program, O>(
    &'r mut Interpreter<'a, P, O>,
    StateId,
    &'r mut ContextIn<'c, P>,
);

impl<P: Program, O: Observer> Visitor<P> for BeginMicrostep<'_, '_, '_, P, O> {
    type Output = MicrostepProgress;
    const FILTER: Features = Features::EVENT_EDGES;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<MicrostepProgress> {
        let Self(interpreter, leaf, cx) = self;
        let (view, stimulus) = (&interpreter.view(), Stimulus::Event);
        let edge = SelectEdge { view, stimulus, last: None, cx }.visit(state)?;
        Some(if may_use!(S, TARGETLESS_EDGES) && interpreter.outline().edge(edge).only_acts() {
            interpreter.run_action_of(state, edge, None, cx);
            MicrostepProgress::Handled
        } else if const { P::INLINES_TRANSITIONS } {
            interpreter.take_chain_edge(*leaf, edge, cx)
        } else {
            MicrostepProgress::Take(edge)
        })
    }
}

/// The first edge after `last` that `stimulus` enables, on the way from `leaf` up to `first_depth`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn select_edge<P: Program, L: Leaf<P>>(
    view: &View<'_, P>,
    leaf: L,
    first_depth: u16,
    stimulus: Stimulus,
    last: Option<EdgeId>,
    cx: &ContextIn<'_, P>,
) -> Option<EdgeId> {
    leaf.walk::<true, _>(view.program, first_depth, &mut SelectEdge { view, stimulus, last, cx })
}

/// Returns `true` if an edge would take or defer the current event.
pub(crate) fn is_event_accepted<P: Program>(view: &View<'_, P>, cx: &ContextIn<'_, P>) -> bool {
    view.configuration().leaves(StateId::ROOT).any(|leaf| {
        let select = |last| select_edge(view, DynamicLeaf(leaf), 0, Stimulus::Event, last, cx);
        core::iter::successors(select(None), |&edge| select(Some(edge))).any(|edge| {
            let request = TransitionRequest::from_edge(view.outline(), edge);
            predict_transition(view, request, cx).is_ok_and(|(_, is_vetoed)| !is_vetoed)
        })
    }) || find_suspended_latch(view, cx).is_some()
}

struct SelectEdge<'r, 'a, 'c, P: Program> {
    view: &'r View<'a, P>,
    stimulus: Stimulus,
    last: Option<EdgeId>,
    cx: &'r ContextIn<'c, P>,
}

impl<P: Program> Visitor<P> for SelectEdge<'_, '_, '_, P> {
    type Output = EdgeId;
    const FILTER: Features = Features::MICROSTEP_EDGES;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<EdgeId> {
        let Self { view, stimulus, last, cx } = *self;
        let mut edges = state.node().edge_range(match stimulus {
            Stimulus::Event => Class::Event,
            Stimulus::Done(_) => Class::Done,
            Stimulus::Always => Class::Always,
        });
        // Ids rise with the depth, so the edges of deeper states than the last one's start above it.
        match last {
            Some(last) if last.0 < edges.start => return None,
            Some(last) if last.0 < edges.end => edges.start = last.0 + 1,
            _ => {}
        }
        if may_use!(S, DONE_EDGES)
            && let Stimulus::Done(done) = stimulus
        {
            return edges
                .filter(|&edge| awaits_state(view, EdgeId(edge), done))
                .find_map(|edge| state.find_enabled_edge(edge..edge + 1, view, cx));
        }
        state.find_enabled_edge(edges, view, cx)
    }
}

/// Returns `true` if `edge` waits for `done`, or for the final child that `done` has reached.
#[inline]
pub(super) fn awaits_state<P: Program>(view: &View<'_, P>, edge: EdgeId, done: StateId) -> bool {
    let Trigger::Done(awaited) = view.outline().edge(edge).trigger else { return false };
    awaited == done
        || (get_finishing_state(&view.outline().nodes, awaited) == done
            && view.configuration().is_active(awaited))
}
