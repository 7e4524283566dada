//! The suspended states: for each push, a copy of the leaves and visits below one parent.

use super::configuration::descendant_range;
use super::lane_index::LaneIndex;
use super::{Buffer, Capacity, Clock, Configuration, ConfigurationMut, Visit, Word};
use crate::chart::{Outline, StateId, TransitionDomain};

pub(crate) struct Stack<C: Capacity> {
    /// The oldest push first. With regions, a removed record stays until half of them are removed, so
    /// that a pop need not move the frames of all later regions.
    records: C::Frames<Record>,
    /// For each record, a leaf per lane of its parent and then the visits below that parent.
    words: C::FrameWords<Word>,
    /// The records that are not removed, by the first lane of their parent.
    index: LaneIndex,
    removed_count: u32,
}

#[derive(Clone, Copy)]
struct Record {
    /// The root once the record is removed.
    pushed: StateId,
    parent: StateId,
    word_offset: usize,
    /// The time of the push, at which the suspended states' clock stands still.
    clock: Clock,
}

impl Record {
    fn is_removed(&self) -> bool {
        cfg!(feature = "alloc") && self.pushed == StateId::ROOT
    }

    /// Where the visit of `state` starts among this record's words.
    fn get_visit_offset(&self, outline: &Outline, state: StateId) -> usize {
        outline.node(self.parent).lane_range().len() + outline.node(state).visit_offset as usize
            - descendant_range(outline, self.parent).start
    }
}

fn count_words(outline: &Outline, parent: StateId) -> usize {
    outline.node(parent).lane_range().len() + descendant_range(outline, parent).len()
}

impl<C: Capacity> Stack<C> {
    pub const EMPTY: Self = Self {
        records: Buffer::EMPTY,
        words: Buffer::EMPTY,
        index: LaneIndex::EMPTY,
        removed_count: 0,
    };
    pub const CAPACITY: usize = <C::Frames<Record> as Buffer<Record>>::CAPACITY;

    pub fn view<'a>(&'a self, outline: &'a Outline) -> StackView<'a> {
        let Self { records, words, index, removed_count } = self;
        StackView { outline, records, words, index, len: records.len() - *removed_count as usize }
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub(super) fn push(
        &mut self,
        pushed: StateId,
        parent: StateId,
        configuration: Configuration<'_>,
    ) {
        let outline = configuration.outline();
        debug_assert!(outline.is_descendant(pushed, parent) && !outline.node(parent).is_parallel());
        let (word_offset, clock) = (self.words.len(), configuration.clock());
        self.records.push(Record { pushed, parent, word_offset, clock });
        self.index.push(outline, outline.node(parent).lane);
        self.words.extend(
            outline.node(parent).lane_range().map(|lane| Word(configuration.leaf(lane).0.into())),
        );
        self.words.extend(configuration.descendant_words(parent).iter().copied());
    }

    pub(super) fn remove(&mut self, outline: &Outline, pushed: StateId) {
        let Some(index) = self.view(outline).find_pushed_index(pushed) else { return };
        if LaneIndex::is_used(outline) {
            self.records[index].pushed = StateId::ROOT;
            self.index.unlink(index);
            self.removed_count += 1;
            if 2 * self.removed_count as usize >= self.records.len() {
                self.compact(outline);
            }
            return;
        }
        let Record { parent, word_offset, .. } = self.records[index];
        let word_count = count_words(outline, parent);
        self.words.remove_range(word_offset..word_offset + word_count);
        self.records.remove_range(index..index + 1);
        self.records[index..].iter_mut().for_each(|record| record.word_offset -= word_count);
    }

    /// The visit of `state`, if it is suspended.
    pub fn find_visit_mut<'a>(
        &'a mut self,
        outline: &'a Outline,
        state: StateId,
    ) -> Option<Visit<'a, &'a mut [Word]>> {
        let record = *self.view(outline).find_suspended(state)?.record;
        let offset = record.get_visit_offset(outline, state);
        Some(Visit::new(
            outline,
            state,
            &mut self.words[record.word_offset..],
            offset,
            record.clock,
        ))
    }

