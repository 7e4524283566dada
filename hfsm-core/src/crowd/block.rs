//! About a thousand agents with their machines: the unit of grouping, and of work for a thread.

use alloc::vec::Vec;

use super::columns::Columns;
use super::sleep::SleepTable;
use super::{AgentId, AgentOf, CrowdContext};
use crate::program::Chart;
use crate::runtime::Clock;

/// Small enough that a block stays in the cache while its groups are walked, and large enough that
/// the groups are long.
pub(crate) const BLOCK_LEN: usize = 1024;

const VACANT: u16 = u16::MAX;

/// An agent's *slot* is part of its handle. Its *row* is its index in the columns, which have no gaps.
pub(crate) struct Block<D: Chart<Context: CrowdContext>, O> {
    pub(super) ids: IdTable,
    pub(super) agents: Vec<AgentOf<D>>,
    pub(super) machines: Columns<D::Program, O>,
    pub(super) sleep: SleepTable,
    /// If set, every machine is ready and has no stack, so sorting need not check that.
    pub(super) is_uniform: bool,
}

/// The handles of a block's agents.
pub(super) struct IdTable {
    /// The index of slot 0 in the crowd.
    base: u32,
    /// The generation of new handles. It rises with each removal, so a vacant slot needs no record.
    pub generation: u32,
    /// By slot.
    rows: Vec<u16>,
    /// No lower slot is vacant.
    first_vacant: usize,
    /// These two are by row.
    slots: Vec<u16>,
    generations: Vec<u32>,
}

impl IdTable {
    #[inline]
    pub fn get_id(&self, row: usize) -> AgentId {
        AgentId { index: self.base + u32::from(self.slots[row]), generation: self.generations[row] }
    }

    /// The row of `id`, which is an index of this block, unless the handle is stale.
    #[inline]
    pub fn find_row(&self, id: AgentId) -> Option<usize> {
        let row = usize::from(*self.rows.get(id.index as usize % BLOCK_LEN)?);
        (self.generations.get(row) == Some(&id.generation)).then_some(row)
    }

    pub fn find_row_of_slot(&self, slot: usize) -> Option<usize> {
        self.rows.get(slot).filter(|&&row| row != VACANT).map(|&row| row.into())
    }

    /// Every index that this block has in use is below this one.
    pub fn get_index_bound(&self) -> usize {
        self.base as usize + self.rows.len()
    }

    pub fn get_rows_by_slot(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().filter(|&&row| row != VACANT).map(|&row| row.into())
    }

    /// A block whose generations have run out is retired, so that no stale handle becomes valid again.
    pub fn has_room(&self) -> bool {
        self.slots.len() < BLOCK_LEN && self.generation < u32::MAX
    }

    /// The handle of the lowest vacant slot.
    pub fn find_vacant_id(&mut self) -> AgentId {
        self.first_vacant +=
            self.rows[self.first_vacant..].iter().take_while(|&&row| row != VACANT).count();
        AgentId { index: self.base + self.first_vacant as u32, generation: self.generation }
    }

    pub fn is_vacant(&self, id: AgentId) -> bool {
        self.find_row_of_slot(id.index() % BLOCK_LEN).is_none()
    }

    fn push(&mut self, id: AgentId) {
        debug_assert!(self.is_vacant(id));
        let slot = id.index as usize % BLOCK_LEN;
        self.rows.resize(self.rows.len().max(slot + 1), VACANT);
        self.rows[slot] = self.slots.len() as u16;
        self.slots.push(slot as u16);
        self.generations.push(id.generation);
    }

    fn swap_remove(&mut self, row: usize) {
        let slot = usize::from(self.slots.swap_remove(row));
        self.generations.swap_remove(row);
        self.rows[slot] = VACANT;
        if let Some(&moved) = self.slots.get(row) {
            self.rows[usize::from(moved)] = row as u16;
        }
        self.first_vacant = self.first_vacant.min(slot);
        self.generation = self.generation.saturating_add(1);
    }
}

impl<D: Chart<Context: CrowdContext>, O> Block<D, O> {
    pub(super) fn new(index: usize) -> Self {
        let base = u32::try_from(index * BLOCK_LEN).expect("a crowd holds at most 2^32 agents");
        let ids = IdTable {
            base,
            generation: 0,
            rows: Vec::new(),
            first_vacant: 0,
            slots: Vec::new(),
            generations: Vec::new(),
        };
        Self {
            ids,
            agents: Vec::new(),
            machines: Columns::EMPTY,
            sleep: SleepTable::EMPTY,
            is_uniform: false,
        }
    }

    /// Adds an agent with a machine that has not started, and returns its row.
    pub(super) fn push(
        &mut self,
        program: &D::Program,
        id: AgentId,
        agent: AgentOf<D>,
        observer: O,
    ) -> usize {
        self.is_uniform = false;
        self.ids.push(id);
        self.machines.push_fresh(program, observer);
        self.agents.push(agent);
        self.agents.len() - 1
    }

    pub(super) fn swap_remove(&mut self, program: &D::Program, row: usize) -> AgentOf<D> {
        self.ids.swap_remove(row);
        self.machines.swap_remove(program, row);
        self.sleep.swap_remove(row, self.agents.len() - 1);
        self.agents.swap_remove(row)
    }

    /// Decides whether the agent in `row`, whose machine has changed, sleeps.
    pub(super) fn update_sleep(&mut self, program: &D::Program, row: usize, clock: Clock) {
        self.sleep.update_row(
            row,
            &self.machines.headers[row],
            self.machines.get_configuration(program, row, clock),
        );
    }

    pub(super) fn shrink_to_fit(&mut self) {
        let IdTable { rows, slots, generations, first_vacant, .. } = &mut self.ids;
        rows.truncate(rows.iter().rposition(|&row| row != VACANT).map_or(0, |slot| slot + 1));
        *first_vacant = rows.len().min(*first_vacant);
        rows.shrink_to_fit();
        slots.shrink_to_fit();
        generations.shrink_to_fit();
        self.agents.shrink_to_fit();
        self.machines.shrink_to_fit();
        if self.agents.is_empty() {
            self.sleep = SleepTable::EMPTY;
        }
    }
}

impl<D: Chart<Context: CrowdContext<Agent: Clone>>, O: Clone> Clone for Block<D, O> {
    fn clone(&self) -> Self {
        let mut copy = Self::new(0);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let IdTable { base, generation, first_vacant, .. } = source.ids;
        (self.ids.base, self.ids.generation, self.ids.first_vacant) =
            (base, generation, first_vacant);
        self.ids.rows.clone_from(&source.ids.rows);
        self.ids.slots.clone_from(&source.ids.slots);
        self.ids.generations.clone_from(&source.ids.generations);
        self.agents.clone_from(&source.agents);
        self.machines.copy_from(&source.machines);
        self.sleep.copy_from(&source.sleep);
        self.is_uniform = source.is_uniform;
    }
}
