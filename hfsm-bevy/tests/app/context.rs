//! The shapes that a context can take.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_time::{Time, Virtual};
use hfsm_bevy::{ChartPlugin, Ecs, Fault, StateMachine, TimeScale};
use hfsm_core::{Chart, ContextOf, Life, Statechart, Step};

use crate::rig::{Health, Log, catch_errors, steady_app, take_errors};

#[derive(Component)]
#[require(StateMachine<Leech>, Health(0))]
struct Thirst(i32);

#[derive(Message, PartialEq, Debug)]
struct Bite(Entity);

#[derive(Resource, Default)]
struct Bites(u32);

#[derive(QueryData)]
#[query_data(mutable)]
struct Body {
    health: &'static mut Health,
    thirst: Option<&'static Thirst>,
}

#[derive(SystemParam)]
struct Pond<'w, 's> {
    prey: Query<'w, 's, &'static mut Health, Without<StateMachine<Leech>>>,
    bites: ResMut<'w, Bites>,
    news: MessageWriter<'w, Bite>,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Ecs<Body, Pond<'static, 'static>>, rule = Statechart)]
enum Leech {
    #[state(on(Life::Update, drink), when(|cx, _| cx.agent.health.0 > 0, Full))]
    Hungry,
    Full,
}

fn drink(cx: &mut ContextOf<Leech>, _: &mut Step) {
    let sip = cx.agent.thirst.map_or(1, |thirst| thirst.0);
    cx.world.prey.single_mut().unwrap().0 -= sip;
    cx.agent.health.0 += sip;
    cx.world.bites.0 += 1;
    cx.world.news.write(Bite(cx.entity));
}

#[test]
fn hooks_reach_derived_queries_other_entities_resources_and_messages() {
    let mut app = steady_app();
    app.add_plugins(ChartPlugin::new(Leech::chart()))
        .init_resource::<Bites>()
        .add_message::<Bite>();
    let prey = app.world_mut().spawn(Health(10)).id();
    let leeches = [2, 3].map(|thirst| app.world_mut().spawn(Thirst(thirst)).id());
    app.update();
    app.update();
    let world = app.world_mut();
    assert_eq!((world.get::<Health>(prey).unwrap().0, world.resource::<Bites>().0), (5, 2));
    assert_eq!(Vec::from_iter(world.resource_mut::<Messages<Bite>>().drain()), leeches.map(Bite));
}

#[test]
fn two_charts_share_an_entity() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<&'static mut Health>, rule = Statechart)]
    enum Poison {
        #[state(on(Life::Update, |cx, _| cx.agent.0 -= 3))]
        Burning,
    }

    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<&'static mut Health>, rule = Statechart)]
    enum Cure {
        #[state(on(Life::Update, |cx, _| cx.agent.0 += 1))]
        Healing,
    }

    let mut app = steady_app();
    app.add_plugins((ChartPlugin::new(Poison::chart()), ChartPlugin::new(Cure::chart())));
    let machines = (StateMachine::new(Poison::chart()), StateMachine::new(Cure::chart()));
    let entity = app.world_mut().spawn((Health(10), machines)).id();
    app.update();
    assert_eq!(app.world().get::<Health>(entity).unwrap().0, 8);
}

#[test]
fn hooks_write_the_clocks() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<&'static mut TimeScale, ResMut<'static, Time<Virtual>>>, rule = Statechart)]
    enum Menu {
        #[state(on(Life::Enter, |cx, _| (cx.agent.0, ()) = (0.5, cx.world.pause())))]
        Open,
    }

    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<(), (ResMut<'static, Time>, ResMut<'static, Time<Virtual>>)>, rule = Statechart)]
    enum Slowdown {
        #[state(on(Life::Enter, |cx, _| cx.world.1.set_relative_speed(0.25)))]
        Active,
    }

    let mut app = steady_app();
    app.add_plugins((ChartPlugin::new(Menu::chart()), ChartPlugin::new(Slowdown::chart())));
    let machines = (StateMachine::<Menu>::default(), StateMachine::<Slowdown>::default());
    let entity = app.world_mut().spawn((TimeScale(1.0), machines)).id();
    app.update();
    let time = app.world().resource::<Time<Virtual>>();
    assert_eq!((time.is_paused(), time.relative_speed()), (true, 0.25));
    assert_eq!(app.world().get(entity), Some(&TimeScale(0.5)));
}