    /// Frees the removed records and their words.
    fn compact(&mut self, outline: &Outline) {
        self.records.retain(|record| !record.is_removed());
        let mut end = 0;
        for record in self.records.iter_mut() {
            let (start, word_count) = (record.word_offset, count_words(outline, record.parent));
            self.words.copy_within(start..start + word_count, end);
            (record.word_offset, end) = (end, end + word_count);
        }
        self.words.truncate(end);
        self.removed_count = 0;
        self.rebuild_index(outline);
    }

    fn rebuild_index(&mut self, outline: &Outline) {
        self.index.clear();
        for record in self.records.iter() {
            self.index.push(outline, outline.node(record.parent).lane);
        }
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.records.clear();
        self.records.extend(source.records.iter().copied());
        self.words.clear();
        self.words.extend(source.words.iter().copied());
        self.index.copy_from(&source.index);
        self.removed_count = source.removed_count;
    }

    /// Reverses the order of the frames.
    #[cfg(feature = "alloc")]
    pub fn reverse(&mut self, outline: &Outline) {
        self.compact(outline);
        let old_words = self.words.to_vec();
        self.records.reverse();
        self.words.clear();
        for record in self.records.iter_mut() {
            let words = &old_words[record.word_offset..][..count_words(outline, record.parent)];
            record.word_offset = self.words.len();
            self.words.extend(words.iter().copied());
        }
        self.rebuild_index(outline);
    }

    #[cfg(feature = "alloc")]
    pub(super) fn swap_with(&mut self, index: usize, configuration: &mut ConfigurationMut<'_>) {
        if self.removed_count > 0 {
            self.compact(configuration.view().outline());
        }
        let Record { parent, word_offset, clock, .. } = self.records[index];
        debug_assert_eq!(clock, configuration.view().clock());
        let lanes = configuration.view().outline().node(parent).lane_range();
        let (leaves, visits) = self.words[word_offset..].split_at_mut(lanes.len());
        for (lane, Word(leaf)) in lanes.zip(leaves) {
            let active_leaf = configuration.view().leaf(lane);
            configuration
                .set_leaf(lane, StateId(core::mem::replace(leaf, active_leaf.0.into()) as u16));
        }
        let active_visits = configuration.descendant_words(parent);
        active_visits.swap_with_slice(&mut visits[..active_visits.len()]);
    }
}

/// A stack of any capacity.
#[derive(Clone, Copy)]
pub(crate) struct StackView<'a> {
    outline: &'a Outline,
    records: &'a [Record],
    words: &'a [Word],
    index: &'a LaneIndex,
    len: usize,
}

impl<'a> StackView<'a> {
    #[cfg(feature = "alloc")]
    pub(super) fn empty(outline: &'a Outline) -> Self {
        Self { outline, records: &[], words: &[], index: const { &LaneIndex::EMPTY }, len: 0 }
    }

    pub fn len(self) -> usize {
        self.len
    }

