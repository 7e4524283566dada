//! Phases that the rule decides: first phases, deferred entries, and phases that advance by ticks.

use super::Interpreter;
use super::entry_set::EntrySet;
use crate::chart::{Features, StateId, TransitionDomain};
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::observer::Observer;
use crate::program::{ContextIn, Leaf, LeafVisitor, Program, StateHandle, Visitor};
use crate::runtime::{Progress, TransitionInfo};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Delivers the first phase to `state`, which has just become active, or defers it. Returns `false`
    /// if a hook has failed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_first_phase<S: StateHandle<P>>(
        &mut self,
        state: S,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) -> bool {
        let rule = self.program().rule();
        if uses!(P, self.outline(), DEFERRED_ENTRY) {
            self.defer_entry(state.id());
            return true;
        }
        self.deliver_phase(state, rule.first, Some(transition), cx);
        if may_use!(S, COMPUTED_TIMEOUTS) {
            self.arm_computed_timeouts(state, Some(transition), cx);
        }
        if uses!(P, self.outline(), VARYING_PHASES) && rule.follow_ups().is_empty() {
            self.store_next_phase(state.id(), rule.first, 1);
        }
        !may_use!(S, PHASE_HOOKS) || self.try_finish_entry(state.id(), false)
    }

    /// Delivers the phases that follow the first within a transition.
    #[inline(never)]
    pub(super) fn deliver_follow_ups(
        &mut self,
        entry_set: EntrySet<'_>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (program, outline) = (self.program(), self.outline());
        let get_states = || entry_set.states(outline);
        for &phase in program.rule().follow_ups() {
            get_states().for_each(|state| {
                if !self.is_skipped(state) {
                    self.deliver_phase(program.get_state(state), phase, Some(transition), cx);
                }
            });
        }
        if let Some(&last) = program.rule().follow_ups().last()
            && outline.has(Features::STORED_PHASES)
        {
            get_states().for_each(|state| self.store_next_phase(state, last, 1));
        }
    }

    /// Delivers `phase` to every active state in document order, after any pending first phases.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn deliver_to_active_states(&mut self, phase: P::Life, cx: &mut ContextIn<'_, P>) {
        self.flush_all_pending_entries(cx);
        if may_use!(P, DEFERRED_ENTRY) && !self.runtime.call.pending.is_empty() {
            self.isolate(|this| this.settle_failed_entries(cx));
        }
        for lane in 0..self.outline().lane_count() {
            if let Some(leaf) = self.configuration().leaf(lane).unless_root() {
                self.program().dispatch_leaf(
                    leaf,
                    DeliverPhase { interpreter: self, phase, transition: None, cx },
                );
            }
        }
    }

    /// Delivers its stored phase to each state on the path to `leaf`, from `first_depth` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_stored_phases<L: Leaf<P>>(
        &mut self,
        leaf: L,
        first_depth: u16,
        cx: &mut ContextIn<'_, P>,
    ) {
        leaf.walk::<false, _>(self.program(), first_depth, &mut RunStoredPhase(self, cx));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_stored_phase<S: StateHandle<P>>(&mut self, state: S, cx: &mut ContextIn<'_, P>) {
        if !self.try_begin_entry(state.id()) {
            return;
        }
        let progress = self.configuration().visit(state.id()).progress();
        let phase = P::Life::ALL[usize::from(progress.phase)];
        self.deliver_phase(state, phase, None, cx);
        self.store_next_phase(state.id(), phase, progress.tick_count.saturating_add(1));
        if progress.is_entry_pending {
            if may_use!(S, COMPUTED_TIMEOUTS) {
                self.arm_computed_timeouts(state, None, cx);
            }
            self.try_finish_entry(state.id(), false);
        }
    }

    /// Stores the phase that follows, now that `state` has had `phase` `tick_count` times in a row.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store_next_phase(&mut self, state: StateId, phase: P::Life, tick_count: u32) {
        let varies = uses!(P, self.outline(), VARYING_PHASES);
        let mut next =
            if varies { self.program().advance(phase, tick_count) } else { P::Life::UPDATE };
        if next == P::Life::EXIT {
            self.runtime.fail(Error::RuleExits);
            next = P::Life::UPDATE;
        }
        let tick_count = if varies && next == phase { tick_count } else { 0 };
        let progress = Progress { phase: next.index() as u16, is_entry_pending: false, tick_count };
        self.runtime.configuration_mut().visit(state).set_progress(progress);
    }

    /// Marks `state` as active without having had its first phase.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn defer_entry(&mut self, state: StateId) {
        let phase = self.program().rule().first.index() as u16;
        self.runtime.configuration_mut().visit(state).set_progress(Progress {
            phase,
            is_entry_pending: true,
            tick_count: 0,
        });
        self.runtime.header.set_has_pending_entries(true);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn flush_all_pending_entries(&mut self, cx: &mut ContextIn<'_, P>) {
        if may_use!(P, DEFERRED_ENTRY) && self.runtime.header.has_pending_entries() {
            self.flush_pending_entries(StateId::ROOT, true, cx);
            self.runtime.header.set_has_pending_entries(false);
        }
    }

    /// Delivers the pending first phases of `state`, its ancestors and optionally its descendants.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn flush_pending_entries(
        &mut self,
        state: StateId,
        includes_descendants: bool,
        cx: &mut ContextIn<'_, P>,
    ) {
        if may_use!(P, DEFERRED_ENTRY) && self.runtime.header.has_pending_entries() {
            self.isolate(|this| this.run_pending_entries(state, includes_descendants, cx));
        }
    }

    #[inline(never)]
    fn run_pending_entries(
        &mut self,
        top: StateId,
        includes_descendants: bool,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (program, outline) = (self.program(), self.outline());
        let mut run_if_pending = |this: &mut Self, state: StateId| {
            let has_visit =
                outline.node(state).has(Features::VISIT) && this.configuration().is_active(state);
            if has_visit && this.view().is_entry_pending(state) {
                this.run_stored_phase(program.get_state(state), cx);
            }
        };
        outline.path(top).iter().for_each(|&state| run_if_pending(self, state));
        if includes_descendants {
            self.for_each_active_state(TransitionDomain::below(top), run_if_pending);
        }
    }

    /// Calls `body`, which must not switch, for the active states of `domain` in document order.
    pub(super) fn for_each_active_state(
        &mut self,
        domain: TransitionDomain,
        mut body: impl FnMut(&mut Self, StateId),
    ) {
        let outline = self.outline();
        let first_depth = outline.node(domain.parent).depth + 1;
        for lane in outline.node(domain.span).lane_range() {
            let leaf = self.configuration().leaf(lane);
            outline.lane_path(leaf, first_depth).iter().for_each(|&state| body(self, state));
        }
    }
}

