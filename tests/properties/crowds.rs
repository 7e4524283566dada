//! Each agent of a crowd does exactly what it would with a machine of its own.
//!
//! The crowds have no observers, since those would tick one by one. The hooks keep the logs instead.

mod moves;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{AgentId, Crowd, CrowdError, Error, Kind, Machine, Outcome};

use crate::agent::{Agent, Cast, Event, name};
use crate::blueprint::{Blueprint, Style};
use crate::cases::{Draw, Reached, for_seeds};
use crate::host::{CALLS, Order, Reply, Subject, View, random_dt, wind_up};
use crate::rules::{Phase, Rule};

/// How many agents one thread takes at a time.
const BLOCK: usize = 1024;

const SITUATIONS: &[&str] = &[
    "an agent failed",
    "despawned",
    "inserted",
    "many busy in one leaf",
    "several blocks",
    "spawned late",
    "taken",
    "ticked with a stack",
    "woken by a timer",
];

/// Only the agents of a built chart are batched.
const BATCH_SITUATIONS: &[&str] =
    &["ticked in a batch", "switched in a batch", "took a raised event in a batch"];

#[test]
fn each_agent_does_in_a_crowd_what_it_does_alone() {
    for_seeds(24, &[SITUATIONS, BATCH_SITUATIONS].concat(), |rng, reached| {
        // Mostly what a crowd has short cuts for: one chain.
        let blueprint = if rng.percent(70) {
            let style = Style { regions: false, ..Style::random(rng) };
            Blueprint::with(rng.pick(&Rule::ALL), style, rng)
        } else {
            Blueprint::random(rng)
        };
        run_crowd(&Machine::new(blueprint.chart()), &blueprint.cast(), rng, reached);
    });
}

pub fn run_crowd<D: Subject>(
    fresh: &Machine<D>,
    cast: &Arc<Cast>,
    rng: &mut Rng,
    reached: &mut Reached,
) {
    let crowd = Crowd::new(fresh.chart().clone());
    let mut pair = Pair { crowd, loners: BTreeMap::new(), fresh, cast, rng, reached };
    pair.populate();
    for call in 0..CALLS {
        pair.change_moods();
        pair.change_members();
        pair.call();
        pair.compare(call);
    }
}

/// A crowd, and for each of its agents a double that runs alone.
struct Pair<'a, D: Subject> {
    crowd: Crowd<D>,
    loners: BTreeMap<AgentId, (Machine<D>, Agent)>,
    fresh: &'a Machine<D>,
    cast: &'a Arc<Cast>,
    rng: &'a mut Rng,
    reached: &'a mut Reached,
}

