//! A call on a ready machine whose leaf the caller knows, in parts that a crowd can run for one group
//! of agents after another. They skip the header, which a call that changes nothing need not touch.

use super::Interpreter;
use super::event::MicrostepProgress;
use super::phase::DeliverPhase;
use super::round::LaneProgress;
use super::select::Candidate;
use crate::chart::{Features, StateId};
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::observer::{Call, Observer, Record};
use crate::program::{Answer, ContextIn, Leaf, LeafVisitor, Link, Program};
use crate::runtime::EventIn;

/// What such a part has left to do, which [`Interpreter::finish_remainder`] does.
#[derive(Clone, Copy)]
pub(crate) enum Remainder {
    /// The rest of a tick, from the phases of this lane on.
    Updates(usize),
    /// The rest of a tick, from the selection in the lane of this leaf on.
    Selection(StateId, LaneProgress),
    Microstep(MicrostepProgress),
    Completion,
}

impl<'a, P: Program, O: Observer> Interpreter<'a, P, O> {
    /// Begins a tick whose time is already on the clock.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn report_tick(&mut self) {
        self.report(Record::Call(Call::Tick(self.runtime.call.dt)));
    }

    /// Returns `true` if a call that has stayed in `leaf` must run to completion.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn needs_completion_in<L: Leaf<P>>(&self, leaf: L) -> bool {
        !self.runtime.call.pending.is_empty()
            || (may_use!(L, EVENTLESS)
                && self.outline().node(leaf.id()).chain_features.intersects(Features::EVENTLESS))
    }

    /// [`send`](Self::send) in a chart without regions, with `event` as the current one. Returns whether
    /// an edge took it, if that is all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send_to_leaf<L: Leaf<P>>(
        &mut self,
        leaf: L,
        event: &'a EventIn<P>,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<bool, Remainder> {
        self.report(Record::Call(Call::Send(event)));
        self.runtime.call.event = Some(event).into();
        match self.begin_microstep(leaf, cx) {
            MicrostepProgress::Ignored if !self.needs_completion_in(leaf) => Ok(false),
            MicrostepProgress::Handled if !self.needs_completion() => Ok(true),
            progress => Err(Remainder::Microstep(progress)),
        }
    }

    /// [`trigger`](Self::trigger) in a chart without regions.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn trigger_leaf<L: Leaf<P>>(
        &mut self,
        leaf: L,
        phase: P::Life,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<Remainder> {
        self.report(Record::Call(Call::Trigger(phase.name())));
        LeafVisitor::visit(DeliverPhase { interpreter: self, phase, transition: None, cx }, leaf);
        if self.needs_completion_in(leaf) { Some(Remainder::Completion) } else { None }
    }

    /// Ends a call in `leaf`, of whose lists a batch has run all hooks up to `link`, which gave `answer`.
    /// Returns `true` if it was a `send` whose event an edge took.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish_interrupted(
        &mut self,
        leaf: StateId,
        link: &dyn Link<P>,
        answer: Option<Answer>,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<bool, Error> {
        if let (Some(event), Some(Answer::Edge(edge))) = (self.runtime.call.event.get(), answer) {
            self.observer.observe(self.runtime.program.outline(), Record::Call(Call::Send(event)));
            return self.finish_microstep(MicrostepProgress::Take(edge), cx);
        }
        self.report_tick();
        // Only an update hook interrupts without an answer.
        if let (None, Some(next)) = (answer, link.get_next()) {
            next.run(&mut self.runtime, None, cx);
        }
        self.begin_round();
        let progress =
            answer.map_or(LaneProgress::Select(Candidate::START), LaneProgress::Answered);
        self.finish_selection(leaf, progress, cx).map(|()| false)
    }

    /// Ends a call. Returns `true` if it was a `send` whose event an edge took.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish_remainder(
        &mut self,
        remainder: Remainder,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<bool, Error> {
        match remainder {
            Remainder::Updates(lane) => self.finish_updates(lane, cx),
            Remainder::Selection(leaf, progress) => self.finish_selection(leaf, progress, cx),
            Remainder::Microstep(progress) => return self.finish_microstep(progress, cx),
            Remainder::Completion => self.finish_call(cx),
        }
        .map(|()| false)
    }
}
