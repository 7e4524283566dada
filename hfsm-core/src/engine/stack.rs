//! Push and pop: setting states aside without ending their visits.

use super::Interpreter;
use super::entry_set::EntrySet;
use crate::chart::StateId;
use crate::lifecycle::Lifecycle;
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, Program};
use crate::runtime::{ExitSet, Transition, TransitionInfo};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Suspends `states`, which are the active ones in the domain of `push`, child first.
    pub(super) fn suspend_states(
        &mut self,
        states: ExitSet<'_>,
        push: &Transition,
        mut info: TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let outline = self.outline();
        for &state in states.as_slice(outline).iter().rev() {
            self.suspend_state(state, Some(&info), cx);
            // The clock may be set back to a deadline, from before a condition entered this state.
            self.runtime.configuration_mut().visit(state).clamp_age();
            info.exited = (state, outline.node(push.domain.span).last);
        }
        self.runtime.push_frame(outline.resolve_history(push.target), push.domain.parent);
    }

    pub(super) fn suspend_state(
        &mut self,
        state: StateId,
        info: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        if self.is_unreported(state) {
            return;
        }
        if let Some(phase) = P::Life::SUSPEND.filter(|_| !self.is_skipped(state)) {
            self.deliver_phase(self.program().get_state(state), phase, info, cx);
        }
        self.report(Record::Suspended(state));
    }

    /// Resumes `states`, which the push of `pushed` had suspended, parent first.
    pub(super) fn resume_states(
        &mut self,
        pushed: StateId,
        states: EntrySet<'_>,
        info: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.runtime.remove_frame(pushed, true);
        for state in states.states(self.outline()) {
            self.runtime.configuration_mut().activate(state);
            if self.is_unreported(state) {
                continue;
            }
            self.report(Record::Resumed(state));
            if let Some(phase) = P::Life::RESUME.filter(|_| !self.is_skipped(state)) {
                self.deliver_phase(self.program().get_state(state), phase, Some(info), cx);
            }
        }
    }
}
