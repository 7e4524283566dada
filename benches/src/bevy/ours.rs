//! The sentry with `hfsm-bevy`.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use hfsm_bevy::{ChartPlugin, Ecs, StateMachine};
use hfsm_core::{Chart, ContextOf, Life, Statechart, Step};

use crate::agent::*;
use crate::race::Contender;
use crate::sentry::SENTRY;
use crate::ticker::DT;

#[derive(Component)]
struct Body(Agent);

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Leaf<const STATE: u32>;

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(context = Ecs<&'static mut Body>, rule = Statechart)]
enum Sentry {
    #[state(when(leaves::<ALIVE>, Dead), on(Life::Update, update::<ALIVE>))]
    #[state(on(Life::Enter, enter::<ALIVE>), on(Life::Exit, exit::<ALIVE>))]
    Alive,
    #[state(parent = Alive, when(leaves::<PATROL>, Combat), on(Life::Update, update::<PATROL>))]
    #[state(on(Life::Enter, enter::<PATROL>), on(Life::Exit, exit::<PATROL>))]
    Patrol,
    #[state(parent = Patrol, when(leaves::<IDLE>, Walk), on(Life::Update, update::<IDLE>))]
    #[state(on(Life::Enter, enter::<IDLE>), on(Life::Exit, exit::<IDLE>))]
    Idle,
    #[state(parent = Patrol, when(leaves::<WALK>, Idle), on(Life::Update, update::<WALK>))]
    #[state(on(Life::Enter, enter::<WALK>), on(Life::Exit, exit::<WALK>))]
    Walk,
    #[state(parent = Alive, when(leaves::<COMBAT>, Flee), on(Life::Update, update::<COMBAT>))]
    #[state(on(Life::Enter, enter::<COMBAT>), on(Life::Exit, exit::<COMBAT>))]
    Combat,
    #[state(parent = Combat, when(leaves::<CHASE>, Attack), on(Life::Update, update::<CHASE>))]
    #[state(on(Life::Enter, enter::<CHASE>), on(Life::Exit, exit::<CHASE>))]
    Chase,
    #[state(parent = Combat, on(Life::Update, update::<ATTACK>))]
    #[state(on(Life::Enter, enter::<ATTACK>), on(Life::Exit, exit::<ATTACK>))]
    Attack,
    #[state(parent = Attack, when(leaves::<WINDUP>, Strike), on(Life::Update, update::<WINDUP>))]
    #[state(on(Life::Enter, enter::<WINDUP>), on(Life::Exit, exit::<WINDUP>))]
    Windup,
    #[state(parent = Attack, when(leaves::<STRIKE>, Recover), on(Life::Update, update::<STRIKE>))]
    #[state(on(Life::Enter, enter::<STRIKE>), on(Life::Exit, exit::<STRIKE>))]
    Strike,
    #[state(parent = Attack, when(leaves::<RECOVER>, Chase), on(Life::Update, update::<RECOVER>))]
    #[state(on(Life::Enter, enter::<RECOVER>), on(Life::Exit, exit::<RECOVER>))]
    Recover,
    #[state(parent = Alive, when(leaves::<FLEE>, Patrol), on(Life::Update, update::<FLEE>))]
    #[state(on(Life::Enter, enter::<FLEE>), on(Life::Exit, exit::<FLEE>))]
    Flee,
    #[state(when(leaves::<DEAD>, Alive), on(Life::Update, update::<DEAD>))]
    #[state(on(Life::Enter, enter::<DEAD>), on(Life::Exit, exit::<DEAD>))]
    Dead,
}

fn enter<const STATE: u32>(cx: &mut ContextOf<Sentry>, _: &mut Step) {
    cx.agent.0.enter::<STATE>();
}

fn update<const STATE: u32>(cx: &mut ContextOf<Sentry>, _: &mut Step) {
    cx.agent.0.update::<STATE>();
}

fn exit<const STATE: u32>(cx: &mut ContextOf<Sentry>, _: &mut Step) {
    cx.agent.0.exit::<STATE>();
}

fn leaves<const STATE: u32>(cx: &ContextOf<Sentry>, _: &Step) -> bool {
    cx.agent.0.leaves::<STATE, SENTRY>()
}

pub struct Game(App);

impl Game {
    pub fn new(agents: usize) -> Self {
        Self::with_plugin(ChartPlugin::new(Sentry::chart()), agents)
    }

    /// Like `seldom_state`, keeps a sparse-set component on each entity for its active leaf.
    pub fn with_markers(agents: usize) -> Self {
        let plugin = ChartPlugin::new(Sentry::chart())
            .marker::<Leaf<IDLE>>(Sentry::Idle)
            .marker::<Leaf<WALK>>(Sentry::Walk)
            .marker::<Leaf<CHASE>>(Sentry::Chase)
            .marker::<Leaf<WINDUP>>(Sentry::Windup)
            .marker::<Leaf<STRIKE>>(Sentry::Strike)
            .marker::<Leaf<RECOVER>>(Sentry::Recover)
            .marker::<Leaf<FLEE>>(Sentry::Flee)
            .marker::<Leaf<DEAD>>(Sentry::Dead);
        Self::with_plugin(plugin, agents)
    }

    fn with_plugin(plugin: ChartPlugin<Sentry>, agents: usize) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(DT));
        let sentry = |index| (Body(Agent::new(index)), StateMachine::new(Sentry::chart()));
        app.world_mut().spawn_batch((0..agents).map(sentry));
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
