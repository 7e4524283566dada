//! The ways to tick many agents: each with a machine of its own, or all in a crowd.

use std::hint::black_box;
use std::time::Duration;

use hfsm_core::{Chart, Crowd, Definition, Machine, Own};

use crate::agent::{Agent, checksum};
use crate::race::Contender;

pub const DT: Duration = Duration::from_millis(16);

/// One agent with its state, in any library.
pub trait Ticker {
    fn tick(&mut self);
    fn agent(&self) -> &Agent;
}

/// Agents that are ticked one after another.
pub struct Each<T>(pub Vec<T>);

impl<T> Each<T> {
    pub fn new(agents: usize, make: impl FnMut(Agent) -> T) -> Self {
        Self((0..agents).map(Agent::new).map(make).collect())
    }
}

impl<T: Ticker> Contender for Each<T> {
    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            // As between a game's frames, the state goes through memory and ticks cannot be merged.
            black_box(&mut self.0[..]).iter_mut().for_each(T::tick);
        }
    }

    fn checksum(&self) -> u32 {
        checksum(self.0.iter().map(T::agent))
    }
}

impl<D: Chart<Context = Own<Agent>>> Ticker for (Machine<D>, Agent) {
    #[inline]
    fn tick(&mut self) {
        self.0.tick(&mut self.1, DT).unwrap();
    }

    fn agent(&self) -> &Agent {
        &self.1
    }
}

pub fn machines<T, D>(chart: T, agents: usize) -> Each<(Machine<D>, Agent)>
where
    T: Definition<Chart = D>,
    D: Chart<Definition = T, Context = Own<Agent>>,
{
    Each::new(agents, |agent| (Machine::new(chart.clone()), agent))
}

pub fn crowd<T, D>(chart: T, agents: usize) -> Crowd<D>
where
    T: Definition<Chart = D>,
    D: Chart<Definition = T, Context = Own<Agent>>,
{
    let mut crowd = Crowd::new(chart);
    for index in 0..agents {
        crowd.spawn(Agent::new(index));
    }
    crowd
}

impl<D: Chart<Context = Own<Agent>>> Contender for Crowd<D> {
    fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick(&(), DT).unwrap());
    }

    fn checksum(&self) -> u32 {
        checksum(self.iter().map(|(_, agent)| agent))
    }
}

/// A crowd on a pool of threads.
pub struct Threaded<D: Chart<Context = Own<Agent>>>(Crowd<D>, rayon::ThreadPool);

impl<D: Chart<Context = Own<Agent>>> Threaded<D> {
    pub fn new(crowd: Crowd<D>, threads: usize) -> Self {
        Self(crowd, rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
    }
}

impl<D: Chart<Context = Own<Agent>>> Contender for Threaded<D> {
    fn run(&mut self, ticks: usize) {
        self.1.install(|| (0..ticks).for_each(|_| self.0.par_tick(&(), DT).unwrap()));
    }

    fn checksum(&self) -> u32 {
        self.0.checksum()
    }
}