    /// The oldest push first.
    pub fn frames(self) -> impl Iterator<Item = Frame<'a>> {
        (0..self.records.len()).filter_map(move |index| self.get_frame(index))
    }

    /// The frames whose parent is `state` or inside it, the latest push first.
    pub fn frames_inside(self, state: StateId) -> impl Iterator<Item = Frame<'a>> {
        self.search_inside(state)
            .filter_map(move |index| self.get_frame(index))
            .filter(move |frame| self.outline.contains(state, frame.parent()))
    }

    pub fn find_pushed(self, pushed: StateId) -> Option<Frame<'a>> {
        self.get_frame(self.find_pushed_index(pushed)?)
    }

    /// The frame in which `state` is suspended.
    pub fn find_suspended(self, state: StateId) -> Option<Frame<'a>> {
        self.get_frame(self.find_index_above(state, |frame| frame.contains(state))?)
    }

    /// Returns `true` if a state of `domain` is pushed.
    pub fn has_pushed_in(self, domain: TransitionDomain) -> bool {
        let is_in_domain = |frame: Frame<'_>| domain.contains(self.outline, frame.pushed());
        self.find_index_near(domain.span, is_in_domain).is_some()
    }

    /// The latest frame that `matches`, of those whose parent contains `state` or is inside it.
    pub fn find_latest_near(
        self,
        state: StateId,
        matches: impl Fn(Frame<'a>) -> bool,
    ) -> Option<Frame<'a>> {
        let outline = self.outline;
        self.get_frame(self.find_index_near(state, |frame| {
            (outline.contains(frame.parent(), state) || outline.contains(state, frame.parent()))
                && matches(frame)
        })?)
    }

    fn find_pushed_index(self, pushed: StateId) -> Option<usize> {
        self.find_index_above(pushed, |frame| frame.pushed() == pushed)
    }

    /// The latest record that `matches`, which must imply that its parent contains `state`.
    fn find_index_above(
        self,
        mut state: StateId,
        matches: impl Fn(Frame<'a>) -> bool,
    ) -> Option<usize> {
        let mut latest = None;
        loop {
            let node = self.outline.node(state);
            let mut indices = self.index.search(self.outline, Some(node.lane), self.records.len());
            latest = latest.max(indices.find(|&index| self.get_frame(index).is_some_and(&matches)));
            if !LaneIndex::is_used(self.outline) || node.lane == 0 {
                return latest;
            }
            // The deepest ancestor in an earlier lane.
            state = self.outline.path(state)[usize::from(node.lane_depth) - 1];
        }
    }

    /// The same, but the parent may also be inside `state`.
    fn find_index_near(self, state: StateId, matches: impl Fn(Frame<'a>) -> bool) -> Option<usize> {
        if LaneIndex::is_used(self.outline) && self.outline.node(state).lane_count > 1 {
            return self
                .search_inside(state)
                .find(|&index| self.get_frame(index).is_some_and(&matches));
        }
        self.find_index_above(state, matches)
    }

    /// At least the records whose parent is `state` or inside it, the latest first.
    fn search_inside(self, state: StateId) -> impl Iterator<Item = usize> {
        let node = self.outline.node(state);
        let lane = (node.lane_count == 1).then_some(node.lane);
        self.index.search(self.outline, lane, self.records.len())
    }

    #[inline]
    fn get_frame(self, index: usize) -> Option<Frame<'a>> {
        let record = Some(&self.records[index]).filter(|record| !record.is_removed())?;
        Some(Frame { outline: self.outline, record, words: &self.words[record.word_offset..] })
    }
}

/// One push.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    outline: &'a Outline,
    record: &'a Record,
    words: &'a [Word],
}

impl<'a> Frame<'a> {
    pub fn pushed(&self) -> StateId {
        self.record.pushed
    }

    /// The state whose descendants are suspended.
    pub fn parent(&self) -> StateId {
        self.record.parent
    }

    /// The suspended leaf of `lane`, which is a lane of the parent; the root if it was unused.
    pub fn leaf(&self, lane: usize) -> StateId {
        let parent = self.outline.node(self.parent());
        debug_assert!(parent.lane_range().contains(&lane));
        StateId(self.words[lane - usize::from(parent.lane)].0 as u16)
    }

    pub fn contains(&self, state: StateId) -> bool {
        self.outline.is_descendant(state, self.parent())
            && self.outline.contains(state, self.leaf(self.outline.node(state).lane.into()))
    }

    /// The suspended states in document order.
    pub fn states(self) -> impl Iterator<Item = StateId> + use<'a> {
        let parent = self.outline.node(self.parent());
        let leaves = parent.lane_range().filter_map(move |lane| self.leaf(lane).unless_root());
        leaves.flat_map(move |leaf| self.outline.lane_path(leaf, parent.depth + 1)).copied()
    }

    /// The visit of the suspended `state`.
    pub fn visit(&self, state: StateId) -> Visit<'a> {
        debug_assert!(self.contains(state));
        let offset = self.record.get_visit_offset(self.outline, state);
        Visit::new(self.outline, state, self.words, offset, self.record.clock)
    }

    /// Copies the visits back, so that their time continues from the clock of `configuration`.
    pub(super) fn restore_visits(&self, configuration: &mut ConfigurationMut<'_>) {
        configuration.descendant_words(self.parent()).copy_from_slice(self.visit_words());
        self.states().for_each(|state| configuration.visit(state).rebase(self.record.clock));
    }

    fn visit_words(&self) -> &'a [Word] {
        &self.words[self.outline.node(self.parent()).lane_range().len()
            ..count_words(self.outline, self.parent())]
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests;
