//! Timers. Those that fall due within a tick fire in deadline order, each with the clock set back to
//! its deadline, so the result does not depend on how time is cut into ticks.
//!
//! A timeout that was due before the tick began, because it was refused or has no delay, or that counts
//! ticks, has no such deadline. [`select`](super::select) treats it as a condition.

use core::cmp::Reverse;

use super::countdown::explain_refusal;
use super::postponed::find_due_event;
use super::round::LaneProgress;
use super::select::{Candidate, Round, Stage};
use super::{Interpreter, TransitionResult};
use crate::chart::{Class, EdgeId, Features, StateId, Trigger};
use crate::error::Error;
use crate::observer::{Call, Observer};
use crate::program::{
    ContextIn, DynamicLeaf, Leaf, LeafVisitor, Program, StateHandle, Visitor, walk_path,
};
use crate::runtime::{
    Clock, DueEvent, QueuesIn, TransitionInfo, TransitionRequest, View, get_tolerance, to_nanos,
};

/// How many timers one call may fire, as a multiple of `Limits::cascade`.
const TIMERS_PER_CASCADE_STEP: u32 = 10_000;

/// A due timer. The order of the fields is the order of firing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DueTimer {
    /// The nanoseconds from its deadline to the end of the tick.
    pub lateness: Reverse<i64>,
    pub stage: Stage,
    pub state: StateId,
    pub source: TimerSource,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TimerSource {
    Edge(EdgeId),
    Event(DueEvent),
}

