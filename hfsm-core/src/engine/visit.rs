//! The parts of a transition: ending visits, running actions and beginning visits.

use super::Interpreter;
use super::countdown::start_countdowns;
use super::entry_set::EntrySet;
use super::exit_set::compute_exit_set;
use super::phase::DeliverPhase;
use crate::chart::{EdgeId, Features, StateId, TransitionDomain};
use crate::lifecycle::Lifecycle;
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, Program, StateHandle, StateList, Visitor, walk_path};
use crate::runtime::{Buffer, ExitSet, Transition, TransitionInfo, TransitionKind};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Delivers the rule's leaving phases to `states`, which are in `domain`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn exit_states(
        &mut self,
        states: ExitSet<'_>,
        domain: TransitionDomain,
        transition: TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (program, outline) = (self.program(), self.outline());
        if uses!(P, outline, EXTRA_PHASES) {
            self.isolate(|this| this.deliver_before_exit(states, transition, cx));
        }
        match states {
            ExitSet::Chain { parent, leaf } => {
                let first_depth = outline.node(parent).depth + 1;
                if const { P::INLINES_TRANSITIONS } {
                    self.isolate(
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |this| this.exit_lane(leaf, first_depth, domain, transition, cx),
                    );
                } else {
                    self.exit_lane(leaf, first_depth, domain, transition, cx);
                }
            }
            ExitSet::List(states) => {
                let bounds = domain.get_bounds(outline);
                if uses!(P, outline, PARENT_FIRST_EXIT) {
                    states.walk::<false, _>(
                        program,
                        0,
                        &mut Exit::<true, false, _, _> {
                            interpreter: self,
                            bounds,
                            transition,
                            cx,
                        },
                    );
                } else {
                    states.walk::<true, _>(
                        program,
                        0,
                        &mut Exit::<true, true, _, _> { interpreter: self, bounds, transition, cx },
                    );
                }
            }
        }
    }

    /// Exits depend only on the leaf, so all transitions share this function. Where `leaf` and
    /// `first_depth` are constants, inlining it leaves only the hooks.
    #[inline]
    fn exit_lane(
        &mut self,
        leaf: StateId,
        first_depth: u16,
        domain: TransitionDomain,
        transition: TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let program = self.program();
        let bounds = domain.get_bounds(program.outline());
        if uses!(P, program.outline(), PARENT_FIRST_EXIT) {
            let visitor =
                &mut Exit::<false, false, _, _> { interpreter: self, bounds, transition, cx };
            walk_path::<false, _, _>(program, leaf, first_depth, visitor);
        } else {
            let visitor =
                &mut Exit::<false, true, _, _> { interpreter: self, bounds, transition, cx };
            walk_path::<true, _, _>(program, leaf, first_depth, visitor);
        }
    }

    #[inline(never)]
    fn deliver_before_exit(
        &mut self,
        states: ExitSet<'_>,
        transition: TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (program, states) = (self.program(), states.as_slice(self.outline()));
        for &phase in program.rule().switch.before_exit {
            walk_in_exit_order(
                program,
                states,
                &mut DeliverPhase { interpreter: self, phase, transition: Some(&transition), cx },
            );
        }
    }

    /// Removes the states of `transition` from the configuration, and drops what they had requested
    /// or vetoed. `own_states` are its part of the microstep's `exit_set`, and `entry_leaf` is the first
    /// leaf that will be entered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn clear_domain(
        &mut self,
        transition: &Transition,
        own_states: ExitSet<'_>,
        entry_leaf: StateId,
    ) {
        let Transition { domain, source_leaf, kind, .. } = *transition;
        let mut configuration = self.runtime.configuration_mut();
        configuration.clear(domain);
        configuration.set_switched(domain.span, true);
        // After a restart, "previous" still means the leaf before, so that a revert goes somewhere.
        if source_leaf != entry_leaf {
            configuration.set_previous(domain.span, source_leaf);
        }
        #[cfg(feature = "alloc")]
        if self.uses_timer_heap() {
            self.runtime.queues.invalidate_timers(domain);
        }
        if !self.runtime.call.pending.is_empty() {
            self.isolate(|this| this.update_queues(domain, kind, own_states));
        }
    }

    /// What the queues need when `own_states` have left `domain`.
    #[inline(never)]
    fn update_queues(
        &mut self,
        domain: TransitionDomain,
        kind: TransitionKind,
        own_states: ExitSet<'_>,
    ) {
        self.clear_veto_cache();
        self.drop_requests_of(domain, kind, own_states);
        if kind != TransitionKind::Push {
            self.drop_failed_entries(domain, own_states);
        }
        if let Some(events) = self.runtime.queues.postponed_mut() {
            events.restart_offers();
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_action(
        &mut self,
        edge: EdgeId,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let source = self.program().get_state(self.outline().edge(edge).source);
        self.run_action_of(source, edge, transition, cx);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_action_of<S: StateHandle<P>>(
        &mut self,
        source: S,
        edge: EdgeId,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.report(Record::Took(edge));
        if uses!(S, source.node(), COUNTDOWNS) {
            start_countdowns(&mut self.runtime, source.id(), Some(edge));
        }
        if may_use!(S, ACTIONS) && self.outline().edge(edge).acts {
            source.run_action(edge, &mut self.runtime, transition, cx);
            self.clear_veto_cache();
            if transition.is_some() && !self.runtime.call.pending.is_empty() {
                self.isolate(|this| this.reassign_requests());
            }
        }
    }

    /// Begins the visits of `entry_set` in document order, and delivers the rule's entering phases.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter_states(
        &mut self,
        entry_set: EntrySet<'_>,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let EntrySet { parent, first_depth, first_leaf, other_leaves, default_actions } = entry_set;
        if may_use!(P, DEFAULT_ACTIONS) && !default_actions.is_empty() && first_depth > 0 {
            self.isolate(|this| this.run_default_actions(parent, default_actions, transition, cx));
        }
        if const { P::INLINES_TRANSITIONS || !P::IS_STATIC } {
            self.enter_lane(first_leaf, first_depth, default_actions, transition, cx);
        } else {
            self.enter_any_lane(first_leaf, first_depth, default_actions, transition, cx);
        }
        if may_use!(P, REGIONS) {
            for leaf in other_leaves.iter().filter_map(|leaf| leaf.unless_root()) {
                let first_depth = self.outline().node(leaf).lane_depth;
                self.isolate(|this| {
                    this.enter_any_lane(leaf, first_depth, default_actions, transition, cx)
                });
            }
        }
        if uses!(P, self.outline(), EXTRA_PHASES) {
            self.isolate(|this| this.deliver_follow_ups(entry_set, transition, cx));
        }
    }

    /// One copy of the entries of all leaves, for the callers in which `leaf` is not a constant.
    #[inline(never)]
    fn enter_any_lane(
        &mut self,
        leaf: StateId,
        first_depth: u16,
        default_actions: &[(StateId, EdgeId)],
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        self.enter_lane(leaf, first_depth, default_actions, transition, cx);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_lane(
        &mut self,
        leaf: StateId,
        first_depth: u16,
        default_actions: &[(StateId, EdgeId)],
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let program = self.program();
        walk_path::<false, _, _>(
            program,
            leaf,
            first_depth,
            &mut Enter { interpreter: self, default_actions, transition, cx },
        );
    }

    /// Enters `state` alone, and none of its children.
    #[cfg(feature = "alloc")]
    pub(super) fn enter_single_state(
        &mut self,
        state: StateId,
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let (program, node) = (self.program(), self.outline().node(state));
        Enter { interpreter: self, default_actions: &[], transition, cx }
            .visit(program.get_state(state));
        self.deliver_follow_ups(EntrySet::chain(node.parent, node.depth, state), transition, cx);
    }

    #[inline(never)]
    fn run_default_actions(
        &mut self,
        state: StateId,
        default_actions: &[(StateId, EdgeId)],
        transition: &TransitionInfo<'_>,
        cx: &mut ContextIn<'_, P>,
    ) {
        let later =
            &default_actions[default_actions.partition_point(|&(owner, _)| owner < state)..];
        for &(_, edge) in later.iter().take_while(|&&(owner, _)| owner == state) {
            self.flush_pending_entries(state, false, cx);
            if !self.is_skipped(self.outline().node(state).first_child) {
                self.run_action(edge, Some(transition), cx);
            }
        }
    }

    /// Drops the data of those of `states` that a finished transition has not entered again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn release_data(&mut self, states: ExitSet<'_>) {
        let (program, outline) = (self.program(), self.outline());
        if uses!(P, outline, DATA) {
            match states {
                ExitSet::Chain { parent, leaf } => {
                    self.isolate(|this| this.release_lane(leaf, outline.node(parent).depth + 1))
                }
                ExitSet::List(states) => {
                    _ = states.walk::<false, _>(program, 0, &mut ReleaseData(self))
                }
            }
        }
    }

    #[inline]
    fn release_lane(&mut self, leaf: StateId, first_depth: u16) {
        walk_path::<false, _, _>(self.program(), leaf, first_depth, &mut ReleaseData(self));
    }

    /// Exits every state once, suspended ones and the root included.
    pub(super) fn exit_all_states(&mut self, cx: &mut ContextIn<'_, P>) {
        self.flush_all_pending_entries(cx);
        let leaf = self.runtime.header.leaf();
        let transition = Transition::by_host(TransitionDomain::below(StateId::ROOT), leaf);
        self.with_scratch(|this, scratch| {
            scratch.exit_states.push(StateId::ROOT);
            compute_exit_set(&this.view(), &transition, scratch);
            let (states, exit_set) =
                (&scratch.exit_states[..], ExitSet::List(&scratch.exit_states));
            this.exit_states(
                exit_set,
                transition.domain,
                TransitionInfo::new(&transition, exit_set),
                cx,
            );
            this.clear_domain(&transition, exit_set, leaf);
            if may_use!(P, STACK) {
                scratch
                    .abandoned
                    .iter()
                    .for_each(|&pushed| this.runtime.remove_frame(pushed, false));
            }
            if may_use!(P, DATA) {
                states.iter().for_each(|&state| {
                    this.program().get_state(state).reset_data(this.runtime.data)
                });
            }
        });
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn walk_in_exit_order<P: Program>(program: &P, states: &[StateId], visitor: &mut impl Visitor<P>) {
    if uses!(P, program.outline(), PARENT_FIRST_EXIT) {
        states.walk::<false, _>(program, 0, visitor);
    } else {
        states.walk::<true, _>(program, 0, visitor);
    }
}

/// Only a list can have suspended states.
struct Exit<'r, 'a, 'c, const IS_LIST: bool, const CHILD_FIRST: bool, P: Program, O> {
    interpreter: &'r mut Interpreter<'a, P, O>,
    /// The first and the last id of the domain.
    bounds: (StateId, StateId),
    transition: TransitionInfo<'r>,
    cx: &'r mut ContextIn<'c, P>,
}

impl<const IS_LIST: bool, const CHILD_FIRST: bool, P: Program, O: Observer> Visitor<P>
    for Exit<'_, '_, '_, IS_LIST, CHILD_FIRST, P, O>
{
    type Output = ();
    const FILTER: Features = Features::VISIT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        let (interpreter, id) = (&mut *self.interpreter, state.id());
        // Only a deferred first phase can fail once a chain transition is under way.
        let may_skip = IS_LIST || may_use!(P, DEFERRED_ENTRY);
        if !(may_skip && interpreter.is_skipped(id)) {
            interpreter.deliver_phase(state, P::Life::EXIT, Some(&self.transition), self.cx);
        }
        if uses!(S, state.node(), COUNTDOWNS) {
            start_countdowns(&mut interpreter.runtime, id, None);
        }
        if !(IS_LIST && interpreter.is_unreported(id)) {
            interpreter.report(Record::Exited(id));
        }
        // The id of a suspended state says nothing about which active states have exited.
        if !IS_LIST || interpreter.configuration().is_active(id) {
            self.transition.exited =
                if CHILD_FIRST { (id, self.bounds.1) } else { (self.bounds.0, id) };
        }
        None
    }
}

struct Enter<'r, 'a, 'c, P: Program, O> {
    interpreter: &'r mut Interpreter<'a, P, O>,
    default_actions: &'r [(StateId, EdgeId)],
    transition: &'r TransitionInfo<'r>,
    cx: &'r mut ContextIn<'c, P>,
}

