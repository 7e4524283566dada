//! The engine's part of a live edit: exiting the states that a new chart lacks, and entering those
//! that a restored configuration lacks.

use alloc::vec::Vec;

use super::Interpreter;
use super::exit_set::compute_exit_set;
use crate::chart::{Features, StateId, TransitionDomain};
use crate::error::Error;
use crate::observer::{Call, Observer};
use crate::program::{ContextIn, Program};
use crate::runtime::{
    Configuration, ExitSet, RequestScope, Scratch, Stack, Status, Transition, TransitionInfo,
};

/// What is missing below `top`, in document order: a parent's child, or a parallel state's region.
/// Each is the transition that would enter it.
fn find_missing_states(configuration: Configuration<'_>, top: StateId) -> Vec<Transition> {
    let outline = configuration.outline();
    let enter = |parent, span, target| Transition {
        target,
        ..Transition::by_host(TransitionDomain { parent, span }, StateId::ROOT)
    };
    let mut gaps = Vec::new();
    for state in configuration.active_states_in(TransitionDomain::below(top)).chain([top]) {
        let node = outline.node(state);
        if node.is_parallel() {
            let defaults = outline.defaults(state);
            let is_missing = |&child: &StateId| {
                !outline.kind(child).is_history() && !configuration.is_active(child)
            };
            gaps.extend(outline.children(state).filter(is_missing).map(|region| {
                let default =
                    defaults[defaults.partition_point(|&target| target < region)..].first();
                enter(
                    state,
                    region,
                    *default.filter(|&&target| outline.contains(region, target)).unwrap_or(&region),
                )
            }));
        } else if !node.is_leaf() && configuration.leaf_in_lane_of(state) == state {
            gaps.push(enter(state, state, state));
        }
    }
    gaps.sort_unstable_by_key(|gap| gap.domain.first_state());
    gaps
}

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Opens the call. If the new rule cannot defer entries, the pending ones are delivered now.
    pub fn begin_migration(
        &mut self,
        flushes_entries: bool,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<(), Error> {
        self.open_call(Call::Migrate)?;
        if flushes_entries && self.is_running() {
            self.flush_all_pending_entries(cx);
            self.settle_failed_entries(cx);
        }
        Ok(())
    }

    /// The active and suspended states without the root, in the order in which a stop lists them.
    pub fn list_states(&self) -> Vec<StateId> {
        let mut states = Vec::new();
        let stop = Transition::by_host(TransitionDomain::below(StateId::ROOT), StateId::ROOT);
        let mut scratch = Scratch::EMPTY;
        compute_exit_set(&self.view(), &stop, &mut scratch);
        states.extend(scratch.exit_states.iter().copied());
        states
    }

    /// Does what any transition does before its exits: delivers the pending first phases of `states`,
    /// and records the history of those for which `keeps_history` holds.
    pub fn prepare_removal(
        &mut self,
        states: &[StateId],
        keeps_history: impl Fn(StateId) -> bool,
        cx: &mut ContextIn<'_, P>,
    ) {
        for &state in states {
            if self.configuration().is_active(state) {
                self.flush_pending_entries(state, false, cx);
            }
        }
        self.record_history(&Vec::from_iter(
            states.iter().copied().filter(|&state| keeps_history(state)),
        ));
    }

    /// Exits `states`, which are whole subtrees, one subtree after another. All requests are dropped.
    pub fn exit_removed_states(&mut self, states: &[StateId], cx: &mut ContextIn<'_, P>) {
        let outline = self.outline();
        let (mut subtrees, mut rest) = (Vec::new(), states);
        while let Some(&top) = rest.first() {
            let len = rest.iter().take_while(|&&state| outline.contains(top, state)).count();
            subtrees.extend(rest.split_off(..len));
        }
        if !outline.has(Features::PARENT_FIRST_EXIT) {
            subtrees.reverse();
        }
        for subtree in subtrees {
            let domain =
                TransitionDomain { parent: outline.node(subtree[0]).parent, span: subtree[0] };
            let transition =
                Transition::by_host(domain, self.configuration().leaf_in_lane_of(domain.span));
            self.exit_states(
                ExitSet::List(subtree),
                domain,
                TransitionInfo::new(&transition, ExitSet::List(states)),
                cx,
            );
            if self.configuration().is_active(domain.span) {
                self.runtime.configuration_mut().clear(domain);
            }
        }
        self.drop_requests(RequestScope::All, |_| true);
    }

    /// Enters what a restored machine lacks, and runs to completion. Returns the states that were
    /// entered, and the first error.
    pub fn finish_migration(&mut self, cx: &mut ContextIn<'_, P>) -> (Vec<StateId>, Option<Error>) {
        let mut entered = Vec::new();
        self.resume_call();
        // The exit hooks of the old chart may have left events or an error.
        self.runtime.call.pending.use_queues();
        if self.runtime.header.status() == Status::Running {
            self.for_each_frame(|this, parent| this.complete_frame(parent, &mut entered, cx));
            self.enter_missing_states(StateId::ROOT, &mut entered, cx);
            if let Some(events) =
                self.runtime.queues.postponed_mut().filter(|_| !entered.is_empty())
            {
                events.restart_offers();
            }
            self.run_to_completion(cx);
        }
        (entered, self.close_call().err())
    }

    /// An active or suspended state that lacks a child or a region.
    #[cfg(feature = "serde")]
    pub fn find_incomplete_state(&mut self) -> Option<StateId> {
        let find_below = |this: &Self, top| {
            find_missing_states(this.configuration(), top).first().map(|gap| gap.domain.parent)
        };
        let mut found = if self.is_running() { find_below(self, StateId::ROOT) } else { None };
        self.for_each_frame(|this, parent| found = found.or_else(|| find_below(this, parent)));
        found
    }

    /// Calls `body` with the parent of each frame, oldest first, while that frame's states are the
    /// active ones and the stack is empty.
    fn for_each_frame(&mut self, mut body: impl FnMut(&mut Self, StateId)) {
        if !self.runtime.header.has_stack() {
            return;
        }
        let mut stack = core::mem::replace(self.runtime.queues.stack_mut(), Stack::EMPTY);
        let parents =
            Vec::from_iter(stack.view(self.outline()).frames().map(|frame| frame.parent()));
        (0..parents.len()).rev().for_each(|index| self.runtime.swap_frame(&mut stack, index));
        for (index, parent) in parents.into_iter().enumerate() {
            body(self, parent);
            self.runtime.swap_frame(&mut stack, index);
        }
        *self.runtime.queues.stack_mut() = stack;
    }

    /// Enters the states that a frame lacks, and suspends them like its others.
    fn complete_frame(
        &mut self,
        parent: StateId,
        entered: &mut Vec<StateId>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let start = entered.len();
        self.enter_missing_states(parent, entered, cx);
        self.flush_pending_entries(parent, true, cx);
        entered[start..].iter().rev().for_each(|&state| self.suspend_state(state, None, cx));
    }

    fn enter_missing_states(
        &mut self,
        top: StateId,
        entered: &mut Vec<StateId>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let outline = self.outline();
        let mut gaps = find_missing_states(self.configuration(), top);
        gaps.reverse();
        while let Some(gap) = gaps.pop() {
            if self.enter_domain(&gap, outline.node(gap.domain.parent).depth + 1, cx) {
                entered.extend(self.configuration().active_states_in(gap.domain));
                continue;
            }
            // There is no way back to the old states, so a failed `choose` cannot cancel the entry.
            let TransitionDomain { parent, span } = gap.domain;
            let child = if span == parent {
                outline.child_towards(parent, outline.defaults(parent)[0])
            } else {
                span
            };
            let child = if outline.kind(child).is_history() {
                outline.node(parent).first_child
            } else {
                child
            };
            self.enter_single_state(child, &TransitionInfo::new(&gap, ExitSet::EMPTY), cx);
            entered.push(child);
            gaps.extend(find_missing_states(self.configuration(), child).into_iter().rev());
        }
    }
}
