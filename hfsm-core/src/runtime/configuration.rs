//! Which states are active: SCXML's configuration, and the owner of a machine's memory layout.
//!
//! | Words | Hold |
//! |---|---|
//! | one per lane, if there are several | its leaf, its previous leaf, and whether it has switched in this round |
//! | one per lane of each parent with history | the recorded leaf, and the one recorded before it |
//! | the rest | the [visits](super::visit); states that exclude each other share their words |
//!
//! The leaf of the first lane is in the [`Header`], so a chart without regions has no lane words.

use core::ops::Range;

use super::{Clock, Header, Visit, Word};
use crate::chart::{Countdown, EdgeId, Features, Node, Outline, StateId, TransitionDomain};

const LEAF_MASK: u64 = 0xffff;
const PREVIOUS_SHIFT: u32 = 16;
const SWITCHED: u64 = 1 << 32;

/// The active states of one machine.
#[derive(Clone, Copy)]
pub(crate) struct Configuration<'a> {
    outline: &'a Outline,
    /// Empty for a built machine that has never been called.
    words: &'a [Word],
    clock: Clock,
    leaf: StateId,
    previous: StateId,
}

impl<'a> Configuration<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(outline: &'a Outline, header: &Header, words: &'a [Word], clock: Clock) -> Self {
        Self { outline, words, clock, leaf: header.leaf, previous: header.previous }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn outline(&self) -> &'a Outline {
        self.outline
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The deepest active state of `lane`; the root if the lane is unused.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leaf(&self, lane: usize) -> StateId {
        debug_assert!(lane < self.outline.lane_count());
        if !self.outline.has(Features::REGIONS) || lane == 0 {
            self.leaf
        } else {
            StateId(self.read(lane) as u16)
        }
    }

    /// The deepest active state in the first lane of `state`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leaf_in_lane_of(&self, state: StateId) -> StateId {
        if self.outline.has(Features::REGIONS) {
            self.leaf(self.outline.node(state).lane.into())
        } else {
            self.leaf
        }
    }

    /// The active leaves in the lanes of `span`, in document order.
    #[inline]
    pub fn leaves(self, span: StateId) -> impl DoubleEndedIterator<Item = StateId> + use<'a> {
        self.outline.node(span).lane_range().filter_map(move |lane| self.leaf(lane).unless_root())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_active(&self, state: StateId) -> bool {
        self.outline.contains(state, self.leaf_in_lane_of(state))
    }

    /// The active states in document order, with the root if it has hooks or edges.
    pub fn active_states(self) -> impl Iterator<Item = StateId> + use<'a> {
        self.leaves(StateId::ROOT).flat_map(move |leaf| self.outline.lane_path(leaf, 0)).copied()
    }

    /// The active states of `domain`, in document order.
    pub fn active_states_in(
        self,
        domain: TransitionDomain,
    ) -> impl Iterator<Item = StateId> + use<'a> {
        let first_depth = self.outline.node(domain.parent).depth + 1;
        self.leaves(domain.span)
            .flat_map(move |leaf| self.outline.lane_path(leaf, first_depth))
            .copied()
    }

    /// The visit of the active `state`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn visit(&self, state: StateId) -> Visit<'a> {
        Visit::from_node(self.outline, self.outline.node(state), self.words, self.clock)
    }

    /// The first countdown that disables `edge`, whose source is active.
    #[inline]
    pub fn find_blocking_countdown(&self, edge: EdgeId) -> Option<&'a Countdown> {
        let mut countdowns =
            self.outline.get_countdowns(self.outline.edge(edge).source, Some(edge));
        countdowns.find(|countdown| !self.visit(countdown.get_owner()).is_available(countdown))
    }

    /// The nanoseconds until a timer of the active `state` needs a tick, or a countdown elapses.
    pub fn find_next_timeout(&self, state: StateId) -> Option<u64> {
        let visit = self.visit(state);
        let countdowns = self.outline.get_owned_countdowns(state);
        let ends = countdowns.filter_map(|countdown| visit.get_time_left(countdown));
        ends.filter(|&time_left| time_left > 0).chain(visit.find_next_timeout()).min()
    }

    /// The leaf last left in the region of `state`, or anywhere if `state` is in no region.
    #[inline]
    pub fn previous_near(&self, state: StateId) -> StateId {
        if self.outline.has(Features::REGIONS) && self.outline.node(state).region != StateId::ROOT {
            return self.previous_in(self.outline.node(state).lane.into());
        }
        self.previous
    }

    pub fn previous_in(&self, lane: usize) -> StateId {
        debug_assert!(self.outline.has(Features::REGIONS));
        StateId((self.read(lane) >> PREVIOUS_SHIFT) as u16)
    }

    /// Returns `true` if `lane` has had its transition in the current round of selection.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_switched(&self, lane: usize) -> bool {
        debug_assert!(self.outline.has(Features::REGIONS));
        self.read(lane) & SWITCHED != 0
    }

    /// The leaves in which `parent` was last exited, in document order.
    pub fn recorded_leaves(self, parent: StateId) -> impl Iterator<Item = StateId> + use<'a> {
        let words = history_range(self.outline, parent);
        words.filter_map(move |index| StateId(self.read(index) as u16).unless_root())
    }

    /// The recorded leaf of `parent` in `lane`; the root if there is none.
    pub fn recorded_leaf(&self, parent: StateId, lane: usize) -> StateId {
        StateId(self.read(history_index(self.outline, parent, lane)) as u16)
    }

    /// The parents that have recorded history. They are found from their recorded leaves, so the cost
    /// does not grow with the number of states in the chart.
    #[cfg(feature = "alloc")]
    pub fn parents_with_history(self) -> impl Iterator<Item = StateId> + use<'a> {
        let outline = self.outline;
        let mut index = if outline.has(Features::REGIONS) { outline.lane_count() } else { 0 };
        core::iter::from_fn(move || {
            while index < outline.node(StateId::ROOT).visit_offset as usize {
                let owns_word = |&state: &StateId| {
                    outline.node(state).has(Features::HISTORY)
                        && history_range(outline, state).contains(&index)
                };
                let leaf = StateId(self.read(index) as u16);
                if let Some(parent) = outline.path(leaf).iter().copied().find(owns_word) {
                    index = history_range(outline, parent).end;
                    return Some(parent);
                }
                index += 1;
            }
            None
        })
    }

    /// The words of the visits below `parent`.
    pub(super) fn descendant_words(&self, parent: StateId) -> &'a [Word] {
        &self.words[descendant_range(self.outline, parent)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&self, index: usize) -> u64 {
        self.words.get(index).map_or(0, |word| word.0)
    }
}