impl<D: Subject> Pair<'_, D> {
    fn populate(&mut self) {
        wind_up(self.rng).for_each(|dt| self.crowd.tick(&(), dt).expect("nobody is there"));
        (0..self.rng.usize(64..80)).for_each(|_| self.spawn());
        if self.rng.percent(30) {
            // Those that come after these land in a second block, which a parallel tick needs.
            let filler = Agent::new(self.cast, self.rng);
            let fillers = Vec::from_iter((0..BLOCK).map(|_| self.crowd.spawn(filler.clone())));
            (0..40).for_each(|_| self.spawn());
            fillers.into_iter().for_each(|id| assert!(self.crowd.take(id).is_some()));
            self.reached.note("several blocks", true);
        }
    }

    fn spawn(&mut self) {
        let agent = Agent::new(self.cast, self.rng);
        self.loners.insert(self.crowd.spawn(agent.clone()), (self.fresh.clone(), agent));
    }

    fn anyone(&mut self) -> AgentId {
        self.rng.choice(self.loners.keys().copied()).expect("the crowd never runs out")
    }

    fn change_moods(&mut self) {
        for (id, agent) in self.crowd.iter_mut() {
            if self.rng.percent(60) {
                agent.mood = self.rng.u64(..);
                self.loners.get_mut(&id).expect("a double").1.mood = agent.mood;
            }
        }
    }

    fn change_members(&mut self) {
        let id = self.anyone();
        let situation = match self.rng.u8(..10) {
            0 => {
                self.spawn();
                "spawned late"
            }
            1 => {
                let (mut machine, mut agent) = self.loners.remove(&id).expect("a double");
                // An exit that fails leaves the stopped agent in the crowd, for a second call to remove.
                if machine.stop(&mut agent).is_err() {
                    assert!(self.crowd.despawn(&(), id).is_err());
                }
                assert_eq!(self.crowd.despawn(&(), id).expect("it has stopped").log, agent.log);
                assert!(self.crowd.agent(id).is_none());
                "despawned"
            }
            // It spends some time outside, so that it comes back on another clock.
            2 => {
                let (mut machine, mut agent) = self.crowd.take(id).expect("a member");
                let mut loner = self.loners.remove(&id).expect("a double");
                let tick = Order::Tick(random_dt(self.rng));
                assert_eq!(
                    tick.give(&mut machine, &mut agent),
                    tick.give(&mut loner.0, &mut loner.1)
                );
                self.loners.insert(self.crowd.insert(machine, agent).expect("one chart"), loner);
                "taken"
            }
            3 => {
                let (machine, agent) = self.loners[&id].clone();
                let id = self.crowd.insert(machine.clone(), agent.clone()).expect("one chart");
                self.loners.insert(id, (machine, agent));
                "inserted"
            }
            4 => {
                self.crowd = self.crowd.clone();
                "cloned"
            }
            _ => return,
        };
        self.reached.note(situation, true);
    }

    fn call(&mut self) {
        let everyone = Vec::from_iter(self.loners.keys().copied());
        let some = Vec::from_iter(everyone.iter().copied().filter(|_| self.rng.percent(30)));
        let (event, target) = (Event::random(self.rng), self.rng.pick(&self.cast.states));
        let crowd = &mut self.crowd;
        let (order, ids, result) = match self.rng.u8(..20) {
            0 => (Order::Send(event), everyone, crowd.send_all(&(), event)),
            1 | 2 => (Order::Send(event), some.clone(), crowd.send(&(), some, event)),
            3 => (Order::Switch(target), everyone, crowd.switch_all(&(), name(target))),
            4 | 5 => (Order::Switch(target), some.clone(), crowd.switch(&(), some, name(target))),
            6 => {
                let result = crowd.trigger(&(), Phase::Render, Duration::ZERO);
                (Order::Trigger(Phase::Render), everyone, result.map(|()| 0))
            }
            7..10 => return some.into_iter().for_each(|id| self.call_one(id)),
            _ => {
                let dt = random_dt(self.rng);
                self.crowd.iter_mut().for_each(|(_, agent)| _ = agent.take_interleaving());
                let result = self.tick(dt);
                self.note_batches();
                (Order::Tick(dt), everyone, result.map(|()| 0))
            }
        };
        let result = result.map_err(|error| match error {
            CrowdError::Agents(failures) => BTreeMap::from_iter(failures),
            CrowdError::Refused(error) => panic!("{error}"),
        });
        self.reached.note("an agent failed", result.is_err());
        assert_eq!(result, self.give_alone(order, &ids), "{order:?}");
    }

    fn tick(&mut self, dt: Duration) -> Result<(), CrowdError> {
        #[cfg(feature = "rayon")]
        if self.rng.bool() {
            return self.crowd.par_tick(&(), dt);
        }
        self.crowd.tick(&(), dt)
    }

    /// Without regions, only a batch runs one agent's hook between two of another's.
    fn note_batches(&mut self) {
        let outline = self.fresh.outline();
        if outline.states().any(|state| outline.kind(state) == Kind::Parallel) {
            return;
        }
        for (_, agent) in self.crowd.iter_mut() {
            if agent.take_interleaving() {
                let has_exited = agent.log.iter().any(|deed| deed.phase == Some(Phase::Exit));
                let has_event = agent.log.iter().any(|deed| deed.event.is_some());
                self.reached.note("ticked in a batch", true);
                self.reached.note("switched in a batch", has_exited);
                self.reached.note("took a raised event in a batch", has_event);
            }
        }
    }

    fn call_one(&mut self, id: AgentId) {
        let (machine, agent) = self.loners.get_mut(&id).expect("a double");
        let order = Order::random(self.cast, machine.status(), self.rng);
        let reply = self.crowd.with(&(), id, |machine, agent| order.give(machine, agent));
        assert_eq!(reply, order.give(machine, agent), "{order:?} for {id}");
    }

    /// What the crowd should have answered: how many followed the order, or who failed.
    fn give_alone(
        &mut self,
        order: Order,
        ids: &[AgentId],
    ) -> Result<usize, BTreeMap<AgentId, Error>> {
        let (mut followed, mut failures) = (0, BTreeMap::new());
        let mut busy = BTreeMap::<_, usize>::new();
        for &id in ids {
            let (machine, agent) = self.loners.get_mut(&id).expect("a double");
            let (before, logged) = (machine.leaf(), agent.log.len());
            match order.give(machine, agent) {
                Ok(Reply::Handled(true) | Reply::Outcome(Outcome::Switched)) => followed += 1,
                Ok(_) => {}
                Err(error) => _ = failures.insert(id, error),
            }
            if let (Order::Tick(_), Some(leaf)) = (order, before) {
                let first = agent.log.get(logged).map(|deed| deed.phase);
                let updated = first == Some(Some(Phase::Update));
                *busy.entry(machine.outline().find(leaf)).or_default() +=
                    usize::from(updated && machine.leaves().count() == 1);
                self.reached
                    .note("woken by a timer", matches!(first, Some(None | Some(Phase::Exit))));
                self.reached.note("ticked with a stack", machine.suspended().next().is_some());
            }
        }
        self.reached.note("many busy in one leaf", busy.values().any(|&count| count >= 32));
        if failures.is_empty() { Ok(followed) } else { Err(failures) }
    }

    fn compare(&mut self, call: usize) {
        assert_eq!(self.crowd.len(), self.loners.len());
        for (&id, (machine, agent)) in &mut self.loners {
            let log = std::mem::take(&mut self.crowd.agent_mut(id).expect("a member").log);
            assert_eq!(log, std::mem::take(&mut agent.log), "the hooks of {id} in call {call}");
            assert_eq!(self.crowd.leaf(id), machine.leaf(), "{id} after call {call}");
            // This costs more than the rest of a case, and a difference seldom heals.
            if call % 8 == 7 {
                let copy = self.crowd.machine(id).expect("a member");
                assert_eq!(View::of(&copy), View::of(machine), "{id} after call {call}");
            }
        }
        let state = name(self.rng.pick(&self.cast.states));
        let inside = self.loners.iter().filter(|(_, (machine, _))| machine.is_in(&state));
        assert!(self.crowd.in_state(&state).eq(inside.map(|(&id, _)| id)), "the agents in {state}");
    }
}
