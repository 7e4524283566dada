//! Hooks that fail. As in SCXML, the error becomes an event.

use super::Interpreter;
use super::cascade::Cascade;
use super::event::{Stimulus, select_edge};
use crate::chart::{StateId, TransitionDomain};
use crate::error::Error;
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, DynamicLeaf, Program};
use crate::runtime::{
    CurrentEvent, EventIn, ExitSet, FailedEntry, InternalEvent, QueueAccess, Status,
    TransitionRequest, VetoPolicy,
};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Returns `true` if `state` is below a failed entry, and so has no visit to which to deliver a phase.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_skipped(&self, state: StateId) -> bool {
        self.runtime.call.pending.uses_queues()
            && self.runtime.queues.is_skipped(self.outline(), state)
    }

    /// Returns `true` if the observer has not been told that `state` entered. Where the first phase is
    /// deferred, it is told before that can fail.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_unreported(&self, state: StateId) -> bool {
        !uses!(P, self.outline(), DEFERRED_ENTRY) && self.is_skipped(state)
    }

    /// Call this before the hooks that begin the visit of `state`, unless it returns `false`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_begin_entry(&mut self, state: StateId) -> bool {
        !self.runtime.call.pending.uses_queues()
            || self.runtime.queues.try_begin_entry(self.runtime.program.outline(), state)
    }

    /// Call this after those hooks. Returns `true` if none has failed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_finish_entry(&mut self, state: StateId, skips_self: bool) -> bool {
        !self.runtime.call.pending.uses_queues()
            || self.runtime.queues.try_finish_entry(FailedEntry { state, skips_self })
    }

    #[inline]
    pub(super) fn find_failed_entry(&self) -> Option<FailedEntry> {
        self.runtime
            .queues
            .failed_entries()
            .filter(|_| self.runtime.call.pending.uses_queues())?
            .first()
    }

    /// Forgets the failed entries whose skipped states have just left `domain`.
    pub(super) fn drop_failed_entries(&mut self, domain: TransitionDomain, exit_set: ExitSet<'_>) {
        let (outline, view) = (self.outline(), self.view());
        // A push that was under way when the entry failed may have suspended skipped states.
        let has_frame_below =
            |state| view.stack().frames().any(|frame| outline.contains(state, frame.parent()));
        let routed_state = view
            .queues
            .failed_entries()
            .and_then(|failures| failures.routed_state)
            .filter(|&state| !has_frame_below(state));
        if let Some(failures) = self.runtime.queues.failed_entries_mut() {
            failures.retain(|FailedEntry { state, skips_self }| {
                let replaces_children = !skips_self
                    && routed_state == Some(state)
                    && domain == TransitionDomain::below(state);
                !replaces_children && !exit_set.contains(outline, state)
            });
        }
    }

    /// Removes the error of the oldest failed entry from the queue. If it has been offered already, no
    /// edge has led out of that entry, and the machine stops.
    pub(super) fn take_entry_failure(
        &mut self,
        cascade: &Cascade,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<InternalEvent<EventIn<P>>> {
        let state = self.find_failed_entry()?.state;
        if cascade.is_at_limit(0) {
            self.abort_cascade(cascade, cx);
        }
        let failure = self.runtime.queues.remove_failure(Some(state));
        if failure.is_none() {
            self.halt(Status::Stopped, cx);
        }
        failure
    }

    /// Routes the failed entries and nothing else, so that the next event meets no skipped or pending state.
    #[inline]
    pub(super) fn settle_failed_entries(&mut self, cx: &mut ContextIn<'_, P>) {
        let mut cascade = Cascade::new(self.outline().limits.cascade);
        while let Some(InternalEvent::Failed(state, event)) = self.take_entry_failure(&cascade, cx)
        {
            self.report(Record::Raised(&event));
            let (mut payload, mut this) = (Some(event), self.reborrow());
            this.runtime.call.event = CurrentEvent::Owned(&mut payload);
            this.handle_failure(state, cx);
            self.runtime.call.pending = this.runtime.call.pending;
            self.flush_all_pending_entries(cx);
            cascade.count_step(state);
        }
    }

    /// Takes an edge for the current event, which is the error of a hook of `source`, and returns the
    /// source of that edge. Without one, the error is the caller's.
    pub(super) fn handle_failure(
        &mut self,
        source: StateId,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        let is_entry =
            self.runtime.queues.failed_entries().is_some_and(|failures| failures.contains(source));
        let edge_source = if is_entry {
            self.route_failed_entry(source, cx)
        } else {
            self.settle_failed_entries(cx);
            self.is_running().then(|| self.run_microstep(Stimulus::Event, cx)).flatten()
        };
        if edge_source.is_none() {
            let event = self.runtime.call.event.take_owned();
            self.report_failure(source, event);
        }
        edge_source
    }

    /// Only `source` and its ancestors are asked, and nobody can veto.
    fn route_failed_entry(
        &mut self,
        source: StateId,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        // A push can have suspended it since, and then no edge can reach it.
        if !self.configuration().is_active(source) {
            return None;
        }
        let (outline, mut last) = (self.outline(), None);
        let failures = self.runtime.queues.failed_entries_mut()?;
        failures.routed_state = Some(source);
        let edge = loop {
            last = select_edge(&self.view(), DynamicLeaf(source), 0, Stimulus::Event, last, cx);
            let Some(edge) = last else { break None };
            if outline.edge(edge).is_deferral() {
                continue;
            }
            let request = TransitionRequest {
                policy: VetoPolicy::Ignore,
                ..TransitionRequest::from_edge(outline, edge)
            };
            if self.try_transition(request, cx).is_accepted() {
                break Some(edge);
            }
        };
        let has_failed_again = self.runtime.queues.has_failure_of(source);
        let failures = self.runtime.queues.failed_entries_mut()?;
        failures.routed_state = None;
        // A leaf skips nothing, so any edge settles its failure.
        let is_settled = edge.is_some() && outline.node(source).is_leaf() && !has_failed_again;
        failures.retain(|entry| !(is_settled && entry.state == source && !entry.skips_self));
        let is_stuck = failures.contains(source) && !has_failed_again;
        edge.filter(|_| !is_stuck).map(|edge| outline.edge(edge).source)
    }

    /// Makes `event`, which a hook of `source` has failed with, the error of the call.
    #[cold]
    pub(super) fn report_failure(&mut self, source: StateId, event: Option<EventIn<P>>) {
        let error = Error::HookFailed {
            state: self.outline().name(source).clone(),
            #[cfg(feature = "alloc")]
            message: event.as_ref().map_or_default(|event| alloc::format!("{event:?}").into()),
        };
        self.runtime.queues.set_failure(error, event);
    }
}
