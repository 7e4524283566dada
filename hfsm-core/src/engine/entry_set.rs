//! Which states a transition enters: the paths to its targets, then choices, defaults and history.

use crate::chart::{Class, EdgeId, Kind, Outline, StateId};
use crate::error::Error;
use crate::program::{ContextIn, Program, StateHandle};
use crate::runtime::{ExitSet, Transition, TransitionInfo, View};

/// The states that one transition enters: in each lane, the path to a leaf.
#[derive(Clone, Copy)]
pub(super) struct EntrySet<'a> {
    /// The parent of the domain.
    pub parent: StateId,
    /// The depth of the outermost state that is entered.
    pub first_depth: u16,
    pub first_leaf: StateId,
    /// One for each further lane; the root where a lane stays unused.
    pub other_leaves: &'a [StateId],
    /// The default edges whose actions run, each after the entry of its state, sorted by that state.
    pub default_actions: &'a [(StateId, EdgeId)],
}

impl<'a> EntrySet<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn chain(parent: StateId, first_depth: u16, first_leaf: StateId) -> Self {
        Self { parent, first_depth, first_leaf, other_leaves: &[], default_actions: &[] }
    }

    /// The states in document order.
    pub fn states<'b>(self, outline: &'b Outline) -> impl Iterator<Item = StateId> + use<'a, 'b> {
        let leaves = core::iter::once(self.first_leaf)
            .chain(self.other_leaves.iter().filter_map(|leaf| leaf.unless_root()));
        leaves.flat_map(move |leaf| outline.lane_path(leaf, self.first_depth)).copied()
    }
}

/// Writes to `leaves` the leaf that `transition` enters in each lane of its domain, and passes
/// `on_default_action` the default edges that have actions. `leaves` must be filled with the root.
pub(super) fn compute_entry_set<P: Program>(
    view: &View<'_, P>,
    transition: &Transition,
    leaves: &mut [StateId],
    on_default_action: &mut dyn FnMut(StateId, EdgeId),
    cx: &mut ContextIn<'_, P>,
) -> Result<(), Error> {
    let (outline, span) = (view.outline(), transition.domain.span);
    let first_lane = outline.node(span).lane;
    let mut search =
        EntrySearch { view, transition, first_lane, targets: leaves, on_default_action };
    match transition.edge().filter(|_| may_use!(P, REGIONS)).map(|edge| outline.targets(edge)) {
        Some(targets @ [_, _, ..]) => {
            let rest = &targets[targets.partition_point(|&target| target < span)..];
            search.set_targets(
                &rest[..rest.partition_point(|&target| outline.contains(span, target))],
            );
        }
        _ => search.set_targets(&[transition.target]),
    }

    let mut next = Some(span);
    while let Some(mut state) = next {
        while !outline.node(state).is_leaf() {
            state = search.select_child(state, cx)?;
        }
        search.set_targets(&[state]);
        next = if may_use!(P, REGIONS) { find_next_region(outline, state, span) } else { None };
    }
    Ok(())
}

/// The region that follows the one of `leaf` in document order, inside `span`.
fn find_next_region(outline: &Outline, leaf: StateId, span: StateId) -> Option<StateId> {
    let mut state = leaf;
    while state != span {
        let (node, parent) = (outline.node(state), outline.node(outline.node(state).parent));
        if parent.is_parallel() {
            let mut later_states = (node.last.0..parent.last.0).map(|index| StateId(index + 1));
            if let Some(region) = later_states.find(|&sibling| !outline.kind(sibling).is_history())
            {
                return Some(region);
            }
        }
        state = node.parent;
    }
    None
}

struct EntrySearch<'r, 'a, P: Program> {
    view: &'r View<'a, P>,
    transition: &'r Transition,
    first_lane: u16,
    /// For each lane, the deepest state that is known to be entered in it.
    targets: &'r mut [StateId],
    on_default_action: &'r mut dyn FnMut(StateId, EdgeId),
}