/// What one call's timers have done so far.
#[derive(Default)]
pub(super) struct TimerProgress {
    fired_count: u32,
    /// Timeouts up to this one are not tried again.
    last_refused: Option<DueTimer>,
    has_overflowed: bool,
}

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Moves the clock to `now` and fires the timers on the way, without phases or conditions.
    pub fn advance(&mut self, now: Clock, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        if !self.begin_call(Call::Advance(self.runtime.call.dt), cx)? {
            return self.close_call();
        }
        self.flush_all_pending_entries(cx);
        self.complete_step(cx);
        // That may have entered more states, whose timers must not run before their first phase.
        self.flush_all_pending_entries(cx);
        self.move_clock(now);
        if const { QueuesIn::<P>::CAN_POSTPONE } || uses!(P, self.outline(), TIMEOUTS | INTERVALS) {
            self.fire_timers(Candidate::END, &mut TimerProgress::default(), cx);
        }
        self.finish_call(cx)
    }

    /// Sets the clock to the deadline of `candidate` if it is the first timer to fire and is sure to
    /// switch, which is the usual case. Returns `true` if so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_begin_first_timeout(&mut self, leaf: StateId, candidate: Candidate) -> bool {
        let outline = self.outline();
        let Some(edge) = candidate.edge() else { return false };
        if uses!(P, outline, REGIONS | DEFERRED_ENTRY | VETO_HOOKS | CHOOSE_HOOKS)
            || outline.edge(edge).guarded
            || outline.edge(edge).only_acts()
            || !self.runtime.call.pending.is_empty()
        {
            return false;
        }
        let mut search = FindNextTimer { view: &self.view(), last_refused: None, first: None };
        walk_path::<false, _, _>(self.program(), leaf, 0, &mut search);
        if search.first.is_some_and(|first| first.source != TimerSource::Edge(edge)) {
            return false;
        }
        let lateness = self.configuration().visit(candidate.state).get_lateness(edge);
        self.runtime.call.clock.nanos = self.runtime.call.clock.nanos.wrapping_sub_signed(lateness);
        true
    }

    /// Completes what the first timer has caused, and fires the others up to `now`.
    #[inline(never)]
    pub(super) fn finish_first_timeout(&mut self, now: Clock, cx: &mut ContextIn<'_, P>) {
        self.complete_step(cx);
        self.runtime.call.clock = now;
        if find_next_timer(&self.view(), None).is_some() {
            let progress = &mut TimerProgress { fired_count: 1, ..TimerProgress::default() };
            self.fire_timers(Candidate::END, progress, cx);
        }
    }

    /// The rest of a tick's round of selection, which has reached `first`, a timer in the lane of `leaf`.
    #[inline(never)]
    pub(super) fn finish_round_with_timers(
        &mut self,
        leaf: StateId,
        first: Candidate,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (outline, timers) = (self.outline(), &mut TimerProgress::default());
        let mut has_switched =
            self.resume_lane(leaf, LaneProgress::Take(first), Round::Tick, Some(timers), cx);
        if uses!(P, outline, REGIONS) {
            for lane in usize::from(outline.node(leaf).lane) + 1..outline.lane_count() {
                if let Some(leaf) = self.get_unswitched_leaf(lane)
                    && self.has_stayed_in(leaf)
                {
                    let start = LaneProgress::Select(Candidate::START);
                    has_switched |= self.resume_lane(leaf, start, Round::Tick, Some(timers), cx);
                }
            }
        }
        if !self.runtime.call.pending.is_empty() {
            self.end_tick_round(has_switched, cx);
            self.complete_step(cx);
        }
        // Timers that have waited for one that the round never reached.
        self.fire_timers(Candidate::END, timers, cx);
        self.runtime.configuration_mut().set_switched(StateId::ROOT, true);
    }

    /// Returns `true` if `leaf` has been active since this tick began. Running to completion between
    /// timers resets the marks of the lanes that have switched, so the age is asked too.
    pub(super) fn has_stayed_in(&self, leaf: StateId) -> bool {
        let dt = to_nanos(self.runtime.call.dt);
        self.is_running()
            && self.get_unswitched_leaf(self.outline().node(leaf).lane.into()) == Some(leaf)
            // A timer that fired early, in the tick before, has left a negative age.
            && self.configuration().visit(leaf).age() + get_tolerance(dt) >= dt
    }

    /// Fires due timers in order until the next is beyond `reached`: what outranks that one has yet to
    /// be asked.
    #[inline(never)]
    pub(super) fn fire_timers(
        &mut self,
        reached: Candidate,
        progress: &mut TimerProgress,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (outline, now) = (self.outline(), self.runtime.call.clock);
        let limit = outline.limits.cascade.saturating_mul(TIMERS_PER_CASCADE_STEP);
        // What this tick's phases have requested or raised must wait for the round to end.
        let can_complete = self.runtime.call.pending.first_request(self.runtime.queues).is_none()
            && !self.runtime.queues.has_events();
        while self.is_running()
            && !progress.has_overflowed
            && self.find_failed_entry().is_none()
            && let Some(timer) = self.find_next_timer(progress.last_refused)
            && (timer.state, timer.stage) <= (reached.state, reached.stage)
        {
            if progress.fired_count == limit {
                progress.has_overflowed = true;
                let state = if timer.stage == Stage::End {
                    self.runtime.header.leaf()
                } else {
                    timer.state
                };
                self.skip_backlog(state, limit);
                break;
            }
            progress.fired_count += 1;
            if !uses!(P, outline, DEFERRED_ENTRY) {
                let lateness = timer.lateness.0.min(to_nanos(self.runtime.call.dt) as i64);
                self.runtime.call.clock.nanos = now.nanos.wrapping_sub_signed(lateness);
            }
            let result = self.fire_timer(timer, cx);
            if can_complete && result.is_some() {
                self.complete_step(cx);
            }
            self.runtime.call.clock = now;
            match result {
                None if timer.stage == Stage::Timeouts => progress.last_refused = Some(timer),
                Some(TransitionResult::Switched) if !can_complete => break,
                _ => {}
            }
        }
        // The last call for one `progress` reaches the end.
        #[cfg(feature = "alloc")]
        if self.uses_timer_heap() && reached.stage == Stage::End {
            self.runtime.queues.timer_heap_mut().close();
        }
    }

    /// [`find_next_timer`], through the heap if the chart uses it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_next_timer(&mut self, last_refused: Option<DueTimer>) -> Option<DueTimer> {
        #[cfg(feature = "alloc")]
        if self.uses_timer_heap() {
            let timer = self.find_first_in_heap(last_refused);
            return timer.into_iter().chain(find_next_event(&self.view())).min();
        }
        find_next_timer(&self.view(), last_refused)
    }

    /// `None` if the timer's guard or a veto has refused it, or if it has only dropped an event.
    fn fire_timer(
        &mut self,
        DueTimer { stage, state, source, .. }: DueTimer,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<TransitionResult> {
        let (program, outline) = (self.program(), self.outline());
        let edge = match source {
            TimerSource::Edge(edge) if may_use!(P, TIMERS) => edge,
            TimerSource::Edge(_) => unreachable!("the chart has no timers"),
            TimerSource::Event(event) => {
                return self.fire_due_event(event).then_some(TransitionResult::Stayed);
            }
        };
        let is_interval = may_use!(P, INTERVALS) && stage == Stage::Intervals;
        if is_interval {
            self.runtime.configuration_mut().visit(state).skip_periods(edge, 1);
        }
        if outline.edge(edge).guarded
            && program
                .get_state(state)
                .find_enabled_edge(edge.0..edge.0 + 1, &self.view(), cx)
                .is_none()
        {
            if self.is_explaining() {
                self.set_edge_result(edge, explain_refusal(&self.view(), edge));
            }
            return None;
        }
        if is_interval {
            self.run_action(edge, None, cx);
            return Some(TransitionResult::Stayed);
        }
        let result = self.try_transition(TransitionRequest::from_edge(outline, edge), cx);
        if result == TransitionResult::Stayed {
            self.disarm_timeout(edge);
        }
        result.is_accepted().then_some(result)
    }

    #[inline]
    pub(super) fn complete_step(&mut self, cx: &mut ContextIn<'_, P>) {
        if self.needs_completion() {
            self.run_to_completion(cx);
        }
    }

    /// Fails the call, and drops the whole periods by which repeating timers are still behind.
    #[cold]
    fn skip_backlog(&mut self, state: StateId, limit: u32) {
        let outline = self.outline();
        self.runtime.fail(Error::Backlog { state: outline.name(state).clone(), limit });
        for lane in 0..outline.lane_count() {
            for &state in outline.lane_path(self.configuration().leaf(lane), 0) {
                self.runtime.configuration_mut().visit(state).skip_backlog();
            }
        }
    }

    /// Runs after the first phase, so that a delay can use what that phase set up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn arm_computed_timeouts<S: StateHandle<P>>(
        &mut self,
        state: S,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        if state.node().has(Features::COMPUTED_TIMEOUTS) {
            for timer in state.node().edge_range(Class::After).map(EdgeId) {
                if matches!(self.outline().edge(timer).trigger, Trigger::AfterComputed) {
                    let delay = to_nanos(state.compute_delay(timer, &self.view(), transition, cx));
                    self.runtime
                        .configuration_mut()
                        .visit(state.id())
                        .set_deadline(timer, Some(delay as i64));
                }
            }
        }
    }

    /// Keeps `edge`, if it is an `after` edge, from firing again in this visit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn disarm_timeout(&mut self, edge: EdgeId) {
        let outline = self.outline();
        if uses!(P, outline, TIMEOUTS) && outline.edge(edge).trigger.class() == Class::After {
            self.runtime.configuration_mut().visit(outline.edge(edge).source).disarm_timer(edge);
        }
    }

    /// Sets the clock to `now`. At a new epoch it clamps the age of each active state, so that none
    /// can wrap.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn move_clock(&mut self, now: Clock) {
        if self.runtime.call.pending.uses_queues()
            && let Some(events) = self.runtime.queues.postponed_mut()
        {
            events.release_zero_delays();
        }
        let before = core::mem::replace(&mut self.runtime.call.clock, now);
        if now.has_crossed_epoch(before) {
            core::hint::cold_path();
            self.runtime.configuration_mut().rebase(now);
        }
    }
}