pub(super) struct DeliverPhase<'r, 'a, 'c, P: Program, O> {
    pub interpreter: &'r mut Interpreter<'a, P, O>,
    pub phase: P::Life,
    pub transition: Option<&'r TransitionInfo<'r>>,
    pub cx: &'r mut ContextIn<'c, P>,
}

impl<P: Program, O: Observer> Visitor<P> for DeliverPhase<'_, '_, '_, P, O> {
    type Output = ();
    const FILTER: Features = Features::VISIT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        if !self.interpreter.is_skipped(state.id()) {
            self.interpreter.deliver_phase(state, self.phase, self.transition, self.cx);
        }
        None
    }
}

impl<P: Program, O: Observer> LeafVisitor<P> for DeliverPhase<'_, '_, '_, P, O> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Leaf<P>>(mut self, leaf: L) {
        let program = self.interpreter.program();
        leaf.walk::<false, _>(program, program.outline().node(leaf.id()).lane_depth, &mut self);
    }
}

struct RunStoredPhase<'r, 'a, 'c, P: Program, O>(
    &'r mut Interpreter<'a, P, O>,
    &'r mut ContextIn<'c, P>,
);

impl<P: Program, O: Observer> Visitor<P> for RunStoredPhase<'_, '_, '_, P, O> {
    type Output = ();
    const FILTER: Features = Features::VISIT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        self.0.run_stored_phase(state, self.1);
        None
    }
}
