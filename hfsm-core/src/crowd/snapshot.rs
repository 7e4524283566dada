//! What a crowd keeps so that agents can read each other while they change.

use super::block::BLOCK_LEN;
use super::{AgentId, Arrays, ArraysOf, Crowd, CrowdContext, SnapshotOf, WorldOf};
use crate::chart::{Outline, StateId};
use crate::program::{Chart, Definition};

/// A copy of the agents as they were when the current call began. It is `()`, which does nothing, in
/// every context but that of a flock.
pub trait Snapshot<A>: Default + Send + Sync {
    const IS_ENABLED: bool = true;

    /// Records that the agent `id` may have changed, or has been added or removed.
    fn invalidate(&mut self, id: AgentId);

    fn invalidate_all(&mut self);

    /// Copies the invalidated agents, and returns one more than the highest index in use.
    ///
    /// `get_agent` gives the handle, the data and the leaf of each lane for an index that is in use.
    /// All such indices are below `index_bound`.
    fn refresh<'a, L: Iterator<Item = StateId>>(
        &mut self,
        outline: &Outline,
        index_bound: usize,
        get_agent: impl Fn(usize) -> Option<(AgentId, &'a A, L)>,
    ) -> usize
    where
        A: 'a;
}

impl<A> Snapshot<A> for () {
    const IS_ENABLED: bool = false;

    fn invalidate(&mut self, _: AgentId) {}

    fn invalidate_all(&mut self) {}

    fn refresh<'a, L: Iterator<Item = StateId>>(
        &mut self,
        _: &Outline,
        _: usize,
        _: impl Fn(usize) -> Option<(AgentId, &'a A, L)>,
    ) -> usize
    where
        A: 'a,
    {
        0
    }
}

impl<D: Chart<Context: CrowdContext>, O> Crowd<D, O> {
    /// Prepares a call that runs hooks, before it has changed anything.
    ///
    /// # Panics
    ///
    /// If an array of `world` has no element for some agent.
    #[inline]
    pub(super) fn refresh_snapshot(&mut self, world: &WorldOf<'_, D>) {
        if const { !SnapshotOf::<D>::IS_ENABLED } {
            return;
        }
        let (program, outline) = (self.chart.program(), self.chart.outline());
        let index_bound = self.blocks.last().map_or(0, |block| block.ids.get_index_bound());
        let index_count = self.snapshot.refresh(outline, index_bound, |index| {
            let block = self.blocks.get(index / BLOCK_LEN)?;
            let row = block.ids.find_row_of_slot(index % BLOCK_LEN)?;
            let configuration = block.machines.get_configuration(program, row, self.clock);
            let leaves = (0..outline.lane_count()).map(move |lane| configuration.leaf(lane));
            Some((block.ids.get_id(row), &block.agents[row], leaves))
        });
        let array_len =
            D::Context::with_slices(world, |slices| ArraysOf::<D>::get_min_len(&slices));
        assert!(
            index_count <= array_len,
            "the flock has an agent with index {}, but an array has length {array_len}; \
             give each array an element for every `AgentId::index`",
            index_count - 1
        );
    }
}