impl<P: Program> EntrySearch<'_, '_, P> {
    /// The child of `state` to enter; of a parallel state, the first.
    #[inline]
    fn select_child(
        &mut self,
        state: StateId,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<StateId, Error> {
        let outline = self.view.outline();
        if self.find_target_below(state).is_none() {
            match self.ask_choose_hook(state, cx)? {
                Some(choice) => self.set_targets(&[choice]),
                None => self.follow_default(state, state),
            }
        }
        if uses!(P, outline.node(state), HISTORY)
            && let Some(history) = self
                .find_target_below(state)
                .filter(|&target| is_history_of(outline, target, state))
        {
            self.restore_history(history, state);
        }
        Ok(match self.find_target_below(state) {
            Some(target) if !outline.node(state).is_parallel() => {
                outline.child_towards(state, target)
            }
            _ => outline.node(state).first_child,
        })
    }

    #[inline]
    fn ask_choose_hook(
        &self,
        state: StateId,
        cx: &mut ContextIn<'_, P>,
    ) -> Result<Option<StateId>, Error> {
        let outline = self.view.outline();
        if !(uses!(P, outline.node(state), CHOOSE_HOOKS)) {
            return Ok(None);
        }
        let info = TransitionInfo::new(self.transition, ExitSet::EMPTY);
        let Some(name) = self.view.program.get_state(state).choose(self.view, &info, cx) else {
            return Ok(None);
        };
        let choice = outline.resolve_from(state, &name)?;
        if !outline.is_descendant(choice, state) {
            return Err(Error::BadChoice { state: outline.name(state).clone(), choice: name });
        }
        Ok(Some(choice))
    }

    /// Follows the default of `source`, which is `state` or its history.
    #[inline]
    fn follow_default(&mut self, source: StateId, state: StateId) {
        let outline = self.view.outline();
        self.set_targets(outline.defaults(source));
        // As in SCXML, the action of a history default belongs to the entry of its parent.
        let is_skipped = source != state && state == self.transition.domain.parent;
        if uses!(P, outline.node(source), DEFAULT_ACTIONS) && !is_skipped {
            outline
                .edges_in(source, Class::Default)
                .for_each(|edge| (self.on_default_action)(state, edge));
        }
    }

    fn restore_history(&mut self, history: StateId, parent: StateId) {
        let outline = self.view.outline();
        let index = self.get_index(history);
        self.targets[index] = StateId::ROOT;
        let mut recorded = self.view.configuration().recorded_leaves(parent).peekable();
        match recorded.peek() {
            Some(_) if outline.kind(history) == Kind::DeepHistory => {
                recorded.for_each(|leaf| self.set_targets(&[leaf]))
            }
            Some(_) if outline.node(parent).is_parallel() => {}
            Some(&leaf) => self.set_targets(&[outline.child_towards(parent, leaf)]),
            None => {
                self.follow_default(history, parent);
                let defaults_to_history = outline
                    .defaults(parent)
                    .iter()
                    .any(|&target| is_history_of(outline, target, parent));
                if outline.defaults(history).is_empty() && !defaults_to_history {
                    self.follow_default(parent, parent);
                }
            }
        }
    }

    #[inline]
    fn find_target_below(&self, state: StateId) -> Option<StateId> {
        let outline = self.view.outline();
        let targets =
            &self.targets[self.get_index(state)..][..outline.node(state).lane_count.into()];
        targets.iter().copied().find(|&target| outline.is_descendant(target, state))
    }

    #[inline]
    fn set_targets(&mut self, targets: &[StateId]) {
        for &target in targets {
            let index = self.get_index(target);
            self.targets[index] = target;
        }
    }

    #[inline]
    fn get_index(&self, state: StateId) -> usize {
        if may_use!(P, REGIONS) {
            usize::from(self.view.outline().node(state).lane - self.first_lane)
        } else {
            0
        }
    }
}

fn is_history_of(outline: &Outline, state: StateId, parent: StateId) -> bool {
    let node = outline.node(state);
    node.kind.is_history() && node.parent == parent
}
