//! Which states a transition exits, and whether one of them vetoes.

use crate::chart::{Features, StateId};
use crate::program::{ContextIn, Program, StateHandle, Visitor, walk_path};
use crate::runtime::{Buffer, ExitSet, Scratch, Transition, TransitionInfo, TransitionKind, View};

/// Appends to the exit states of `scratch` what `transition` exits or suspends, each parent before its
/// children.
pub(super) fn compute_exit_set<P: Program>(
    view: &View<'_, P>,
    transition: &Transition,
    scratch: &mut Scratch<P::Capacity>,
) {
    let active_states = view.configuration().active_states_in(transition.domain);
    if may_use!(P, STACK) && view.has_stack() && transition.kind != TransitionKind::Push {
        scratch.unlisted_states.extend(active_states);
        list_with_abandoned_states(view, transition, scratch);
    } else {
        scratch.exit_states.extend(active_states);
    }
}

/// Moves the unlisted states of `scratch` to its exit states, together with the suspended states that
/// can no longer be resumed. Lists as abandoned the pushed states that had suspended those.
fn list_with_abandoned_states<P: Program>(
    view: &View<'_, P>,
    transition: &Transition,
    Scratch { unlisted_states, exit_states, abandoned, .. }: &mut Scratch<P::Capacity>,
) {
    let (outline, start) = (view.outline(), exit_states.len());
    // From last to first, so that a frame's states, which may be pushed too, are still to come.
    while let Some(&state) = unlisted_states.last() {
        unlisted_states.truncate(unlisted_states.len() - 1);
        exit_states.push(state);
        let Some(frame) = view.stack().find_pushed(state) else { continue };
        let restarts_pushed = transition.kind == TransitionKind::Switch
            && outline.contains(state, transition.target)
            && view.configuration().is_active(state)
            && !transition.domain.contains(outline, frame.parent());
        if restarts_pushed || transition.kind == TransitionKind::Pop(state) {
            continue;
        }
        // They are listed as an older sibling of the pushed branch, inside their own parent.
        let branch = outline.child_towards(frame.parent(), state);
        let branch_len = unlisted_states
            .iter()
            .rev()
            .take_while(|&&state| outline.contains(branch, state))
            .count();
        let index = unlisted_states.len() - branch_len;
        unlisted_states.extend(frame.states());
        unlisted_states[index..].rotate_left(branch_len);
        abandoned.push(state);
    }
    exit_states[start..].reverse();
}

/// The first state, from the last leaf up, that vetoes `transition`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn find_vetoing_state<P: Program>(
    view: &View<'_, P>,
    transition: &Transition,
    cx: &ContextIn<'_, P>,
) -> Option<StateId> {
    let outline = view.outline();
    if !(uses!(P, outline, VETO_HOOKS)) {
        return None;
    }
    // The copy keeps the address of the caller's own state from escaping.
    let view = &View { call: &view.call.share(), ..*view };
    let (first_depth, info) = (
        outline.node(transition.domain.parent).depth + 1,
        TransitionInfo::new(transition, ExitSet::EMPTY),
    );
    if may_use!(P, REGIONS) && outline.node(transition.domain.span).lane_count > 1 {
        return view.configuration().leaves(transition.domain.span).rev().find_map(|leaf| {
            find_veto_in_lane(view, leaf, first_depth.max(outline.node(leaf).lane_depth), info, cx)
        });
    }
    let may_veto =
        outline.node(transition.source_leaf).chain_features.intersects(Features::VETO_HOOKS);
    if may_veto {
        find_veto_in_lane(view, transition.source_leaf, first_depth, info, cx)
    } else {
        None
    }
}

#[inline]
fn find_veto_in_lane<P: Program>(
    view: &View<'_, P>,
    leaf: StateId,
    first_depth: u16,
    transition: TransitionInfo<'static>,
    cx: &ContextIn<'_, P>,
) -> Option<StateId> {
    walk_path::<true, _, _>(view.program, leaf, first_depth, &mut FindVeto { view, transition, cx })
}

struct FindVeto<'r, 'a, 'c, P: Program> {
    view: &'r View<'a, P>,
    transition: TransitionInfo<'static>,
    cx: &'r ContextIn<'c, P>,
}

impl<P: Program> Visitor<P> for FindVeto<'_, '_, '_, P> {
    type Output = StateId;
    const FILTER: Features = Features::VETO_HOOKS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<StateId> {
        // A transition delivers pending first phases before it asks, but `Machine::check` cannot.
        let is_asked = !self.view.is_entry_pending(state.id());
        (is_asked && !state.can_exit(self.view, &self.transition, self.cx)).then_some(state.id())
    }
}
