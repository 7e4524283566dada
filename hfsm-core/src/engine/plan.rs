//! A microstep that is decided but has not begun, in its two representations.

use super::domain::compute_transitions;
use super::entry_set::{EntrySet, compute_entry_set};
use super::exit_set::compute_exit_set;
use super::{Interpreter, TransitionResult};
use crate::chart::{EdgeId, Features, Outline, Reason, StateId, TransitionDomain};
use crate::error::Error;
use crate::observer::Observer;
use crate::program::{ContextIn, Program};
use crate::runtime::{
    Buffer, Capacity, ExitSet, Scratch, Transition, TransitionInfo, TransitionKind,
    TransitionRequest, TransitionSlices,
};

/// The transitions of one microstep in document order, with their edges and their sets of states.
pub(super) trait Plan {
    /// Whether it can push, pop, or exit suspended states.
    const MAY_USE_STACK: bool;

    fn transition_count(&self) -> usize;
    fn transition(&self, index: usize) -> &Transition;
    fn exit_states(&self, index: usize) -> ExitSet<'_>;
    fn entry_set(&self, outline: &Outline, index: usize) -> EntrySet<'_>;

    fn edge_count(&self) -> usize;
    fn edge(&self, index: usize) -> EdgeId;
    /// What the action of the edge at `index` can read.
    fn describe_edge(&self, outline: &Outline, index: usize) -> TransitionInfo<'_>;

    /// The exit states of all transitions.
    fn exit_set(&self) -> ExitSet<'_>;

    /// The pushed states whose suspended states exit.
    fn abandoned(&self) -> &[StateId];
}

/// One transition from the path of its source leaf to that of `entry_leaf`.
pub(super) struct ChainPlan {
    pub transition: Transition,
    pub entry_leaf: StateId,
}

impl Plan for ChainPlan {
    const MAY_USE_STACK: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn transition_count(&self) -> usize {
        1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn transition(&self, _: usize) -> &Transition {
        &self.transition
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit_states(&self, _: usize) -> ExitSet<'_> {
        self.exit_set()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entry_set(&self, outline: &Outline, _: usize) -> EntrySet<'_> {
        let parent = self.transition.domain.parent;
        EntrySet::chain(parent, outline.node(parent).depth + 1, self.entry_leaf)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn edge_count(&self) -> usize {
        self.transition.edge().is_some().into()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn edge(&self, _: usize) -> EdgeId {
        self.transition.edge().expect("`edge_count` is zero without an edge")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn describe_edge(&self, _: &Outline, _: usize) -> TransitionInfo<'_> {
        TransitionInfo::new(&self.transition, self.exit_set())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit_set(&self) -> ExitSet<'_> {
        ExitSet::Chain { parent: self.transition.domain.parent, leaf: self.transition.source_leaf }
    }

    fn abandoned(&self) -> &[StateId] {
        &[]
    }
}

/// Any number of transitions of any kind.
struct ListPlan<'a, C: Capacity>(&'a Scratch<C>);

impl<C: Capacity> Plan for ListPlan<'_, C> {
    const MAY_USE_STACK: bool = true;

    fn transition_count(&self) -> usize {
        self.0.transitions.len()
    }

    fn transition(&self, index: usize) -> &Transition {
        &self.0.transitions[index]
    }

    fn exit_states(&self, index: usize) -> ExitSet<'_> {
        ExitSet::List(&self.0.exit_states[self.0.slices[index].exit_states.clone()])
    }