#[test]
fn hooks_read_their_whole_entity() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<EntityRef<'static>, ResMut<'static, Log>>, rule = Statechart)]
    enum Guard {
        #[state(when(|cx, _| cx.agent.get::<Health>().is_none(), Dead))]
        Alive,
        #[state(on(Life::Exit, |cx, _| cx.world.0.push(cx.agent.get::<Name>().unwrap().to_string())))]
        Dead,
    }

    #[derive(Component, Default)]
    struct Corpse;

    let mut app = steady_app();
    app.add_plugins(ChartPlugin::new(Guard::chart()).marker::<Corpse>(Guard::Dead));
    app.init_resource::<Log>();
    let guard = (Name::new("Boris"), Health(1), StateMachine::<Guard>::default());
    let entity = app.world_mut().spawn(guard).id();
    app.update();
    assert!(!app.world().entity(entity).contains::<Corpse>());
    app.world_mut().entity_mut(entity).remove::<Health>();
    app.update();
    assert!(app.world().entity(entity).contains::<Corpse>());
    app.world_mut().despawn(entity);
    assert_eq!(app.world().resource::<Log>().0, ["Boris"]);
}

#[test]
fn query_without_the_own_machine_compiles_in_the_context() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(rule = Statechart, context = Ecs<
        &'static mut Health,
        Query<'static, 'static, &'static mut Health, Without<StateMachine<Vampire>>>,
    >)]
    enum Vampire {
        #[state(on(Life::Update, |cx, _| std::mem::swap(&mut cx.agent.0, &mut cx.world.single_mut().unwrap().0)))]
        Feeding,
    }

    let mut app = steady_app();
    app.add_plugins(ChartPlugin::new(Vampire::chart()));
    let vampire = app.world_mut().spawn((Health(1), StateMachine::<Vampire>::default())).id();
    app.world_mut().spawn(Health(9));
    app.update();
    assert_eq!(app.world().get::<Health>(vampire).unwrap().0, 9);
}

#[test]
fn hooks_read_the_other_machines_of_their_chart_and_see_their_own_as_not_started() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<(), Query<'static, 'static, &'static StateMachine<Wolf>>>, rule = Statechart)]
    enum Wolf {
        #[state(when(|cx, _| !cx.world.iter().any(|wolf| wolf.is_in(Wolf::Attack)), Attack))]
        Circle,
        #[state(on(Life::Update, |cx, _| assert_eq!(cx.world.get(cx.entity).unwrap().leaf(), None)))]
        Attack,
    }

    let mut app = steady_app();
    app.add_plugins(ChartPlugin::new(Wolf::chart()));
    let pack = [(); 3].map(|()| app.world_mut().spawn(StateMachine::<Wolf>::default()).id());
    (0..3).for_each(|_| app.update());
    let leaves = pack.map(|wolf| app.world().get::<StateMachine<Wolf>>(wolf).unwrap().leaf());
    assert_eq!(leaves, [Wolf::Attack, Wolf::Circle, Wolf::Circle].map(Some));
}

#[test]
fn single_without_a_match_is_warned_of_at_ticks_and_at_despawn() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs<(), Single<'static, 'static, &'static mut Health>>, rule = Statechart)]
    enum Trap {
        #[state(on(Life::Update, |cx, _| cx.world.0 -= 1))]
        Armed,
    }

    let mut app = steady_app();
    catch_errors(app.add_plugins(ChartPlugin::new(Trap::chart())));
    let trap = app.world_mut().spawn(StateMachine::<Trap>::default()).id();
    let assert_one_warning = || {
        let [(severity, error)] = &take_errors()[..] else { panic!("expected one warning") };
        assert_eq!((*severity, error.entity), (bevy_ecs::error::Severity::Warning, trap));
        assert!(matches!(error.fault, Fault::MissingParameter { .. }));
        assert!(error.to_string().ends_with("is available: No matching entities"), "{error}");
    };
    (0..3).for_each(|_| app.update());
    assert_one_warning();

    let player = app.world_mut().spawn(Health(10)).id();
    app.update();
    assert_eq!(app.world().get::<Health>(player).unwrap().0, 9);
    app.world_mut().despawn(player);
    app.world_mut().despawn(trap);
    assert_one_warning();
}
