//! Many machines of one chart, ticked state by state.
//!
//! The crowd decides only who is ticked when. What a tick, an event or a switch does is the engine's.

mod arrays;
mod batch;
mod block;
mod columns;
mod context;
mod drive;
mod error;
#[cfg(feature = "std")]
mod flock;
mod groups;
mod lending;
#[cfg(feature = "std")]
mod neighbours;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "serde")]
mod restore;
mod sleep;
mod snapshot;
mod tick;
mod walker;

pub use arrays::Arrays;
pub use context::{CrowdContext, Emitter, Emitting, Lend, Outbox};
pub use error::{CrowdError, OtherChart};
#[cfg(feature = "std")]
pub use flock::{FlockMember, FlockWorld, Flocking};
#[cfg(feature = "std")]
pub use neighbours::{Neighbour, Neighbours};

use alloc::vec::Vec;
use core::fmt;

pub(crate) use self::block::BLOCK_LEN;
use self::block::Block;
use self::columns::Columns;
use self::drive::Stop;
use self::sleep::SleepTable;
use self::snapshot::Snapshot;
use self::walker::Scratch;
use crate::machine::Machine;
use crate::name::Named;
use crate::observer::Observer;
use crate::program::{Chart, Definition};
use crate::runtime::{Clock, Configuration};

pub(crate) type AgentOf<D> = <<D as Chart>::Context as CrowdContext>::Agent;
pub(crate) type WorldOf<'w, D> = <<D as Chart>::Context as CrowdContext>::World<'w>;
pub(crate) type OutputOf<D> = <<D as Chart>::Context as CrowdContext>::Output;
type SnapshotOf<D> = <<D as Chart>::Context as CrowdContext>::Snapshot;
type ArraysOf<D> = <<D as Chart>::Context as CrowdContext>::Arrays;
type SlicesOf<'a, D> = context::Slices<'a, <D as Chart>::Context>;

/// Many agents, each with a machine of the same chart.
///
/// Each agent behaves exactly as it would with a [`Machine`] of its own. But the crowd calls agents in
/// the same state together, which makes a tick several times faster, and does not look at those that
/// only wait on timers. The order between agents is repeatable, but not specified.
///
/// The crowd owns each agent's data. Calls take the shared world, which is `&()` under [`Own`](crate::Own).
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Chart, Crowd, InWorld, Statechart};
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(context = InWorld<f32, f32>, rule = Statechart)]
/// enum Guard {
///     #[state(when(|cx, _| (*cx.agent - cx.world).abs() < 5.0, Alert))]
///     Idle,
///     Alert,
/// }
///
/// let mut guards = Crowd::new(Guard::chart());
/// let [near, far] = [1.0, 40.0].map(|x| guards.spawn(x));
/// guards.tick(&3.0, Duration::from_millis(16))?;
/// assert!(guards.is_in(near, Guard::Alert) && guards.is_in(far, Guard::Idle));
/// # Ok::<(), hfsm_core::CrowdError>(())
/// ```
pub struct Crowd<D: Chart<Context: CrowdContext>, O = ()> {
    pub(crate) chart: D::Definition,
    pub(crate) clock: Clock,
    blocks: Vec<Block<D, O>>,
    /// No earlier block has room.
    first_vacant_block: usize,
    pub(crate) output: Vec<OutputOf<D>>,
    scratch: Scratch<D>,
    /// Whatever may change an agent invalidates it here.
    snapshot: SnapshotOf<D>,
    #[cfg(feature = "rayon")]
    shares: Vec<parallel::Share<D>>,
    /// Holds an agent's machine while that is lent out.
    spare: Option<Machine<D, O>>,
}

/// The handle of an agent in a [`Crowd`]. It is stale once the agent has been despawned or taken out,
/// and means nothing to another crowd.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct AgentId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl AgentId {
    /// The agent's index in the host's own arrays, which stays the same while it is in the crowd. A new
    /// agent gets the lowest index that is not in use, counting from 0.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "agent {}v{}", self.index, self.generation)
    }
}

impl<D: Chart<Context: CrowdContext>> Crowd<D> {
    /// A crowd with no agents.
    pub fn new<T: Definition<Chart = D>>(chart: T) -> Self
    where
        D: Chart<Definition = T>,
    {
        Self::empty(chart)
    }

