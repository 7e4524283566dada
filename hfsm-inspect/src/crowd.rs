//! Listing a crowd, and following one of its agents.

use std::time::Instant;

use hfsm_core::{AgentId, Chart, Crowd, CrowdContext, Definition, StateId};
use serde::Serialize;

use crate::entry::create_id;
use crate::{Inspector, Probe};

/// After counting, `update` waits this many times as long as that took, which bounds its share of a frame.
const COUNT_PAUSE_FACTOR: u32 = 50;

/// Lists a crowd in an [`Inspector`], with the number of agents in each state.
///
/// ```no_run
/// # use std::time::Duration;
/// # use hfsm_core::{Crowd, Life, Statechart, States};
/// use hfsm_inspect::{Inspector, Probe};
///
/// # let mut states = States::<Life>::new();
/// # states.add("Idle");
/// # let chart = states.chart(Statechart)?;
/// let inspector = Inspector::start()?;
/// let mut guards = Crowd::new(chart).observed::<Probe>();
/// let mut listing = inspector.create_crowd_probe("Guards");
/// loop {
///     guards.tick(&(), Duration::from_millis(16))?;
///     listing.update(&mut guards);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct CrowdProbe {
    inspector: Inspector,
    id: u64,
    name: String,
    /// The agent that was followed last, which is the only one with a connected probe.
    listed_agent: Option<AgentId>,
    next_count: Instant,
}

/// What the server knows of a crowd.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CrowdEntry {
    id: u64,
    name: String,
    agent_count: usize,
    states: Vec<StateCount>,
    /// A browser has read the counts since they were computed.
    #[serde(skip)]
    pub is_stale: bool,
    /// The state from which a browser has asked to follow an agent.
    pub requested_state: Option<String>,
}

#[derive(Clone, Serialize)]
struct StateCount {
    name: String,
    depth: usize,
    count: usize,
}

impl CrowdProbe {
    pub(crate) fn new(inspector: &Inspector, name: String) -> Self {
        let id = create_id();
        let entry = CrowdEntry {
            id,
            name: name.clone(),
            agent_count: 0,
            states: Vec::new(),
            is_stale: false,
            requested_state: None,
        };
        inspector.registry.crowds.lock().insert(id, entry);
        Self {
            inspector: inspector.clone(),
            id,
            name,
            listed_agent: None,
            next_count: Instant::now(),
        }
    }

    /// Counts the agents of `crowd` if a browser has asked, and connects the agent that it wants to follow.
    /// Call it in each frame, also while the program is paused.
    pub fn update<D: Chart<Context: CrowdContext>>(&mut self, crowd: &mut Crowd<D, Probe>) {
        let (is_stale, requested_state) =
            self.with_entry(|entry| (entry.is_stale, entry.requested_state.clone()));
        let start = Instant::now();
        if is_stale && start >= self.next_count {
            let states = count_agents(crowd);
            self.with_entry(|entry| {
                (entry.agent_count, entry.states, entry.is_stale) = (crowd.len(), states, false)
            });
            self.next_count = start + start.elapsed() * COUNT_PAUSE_FACTOR;
        }
        if let Some(agent) = requested_state.and_then(|state| crowd.in_state(state).next()) {
            self.follow_agent(crowd, agent);
        }
    }

    fn follow_agent<D: Chart<Context: CrowdContext>>(
        &mut self,
        crowd: &mut Crowd<D, Probe>,
        agent: AgentId,
    ) {
        if let Some(probe) =
            self.listed_agent.replace(agent).and_then(|previous| crowd.observer_mut(previous))
        {
            *probe = Probe::default();
        }
        if let (Some(machine), Some(probe)) = (crowd.machine(agent), crowd.observer_mut(agent)) {
            *probe = self.inspector.create_probe(format!("{}: {agent}", self.name), &machine);
            self.inspector.registry.follow(probe.get_entry().cloned());
        }
    }

    fn with_entry<T>(&self, body: impl FnOnce(&mut CrowdEntry) -> T) -> T {
        let mut crowds = self.inspector.registry.crowds.lock();
        body(crowds.get_mut(&self.id).expect("a crowd is listed until its probe is dropped"))
    }
}

impl Drop for CrowdProbe {
    fn drop(&mut self) {
        self.inspector.registry.crowds.lock().remove(&self.id);
    }
}

fn count_agents<D: Chart<Context: CrowdContext>>(crowd: &Crowd<D, Probe>) -> Vec<StateCount> {
    let outline = crowd.chart().outline();
    let count_in_state = |state: StateId| StateCount {
        name: outline.name(state).to_string(),
        depth: std::iter::successors(outline.parent(state), |&parent| outline.parent(parent))
            .count(),
        count: crowd.count(outline.name(state)),
    };
    outline
        .states()
        .skip(1)
        .filter(|&state| !outline.kind(state).is_history())
        .map(count_in_state)
        .collect()
}
