//! Agents that walk for about 50 ticks and then sleep for about 4,950, so that 99% wait on a timer.

use std::time::Duration;

use hfsm_core::{Chart, Life, Own, Statechart, Step};
use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use crate::agent::*;
use crate::sentry::ours::{enter, exit, leaves, update};
use crate::sentry::with_statig::Tick;
use crate::ticker::{DT, Ticker};

impl Agent {
    /// The ticks to sleep. The first sleep is cut short at random, which spreads the agents evenly.
    #[inline]
    fn nap(&mut self) -> i32 {
        if std::mem::replace(&mut self.alert, 1) == 0 {
            1 + self.roll(5000)
        } else {
            4900 + self.roll(100)
        }
    }
}

fn nap(agent: &mut Agent, _: &Step) -> Duration {
    DT * agent.nap().unsigned_abs()
}

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(context = Own<Agent>, rule = Statechart)]
pub enum Sleeper {
    #[state(after_with(nap, Walk), on(Life::Exit, exit::<IDLE, _>))]
    Sleep,
    #[state(when(leaves::<WALK, 0>, Sleep), on(Life::Update, update::<WALK>))]
    #[state(on(Life::Enter, enter::<WALK, _>), on(Life::Exit, exit::<WALK, _>))]
    Walk,
}

pub struct Peer(Agent);

#[state_machine(initial = "State::sleep()")]
impl Peer {
    #[state(entry_action = "lie_down", exit_action = "wake")]
    fn sleep(&mut self, event: &Tick) -> Outcome<State> {
        let Tick = event;
        self.0.timer -= 1;
        if self.0.timer <= 0 { Transition(State::walk()) } else { Handled }
    }

    #[state(entry_action = "set_out", exit_action = "arrive")]
    fn walk(&mut self) -> Outcome<State> {
        self.0.update::<WALK>();
        if self.0.leaves::<WALK, 0>() { Transition(State::sleep()) } else { Handled }
    }

    #[action]
    fn lie_down(&mut self) {
        self.0.timer = self.0.nap();
    }

    #[action]
    fn wake(&mut self) {
        self.0.exit::<IDLE>();
    }

    #[action]
    fn set_out(&mut self) {
        self.0.enter::<WALK>();
    }

    #[action]
    fn arrive(&mut self) {
        self.0.exit::<WALK>();
    }
}

pub fn peer(agent: Agent) -> InitializedStateMachine<Peer> {
    Peer(agent).uninitialized_state_machine().init()
}

impl Ticker for InitializedStateMachine<Peer> {
    #[inline]
    fn tick(&mut self) {
        self.handle(&Tick);
    }

    fn agent(&self) -> &Agent {
        &self.inner().0
    }
}