    /// This crowd with an observer of the type `O` for each agent, present or future. They never
    /// sleep if it [hears ticks](Observer::HEARS_TICKS).
    pub fn observed<O: Observer + Default>(self) -> Crowd<D, O> {
        let Self { chart, clock, blocks, first_vacant_block, output, .. } = self;
        let blocks = Vec::from_iter(blocks.into_iter().map(
            |Block { ids, agents, machines, sleep, is_uniform }| {
                let Columns { headers, words, data, observers, queues } = machines;
                let observers = observers.iter().map(|()| O::default()).collect();
                let sleep = if O::HEARS_TICKS { SleepTable::EMPTY } else { sleep };
                Block {
                    ids,
                    agents,
                    machines: Columns { headers, words, data, observers, queues },
                    sleep,
                    is_uniform,
                }
            },
        ));
        Crowd { clock, blocks, first_vacant_block, output, ..Crowd::empty(chart) }
    }
}

/// Adding and removing agents.
impl<D: Chart<Context: CrowdContext>, O: Observer + Default> Crowd<D, O> {
    /// Adds an agent whose machine starts on the first call that reaches it.
    pub fn spawn(&mut self, agent: AgentOf<D>) -> AgentId {
        let full_blocks =
            self.blocks[self.first_vacant_block..].iter().take_while(|block| !block.ids.has_room());
        self.first_vacant_block += full_blocks.count();
        if self.first_vacant_block == self.blocks.len() {
            self.blocks.push(Block::new(self.first_vacant_block));
        }
        let block = &mut self.blocks[self.first_vacant_block];
        let id = block.ids.find_vacant_id();
        block.push(self.chart.program(), id, agent, O::default());
        self.snapshot.invalidate(id);
        id
    }

    /// Stops the agent's machine, which runs its exit hooks, and returns its data. A poisoned agent is
    /// removed without them.
    ///
    /// If a hook makes the stop fail, the agent stays in the crowd, stopped.
    pub fn despawn(
        &mut self,
        world: &WorldOf<'_, D>,
        id: AgentId,
    ) -> Result<AgentOf<D>, CrowdError> {
        if !self
            .locate(id)
            .is_some_and(|(block, row)| self.blocks[block].machines.headers[row].is_in_call())
        {
            self.run_on_each(world, [id], &Stop)?;
        }
        let (block, row) = self.locate(id).expect("the stop has checked the handle");
        Ok(self.remove(block, row))
    }

    /// Releases the memory that removed agents have left behind.
    pub fn shrink_to_fit(&mut self) {
        self.blocks.iter_mut().for_each(Block::shrink_to_fit);
        self.output.shrink_to_fit();
        self.snapshot = Default::default();
    }

    fn remove(&mut self, block: usize, row: usize) -> AgentOf<D> {
        self.first_vacant_block = self.first_vacant_block.min(block);
        self.snapshot.invalidate(self.blocks[block].ids.get_id(row));
        self.blocks[block].swap_remove(self.chart.program(), row)
    }
}