impl<P: Program, O: Observer> Visitor<P> for Enter<'_, '_, '_, P, O> {
    type Output = ();
    const FILTER: Features = Features::VISIT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        let Self { interpreter, default_actions, transition, cx } = self;
        let (id, node, outline) = (state.id(), state.node(), interpreter.outline());
        interpreter.runtime.configuration_mut().begin_visit(id, node);
        let mut is_skipped = !interpreter.try_begin_entry(id);
        if uses!(S, node, DATA) {
            state.reset_data(interpreter.runtime.data);
            if !is_skipped {
                state.build_data(&mut interpreter.runtime, transition, cx);
                is_skipped = !interpreter.try_finish_entry(id, true);
            }
        }
        if is_skipped && !uses!(P, outline, DEFERRED_ENTRY) {
            return None;
        }
        interpreter.report(Record::Entered(id));
        if !interpreter.try_first_phase(state, transition, cx) || is_skipped {
            return None;
        }
        if uses!(P, outline, DONE_EDGES) && may_use!(S, FINAL) && node.has(Features::FINAL) {
            interpreter.isolate(|this| this.queue_done_events(node.parent));
        }
        if may_use!(P, DEFAULT_ACTIONS) && !default_actions.is_empty() {
            interpreter
                .isolate(|this| this.run_default_actions(id, default_actions, transition, cx));
        }
        None
    }
}

struct ReleaseData<'r, 'a, P: Program, O>(&'r mut Interpreter<'a, P, O>);

impl<P: Program, O: Observer> Visitor<P> for ReleaseData<'_, '_, P, O> {
    type Output = ();
    const FILTER: Features = Features::DATA;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<()> {
        if !self.0.view().is_stay(state.id()) {
            state.reset_data(self.0.runtime.data);
        }
        None
    }
}
