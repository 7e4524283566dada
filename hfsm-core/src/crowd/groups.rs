//! A block's rows, sorted by leaf.
//!
//! With many agents, the cost of a call is the mispredicted jump on each one's state. Within a group
//! there is no such jump. The groups are made anew for each call, which costs about what maintaining
//! them would, and makes the order of the agents a function of their states alone.

use alloc::vec::Vec;

use super::block::BLOCK_LEN;
use crate::chart::{Outline, StateId};

/// With more states than this, or fewer agents for each, sorting costs more than it saves.
const MAX_STATE_COUNT: usize = 256;
const MIN_AGENTS_PER_STATE: usize = 3;
const MIN_AGENT_COUNT: usize = 32;

pub(super) fn is_grouping_worthwhile(outline: &Outline, agent_count: usize) -> bool {
    let state_count = outline.nodes.len();
    state_count <= MAX_STATE_COUNT
        && agent_count >= MIN_AGENT_COUNT.max(MIN_AGENTS_PER_STATE * state_count)
}

/// The distance between two groups. The extra cache line keeps them out of each other's cache sets.
const GROUP_STRIDE: usize = BLOCK_LEN + 32;

/// How many rows are sorted in one step.
const CHUNK_LEN: usize = 8;

pub(super) struct Groups {
    /// By state. The group of the root, which is never a leaf, holds the rows that are not grouped.
    rows: Vec<u16>,
    /// Where each group ends in `rows`. Empty, or of the length [`MAX_STATE_COUNT`].
    ends: Vec<u32>,
    state_count: usize,
    spare_rows: Vec<u16>,
}

impl Groups {
    pub const EMPTY: Self =
        Self { rows: Vec::new(), ends: Vec::new(), state_count: 0, spare_rows: Vec::new() };

    /// Replaces the groups with those of `items`. From an item and its index, `get_key` gives the row
    /// and its leaf.
    #[inline(never)]
    pub fn sort<T>(
        &mut self,
        outline: &Outline,
        items: &[T],
        get_key: impl Fn(usize, &T) -> (usize, StateId),
    ) {
        self.state_count = outline.nodes.len();
        self.rows.resize(self.state_count * GROUP_STRIDE, 0);
        self.ends.resize(MAX_STATE_COUNT, 0);
        let (rows, ends) = (&mut self.rows[..], &mut self.ends[..MAX_STATE_COUNT]);
        for (state, end) in ends[..self.state_count].iter_mut().enumerate() {
            *end = (state * GROUP_STRIDE) as u32;
        }
        let mut reserve = |leaf: StateId| {
            let end = &mut ends[leaf.index() % MAX_STATE_COUNT];
            core::mem::replace(end, *end + 1) as usize
        };
        // A load can have to wait until the address of every earlier store is known. So each chunk
        // finishes its loads before the stores whose addresses depend on them.
        let (chunks, rest) = items.as_chunks::<CHUNK_LEN>();
        for (index, chunk) in chunks.iter().enumerate() {
            let mut keys = [(0, StateId::ROOT); CHUNK_LEN];
            for offset in 0..CHUNK_LEN {
                keys[offset] = get_key(index * CHUNK_LEN + offset, &chunk[offset]);
            }
            let mut positions = [0; CHUNK_LEN];
            for offset in 0..CHUNK_LEN {
                positions[offset] = reserve(keys[offset].1);
            }
            for (position, (row, _)) in positions.into_iter().zip(keys) {
                rows[position] = row as u16;
            }
        }
        for (index, item) in (chunks.len() * CHUNK_LEN..).zip(rest) {
            let (row, leaf) = get_key(index, item);
            rows[reserve(leaf)] = row as u16;
        }
    }

    /// A list of `rows`, in memory that [`return_rows`](Self::return_rows) reuses.
    #[inline]
    pub fn list_rows(&mut self, rows: impl Iterator<Item = usize>) -> Vec<u16> {
        let mut list = self.take_spare_rows();
        list.extend(rows.map(|row| row as u16));
        list
    }

    /// The same for the rows that are not grouped.
    pub fn take_ungrouped_rows(&mut self) -> Vec<u16> {
        let mut list = self.take_spare_rows();
        list.extend_from_slice(self.get_group(0));
        list
    }

    pub fn return_rows(&mut self, rows: Vec<u16>) {
        self.spare_rows = rows;
    }

    /// Each leaf that has agents, with their rows in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (StateId, &[u16])> {
        (1..self.state_count)
            .map(|state| (StateId::new(state as u16), self.get_group(state)))
            .filter(|(_, rows)| !rows.is_empty())
    }

    /// Empties each group for which `keeps` returns `false`. Only then may it reorder the rows.
    pub fn retain(&mut self, mut keeps: impl FnMut(StateId, &mut [u16]) -> bool) {
        for state in 1..self.state_count {
            let rows = &mut self.rows[state * GROUP_STRIDE..self.ends[state] as usize];
            if !rows.is_empty() && !keeps(StateId::new(state as u16), rows) {
                self.ends[state] = (state * GROUP_STRIDE) as u32;
            }
        }
    }

    #[inline]
    fn get_group(&self, state: usize) -> &[u16] {
        &self.rows[state * GROUP_STRIDE..self.ends[state] as usize]
    }

    #[inline]
    fn take_spare_rows(&mut self) -> Vec<u16> {
        let mut rows = core::mem::take(&mut self.spare_rows);
        rows.clear();
        rows.reserve(BLOCK_LEN);
        rows
    }
}