/// Looking at agents. A stale handle gives `None` or `false`, as does a name that the chart lacks.
impl<D: Chart<Context: CrowdContext>, O> Crowd<D, O> {
    /// The number of agents.
    pub fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.agents.len()).sum()
    }

    /// Whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One agent's data.
    #[inline]
    pub fn agent(&self, id: AgentId) -> Option<&AgentOf<D>> {
        self.locate(id).map(|(block, row)| &self.blocks[block].agents[row])
    }

    /// One agent's data, to change.
    #[inline]
    pub fn agent_mut(&mut self, id: AgentId) -> Option<&mut AgentOf<D>> {
        let (block, row) = self.locate(id)?;
        self.snapshot.invalidate(id);
        Some(&mut self.blocks[block].agents[row])
    }

    /// Every agent with its data.
    pub fn iter(&self) -> Agents<'_, D, O> {
        Agents { blocks: &self.blocks, row: 0 }
    }

    /// Every agent with its data, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (AgentId, &mut AgentOf<D>)> {
        self.snapshot.invalidate_all();
        self.blocks.iter_mut().flat_map(|Block { ids, agents, .. }| {
            agents.iter_mut().enumerate().map(|(row, agent)| (ids.get_id(row), agent))
        })
    }

    /// Whether `state` is active for the agent.
    #[inline]
    pub fn is_in(&self, id: AgentId, state: impl Named) -> bool {
        self.get_configuration(id)
            .zip(self.chart.outline().find(state))
            .is_some_and(|(configuration, state)| configuration.is_active(state))
    }

    /// The agent's deepest active state; with regions, that of the first.
    #[inline]
    pub fn leaf(&self, id: AgentId) -> Option<D::Name> {
        self.get_configuration(id)?
            .leaf(0)
            .unless_root()
            .map(|leaf| D::name_at(self.chart.outline(), leaf))
    }

    /// The agents for which `state` is active, in the order of their handles.
    pub fn in_state<N: Named>(&self, state: N) -> impl Iterator<Item = AgentId> + use<'_, D, O, N> {
        self.chart.outline().find(state).into_iter().flat_map(move |state| {
            self.blocks.iter().flat_map(move |block| {
                let is_active = move |&row: &usize| {
                    block
                        .machines
                        .get_configuration(self.chart.program(), row, self.clock)
                        .is_active(state)
                };
                block.ids.get_rows_by_slot().filter(is_active).map(|row| block.ids.get_id(row))
            })
        })
    }

    /// The number of agents for which `state` is active.
    pub fn count(&self, state: impl Named) -> usize {
        self.in_state(state).count()
    }

    /// The agent's observer.
    pub fn observer(&self, id: AgentId) -> Option<&O> {
        self.locate(id).map(|(block, row)| &self.blocks[block].machines.observers[row])
    }

    /// The agent's observer, to drain or to change.
    pub fn observer_mut(&mut self, id: AgentId) -> Option<&mut O> {
        self.locate(id).map(|(block, row)| &mut self.blocks[block].machines.observers[row])
    }

    /// Removes what hooks have emitted. The same calls give the same order.
    pub fn drain_output(&mut self) -> impl Iterator<Item = OutputOf<D>> {
        self.output.drain(..)
    }

    /// The chart that the agents run.
    pub fn chart(&self) -> &D::Definition {
        &self.chart
    }

    fn empty(chart: D::Definition) -> Self {
        Self {
            chart,
            clock: Clock::START,
            blocks: Vec::new(),
            first_vacant_block: 0,
            output: Vec::new(),
            scratch: Scratch::EMPTY,
            snapshot: Default::default(),
            #[cfg(feature = "rayon")]
            shares: Vec::new(),
            spare: None,
        }
    }

    /// The block and the row of a handle that is not stale.
    #[inline]
    pub(crate) fn locate(&self, id: AgentId) -> Option<(usize, usize)> {
        let block = id.index as usize / BLOCK_LEN;
        Some((block, self.blocks.get(block)?.ids.find_row(id)?))
    }

    #[inline]
    fn get_configuration(&self, id: AgentId) -> Option<Configuration<'_>> {
        self.locate(id).map(|(block, row)| {
            self.blocks[block].machines.get_configuration(self.chart.program(), row, self.clock)
        })
    }
}

/// The iterator of [`Crowd::iter`].
pub struct Agents<'a, D: Chart<Context: CrowdContext>, O = ()> {
    blocks: &'a [Block<D, O>],
    /// In the first of `blocks`.
    row: usize,
}

impl<'a, D: Chart<Context: CrowdContext>, O> Iterator for Agents<'a, D, O> {
    type Item = (AgentId, &'a AgentOf<D>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (block, later_blocks) = self.blocks.split_first()?;
            if let Some(agent) = block.agents.get(self.row) {
                self.row += 1;
                return Some((block.ids.get_id(self.row - 1), agent));
            }
            (self.blocks, self.row) = (later_blocks, 0);
        }
    }
}

impl<D: Chart<Context: CrowdContext>, O> fmt::Debug for Agents<'_, D, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agents").finish_non_exhaustive()
    }
}

impl<'a, D: Chart<Context: CrowdContext>, O> IntoIterator for &'a Crowd<D, O> {
    type Item = (AgentId, &'a AgentOf<D>);
    type IntoIter = Agents<'a, D, O>;

    fn into_iter(self) -> Agents<'a, D, O> {
        self.iter()
    }
}

impl<D: Chart<Context: CrowdContext<Agent: Clone, Output: Clone>>, O: Clone> Clone for Crowd<D, O> {
    fn clone(&self) -> Self {
        let mut copy = Self::empty(self.chart.clone());
        copy.clone_from(self);
        copy
    }

    /// Reuses this crowd's memory, so a rollback does not allocate.
    fn clone_from(&mut self, source: &Self) {
        if !self.chart.is_same(&source.chart) {
            *self = Self::empty(source.chart.clone());
        }
        self.snapshot.invalidate_all();
        self.blocks.clone_from(&source.blocks);
        self.output.clone_from(&source.output);
        (self.clock, self.first_vacant_block) = (source.clock, source.first_vacant_block);
    }
}

impl<D: Chart<Context: CrowdContext>, O> fmt::Debug for Crowd<D, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd").field("len", &self.len()).finish_non_exhaustive()
    }
}
