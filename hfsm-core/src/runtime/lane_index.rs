//! Finds the items of a list that belong to one lane, so that the work of a region does not grow with
//! the number of other regions.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::chart::{Features, Outline};

#[cfg(feature = "alloc")]
const NO_ITEM: u32 = u32::MAX;

/// A linked list for each lane, through the indices of some other list.
///
/// It is unused in a chart without regions, and without `alloc`, where lists are short. A search then
/// visits every item, so callers must filter the results.
pub(super) struct LaneIndex {
    /// By lane, its newest item.
    #[cfg(feature = "alloc")]
    heads: Vec<u32>,
    /// By item, its lane and the next older item of that lane.
    #[cfg(feature = "alloc")]
    links: Vec<(u16, u32)>,
}

impl LaneIndex {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_used(outline: &Outline) -> bool {
        cfg!(feature = "alloc") && outline.has(Features::REGIONS)
    }
}

#[cfg(feature = "alloc")]
impl LaneIndex {
    pub const EMPTY: Self = Self { heads: Vec::new(), links: Vec::new() };

    /// The number of items that have been added since the last [`clear`](Self::clear).
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Adds the next item to `lane`.
    #[inline]
    pub fn push(&mut self, outline: &Outline, lane: u16) {
        if Self::is_used(outline) {
            self.heads.resize(outline.lane_count().max(self.heads.len()), NO_ITEM);
            let older =
                core::mem::replace(&mut self.heads[usize::from(lane)], self.links.len() as u32);
            self.links.push((lane, older));
        }
    }

    /// Removes the item `index` from its lane. The other items keep their indices.
    pub fn unlink(&mut self, index: usize) {
        let (lane, older) = self.links[index];
        let head = &mut self.heads[usize::from(lane)];
        if *head as usize == index {
            return *head = older;
        }
        let mut newer = *head as usize;
        while self.links[newer].1 as usize != index {
            newer = self.links[newer].1 as usize;
        }
        self.links[newer].1 = older;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.links.drain(..).for_each(|(lane, _)| self.heads[usize::from(lane)] = NO_ITEM);
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.heads.clone_from(&source.heads);
        self.links.clone_from(&source.links);
    }

    /// The items of `lane`, newest first. If `lane` is `None` or the index is unused, all of
    /// `0..item_count`.
    #[inline]
    pub fn search(
        &self,
        outline: &Outline,
        lane: Option<u16>,
        item_count: usize,
    ) -> impl Iterator<Item = usize> + use<'_> {
        let lane = lane.filter(|_| Self::is_used(outline));
        let mut next = match lane {
            Some(lane) => self.heads.get(usize::from(lane)).copied().unwrap_or(NO_ITEM),
            None => (item_count as u32).wrapping_sub(1),
        };
        core::iter::from_fn(move || {
            let index = (next != NO_ITEM).then_some(next as usize)?;
            next = if lane.is_some() { self.links[index].1 } else { next.wrapping_sub(1) };
            Some(index)
        })
    }
}

#[cfg(not(feature = "alloc"))]
impl LaneIndex {
    pub const EMPTY: Self = Self {};

    pub fn push(&mut self, _: &Outline, _: u16) {}

    pub fn unlink(&mut self, _: usize) {}

    pub fn clear(&mut self) {}

    pub fn copy_from(&mut self, _: &Self) {}

    #[inline]
    pub fn search(
        &self,
        _: &Outline,
        _: Option<u16>,
        item_count: usize,
    ) -> impl Iterator<Item = usize> + use<'_> {
        (0..item_count).rev()
    }
}
