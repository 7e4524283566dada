//! Putting a crowd together from its saved parts.

use super::block::{BLOCK_LEN, Block};
use super::{AgentId, AgentOf, Crowd, CrowdContext};
use crate::machine::Machine;
use crate::program::{Chart, Definition};
use crate::runtime::Clock;

impl<D: Chart<Context: CrowdContext>, O> Crowd<D, O> {
    /// For each block, the generation that its next handle gets.
    pub(crate) fn get_block_generations(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().map(|block| block.ids.generation)
    }
}

impl<D: Chart<Context: CrowdContext>> Crowd<D> {
    /// A crowd without agents whose blocks have these generations.
    pub(crate) fn with_blocks(
        chart: D::Definition,
        clock: Clock,
        generations: impl Iterator<Item = u32>,
    ) -> Self {
        let mut crowd = Self { clock, ..Self::empty(chart) };
        for (index, generation) in generations.enumerate() {
            crowd.blocks.push_mut(Block::new(index)).ids.generation = generation;
        }
        crowd
    }

    /// Adds an agent under the handle `id`, and exchanges its machine for `machine`. Returns `false` if
    /// the crowd cannot have issued `id`, or has it already.
    pub(crate) fn restore_agent(
        &mut self,
        id: AgentId,
        agent: AgentOf<D>,
        machine: &mut Machine<D>,
    ) -> bool {
        let block = self.blocks.get_mut(id.index as usize / BLOCK_LEN);
        let Some(block) =
            block.filter(|block| block.ids.is_vacant(id) && id.generation <= block.ids.generation)
        else {
            return false;
        };
        let row = block.push(self.chart.program(), id, agent, ());
        block.store_machine(row, machine, self.clock);
        true
    }
}
