//! Run-to-completion: requests, `always` edges and raised events, until none is left.

use super::Interpreter;
use super::cascade::Cascade;
use super::event::{Stimulus, select_edge};
use crate::chart::{Features, StateId};
use crate::error::Error;
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, DynamicLeaf, Program};
use crate::runtime::{CurrentEvent, EventIn, EventOrigin, InternalEvent, RequestScope, Status};

type NextEvent<P> = (EventOrigin, Option<EventIn<P>>);

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn needs_completion(&self) -> bool {
        !self.runtime.call.pending.is_empty()
            || (uses!(P, self.outline(), EVENTLESS) && self.has_active(Features::EVENTLESS))
    }

    /// Returns `true` if an active state has any of `features`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_active(&self, features: Features) -> bool {
        let (outline, configuration) = (self.outline(), self.configuration());
        configuration
            .leaves(StateId::ROOT)
            .any(|leaf| outline.node(leaf).chain_features.intersects(features))
    }

    #[inline(never)]
    pub(super) fn run_to_completion(&mut self, cx: &mut ContextIn<'_, P>) {
        let mut cascade = Cascade::new(self.outline().limits.cascade);
        let mut next = self.run_eventless_steps(&mut cascade, true, cx);
        while let Some((origin, mut payload)) = next {
            self.clear_veto_cache();
            // The event is borrowed for as long as it is the current one.
            let mut this = self.reborrow();
            next = this.take_internal_event(origin, &mut payload, &mut cascade, cx);
            self.runtime.call.pending = this.runtime.call.pending;
        }
        self.clear_veto_cache();
    }

    /// Serves requests and takes `always` edges. Returns the event to take next, if any.
    fn run_eventless_steps(
        &mut self,
        cascade: &mut Cascade,
        mut asks_always: bool,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<NextEvent<P>> {
        let outline = self.outline();
        while self.is_running() {
            let leaf = self.runtime.header.leaf();
            if self.find_failed_entry().is_some() {
                return self.take_entry_failure(cascade, cx).map(InternalEvent::into_parts);
            } else if uses!(P, outline.node(leaf), TERMINAL) {
                self.halt(Status::Finished, cx);
                self.runtime.configuration_mut().activate(leaf);
            } else if cascade.is_at_limit(self.runtime.queues.event_count()) {
                self.abort_cascade(cascade, cx);
                break;
            } else if let Some(request) =
                self.runtime.call.pending.first_request(self.runtime.queues)
            {
                self.serve_requests(cx);
                cascade.count_step(request.source);
                asks_always = true;
            } else if uses!(P, outline, ALWAYS_EDGES)
                && asks_always
                && self.has_active(Features::ALWAYS_EDGES)
            {
                self.flush_entries_with_always_edges(cx);
                if self.find_failed_entry().is_some() {
                    continue;
                }
                match self.run_microstep(Stimulus::Always, cx) {
                    Some(source) => cascade.count_step(source),
                    // A first phase that was pending may have made a request, so the loop continues.
                    None => asks_always = false,
                }
            } else if !self.runtime.call.pending.uses_queues() {
                break;
            } else if self.runtime.queues.has_events() {
                cascade.begin_event(self.runtime.queues.event_count());
                return self.runtime.queues.pop_event().map(InternalEvent::into_parts);
            } else {
                let event = self.runtime.queues.postponed_mut()?.begin_offer()?;
                cascade.restart_depth();
                return Some((EventOrigin::Deferred, Some(event)));
            }
        }
        None
    }

    /// Ends a cascade that has reached its limit, with an error unless nothing is left to do.
    #[cold]
    pub(super) fn abort_cascade(
        &mut self,
        #[cfg_attr(not(feature = "alloc"), expect(unused))] cascade: &Cascade,
        cx: &ContextIn<'_, P>,
    ) {
        let (outline, view) = (self.outline(), self.view());
        let has_always_edge = |leaf: StateId| {
            let is_pending = |&state: &StateId| {
                outline.node(state).has(Features::ALWAYS_EDGES) && view.is_entry_pending(state)
            };
            outline.path(leaf).iter().any(is_pending)
                || select_edge(&view, DynamicLeaf(leaf), 0, Stimulus::Always, None, cx).is_some()
        };
        if view.call.pending.first_request(view.queues).is_some()
            || view.queues.has_events()
            || view.queues.postponed().is_some_and(|events| events.has_offers())
            || (may_use!(P, ALWAYS_EDGES)
                && view.configuration().leaves(StateId::ROOT).any(has_always_edge))
        {
            self.runtime.fail(Error::Cascade {
                limit: outline.limits.cascade,
                #[cfg(feature = "alloc")]
                cycle: cascade.find_last_cycle().map(|state| outline.name(state).clone()).collect(),
            });
            self.drop_queued();
            if let Some(events) = self.runtime.queues.postponed_mut() {
                events.skip_offers();
            }
        }
    }

    /// Ends every visit. What the exit hooks raise or request is dropped, as are postponed events.
    pub(super) fn halt(&mut self, status: Status, cx: &mut ContextIn<'_, P>) {
        self.exit_all_states(cx);
        if self.runtime.call.pending.uses_queues() {
            if let Some(InternalEvent::Failed(state, event)) =
                self.runtime.queues.remove_failure(None)
            {
                self.report_failure(state, Some(event));
            }
            if let Some(events) = self.runtime.queues.postponed_mut() {
                events.clear();
            }
        }
        self.drop_queued();
        self.runtime.header.set_status(status);
    }

    fn drop_queued(&mut self) {
        self.drop_requests(RequestScope::All, |_| true);
        self.runtime.queues.clear_events();
    }
}

impl<'a, P: Program, O: Observer> Interpreter<'a, P, O> {
    /// Makes `payload` the current event, and handles it with all that it causes before the next, which
    /// it returns.
    fn take_internal_event(
        &mut self,
        origin: EventOrigin,
        payload: &'a mut Option<EventIn<P>>,
        cascade: &mut Cascade,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<NextEvent<P>> {
        payload.iter().for_each(|event| self.report(Record::Raised(event)));
        let had_pending_entries = self.runtime.header.has_pending_entries();
        self.flush_all_pending_entries(cx);
        if !matches!(origin, EventOrigin::Failed(_)) {
            self.settle_failed_entries(cx);
        }
        self.runtime.call.event = CurrentEvent::Owned(payload);
        let source = match origin {
            EventOrigin::Failed(state) => self.handle_failure(state, cx),
            _ if !self.is_running() => None,
            EventOrigin::Done(state) => self.run_microstep(Stimulus::Done(state), cx),
            EventOrigin::Raised | EventOrigin::Deferred => self.run_microstep(Stimulus::Event, cx),
        };
        if origin == EventOrigin::Deferred
            && let Some(events) = self.runtime.queues.postponed_mut()
        {
            events.finish_offer();
        }
        match (source, origin) {
            (Some(source), _) => cascade.count_step(source),
            (None, EventOrigin::Failed(_)) => {}
            (None, _) => self.report_ignored(),
        }
        // An ignored event has run no hook, unless it caused pending first phases to be delivered.
        self.run_eventless_steps(cascade, source.is_some() || had_pending_entries, cx)
    }
}