/// The first due timer of the active states or postponed event, except the timeouts up to `last_refused`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn find_next_timer<P: Program>(
    view: &View<'_, P>,
    last_refused: Option<DueTimer>,
) -> Option<DueTimer> {
    let mut search = FindNextTimer { view, last_refused, first: find_next_event(view) };
    if may_use!(P, TIMERS) {
        for leaf in view.configuration().leaves(StateId::ROOT) {
            // In a large chart, a copy for each leaf would dominate the build time.
            if const { P::INLINES_TRANSITIONS } {
                view.program.dispatch_leaf(leaf, &mut search);
            } else {
                LeafVisitor::visit(&mut search, DynamicLeaf(leaf));
            }
        }
    }
    search.first
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn find_next_event<P: Program>(view: &View<'_, P>) -> Option<DueTimer> {
    find_due_event(view).map(|(lateness, event)| DueTimer {
        lateness: Reverse(lateness),
        stage: Candidate::END.stage,
        state: Candidate::END.state,
        source: TimerSource::Event(event),
    })
}

/// The timer `edge` of the active `state` if it is due, has a deadline and comes after `last_refused`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn get_due_timer<P: Program>(
    view: &View<'_, P>,
    state: StateId,
    edge: EdgeId,
    last_refused: Option<DueTimer>,
) -> Option<DueTimer> {
    let (visit, dt) = (view.configuration().visit(state), to_nanos(view.call.dt));
    if !visit.is_due(edge, dt) {
        return None;
    }
    let is_interval = view.outline().edge(edge).trigger.class() == Class::Every;
    let timer = DueTimer {
        lateness: Reverse(visit.get_lateness(edge)),
        stage: if is_interval { Stage::Intervals } else { Stage::Timeouts },
        state,
        source: TimerSource::Edge(edge),
    };
    (is_interval || (visit.is_punctual(edge, dt) && Some(timer) > last_refused)).then_some(timer)
}

struct FindNextTimer<'r, 'a, P: Program> {
    view: &'r View<'a, P>,
    last_refused: Option<DueTimer>,
    first: Option<DueTimer>,
}

impl<P: Program> LeafVisitor<P> for &mut FindNextTimer<'_, '_, P> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Leaf<P>>(self, leaf: L) {
        let first_depth = self.view.outline().node(leaf.id()).lane_depth;
        leaf.walk::<false, _>(self.view.program, first_depth, self);
    }
}

impl<P: Program> Visitor<P> for FindNextTimer<'_, '_, P> {
    type Output = ();
    const FILTER: Features = Features::TIMERS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        for edge in state.node().timer_range().map(EdgeId) {
            if let Some(timer) = get_due_timer(self.view, state.id(), edge, self.last_refused)
                && self.first.is_none_or(|first| timer < first)
            {
                self.first = Some(timer);
            }
        }
        None
    }
}