/// The same, to change.
pub(crate) struct ConfigurationMut<'a> {
    outline: &'a Outline,
    header: &'a mut Header,
    words: &'a mut [Word],
    clock: Clock,
}

impl<'a> ConfigurationMut<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(
        outline: &'a Outline,
        header: &'a mut Header,
        words: &'a mut [Word],
        clock: Clock,
    ) -> Self {
        debug_assert_eq!(words.len(), outline.shape.word_count as usize);
        Self { outline, header, words, clock }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn view(&self) -> Configuration<'_> {
        Configuration::new(self.outline, self.header, self.words, self.clock)
    }

    /// Removes all states, history, previous leaves and cooldowns.
    #[inline]
    pub fn reset(&mut self) {
        (self.header.leaf, self.header.previous) = (StateId::ROOT, StateId::ROOT);
        let root = self.outline.node(StateId::ROOT);
        // The first choice is made before the root's visit begins, and reads its cooldowns.
        let visit_len = if root.has(Features::COUNTDOWNS) { root.visit_len } else { 0 };
        self.words[..(root.visit_offset + visit_len) as usize].fill(Word::ZERO);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn visit(&mut self, state: StateId) -> Visit<'_, &mut [Word]> {
        Visit::from_node(self.outline, self.outline.node(state), self.words, self.clock)
    }

    /// Makes `state`, whose parent is active, the deepest active state of its lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn activate(&mut self, state: StateId) {
        debug_assert!(self.view().is_active(self.outline.node(state).parent));
        debug_assert!(!self.outline.kind(state).is_history());
        self.set_leaf(self.outline.node(state).lane.into(), state);
    }

    /// [`activate`](Self::activate)s `state`, whose row is `node`, and begins its visit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin_visit(&mut self, state: StateId, node: &Node) {
        debug_assert!(self.view().is_active(node.parent) && !node.kind.is_history());
        self.set_leaf(node.lane.into(), state);
        Visit::from_node(self.outline, node, &mut *self.words, self.clock).begin();
    }

    /// Removes the states of `domain`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clear(&mut self, domain: TransitionDomain) {
        if !self.outline.has(Features::REGIONS) {
            return self.set_leaf(0, domain.parent);
        }
        let parent_lane = usize::from(self.outline.node(domain.parent).lane);
        for lane in self.outline.node(domain.span).lane_range() {
            self.set_leaf(lane, if lane == parent_lane { domain.parent } else { StateId::ROOT });
        }
    }

    /// Records that a transition in the lanes of `span` left the leaf `previous`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_previous(&mut self, span: StateId, previous: StateId) {
        self.header.previous = previous;
        if self.outline.has(Features::REGIONS) {
            self.outline
                .node(span)
                .lane_range()
                .for_each(|lane| self.set_previous_in(lane, previous));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_previous_in(&mut self, lane: usize, previous: StateId) {
        debug_assert!(self.outline.has(Features::REGIONS) && lane < self.outline.lane_count());
        let word = &mut self.words[lane].0;
        *word = *word & !(LEAF_MASK << PREVIOUS_SHIFT) | u64::from(previous.0) << PREVIOUS_SHIFT;
    }

    /// Sets [`Configuration::has_switched`] for the lanes of `span`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_switched(&mut self, span: StateId, has_switched: bool) {
        if self.outline.has(Features::REGIONS) {
            for Word(word) in &mut self.words[self.outline.node(span).lane_range()] {
                *word = if has_switched { *word | SWITCHED } else { *word & !SWITCHED };
            }
        }
    }

    /// Keeps the present record of `parent` for [`restore_history`](Self::restore_history).
    pub fn back_up_history(&mut self, parent: StateId) {
        for Word(word) in &mut self.words[history_range(self.outline, parent)] {
            *word = (*word & LEAF_MASK) << PREVIOUS_SHIFT | *word & LEAF_MASK;
        }
    }

    pub fn restore_history(&mut self, parent: StateId) {
        for Word(word) in &mut self.words[history_range(self.outline, parent)] {
            *word >>= PREVIOUS_SHIFT;
        }
    }

    pub fn record_leaf(&mut self, parent: StateId, lane: usize, leaf: StateId) {
        let word = &mut self.words[history_index(self.outline, parent, lane)].0;
        *word = *word & !LEAF_MASK | u64::from(leaf.0);
    }

    /// Converts all visits from the clock `from` to this configuration's.
    pub fn rebase(&mut self, from: Clock) {
        for lane in 0..self.outline.lane_count() {
            let Some(leaf) = self.view().leaf(lane).unless_root() else { continue };
            self.outline
                .lane_path(leaf, 0)
                .iter()
                .for_each(|&state| self.visit(state).rebase(from));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn set_leaf(&mut self, lane: usize, leaf: StateId) {
        if !self.outline.has(Features::REGIONS) || lane == 0 {
            self.header.leaf = leaf;
        } else {
            self.words[lane].0 = self.words[lane].0 & !LEAF_MASK | u64::from(leaf.0);
        }
    }

    pub(super) fn descendant_words(&mut self, parent: StateId) -> &mut [Word] {
        &mut self.words[descendant_range(self.outline, parent)]
    }
}

pub(super) fn descendant_range(outline: &Outline, parent: StateId) -> Range<usize> {
    let node = outline.node(parent);
    (node.visit_offset + node.visit_len) as usize
        ..(node.visit_offset + node.subtree_visit_len) as usize
}

fn history_range(outline: &Outline, parent: StateId) -> Range<usize> {
    let node = outline.node(parent);
    debug_assert!(node.has(Features::HISTORY));
    node.history_offset as usize..node.history_offset as usize + node.lane_count as usize
}

fn history_index(outline: &Outline, parent: StateId, lane: usize) -> usize {
    debug_assert!(outline.node(parent).lane_range().contains(&lane));
    history_range(outline, parent).start + lane - usize::from(outline.node(parent).lane)
}

#[cfg(all(test, feature = "alloc"))]
mod tests;
