//! The sentry's tree, driven by a seeded stream of events: a third are handled by the leaf, a third by
//! the outermost state, and a third switch to the next leaf of a round trip through all of them.

use std::hint::black_box;

use hfsm_core::{Built, Chart, Life, Machine, Own, State as Node, Statechart, States, Step, To};
use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use self::Event::{Heal, Next, Poke};
use crate::agent::*;
use crate::race::Contender;
use crate::sentry::ours::{enter, exit};

/// Too many for the branch predictor to learn by heart.
pub const STREAM: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Poke(u8),
    Heal(u8),
    Next(u8),
}

impl Agent {
    #[inline]
    fn poke<const LEAF: u32>(&mut self, amount: u8) {
        self.update::<LEAF>();
        self.score = self.score.wrapping_add(amount.into());
    }

    #[inline]
    fn heal(&mut self, amount: u8) {
        self.hp += i32::from(amount);
        self.score ^= self.hp as u32;
    }

    /// Touches nothing that exits do, because statig has no action between exits and entries.
    #[inline]
    fn pass(&mut self, amount: u8) {
        self.stamina = self.stamina.wrapping_add(amount.into());
    }
}

pub trait Handler {
    fn handle(&mut self, event: &Event);
    fn agent(&self) -> &Agent;
}

pub struct Stream<T>(T, Vec<Event>);

impl<T> Stream<T> {
    pub fn new(handler: T) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        Self(handler, (0..STREAM).map(|_| [Poke, Heal, Next][rng.usize(..3)](rng.u8(..))).collect())
    }
}

impl<T: Handler> Contender for Stream<T> {
    fn run(&mut self, events: usize) {
        self.1[..events].iter().for_each(|event| black_box(&mut self.0).handle(event));
    }

    fn checksum(&self) -> u32 {
        self.0.agent().score ^ self.0.agent().stamina as u32
    }
}

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(context = Own<Agent, Event>, rule = Statechart)]
pub enum Listener {
    #[state(on(Life::Enter, enter::<ALIVE, _>), on(Life::Exit, exit::<ALIVE, _>))]
    #[state(on_event(Heal(n), stay, action = |agent, _| agent.heal(*n)))]
    Alive,
    #[state(parent = Alive, on(Life::Enter, enter::<PATROL, _>), on(Life::Exit, exit::<PATROL, _>))]
    Patrol,
    #[state(parent = Patrol, on(Life::Enter, enter::<IDLE, _>), on(Life::Exit, exit::<IDLE, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<IDLE>(*n)))]
    #[state(on_event(Next(n), Walk, action = |agent, _| agent.pass(*n)))]
    Idle,
    #[state(parent = Patrol, on(Life::Enter, enter::<WALK, _>), on(Life::Exit, exit::<WALK, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<WALK>(*n)))]
    #[state(on_event(Next(n), Combat, action = |agent, _| agent.pass(*n)))]
    Walk,
    #[state(parent = Alive, on(Life::Enter, enter::<COMBAT, _>), on(Life::Exit, exit::<COMBAT, _>))]
    Combat,
    #[state(parent = Combat, on(Life::Enter, enter::<CHASE, _>), on(Life::Exit, exit::<CHASE, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<CHASE>(*n)))]
    #[state(on_event(Next(n), Attack, action = |agent, _| agent.pass(*n)))]
    Chase,
    #[state(parent = Combat, on(Life::Enter, enter::<ATTACK, _>), on(Life::Exit, exit::<ATTACK, _>))]
    Attack,
    #[state(parent = Attack, on(Life::Enter, enter::<WINDUP, _>), on(Life::Exit, exit::<WINDUP, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<WINDUP>(*n)))]
    #[state(on_event(Next(n), Strike, action = |agent, _| agent.pass(*n)))]
    Windup,
    #[state(parent = Attack, on(Life::Enter, enter::<STRIKE, _>), on(Life::Exit, exit::<STRIKE, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<STRIKE>(*n)))]
    #[state(on_event(Next(n), Recover, action = |agent, _| agent.pass(*n)))]
    Strike,
    #[state(parent = Attack, on(Life::Enter, enter::<RECOVER, _>), on(Life::Exit, exit::<RECOVER, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<RECOVER>(*n)))]
    #[state(on_event(Next(n), Flee, action = |agent, _| agent.pass(*n)))]
    Recover,
    #[state(parent = Alive, on(Life::Enter, enter::<FLEE, _>), on(Life::Exit, exit::<FLEE, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<FLEE>(*n)))]
    #[state(on_event(Next(n), Dead, action = |agent, _| agent.pass(*n)))]
    Flee,
    #[state(on(Life::Enter, enter::<DEAD, _>), on(Life::Exit, exit::<DEAD, _>))]
    #[state(on_event(Poke(n), stay, action = |agent, _| agent.poke::<DEAD>(*n)))]
    #[state(on_event(Next(n), Alive, action = |agent, _| agent.pass(*n)))]
    #[state(on_event(Heal(n), stay, action = |agent, _| agent.heal(*n)))]
    Dead,
}

