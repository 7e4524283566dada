//! What an entity costs, by a counting allocator.

use bevy_ecs::prelude::*;
use hfsm_bevy::{ChartPlugin, Ecs, EcsChart, StateMachine};
use hfsm_core::{Chart, ContextOf, Definition, Life, Statechart, States, Step};

use crate::rig::{on_this_thread, steady_app};

const ENTITIES: usize = 10_240;

/// As large as the agent of the benchmarks. The first number counts ticks.
#[derive(Component)]
struct Body([u32; 8]);

type Game = Ecs<&'static mut Body>;

/// The tree of the benchmarks' sentry.
#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Game, rule = Statechart, on(Life::Update, count))]
enum Sentry {
    #[state(when(each::<61>, Dead))]
    Alive,
    #[state(parent = Alive, when(each::<13>, Combat))]
    Patrol,
    #[state(parent = Patrol, when(each::<5>, Walk))]
    Idle,
    #[state(parent = Patrol, when(each::<5>, Idle))]
    Walk,
    #[state(parent = Alive, when(each::<29>, Flee))]
    Combat,
    #[state(parent = Combat, when(each::<5>, Attack))]
    Chase,
    #[state(parent = Combat)]
    Attack,
    #[state(parent = Attack, when(each::<5>, Strike))]
    Windup,
    #[state(parent = Attack, when(each::<5>, Recover))]
    Strike,
    #[state(parent = Attack, when(each::<5>, Chase))]
    Recover,
    #[state(parent = Alive, when(each::<5>, Patrol))]
    Flee,
    #[state(when(each::<5>, Alive))]
    Dead,
}

fn count(cx: &mut ContextOf<Sentry>, _: &mut Step) {
    cx.agent.0[0] += 1;
}

fn each<const TICKS: u32>(cx: &ContextOf<Sentry>, _: &Step) -> bool {
    cx.agent.0[0].is_multiple_of(TICKS)
}

/// All that an entity adds to an app, Bevy's own records included, after a good many switches.
fn bytes_per_entity<T, D>(chart: T) -> usize
where
    T: Definition<Chart = D>,
    D: EcsChart<Definition = T>,
{
    let mut app = steady_app();
    app.add_plugins(ChartPlugin::new(chart.clone()));
    // The allocator counts one thread only.
    on_this_thread(&mut app);
    app.update();
    let memory = allocation_counter::measure(|| {
        let entity = |index| (Body([index as u32; 8]), StateMachine::new(chart.clone()));
        app.world_mut().spawn_batch((0..ENTITIES).map(entity));
        (0..30).for_each(|_| app.update());
    });
    let bytes = memory.bytes_current as usize / ENTITIES;
    println!("{bytes} bytes an entity, {} in the component", size_of::<StateMachine<D>>());
    assert!(bytes > size_of::<(Body, StateMachine<D>)>(), "the count has missed something");
    bytes
}

#[test]
fn entity_of_a_derived_chart_takes_at_most_256_bytes() {
    let bytes = bytes_per_entity(Sentry::chart());
    assert!(bytes <= 256, "{bytes} bytes");
}

#[test]
fn entity_of_a_built_chart_takes_at_most_256_bytes() {
    let (outline, mut states) = (Sentry::chart().outline(), States::<Life, Game>::new());
    for id in outline.states().skip(1) {
        let state = states.add(outline.name(id)).on(Life::Update, count);
        if let Some(parent) = outline.parent(id).filter(|&id| id != hfsm_core::StateId::ROOT) {
            state.parent(outline.name(parent));
        }
        for edge in outline.edges_from(id) {
            state.when(each::<5>, outline.name(outline.targets(edge)[0]));
        }
    }
    let bytes = bytes_per_entity(states.chart(Statechart).unwrap());
    assert!(bytes <= 256, "{bytes} bytes");
}