    fn entry_set(&self, outline: &Outline, index: usize) -> EntrySet<'_> {
        let parent = self.0.transitions[index].domain.parent;
        get_entry_set(self.0, &self.0.slices[index], parent, outline.node(parent).depth + 1)
    }

    fn edge_count(&self) -> usize {
        self.0.edges.len()
    }

    fn edge(&self, index: usize) -> EdgeId {
        self.0.edges[index]
    }

    fn describe_edge(&self, outline: &Outline, index: usize) -> TransitionInfo<'_> {
        let (transitions, edge) = (&self.0.transitions[..], self.0.edges[index]);
        // A search by target nearly always succeeds, which keeps a microstep in many regions linear.
        let anchor = outline.edge(edge).target.unless_root().unwrap_or(outline.edge(edge).source);
        let guess = transitions
            .partition_point(|transition| outline.node(transition.domain.span).last < anchor);
        let candidates = if outline.edge(edge).only_acts() { &[] } else { transitions };
        let own = candidates
            .get(guess)
            .into_iter()
            .chain(candidates)
            .find(|transition| transition.edge() == Some(edge));
        let none = Transition::by_host(TransitionDomain::below(StateId::ROOT), StateId::ROOT);
        TransitionInfo::new(own.unwrap_or(&none), ExitSet::List(&self.0.exit_states))
    }

    fn exit_set(&self) -> ExitSet<'_> {
        ExitSet::List(&self.0.exit_states)
    }

    fn abandoned(&self) -> &[StateId] {
        &self.0.abandoned
    }
}

