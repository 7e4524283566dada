//! The requests of a call that has more than one.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::lane_index::LaneIndex;
use super::{Buffer, Capacity, Request};
use crate::chart::{Outline, StateId};

/// Requests, oldest first. With regions they are indexed by the lane of their source, and a removal
/// leaves a gap, so that serving one region does not cost more for each other region that has asked.
pub(super) struct RequestQueue<C: Capacity> {
    requests: C::Requests<Option<Request>>,
    /// Covers every request but those made since the last call that takes `&mut self` and an outline.
    index: LaneIndex,
    /// Every earlier item of `requests` is a gap.
    #[cfg(feature = "alloc")]
    first: usize,
    /// The work list of `retain_in`.
    #[cfg(feature = "alloc")]
    selected: Vec<usize>,
}

impl<C: Capacity> RequestQueue<C> {
    pub const EMPTY: Self = Self {
        requests: Buffer::EMPTY,
        index: LaneIndex::EMPTY,
        #[cfg(feature = "alloc")]
        first: 0,
        #[cfg(feature = "alloc")]
        selected: Vec::new(),
    };
    pub const CAPACITY: usize = <C::Requests<Option<Request>> as Buffer<_>>::CAPACITY;

    /// Returns `false` if the queue is full.
    #[inline]
    pub fn try_push(&mut self, request: Request) -> bool {
        let has_room = self.requests.len() < Self::CAPACITY;
        if has_room {
            self.requests.push(Some(request));
        }
        has_room
    }

    #[inline]
    pub fn first(&self) -> Option<Request> {
        #[cfg(feature = "alloc")]
        return *self.requests.get(self.first)?;
        #[cfg(not(feature = "alloc"))]
        return *self.requests.first()?;
    }

    pub fn clear(&mut self) {
        self.requests.clear();
        self.clear_index();
    }

    pub fn mark_eligible(&mut self, outline: &Outline) {
        self.requests.iter_mut().flatten().for_each(|request| request.is_eligible = true);
        self.update_index(outline);
    }

    /// The index of the oldest eligible request of `source`.
    pub fn find_eligible(&self, outline: &Outline, source: StateId) -> Option<usize> {
        let lane = outline.node(source).lane;
        let is_match = |&index: &usize| {
            self.requests[index].is_some_and(|request| request.is_eligible_from(source))
        };
        self.index.search(outline, Some(lane), self.requests.len()).filter(is_match).last()
    }

    /// Removes the oldest eligible request of `source`.
    pub fn take_eligible(&mut self, outline: &Outline, source: StateId) -> Option<Request> {
        let index = self.find_eligible(outline, source)?;
        let request = self.requests[index];
        #[cfg(feature = "alloc")]
        if LaneIndex::is_used(outline) {
            self.unlink(index);
            return request;
        }
        self.requests.remove_range(index..index + 1);
        request
    }

    /// Calls `keeps` for each request in `scope` and perhaps for others, oldest first, and removes those
    /// for which it returns `false`. It may change only the source of a new request.
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    pub fn retain(
        &mut self,
        outline: &Outline,
        scope: RequestScope,
        mut keeps: impl FnMut(&mut Request) -> bool,
    ) {
        #[cfg(feature = "alloc")]
        if LaneIndex::is_used(outline) {
            match scope {
                RequestScope::All => {}
                RequestScope::New => return self.retain_in(outline, 0..0, &mut keeps),
                RequestScope::NewOrInLanesOf(span) => {
                    return self.retain_in(outline, outline.node(span).lane_range(), &mut keeps);
                }
            }
        }
        self.requests.retain(|request| request.as_mut().is_some_and(&mut keeps));
        self.clear_index();
        self.update_index(outline);
    }

    #[inline]
    fn clear_index(&mut self) {
        self.index.clear();
        #[cfg(feature = "alloc")]
        {
            self.first = 0;
        }
    }

    #[inline]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    fn update_index(&mut self, outline: &Outline) {
        #[cfg(feature = "alloc")]
        if LaneIndex::is_used(outline) {
            for request in self.requests[self.index.len()..].iter().flatten() {
                self.index.push(outline, outline.node(request.source).lane);
            }
        }
    }
}

#[cfg(feature = "alloc")]
impl<C: Capacity> RequestQueue<C> {
    /// [`retain`](Self::retain) for the requests of `lanes` and the new ones.
    fn retain_in(
        &mut self,
        outline: &Outline,
        lanes: core::ops::Range<usize>,
        keeps: &mut dyn FnMut(&mut Request) -> bool,
    ) {
        if self.requests.is_empty() {
            return;
        }
        let (mut selected, len) = (core::mem::take(&mut self.selected), self.requests.len());
        selected.extend(lanes.flat_map(|lane| self.index.search(outline, Some(lane as u16), len)));
        selected.sort_unstable();
        selected.extend(self.index.len()..len);
        selected.retain(|&index| !self.requests[index].as_mut().is_some_and(&mut *keeps));
        self.update_index(outline);
        // The newest first, since each is then at the head of its lane.
        selected.drain(..).rev().for_each(|index| self.unlink(index));
        self.selected = selected;
    }

    /// Turns the indexed request at `index` into a gap.
    fn unlink(&mut self, index: usize) {
        self.requests[index] = None;
        self.index.unlink(index);
        self.first += self.requests[self.first..].iter().take_while(|item| item.is_none()).count();
        if self.first == self.requests.len() {
            self.clear();
        }
    }
}

/// The requests that a search must visit.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "alloc"), expect(dead_code))]
pub(crate) enum RequestScope {
    All,
    /// Those that were made since the last search or the start of the round.
    New,
    NewOrInLanesOf(StateId),
}
