//! The other agents of a flock, as they were when the call began.

use alloc::vec::Vec;
use core::fmt;

use super::AgentId;
use super::snapshot::Snapshot;
use crate::chart::{Outline, StateId};
use crate::name::{Name, Named};

/// The data and the active leaves of a flock's agents, by [`AgentId::index`].
pub struct FlockSnapshot<A> {
    /// Ends with an index that is in use.
    agents: Vec<Option<(AgentId, A)>>,
    /// For each of `agents`, the leaf of each lane.
    leaves: Vec<StateId>,
    /// If set, only the agents of `invalid_indices` differ from the crowd's. This keeps a call on one
    /// agent from copying all.
    is_valid: bool,
    invalid_indices: Vec<u32>,
}

impl<A> Default for FlockSnapshot<A> {
    fn default() -> Self {
        Self {
            agents: Vec::new(),
            leaves: Vec::new(),
            is_valid: false,
            invalid_indices: Vec::new(),
        }
    }
}

impl<A: Clone + Send + Sync> Snapshot<A> for FlockSnapshot<A> {
    fn invalidate(&mut self, id: AgentId) {
        // `refresh` has reserved an item for each agent, and beyond that a full copy is cheaper.
        self.is_valid &= self.invalid_indices.len() < self.invalid_indices.capacity();
        if self.is_valid {
            self.invalid_indices.push(id.index);
        }
    }

    fn invalidate_all(&mut self) {
        self.is_valid = false;
    }

    fn refresh<'a, L: Iterator<Item = StateId>>(
        &mut self,
        outline: &Outline,
        index_bound: usize,
        get_agent: impl Fn(usize) -> Option<(AgentId, &'a A, L)>,
    ) -> usize
    where
        A: 'a,
    {
        let Self { agents, leaves, is_valid, invalid_indices } = self;
        let lane_count = outline.lane_count();
        let index_bound = if *is_valid {
            invalid_indices.iter().map(|&index| index as usize + 1).fold(agents.len(), usize::max)
        } else {
            index_bound
        };
        agents.resize_with(index_bound, || None);
        leaves.resize(index_bound * lane_count, StateId::ROOT);

        let mut copy_agent = |index: usize| {
            let Some((id, agent, active_leaves)) = get_agent(index) else {
                return agents[index] = None;
            };
            match &mut agents[index] {
                Some((copied_id, copy)) => {
                    *copied_id = id;
                    copy.clone_from(agent);
                }
                vacant => *vacant = Some((id, agent.clone())),
            }
            let copies = &mut leaves[index * lane_count..];
            active_leaves.zip(copies).for_each(|(leaf, copy)| *copy = leaf);
        };
        if *is_valid {
            invalid_indices.iter().for_each(|&index| copy_agent(index as usize));
        } else {
            (0..index_bound).for_each(copy_agent);
        }

        while agents.pop_if(|agent| agent.is_none()).is_some() {}
        invalid_indices.clear();
        invalid_indices.reserve(agents.len());
        *is_valid = true;
        agents.len()
    }
}

/// The other agents of a flock, as they were when the current call began. So what a hook reads does
/// not depend on which agents have had their turn.
///
/// The default has no agents, and serves a [`Machine`](crate::Machine) outside its crowd.
pub struct Neighbours<'a, A> {
    agents: &'a [Option<(AgentId, A)>],
    leaves: &'a [StateId],
    /// `None` only if `agents` is empty.
    outline: Option<&'a Outline>,
    own_index: u32,
}

impl<'a, A> Neighbours<'a, A> {
    pub(super) fn new(snapshot: &'a FlockSnapshot<A>, outline: &'a Outline, own: AgentId) -> Self {
        let FlockSnapshot { agents, leaves, .. } = snapshot;
        Self { agents, leaves, outline: Some(outline), own_index: own.index }
    }

    /// The agent `id`. Returns `None` for a stale handle, and for the agent whose hook is running.
    #[inline]
    pub fn get(&self, id: AgentId) -> Option<Neighbour<'a, A>> {
        self.get_by_index(id.index()).filter(|neighbour| neighbour.id == id)
    }

    /// Every other agent, in the order of [`AgentId::index`].
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Neighbour<'a, A>> + use<'a, A> {
        let neighbours = *self;
        (0..self.agents.len()).filter_map(move |index| neighbours.get_by_index(index))
    }

    #[inline]
    fn get_by_index(&self, index: usize) -> Option<Neighbour<'a, A>> {
        let &(id, ref agent) = self.agents.get(index)?.as_ref()?;
        let (leaves, outline) = (self.leaves, self.outline?);
        (id.index != self.own_index).then_some(Neighbour { id, agent, leaves, outline })
    }
}

impl<A> Default for Neighbours<'_, A> {
    fn default() -> Self {
        Self { agents: &[], leaves: &[], outline: None, own_index: 0 }
    }
}

impl<A> Clone for Neighbours<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Neighbours<'_, A> {}

impl<A: fmt::Debug> fmt::Debug for Neighbours<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// One of the [`Neighbours`].
pub struct Neighbour<'a, A> {
    /// Its handle.
    pub id: AgentId,
    /// Its data.
    pub agent: &'a A,
    /// Those of all agents.
    leaves: &'a [StateId],
    outline: &'a Outline,
}

impl<'a, A> Neighbour<'a, A> {
    /// Returns `true` if `state` is active for this agent, as [`Crowd::is_in`](crate::Crowd::is_in) does.
    #[inline]
    pub fn is_in(&self, state: impl Named) -> bool {
        self.outline.find(state).is_some_and(|state| {
            self.outline.contains(state, self.get_leaf(self.outline.node(state).lane.into()))
        })
    }

    /// Its deepest active state; with regions, that of the first. `None` if it is in no state.
    #[inline]
    pub fn leaf(&self) -> Option<&'a Name> {
        self.get_leaf(0).unless_root().map(|leaf| self.outline.name(leaf))
    }

    #[inline]
    fn get_leaf(&self, lane: usize) -> StateId {
        self.leaves[self.id.index() * self.outline.lane_count() + lane]
    }
}

impl<A> Clone for Neighbour<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Neighbour<'_, A> {}

impl<A: fmt::Debug> fmt::Debug for Neighbour<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Neighbour")
            .field("id", &self.id)
            .field("agent", self.agent)
            .field("leaf", &self.leaf())
            .finish()
    }
}
