//! Starting and stopping countdowns. [`StateHandle::find_enabled_edge`] and choices read them.

use core::time::Duration;

use super::Interpreter;
use crate::chart::{Countdown, CountdownKind, EdgeId, Features, StateId};
use crate::observer::{EdgeResult, Observer, Record};
use crate::program::{ContextIn, Program, StateHandle, Visitor};
use crate::runtime::{Frame, Runtime, View};

/// Starts the cooldown and the latch of `edge`, which is being taken, or else the cooldown of the
/// choice `state`, which is exiting.
#[inline]
pub(super) fn start_countdowns<P: Program>(
    runtime: &mut Runtime<'_, P>,
    state: StateId,
    edge: Option<EdgeId>,
) {
    for countdown in runtime.program.outline().get_countdowns(state, edge) {
        if countdown.kind != CountdownKind::Hold {
            runtime.configuration_mut().visit(countdown.get_owner()).start_countdown(countdown);
        }
    }
}

/// Asks each condition of `state` that has `held_for`. Its countdown runs while the answer is yes.
#[inline]
pub(crate) fn update_holds<P: Program>(
    runtime: &mut Runtime<'_, P>,
    state: impl StateHandle<P>,
    cx: &ContextIn<'_, P>,
) {
    for countdown in runtime.program.outline().get_declared_countdowns(state.id()) {
        let (CountdownKind::Hold, Some(EdgeId(edge))) = (countdown.kind, countdown.edge) else {
            continue;
        };
        let is_true = state.find_passing_edge(edge..edge + 1, &runtime.view(), cx).is_some();
        let mut configuration = runtime.configuration_mut();
        let mut visit = configuration.visit(state.id());
        if !is_true {
            visit.set_countdown_end(countdown.index, None);
        } else if visit.get_countdown_end(countdown.index).is_none() {
            visit.start_countdown(countdown);
        }
    }
}

pub(super) struct UpdateHolds<'r, 'a, 'c, P: Program, O>(
    pub &'r mut Interpreter<'a, P, O>,
    pub &'r ContextIn<'c, P>,
);

impl<P: Program, O: Observer> Visitor<P> for UpdateHolds<'_, '_, '_, P, O> {
    type Output = ();
    const FILTER: Features = Features::COUNTDOWNS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        if uses!(S, state.node(), CONDITIONS) && !self.0.is_skipped(state.id()) {
            update_holds(&mut self.0.runtime, state, self.1);
        }
        None
    }
}

/// The first `wait_for` of a suspended sequence that the current event would end. No active state has
/// taken the event, and the sequence would otherwise wait for it for ever once it resumes.
pub(super) fn find_suspended_latch<'a, P: Program>(
    view: &View<'a, P>,
    cx: &ContextIn<'_, P>,
) -> Option<&'a Countdown> {
    if !(uses!(P, view.outline(), COUNTDOWNS) && view.has_stack()) {
        return None;
    }
    let outline = view.outline();
    let find_latch = |frame: Frame<'_>| {
        let mut countdowns =
            frame.states().flat_map(|state| outline.get_declared_countdowns(state));
        countdowns.find(|latch| {
            latch.kind == CountdownKind::Latch
                && frame.visit(latch.state).is_available(latch)
                && latch.edge.is_some_and(|edge| {
                    view.program.get_state(latch.state).matches_event(edge, view, cx)
                })
        })
    };
    view.stack().frames_inside(StateId::ROOT).find_map(find_latch)
}

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Gives the current event to a suspended sequence that waits for it, and returns that.
    #[inline]
    pub(super) fn latch_suspended(&mut self, cx: &ContextIn<'_, P>) -> Option<StateId> {
        let (outline, latch) = (self.outline(), *find_suspended_latch(&self.view(), cx)?);
        self.runtime
            .queues
            .stack_mut()
            .find_visit_mut(outline, latch.state)?
            .start_countdown(&latch);
        self.report(Record::Took(latch.edge?));
        Some(latch.state)
    }
}

/// Why `edge`, which is not enabled, is not.
#[inline]
pub(super) fn explain_refusal<P: Program>(view: &View<'_, P>, edge: EdgeId) -> EdgeResult {
    let configuration = view.configuration();
    let get_state = |countdown: &Countdown| {
        let time_left = configuration.visit(countdown.get_owner()).get_time_left(countdown)?;
        Some((countdown.kind, Duration::from_nanos(time_left)))
    };
    match configuration.find_blocking_countdown(edge).and_then(get_state) {
        Some((CountdownKind::Cooldown, time_left)) => EdgeResult::CoolingDown(time_left),
        Some((CountdownKind::Hold, time_left)) => EdgeResult::Holding(time_left),
        Some((CountdownKind::Latch, _)) => EdgeResult::Expired,
        None => EdgeResult::GuardFalse,
    }
}