fn get_entry_set<'a>(
    scratch: &'a Scratch<impl Capacity>,
    slices: &TransitionSlices,
    parent: StateId,
    first_depth: u16,
) -> EntrySet<'a> {
    let leaves = &scratch.entry_leaves[slices.entry_leaves.clone()];
    let default_actions = &scratch.default_actions[slices.default_actions.clone()];
    EntrySet {
        parent,
        first_depth,
        first_leaf: leaves[0],
        other_leaves: &leaves[1..],
        default_actions,
    }
}

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Records history and returns the entry leaf of a chain transition. `None` if that fails, with
    /// nothing changed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn prepare_chain(
        &mut self,
        transition: &Transition,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        let outline = self.outline();
        let initial_leaf = outline.node(transition.target).initial_leaf;
        if uses!(P, outline, HISTORY | CHOOSE_HOOKS)
            && (initial_leaf == StateId::ROOT
                || outline
                    .node(transition.source_leaf)
                    .chain_features
                    .intersects(Features::HISTORY))
        {
            let transition = *transition;
            return self.isolate(move |this| this.search_entry_leaf(&transition, cx));
        }
        Some(initial_leaf)
    }

    #[inline(never)]
    fn search_entry_leaf(
        &mut self,
        transition: &Transition,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        let outline = self.outline();
        let exit_states = outline
            .lane_path(transition.source_leaf, outline.node(transition.domain.parent).depth + 1);
        self.record_history(exit_states);
        if let known @ Some(_) = outline.node(transition.target).initial_leaf.unless_root() {
            return known;
        }
        self.clear_veto_cache();
        let mut leaves = [StateId::ROOT];
        if let Err(error) =
            compute_entry_set(&self.view(), transition, &mut leaves, &mut |_, _| {}, cx)
        {
            self.restore_history(exit_states);
            self.runtime.fail(error);
            return None;
        }
        Some(leaves[0])
    }

    /// Lends `body` the machine's empty lists.
    #[inline]
    pub(super) fn with_scratch<R>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut Scratch<P::Capacity>) -> R,
    ) -> R {
        let mut scratch = self.runtime.queues.take_scratch();
        let result = body(self, &mut scratch);
        self.runtime.queues.return_scratch(scratch);
        result
    }

    /// [`try_transition`](Self::try_transition) for any request.
    #[inline(never)]
    pub(super) fn try_listed_transitions(
        &mut self,
        request: TransitionRequest,
        cx: &mut ContextIn<'_, P>,
    ) -> TransitionResult {
        self.with_scratch(|this, scratch| {
            let result = this.add_to_plan(scratch, request, 0, cx);
            if result.is_accepted() && !this.execute_plan(scratch, cx) {
                return TransitionResult::Failed;
            }
            result
        })
    }

    /// Adds the transitions and the edge of `request` to `scratch`, unless it is vetoed or fails.
    pub(super) fn add_to_plan(
        &mut self,
        scratch: &mut Scratch<P::Capacity>,
        request: TransitionRequest,
        planned_push_count: usize,
        cx: &mut ContextIn<'_, P>,
    ) -> TransitionResult {
        let (start, transitions) = (scratch.transitions.len(), &mut scratch.transitions);
        if let Err(error) =
            compute_transitions(&self.view(), request, planned_push_count, &mut |transition| {
                transitions.push(transition)
            })
        {
            return self.fail_transition(error);
        }
        let ask =
            |transition: &Transition| self.ask_for_veto::<true>(transition, request.policy, cx);
        if let Some(state) = transitions[start..].iter().find_map(ask) {
            transitions.truncate(start);
            return TransitionResult::Vetoed(state);
        }
        if let Reason::Edge(edge) = request.reason {
            scratch.edges.push(edge);
        }
        if transitions.len() > start {
            TransitionResult::Switched
        } else {
            TransitionResult::Stayed
        }
    }

    /// Computes the exit and entry sets of the transitions in `scratch`, and executes them. Returns
    /// `false` if that fails, with nothing changed.
    pub(super) fn execute_plan(
        &mut self,
        scratch: &mut Scratch<P::Capacity>,
        cx: &mut ContextIn<'_, P>,
    ) -> bool {
        self.clear_veto_cache();
        if may_use!(P, REGIONS) {
            scratch.transitions.sort_unstable_by_key(|transition| transition.domain.first_state());
        }
        for index in 0..scratch.transitions.len() {
            let (transition, start) = (scratch.transitions[index], scratch.exit_states.len());
            compute_exit_set(&self.view(), &transition, scratch);
            if transition.kind != TransitionKind::Push {
                self.record_history(&scratch.exit_states[start..]);
            }
            match self.list_entry_set(scratch, &transition, cx) {
                Ok(slices) => scratch.slices.push(TransitionSlices {
                    exit_states: start..scratch.exit_states.len(),
                    ..slices
                }),
                Err(error) => {
                    let ranges = scratch.slices.iter().map(|slices| slices.exit_states.clone());
                    for (transition, range) in scratch
                        .transitions
                        .iter()
                        .zip(ranges.chain(core::iter::once(start..scratch.exit_states.len())))
                    {
                        if transition.kind != TransitionKind::Push {
                            self.restore_history(&scratch.exit_states[range]);
                        }
                    }
                    self.runtime.fail(error);
                    return false;
                }
            }
        }
        self.execute_transitions(&ListPlan(scratch), cx);
        true
    }

    /// Appends the entry set of `transition` to `scratch`.
    fn list_entry_set(
        &self,
        scratch: &mut Scratch<P::Capacity>,
        transition: &Transition,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<TransitionSlices, Error> {
        let Scratch { entry_leaves, default_actions, .. } = scratch;
        let (view, lanes) = (self.view(), self.outline().node(transition.domain.span).lane_range());
        let (first_leaf, first_action) = (entry_leaves.len(), default_actions.len());
        if let TransitionKind::Pop(pushed) = transition.kind
            && let Some(frame) = view.stack().find_pushed(pushed)
        {
            entry_leaves.extend(lanes.map(|lane| frame.leaf(lane)));
        } else {
            entry_leaves.extend(lanes.map(|_| StateId::ROOT));
            let on_default_action = &mut |state, edge| default_actions.push((state, edge));
            compute_entry_set(
                &view,
                transition,
                &mut entry_leaves[first_leaf..],
                on_default_action,
                cx,
            )?;
        }
        Ok(TransitionSlices {
            exit_states: 0..0,
            entry_leaves: first_leaf..entry_leaves.len(),
            default_actions: first_action..default_actions.len(),
        })
    }

    /// Enters the domain of `transition`, in which no state is active, from `first_depth` on. Returns
    /// `false` if that fails, with nothing changed.
    pub(super) fn enter_domain(
        &mut self,
        transition: &Transition,
        first_depth: u16,
        cx: &mut ContextIn<'_, P>,
    ) -> bool {
        self.with_scratch(|this, scratch| match this.list_entry_set(scratch, transition, cx) {
            Ok(slices) => {
                let entry_set =
                    get_entry_set(scratch, &slices, transition.domain.parent, first_depth);
                this.enter_states(entry_set, &TransitionInfo::new(transition, ExitSet::EMPTY), cx);
                true
            }
            Err(error) => {
                this.runtime.fail(error);
                false
            }
        })
    }
}
