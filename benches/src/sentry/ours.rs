//! The sentry as a derived chart and as a built one.

use hfsm_core::{Built, Chart, Life, LifeRule, Own, State, States, Step};

use super::{CHURN, SENTRY};
use crate::agent::*;

pub fn enter<const STATE: u32, E>(agent: &mut Agent, _: &mut Step<E>) {
    agent.enter::<STATE>();
}

pub fn update<const STATE: u32>(agent: &mut Agent, _: &mut Step) {
    agent.update::<STATE>();
}

pub fn exit<const STATE: u32, E>(agent: &mut Agent, _: &mut Step<E>) {
    agent.exit::<STATE>();
}

pub fn leaves<const STATE: u32, const LIMIT: i32>(agent: &Agent, _: &Step) -> bool {
    agent.leaves::<STATE, LIMIT>()
}

/// A derived chart cannot be generic, so its variations come from a macro.
#[macro_export]
macro_rules! derived_sentry {
    ($name:ident, $limit:expr, $rule:expr) => {
        #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
        #[chart(context = Own<Agent>, rule = $rule)]
        pub enum $name {
            #[state(when(leaves::<ALIVE, $limit>, Dead), on(Life::Update, update::<ALIVE>))]
            #[state(on(Life::Enter, enter::<ALIVE, _>), on(Life::Exit, exit::<ALIVE, _>))]
            Alive,
            #[state(parent = Alive, when(leaves::<PATROL, $limit>, Combat), on(Life::Update, update::<PATROL>))]
            #[state(on(Life::Enter, enter::<PATROL, _>), on(Life::Exit, exit::<PATROL, _>))]
            Patrol,
            #[state(parent = Patrol, when(leaves::<IDLE, $limit>, Walk), on(Life::Update, update::<IDLE>))]
            #[state(on(Life::Enter, enter::<IDLE, _>), on(Life::Exit, exit::<IDLE, _>))]
            Idle,
            #[state(parent = Patrol, when(leaves::<WALK, $limit>, Idle), on(Life::Update, update::<WALK>))]
            #[state(on(Life::Enter, enter::<WALK, _>), on(Life::Exit, exit::<WALK, _>))]
            Walk,
            #[state(parent = Alive, when(leaves::<COMBAT, $limit>, Flee), on(Life::Update, update::<COMBAT>))]
            #[state(on(Life::Enter, enter::<COMBAT, _>), on(Life::Exit, exit::<COMBAT, _>))]
            Combat,
            #[state(parent = Combat, when(leaves::<CHASE, $limit>, Attack), on(Life::Update, update::<CHASE>))]
            #[state(on(Life::Enter, enter::<CHASE, _>), on(Life::Exit, exit::<CHASE, _>))]
            Chase,
            #[state(parent = Combat, on(Life::Update, update::<ATTACK>))]
            #[state(on(Life::Enter, enter::<ATTACK, _>), on(Life::Exit, exit::<ATTACK, _>))]
            Attack,
            #[state(parent = Attack, when(leaves::<WINDUP, $limit>, Strike), on(Life::Update, update::<WINDUP>))]
            #[state(on(Life::Enter, enter::<WINDUP, _>), on(Life::Exit, exit::<WINDUP, _>))]
            Windup,
            #[state(parent = Attack, when(leaves::<STRIKE, $limit>, Recover), on(Life::Update, update::<STRIKE>))]
            #[state(on(Life::Enter, enter::<STRIKE, _>), on(Life::Exit, exit::<STRIKE, _>))]
            Strike,
            #[state(parent = Attack, when(leaves::<RECOVER, $limit>, Chase), on(Life::Update, update::<RECOVER>))]
            #[state(on(Life::Enter, enter::<RECOVER, _>), on(Life::Exit, exit::<RECOVER, _>))]
            Recover,
            #[state(parent = Alive, when(leaves::<FLEE, $limit>, Patrol), on(Life::Update, update::<FLEE>))]
            #[state(on(Life::Enter, enter::<FLEE, _>), on(Life::Exit, exit::<FLEE, _>))]
            Flee,
            #[state(when(leaves::<DEAD, $limit>, Alive), on(Life::Update, update::<DEAD>))]
            #[state(on(Life::Enter, enter::<DEAD, _>), on(Life::Exit, exit::<DEAD, _>))]
            Dead,
        }
    };
}

derived_sentry!(Sentry, SENTRY, hfsm_core::Statechart);
derived_sentry!(Churn, CHURN, hfsm_core::Statechart);

pub type List = States<Life, Own<Agent>>;

pub fn built<const LIMIT: i32>(rule: impl LifeRule<Life>) -> Built<Life, Own<Agent>> {
    fn add<'a, const STATE: u32>(
        states: &'a mut List,
        name: &'static str,
    ) -> &'a mut State<Life, Own<Agent>> {
        states
            .add(name)
            .on(Life::Enter, enter::<STATE, _>)
            .on(Life::Update, update::<STATE>)
            .on(Life::Exit, exit::<STATE, _>)
    }
    let states = &mut List::new();
    add::<ALIVE>(states, "Alive").when(leaves::<ALIVE, LIMIT>, "Dead");
    add::<PATROL>(states, "Patrol").parent("Alive").when(leaves::<PATROL, LIMIT>, "Combat");
    add::<IDLE>(states, "Idle").parent("Patrol").when(leaves::<IDLE, LIMIT>, "Walk");
    add::<WALK>(states, "Walk").parent("Patrol").when(leaves::<WALK, LIMIT>, "Idle");
    add::<COMBAT>(states, "Combat").parent("Alive").when(leaves::<COMBAT, LIMIT>, "Flee");
    add::<CHASE>(states, "Chase").parent("Combat").when(leaves::<CHASE, LIMIT>, "Attack");
    add::<ATTACK>(states, "Attack").parent("Combat");
    add::<WINDUP>(states, "Windup").parent("Attack").when(leaves::<WINDUP, LIMIT>, "Strike");
    add::<STRIKE>(states, "Strike").parent("Attack").when(leaves::<STRIKE, LIMIT>, "Recover");
    add::<RECOVER>(states, "Recover").parent("Attack").when(leaves::<RECOVER, LIMIT>, "Chase");
    add::<FLEE>(states, "Flee").parent("Alive").when(leaves::<FLEE, LIMIT>, "Patrol");
    add::<DEAD>(states, "Dead").when(leaves::<DEAD, LIMIT>, "Alive");
    states.chart(rule).unwrap()
}