pub fn built() -> Built<Life, Own<Agent, Event>> {
    type List = States<Life, Own<Agent, Event>>;
    fn amount(step: &Step<Event>) -> u8 {
        step.event().map_or(0, |&(Poke(amount) | Heal(amount) | Next(amount))| amount)
    }
    fn add<'a, const STATE: u32>(
        states: &'a mut List,
        name: &'static str,
        next: Option<&'static str>,
    ) -> &'a mut Node<Life, Own<Agent, Event>> {
        let state =
            states.add(name).on(Life::Enter, enter::<STATE, _>).on(Life::Exit, exit::<STATE, _>);
        if let Some(next) = next {
            state
                .on_match(|event| matches!(event, Poke(_)), To::STAY)
                .action(|agent, step| agent.poke::<STATE>(amount(step)));
            state
                .on_match(|event| matches!(event, Next(_)), next)
                .action(|agent, step| agent.pass(amount(step)));
        }
        if matches!(STATE, ALIVE | DEAD) {
            state
                .on_match(|event| matches!(event, Heal(_)), To::STAY)
                .action(|agent, step| agent.heal(amount(step)));
        }
        state
    }
    let states = &mut List::new();
    add::<ALIVE>(states, "Alive", None);
    add::<PATROL>(states, "Patrol", None).parent("Alive");
    add::<IDLE>(states, "Idle", Some("Walk")).parent("Patrol");
    add::<WALK>(states, "Walk", Some("Combat")).parent("Patrol");
    add::<COMBAT>(states, "Combat", None).parent("Alive");
    add::<CHASE>(states, "Chase", Some("Attack")).parent("Combat");
    add::<ATTACK>(states, "Attack", None).parent("Combat");
    add::<WINDUP>(states, "Windup", Some("Strike")).parent("Attack");
    add::<STRIKE>(states, "Strike", Some("Recover")).parent("Attack");
    add::<RECOVER>(states, "Recover", Some("Flee")).parent("Attack");
    add::<FLEE>(states, "Flee", Some("Dead")).parent("Alive");
    add::<DEAD>(states, "Dead", Some("Alive"));
    states.chart(Statechart).unwrap()
}

impl<D: Chart<Context = Own<Agent, Event>>> Handler for (Machine<D>, Agent) {
    #[inline]
    fn handle(&mut self, event: &Event) {
        self.0.send(&mut self.1, event).unwrap();
    }

    fn agent(&self) -> &Agent {
        &self.1
    }
}

pub struct Peer(Agent);

crate::statig_sentry!([] [Peer] Event);

impl Peer {
    pub fn machine(agent: Agent) -> InitializedStateMachine<Self> {
        Self(agent).uninitialized_state_machine().init()
    }

    /// As in the other scenarios, the leaf runs its ancestor's logic itself instead of bubbling.
    #[inline(always)]
    fn react<const LEAF: u32>(&mut self, event: &Event) -> Outcome<State> {
        match *event {
            Poke(amount) => self.0.poke::<LEAF>(amount),
            Heal(amount) => self.0.heal(amount),
            Next(amount) => {
                self.0.pass(amount);
                return Transition(match LEAF {
                    IDLE => State::walk(),
                    WALK => State::chase(),
                    CHASE => State::windup(),
                    WINDUP => State::strike(),
                    STRIKE => State::recover(),
                    RECOVER => State::flee(),
                    FLEE => State::dead(),
                    _ => State::idle(),
                });
            }
        }
        Handled
    }
}

impl Handler for InitializedStateMachine<Peer> {
    #[inline]
    fn handle(&mut self, event: &Event) {
        InitializedStateMachine::handle(self, event);
    }

    fn agent(&self) -> &Agent {
        &self.inner().0
    }
}

/// The same as a flat, hand-written `match`, which shows what the mispredicted branches alone cost.
pub struct Flat(u32, Agent);

impl Flat {
    pub fn new(mut agent: Agent) -> Self {
        agent.enter::<ALIVE>();
        agent.enter::<PATROL>();
        agent.enter::<IDLE>();
        Self(IDLE, agent)
    }
}

impl Handler for Flat {
    #[inline]
    fn handle(&mut self, event: &Event) {
        let Self(leaf, agent) = self;
        macro_rules! arms {
            ($($state:ident: $($exit:ident)* => $($enter:ident)*;)*) => {
                match (*leaf, *event) {
                    (_, Heal(amount)) => agent.heal(amount),
                    $(($state, Poke(amount)) => agent.poke::<$state>(amount),)*
                    $(($state, Next(amount)) => {
                        $(agent.exit::<$exit>();)*
                        agent.pass(amount);
                        $(agent.enter::<$enter>(); *leaf = $enter;)*
                    })*
                    _ => unreachable!("only a leaf is stored"),
                }
            };
        }
        arms! {
            IDLE: IDLE => WALK;
            WALK: WALK PATROL => COMBAT CHASE;
            CHASE: CHASE => ATTACK WINDUP;
            WINDUP: WINDUP => STRIKE;
            STRIKE: STRIKE => RECOVER;
            RECOVER: RECOVER ATTACK COMBAT => FLEE;
            FLEE: FLEE ALIVE => DEAD;
            DEAD: DEAD => ALIVE PATROL IDLE;
        }
    }

    fn agent(&self) -> &Agent {
        &self.1
    }
}
