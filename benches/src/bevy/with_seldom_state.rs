//! The sentry with `seldom_state`, on the Bevy version that it needs.
//!
//! It has no hierarchy, so the eight leaves are the states, and a parent is a `OneOfState` of its
//! leaves. That keeps it to eleven transitions. The states are sparse sets, as its documentation advises for
//! frequent transitions, and each has one system that runs the updates of its whole chain.

use seldom_app::{App, Update};
use seldom_ecs::component::{Mutable, StorageType};
use seldom_ecs::prelude::*;
use seldom_state::prelude::*;

use crate::agent::*;
use crate::race::Contender;
use crate::sentry::SENTRY;

struct Body(Agent);

#[derive(Clone)]
struct Leaf<const STATE: u32>;

// By hand, since the derive would look for the other `bevy_ecs`.
impl Component for Body {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Mutable;
}

impl<const STATE: u32> Component for Leaf<STATE> {
    const STORAGE_TYPE: StorageType = StorageType::SparseSet;
    type Mutability = Mutable;
}

type Alive = NotState<Leaf<DEAD>>;
type Patrol = OneOfState<(Leaf<IDLE>, Leaf<WALK>)>;
type Combat = OneOfState<(Leaf<CHASE>, Attack)>;
type Attack = OneOfState<(Leaf<WINDUP>, Leaf<STRIKE>, Leaf<RECOVER>)>;

/// A way to write the condition on which a state is left.
pub trait Conditions {
    fn leaves<const STATE: u32>() -> impl EntityTrigger<Out = bool>;
}

/// The fastest way: `EntityTrigger` by hand, with no system to store, to run or to initialise.
pub struct ByHand;

/// The usual way: each condition is a system.
pub struct AsSystems;

struct Leaves<const STATE: u32>;

impl<const STATE: u32> EntityTrigger for Leaves<STATE> {
    type Out = bool;

    fn init(&mut self, _: &mut World) {}

    fn check(&mut self, entity: Entity, world: &World) -> Result<bool> {
        Ok(world.get::<Body>(entity).is_some_and(|body| body.0.leaves::<STATE, SENTRY>()))
    }
}

impl Conditions for ByHand {
    fn leaves<const STATE: u32>() -> impl EntityTrigger<Out = bool> {
        Leaves::<STATE>
    }
}

impl Conditions for AsSystems {
    fn leaves<const STATE: u32>() -> impl EntityTrigger<Out = bool> {
        (|In(entity): In<Entity>, bodies: Query<&Body>| {
            bodies.get(entity).is_ok_and(|body| body.0.leaves::<STATE, SENTRY>())
        })
        .into_trigger()
    }
}

fn change(hook: fn(&mut Agent)) -> impl Fn(&mut EntityCommands) + Send + Sync {
    move |entity| {
        entity.entry::<Body>().and_modify(move |mut body| hook(&mut body.0));
    }
}

fn machine<C: Conditions>() -> StateMachine {
    let mut machine = StateMachine::default()
        .trans::<Alive, _>(C::leaves::<ALIVE>(), Leaf::<DEAD>)
        .trans::<Patrol, _>(C::leaves::<PATROL>(), Leaf::<CHASE>)
        .trans::<Combat, _>(C::leaves::<COMBAT>(), Leaf::<FLEE>)
        .trans::<Leaf<IDLE>, _>(C::leaves::<IDLE>(), Leaf::<WALK>)
        .trans::<Leaf<WALK>, _>(C::leaves::<WALK>(), Leaf::<IDLE>)
        .trans::<Leaf<CHASE>, _>(C::leaves::<CHASE>(), Leaf::<WINDUP>)
        .trans::<Leaf<WINDUP>, _>(C::leaves::<WINDUP>(), Leaf::<STRIKE>)
        .trans::<Leaf<STRIKE>, _>(C::leaves::<STRIKE>(), Leaf::<RECOVER>)
        .trans::<Leaf<RECOVER>, _>(C::leaves::<RECOVER>(), Leaf::<CHASE>)
        .trans::<Leaf<FLEE>, _>(C::leaves::<FLEE>(), Leaf::<IDLE>)
        .trans::<Leaf<DEAD>, _>(C::leaves::<DEAD>(), Leaf::<IDLE>)
        .on_enter_to::<NotState<Alive>, Alive>(change(Agent::enter::<ALIVE>))
        .on_enter_to::<NotState<Patrol>, Patrol>(change(Agent::enter::<PATROL>))
        .on_enter_to::<NotState<Combat>, Combat>(change(Agent::enter::<COMBAT>))
        .on_enter_to::<NotState<Attack>, Attack>(change(Agent::enter::<ATTACK>));
    macro_rules! leaves {
        ($($leaf:ident)*) => {$(
            machine = machine
                .on_enter::<Leaf<$leaf>>(change(Agent::enter::<$leaf>))
                .on_exit::<Leaf<$leaf>>(change(Agent::exit::<$leaf>));
        )*};
    }
    leaves!(IDLE WALK CHASE WINDUP STRIKE RECOVER FLEE DEAD);
    machine
        .on_exit_from::<Attack, NotState<Attack>>(change(Agent::exit::<ATTACK>))
        .on_exit_from::<Combat, NotState<Combat>>(change(Agent::exit::<COMBAT>))
        .on_exit_from::<Patrol, NotState<Patrol>>(change(Agent::exit::<PATROL>))
        .on_exit_from::<Alive, NotState<Alive>>(change(Agent::exit::<ALIVE>))
}

pub struct Game(App);

impl Game {
    pub fn new<C: Conditions>(agents: usize) -> Self {
        let mut app = App::new();
        app.add_plugins(StateMachinePlugin::default());
        macro_rules! updates {
            ($($($parent:ident)* : $leaf:ident;)*) => {$(
                app.add_systems(Update, |mut bodies: Query<&mut Body, With<Leaf<$leaf>>>| {
                    bodies.iter_mut().for_each(|body| {
                        let Body(agent) = body.into_inner();
                        $(agent.update::<$parent>();)*
                        agent.update::<$leaf>();
                    });
                });
            )*};
        }
        updates! {
            ALIVE PATROL: IDLE;
            ALIVE PATROL: WALK;
            ALIVE COMBAT: CHASE;
            ALIVE COMBAT ATTACK: WINDUP;
            ALIVE COMBAT ATTACK: STRIKE;
            ALIVE COMBAT ATTACK: RECOVER;
            ALIVE: FLEE;
            : DEAD;
        }
        app.world_mut().spawn_batch((0..agents).map(Agent::new).map(|mut agent| {
            agent.enter::<ALIVE>();
            agent.enter::<PATROL>();
            agent.enter::<IDLE>();
            (Body(agent), Leaf::<IDLE>, machine::<C>())
        }));
        Self(app)
    }
}

impl Contender for Game {
    fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.0.update());
    }

    fn checksum(&self) -> u32 {
        let world = self.0.world();
        let mut bodies = world.try_query::<&Body>().expect("bodies were spawned");
        checksum(bodies.iter(world).map(|body| &body.0))
    }
}
