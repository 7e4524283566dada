//! One interface over the peers, hfsm's machines and hfsm's crowds.

use std::hint::black_box;

use hfsm_core::{Built, Chart, Crowd, Definition, Life, Machine, Own};

use crate::agent::{Agent, Event, TICK_DURATION, compute_checksum};

pub type AgentContext = Own<Agent, Event>;
pub type BuiltChart = Built<Life, AgentContext>;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum ContenderKind {
    Match,
    Statig,
    Table,
    Derived,
    Built,
    DerivedCrowd,
    BuiltCrowd,
}

impl ContenderKind {
    pub const ALL: [Self; 7] = [
        Self::Match,
        Self::Statig,
        Self::Table,
        Self::Derived,
        Self::Built,
        Self::DerivedCrowd,
        Self::BuiltCrowd,
    ];

    pub fn get_name(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Statig => "statig",
            Self::Table => "table",
            Self::Derived => "derived",
            Self::Built => "built",
            Self::DerivedCrowd => "derived-crowd",
            Self::BuiltCrowd => "built-crowd",
        }
    }

    pub fn is_crowd(self) -> bool {
        matches!(self, Self::DerivedCrowd | Self::BuiltCrowd)
    }
}

/// Creates a contender with the given number of agents.
pub type Factory = fn(usize) -> Box<dyn Contender>;

/// A generated chart, and the contenders that can run it.
pub struct Scenario {
    pub shape: &'static str,
    pub style: &'static str,
    pub state_count: usize,
    pub depth: usize,
    pub factories: &'static [(ContenderKind, Factory)],
}

impl Scenario {
    pub fn format_name(&self) -> String {
        format!("{}/{}", self.shape, self.style)
    }
}

/// A population of agents that run one chart.
pub trait Contender {
    /// Runs one step of every agent for each of `events`.
    fn run_steps(&mut self, events: &[Event]);

    fn compute_checksum(&self) -> u64;
}

/// A state machine with its agent.
pub trait SingleMachine {
    fn run_step(&mut self, event: Event);

    fn get_agent(&self) -> &Agent;
}

impl<M: SingleMachine> Contender for Vec<M> {
    fn run_steps(&mut self, events: &[Event]) {
        for &event in events {
            // `black_box` keeps the state in memory between steps, as it is between a game's frames.
            for machine in black_box(self.as_mut_slice()) {
                machine.run_step(event);
            }
        }
    }

    fn compute_checksum(&self) -> u64 {
        compute_checksum(self.iter().map(M::get_agent))
    }
}

/// Creates a contender that loops over `agent_count` separate machines.
pub fn create_loop<M: SingleMachine + 'static>(
    agent_count: usize,
    create_machine: impl Fn(Agent) -> M,
) -> Box<dyn Contender> {
    Box::new(Vec::from_iter((0..agent_count).map(Agent::new).map(create_machine)))
}

struct HfsmMachine<D: Chart, const IS_EVENT_DRIVEN: bool> {
    machine: Machine<D>,
    agent: Agent,
}

impl<D: Chart<Context = AgentContext>, const IS_EVENT_DRIVEN: bool> SingleMachine
    for HfsmMachine<D, IS_EVENT_DRIVEN>
{
    #[inline]
    fn run_step(&mut self, event: Event) {
        if IS_EVENT_DRIVEN {
            self.machine.send(&mut self.agent, event).expect("`Machine::send` failed");
        } else {
            self.machine.tick(&mut self.agent, TICK_DURATION).expect("`Machine::tick` failed");
        }
    }

    fn get_agent(&self) -> &Agent {
        &self.agent
    }
}

pub fn create_machines<D, const IS_EVENT_DRIVEN: bool>(
    chart: D::Definition,
    agent_count: usize,
) -> Box<dyn Contender>
where
    D: Chart<Context = AgentContext, Definition: Definition<Chart = D>>,
{
    create_loop(agent_count, |mut agent| {
        let mut machine = Machine::new(chart.clone());
        machine.start(&mut agent).expect("`Machine::start` failed");
        HfsmMachine::<D, IS_EVENT_DRIVEN> { machine, agent }
    })
}

struct HfsmCrowd<D: Chart<Context = AgentContext>, const IS_EVENT_DRIVEN: bool>(Crowd<D>);

impl<D: Chart<Context = AgentContext>, const IS_EVENT_DRIVEN: bool> Contender
    for HfsmCrowd<D, IS_EVENT_DRIVEN>
{
    fn run_steps(&mut self, events: &[Event]) {
        for &event in events {
            if IS_EVENT_DRIVEN {
                self.0.send_all(&(), event).expect("`Crowd::send_all` failed");
            } else {
                self.0.tick(&(), TICK_DURATION).expect("`Crowd::tick` failed");
            }
        }
    }

    fn compute_checksum(&self) -> u64 {
        compute_checksum(self.0.iter().map(|(_, agent)| agent))
    }
}

pub fn create_crowd<D, const IS_EVENT_DRIVEN: bool>(
    chart: D::Definition,
    agent_count: usize,
) -> Box<dyn Contender>
where
    D: Chart<Context = AgentContext, Definition: Definition<Chart = D>>,
{
    let mut crowd = Crowd::new(chart);
    for index in 0..agent_count {
        crowd.spawn(Agent::new(index));
    }
    Box::new(HfsmCrowd::<D, IS_EVENT_DRIVEN>(crowd))
}
