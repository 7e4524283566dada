//! How a call from the host begins and ends, and the calls that are neither a tick nor an event.

use super::entry_set::EntrySet;
use super::{Interpreter, TransitionResult};
use crate::chart::{Reason, StateId, TransitionDomain};
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::observer::{Call, Observer, Record};
use crate::program::{ContextIn, Program};
use crate::runtime::{
    CurrentEvent, EventIn, ExitSet, QueuesIn, Status, Target, Transition, TransitionInfo,
    TransitionRequest, VetoPolicy,
};

impl<'a, P: Program, O: Observer> Interpreter<'a, P, O> {
    /// Opens a call if the machine is running and needs no preparation. Returns `true` if so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_open_call(&mut self, call: Call<'_>) -> bool {
        let is_ready = self.runtime.header.is_ready();
        if is_ready {
            self.runtime.header.set_in_call(true);
            self.report(Record::Call(call));
        }
        is_ready
    }

    /// Opens a call, and starts the machine if it is fresh. Returns `true` if it is running.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begin_call(
        &mut self,
        call: Call<'_>,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<bool, Error> {
        self.open_call(call)?;
        if self.runtime.header.status() == Status::Fresh {
            self.isolate(|this| this.enter_root(cx));
        }
        Ok(self.is_running())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_call(&mut self, call: Call<'_>) -> Result<(), Error> {
        if self.runtime.header.is_in_call() {
            return Err(Error::Poisoned);
        }
        self.resume_call();
        self.report(Record::Call(call));
        Ok(())
    }

    /// Marks a call as under way, without reporting a new one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resume_call(&mut self) {
        self.runtime.header.set_in_call(true);
        // A save or a live edit can bring a parked request to a chart that has no vetoes.
        if (cfg!(feature = "alloc") || may_use!(P, VETO_HOOKS)) && self.runtime.header.has_parked()
        {
            self.runtime.call.pending.use_queues();
        }
        if const { QueuesIn::<P>::CAN_POSTPONE } && self.runtime.header.has_postponed() {
            self.runtime.call.pending.use_queues();
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_running(&self) -> bool {
        self.runtime.header.status() == Status::Running
    }

    /// Runs to completion and closes the call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish_call(&mut self, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        if self.try_close_call() {
            Ok(())
        } else {
            self.isolate(|this| this.complete_and_close(cx))
        }
    }

    /// Closes the call if it has nothing to complete. Returns `true` if so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_close_call(&mut self) -> bool {
        let is_complete = !self.needs_completion();
        if is_complete {
            self.runtime.header.set_in_call(false);
        }
        is_complete
    }

    #[inline(never)]
    fn complete_and_close(&mut self, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        self.run_to_completion(cx);
        self.close_call()
    }

    /// Closes a call with the first error that it met.
    #[inline]
    pub(super) fn close_call(&mut self) -> Result<(), Error> {
        let error = if self.runtime.call.pending.uses_queues() {
            self.runtime.update_postponed_flag();
            self.runtime.queues.take_error()
        } else {
            None
        };
        if let Some(error) = &error {
            self.report(Record::Failed(error));
        }
        self.runtime.header.set_in_call(false);
        error.map_or(Ok(()), Err)
    }

    #[inline]
    pub fn start(&mut self, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        self.open_call(Call::Start)?;
        if !self.is_running() {
            self.runtime.header.set_status(Status::Fresh);
            self.runtime.configuration_mut().reset();
            self.isolate(|this| this.enter_root(cx));
        }
        self.close_call()
    }

    /// Enters the root and its default, and runs to completion.
    ///
    /// Firmware inlines it, because after a call that is not inlined the compiler must assume that
    /// `Pending` is not empty, and link all the code that serves it.
    #[cfg_attr(feature = "alloc", inline(never))]
    #[cfg_attr(not(any(feature = "alloc", debug_assertions)), inline(always))]
    fn enter_root(&mut self, cx: &mut ContextIn<'_, P>) {
        if self.program().rule().exits_early() {
            return self.runtime.fail(Error::RuleExits);
        }
        let (outline, domain) = (self.outline(), TransitionDomain::below(StateId::ROOT));
        let (root, transition) =
            (outline.node(StateId::ROOT), Transition::by_host(domain, StateId::ROOT));
        let info = TransitionInfo::new(&transition, ExitSet::EMPTY);
        if uses!(P, outline, REGIONS | DEFAULT_ACTIONS) && !root.is_sequential {
            if !self.enter_domain(&transition, root.lane_depth, cx) {
                return;
            }
        } else {
            let Some(leaf) = self.prepare_chain(&transition, cx) else { return };
            self.enter_states(EntrySet::chain(StateId::ROOT, root.lane_depth, leaf), &info, cx);
        }
        self.runtime.header.set_status(Status::Running);
        if self.needs_completion() {
            self.isolate(|this| this.run_to_completion(cx));
        }
    }

    pub fn stop(&mut self, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        self.open_call(Call::Stop)?;
        match self.runtime.header.status() {
            Status::Running => self.halt(Status::Stopped, cx),
            Status::Fresh => self.runtime.header.set_status(Status::Stopped),
            Status::Stopped | Status::Finished => {}
        }
        self.close_call()
    }

    /// Delivers `phase` to every active state, and serves what they ask for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn trigger(&mut self, phase: P::Life, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        if self.program().rule().reserves(phase) {
            return Err(Error::ReservedPhase { phase: phase.name() });
        }
        let call = Call::Trigger(phase.name());
        if self.try_open_call(call) || self.begin_call(call, cx)? {
            self.deliver_to_active_states(phase, cx);
        }
        self.finish_call(cx)
    }

    /// A switch, push, pop or revert that the host asks for, with `payload` as its event.
    pub fn switch(
        &mut self,
        target: Target,
        policy: VetoPolicy,
        payload: CurrentEvent<'a, EventIn<P>>,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<TransitionResult, Error> {
        let has_payload = payload.get().is_some();
        let result = if self.begin_call(Call::Switch, cx)? {
            if has_payload {
                self.flush_all_pending_entries(cx);
            }
            self.runtime.call.event = payload;
            let result = self.serve_request(
                TransitionRequest { source: StateId::ROOT, target, policy, reason: Reason::Host },
                cx,
            );
            // The payload does not outlive the call, so no first phase can wait for a tick.
            if has_payload {
                self.flush_all_pending_entries(cx);
            }
            result
        } else {
            self.fail_transition(Error::Stopped)
        };
        if result == TransitionResult::Stayed && matches!(target, Target::State(_)) {
            for &phase in self.program().rule().switch.on_stay {
                self.deliver_to_active_states(phase, cx);
            }
        }
        self.finish_call(cx).map(|()| result)
    }
}
