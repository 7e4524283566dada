//! A round of selection: in each lane, taking candidates in order until one switches.

use super::select::{
    Candidate, Round, Stage, resolve_check_target, select_candidate, select_first_candidate,
    select_from_answer,
};
use super::timer::TimerProgress;
use super::{Interpreter, TransitionResult};
use crate::chart::{EdgeId, Features, Reason, StateId};
use crate::observer::Observer;
use crate::program::{Answer, ContextIn, Leaf, Program, StateHandle, Visitor};
use crate::runtime::{Request, RequestScope, Target, TransitionRequest, VetoPolicy};

/// How far a lane is in a round.
#[derive(Clone, Copy)]
pub(crate) enum LaneProgress {
    /// It has no more candidates.
    Quiet,
    Switched,
    /// This candidate is next.
    Take(Candidate),
    /// The search continues from this cursor.
    Select(Candidate),
    /// The same, after a state above the regions has switched another lane.
    SwitchedElsewhere(Candidate),
    /// The search continues from what a [probe](super::probe) has found.
    #[cfg_attr(not(feature = "alloc"), expect(dead_code))]
    Answered(Answer),
}

impl LaneProgress {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Quiet | Self::Switched)
    }
}

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Ends the phases of a tick, and begins its round of selection.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begin_selection(&mut self) {
        if uses!(P, self.outline(), DEFERRED_ENTRY) {
            self.runtime.header.set_has_pending_entries(false);
        }
        self.begin_round();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin_round(&mut self) {
        self.runtime.call.pending.mark_eligible(self.outline(), self.runtime.queues);
        self.runtime.configuration_mut().set_switched(StateId::ROOT, false);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get_unswitched_leaf(&self, lane: usize) -> Option<StateId> {
        let configuration = self.configuration();
        let has_switched = uses!(P, self.outline(), REGIONS) && configuration.has_switched(lane);
        configuration.leaf(lane).unless_root().filter(|_| !has_switched)
    }

    /// Selects the first candidate in the lane of `leaf`, and takes it if that is simple. On most ticks
    /// there is none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn select_in_lane<L: Leaf<P>>(
        &mut self,
        leaf: L,
        cx: &mut ContextIn<'_, P>,
    ) -> LaneProgress {
        if self.is_explaining() {
            return LaneProgress::Select(Candidate::START);
        }
        let pending = &self.runtime.call.pending;
        // The code of each leaf need not search the queues, nor look for a request that it would not take.
        if pending.uses_queues() || !(P::INLINES_TRANSITIONS || pending.is_empty()) {
            return LaneProgress::Select(Candidate::START);
        }
        #[cfg(feature = "alloc")]
        if const { !P::IS_STATIC } {
            return match self.program().get_leaf_program(leaf.id()) {
                Some(program) => {
                    crate::program::run_hooks(&program.tick_probes, &mut self.runtime, None, cx)
                        .map_or(LaneProgress::Quiet, LaneProgress::Answered)
                }
                None => LaneProgress::Select(Candidate::START),
            };
        }
        if const { !P::INLINES_TRANSITIONS } {
            return select_candidate::<false, _, _>(
                &self.view(),
                leaf,
                Candidate::START,
                Round::Tick,
                cx,
            )
            .map_or(LaneProgress::Quiet, LaneProgress::Take);
        }
        if const { !P::INLINES_PER_STATE } {
            return match select_candidate::<true, _, _>(
                &self.view(),
                leaf,
                Candidate::START,
                Round::Tick,
                cx,
            ) {
                Some(candidate) => self.take_chain_candidate(leaf.id(), candidate, cx),
                None => LaneProgress::Quiet,
            };
        }
        let (program, visitor) = (self.program(), &mut TakeFirstEdge(self, leaf.id(), cx));
        match leaf.walk::<false, _>(program, 0, visitor) {
            None => LaneProgress::Quiet,
            Some(Ok(progress)) => progress,
            Some(Err(candidate)) => self.take_chain_request(leaf.id(), candidate, cx),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn resolve_answer(&self, answer: Answer, cx: &ContextIn<'_, P>) -> LaneProgress {
        select_from_answer(&self.view(), answer, cx)
            .map_or_else(LaneProgress::Select, LaneProgress::Take)
    }

    /// Takes `candidate` if it is a [chain transition](Self::try_chain_transition) from `leaf`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take_chain_candidate(
        &mut self,
        leaf: StateId,
        candidate: Candidate,
        cx: &mut ContextIn<'_, P>,
    ) -> LaneProgress {
        match candidate.edge() {
            Some(edge) if may_use!(P, CONDITIONS | TIMEOUTS) => {
                self.take_chain_tick_edge(leaf, candidate, edge, cx)
            }
            _ => self.take_chain_request(leaf, candidate, cx),
        }
    }

    /// [`take_chain_candidate`](Self::take_chain_candidate) for a candidate that is `edge`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_chain_tick_edge(
        &mut self,
        leaf: StateId,
        candidate: Candidate,
        edge: EdgeId,
        cx: &mut ContextIn<'_, P>,
    ) -> LaneProgress {
        let (pending, now) = (self.runtime.call.pending, self.runtime.call.clock);
        let has_deadline = may_use!(P, TIMERS) && candidate.has_deadline;
        if has_deadline && !self.try_begin_first_timeout(leaf, candidate) {
            return LaneProgress::Take(candidate);
        }
        let request = TransitionRequest::from_edge(self.outline(), edge);
        let result = self.try_chain_transition::<false>(leaf, request, cx);
        if has_deadline {
            if result.is_some() {
                self.isolate(|this| this.finish_first_timeout(now, cx));
            }
            self.runtime.call.clock = now;
        }
        let Some(result) = result else {
            self.runtime.call.pending = pending;
            return LaneProgress::Take(candidate);
        };
        self.continue_lane(leaf, candidate, result)
    }

    /// [`take_chain_candidate`](Self::take_chain_candidate) for a candidate that is not an edge.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_chain_request(
        &mut self,
        leaf: StateId,
        candidate: Candidate,
        cx: &mut ContextIn<'_, P>,
    ) -> LaneProgress {
        let pending = self.runtime.call.pending;
        if let Some(request) = self.take_named_request(candidate)
            && let (Target::State(target), false) =
                (request.target, request.policy == VetoPolicy::Retry)
            && let request = (TransitionRequest { target: Target::State(target), ..request })
            && let Some(result) = self.try_chain_transition::<false>(leaf, request, cx)
        {
            return self.continue_lane(leaf, candidate, result);
        }
        self.runtime.call.pending = pending;
        LaneProgress::Take(candidate)
    }

    /// The request of a candidate whose target a hook has named.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_named_request(&mut self, candidate: Candidate) -> Option<TransitionRequest> {
        let source = candidate.state;
        if may_use!(P, CHECK_HOOKS) && candidate.stage == Stage::Check {
            return Some(TransitionRequest::from_check(source, candidate.check_target()?));
        }
        if candidate.stage != Stage::Requests {
            return None;
        }
        let Request { target, policy, .. } =
            self.runtime.call.pending.take_request(self.outline(), self.runtime.queues, source)?;
        Some(TransitionRequest { source, target, policy, reason: Reason::Request(source) })
    }

    /// What is left to do in the lane of `leaf`, now that `candidate` has had `result`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn continue_lane(
        &mut self,
        leaf: StateId,
        candidate: Candidate,
        result: TransitionResult,
    ) -> LaneProgress {
        let outline = self.outline();
        if result != TransitionResult::Switched {
            return LaneProgress::Select(candidate.advance(result == TransitionResult::Stayed));
        }
        if uses!(P, outline, REGIONS) {
            // A state above the regions has used up only the lanes that it switched.
            let node = outline.node(candidate.state);
            if node.region != StateId::ROOT && node.lane_count == 1 {
                self.runtime.configuration_mut().set_switched(candidate.state, true);
            } else if !self.configuration().has_switched(outline.node(leaf).lane.into()) {
                return LaneProgress::SwitchedElsewhere(candidate.skip_state());
            }
        }
        LaneProgress::Switched
    }

    /// Does what is left in the lane of `leaf`. Returns `true` if a state of the lane has switched.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish_lane(
        &mut self,
        leaf: StateId,
        progress: LaneProgress,
        cx: &mut ContextIn<'_, P>,
    ) -> bool {
        match progress {
            LaneProgress::Quiet => false,
            LaneProgress::Switched => true,
            _ => self.isolate(move |this| this.resume_lane(leaf, progress, Round::Tick, None, cx)),
        }
    }

    /// Selects and takes candidates of any kind, until the lane of `leaf` has switched or has no more.
    /// The first timer with a deadline takes over the round, and calls this again with `timers`.
    #[inline(never)]
    pub(super) fn resume_lane(
        &mut self,
        leaf: StateId,
        mut progress: LaneProgress,
        round: Round,
        mut timers: Option<&mut TimerProgress>,
        cx: &mut ContextIn<'_, P>,
    ) -> bool {
        let mut has_switched = false;
        loop {
            progress = match progress {
                LaneProgress::Quiet => return has_switched,
                LaneProgress::Switched => return true,
                LaneProgress::Answered(_) if const { P::IS_STATIC } => {
                    unreachable!("only a built chart has probes")
                }
                LaneProgress::Answered(answer) => self.resolve_answer(answer, cx),
                LaneProgress::SwitchedElsewhere(cursor) => {
                    has_switched = true;
                    LaneProgress::Select(cursor)
                }
                // The round ends, so that the failure is routed before any skipped state is asked.
                LaneProgress::Select(_) if self.find_failed_entry().is_some() => {
                    LaneProgress::Quiet
                }
                LaneProgress::Select(cursor) => self
                    .select_observed_candidate(leaf, cursor, round, cx)
                    .map_or(LaneProgress::Quiet, LaneProgress::Take),
                LaneProgress::Take(candidate) if may_use!(P, TIMERS) && candidate.has_deadline => {
                    let Some(timers) = timers.as_deref_mut() else {
                        self.finish_round_with_timers(leaf, candidate, cx);
                        return true;
                    };
                    self.fire_timers(candidate, timers, cx);
                    if self.has_stayed_in(leaf) {
                        LaneProgress::Select(candidate.advance(false))
                    } else {
                        LaneProgress::Switched
                    }
                }
                LaneProgress::Take(candidate) => {
                    let result = self.take_candidate(candidate, cx);
                    self.continue_lane(leaf, candidate, result)
                }
            };
        }
    }

    fn take_candidate(
        &mut self,
        candidate: Candidate,
        cx: &mut ContextIn<'_, P>,
    ) -> TransitionResult {
        if let Some(edge) = candidate.edge() {
            return self.try_transition(TransitionRequest::from_edge(self.outline(), edge), cx);
        }
        match (candidate.stage, self.take_named_request(candidate)) {
            (_, Some(request)) => self.serve_request(request, cx),

            (Stage::Check, _) if may_use!(P, CHECK_HOOKS) => {
                match resolve_check_target(&self.view(), candidate.state, cx) {
                    Ok(target) => self
                        .serve_request(TransitionRequest::from_check(candidate.state, target), cx),
                    Err(error) => self.fail_transition(error),
                }
            }
            _ => self.retry_parked(cx),
        }
    }

    #[inline(never)]
    pub(super) fn end_tick_round(&mut self, has_switched: bool, cx: &mut ContextIn<'_, P>) {
        // A vetoing state that a push has suspended was not walked, so its request is retried last.
        let is_suspended = |state| !self.configuration().is_active(state);
        if !has_switched
            && self.find_failed_entry().is_none()
            && self.runtime.queues.parked().is_some_and(|parked| is_suspended(parked.vetoed_by))
        {
            self.retry_parked(cx);
        }
        self.drop_requests(RequestScope::All, |request| request.is_eligible);
    }

    /// A round of selection in which only requests count.
    pub(super) fn serve_requests(&mut self, cx: &mut ContextIn<'_, P>) {
        self.begin_round();
        self.resume_round(Round::Requests, cx);
        self.drop_requests(RequestScope::All, |request| request.is_eligible);
    }

    /// Runs the round that has begun in every lane. Returns `true` if one has switched.
    pub(super) fn resume_round(&mut self, round: Round, cx: &mut ContextIn<'_, P>) -> bool {
        let mut has_switched = false;
        for lane in 0..self.outline().lane_count() {
            if let Some(leaf) = self.get_unswitched_leaf(lane) {
                has_switched |=
                    self.resume_lane(leaf, LaneProgress::Select(Candidate::START), round, None, cx);
            }
        }
        has_switched
    }
}

/// Takes an edge where it is selected, before the paths of several states merge, so that it is still a
/// constant. Any other candidate is returned as the error.
struct TakeFirstEdge<'r, 'a, 'c, P: Program, O>(
    &'r mut Interpreter<'a, P, O>,
    StateId,
    &'r mut ContextIn<'c, P>,
);

impl<P: Program, O: Observer> Visitor<P> for TakeFirstEdge<'_, '_, '_, P, O> {
    type Output = Result<LaneProgress, Candidate>;
    const FILTER: Features = Features::STATE;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<Self::Output> {
        let Self(interpreter, leaf, cx) = self;
        let candidate = select_first_candidate(&interpreter.view(), state, cx)?;
        Some(
            if may_use!(S, CONDITIONS | TIMEOUTS)
                && let Some(edge) = candidate.edge()
            {
                Ok(interpreter.take_chain_tick_edge(*leaf, candidate, edge, cx))
            } else {
                Err(candidate)
            },
        )
    }
}
