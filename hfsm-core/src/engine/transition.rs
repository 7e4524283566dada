//! The transition: decide everything first, then exit, act and enter.

use super::Interpreter;
use super::domain::compute_switch;
use super::exit_set::find_vetoing_state;
use super::plan::{ChainPlan, Plan};
use crate::chart::{Features, StateId};
use crate::error::Error;
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, Program};
use crate::runtime::{
    Target, Transition, TransitionInfo, TransitionKind, TransitionRequest, VetoPolicy,
};

/// A transition that exits fewer regions asks for vetoes faster than it could cache them.
#[cfg(feature = "alloc")]
const MIN_CACHED_LANE_COUNT: u16 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TransitionResult {
    Switched,
    /// No state changed, though an edge's action may have run.
    Stayed,
    Vetoed(StateId),
    /// The error has been recorded for the end of the call.
    Failed,
}

impl TransitionResult {
    /// Returns `true` if the request was taken, so that no other need be tried.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Switched | Self::Stayed)
    }
}

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Takes `request` unless a state vetoes.
    ///
    /// Most transitions exchange one chain of states for another, and two leaves describe both sets.
    /// Any other is planned in lists. Both kinds of plan run through `execute_transitions`.
    #[inline(never)]
    pub(super) fn try_transition(
        &mut self,
        request: TransitionRequest,
        cx: &mut ContextIn<'_, P>,
    ) -> TransitionResult {
        if self.find_failed_entry().is_some() {
            return self.try_listed_transitions(request, cx);
        }
        let leaf =
            self.configuration().leaf_in_lane_of(request.target.state().unwrap_or(request.source));
        match self.try_chain_transition::<true>(leaf, request, cx) {
            Some(result) => result,
            None => self.try_listed_transitions(request, cx),
        }
    }

    /// [`try_transition`](Self::try_transition) if `request` exits only a part of the path to `leaf`
    /// and enters only one path. Otherwise it returns `None`, and has changed nothing.
    ///
    /// Unless it `SEARCHES_STACK`, it returns `None` whenever a state is pushed, which keeps the copy
    /// in each leaf's code small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_chain_transition<const SEARCHES_STACK: bool>(
        &mut self,
        leaf: StateId,
        request: TransitionRequest,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<TransitionResult> {
        let (outline, view) = (self.outline(), self.view());
        if !SEARCHES_STACK && view.has_stack() {
            return None;
        }
        let target = match (request.target, request.edge()) {
            (Target::Edge, Some(edge))
                if may_use!(P, TARGETLESS_EDGES) && outline.edge(edge).only_acts() =>
            {
                self.disarm_timeout(edge);
                self.run_action(edge, None, cx);
                return Some(TransitionResult::Stayed);
            }
            (Target::Edge, Some(edge))
                if !may_use!(P, REGIONS) || !outline.edge(edge).has_several_targets() =>
            {
                outline.edge(edge).target
            }
            (Target::State(target), _) if view.is_stay(target) => {
                return Some(TransitionResult::Stayed);
            }
            (Target::State(target) | Target::Reenter(target), _) => target,
            (Target::Previous, _) => match view.configuration().previous_near(request.source) {
                previous if view.is_stay(previous) => return None,
                previous => previous,
            },
            _ => return None,
        };
        let transition = compute_switch(&view, request, target);
        if uses!(P, outline, REGIONS | DEFAULT_ACTIONS)
            && (!outline.node(transition.domain.span).is_sequential
                || transition.source_leaf != leaf)
        {
            return None;
        }
        if SEARCHES_STACK
            && view.has_stack()
            && view.queues.has_pushed_in(outline, transition.domain)
        {
            return None;
        }
        let transition = Transition { source_leaf: leaf, ..transition };
        if let Some(state) = self.ask_for_veto::<false>(&transition, request.policy, cx) {
            return Some(TransitionResult::Vetoed(state));
        }
        let Some(entry_leaf) = self.prepare_chain(&transition, cx) else {
            return Some(TransitionResult::Failed);
        };
        self.execute_transitions(&ChainPlan { transition, entry_leaf }, cx);
        Some(TransitionResult::Switched)
    }

    /// Asks the states that `transition` would exit, once they have all had their first phase. Only
    /// one that `IS_LISTED` can exit regions.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn ask_for_veto<const IS_LISTED: bool>(
        &mut self,
        transition: &Transition,
        policy: VetoPolicy,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        self.flush_pending_entries(transition.domain.span, true, cx);
        if policy == VetoPolicy::Ignore {
            return None;
        }
        let by = if IS_LISTED {
            self.find_veto_with_cache(transition, cx)
        } else {
            find_vetoing_state(&self.view(), transition, cx)
        }?;
        self.report(Record::Vetoed { by, to: transition.target, reason: transition.reason });
        Some(by)
    }

    /// [`find_vetoing_state`], but the states of many regions are not asked the same question twice.
    #[inline]
    fn find_veto_with_cache(
        &mut self,
        transition: &Transition,
        cx: &ContextIn<'_, P>,
    ) -> Option<StateId> {
        // First phases that are pending could run between two questions.
        #[cfg(feature = "alloc")]
        if may_use!(P, REGIONS)
            && uses!(P, self.outline(), VETO_HOOKS)
            && self.outline().node(transition.domain.span).lane_count >= MIN_CACHED_LANE_COUNT
            && !self.runtime.header.has_pending_entries()
        {
            let clock = self.runtime.call.clock;
            if let Some(answer) = self.runtime.queues.veto_cache_mut().get(transition, clock) {
                return answer;
            }
            let answer = find_vetoing_state(&self.view(), transition, cx);
            self.runtime.queues.veto_cache_mut().insert(transition, clock, answer);
            // This makes transitions, actions and the end of the call clear the cache.
            self.runtime.call.pending.use_queues();
            return answer;
        }
        find_vetoing_state(&self.view(), transition, cx)
    }

    /// Call this when a hook may have changed what a veto hook reads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn clear_veto_cache(&mut self) {
        if may_use!(P, REGIONS)
            && may_use!(P, VETO_HOOKS)
            && self.runtime.call.pending.uses_queues()
        {
            self.runtime.queues.clear_veto_cache();
        }
    }

    /// One microstep: all exits, then all actions, then all entries.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn execute_transitions<T: Plan>(&mut self, plan: &T, cx: &mut ContextIn<'_, P>) {
        let (outline, count) = (self.outline(), plan.transition_count());
        let get_info = |index| TransitionInfo::new(plan.transition(index), plan.exit_set());
        for index in 0..count {
            let Transition { source_leaf, target, reason, .. } = *plan.transition(index);
            self.report(Record::Switch { from: source_leaf, to: target, reason });
        }
        for index in 0..plan.edge_count() {
            self.disarm_timeout(plan.edge(index));
        }

        for step in 0..count {
            let index = if uses!(P, outline, PARENT_FIRST_EXIT) { step } else { count - 1 - step };
            let transition = plan.transition(index);
            if const { T::MAY_USE_STACK && P::FEATURES.intersects(Features::STACK) }
                && transition.kind == TransitionKind::Push
            {
                self.suspend_states(plan.exit_states(index), transition, get_info(index), cx);
            } else {
                self.exit_states(plan.exit_states(index), transition.domain, get_info(index), cx);
            }
            self.clear_domain(
                transition,
                plan.exit_states(index),
                plan.entry_set(outline, index).first_leaf,
            );
        }
        if const { T::MAY_USE_STACK && P::FEATURES.intersects(Features::STACK) } {
            plan.abandoned().iter().for_each(|&pushed| self.runtime.remove_frame(pushed, false));
        }

        for index in 0..plan.edge_count() {
            self.run_action(plan.edge(index), Some(&plan.describe_edge(outline, index)), cx);
        }

        for index in 0..count {
            match plan.transition(index).kind {
                TransitionKind::Pop(pushed)
                    if const { T::MAY_USE_STACK && P::FEATURES.intersects(Features::STACK) } =>
                {
                    self.resume_states(
                        pushed,
                        plan.entry_set(outline, index),
                        &get_info(index),
                        cx,
                    );
                }
                _ => self.enter_states(plan.entry_set(outline, index), &get_info(index), cx),
            }
        }
        self.release_data(plan.exit_set());
    }

    #[cold]
    pub(super) fn fail_transition(&mut self, error: Error) -> TransitionResult {
        self.runtime.fail(error);
        TransitionResult::Failed
    }
}
