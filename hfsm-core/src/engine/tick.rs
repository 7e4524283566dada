//! The tick: phases from parent to child, then one round of selection, then whatever that causes.

use super::Interpreter;
use super::countdown::UpdateHolds;
use super::round::LaneProgress;
use super::select::Round;
use crate::chart::{Features, StateId};
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::observer::{Call, Observer, Record};
use crate::program::{ContextIn, DynamicLeaf, Leaf, LeafVisitor, Program, StateHandle, Visitor};
use crate::runtime::{Clock, QueuesIn, TransitionInfo};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// One tick, which moves the clock to `now`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tick(&mut self, now: Clock, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        let (call, before) = (Call::Tick(self.runtime.call.dt), self.runtime.call.clock);
        if now.has_crossed_epoch(before) || !self.try_open_call(call) {
            core::hint::cold_path();
            // A fresh machine starts before the time passes.
            if !self.begin_call(call, cx)? {
                return self.close_call();
            }
            self.reborrow().move_clock(now);
            self.runtime.call.clock = now;
            if !self.runtime.call.pending.reset_if_empty() {
                return self.isolate(|this| this.finish_updates(0, cx));
            }
        }
        self.runtime.call.clock = now;
        if uses!(P, self.outline(), REGIONS) {
            return if const { P::IS_STATIC } {
                self.tick_regions(cx)
            } else {
                self.tick_regions_apart(cx)
            };
        }
        let leaf = self.runtime.header.leaf();
        match self.program().dispatch_leaf(leaf, TickChain(self, cx)) {
            None => Ok(()),
            Some(progress) => self.isolate(move |this| this.finish_selection(leaf, progress, cx)),
        }
    }

    /// The rest of a tick in which the lanes before that of `leaf` have been quiet.
    #[inline(never)]
    pub fn finish_selection(
        &mut self,
        mut leaf: StateId,
        mut progress: LaneProgress,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<(), Error> {
        let mut has_switched = false;
        loop {
            if const { !P::IS_STATIC }
                && let LaneProgress::Answered(answer) = progress
            {
                progress = self.resolve_answer(answer, cx);
            }
            if const { !P::INLINES_TRANSITIONS }
                && let LaneProgress::Take(candidate) = progress
            {
                progress = self.take_chain_candidate(leaf, candidate, cx);
            }
            has_switched |= self.finish_lane(leaf, progress, cx);
            if uses!(P, self.outline(), REGIONS)
                && let Some(next) = self.select_after_lane(leaf, cx)
            {
                (leaf, progress) = next;
            } else {
                return self.finish_tick(has_switched, cx);
            }
        }
    }

    #[inline(never)]
    fn select_after_lane(
        &mut self,
        leaf: StateId,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<(StateId, LaneProgress)> {
        self.select_in_lanes(usize::from(self.outline().node(leaf).lane) + 1, cx)
    }

    /// The rest of a tick in which the lanes before `first_lane` have had their phases, and requests
    /// or events may be pending.
    #[inline(never)]
    pub fn finish_updates(
        &mut self,
        first_lane: usize,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<(), Error> {
        for lane in first_lane..self.outline().lane_count() {
            if let Some(leaf) = self.configuration().leaf(lane).unless_root() {
                self.update_lane(DynamicLeaf(leaf), cx);
            }
        }
        self.begin_selection();
        let has_switched = self.resume_round(Round::Tick, cx);
        self.finish_tick(has_switched, cx)
    }

    /// All regions get their phases before any of them selects a transition.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tick_regions(&mut self, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        for lane in 0..self.outline().lane_count() {
            if let Some(leaf) = self.configuration().leaf(lane).unless_root() {
                self.program().dispatch_leaf(leaf, UpdateLane(self, cx));
            }
        }
        self.begin_selection();
        match self.select_in_lanes(0, cx) {
            Some((leaf, progress)) => {
                self.isolate(move |this| this.finish_selection(leaf, progress, cx))
            }
            None => self.finish_tick(false, cx),
        }
    }

    #[inline(never)]
    fn tick_regions_apart(&mut self, cx: &mut ContextIn<'_, P>) -> Result<(), Error> {
        self.tick_regions(cx)
    }

    /// The leaf of the first lane from `first_lane` on that is not quiet, and what it has selected.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select_in_lanes(
        &mut self,
        first_lane: usize,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<(StateId, LaneProgress)> {
        for lane in first_lane..self.outline().lane_count() {
            if let Some(leaf) = self.get_unswitched_leaf(lane) {
                match self.program().dispatch_leaf(leaf, SelectInLane(self, cx)) {
                    LaneProgress::Quiet => {}
                    progress => return Some((leaf, progress)),
                }
            }
        }
        None
    }

    /// Delivers this tick's phase to each state that the lane of `leaf` walks, and then asks their
    /// conditions that have `held_for`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update_lane<L: Leaf<P>>(&mut self, leaf: L, cx: &mut ContextIn<'_, P>) {
        let (program, outline) = (self.program(), self.outline());

        if may_use!(P, STORED_PHASES)
            && (outline.has(Features::VARYING_PHASES) || self.runtime.header.has_pending_entries())
        {
            self.run_stored_phases(leaf, outline.node(leaf.id()).lane_depth, cx);
        } else if !O::HEARS_TICKS && self.try_run_updates(leaf.id(), cx) {
            return;
        } else {
            leaf.walk::<false, _>(
                program,
                outline.node(leaf.id()).lane_depth,
                &mut Update(self, cx),
            );
        }
        if uses!(P, outline, COUNTDOWNS) {
            let visitor = &mut UpdateHolds(self, cx);
            leaf.walk::<false, _>(program, outline.node(leaf.id()).lane_depth, visitor);
        }
    }

    /// Does all that if the chart has it as a list. Returns `true` if so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    fn try_run_updates(&mut self, leaf: StateId, cx: &mut ContextIn<'_, P>) -> bool {
        #[cfg(feature = "alloc")]
        if const { !P::IS_STATIC }
            && let Some(program) = self.program().get_leaf_program(leaf)
        {
            crate::program::run_hooks(&program.updates, &mut self.runtime, None, cx);
            return true;
        }
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn deliver_phase<S: StateHandle<P>>(
        &mut self,
        state: S,
        phase: P::Life,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.report(Record::Phase { state: state.id(), phase: phase.name() });
        if may_use!(S, PHASE_HOOKS) {
            state.execute(phase, &mut self.runtime, transition, cx);
        }
    }

    /// Ends the round of selection, runs to completion and closes the call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish_tick(
        &mut self,
        has_switched: bool,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<(), Error> {
        if !self.runtime.call.pending.is_empty() {
            self.isolate(|this| {
                this.end_tick_round(has_switched, cx);
                if const { QueuesIn::<P>::CAN_POSTPONE } {
                    this.fire_due_events(cx);
                }
            });
        }
        self.report_tick_results();
        self.finish_call(cx)
    }
}

struct Update<'r, 'a, 'c, P: Program, O>(&'r mut Interpreter<'a, P, O>, &'r mut ContextIn<'c, P>);

impl<P: Program, O: Observer> Visitor<P> for Update<'_, '_, '_, P, O> {
    type Output = ();
    const FILTER: Features = if O::HEARS_TICKS { Features::VISIT } else { Features::UPDATE_HOOKS };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        self.0.deliver_phase(state, P::Life::UPDATE, None, self.1);
        None
    }
}

leaf_visitor! {
    /// The whole tick of a chart without regions, under one dispatch on its leaf.
    /// `None` if that has closed the call.
    TickChain(interpreter, leaf, cx) -> Option<LaneProgress> {
        interpreter.update_lane(leaf, cx);
        interpreter.begin_selection();
        let progress = interpreter.select_in_lane(leaf, cx);
        if progress.is_finished() && interpreter.try_close_call() { None } else { Some(progress) }
    }
}

leaf_visitor! {
    UpdateLane(interpreter, leaf, cx) -> () {
        interpreter.update_lane(leaf, cx);
    }
}

leaf_visitor! {
    SelectInLane(interpreter, leaf, cx) -> LaneProgress {
        interpreter.select_in_lane(leaf, cx)
    }
}
