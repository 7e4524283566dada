//! Deferred and delayed events at their deadlines.

use super::Interpreter;
use super::select::Candidate;
use super::timer::TimerProgress;
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, Program};
use crate::runtime::{DueEvent, InternalEvent, QueuesIn, View, to_nanos};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Raises a delayed event, or drops a deferred one whose timeout has passed. Returns `true` if it has
    /// raised one.
    pub(super) fn fire_due_event(&mut self, due_event: DueEvent) -> bool {
        let result =
            self.runtime.queues.postponed_mut().map(|events| events.remove_due_event(due_event));
        match result {
            Some(Ok(event)) => {
                self.runtime
                    .call
                    .pending
                    .push_event(self.runtime.queues, InternalEvent::Raised(event));
                return true;
            }
            Some(Err(event)) => self.report(Record::Ignored(&event)),
            None => {}
        }
        false
    }

    /// Serves the deadlines that have passed. No state has them, so they rank below all of a tick's round.
    pub(super) fn fire_due_events(&mut self, cx: &mut ContextIn<'_, P>) {
        if find_due_event(&self.view()).is_some() {
            self.complete_step(cx);
            self.fire_timers(Candidate::END, &mut TimerProgress::default(), cx);
        }
    }
}

/// The postponed event whose deadline is next if that has passed, and the nanoseconds since.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn find_due_event<P: Program>(view: &View<'_, P>) -> Option<(i64, DueEvent)> {
    if const { !QueuesIn::<P>::CAN_POSTPONE } || !view.call.pending.uses_queues() {
        return None;
    }
    view.queues.postponed()?.find_due_event(view.call.clock, to_nanos(view.call.dt))
}
